//! Runs single-node models on the CPU. Only that tells whether an op without a kernel still runs.

use serde_json::{Value, json};

use super::calls::CallChooser;
use super::cases::{TestCase, TestCases};
use super::entry::SchemaEntry;
use super::model::{Imports, Model};
use super::registry::Schema;
use crate::artifact::{Artifact, Kernel, Name, Op, Opsets, Param, Status};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::kernels::combinations;
use crate::sources::probe::{self, Experiment, Findings, ReportStyle, Workforce};
use crate::sources::progress::step;
use crate::sources::python::Python;
use crate::sources::worker::Worker;
use crate::text::{counted, distinct};

static DEVICE: Name = Name::new_static("CPU");
const FIRST_SUPPORTED_OPSET: u32 = 7;
/// An op with more combinations than this is tried on a sample.
const MAX_COMBINATIONS: usize = 2000;

/// What the probes of one export work with.
pub struct OnnxProber<'a> {
    pub python: &'a Python,
    /// The opset of the default domain in a model of another domain's op.
    pub default_opset: u32,
    pub is_verbose: bool,
}

/// One entry to try, for opsets in which it must behave alike.
struct SchemaProbe<'a> {
    entry: &'a SchemaEntry<'a>,
    opsets: Opsets,
}

/// A wheel may hold the definitions of an opset that it does not accept yet.
pub fn newest_loadable_opset(worker: &mut Worker, newest_defined: u32) -> Result<u32> {
    let identity = Schema::identity();
    for opset in (1..=newest_defined).rev() {
        let model = Model::shapeless(&identity, &[("", opset)].into());
        let request = json!({ "call": model, "device": DEVICE, "combinations": [{}] });
        if worker.call::<Value>("run", &request)? == json!(["loaded"]) {
            return Ok(opset);
        }
    }
    Err(Diagnostic::error("ONNX Runtime loads no model at all")
        .help("check that `onnx` and `onnxruntime` are installed in working order"))
}

impl OnnxProber<'_> {
    /// Fills `artifact.ops` with the entries and what running them showed. Returns remarks on what
    /// did not run.
    pub fn probe(
        &self,
        mut worker: Worker,
        artifact: &mut Artifact,
        entries: &[SchemaEntry],
    ) -> Result<Vec<Diagnostic>> {
        let cases: Vec<TestCase> = worker.call("cases", &json!({}))?;
        step(
            "Read",
            &format!("{} of ONNX", counted(cases.len(), "test case")),
        );
        let cases = TestCases::new(cases);
        let probes: Vec<SchemaProbe> = entries.iter().flat_map(probes_of).collect();
        let mut experiments = Vec::new();
        for probe in &probes {
            experiments.push(self.experiment(probe, &cases));
        }

        let bar = probe::progress_bar(artifact, &experiments);
        let workforce = Workforce {
            python: self.python,
            running: Some(worker),
            careful: None,
        };
        let all = probe::run_all(workforce, &experiments, &bar)?;
        drop(bar);
        let style = ReportStyle {
            unrun_reads_as: "registered",
            is_verbose: self.is_verbose,
        };
        let remarks = probe::report(artifact, &experiments, &all, Vec::new(), style);

        for ((probe, experiment), findings) in probes.iter().zip(&experiments).zip(&all) {
            let op = probe.with_evidence(experiment, findings, &artifact.dtypes);
            probe.record(op, artifact);
        }
        probe::mark_probed(artifact);
        Ok(remarks)
    }

    fn experiment<'e>(&self, probe: &SchemaProbe<'e>, cases: &TestCases) -> Experiment<'e> {
        let SchemaEntry { schema, op, .. } = probe.entry;
        let mut opsets = Imports::from([("", self.default_opset)]);
        opsets.insert(&schema.domain, probe.opsets.to);
        Experiment {
            op,
            device: &DEVICE,
            combinations: combinations_to_try(op),
            calls: CallChooser::new(schema, opsets, cases).calls(),
        }
    }
}

fn probes_of<'a>(entry: &'a SchemaEntry) -> Vec<SchemaProbe<'a>> {
    let opsets = entry.opsets;
    let is_steady = entry.schema.has_body == Some(false) && opsets.from >= FIRST_SUPPORTED_OPSET;
    // The body of another domain's op is always taken at the newest default opset.
    if is_steady || !entry.schema.domain.is_empty() {
        return vec![SchemaProbe { entry, opsets }];
    }
    // A body is made of other ops, whose kernels change from one opset to the next.
    // So did casts in the early ones.
    (opsets.from..=opsets.to)
        .map(|from| Opsets { from, to: from })
        .map(|opsets| SchemaProbe { entry, opsets })
        .collect()
}

/// The entry's op, in which a missing CPU kernel reads `unknown`.
pub fn unprobed(entry: &SchemaEntry) -> Op {
    ending_in(entry, on_cpu(Status::Unknown))
}

/// The entry's op, with one more kernel after those that are registered for the CPU.
fn ending_in(entry: &SchemaEntry, last: Kernel) -> Op {
    let mut op = entry.op.clone();
    op.kernels.insert(op.kernels_on(&DEVICE).count(), last);
    op
}

fn on_cpu(status: Status) -> Kernel {
    Kernel {
        device: DEVICE.clone(),
        status,
        ..Kernel::default()
    }
}

impl SchemaProbe<'_> {
    /// The op for these opsets, with what was seen in front of what is registered.
    fn with_evidence(&self, experiment: &Experiment, findings: &Findings, dtypes: &[Name]) -> Op {
        let mut seen = probe::probed_kernels(experiment, findings, dtypes);
        let counts = experiment
            .op
            .params
            .iter()
            .map(|param| allowed(param).len());
        let is_sample = findings.usual.len() < counts.fold(1, usize::saturating_mul);
        let mut op = if !is_sample && !findings.usual.iter().any(|each| each.is_blank()) {
            // One kernel at the end says the same as all those for failures.
            seen.retain(|kernel| kernel.status != Status::No || !kernel.when.is_empty());
            let failed = Kernel {
                probed: true,
                ..on_cpu(Status::No)
            };
            ending_in(self.entry, failed)
        } else if self.entry.schema.has_subgraph() && self.entry.schema.has_body == Some(false) {
            // The runtime puts no cast around such an op, so it has a kernel or does not run.
            self.entry.op.clone()
        } else {
            unprobed(self.entry)
        };
        op.opsets = Some(self.opsets);
        probe::put_in_front(&mut op, seen);
        op
    }

    /// Adds an op to the artifact, or extends the one for the opset before if nothing changed.
    fn record(&self, op: Op, artifact: &mut Artifact) {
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
