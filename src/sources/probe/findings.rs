//! What an experiment showed.

use std::collections::HashSet;

use super::experiment::{Experiment, ProbeCall};

/// What is known of one combination, from one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Observation {
    Nothing,
    Ran,
    /// The framework accepted it, but it was not run.
    Loaded,
    /// It failed, and the call is not to blame.
    Failed,
    /// It ran on one path for this processor and failed on another. The text is for a footnote.
    PerProcessor(&'static str),
}

/// The observations of one experiment, by combination.
pub struct Findings<'e> {
    /// The first call that ran with some dtype.
    pub call: Option<&'e ProbeCall>,
    pub usual: Vec<Observation>,
    /// For each of that call's variations.
    pub varied: Vec<Vec<Observation>>,
    /// Why the first call that did not run failed.
    pub obstacle: Option<String>,
    /// How many combinations crashed the process twice.
    pub crashes: usize,
}

impl Observation {
    /// Whether the kernel did its work.
    pub fn has_run(self) -> bool {
        matches!(self, Self::Ran | Self::PerProcessor(_))
    }
}

impl Findings<'_> {
    /// Nothing known yet, of so many combinations.
    pub(super) fn blank(count: usize) -> Self {
        Self {
            call: None,
            usual: vec![Observation::Nothing; count],
            varied: Vec::new(),
            obstacle: None,
            crashes: 0,
        }
    }

    /// Whether the op ran with any dtype.
    pub fn has_run(&self) -> bool {
        self.usual.iter().any(|observation| observation.has_run())
    }

    /// Joins each observation with its twin from another run of the same experiment.
    pub fn join(&mut self, other: &Self, join: fn(Observation, Observation) -> Observation) {
        let Some(call) = self.call.or(other.call) else {
            return;
        };
        // A call that runs on one side only has failed on the other.
        let is_comparable = |side: &Self| side.call.is_none_or(|own| std::ptr::eq(own, call));
        if !is_comparable(other) {
            return;
        }
        let [mut own, mut others] = [&*self, other].map(Self::rows);
        for rows in [&mut own, &mut others] {
            let failed = vec![Observation::Failed; self.usual.len()];
            rows.resize(1 + call.variations.len(), failed);
        }
        for (row, twins) in own.iter_mut().zip(others) {
            for (observation, twin) in row.iter_mut().zip(twins) {
                *observation = join(*observation, twin);
            }
        }
        self.call = Some(call);
        self.usual = own.remove(0);
        self.varied = own;
    }

    /// The usual observations and then the varied ones, or none if no call ran.
    fn rows(&self) -> Vec<Vec<Observation>> {
        let rows = std::iter::once(&self.usual).chain(&self.varied);
        rows.filter(|_| self.call.is_some()).cloned().collect()
    }
}

/// Forgets the failures of a variation that may be an invalid call: nobody vouches for it, and it
/// ran with no dtype on any device.
pub(super) fn drop_unproven_variations(experiments: &[Experiment], all: &mut [Findings]) {
    let mut proven = HashSet::new();
    for (Experiment { op, .. }, findings) in experiments.iter().zip(&*all) {
        let variations = findings.call.into_iter().flat_map(|call| &call.variations);
        for (variation, observations) in variations.zip(&findings.varied) {
            if variation.is_valid || observations.contains(&Observation::Ran) {
                proven.insert((std::ptr::from_ref(*op), &variation.attr, &variation.value));
            }
        }
    }
    for (Experiment { op, .. }, findings) in experiments.iter().zip(all) {
        let variations = findings.call.into_iter().flat_map(|call| &call.variations);
        for (variation, observations) in variations.zip(&mut findings.varied) {
            if !proven.contains(&(std::ptr::from_ref(*op), &variation.attr, &variation.value)) {
                observations.fill(Observation::Nothing);
            }
        }
    }
}
