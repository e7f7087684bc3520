//! Really runs stateless ops, to learn which registered dtypes work.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::call::{CallTemplate, RECIPES, Recipe};
use super::registry::{Argument, OpDef};
use super::wheel::Wheel;
use crate::artifact::{Artifact, Kernel, Name, Op, Status};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::sources::kernels::{combinations, deciding, exactly, merge, probed_devices};
use crate::sources::progress;
use crate::sources::python::Python;
use crate::sources::worker::{Crashed, Worker};
use crate::text::{counted, distinct, listed};

/// Enough for every pair of dtypes, as `Cast` has.
const MAX_COMBINATIONS: usize = 2500;

/// The answer to the script's `run` call.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum RunResult {
    /// With the number of elements in each output.
    Ran(Vec<usize>),
    Failed(String),
    /// No input of that dtype can be made.
    Unbuilt(()),
}

/// One op to try on one device.
struct OpProbe<'a> {
    /// The op's place in the artifact.
    index: usize,
    op: &'a Op,
    template: CallTemplate<'a>,
    registered: Vec<RegisteredTypes<'a>>,
}

/// A dtype for each param, and the kernel for them.
struct RegisteredTypes<'a> {
    dtypes: Vec<&'a Name>,
    kernel: &'a Kernel,
}

/// Puts what the probes saw in front of each op's kernels. Returns a remark on crashes.
pub fn probe(
    python: &Python,
    worker: Worker,
    artifact: &mut Artifact,
    wheel: &Wheel,
) -> Result<Option<Diagnostic>> {
    let mut devices: Vec<Name> = artifact
        .devices
        .iter()
        .map(|each| each.id.clone())
        .collect();
    devices.retain(|id| wheel.present_devices.contains(id));
    let mut probes = Vec::new();
    for device in &devices {
        for (index, op) in artifact.ops.iter().enumerate() {
            if let Some(def) = wheel.def(&op.name) {
                probes.extend(OpProbe::new(artifact, index, def, device));
            }
        }
    }

    let ops = counted(probes.len(), "op");
    let what = format!("{ops} on {}", listed(&devices, "and"));
    let bar = progress::bar("Probing", &what, probes.len());
    let results = python.probe_each(worker, &probes, &bar, |worker, probe| probe.run(worker))?;
    drop(bar);
    print_summary(&results);

    let indices: Vec<usize> = probes.iter().map(|probe| probe.index).collect();
    let mut crashed = Vec::new();
    for (index, seen) in indices.into_iter().zip(results) {
        let op = &mut artifact.ops[index];
        match seen {
            Some(seen) => record(op, seen, &artifact.dtypes),
            None => crashed.push(op.name.clone()),
        }
    }
    artifact.source.probed = probed_devices(artifact);
    if crashed.is_empty() {
        return Ok(None);
    }
    let ops = listed(distinct(crashed), "and");
    let remark = format!("{ops} crashed or hung when run, and stay as registered");
    Ok(Some(Diagnostic::new(Severity::Note, remark)))
}

fn print_summary(results: &[Option<Vec<Kernel>>]) {
    let ops_run = results.iter().flatten().filter(|seen| !seen.is_empty());
    let ops = counted(ops_run.count(), "op");
    let seen: Vec<&Kernel> = results.iter().flatten().flatten().collect();
    let combinations = counted(seen.len(), "combination");
    let refused = seen
        .iter()
        .filter(|kernel| kernel.status == Status::Refused);
    let refused = refused.count();
    progress::step(
        "Probed",
        &format!("{combinations} of {ops}: {refused} refused"),
    );
}

/// Puts what was seen on one device in front of the op's kernels for that device.
fn record(op: &mut Op, seen: Vec<Kernel>, dtypes: &[Name]) {
    let Some(Kernel { device, .. }) = seen.first() else {
        return;
    };
    let first = op
        .kernels
        .iter()
        .position(|kernel| kernel.device == *device);
    let first = first.unwrap_or(0);
    op.kernels
        .splice(first..first, merge(seen, &op.params, dtypes));
}

impl<'a> OpProbe<'a> {
    /// `None` for an op that is not safe to run, or has nothing to show on the device.
    fn new(artifact: &'a Artifact, index: usize, def: &'a OpDef, device: &'a str) -> Option<Self> {
        let op = &artifact.ops[index];
        let has_list = op.params.iter().any(|param| param.list);
        if op.internal || op.params.is_empty() || has_list || may_have_effects(def) {
            return None;
        }
        let template = CallTemplate::new(op, def, device)?;
        let choices = op.params.iter().map(|param| artifact.allowed(param));
        let mut registered = Vec::new();
        for dtypes in combinations(choices, MAX_COMBINATIONS)? {
            if let Some(kernel) = deciding(op, device, &dtypes)
                && kernel.status.is_usable()
                && kernel.when.is_empty()
            {
                registered.push(RegisteredTypes { dtypes, kernel });
            }
        }
        (!registered.is_empty()).then_some(Self {
            index,
            op,
            template,
            registered,
        })
    }

    /// A kernel for each combination about which running it says something.
    fn run(&self, worker: &mut Worker) -> Result<Vec<Kernel>, Crashed> {
        let Some(recipe) = self.find_recipe(worker)? else {
            return Ok(Vec::new());
        };
        let mut seen = Vec::new();
        let mut doubts = Doubts::default();
        for registered in &self.registered {
            let RegisteredTypes { dtypes, kernel } = registered;
            let status = match worker.probe("run", &self.template.call(dtypes, recipe))? {
                RunResult::Ran(_) if kernel.status == Status::Generic => Status::Yes,
                RunResult::Ran(_) => kernel.status,
                RunResult::Failed(error) if is_about_dtype(&error) => Status::Refused,
                RunResult::Failed(_) => {
                    doubts.add(dtypes, 1);
                    continue;
                }
                RunResult::Unbuilt(()) => continue,
            };
            doubts.add(dtypes, -1);
            seen.push((registered, status));
        }

        // A kernel that misreads a dtype runs now and then by luck, which must not count.
        seen.retain(|(registered, _)| !doubts.concern(&registered.dtypes));
        let kernels = seen.into_iter().map(|(registered, status)| Kernel {
            types: exactly(&self.op.params, &registered.dtypes),
            status,
            probed: true,
            ..registered.kernel.clone()
        });
        Ok(kernels.collect())
    }

    /// Inputs that run for the op's most ordinary dtypes.
    fn find_recipe(&self, worker: &mut Worker) -> Result<Option<&'static Recipe>, Crashed> {
        let all = self.registered.iter().map(|registered| &registered.dtypes);
        let Some(ordinary) = all.min_by_key(|dtypes| oddness(self.op, dtypes)) else {
            return Ok(None);
        };
        let mut tried = Vec::new();
        for recipe in RECIPES {
            let call = self.template.call(ordinary, recipe);
            if !tried.contains(&call)
                && let RunResult::Ran(sizes) = worker.probe("run", &call)?
                && sizes.first() != Some(&0)
            {
                return Ok(Some(recipe));
            }
            tried.push(call);
        }
        Ok(None)
    }
}

/// For each param's index and dtype: how many more calls failed for no clear reason than did not.
#[derive(Default)]
struct Doubts<'a>(BTreeMap<(usize, &'a Name), i32>);

impl<'a> Doubts<'a> {
    fn add(&mut self, dtypes: &[&'a Name], amount: i32) {
        for key in dtypes.iter().copied().enumerate() {
            *self.0.entry(key).or_default() += amount;
        }
    }

    fn concern(&self, dtypes: &[&'a Name]) -> bool {
        let mut keys = dtypes.iter().copied().enumerate();
        keys.any(|key| self.0[&key] > 0)
    }
}

/// How far a combination is from the dtypes that the op is most likely to work with.
fn oddness(op: &Op, dtypes: &[&Name]) -> usize {
    let mut total = 0;
    for (param, &dtype) in op.params.iter().zip(dtypes) {
        let default = param.default.as_deref().unwrap_or("float32");
        let ordinary = [default, "float32", "int32"];
        let rank = ordinary.iter().position(|name| name == dtype);
        total += rank.unwrap_or(ordinary.len());
    }
    total
}

/// Whether the op says that it has effects, exists only for them, or can reach beyond its tensors.
fn may_have_effects(def: &OpDef) -> bool {
    def.stateful
        || def.outputs.is_empty()
        || def.takes_function()
        || def.inputs.iter().any(reaches_outside)
}

/// Whether the input can be changed in place, or may be a path.
fn reaches_outside(input: &Argument) -> bool {
    input.reference || matches!(input.dtype.as_str(), "resource" | "variant" | "string")
}

fn is_about_dtype(error: &str) -> bool {
    const REJECTIONS: &[&str] = &[
        "not support",
        "unsupported",
        "not implemented",
        "unimplemented",
        "unhandled",
        "invalid",
        "wrong",
        "op available",
    ];
    const SUBJECTS: &[&str] = &[" type", "dtype", "datatype", "cast "];
    let error = error.to_lowercase();
    error.contains("signature mismatch") || (says(&error, REJECTIONS) && says(&error, SUBJECTS))
}

fn says(error: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| error.contains(phrase))
}
