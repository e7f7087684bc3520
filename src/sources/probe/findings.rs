//! What an experiment showed.

use std::collections::HashSet;

use super::experiment::{Experiment, ProbeCall, Variation};
use super::sample_run::SampleRun;
use crate::artifact::ProcessorEffect;

/// What is known of one combination, from one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Observation {
    Nothing,
    /// It failed, but the call may be to blame.
    Unproven,
    Ran,
    /// The framework accepted it, but it was not run.
    Loaded,
    /// It failed, and the call is not to blame.
    Failed,
    /// It ran on one path for this processor and failed on another. The text is for a footnote.
    PerProcessor(ProcessorEffect, &'static str),
}

/// The observations of one experiment, by combination.
pub struct Findings<'e> {
    /// The first call that ran with some dtype.
    pub call: Option<&'e ProbeCall>,
    pub usual: Vec<Observation>,
    /// For each of that call's variations.
    pub varied: Vec<Vec<Observation>>,
    /// The runs behind each usual observation, if the script makes several calls for one.
    pub sampled: Vec<Vec<SampleRun>>,
    /// Why the first call that did not run failed.
    pub obstacle: Option<String>,
    /// Whether a call crashed the process twice.
    pub has_crashed: bool,
    /// Whether a hang cut the experiment short.
    pub has_hung: bool,
}

impl Observation {
    /// Whether it says nothing about the kernel.
    pub fn is_blank(self) -> bool {
        matches!(self, Self::Nothing | Self::Unproven)
    }

    /// Whether the kernel did its work.
    pub fn has_run(self) -> bool {
        matches!(self, Self::Ran | Self::PerProcessor(..))
    }
}

impl<'e> Findings<'e> {
    /// Nothing known yet, of so many combinations.
    pub(super) fn blank(count: usize) -> Self {
        Self {
            call: None,
            usual: vec![Observation::Nothing; count],
            varied: Vec::new(),
            sampled: vec![Vec::new(); count],
            obstacle: None,
            has_crashed: false,
            has_hung: false,
        }
    }

    /// Whether the op ran with any dtype.
    pub fn has_run(&self) -> bool {
        self.usual.iter().any(|observation| observation.has_run())
    }

    /// Each variation of the call that ran, with what was seen of it.
    pub(super) fn by_variation(&self) -> impl Iterator<Item = (&'e Variation, &Vec<Observation>)> {
        let variations = self.call.into_iter().flat_map(|call| &call.variations);
        variations.zip(&self.varied)
    }

    /// Joins each observation with its twin from another run of the same experiment.
    pub fn join(&mut self, other: &Self, join: fn(Observation, Observation) -> Observation) {
        self.has_hung |= other.has_hung;
        self.has_crashed |= other.has_crashed;
        let Some(call) = self.call.or(other.call) else {
            return;
        };
        if other.call.is_some_and(|its| !std::ptr::eq(its, call)) {
            return;
        }
        self.call = Some(call);
        let joined = |own: &[Observation], twins: &[Observation]| {
            Vec::from_iter(own.iter().zip(twins).map(|(&one, &twin)| join(one, twin)))
        };
        let varied = (0..call.variations.len()).map(|at| joined(self.with(at), other.with(at)));
        self.varied = varied.collect();
        self.usual = joined(&self.usual, &other.usual);
    }

    /// What was seen with one variation. Where the call itself never ran, that stands for them all.
    fn with(&self, variation: usize) -> &[Observation] {
        self.varied.get(variation).unwrap_or(&self.usual)
    }
}

/// Doubts the failures of a variation that may be an invalid call: nobody vouches for it, and it
/// ran with no dtype on any device.
pub(super) fn doubt_unproven_variations(experiments: &[&Experiment], all: &mut [Findings]) {
    let mut proven = HashSet::new();
    for (Experiment { op, .. }, findings) in experiments.iter().zip(&*all) {
        for (variation, observations) in findings.by_variation() {
            if variation.is_valid || observations.contains(&Observation::Ran) {
                proven.insert((std::ptr::from_ref(*op), &variation.attr, &variation.value));
            }
        }
    }
    for (Experiment { op, .. }, findings) in experiments.iter().zip(all) {
        let variations = findings.call.into_iter().flat_map(|call| &call.variations);
        for (variation, observations) in variations.zip(&mut findings.varied) {
            if !proven.contains(&(std::ptr::from_ref(*op), &variation.attr, &variation.value)) {
                let failures = observations
                    .iter_mut()
                    .filter(|each| **each == Observation::Failed);
                failures.for_each(|failure| *failure = Observation::Unproven);
            }
        }
    }
}
