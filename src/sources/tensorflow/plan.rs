//! Which ops to try on which devices, and with which dtypes.

use serde_json::Value;

use super::call::CallBook;
use super::registry::OpDef;
use super::written::named;
use crate::artifact::{Artifact, Kernel, Name, Op, Param, Status};
use crate::sources::kernels::combinations;
use crate::sources::probe::{Experiment, Unrun};

/// Enough for every pair of dtypes, as `Cast` has.
const MAX_COMBINATIONS: usize = 2500;

/// The experiments for an artifact, and the ops that get none although they have a kernel.
#[derive(Default)]
pub struct ProbePlan<'a> {
    pub experiments: Vec<Experiment<'a>>,
    pub untried: Vec<Unrun>,
}

impl<'a> ProbePlan<'a> {
    /// For every op, on each device that this machine has and that XLA compiles for here.
    pub fn new(artifact: &'a Artifact, book: &CallBook) -> Self {
        let mut devices: Vec<&Name> = artifact.devices.iter().map(|each| &each.id).collect();
        devices.retain(|id| book.wheel.can_run_on(id));
        let mut plan = Self::default();
        for op in &artifact.ops {
            if let Some(def) = book.wheel.def(&op.name) {
                plan.add_op(artifact, op, def, &devices, book);
            }
        }
        plan
    }

    fn add_op(
        &mut self,
        artifact: &'a Artifact,
        op: &'a Op,
        def: &OpDef,
        devices: &[&'a Name],
        book: &CallBook,
    ) {
        // A graph may rewrite an op that has no kernel anywhere. Somebody has to say so.
        let is_rewritten = op.kernels.is_empty() && !book.written(&op.name).is_empty();
        let mut devices = devices.to_vec();
        devices.retain(|id| is_rewritten || op.kernels_on(id).any(is_worth_running));
        if devices.is_empty() {
            return;
        }
        let calls = book.calls(def);
        let choices = op
            .params
            .iter()
            .map(|param| dtypes_to_try(artifact, op, param, book));
        let all = combinations(choices, MAX_COMBINATIONS);
        for device in devices {
            let reason = match &all {
                _ if calls.is_empty() => {
                    "no call is written for it, and it is not safe to guess one"
                }
                None => "it has too many combinations of dtypes",
                Some(all) => {
                    let mut experiment = Experiment {
                        op,
                        device,
                        combinations: all.clone(),
                        calls: calls.clone(),
                    };
                    if !is_rewritten {
                        experiment.keep_only(is_worth_running);
                    }
                    if !experiment.combinations.is_empty() {
                        self.experiments.push(experiment);
                        continue;
                    }
                    "it has no kernel for the dtypes of its call"
                }
            };
            if !op.internal {
                self.untried.push(Unrun {
                    id: op.name.clone(),
                    device: device.clone(),
                    reason: reason.to_owned(),
                });
            }
        }
    }
}

/// Only a stub is registered as `conditional`, and its footnote says all that a run could.
fn is_worth_running(kernel: &Kernel) -> bool {
    kernel.status.is_usable() && kernel.status != Status::Conditional
}

/// All that the param allows, unless the op's first written call fixes it.
fn dtypes_to_try<'a>(
    artifact: &'a Artifact,
    op: &Op,
    param: &'a Param,
    book: &CallBook,
) -> Vec<&'a Name> {
    let written = book.written(&op.name);
    let fixed = written
        .first()
        .and_then(|call| named(&call.values, &param.name));
    let mut dtypes: Vec<&Name> = artifact.allowed(param).iter().collect();
    if let Some(Value::String(only)) = fixed {
        dtypes.retain(|dtype| dtype.as_str() == only);
    }
    dtypes
}
