//! The artifact's one rule: the first kernel that matches decides.

use super::budget::{Budget, TooComplex};
use super::conditions::{When, first_to_hold, holds};
use crate::artifact::{Declared, Kernel, Map, Name, ProcessorEffect, Status};

/// What an op's kernels say about one combination of dtypes on one device.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Verdict<'a> {
    /// The kernels that come first, but match only for some values of other attributes.
    pub cases: Vec<Case<'a>>,
    pub otherwise: Ruling<'a>,
}

/// A ruling, and the values of other attributes that it is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Case<'a> {
    pub when: &'a When,
    pub ruling: Ruling<'a>,
}

/// What one kernel says, or the lack of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ruling<'a> {
    pub status: Status,
    /// Whether the status was seen by running.
    pub probed: bool,
    /// The ids of the samples that failed, if others ran.
    pub failing: &'a [Name],
    /// The ids of those others.
    pub running: &'a [Name],
    /// Set if the status comes from the framework's tests.
    pub declared: Option<Declared>,
    /// Set if another kind of processor may give another status.
    pub per_processor: Option<ProcessorEffect>,
    pub note: Option<&'a str>,
    pub host_memory: &'a [Name],
}

impl<'a> Verdict<'a> {
    /// A status that rests on no kernel.
    pub fn plain(status: Status) -> Self {
        Self {
            cases: Vec::new(),
            otherwise: Ruling::plain(status),
        }
    }

    /// Decides among the kernels whose dtypes match. `unmatched` is the status if none does.
    pub fn first_match(
        kernels: impl IntoIterator<Item = &'a Kernel>,
        attrs: &Map<Name>,
        unmatched: Status,
        budget: &mut Budget,
    ) -> Self {
        let mut verdict = Self::plain(unmatched);
        for kernel in kernels {
            let (when, ruling) = (&kernel.when, Ruling::of(kernel));
            match holds(when, attrs) {
                Some(true) => {
                    verdict.otherwise = ruling;
                    break;
                }
                Some(false) => {}
                None => verdict.cases.push(Case { when, ruling }),
            }
        }
        if !verdict.cases.is_empty() {
            verdict.drop_unreachable(attrs, budget);
        }
        verdict
    }

    /// Keeps only what some call can get. Past the budget it keeps all, which is no less true.
    fn drop_unreachable(&mut self, attrs: &Map<Name>, budget: &mut Budget) {
        let Ok(ways) = first_to_hold(&[self.conditions()], attrs, budget) else {
            return;
        };
        let mut reached: Vec<usize> = ways.iter().filter_map(|way| way[0]).collect();
        let is_exhaustive = reached.len() == ways.len();
        reached.sort_unstable();
        reached.dedup();
        self.cases = reached.into_iter().map(|index| self.cases[index]).collect();
        if let Some(last) = self.cases.pop_if(|_| is_exhaustive) {
            self.otherwise = last.ruling;
        }
    }

    /// The cases that make a difference to the status.
    pub fn telling_cases(&self) -> &[Case<'a>] {
        let last = self
            .cases
            .iter()
            .rposition(|case| case.ruling.status != self.otherwise.status);
        last.map_or(&[], |last| &self.cases[..=last])
    }

    /// `conditional` if it depends on other attributes, and some values of them are usable.
    pub fn status(&self) -> Status {
        if self.telling_cases().is_empty() {
            self.otherwise.status
        } else if self.best().is_usable() {
            Status::Conditional
        } else {
            self.best()
        }
    }

    /// The best status that any values of other attributes get.
    pub fn best(&self) -> Status {
        self.cases
            .iter()
            .map(|case| case.ruling.status)
            .fold(self.otherwise.status, Status::min)
    }

    /// Whether these dtypes were really run, with some values of the attributes that are open.
    pub fn is_probed(&self) -> bool {
        self.otherwise.probed || self.cases.iter().any(|case| case.ruling.probed)
    }

    /// The ruling for `attrs`, or `None` if it depends on an attribute that they lack.
    pub fn ruling_for(&self, attrs: &Map<Name>) -> Option<Ruling<'a>> {
        for case in &self.cases {
            if holds(case.when, attrs)? {
                return Some(case.ruling);
            }
        }
        Some(self.otherwise)
    }

    /// What stays in host memory whichever usable kernel is taken, or `None` if there is none.
    pub fn host_memory(&self) -> Option<&'a [Name]> {
        let rulings = self
            .cases
            .iter()
            .map(|case| case.ruling)
            .chain([self.otherwise]);
        let mut lists = rulings
            .filter(|ruling| ruling.status.is_usable())
            .map(|ruling| ruling.host_memory);
        let first = lists.next()?;
        Some(if lists.all(|other| other == first) {
            first
        } else {
            &[]
        })
    }

    /// The statuses and their conditions alone.
    pub fn outline(&self) -> Self {
        let cases = self.telling_cases().iter().map(|case| Case {
            when: case.when,
            ruling: Ruling::plain(case.ruling.status),
        });
        Self {
            cases: cases.collect(),
            otherwise: Ruling::plain(self.otherwise.status),
        }
    }

    /// Every pair of rulings that one call with the given attributes can get from the two.
    pub fn beside(
        &self,
        other: &Self,
        attrs: &Map<Name>,
        budget: &mut Budget,
    ) -> Result<Vec<[Ruling<'a>; 2]>, TooComplex> {
        let ways = first_to_hold(&[self.conditions(), other.conditions()], attrs, budget)?;
        let pairs = ways
            .iter()
            .map(|way| [self.ruling(way[0]), other.ruling(way[1])]);
        Ok(pairs.collect())
    }

    fn conditions(&self) -> Vec<&'a When> {
        self.cases.iter().map(|case| case.when).collect()
    }

    fn ruling(&self, case: Option<usize>) -> Ruling<'a> {
        case.map_or(self.otherwise, |index| self.cases[index].ruling)
    }
}

impl<'a> Ruling<'a> {
    /// A status that rests on no kernel.
    pub fn plain(status: Status) -> Self {
        Self {
            status,
            probed: false,
            failing: &[],
            running: &[],
            declared: None,
            per_processor: None,
            note: None,
            host_memory: &[],
        }
    }

    fn of(kernel: &'a Kernel) -> Self {
        Self {
            status: kernel.status,
            probed: kernel.probed,
            failing: &kernel.failing,
            running: &kernel.running,
            declared: kernel.declared,
            per_processor: kernel.per_processor,
            note: kernel
                .note
                .as_deref()
                .filter(|note| !note.trim().is_empty()),
            host_memory: &kernel.host_memory,
        }
    }
}
