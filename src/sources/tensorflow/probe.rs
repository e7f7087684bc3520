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
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::kernels::probed_devices;
use crate::sources::probe::{self, Experiment, Findings, Workforce};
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
    pub fn probe(&self, worker: Worker, artifact: &mut Artifact) -> Result<Vec<Diagnostic>> {
        let ProbePlan {
            mut experiments,
            untried,
        } = ProbePlan::new(artifact, self.book);
        experiments.sort_by_key(|each| !onednn::may_replace(self.book.wheel, each));
        let checks = self.checks(&experiments);
        let count = experiments.len();
        experiments.extend(checks);

        let bar = probe::progress_bar(artifact, &experiments);
        let findings = self.run(worker, &experiments, &bar)?;
        drop(bar);
        let (experiments, checks) = experiments.split_at(count);
        let (findings, of_checks) = findings.split_at(count);
        let remarks = probe::report(artifact, experiments, findings, untried, self.is_verbose);

        let passed = checks.iter().zip(of_checks);
        let passed = passed.filter(|(_, findings)| findings.has_run());
        let unchecked: Vec<_> = passed
            .map(|(check, _)| (check.op.name.clone(), check.device.clone()))
            .collect();
        let pairs = experiments.iter().zip(findings);
        let evidence: Vec<_> = pairs
            .map(|(experiment, findings)| evidence(experiment, findings, &artifact.dtypes))
            .collect();
        for OpEvidence { op, kernels } in evidence {
            probe::put_in_front(op_named(artifact, &op), kernels);
        }
        admit_rewrites_elsewhere(artifact, self.book.wheel);
        for (op, device) in unchecked {
            mark_unchecked(op_named(artifact, &op), &device);
        }
        artifact.source.probed = probed_devices(artifact);
        artifact.source.processor = (!artifact.source.probed.is_empty()).then(onednn::processor);
        Ok(remarks)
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

    /// Runs all experiments with oneDNN, and the first ones, which it may affect, without it too.
    fn run<'e>(
        &self,
        worker: Worker,
        experiments: &'e [Experiment],
        bar: &ProgressBar,
    ) -> Result<Vec<Findings<'e>>> {
        let affected = experiments.iter();
        let affected = affected.take_while(|each| onednn::may_replace(self.book.wheel, each));
        let affected = &experiments[..affected.count()];
        let hidden = ProgressBar::hidden();
        let with_onednn = Workforce {
            python: &self.pythons.quick,
            running: Some(worker),
            careful: Some(&self.pythons.careful),
        };
        let without_onednn = Workforce {
            python: &self.pythons.without_onednn,
            running: None,
            careful: None,
        };
        thread::scope(|scope| {
            let without = scope.spawn(|| probe::run_all(without_onednn, affected, &hidden));
            let mut all = probe::run_all(with_onednn, experiments, bar)?;
            for (with, without) in all
                .iter_mut()
                .zip(without.join().expect("it does not panic")?)
            {
                with.join(&without, onednn::either_way);
            }
            Ok(all)
        })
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
