//! Tells the user what was run, and what was not.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use indicatif::ProgressBar;

use super::experiment::{Experiment, Variation};
use super::findings::{Findings, Observation};
use crate::artifact::{Artifact, Name};
use crate::diagnostic::{Diagnostic, Severity};
use crate::sources::progress;
use crate::text::{counted, distinct, listed};

/// So many ops are listed without `--verbose`.
const OPS_LISTED: usize = 8;

const NO_CALL: &str = "no call could be made up for it";

/// An op that has a kernel on a device that is present, and was not run there.
pub struct Unrun {
    pub id: Name,
    pub device: Name,
    pub reason: String,
}

/// How the ops that did not run are told of.
#[derive(Clone, Copy)]
pub struct ReportStyle {
    /// Such as "registered".
    pub unrun_reads_as: &'static str,
    /// Whether to list them all.
    pub is_verbose: bool,
}

/// Announces the experiments, with a bar that counts their combinations.
pub fn progress_bar(artifact: &Artifact, experiments: &[Experiment]) -> ProgressBar {
    let ids: BTreeSet<Name> = experiments
        .iter()
        .map(|each| artifact.id_of(each.op))
        .collect();
    let devices = distinct(experiments.iter().map(|each| label(artifact, each.device)));
    let combinations = experiments.iter().map(|each| each.combinations.len());
    let mut what = counted(ids.len(), "op");
    if !devices.is_empty() {
        what.extend([" on ", &listed(devices, "and")]);
    }
    progress::bar("Probing", &what, combinations.sum())
}

/// What the experiments on one device came to.
#[derive(Default)]
struct Tally {
    ops_run: BTreeSet<Name>,
    /// The reason for each op with a kernel that some experiment could not run.
    obstacles: BTreeMap<Name, String>,
    /// Such as `Pool with format=NCHW`.
    unproven_values: BTreeSet<String>,
    crashed: BTreeSet<Name>,
    hung: BTreeSet<Name>,
    ran: usize,
    failed: usize,
}

/// Prints a line for each device. Returns a remark on the ops that did not run, `untried` included.
pub fn report(
    artifact: &Artifact,
    experiments: &[Experiment],
    all: &[Findings],
    untried: Vec<Unrun>,
    style: ReportStyle,
) -> Vec<Diagnostic> {
    let mut tallies: IndexMap<&Name, Tally> = IndexMap::new();
    for (experiment, findings) in experiments.iter().zip(all) {
        let tally = tallies.entry(experiment.device).or_default();
        tally.add(artifact.id_of(experiment.op), experiment, findings);
    }
    for Unrun { id, device, reason } in &untried {
        let tally = tallies.entry(device).or_default();
        tally.obstacles.insert(id.clone(), reason.clone());
    }
    let mut remarks = Vec::new();
    for (device, tally) in tallies {
        let device = label(artifact, device);
        progress::step("Ran", &tally.summary(device));
        remarks.extend(tally.remarks(device, style));
    }
    remarks
}

fn label<'a>(artifact: &'a Artifact, id: &'a str) -> &'a str {
    artifact.device(id).map_or(id, |device| device.label())
}

impl Tally {
    fn add(&mut self, id: Name, experiment: &Experiment, findings: &Findings) {
        for (index, &observation) in findings.usual.iter().enumerate() {
            let has_kernel = experiment.has_kernel(index);
            self.ran += usize::from(observation.has_run());
            self.failed += usize::from(has_kernel && observation == Observation::Failed);
            if has_kernel
                && !experiment.op.internal
                && !findings.has_run()
                && observation != Observation::Failed
            {
                let reason = findings.obstacle.as_deref().unwrap_or(NO_CALL).to_owned();
                self.obstacles.entry(id.clone()).or_insert(reason);
            }
        }
        for (Variation { attr, value, .. }, seen) in findings.by_variation() {
            if seen.contains(&Observation::Unproven) {
                self.unproven_values
                    .insert(format!("{id} with {attr}={}", value.text()));
            }
        }
        if findings.has_crashed {
            self.crashed.insert(id.clone());
        }
        if findings.has_hung {
            self.hung.insert(id.clone());
        }
        if findings.has_run() {
            self.ops_run.insert(id);
        }
    }

    /// "3 ops on CPU: 40 combinations ran, 2 failed". Only those with a kernel can fail.
    fn summary(&self, device: &str) -> String {
        let ops = counted(self.ops_run.len(), "op");
        let combinations = counted(self.ran, "combination");
        let mut line = format!(
            "{ops} on {device}: {combinations} ran, {} failed",
            self.failed
        );
        if !self.crashed.is_empty() {
            line.extend(["; calls of ", &listed(&self.crashed, "and"), " crashed"]);
        }
        line
    }

    fn remarks(&self, device: &str, style: ReportStyle) -> Vec<Diagnostic> {
        let ReportStyle {
            unrun_reads_as,
            is_verbose,
        } = style;
        let mut remarks = Vec::new();
        let obstacles = self.obstacles.iter();
        let unrun = obstacles.filter(|(id, _)| !self.ops_run.contains(*id));
        let unrun: Vec<String> = unrun.map(|(id, why)| format!("{id}: {why}")).collect();
        if !unrun.is_empty() {
            let ops = counted(unrun.len(), "op");
            let message =
                format!("{ops} could not be run on {device}, and will read as {unrun_reads_as}");
            remarks.push(note_listing(message, unrun, is_verbose));
        }
        if !self.unproven_values.is_empty() {
            let message = format!(
                "these ran with no dtype on {device}, perhaps as the call is invalid, \
                 and will read as registered"
            );
            let values = self.unproven_values.iter().cloned().collect();
            remarks.push(note_listing(message, values, is_verbose));
        }
        if !self.hung.is_empty() {
            let ops = listed(&self.hung, "and");
            let message = format!("{ops} hung on {device}, so the export may not repeat exactly");
            remarks.push(Diagnostic::new(Severity::Warning, message));
        }
        remarks
    }
}

fn note_listing(message: String, mut cases: Vec<String>, is_verbose: bool) -> Diagnostic {
    let mut remark = Diagnostic::new(Severity::Note, message);
    if cases.len() > OPS_LISTED && !is_verbose {
        cases.truncate(OPS_LISTED);
        remark = remark.help("`--verbose` lists them all");
    }
    remark.listing(cases)
}
