//! The view of many ops by devices, and of one op within a sentence.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};
use smallvec::smallvec;

use super::document::{Block, Document, Grid, GridCell, GridKind, Line, Links, Span, text};
use super::footnotes::Footnotes;
use super::{captions, evidence, words};
use crate::artifact::{Opsets, Status};
use crate::catalog::{Column, Scope};
use crate::matrix::{Basis, Coverage, Group, Qualifiers, Summary};
use crate::text::counted;

const HOW_COUNTED: &str = "Counts are of the dtypes that the main param allows, and that have a \
                           usable kernel with at least one choice of the other params.";

/// What a directive shows for several names. With `groups`, the summaries are in their order.
pub fn overview<'a>(
    summaries: &[Summary<'a>],
    groups: &[Group<'a>],
    scope: &Scope<'a>,
    links: &Links,
) -> Document<'a> {
    let columns = scope.columns();
    let are_functions = summaries.iter().all(|summary| summary.subject.is_function);
    let (heading, noun) = if are_functions {
        ("Function", "function")
    } else {
        ("Op", "op")
    };
    // Of a function, only the ops are run.
    let ops = summaries.iter().filter(|each| !each.subject.is_function);
    let is_only_registered = ops.flat_map(|op| &op.bases).all(Basis::is_only_registered);
    let mut all_bases = Vec::new();
    let mut head: Vec<Line> = vec![smallvec![text(heading)]];
    for (index, column) in columns.iter().enumerate() {
        let usable = summaries
            .iter()
            .filter(|summary| summary.coverage[index].best().is_usable());
        let mut heading = captions::heading(column, scope);
        heading.push(Span::Detail(counted(usable.clone().count(), noun).into()));
        let ops = usable.filter(|each| !each.subject.is_function);
        let bases: Vec<&Basis> = ops.map(|op| &op.bases[index]).collect();
        if !is_only_registered {
            heading.push(Span::Detail(evidence::label_of_many(&bases).into()));
        }
        all_bases.push(Basis::of_many(&bases));
        head.push(heading);
    }
    let mut provenance = captions::provenance(scope, scope.opset.map(Opsets::only).as_slice());
    if is_only_registered {
        provenance.push_str(&captions::not_run(scope));
    }
    let mut footnotes = Footnotes::default();
    let rows = summaries
        .iter()
        .map(|it| row(it, scope, links, &mut footnotes));
    let grid = Grid {
        kind: GridKind::Overview(filter_data(summaries, &columns, scope)),
        caption: smallvec![text(format!(
            "{} in {provenance}",
            counted(summaries.len(), noun)
        ))],
        head,
        row_headers: 1,
        rows: with_titles(rows, groups),
    };
    let mut blocks = vec![Block::Grid(grid)];
    blocks.extend(footnotes.block(links));
    if summaries.iter().any(|summary| summary.param.is_some()) {
        blocks.push(Block::Aside(smallvec![text(HOW_COUNTED)]));
    }
    let coverages = summaries.iter().flat_map(|summary| &summary.coverage);
    let shares = coverages.flat_map(|coverage| &coverage.shares);
    blocks.extend(words::legend(shares.map(|share| share.status)));
    blocks.extend(evidence::on_declarations(&all_bases, scope).map(Block::Aside));
    blocks.into()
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

/// "CPU: ✓ All 12 dtypes; GPU: 11 of 12 dtypes (1 host)".
pub fn summary_line(summary: &Summary, scope: &Scope) -> String {
    let mut columns_by_amount: IndexMap<String, Vec<String>> = IndexMap::new();
    for (index, column) in scope.columns().into_iter().enumerate() {
        let mut amount = Amount::new(&summary.coverage[index], summary).in_a_sentence();
        amount.extend(opsets_of(&summary.qualifiers[index]).map(|it| format!(" at {it}")));
        columns_by_amount
            .entry(amount)
            .or_default()
            .push(captions::column_name(&column, scope));
    }
    let clauses = columns_by_amount
        .iter()
        .map(|(amount, names)| format!("{}: {amount}", names.join(", ")));
    clauses.collect::<Vec<_>>().join("; ")
}

/// How much one device supports, in words.
enum Amount {
    /// One status says it all.
    Label(&'static str),
    /// "11 of 12", and what is unusual among them.
    Count { count: String, details: Vec<String> },
}

impl Amount {
    fn new(coverage: &Coverage, summary: &Summary) -> Self {
        let (usable, all, best) = (
            coverage.usable().len(),
            coverage.all().len(),
            coverage.best(),
        );
        let is_uniform = coverage.shares.len() == 1 && coverage.partly.is_empty();
        if summary.subject.is_function && best == Status::No {
            return Self::Label(words::HELD_BACK);
        }
        if usable == 0 || (is_uniform && (all == 1 || best != Status::Yes)) {
            return Self::Label(words::label(best));
        }
        let mut details = Vec::new();
        for share in &coverage.shares {
            if !matches!(share.status, Status::Yes | Status::Refused | Status::No) {
                details.push(format!("{} {}", share.dtypes.len(), share.status.name()));
            }
        }
        if usable == all && !coverage.partly.is_empty() {
            details.push("not in every mix".into());
        }
        let count = if is_uniform {
            format!("✓ All {all}")
        } else {
            format!("{usable} of {all}")
        };
        Self::Count { count, details }
    }

    fn in_a_sentence(self) -> String {
        match self {
            Self::Label(label) => label.to_owned(),
            Self::Count { count, details } if details.is_empty() => format!("{count} dtypes"),
            Self::Count { count, details } => format!("{count} dtypes ({})", details.join(", ")),
        }
    }

    fn in_a_cell<'a>(self) -> Line<'a> {
        match self {
            Self::Label(label) => smallvec![text(label)],
            Self::Count { count, details } if details.is_empty() => smallvec![text(count)],
            Self::Count { count, details } => {
                smallvec![text(count), Span::Detail(details.join(", ").into())]
            }
        }
    }
}

fn row<'s, 'a>(
    summary: &'s Summary<'a>,
    scope: &Scope<'a>,
    links: &Links,
    footnotes: &mut Footnotes<'s, 'a>,
) -> Vec<GridCell<'a>> {
    let mut cells = Vec::with_capacity(1 + summary.coverage.len());
    cells.push(row_header(summary.subject.id, scope, links).into());
    for (coverage, qualifiers) in summary.coverage.iter().zip(&summary.qualifiers) {
        let (usable, all) = (coverage.usable().len(), coverage.all().len());
        let mut line = Amount::new(coverage, summary).in_a_cell();
        let markers = qualifiers.remarks.iter().map(|it| footnotes.marker(it));
        line.insert_many(1, markers);
        line.extend(opsets_of(qualifiers).map(|opsets| Span::Detail(opsets.into())));
        cells.push(GridCell {
            line,
            tone: Some(coverage.best()),
            share: (usable > 0 && usable < all).then(|| (usable * 10 / all).max(1)),
        });
    }
    cells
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
    line.extend(scope.description(id).map(|it| Span::Detail(it.into())));
    line
}

fn opsets_of(qualifiers: &Qualifiers) -> Option<String> {
    let opsets = Opsets::joined(&qualifiers.opsets);
    (!opsets.is_empty()).then(|| words::opsets(&opsets))
}

/// `[dtypes, devices, states, coverages, rows]`, as `overview.js` reads it.
fn filter_data(summaries: &[Summary], columns: &[Column], scope: &Scope) -> Value {
    // Most ops share their coverages with others.
    let mut coverages: IndexSet<&Coverage, FxBuildHasher> = IndexSet::default();
    let mut rows = Vec::new();
    for summary in summaries {
        let own = summary
            .coverage
            .iter()
            .map(|coverage| coverages.insert_full(coverage).0);
        rows.push(json!([
            summary.param.unwrap_or_default(),
            own.collect::<Vec<_>>(),
            short_aliases(summary.subject.id, scope),
        ]));
    }
    let coverages: Vec<Value> = coverages.into_iter().map(coverage_data).collect();
    let devices: Vec<String> = columns
        .iter()
        .map(|column| captions::column_name(column, scope))
        .collect();
    let states =
        Status::ALL.map(|status| (status.name(), words::label(status), status.is_usable()));
    json!([
        scope.framework.dtypes.all(),
        devices,
        states,
        coverages,
        rows
    ])
}

/// Where an alias ends in the op's name after a dot, the script puts that back.
fn short_aliases<'a>(id: &str, scope: &Scope<'a>) -> Vec<&'a str> {
    let aliases = scope.aliases(id).into_iter();
    let short = aliases.map(|alias| {
        alias
            .strip_suffix(id)
            .filter(|it| it.ends_with('.'))
            .unwrap_or(alias)
    });
    short.collect()
}

fn coverage_data(coverage: &Coverage) -> Value {
    let shares = coverage
        .shares
        .iter()
        .map(|share| json!([share.status as usize, share.dtypes.to_hex()]));
    json!([shares.collect::<Vec<_>>(), coverage.partly.to_hex()])
}
