//! One row of an overview: what each device does with an op, at each of its opsets.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::cell::{Cell, Remark};
use super::coverage::{Coverage, resting_on};
use super::evidence::Basis;
use super::notes::note::Notes;
use super::sheet::Sheet;
use crate::artifact::{Name, Opsets};
use crate::catalog::{Column, DtypeSet, Scope};
use crate::diagnostic::Result;
use crate::lookup::{Axis, Partition, Subject};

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
    /// The notes that people wrote, each with the dtypes that it is about.
    pub remarks: Remarks<'a>,
    /// The opsets that it is about, unless those are simply the newest.
    pub opsets: Vec<Opsets>,
}

type Remarks<'a> = IndexMap<Remark<'a>, DtypeSet, FxBuildHasher>;

/// A cell for each column, in one range of opsets.
pub struct AtOpsets<'a> {
    pub opsets: Opsets,
    pub cells: Vec<SummaryCell<'a>>,
}

impl<'a> Summary<'a> {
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
            for opsets in notes.stretches(scope, id) {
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
        let remarks = all.clone().flat_map(|cell| cell.remarks.clone()).collect();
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
            remarks: written_remarks(cells, &sheet.axes, column, subject, scope),
            opsets: Vec::new(),
        });
    }
    Ok(all)
}

fn written_remarks<'a>(
    cells: &Partition<Cell<'a>>,
    axes: &[Axis],
    column: &Column,
    subject: Subject,
    scope: &Scope,
) -> Remarks<'a> {
    // An export that runs kernels writes far more notes than an overview has room for.
    let is_by_people = column.device.imported || column.release.source().probed.is_empty();
    let is_written = |remark: &&Remark| match remark {
        Remark::Note(_) => true,
        Remark::Kernel(_) => is_by_people,
        _ => false,
    };
    let op = column.release.op(subject.id, subject.opset);
    let mut remarks = Remarks::default();
    for (region, cell) in cells.iter() {
        for remark in cell.remarks.iter().filter(is_written) {
            let dtypes = resting_on(region, axes, op, &scope.framework.dtypes);
            *remarks.entry(remark.clone()).or_default() |= dtypes;
        }
    }
    if let Some(wanted) = scope.dtypes {
        remarks.retain(|_, dtypes| dtypes.overlaps(wanted));
    }
    remarks
}
