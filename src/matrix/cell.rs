//! One cell of a table: a status, since when it holds, and its footnotes.

use super::notes::Note;
use crate::artifact::{Map, Name, Scalar, Status};
use crate::catalog::Column;
use crate::catalog::Release;
use crate::compare::change::Change;
use crate::lookup::verdict::Verdict;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cell<'a> {
    pub status: Status,
    pub since: Option<Since<'a>>,
    pub remarks: Vec<Remark<'a>>,
}

/// The last change that the artifacts show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Since<'a> {
    /// The first version that has the present answer.
    pub version: &'a str,
    /// The better answer of the version before, if support was lost.
    pub lost: Option<Status>,
}

/// Why a cell is as it is. Each becomes a footnote.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Remark<'a> {
    /// Plain text from the artifact.
    Kernel(&'a str),
    /// Markdown from the notes file.
    Note(&'a str),
    /// The status for some values of other attributes, and for the rest.
    Condition {
        cases: Vec<(&'a Map<Vec<Scalar>>, Status)>,
        otherwise: Status,
    },
    /// This build lacks the op or function that another has.
    Absent,
    /// The ops that give a function its status, and where the framework may place them instead.
    Ops {
        status: Status,
        ids: Vec<&'a Name>,
        fallback: Option<(&'a str, &'a str)>,
    },
    /// The function's example did not trace with this dtype.
    Untraced,
}

impl<'a> Cell<'a> {
    pub fn new(verdict: &Verdict<'a>) -> Self {
        let mut remarks = Vec::new();
        if !verdict.cases.is_empty() {
            let cases = verdict
                .cases
                .iter()
                .map(|case| (&case.when, case.status))
                .collect();
            remarks.push(Remark::Condition {
                cases,
                otherwise: verdict.otherwise,
            });
        }
        remarks.extend(
            verdict
                .cases
                .iter()
                .chain(&verdict.kernel)
                .filter_map(|kernel| kernel.note.as_deref())
                .map(Remark::Kernel),
        );
        remarks.dedup();
        Self {
            status: verdict.status(),
            since: None,
            remarks,
        }
    }

    pub fn remarking(status: Status, remark: Remark<'a>) -> Self {
        Self {
            status,
            since: None,
            remarks: vec![remark],
        }
    }

    pub fn annotate(&mut self, notes: impl Iterator<Item = &'a Note>) {
        let registered = self.status;
        for note in notes.filter(|note| note.covers(registered)) {
            if let Some(status) = note.status.filter(|&status| status != self.status) {
                // The history and the condition were about the status that this replaces.
                (self.status, self.since) = (status, None);
                self.remarks
                    .retain(|remark| !matches!(remark, Remark::Condition { .. }));
            }
            self.remarks.push(Remark::Note(&note.text));
        }
    }

    pub fn lost(&self) -> Option<Status> {
        self.since?.lost
    }
}

impl<'a> Since<'a> {
    /// Walks back through the verdicts `before`, oldest first, to the last version that answered otherwise.
    /// `settled` gives the attributes that are not in question between `release` and an older one.
    pub fn find(
        column: &Column<'a>,
        now: &Verdict,
        before: &[Verdict],
        settled: impl Fn(&Release) -> Vec<(Name, Name)>,
    ) -> Option<Self> {
        let mut version = column.release.version();
        for (older, then) in column.earlier.iter().zip(before).rev() {
            let has_conditions = !now.cases.is_empty() || !then.cases.is_empty();
            match Change::between(
                then,
                now,
                &if has_conditions {
                    settled(older)
                } else {
                    Vec::new()
                },
            ) {
                Some(Change::Gained) => {
                    return Some(Self {
                        version,
                        lost: None,
                    });
                }
                Some(Change::Lost) => {
                    return Some(Self {
                        version,
                        lost: Some(then.status()),
                    });
                }
                None if then.status() != Status::Unknown
                    && then.status().is_usable() == now.status().is_usable() =>
                {
                    version = older.version()
                }
                _ => return None,
            }
        }
        None
    }
}
