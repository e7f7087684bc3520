//! One cell of a table: a status, since when it holds, and its footnotes.

use crate::artifact::{Map, Name, Op, Scalar, Status};
use crate::catalog::Column;
use crate::compare::Since;
use crate::lookup::{Gap, Verdict};
use crate::text::distinct;

/// An answer as a reader gets it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cell<'a> {
    pub status: Status,
    pub since: Option<Since<'a>>,
    pub remarks: Vec<Remark<'a>>,
}

/// Why a cell is as it is. Each becomes a footnote.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Remark<'a> {
    /// Plain text from the artifact.
    Kernel(&'a str),
    /// Markdown from the notes file.
    Note(&'a str),
    /// The status for some values of other attributes, and for the rest.
    Condition(Verdict<'a>, Option<Defaults<'a>>),
    /// This build lacks the op or function that another has.
    Absent,
    /// The op used to take these dtypes.
    NoLongerAllowed,
    /// This build has a kernel, but does not say for which dtypes.
    DtypesUnstated,
    /// The ops that give a function this status.
    Ops {
        status: Status,
        ids: Vec<&'a Name>,
        fallback: Option<Fallback<'a>>,
    },
    /// The function's example did not trace with this dtype.
    Untraced,
}

/// The defaults of the attributes that a status depends on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Defaults<'a> {
    pub values: Vec<&'a Scalar>,
    /// The status of a call that leaves them as they are.
    pub status: Status,
}

/// Where a framework may place a function's op that has no kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fallback<'a> {
    pub framework: &'a str,
    pub device: &'a str,
}

/// One op of a function, and what it means for the function.
pub struct Contribution<'a> {
    pub op: &'a Name,
    pub status: Status,
}

impl<'a> Cell<'a> {
    fn new(status: Status, remarks: Vec<Remark<'a>>) -> Self {
        Self {
            status,
            since: None,
            remarks,
        }
    }

    /// The cell for what the kernels of `op` say about a call with the `given` attributes.
    pub fn of_verdict(verdict: &Verdict<'a>, op: Option<&'a Op>, given: &Map<Name>) -> Self {
        let cases = verdict.telling_cases();
        let mut remarks = Vec::new();
        if !cases.is_empty() {
            let outline = verdict.outline();
            let defaults = op.and_then(|op| Defaults::of(&outline, op, given));
            remarks.push(Remark::Condition(outline, defaults));
        }
        let rulings = cases
            .iter()
            .map(|case| case.ruling)
            .chain([verdict.otherwise]);
        remarks.extend(rulings.filter_map(|ruling| ruling.note).map(Remark::Kernel));
        remarks.dedup();
        Self::new(verdict.status(), remarks)
    }

    /// The cell where there is no kernel to ask.
    pub fn of_gap(gap: Gap) -> Self {
        let remark = match gap {
            Gap::Absent(_) => Some(Remark::Absent),
            Gap::DtypesUnstated => Some(Remark::DtypesUnstated),
            Gap::Untraced => Some(Remark::Untraced),
            Gap::Forbidden | Gap::Uncovered => None,
        };
        Self::new(gap.status(), Vec::from_iter(remark))
    }

    /// A function's cell. Every op that stops it is named; a lesser flaw only if nothing is worse.
    pub fn of_function(ops: &[Contribution<'a>], column: &Column<'a>) -> Self {
        let worst = Status::worst(ops.iter().map(|op| op.status));
        let mut remarks = Vec::new();
        for status in Status::ALL.into_iter().rev() {
            let is_told = status != Status::Yes && (status == worst || !status.is_usable());
            let ids = ops
                .iter()
                .filter(|op| is_told && op.status == status)
                .map(|op| op.op);
            let ids = distinct(ids);
            if !ids.is_empty() {
                let fallback = Fallback::of(column).filter(|_| status == Status::No);
                remarks.push(Remark::Ops {
                    status,
                    ids,
                    fallback,
                });
            }
        }
        Self::new(worst, remarks)
    }

    /// The better status that the cell once had.
    pub fn lost(&self) -> Option<Status> {
        self.since?.lost
    }
}

impl<'a> Defaults<'a> {
    /// `None` if one of the attributes has no default.
    fn of(verdict: &Verdict, op: &'a Op, given: &Map<Name>) -> Option<Self> {
        let mut attrs = given.clone();
        let mut values = Vec::new();
        for name in verdict.cases.iter().flat_map(|case| case.when.keys()) {
            if attrs.get(name).is_none() {
                let default = op.attrs.get(name)?.as_ref()?;
                attrs.0.push((name.clone(), default.text()));
                values.push(default);
            }
        }
        let status = verdict.ruling_for(&attrs)?.status;
        Some(Self { values, status })
    }
}

impl<'a> Fallback<'a> {
    fn of(column: &Column<'a>) -> Option<Self> {
        let device = column.release.device(column.device.fallback.as_ref()?)?;
        Some(Self {
            framework: &column.release.source().framework,
            device: device.label(),
        })
    }
}
