//! How much of a column was really run.

use crate::artifact::Status;
use crate::lookup::{Answer, Piece, Region, Verdict};

/// What a column's answers rest on. Cells know nothing of it, so that it splits no row.
#[derive(Debug, Default)]
pub struct Basis {
    /// Whether anything was run.
    pub has_runs: bool,
    /// Whether any kernel was not.
    pub has_gaps: bool,
    /// The gaps that their cells do not show, as `generic` does.
    pub unmarked_gaps: Vec<Piece>,
}

impl Basis {
    /// That of the answers of one column.
    pub fn new<'r, 'a: 'r>(answers: impl Iterator<Item = (&'r Region, &'r Answer<'a>)>) -> Self {
        let mut basis = Self::default();
        for (region, answer) in answers {
            match answer {
                Answer::Op(verdict) => basis.add_op(verdict, region),
                Answer::Function(trace) => {
                    for step in &trace.steps {
                        basis.has_runs |= step.verdict.is_probed();
                        basis.has_gaps |= is_gap(&step.verdict);
                    }
                }
                Answer::Gap(_) => {}
            }
        }
        basis
    }

    fn add_op(&mut self, verdict: &Verdict, region: &Region) {
        self.has_runs |= verdict.is_probed();
        self.has_gaps |= is_gap(verdict);
        if is_gap(verdict) && verdict.status() != Status::Generic {
            self.unmarked_gaps.push(Piece {
                region: Region::from_slice(region),
                outcome: 0,
            });
        }
    }
}

/// Whether it promises something that no run showed.
fn is_gap(verdict: &Verdict) -> bool {
    !verdict.is_probed() && verdict.status().is_usable()
}
