//! The view of one op's or function's table: its sections, and the small print under them.

use smallvec::smallvec;

use super::captions;
use super::document::{Block, Document, Grid, GridKind, Line, Links, Span, code, text};
use super::footnotes::Footnotes;
use super::rows::SectionView;
use super::source_links::source_links;
use super::users::used_by;
use super::{dtype_lists, evidence, words};
use crate::artifact::{Opsets, Status};
use crate::catalog::{Release, Scope};
use crate::compare::{Arrival, Cause, Departure};
use crate::matrix::{Cell, Section, Table};
use crate::text::{distinct, listed};

/// What a directive shows for one name: one table, or one for each range of opsets, oldest first.
pub fn table<'a>(tables: &[Table<'a>], scope: &Scope<'a>, links: &Links) -> Document<'a> {
    let mut blocks = without_families(tables, scope, links);
    blocks.extend(dtype_lists::legend(&blocks, &scope.framework.dtypes));
    blocks.into()
}

/// The same, less the line that spells out the families of dtypes.
pub fn without_families<'a>(
    tables: &[Table<'a>],
    scope: &Scope<'a>,
    links: &Links,
) -> Vec<Block<'a>> {
    let newest = tables.last().expect("an op has a table");
    let id = newest.subject.id;
    let mut blocks = Vec::with_capacity(4);
    let mut footnotes = Footnotes::default();
    if tables.len() > 1 && tables.iter().all(|table| table.axes.is_empty()) {
        blocks.push(Block::Grid(rows_of_opsets(tables, scope, &mut footnotes)));
    } else {
        for table in tables.iter().rev() {
            add_grids(&mut blocks, table, scope, &mut footnotes);
        }
    }
    blocks.extend(key_to_symbols(&blocks));
    blocks.extend(footnotes.block(links));
    let unexplained = tables.iter().flat_map(unexplained_statuses);
    blocks.extend(words::legend(unexplained));
    if !newest.is_only_registered() {
        blocks.extend(evidence::on_declarations(&newest.bases, scope).map(Block::Aside));
    }
    let terms = evidence::terms(id, &scope.columns(), scope);
    blocks.extend(terms.into_iter().map(Block::Aside));
    for caveat in distinct(tables.iter().flat_map(|table| caveats(table, scope))) {
        blocks.push(Block::Aside(smallvec![text(caveat)]));
    }
    blocks.extend(used_by(id, scope, links).map(Block::Aside));
    blocks.extend(source_links(newest, scope, links).map(Block::Aside));
    blocks
}

/// A grid for each section, and the small print that is about this table alone.
fn add_grids<'t, 'a>(
    blocks: &mut Vec<Block<'a>>,
    table: &'t Table<'a>,
    scope: &'t Scope<'a>,
    footnotes: &mut Footnotes<'t, 'a>,
) {
    for section in table.sections() {
        let view = SectionView::new(table, section, scope);
        let mut caption = caption(table, section, scope);
        let opsets = match table.opsets[..] {
            [] => Vec::from_iter(shared_opsets(table, scope)),
            _ => Opsets::joined(&table.opsets),
        };
        if blocks.is_empty() {
            caption.push(provenance(table, scope, &opsets));
        } else if !table.opsets.is_empty() {
            caption.push(text(format!(" at {}", words::opsets(&opsets))));
        }
        blocks.push(Block::Grid(Grid {
            kind: GridKind::Support,
            caption,
            head: view.head(),
            row_headers: view.param_count(),
            rows: view.rows(footnotes),
        }));
        blocks.extend(view.facts(footnotes).map(Block::Aside));
    }
    blocks.extend(evidence::gaps(table, scope).into_iter().map(Block::Aside));
}

/// An op without params has one row in each of its tables, so those make one grid.
fn rows_of_opsets<'t, 'a>(
    tables: &'t [Table<'a>],
    scope: &'t Scope<'a>,
    footnotes: &mut Footnotes<'t, 'a>,
) -> Grid<'a> {
    let first = &tables[0];
    let mut head: Vec<Line> = vec![smallvec![text("Opsets")]];
    head.extend(SectionView::new(first, &first.sections()[0], scope).head());
    let mut rows = Vec::new();
    for table in tables {
        let numbers: Vec<String> = table.opsets.iter().map(|it| it.numbers()).collect();
        for mut row in SectionView::new(table, &table.sections()[0], scope).rows(footnotes) {
            row.insert(0, text(numbers.join(", ")).into());
            rows.push(row);
        }
    }
    Grid {
        kind: GridKind::Support,
        caption: smallvec![
            code(first.subject.id.as_str()),
            provenance(first, scope, &[])
        ],
        head,
        row_headers: 1,
        rows,
    }
}

/// "✓ Yes · ✕ No", if a grid has symbols alone.
fn key_to_symbols<'a>(blocks: &[Block<'a>]) -> Option<Block<'a>> {
    let mut keys = Vec::new();
    for block in blocks {
        let Block::Grid(grid) = block else {
            continue;
        };
        for cell in grid.rows.iter().flatten() {
            if let (Some(symbol), Some(Span::Text(label))) = (cell.symbol, cell.line.first()) {
                let (_, word) = label.split_once(' ').unwrap_or_default();
                keys.push(format!("{symbol} {word}"));
            }
        }
    }
    (!keys.is_empty()).then(|| Block::Aside(smallvec![text(distinct(keys).join(" · "))]))
}

/// " in TensorFlow 2.22.1, CUDA build".
fn provenance<'a>(table: &Table, scope: &Scope, opsets: &[Opsets]) -> Span<'a> {
    let mut scope = scope.clone();
    // `dtypes=` leaves an op without params as it is.
    scope.dtypes = scope.dtypes.filter(|_| !table.axes.is_empty());
    let mut words = format!(" in {}", captions::provenance(&scope, opsets));
    if table.is_only_registered() {
        words.push_str(&captions::not_run(&scope));
    }
    text(words)
}

fn caption<'a>(table: &Table<'a>, section: &Section, scope: &Scope) -> Line<'a> {
    let mut caption: Line = smallvec![code(table.subject.id.as_str())];
    if table.sections().len() > 1 {
        let names = section
            .columns
            .iter()
            .map(|column| captions::column_name(column, scope));
        caption.push(text(format!(" on {}", listed(names, "and"))));
    }
    caption
}

/// The opsets in which the table holds for every build.
fn shared_opsets(table: &Table, scope: &Scope) -> Option<Opsets> {
    let ranges = scope.ops(table.subject.id).filter_map(|op| op.opsets);
    let shared = ranges.reduce(|a, b| Opsets {
        from: a.from.max(b.from),
        to: a.to.min(b.to),
    })?;
    (shared.from <= shared.to).then_some(shared)
}

/// The cells of all the rows.
fn cells<'t, 'a>(table: &'t Table<'a>) -> impl Iterator<Item = &'t Cell<'a>> {
    let sections = table.sections().iter();
    sections.flat_map(|section| section.rows.iter().flat_map(|row| section.cells_of(row)))
}

/// Those of the cells that have no footnote which says more than the legend could.
fn unexplained_statuses(table: &Table) -> impl Iterator<Item = Status> {
    let unexplained = cells(table).filter(|cell| {
        cell.remarks.is_empty()
            || !(table.subject.is_function || cell.status == Status::Conditional)
    });
    unexplained.map(|cell| cell.status)
}

/// What the cells cannot show, and how far they can be trusted.
fn caveats(table: &Table, scope: &Scope) -> Vec<String> {
    let mut caveats: Vec<String> = table
        .departures
        .iter()
        .map(|lost| departure(lost, scope))
        .collect();
    if !caveats.is_empty() || cells(table).any(|cell| cell.since.is_some()) {
        let releases = scope.builds.iter().copied().flatten();
        let versions = listed(distinct(releases.map(Release::version)), "and");
        caveats.push(format!(
            "“Since” compares {versions} only, so a change may date from a release in between."
        ));
    }
    caveats.extend(arrivals(table, scope));
    caveats.extend(differing_opsets(table, scope));
    if table.is_only_registered() && cells(table).any(|cell| cell.status == Status::Indirect) {
        caveats.push("What is indirect runs only where the ops that it is made of do.".to_owned());
    }
    if scope.ops(table.subject.id).any(|op| op.partial) {
        let caveat = "The op’s definition was not captured: \
                      it may have more params, or allow fewer dtypes.";
        caveats.push(caveat.to_owned());
    }
    caveats
}

/// "TensorFlow gained int2 in 2.20.0." No cell says so, since that would split its row.
fn arrivals(table: &Table, scope: &Scope) -> Option<String> {
    let clauses = table.arrivals.iter().map(|Arrival { version, dtypes }| {
        let names = scope.framework.dtypes.names(*dtypes);
        format!("{} in {version}", listed(names, "and"))
    });
    let clauses = clauses.collect::<Vec<_>>().join("; ");
    (!clauses.is_empty()).then(|| format!("{} itself gained {clauses}.", scope.framework.name))
}

/// Each build shows its newest definition, and those may have no opset in common.
fn differing_opsets(table: &Table, scope: &Scope) -> Option<String> {
    if scope.builds.len() == 1 || !table.opsets.is_empty() || shared_opsets(table, scope).is_some()
    {
        return None;
    }
    let mut builds = Vec::new();
    for release in scope.releases() {
        let opsets = release
            .op(table.subject.id, scope.opset)
            .and_then(|op| op.opsets);
        builds.extend(opsets.map(|opsets| format!("{} at {opsets}", release.build())));
    }
    (!builds.is_empty()).then(|| format!("The builds differ in opset: {}.", listed(builds, "and")))
}

/// "▼ Support lost since 2.0: on GPU, which is no longer in the data."
pub fn departure(departure: &Departure, scope: &Scope) -> String {
    let release = departure.release;
    let what = match &departure.cause {
        Cause::Device(device) => format!("on {}, which is no longer in the data", device.label()),
        Cause::Opsets(opsets) => format!("at {opsets}"),
        Cause::Param(param) => format!("for dtypes of {param}, which is no longer a param"),
        Cause::Defaults(names) => format!(
            "for calls that rely on the default of {}",
            listed(names, "and")
        ),
        Cause::MixedLists(device) => format!(
            "on {}, for some lists that are empty or mix dtypes",
            device.label()
        ),
    };
    let build = match scope.builds.len() {
        1 => String::new(),
        _ => format!(" ({})", release.build()),
    };
    format!("▼ Support lost since {}{build}: {what}.", release.version())
}
