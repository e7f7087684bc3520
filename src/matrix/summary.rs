//! How much of an op each device supports, counted in the dtypes of its main param.

use super::cell::{Cell, Remark};
use super::evidence::Basis;
use super::notes::note::Notes;
use super::sheet::Sheet;
use crate::artifact::{Name, Opsets, Status};
use crate::catalog::{Column, DtypeSet, Scope};
use crate::diagnostic::Result;
use crate::lookup::{Axis, Partition, Subject};
use crate::text::distinct;

/// One row of an overview.
pub struct Summary<'a> {
    pub subject: Subject<'a>,
    /// The param that is counted. An op without one counts as a single nameless dtype.
    pub param: Option<&'a str>,
    /// One for each column.
    pub coverage: Vec<Coverage>,
    /// One for each column.
    pub qualifiers: Vec<Qualifiers<'a>>,
    /// What each column rests on.
    pub bases: Vec<Basis>,
}

/// What a cell of an overview says besides how much is supported.
#[derive(Default)]
pub struct Qualifiers<'a> {
    /// The notes that people wrote.
    pub remarks: Vec<Remark<'a>>,
    /// For an op without params, the rising ranges in which it has the cell's status.
    pub opsets: Vec<Opsets>,
}

/// One cell of an overview.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Coverage {
    /// The dtypes under the best status that any combination with them has, best first.
    pub shares: Vec<Share>,
    /// The usable dtypes that are not usable with every dtype of the other params.
    pub partly: DtypeSet,
}

/// The dtypes that have one status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Share {
    pub status: Status,
    pub dtypes: DtypeSet,
}

impl<'a> Summary<'a> {
    /// Whether the op's main param takes any of the scope's dtypes.
    pub fn is_possible(scope: &Scope<'a>, id: &'a Name) -> bool {
        scope.dtypes.is_none_or(|wanted| {
            let axes = Subject::new(scope, id).axes(scope);
            Axis::main(&axes).is_some_and(|main| axes[main].dtypes.overlaps(wanted))
        })
    }

    /// The summary of `id` in the given columns of the scope.
    pub fn new(
        scope: &Scope<'a>,
        columns: &[Column<'a>],
        notes: &'a Notes,
        id: &'a Name,
    ) -> Result<Self> {
        let mut summary = Self::at_one_opset(scope, columns, notes, id)?;
        if summary.param.is_none() && scope.opset.is_none() {
            for opsets in scope.stretches(id) {
                let then = Self::at_one_opset(&scope.at(opsets), columns, notes, id)?;
                if then.param.is_none() {
                    summary.take_in(then, opsets);
                }
            }
        }
        Ok(summary)
    }

    /// Keeps each column's best status, with the opsets that have it.
    fn take_in(&mut self, other: Self, opsets: Opsets) {
        let theirs = other.coverage.into_iter().zip(other.qualifiers);
        for (index, (coverage, qualifiers)) in theirs.enumerate() {
            let own = &mut self.qualifiers[index];
            own.remarks = distinct(own.remarks.drain(..).chain(qualifiers.remarks));
            let (status, best) = (coverage.best(), self.coverage[index].best());
            if status.is_usable() && status < best {
                self.coverage[index] = coverage;
                own.opsets.clear();
            }
            own.opsets
                .extend((status.is_usable() && status <= best).then_some(opsets));
        }
    }

    fn at_one_opset(
        scope: &Scope<'a>,
        columns: &[Column<'a>],
        notes: &'a Notes,
        id: &'a Name,
    ) -> Result<Self> {
        let subject = Subject::new(scope, id);
        let sheet = Sheet::new(scope, columns, notes, subject)?;
        // A filter on dtypes must not change which param is the main one.
        let main = match scope.dtypes {
            Some(_) => Axis::main(&subject.axes(scope)),
            None => Axis::main(&sheet.axes),
        };
        Ok(Self {
            subject,
            param: main.map(|main| sheet.axes[main].name),
            coverage: sheet
                .columns
                .iter()
                .map(|cells| Coverage::new(cells, main))
                .collect(),
            qualifiers: columns
                .iter()
                .zip(&sheet.columns)
                .map(Qualifiers::new)
                .collect(),
            bases: sheet.bases,
        })
    }
}

impl<'a> Qualifiers<'a> {
    fn new((column, cells): (&Column, &Partition<Cell<'a>>)) -> Self {
        // An export that runs kernels writes far more notes than an overview has room for.
        let is_by_people = column.device.imported || column.release.source().probed.is_empty();
        let remarks = cells.outcomes.iter().flat_map(|cell| &cell.remarks);
        let written = remarks.filter(|remark| match remark {
            Remark::Note(_) => true,
            Remark::Kernel(_) => is_by_people,
            _ => false,
        });
        Self {
            remarks: distinct(written.cloned()),
            opsets: Vec::new(),
        }
    }
}

impl Coverage {
    fn new(cells: &Partition<Cell>, main: Option<usize>) -> Self {
        let mut reached = [DtypeSet::default(); Status::ALL.len()];
        for (region, cell) in cells.iter() {
            // A dtype that a function does not trace with is like one that an op forbids.
            if !cell.remarks.contains(&Remark::Untraced) {
                reached[cell.status as usize] |=
                    main.map_or(DtypeSet::single(0), |main| region[main]);
            }
        }
        let mut coverage = Self::default();
        for (status, dtypes) in Status::ALL.into_iter().zip(reached) {
            if !status.is_usable() {
                coverage.partly |= dtypes & coverage.usable();
            }
            let dtypes = dtypes - coverage.all();
            if !dtypes.is_empty() {
                coverage.shares.push(Share { status, dtypes });
            }
        }
        coverage
    }

    /// Every dtype that is counted.
    pub fn all(&self) -> DtypeSet {
        self.shares.iter().map(|share| share.dtypes).collect()
    }

    /// The dtypes that are usable in some combination.
    pub fn usable(&self) -> DtypeSet {
        let usable = self.shares.iter().filter(|share| share.status.is_usable());
        usable.map(|share| share.dtypes).collect()
    }

    /// The best status of any dtype.
    pub fn best(&self) -> Status {
        self.shares
            .first()
            .map_or(Status::Unknown, |share| share.status)
    }
}
