//! Really runs ops, to learn which registered dtypes and attributes work.

use std::thread;

use indicatif::ProgressBar;

use super::call::CallBook;
use super::onednn;
use super::plan::ProbePlan;
use super::pythons::Pythons;
use super::registry::is_compiled;
use super::wheel::Wheel;
use crate::artifact::{Artifact, Kernel, Name, Op, Status};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::sources::probe::{self, Experiment, Findings, ReportStyle, Workforce};
use crate::sources::worker::Worker;

const REWRITTEN: &str = "It has no kernel, and fails when run eagerly. \
    A graph, such as that of a tf.function, rewrites it into other ops.";
const UNCHECKED: &str = "It runs, but checks nothing: a call that should fail passes.";

/// What the probes of one export work with.
pub struct Prober<'a> {
    pub pythons: &'a Pythons,
    pub book: &'a CallBook<'a>,
    pub is_verbose: bool,
}

/// What is to be added to one op.
struct OpEvidence {
    op: Name,
    kernels: Vec<Kernel>,
}

impl Prober<'_> {
    /// Puts what the probes saw in front of each op's kernels. Returns remarks on what did not run.
    pub fn probe(
        &self,
        worker: Option<Worker>,
        artifact: &mut Artifact,
    ) -> Result<Vec<Diagnostic>> {
        let plan = ProbePlan::new(artifact, self.book);
        let experiments = &plan.experiments;
        let checks = self.checks(experiments);
        let bar = probe::progress_bar(artifact, experiments);
        let mut findings = self.run(worker, experiments, &checks, &bar)?;
        drop(bar);
        let of_checks = findings.split_off(experiments.len());
        let style = ReportStyle {
            unrun_reads_as: "registered",
            is_verbose: self.is_verbose,
        };
        let remarks = probe::report(artifact, experiments, &findings, plan.untried, style);

        let mut all = Vec::new();
        for (experiment, findings) in experiments.iter().zip(&findings) {
            all.push(evidence(experiment, findings, &artifact.dtypes));
        }
        let mut unchecked = Vec::new();
        for (check, findings) in checks.iter().zip(&of_checks) {
            if findings.has_run() {
                unchecked.push((check.op.name.clone(), check.device.clone()));
            }
        }
        for OpEvidence { op, kernels } in all {
            probe::put_in_front(op_named(artifact, &op), kernels);
        }
        for (op, device) in unchecked {
            mark_unchecked(op_named(artifact, &op), &device);
        }
        admit_rewrites_elsewhere(artifact, self.book.wheel);
        probe::mark_probed(artifact);
        Ok(remarks.into_iter().map(point_to_calls).collect())
    }

    /// An experiment with the call that must fail, for each that has one.
    fn checks<'a>(&self, experiments: &[Experiment<'a>]) -> Vec<Experiment<'a>> {
        let mut checks = Vec::new();
        for experiment in experiments {
            let def = self.book.wheel.def(&experiment.op.name);
            if let Some(call) = def.and_then(|def| self.book.call_that_must_fail(def)) {
                checks.push(Experiment {
                    combinations: experiment.combinations.clone(),
                    calls: vec![call],
                    ..*experiment
                });
            }
        }
        checks
    }

    /// The findings of the experiments and then of the checks, with oneDNN and without.
    fn run<'e>(
        &self,
        worker: Option<Worker>,
        experiments: &'e [Experiment],
        checks: &'e [Experiment],
        bar: &ProgressBar,
    ) -> Result<Vec<Findings<'e>>> {
        let mut places = Vec::from_iter(0..experiments.len());
        places.retain(|&at| onednn::may_replace(self.book.wheel, &experiments[at]));
        let affected = places.iter().map(|&at| &experiments[at]);
        let hidden = ProgressBar::hidden();
        let with_onednn = Workforce {
            python: &self.pythons.quick,
            running: worker,
            careful: Some(&self.pythons.careful),
        };
        let without_onednn = Workforce {
            python: &self.pythons.without_onednn,
            running: None,
            careful: None,
        };
        thread::scope(|scope| {
            let without = scope.spawn(|| probe::run_all(without_onednn, affected, &hidden));
            let mut all = probe::run_all(with_onednn, experiments.iter().chain(checks), bar)?;
            for (&at, without) in places
                .iter()
                .zip(without.join().expect("it does not panic")?)
            {
                all[at].join(&without, onednn::either_way);
            }
            Ok(all)
        })
    }
}

fn point_to_calls(remark: Diagnostic) -> Diagnostic {
    match remark.severity {
        Severity::Note => remark.help("write a valid call in a file, and pass that with `--calls`"),
        _ => remark,
    }
}

fn evidence(experiment: &Experiment, findings: &Findings, dtypes: &[Name]) -> OpEvidence {
    let mut kernels = probe::probed_kernels(experiment, findings, dtypes);
    for kernel in &mut kernels {
        if kernel.status == Status::Indirect {
            kernel.note = Some(REWRITTEN.into());
        }
    }
    OpEvidence {
        op: experiment.op.name.clone(),
        kernels,
    }
}

fn op_named<'a>(artifact: &'a mut Artifact, name: &Name) -> &'a mut Op {
    let mut ops = artifact.ops.iter_mut();
    ops.find(|op| op.name == *name).expect("it was probed")
}

/// An op that a graph rewrites may run on the devices that this machine lacks, too.
fn admit_rewrites_elsewhere(artifact: &mut Artifact, wheel: &Wheel) {
    for op in &mut artifact.ops {
        if op
            .kernels
            .iter()
            .all(|kernel| kernel.status != Status::Indirect)
        {
            continue;
        }
        for device in &artifact.devices {
            if !wheel.can_run_on(&device.id) {
                op.kernels.push(Kernel {
                    device: device.id.clone(),
                    status: Status::Unknown,
                    note: Some(REWRITTEN.into()),
                    ..Kernel::default()
                });
            }
        }
    }
}

/// XLA lowers an op in one way for all its devices.
fn mark_unchecked(op: &mut Op, device: &Name) {
    for kernel in &mut op.kernels {
        let is_alike =
            kernel.device == *device || (is_compiled(device) && is_compiled(&kernel.device));
        if is_alike && kernel.status.is_usable() {
            kernel.note = Some(UNCHECKED.into());
        }
    }
}
