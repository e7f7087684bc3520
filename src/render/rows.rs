//! The rows of one section of a table, and the line under them that says what they leave out.

use indexmap::IndexMap;
use smallvec::smallvec;

use super::captions;
use super::document::{GridCell, Line, Span, code, detail, joined, text};
use super::footnotes::Footnotes;
use super::{dtype_lists, evidence, words};
use crate::artifact::{Op, Status};
use crate::catalog::{Column, DtypeSet, Scope};
use crate::lookup::Piece;
use crate::matrix::{Cell, Remark, Section, Table};
use crate::text::{distinct, listed};

/// From this length, the dtypes of the last row may be called "any other type".
const LONG_LIST: usize = 10;
/// A param's heading names so many of its arguments, and counts the rest.
const MAX_ARGUMENTS: usize = 3;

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
        let params = self.shown.iter().map(|&axis| self.param_heading(axis));
        let mut head: Vec<Line> = params.collect();
        let bases = self.table.bases_of(self.section);
        for (column, basis) in self.section.columns.iter().zip(bases) {
            let mut heading = captions::heading(column, self.scope);
            let label = evidence::label(self.table, basis);
            heading.extend(label.map(detail));
            head.push(heading);
        }
        head
    }

    /// "`T`, of x and y".
    fn param_heading(&self, axis: usize) -> Line<'a> {
        let param = self.table.axes[axis].name;
        let mut arguments = Vec::new();
        if let Some(op) = self
            .section
            .columns
            .iter()
            .find_map(|column| self.op_in(column))
        {
            let all = op.inputs.iter().chain(op.outputs.iter());
            let typed = all.filter(|(_, type_name)| type_name == param);
            arguments = distinct(typed.map(|(name, _)| name.to_string()));
        }
        if arguments.len() > MAX_ARGUMENTS + 1 {
            let more = arguments.split_off(MAX_ARGUMENTS).len();
            arguments.push(format!("{more} more"));
        }
        let mut heading: Line = smallvec![code(param)];
        if !arguments.is_empty() {
            heading.push(detail(format!("of {}", listed(arguments, "and"))));
        }
        heading
    }

    fn op_in(&self, column: &Column<'a>) -> Option<&'a Op> {
        let subject = self.table.subject;
        column.release.op(subject.id, subject.opset)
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
        let all = &self.scope.framework.dtypes;
        dtype_lists::of_param(dtypes, &self.table.axes[axis], all).into()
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
        line.extend(footnotes.markers(&cell.remarks));
        if let Some(since) = cell.since {
            line.push(detail(format!("since {}", since.version)));
        }
        if let Some(before) = cell.lost() {
            line.push(detail(format!("▼ lost, was {}", words::word(before))));
            if !tone.is_usable() {
                tone = Status::Refused;
            }
        }
        GridCell {
            line,
            tone: Some(tone),
            is_partial: false,
            symbol: (self.section.columns.len() > words::MOST_WITH_WORDS)
                .then(|| words::symbol(label)),
        }
    }

    /// What holds for every row, and for the combinations that no row has.
    pub fn facts(&self, footnotes: &mut Footnotes<'t, 'a>) -> Option<Line<'a>> {
        let mut line = Line::new();
        self.add_fixed_params(&mut line);
        self.add_lists(&mut line);
        if let Some(outcome) = self.section.rest {
            let rest = &self.section.cells[outcome];
            line.push(text(self.sentence_on_rest(rest)));
            line.extend(footnotes.markers(rest.iter().flat_map(|cell| &cell.remarks)));
        }
        (!line.is_empty()).then_some(line)
    }

    /// "`T` and `U` are lists; rows are about lists of one dtype."
    fn add_lists(&self, line: &mut Line<'a>) {
        let mut lists = Vec::new();
        let mut may_mislead = false;
        for (index, axis) in self.table.axes.iter().enumerate() {
            let is_shown = axis.list && self.shown.contains(&index);
            let mixing_may_matter = axis.list && self.mixing_may_matter(axis.name);
            may_mislead |= mixing_may_matter || (is_shown && self.section.rows.len() > 1);
            lists.extend((is_shown || mixing_may_matter).then(|| code(axis.name)));
        }
        let are = match lists.len() {
            0 => return,
            1 => " is a list",
            _ => " are lists",
        };
        line.extend(joined(lists, ", "));
        line.push(text(are));
        line.extend(may_mislead.then(|| text("; rows are about lists of one dtype")));
        line.push(text(". "));
    }

    /// Whether any column may answer otherwise for a list of several dtypes.
    fn mixing_may_matter(&self, param: &str) -> bool {
        self.section.columns.iter().any(|column| {
            let op = self.op_in(column);
            op.is_some_and(|op| op.may_tell_mixed_lists(param, &column.device.id))
        })
    }

    /// "`Tidx`, `Taxis`: int32, int64 in every row."
    fn add_fixed_params(&self, line: &mut Line<'a>) {
        let Some(row) = self.section.rows.first() else {
            return;
        };
        let mut params = Vec::new();
        for (index, axis) in self.table.axes.iter().enumerate() {
            if !self.shown.contains(&index) {
                let dtypes = &self.scope.framework.dtypes;
                params.push((
                    dtype_lists::param_values(row.region[index], axis, dtypes),
                    axis.name,
                ));
            }
        }
        let place = if self.section.rows.len() > 1 {
            " in every row"
        } else {
            ""
        };
        for values in distinct(params.iter().map(|(values, _)| values)) {
            let alike = params.iter().filter(|(own, _)| own == values);
            line.extend(joined(alike.map(|&(_, name)| code(name)), ", "));
            line.push(text(": "));
            line.extend(values.iter().cloned());
            line.extend([text(place), text(". ")]);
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
        format!("Other {noun}{of} {}.", clauses.join(", and "))
    }
}

/// Rows with one outcome that each have a single dtype in all their params.
struct Diagonal {
    first_row: usize,
    dtypes: DtypeSet,
}
