//! The rows of one section of a table, and the line under them that says what they leave out.

use indexmap::IndexMap;
use smallvec::smallvec;

use super::captions;
use super::document::{GridCell, Line, Span, code, joined, text};
use super::footnotes::Footnotes;
use super::{evidence, words};
use crate::artifact::Status;
use crate::catalog::{DtypeSet, Scope};
use crate::lookup::Piece;
use crate::matrix::{Cell, Remark, Section, Table};
use crate::text::{distinct, listed};

/// From this length, the dtypes of the last row may be called "any other type".
const LONG_LIST: usize = 10;

/// One section, with the params that get a column.
pub struct SectionView<'t, 'a> {
    table: &'t Table<'a>,
    section: &'t Section<'a>,
    scope: &'t Scope<'a>,
    /// Indices into the table's axes.
    shown: Vec<usize>,
}

impl<'t, 'a> SectionView<'t, 'a> {
    /// The view of one of the table's sections.
    pub fn new(table: &'t Table<'a>, section: &'t Section<'a>, scope: &'t Scope<'a>) -> Self {
        let shown = section.shown_axes(&table.axes);
        Self {
            table,
            section,
            scope,
            shown,
        }
    }

    /// How many columns are params.
    pub fn param_count(&self) -> usize {
        self.shown.len()
    }

    /// The headings: params, then devices.
    pub fn head(&self) -> Vec<Line<'a>> {
        let params = self
            .shown
            .iter()
            .map(|&axis| smallvec![code(self.table.axes[axis].name)]);
        let mut head: Vec<Line> = params.collect();
        let bases = self.table.bases_of(self.section);
        for (column, basis) in self.section.columns.iter().zip(bases) {
            let mut heading = captions::heading(column, self.scope);
            let label = evidence::label(self.table, basis);
            heading.extend(label.map(|label| Span::Detail(label.into())));
            head.push(heading);
        }
        head
    }

    /// The rows, whose remarks are added to `footnotes`.
    pub fn rows(&self, footnotes: &mut Footnotes<'t, 'a>) -> Vec<Vec<GridCell<'a>>> {
        let rows = &self.section.rows;
        let diagonals = self.diagonals();
        let mut grid = Vec::with_capacity(rows.len());
        for (index, row) in rows.iter().enumerate() {
            let diagonal = self.only_dtype(row).and(diagonals.get(&row.outcome));
            let mut cells = match diagonal {
                Some(diagonal) if diagonal.first_row != index => continue,
                Some(diagonal) => self.diagonal_headers(diagonal.dtypes),
                None if index + 1 == rows.len() && self.ends_with_leftovers() => {
                    vec![text("any other type").into()]
                }
                None => self
                    .shown
                    .iter()
                    .map(|&axis| self.header(axis, row.region[axis]))
                    .collect(),
            };
            cells.extend(
                self.section
                    .cells_of(row)
                    .iter()
                    .map(|cell| self.cell(cell, footnotes)),
            );
            grid.push(cells);
        }
        grid
    }

    fn header(&self, axis: usize, dtypes: DtypeSet) -> GridCell<'a> {
        text(words::dtype_list(
            dtypes,
            &self.table.axes[axis],
            &self.scope.framework.dtypes,
        ))
        .into()
    }

    /// Rows such as "int8, int8" and "int16, int16" read best as one. These are by their outcome.
    fn diagonals(&self) -> IndexMap<usize, Diagonal> {
        let mut diagonals: IndexMap<usize, Diagonal> = IndexMap::new();
        for (first_row, row) in self.section.rows.iter().enumerate() {
            if let Some(dtypes) = self.only_dtype(row) {
                diagonals
                    .entry(row.outcome)
                    .or_insert(Diagonal { first_row, dtypes })
                    .dtypes |= dtypes;
            }
        }
        diagonals.retain(|_, diagonal| diagonal.dtypes.len() > 1);
        diagonals
    }

    /// The one dtype that the row has in each of several params.
    fn only_dtype(&self, row: &Piece) -> Option<DtypeSet> {
        let dtype = row.region[*self.shown.get(1)?];
        let is_everywhere = self.shown.iter().all(|&axis| row.region[axis] == dtype);
        (dtype.len() == 1 && is_everywhere).then_some(dtype)
    }

    fn diagonal_headers(&self, dtypes: DtypeSet) -> Vec<GridCell<'a>> {
        let first = self.shown[0];
        let same = Span::Emphasis(vec![text(format!(
            "same as {}",
            self.table.axes[first].name
        ))]);
        let mut headers = vec![self.header(first, dtypes)];
        headers.resize_with(self.shown.len(), || same.clone().into());
        headers
    }

    /// Whether the last row has a long list of all the dtypes that are left of "any type".
    fn ends_with_leftovers(&self) -> bool {
        let (&[axis], [_, .., last]) = (&self.shown[..], &self.section.rows[..]) else {
            return false;
        };
        let covered: DtypeSet = self
            .section
            .rows
            .iter()
            .map(|row| row.region[axis])
            .collect();
        let param = &self.table.axes[axis];
        param.any && covered == param.dtypes && last.region[axis].len() >= LONG_LIST
    }

    fn cell(&self, cell: &'t Cell<'a>, footnotes: &mut Footnotes<'t, 'a>) -> GridCell<'a> {
        let is_untraced = cell.remarks.contains(&Remark::Untraced);
        let (label, mut tone) = match cell.status {
            _ if is_untraced => (words::UNTRACED, Status::No),
            Status::No if self.table.subject.is_function => (words::HELD_BACK, Status::Conditional),
            status => (words::label(status), status),
        };
        let mut line: Line = smallvec![text(label)];
        line.extend(cell.remarks.iter().map(|remark| footnotes.marker(remark)));
        if let Some(since) = cell.since {
            line.push(Span::Detail(format!("since {}", since.version).into()));
        }
        if let Some(before) = cell.lost() {
            line.push(Span::Detail(
                format!("▼ lost, was {}", words::word(before)).into(),
            ));
            if !tone.is_usable() {
                tone = Status::Refused;
            }
        }
        GridCell {
            line,
            tone: Some(tone),
            share: None,
        }
    }

    /// What holds for every row, and for the combinations that no row has.
    pub fn facts(&self, footnotes: &mut Footnotes<'t, 'a>) -> Option<Line<'a>> {
        let mut line = Line::new();
        self.add_fixed_params(&mut line);
        for (index, axis) in self
            .table
            .axes
            .iter()
            .enumerate()
            .filter(|(_, axis)| axis.list)
        {
            let is_shown = self.shown.contains(&index);
            if self.mixing_may_matter(axis.name) || (is_shown && self.section.rows.len() > 1) {
                line.extend([
                    code(axis.name),
                    text(" is a list; rows are about lists of one dtype. "),
                ]);
            } else if is_shown {
                line.extend([code(axis.name), text(" is a list. ")]);
            }
        }
        if let Some(outcome) = self.section.rest {
            let rest = &self.section.cells[outcome];
            line.push(text(self.sentence_on_rest(rest)));
            let remarks = distinct(rest.iter().flat_map(|cell| &cell.remarks));
            line.extend(remarks.into_iter().map(|remark| footnotes.marker(remark)));
        }
        (!line.is_empty()).then_some(line)
    }

    /// Whether any column may answer otherwise for a list of several dtypes.
    fn mixing_may_matter(&self, param: &str) -> bool {
        self.section.columns.iter().any(|column| {
            let op = column
                .release
                .op(self.table.subject.id, self.table.subject.opset);
            op.is_some_and(|op| op.may_tell_mixed_lists(param, &column.device.id))
        })
    }

    /// "`Tidx`, `Taxis`: int32, int64 in every row."
    fn add_fixed_params(&self, line: &mut Line<'a>) {
        let Some(row) = self.section.rows.first() else {
            return;
        };
        let mut params_by_values: IndexMap<String, Vec<&str>> = IndexMap::new();
        for (index, axis) in self.table.axes.iter().enumerate() {
            if !self.shown.contains(&index) {
                let values =
                    words::param_values(row.region[index], axis, &self.scope.framework.dtypes);
                params_by_values.entry(values).or_default().push(axis.name);
            }
        }
        let place = if self.section.rows.len() > 1 {
            " in every row"
        } else {
            ""
        };
        for (values, params) in params_by_values {
            line.extend(joined(params.into_iter().map(code), ", "));
            line.push(text(format!(": {values}{place}. ")));
        }
    }

    /// "Other dtypes have no kernel on CPU, and are unknown on NPU."
    fn sentence_on_rest(&self, rest: &[Cell]) -> String {
        let mut columns_by_status: IndexMap<Status, Vec<String>> = IndexMap::new();
        for (column, cell) in self.section.columns.iter().zip(rest) {
            let name = captions::column_name(column, self.scope);
            columns_by_status.entry(cell.status).or_default().push(name);
        }
        let mut clauses = Vec::new();
        for (&status, names) in &columns_by_status {
            let verb = match status {
                Status::Unknown => "are unknown",
                Status::Refused => "fail when run",
                Status::Generic => "have a kernel for any dtype that was not run with them",
                _ => "have no kernel",
            };
            clauses.push(match columns_by_status.len() {
                1 => verb.to_owned(),
                _ => format!("{verb} on {}", listed(names, "and")),
            });
        }
        let which = if self.section.rows.is_empty() {
            "All"
        } else {
            "Other"
        };
        let noun = if self.table.axes.len() == 1 {
            "dtypes"
        } else {
            "combinations"
        };
        let of = if self.scope.dtypes.is_some() {
            " of these dtypes"
        } else {
            ""
        };
        format!("{which} {noun}{of} {}.", clauses.join(", and "))
    }
}

/// Rows with one outcome that each have a single dtype in all their params.
struct Diagonal {
    first_row: usize,
    dtypes: DtypeSet,
}
