//! How much of a column was really run.

use crate::artifact::{Declared, Device, Status};
use crate::lookup::{Answer, Piece, Region, Verdict};

/// What a column's answers rest on. Cells know nothing of it, so that it splits no row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Basis {
    /// Whether anything was run.
    pub has_runs: bool,
    /// Whether any kernel was not.
    pub has_gaps: bool,
    /// Set if any answer comes from the framework's tests.
    pub declared: Option<Declared>,
    /// Whether the answers come from a table.
    pub is_imported: bool,
    /// Whether any answer is usable.
    pub has_support: bool,
    /// The gaps that their cells do not show, as `generic` does.
    pub unmarked_gaps: Vec<Piece>,
}

impl Basis {
    /// That of the answers of one column.
    pub fn new<'r, 'a: 'r>(
        device: &Device,
        answers: impl Iterator<Item = (&'r Region, &'r Answer<'a>)>,
    ) -> Self {
        let mut basis = Self {
            is_imported: device.imported,
            ..Self::default()
        };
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

    /// What the answers of several ops rest on, less their gaps.
    pub fn of_many(bases: &[&Self]) -> Self {
        Self {
            has_runs: bases.iter().any(|basis| basis.has_runs),
            declared: bases.iter().filter_map(|basis| basis.declared).max(),
            is_imported: bases.iter().any(|basis| basis.is_imported),
            has_support: bases.iter().any(|basis| basis.has_support),
            ..Self::default()
        }
    }

    /// Whether nothing was run, and nothing is declared.
    pub fn is_only_registered(&self) -> bool {
        !self.has_runs && self.declared.is_none()
    }

    fn add_op(&mut self, verdict: &Verdict, region: &Region) {
        self.has_runs |= verdict.is_probed();
        self.has_gaps |= is_gap(verdict);
        self.declared = self.declared.max(verdict.otherwise.declared);
        self.has_support |= verdict.status().is_usable();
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
