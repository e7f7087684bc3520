//! The view of one op's or function's table.

use smallvec::smallvec;

use super::document::{self, Block, Document, GridKind, Line, Links, Span, code, joined, text};
use super::footnotes::Footnotes;
use super::words;
use crate::artifact::{Opsets, Status};
use crate::catalog::{DtypeSet, Release, Scope};
use crate::matrix::{Cell, Remark, Section, Table};
use crate::text::{distinct, listed};

/// From this length, the dtypes of the only such row are called "any other type".
const LONG_LIST: usize = 10;

pub fn table<'a>(table: &Table<'a>, scope: &Scope<'a>, links: &Links) -> Document<'a> {
    let by_device = table.by_device();
    let grids = by_device
        .as_deref()
        .unwrap_or(std::slice::from_ref(&table.grid));
    let mut view = TableLayout {
        table,
        scope,
        footnotes: Footnotes::default(),
        blocks: Vec::with_capacity(4),
    };
    for (index, grid) in grids.iter().enumerate() {
        view.add_grid(grid, index == 0, grids.len() > 1);
    }
    let TableLayout {
        footnotes,
        mut blocks,
        ..
    } = view;
    blocks.extend(footnotes.block(links));
    let cells = || {
        grids
            .iter()
            .flat_map(|grid| grid.rows.iter().flat_map(|row| &grid.cells[row.outcome]))
    };
    // A footnote says more than the legend could.
    let self_explained = |cell: &&Cell| {
        (table.is_function || cell.status == Status::Conditional) && !cell.remarks.is_empty()
    };
    blocks.extend(words::legend(
        cells()
            .filter(|cell| !self_explained(cell))
            .map(|cell| cell.status),
    ));
    if cells().any(|cell| cell.since.is_some()) {
        let versions = listed(
            distinct(scope.builds.iter().copied().flatten().map(Release::version)),
            "and",
        );
        blocks.push(Block::Aside(smallvec![text(format!(
            "“Since” compares {versions} only, so a change may date from a release in between."
        ))]));
    }
    if scope.definitions(table.id).any(|(_, op)| op.partial) {
        blocks.push(Block::Aside(smallvec![text(
            "The op’s definition was not captured: it may have more params, or allow fewer dtypes."
        )]));
    }
    blocks.extend(links.source.and_then(|template| {
        source_links(table, scope, &super::note::target(template, links.root)?)
    }));
    blocks.into()
}

struct TableLayout<'r, 'a> {
    table: &'r Table<'a>,
    scope: &'r Scope<'a>,
    footnotes: Footnotes<'r, 'a>,
    blocks: Vec<Block<'a>>,
}

impl<'r, 'a> TableLayout<'r, 'a> {
    fn add_grid(&mut self, grid: &'r Section<'a>, is_first: bool, is_part: bool) {
        let (table, scope) = (self.table, self.scope);
        let shown = grid.shown_axes(&table.axes);
        let other = self.other_row(grid, &shown);
        let mut rows = Vec::with_capacity(grid.rows.len());
        for index in 0..grid.rows.len() {
            let row = &grid.rows[index];
            let list = |set, axis: usize| {
                text(words::dtype_list(
                    set,
                    &table.axes[axis],
                    &scope.framework.dtypes,
                ))
                .into()
            };
            let mut cells: Vec<document::GridCell> =
                Vec::with_capacity(shown.len() + grid.columns.len());
            match diagonal(grid, &shown, index) {
                Some((first, _)) if first != index => continue,
                Some((_, dtypes)) => {
                    let same = || {
                        Line::from_iter([Span::Emphasis(vec![text(format!(
                            "same as {}",
                            table.axes[shown[0]].name
                        ))])])
                        .into()
                    };
                    cells.extend(
                        [list(dtypes, shown[0])]
                            .into_iter()
                            .chain(shown[1..].iter().map(|_| same())),
                    );
                }
                None if other == Some(index) => cells.push(text("any other type").into()),
                None => cells.extend(shown.iter().map(|&axis| list(row.region[axis], axis))),
            }
            cells.extend(grid.cells[row.outcome].iter().map(|cell| self.cell(cell)));
            rows.push(cells);
        }

        let mut caption: Line = smallvec![code(table.id.as_str())];
        if is_part {
            caption.push(text(format!(
                " on {}",
                listed(
                    grid.columns
                        .iter()
                        .map(|column| words::column_name(column, scope)),
                    "and"
                )
            )));
        }
        if is_first {
            let opsets = scope
                .definitions(table.id)
                .filter_map(|(_, op)| op.opsets)
                .reduce(|a, b| Opsets {
                    from: a.from.max(b.from),
                    to: a.to.min(b.to),
                });
            caption.extend([
                text(" in "),
                text(words::provenance(
                    scope,
                    opsets.filter(|shared| shared.from <= shared.to),
                )),
            ]);
        }
        let params = shown
            .iter()
            .map(|&axis| smallvec![code(table.axes[axis].name)]);
        let head = params
            .chain(
                grid.columns
                    .iter()
                    .map(|column| words::heading(column, scope)),
            )
            .collect();
        self.blocks.push(Block::Grid(document::Grid {
            kind: GridKind::Support,
            caption,
            head,
            row_headers: shown.len(),
            rows,
        }));
        let facts = self.facts(grid, &shown);
        self.blocks
            .extend((!facts.is_empty()).then_some(Block::Aside(facts)));
    }

    /// The row whose long list of leftover dtypes is best not spelled out.
    fn other_row(&self, grid: &Section, shown: &[usize]) -> Option<usize> {
        let &[axis] = shown else { return None };
        let covered: DtypeSet = grid.rows.iter().map(|row| row.region[axis]).collect();
        let (index, row) = grid
            .rows
            .iter()
            .enumerate()
            .next_back()
            .filter(|_| grid.rows.len() > 1 && self.table.axes[axis].any)?;
        (covered == self.table.axes[axis].dtypes && row.region[axis].len() >= LONG_LIST)
            .then_some(index)
    }

    fn cell(&mut self, cell: &'r Cell<'a>) -> document::GridCell<'a> {
        let untraced = cell.remarks.contains(&Remark::Untraced);
        let (label, tone) = match cell.status {
            _ if untraced => ("– Does not trace", Status::No),
            Status::No if self.table.is_function => (words::HELD_BACK, Status::Conditional),
            status => (words::label(status), status),
        };
        let mut line: Line = smallvec![text(label)];
        line.extend(
            cell.remarks
                .iter()
                .filter(|_| !untraced)
                .map(|remark| self.footnotes.marker(remark)),
        );
        line.extend(
            cell.since
                .map(|since| Span::Detail(format!("since {}", since.version).into())),
        );
        line.extend(
            cell.lost()
                .map(|before| Span::Detail(format!("▼ lost, was {}", words::word(before)).into())),
        );
        document::GridCell {
            line,
            tone: Some(if cell.lost().is_some() && !tone.is_usable() {
                Status::Refused
            } else {
                tone
            }),
            share: None,
        }
    }

    /// What holds for every row, and for the combinations that no row has.
    fn facts(&mut self, grid: &'r Section<'a>, shown: &[usize]) -> Line<'a> {
        let (table, scope) = (self.table, self.scope);
        let mut line = Line::new();
        let fixed = grid
            .rows
            .first()
            .into_iter()
            .flat_map(|row| table.axes.iter().zip(&row.region).enumerate());
        let fixed = fixed
            .filter(|(index, _)| !shown.contains(index))
            .map(|(_, (axis, &set))| {
                (
                    axis.name,
                    format!(
                        "{}{}",
                        if axis.list { "a list of " } else { "" },
                        words::dtype_list(set, axis, &scope.framework.dtypes)
                    ),
                )
            });
        let fixed: Vec<(&str, String)> = fixed.collect();
        for dtypes in distinct(fixed.iter().map(|(_, dtypes)| dtypes)) {
            line.extend(joined(
                fixed
                    .iter()
                    .filter(|(_, own)| own == dtypes)
                    .map(|(name, _)| code(*name)),
                ", ",
            ));
            line.push(text(format!(
                ": {dtypes}{}. ",
                if grid.rows.len() > 1 {
                    " in every row"
                } else {
                    ""
                }
            )));
        }
        for axis in shown
            .iter()
            .map(|&axis| &table.axes[axis])
            .filter(|axis| axis.list)
        {
            line.extend([
                code(axis.name),
                text(if grid.rows.len() > 1 {
                    " is a list; rows are about lists of one dtype. "
                } else {
                    " is a list. "
                }),
            ]);
        }
        if let Some(rest) = grid.rest.map(|outcome| &grid.cells[outcome]) {
            let statuses = distinct(rest.iter().map(|cell| cell.status));
            let clauses = statuses.iter().map(|&status| {
                let columns = grid
                    .columns
                    .iter()
                    .zip(rest)
                    .filter(|(_, cell)| cell.status == status)
                    .map(|(column, _)| words::column_name(column, scope));
                let place = if statuses.len() > 1 {
                    format!(" on {}", listed(columns, "and"))
                } else {
                    String::new()
                };
                match status {
                    Status::Unknown => format!("are unknown{place}"),
                    Status::Refused => format!("fail when run{place}"),
                    _ => format!("have no kernel{place}"),
                }
            });
            let subject = if grid.rows.is_empty() { "All" } else { "Other" };
            let of = if scope.dtypes.is_some() {
                " of these dtypes"
            } else {
                ""
            };
            let noun = if table.axes.len() == 1 {
                "dtypes"
            } else {
                "combinations"
            };
            line.push(text(format!(
                "{subject} {noun}{of} {}.",
                clauses.collect::<Vec<_>>().join(", and ")
            )));
            line.extend(
                distinct(rest.iter().flat_map(|cell| &cell.remarks))
                    .into_iter()
                    .map(|remark| self.footnotes.marker(remark)),
            );
        }
        line
    }
}

/// Rows such as "int8, int8" and "int16, int16" read best as one. If this row is among several such,
/// gives the first of them and all their dtypes.
fn diagonal(grid: &Section, shown: &[usize], index: usize) -> Option<(usize, DtypeSet)> {
    let only_dtype = |index: usize| {
        let region = &grid.rows[index].region;
        let dtype = region[*shown.first()?];
        (shown.len() > 1 && dtype.len() == 1 && shown.iter().all(|&axis| region[axis] == dtype))
            .then_some(dtype)
    };
    let own = only_dtype(index)?;
    let alike = (0..grid.rows.len())
        .filter(|&other| grid.rows[other].outcome == grid.rows[index].outcome)
        .filter_map(|other| Some((other, only_dtype(other)?)));
    alike
        .reduce(|(first, all), (_, dtype)| (first, all | dtype))
        .filter(|(_, all)| *all != own)
}

fn source_links<'a>(table: &Table<'a>, scope: &Scope<'a>, template: &str) -> Option<Block<'a>> {
    let of_columns = table.grid.columns.iter().flat_map(|column| {
        let kernels = column
            .release
            .op(table.id, scope.opset)
            .into_iter()
            .flat_map(|op| &op.kernels);
        kernels
            .filter(|kernel| kernel.device == column.device.id)
            .flat_map(|kernel| &kernel.locations)
            .map(|at| (at, column.release.version()))
    });
    let mut locations: Vec<_> = of_columns.collect();
    locations.sort();
    locations.dedup();
    let mut line: Line = smallvec![text("Registered in ")];
    for (index, (at, version)) in locations.iter().enumerate() {
        let encoded = |part: &str| {
            percent_encoding::utf8_percent_encode(part, URL_PATH)
                .to_string()
                .replace("..", "%252E%252E")
        };
        let href = template
            .replace("{version}", &encoded(version))
            .replace("{line}", &at.line.to_string())
            .replace("{path}", &encoded(&at.file));
        let same_file = index > 0 && locations[index - 1].0.file == at.file;
        let name = if same_file {
            format!(":{}", at.line)
        } else {
            format!(
                "{}:{}",
                at.file.rsplit('/').next().unwrap_or_default(),
                at.line
            )
        };
        line.extend(
            (index > 0)
                .then(|| text(", "))
                .into_iter()
                .chain([Span::Link(href, vec![text(name)])]),
        );
    }
    line.push(text("."));
    (!locations.is_empty()).then_some(Block::Aside(line))
}

const URL_PATH: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');
