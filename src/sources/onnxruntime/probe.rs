//! Loads single-node models on the CPU. Only that tells whether an op without a kernel still runs.

use std::collections::BTreeMap;

use super::entry::SchemaEntry;
use super::model::Model;
use crate::artifact::{Artifact, Kernel, Name, Op, Opsets, Param, Status};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::sources::kernels::{combinations, deciding, exactly, merge, probed_devices};
use crate::sources::progress;
use crate::sources::python::Python;
use crate::sources::worker::{Crashed, Worker};
use crate::text::{counted, distinct, listed};

const DEVICE: &str = "CPU";
const FIRST_SUPPORTED_OPSET: u32 = 7;
/// An op with more combinations than this is tried on a sample.
const MAX_COMBINATIONS: usize = 1000;

/// One entry to try, for opsets in which it must behave alike.
struct SchemaProbe<'a> {
    entry: &'a SchemaEntry<'a>,
    opsets: Opsets,
}

/// What came of loading the model for one combination.
struct LoadResult<'a> {
    dtypes: Vec<&'a Name>,
    error: Option<String>,
}

/// A wheel may hold the definitions of an opset that it does not accept yet.
pub fn newest_loadable_opset(worker: &mut Worker, newest_defined: u32) -> Result<u32> {
    for opset in (1..=newest_defined).rev() {
        let model = Model {
            domain: "",
            op: "Identity",
            opsets: [("", opset)].into(),
            inputs: vec!["tensor(float)"],
            outputs: vec!["tensor(float)"],
            attrs: BTreeMap::new(),
        };
        let error: Option<String> = worker.call("load", &model)?;
        if error.is_none() {
            return Ok(opset);
        }
    }
    Err(Diagnostic::error("ONNX Runtime loads no model at all")
        .help("check that `onnx` and `onnxruntime` are installed in working order"))
}

/// Fills `artifact.ops` with the entries and what loading them showed. Returns a remark on crashes.
pub fn probe(
    python: &Python,
    worker: Worker,
    artifact: &mut Artifact,
    entries: &[SchemaEntry],
    default_opset: u32,
) -> Result<Option<Diagnostic>> {
    let probes: Vec<SchemaProbe> = entries.iter().flat_map(probes_of).collect();
    let what = format!("{} on {DEVICE}", counted(entries.len(), "schema"));
    let bar = progress::bar("Probing", &what, probes.len());
    let results = python.probe_each(worker, &probes, &bar, |worker, probe| {
        probe.run(worker, default_opset)
    })?;
    drop(bar);
    print_summary(&results);

    let mut crashed = Vec::new();
    for (probe, seen) in probes.iter().zip(results) {
        if seen.is_none() {
            crashed.push(&probe.entry.op.name);
        }
        probe.record(&seen.unwrap_or_default(), artifact);
    }
    artifact.source.probed = probed_devices(artifact);
    if crashed.is_empty() {
        return Ok(None);
    }
    let ops = listed(distinct(crashed), "and");
    let remark = format!("{ops} crashed or hung when loaded, and stay as registered");
    Ok(Some(Diagnostic::new(Severity::Note, remark)))
}

fn probes_of<'a>(entry: &'a SchemaEntry) -> Vec<SchemaProbe<'a>> {
    let opsets = entry.opsets;
    if entry.schema.has_body == Some(false) && opsets.from >= FIRST_SUPPORTED_OPSET {
        return vec![SchemaProbe { entry, opsets }];
    }
    // A body is made of other ops, whose kernels change from one opset to the next.
    // So did casts in the early ones.
    (opsets.from..=opsets.to)
        .map(|from| Opsets { from, to: from })
        .map(|opsets| SchemaProbe { entry, opsets })
        .collect()
}

fn print_summary(results: &[Option<Vec<Kernel>>]) {
    let seen: Vec<&Kernel> = results.iter().flatten().flatten().collect();
    let models = counted(seen.len(), "model");
    let indirect = seen
        .iter()
        .filter(|kernel| kernel.status == Status::Indirect);
    let indirect = indirect.count();
    progress::step(
        "Probed",
        &format!("{models}: {indirect} run without a kernel of their own"),
    );
}

/// The entry's op, in which a missing CPU kernel reads `unknown` unless a model showed otherwise.
pub fn with_evidence(entry: &SchemaEntry, opsets: Opsets, seen: &[Kernel], dtypes: &[Name]) -> Op {
    let mut op = entry.op.clone();
    op.opsets = Some(opsets);
    let counts = op.params.iter().map(|param| allowed(param).len());
    let combination_count = counts.fold(1, usize::saturating_mul);

    let mut seen = seen.to_vec();
    if seen.len() == combination_count {
        seen.retain(|kernel| kernel.status != Status::No);
    } else {
        let unknown = Kernel {
            device: DEVICE.into(),
            status: Status::Unknown,
            ..Kernel::default()
        };
        let own = op
            .kernels
            .iter()
            .take_while(|kernel| kernel.device == DEVICE);
        op.kernels.insert(own.count(), unknown);
    }
    op.kernels.splice(0..0, merge(seen, &op.params, dtypes));
    op
}

impl SchemaProbe<'_> {
    /// A kernel for each combination about which its model says something.
    fn run(&self, worker: &mut Worker, default_opset: u32) -> Result<Vec<Kernel>, Crashed> {
        let SchemaEntry { schema, op, .. } = self.entry;
        let mut opsets = BTreeMap::from([("", default_opset)]);
        opsets.insert(&schema.domain, self.opsets.to);

        let mut results = Vec::new();
        for dtypes in combinations_to_try(op) {
            let Some(model) = Model::new(schema, opsets.clone(), &op.params, &dtypes) else {
                return Ok(Vec::new());
            };
            let error = worker.probe("load", &model)?;
            results.push(LoadResult { dtypes, error });
        }
        Ok(evidence(op, &results))
    }

    /// Adds an op to the artifact, or extends the one for the opset before if nothing changed.
    fn record(&self, seen: &[Kernel], artifact: &mut Artifact) {
        let op = with_evidence(self.entry, self.opsets, seen, &artifact.dtypes);
        if self.opsets.from > self.entry.opsets.from
            && let Some(previous) = artifact.ops.last_mut()
            && previous.kernels == op.kernels
            && let Some(opsets) = &mut previous.opsets
        {
            opsets.to = self.opsets.to;
        } else {
            artifact.ops.push(op);
        }
    }
}

fn evidence(op: &Op, results: &[LoadResult]) -> Vec<Kernel> {
    let model_is_sound = results.iter().any(|result| result.error.is_none());
    let mut kernels = Vec::new();
    for LoadResult { dtypes, error } in results {
        let registered = deciding(op, DEVICE, dtypes).is_some();
        let unsupported = error.as_deref().is_some_and(lacks_support);
        let rejected = error
            .as_deref()
            .is_some_and(|error| rejects_types(error, dtypes));
        let status = match error {
            None if registered => Status::Yes,
            None => Status::Indirect,
            Some(_) if registered && model_is_sound && (unsupported || rejected) => Status::Refused,
            Some(_) if !registered && (unsupported || (model_is_sound && rejected)) => Status::No,
            Some(_) => continue,
        };
        kernels.push(Kernel {
            device: DEVICE.into(),
            types: exactly(&op.params, dtypes),
            status,
            probed: true,
            ..Kernel::default()
        });
    }
    kernels
}

/// The runtime has no kernel, no such type, or no cast to get to a kernel, whatever the model.
fn lacks_support(error: &str) -> bool {
    let phrases = [
        "NOT_IMPLEMENTED",
        "is not currently registered",
        "InsertedPrecisionFreeCast",
    ];
    phrases.iter().any(|phrase| error.contains(phrase))
}

fn rejects_types(error: &str, dtypes: &[&Name]) -> bool {
    if error.contains("of output arg") {
        // An attribute that the model did not set may choose the output's type,
        // but not that of a container's items.
        return dtypes
            .iter()
            .any(|dtype| dtype.starts_with("seq(") || dtype.starts_with("optional("));
    }
    error.contains("Type Error")
        || (error.contains("type")
            && (error.contains("InferenceError") || error.to_lowercase().contains("unsupported")))
}

fn allowed(param: &Param) -> &[Name] {
    param.types.as_deref().unwrap_or_default()
}

fn combinations_to_try(op: &Op) -> Vec<Vec<&Name>> {
    combinations(op.params.iter().map(allowed), MAX_COMBINATIONS).unwrap_or_else(|| sample(op))
}

/// The combinations with a kernel, and each dtype in every param that allows it.
fn sample(op: &Op) -> Vec<Vec<&Name>> {
    let mut sample = Vec::new();
    for kernel in op.kernels.iter().filter(|kernel| kernel.device == DEVICE) {
        let choices = op.params.iter().map(|param| served(kernel, param));
        sample.extend(combinations(choices, MAX_COMBINATIONS).unwrap_or_default());
    }
    let usual: Vec<&Name> = match sample.first() {
        Some(registered) => registered.clone(),
        None => op.params.iter().map(|param| &allowed(param)[0]).collect(),
    };
    for dtype in op.params.iter().flat_map(allowed) {
        let mut combination = usual.clone();
        for (param, chosen) in op.params.iter().zip(&mut combination) {
            if allowed(param).contains(dtype) {
                *chosen = dtype;
            }
        }
        sample.push(combination);
    }
    distinct(sample)
}

/// The dtypes that both the param and the kernel allow.
fn served<'a>(kernel: &Kernel, param: &'a Param) -> Vec<&'a Name> {
    let constraint = kernel.types.get(&param.name);
    allowed(param)
        .iter()
        .filter(|dtype| constraint.is_none_or(|own| own.contains(dtype)))
        .collect()
}
