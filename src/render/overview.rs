//! The view of many ops by devices, and of one op within a sentence.

use indexmap::IndexMap;
use smallvec::smallvec;

use super::amount::{Amount, KEY_TO_SYMBOLS};
use super::document::{Block, Document, Grid, GridCell, GridKind, Line, Links, Span, detail, text};
use super::filter_data::filter_data;
use super::footnotes::Footnotes;
use super::{captions, dtype_lists, evidence, words};
use crate::artifact::{Opsets, Status};
use crate::catalog::Scope;
use crate::matrix::{Basis, Group, Summary, SummaryCell};
use crate::text::counted;

/// With more devices than this, the cells have no room for lists.
const MOST_WITH_LISTS: usize = 5;

const HOW_LISTED: &str = "A cell lists the dtypes that the op’s data can have on that device. \
    If the op has other params, they may need particular dtypes: see its page.";

/// What a directive shows for several names. With `groups`, the summaries are in their order.
pub fn overview<'a>(
    summaries: &[Summary<'a>],
    groups: &[Group<'a>],
    scope: &Scope<'a>,
    links: &Links,
) -> Document<'a> {
    let view = OverviewView::new(summaries, scope);
    let mut footnotes = Footnotes::default();
    let rows = summaries
        .iter()
        .map(|it| view.row(it, links, &mut footnotes));
    let rows = with_titles(rows, groups);
    let filter_data = filter_data(summaries, &view.short_bases(), &footnotes, scope);
    let grid = Grid {
        kind: GridKind::Overview(filter_data),
        caption: view.caption(),
        head: view.head(),
        row_headers: 1,
        rows,
    };
    let mut blocks = vec![Block::Grid(grid)];
    blocks.extend(
        view.how_to_read()
            .map(|it| Block::Aside(smallvec![text(it)])),
    );
    if !view.is_compact() {
        blocks.extend(dtype_lists::legend(&blocks, &scope.framework.dtypes));
    }
    blocks.extend(words::legend(view.statuses()));
    let bases: Vec<Basis> = view.bases.iter().map(|it| Basis::of_many(it)).collect();
    blocks.extend(evidence::on_declarations(&bases, scope).map(Block::Aside));
    blocks.extend(footnotes.block(links));
    blocks.into()
}

/// "CPU: float32, int32; GPU: float32 (host: int32)".
pub fn summary_line(summary: &Summary, scope: &Scope) -> String {
    let mut columns_by_amount: IndexMap<String, Vec<String>> = IndexMap::new();
    for (cell, column) in summary.cells.iter().zip(scope.columns()) {
        let mut amount = amount(cell, summary, scope).in_a_sentence();
        if !cell.opsets.is_empty() {
            amount.extend([" at ", &words::opsets(&cell.opsets)]);
        }
        let names = columns_by_amount.entry(amount).or_default();
        names.push(captions::column_name(&column, scope));
    }
    let clauses = columns_by_amount
        .iter()
        .map(|(amount, names)| format!("{}: {amount}", names.join(", ")));
    clauses.collect::<Vec<_>>().join("; ")
}

struct OverviewView<'s, 'a> {
    summaries: &'s [Summary<'a>],
    scope: &'s Scope<'a>,
    /// For each column, what its usable ops rest on. Of a function, only the ops are run.
    bases: Vec<Vec<&'s Basis>>,
    is_only_registered: bool,
}

impl<'s, 'a> OverviewView<'s, 'a> {
    fn new(summaries: &'s [Summary<'a>], scope: &'s Scope<'a>) -> Self {
        let mut bases = vec![Vec::new(); scope.columns().len()];
        let mut is_only_registered = true;
        for op in summaries.iter().filter(|it| !it.subject.is_function) {
            for (of_column, cell) in bases.iter_mut().zip(&op.cells) {
                of_column.extend(cell.coverage.best.is_usable().then_some(&cell.basis));
                is_only_registered &= cell.basis.is_only_registered();
            }
        }
        Self {
            summaries,
            scope,
            bases,
            is_only_registered,
        }
    }

    fn is_compact(&self) -> bool {
        self.bases.len() > MOST_WITH_LISTS
    }

    fn noun(&self) -> &'static str {
        if self.summaries.iter().all(|it| it.subject.is_function) {
            "function"
        } else {
            "op"
        }
    }

    fn caption(&self) -> Line<'a> {
        let scope = self.scope;
        let mut provenance = captions::provenance(scope, scope.opset.map(Opsets::only).as_slice());
        if self.is_only_registered {
            provenance.push_str(&captions::not_run(scope));
        }
        let count = counted(self.summaries.len(), self.noun());
        smallvec![text(format!("{count} in {provenance}"))]
    }

    /// The script counts on the total and the basis being a heading's last details.
    fn head(&self) -> Vec<Line<'a>> {
        let noun = self.noun();
        let mut head = vec![smallvec![text(noun[..1].to_uppercase() + &noun[1..])]];
        for (index, column) in self.scope.columns().iter().enumerate() {
            let cells = self.summaries.iter().map(|summary| &summary.cells[index]);
            let usable = cells.filter(|cell| cell.coverage.best.is_usable());
            let mut heading = captions::heading(column, self.scope);
            heading.push(detail(counted(usable.count(), noun)));
            if !self.is_only_registered {
                heading.push(detail(evidence::label_of_many(&self.bases[index])));
            }
            head.push(heading);
        }
        head
    }

    fn short_bases(&self) -> Vec<&'static str> {
        let bases = self.bases.iter().filter(|_| !self.is_only_registered);
        bases.map(|it| evidence::label_of_any(it)).collect()
    }

    fn row(
        &self,
        summary: &'s Summary<'a>,
        links: &Links,
        footnotes: &mut Footnotes<'s, 'a>,
    ) -> Vec<GridCell<'a>> {
        let mut cells = Vec::with_capacity(1 + summary.cells.len());
        cells.push(row_header(summary.subject.id, self.scope, links).into());
        for cell in &summary.cells {
            let amount = amount(cell, summary, self.scope);
            let mut line = amount.in_a_cell(footnotes.markers(cell.remarks.keys()));
            line.extend((!cell.opsets.is_empty()).then(|| detail(words::opsets(&cell.opsets))));
            cells.push(GridCell {
                line,
                tone: Some(cell.coverage.best),
                is_partial: cell.coverage.is_partial(),
                symbol: self.is_compact().then(|| amount.symbol()),
            });
        }
        cells
    }

    fn cells(&self) -> impl Iterator<Item = &'s SummaryCell<'a>> {
        self.summaries.iter().flat_map(|summary| &summary.cells)
    }

    fn how_to_read(&self) -> Option<&'static str> {
        let has_dtypes = self.cells().any(|cell| !cell.coverage.shown.is_empty());
        match (has_dtypes, self.is_compact()) {
            (true, true) => Some(KEY_TO_SYMBOLS),
            (true, false) => Some(HOW_LISTED),
            (false, true) => Some("✓ Yes · ✕ No"),
            (false, false) => None,
        }
    }

    /// Those that any cell has, or may have once a dtype is chosen.
    fn statuses(&self) -> impl Iterator<Item = Status> {
        self.cells().flat_map(|SummaryCell { coverage, .. }| {
            let of_dtypes = coverage.shares.iter().map(|share| share.status);
            of_dtypes.chain([coverage.best])
        })
    }
}

fn amount<'c>(cell: &'c SummaryCell, summary: &Summary, scope: &'c Scope) -> Amount<'c> {
    Amount {
        coverage: &cell.coverage,
        is_function: summary.subject.is_function,
        dtypes: &scope.framework.dtypes,
    }
}

/// The name leads to the op's page, or else to its documentation.
fn row_header<'a>(id: &'a str, scope: &Scope<'a>, links: &Links) -> Line<'a> {
    let mut line: Line = match (links.to_op(id, text(id)), scope.url(id)) {
        (name, None) => smallvec![name],
        (page @ Span::Link(..), Some(url)) => {
            smallvec![
                page,
                text(" "),
                Span::Link(url.to_owned(), vec![text("docs")])
            ]
        }
        (name, Some(url)) => smallvec![Span::Link(url.to_owned(), vec![name])],
    };
    // An alias that only repeats the name after a prefix would tell nothing.
    let mut aliases = scope.aliases(id).into_iter();
    let alias = aliases.find(|alias| alias.rsplit('.').next() != id.rsplit('.').next());
    line.extend(alias.map(|alias| detail(alias.as_str())));
    line.extend(scope.description(id).map(detail));
    line
}

fn with_titles<'a>(
    mut rows: impl Iterator<Item = Vec<GridCell<'a>>>,
    groups: &[Group<'a>],
) -> Vec<Vec<GridCell<'a>>> {
    let mut all = Vec::new();
    for group in groups {
        all.push(vec![Span::Strong(vec![text(group.title)]).into()]);
        all.extend(rows.by_ref().take(group.ids.len()));
    }
    all.extend(rows);
    all
}
