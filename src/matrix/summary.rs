//! One row of an overview: what each device does with an op, at each of its opsets.

use std::cmp::Reverse;

use super::cell::{Cell, Remark};
use super::coverage::Coverage;
use super::evidence::Basis;
use super::notes::note::Notes;
use super::sheet::Sheet;
use crate::artifact::{Name, Opsets};
use crate::catalog::{Column, Scope};
use crate::diagnostic::Result;
use crate::lookup::{Axis, Partition, Subject};
use crate::text::distinct;

/// One row of an overview.
pub struct Summary<'a> {
    pub subject: Subject<'a>,
    /// One for each column.
    pub cells: Vec<SummaryCell<'a>>,
    /// Oldest first. Empty if the op has no opsets, or one was asked for.
    pub by_opsets: Vec<AtOpsets<'a>>,
}

/// What one column shows.
#[derive(Clone)]
pub struct SummaryCell<'a> {
    pub coverage: Coverage<'a>,
    pub basis: Basis,
    /// The notes that people wrote.
    pub remarks: Vec<Remark<'a>>,
    /// The opsets that it is about, unless those are simply the newest.
    pub opsets: Vec<Opsets>,
}

/// A cell for each column, in one range of opsets.
pub struct AtOpsets<'a> {
    pub opsets: Opsets,
    pub cells: Vec<SummaryCell<'a>>,
}

impl<'a> Summary<'a> {
    /// Whether one of the op's params takes any of the scope's dtypes.
    pub fn is_possible(scope: &Scope<'a>, id: &'a Name) -> bool {
        scope
            .dtypes
            .is_none_or(|wanted| Axis::narrow(&mut Subject::new(scope, id).axes(scope), wanted))
    }

    /// The summary of `id` in the given columns of the scope.
    pub fn new(
        scope: &Scope<'a>,
        columns: &[Column<'a>],
        notes: &'a Notes,
        id: &'a Name,
    ) -> Result<Self> {
        Sheet::require_cells(scope, id)?;
        let mut summary = Self {
            subject: Subject::new(scope, id),
            cells: cells(scope, columns, notes, id)?,
            by_opsets: Vec::new(),
        };
        if scope.opset.is_none() {
            for opsets in scope.stretches(id) {
                let cells = cells(&scope.at(opsets), columns, notes, id)?;
                summary.by_opsets.push(AtOpsets { opsets, cells });
            }
            for (index, column) in columns.iter().enumerate() {
                summary.show_where_usable(index, column);
            }
        }
        Ok(summary)
    }

    /// An op that lacks a kernel only at its newest opsets must not look unusable.
    fn show_where_usable(&mut self, index: usize, column: &Column) {
        let all = self.by_opsets.iter().map(|range| &range.cells[index]);
        let remarks = distinct(all.clone().flat_map(|cell| &cell.remarks).cloned());
        let usable = all
            .enumerate()
            .filter(|(_, it)| it.coverage.best.is_usable());
        let chosen = usable.min_by_key(|&(age, cell)| {
            // Without dtypes to list, the best status is the one to show.
            let status = cell.coverage.shown.is_empty().then_some(cell.coverage.best);
            (status, Reverse(age))
        });
        if let Some((age, cell)) = chosen {
            self.cells[index] = cell.clone();
            if column.device.imported || age + 1 < self.by_opsets.len() {
                let ranges = self.by_opsets.iter();
                let alike = ranges.filter(|range| range.cells[index].coverage == cell.coverage);
                let opsets: Vec<Opsets> = alike.map(|range| range.opsets).collect();
                self.cells[index].opsets = Opsets::joined(&opsets);
            }
        }
        if !self.by_opsets.is_empty() {
            self.cells[index].remarks = remarks;
        }
    }
}

fn cells<'a>(
    scope: &Scope<'a>,
    columns: &[Column<'a>],
    notes: &'a Notes,
    id: &'a Name,
) -> Result<Vec<SummaryCell<'a>>> {
    let subject = Subject::new(scope, id);
    // The other params may need other dtypes than those that were asked for.
    let sheet = Sheet::along(subject.axes(scope), columns, notes, subject);
    let sheet = sheet.map_err(|error| error.about(id))?;
    let mut all = Vec::with_capacity(columns.len());
    for ((column, cells), basis) in columns.iter().zip(&sheet.columns).zip(sheet.bases) {
        all.push(SummaryCell {
            coverage: Coverage::new(cells, &sheet.axes, column, subject, scope),
            basis,
            remarks: written_remarks(column, cells),
            opsets: Vec::new(),
        });
    }
    Ok(all)
}

fn written_remarks<'a>(column: &Column, cells: &Partition<Cell<'a>>) -> Vec<Remark<'a>> {
    // An export that runs kernels writes far more notes than an overview has room for.
    let is_by_people = column.device.imported || column.release.source().probed.is_empty();
    let remarks = cells.outcomes.iter().flat_map(|cell| &cell.remarks);
    let written = remarks.filter(|remark| match remark {
        Remark::Note(_) => true,
        Remark::Kernel(_) => is_by_people,
        _ => false,
    });
    distinct(written.cloned())
}
