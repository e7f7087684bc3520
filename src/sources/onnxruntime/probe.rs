//! Loads single-node models on the CPU. Only that tells whether an op without a kernel still runs.

use std::collections::BTreeMap;

use super::entry::SchemaEntry;
use super::model::Model;
use crate::artifact::{Artifact, Kernel, Name, Op, Opsets, Status};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::sources::kernels::{combinations, deciding, exactly, merge};
use crate::sources::progress;
use crate::sources::python::{Crashed, Python, Worker};
use crate::text::{counted, distinct, listed};

const DEVICE: &str = "CPU";
const FIRST_SUPPORTED_OPSET: u32 = 7;
/// An op with more combinations than this is tried on a sample.
const MAX_COMBINATIONS: usize = 1000;

/// A wheel may hold the definitions of an opset that it does not accept yet.
pub fn newest_loadable_opset(worker: &mut Worker, newest_defined: u32) -> Result<u32> {
    for opset in (1..=newest_defined).rev() {
        let float = vec!["tensor(float)"];
        let model = Model {
            domain: "",
            op: "Identity",
            opsets: [("", opset)].into(),
            inputs: float.clone(),
            outputs: float,
            attrs: BTreeMap::new(),
        };
        if worker.call::<Option<String>>("load", &model)?.is_none() {
            return Ok(opset);
        }
    }
    Err(Diagnostic::error("ONNX Runtime loads no model at all")
        .help("check that `onnx` and `onnxruntime` are installed in working order"))
}

/// Fills `artifact.ops` with the entries and what loading them showed.
pub fn probe(
    python: &Python,
    worker: Worker,
    artifact: &mut Artifact,
    entries: &[SchemaEntry],
    default_opset: u32,
) -> Result<Option<Diagnostic>> {
    // A body is made of other ops, whose kernels change from one opset to the next, and so did casts in the early ones.
    let ranges = |entry: &SchemaEntry| match entry.schema.has_body {
        Some(false) if entry.opsets.from >= FIRST_SUPPORTED_OPSET => vec![entry.opsets],
        _ => (entry.opsets.from..=entry.opsets.to)
            .map(|opset| Opsets {
                from: opset,
                to: opset,
            })
            .collect(),
    };
    let trials: Vec<(&SchemaEntry, Opsets)> = entries
        .iter()
        .flat_map(|entry| ranges(entry).into_iter().map(move |opsets| (entry, opsets)))
        .collect();
    let bar = progress::bar(
        "Probing",
        &format!("{} on {DEVICE}", counted(entries.len(), "schema")),
        trials.len(),
    );
    let results = python.probe_each(worker, &trials, &bar, |worker, &(entry, opsets)| {
        load_each(worker, entry, opsets.to, default_opset)
    })?;
    drop(bar);

    let seen = || results.iter().flatten().flatten();
    let indirect = seen()
        .filter(|kernel| kernel.status == Status::Indirect)
        .count();
    progress::step(
        "Probed",
        &format!(
            "{}: {indirect} run without a kernel of their own",
            counted(seen().count(), "model")
        ),
    );
    for (&(entry, opsets), seen) in trials.iter().zip(&results) {
        let op = with_evidence(
            entry,
            opsets,
            seen.as_deref().unwrap_or_default(),
            &artifact.dtypes,
        );
        match artifact
            .ops
            .last_mut()
            .filter(|last| opsets.from > entry.opsets.from && last.kernels == op.kernels)
        {
            Some(Op {
                opsets: Some(earlier),
                ..
            }) => earlier.to = opsets.to,
            _ => artifact.ops.push(op),
        }
    }
    artifact.source.probed = vec![DEVICE.into()];
    let crashed = distinct(
        trials
            .iter()
            .zip(&results)
            .filter(|(_, seen)| seen.is_none())
            .map(|((entry, _), _)| &entry.op.name),
    );
    let remark = format!(
        "{} crashed or hung when loaded, and stay as registered",
        listed(&crashed, "and")
    );
    Ok((!crashed.is_empty()).then(|| Diagnostic::new(Severity::Note, remark)))
}

/// The entry's op, in which a missing CPU kernel reads `unknown` unless a model showed what happens.
pub fn with_evidence(entry: &SchemaEntry, opsets: Opsets, seen: &[Kernel], dtypes: &[Name]) -> Op {
    let mut op = Op {
        opsets: Some(opsets),
        ..entry.op.clone()
    };
    let total = op.params.iter().fold(1_usize, |total, param| {
        total.saturating_mul(param.types.as_ref().map_or(1, Vec::len))
    });
    let mut kernels = seen.to_vec();
    if seen.len() == total {
        kernels.retain(|kernel| kernel.status != Status::No);
    } else {
        let after_own = op
            .kernels
            .iter()
            .take_while(|kernel| kernel.device == DEVICE)
            .count();
        op.kernels.insert(
            after_own,
            Kernel {
                device: DEVICE.into(),
                status: Status::Unknown,
                ..Kernel::default()
            },
        );
    }
    op.kernels.splice(0..0, merge(kernels, &op.params, dtypes));
    op
}

fn load_each(
    worker: &mut Worker,
    entry: &SchemaEntry,
    opset: u32,
    default_opset: u32,
) -> Result<Vec<Kernel>, Crashed> {
    let SchemaEntry { schema, op, .. } = entry;
    let opsets: BTreeMap<&str, u32> = [("", default_opset), (schema.domain.as_str(), opset)]
        .into_iter()
        .collect();
    let mut outcomes = Vec::new();
    for dtypes in cases(op) {
        let Some(model) = Model::new(schema, opsets.clone(), &op.params, &dtypes) else {
            return Ok(Vec::new());
        };
        outcomes.push((worker.probe::<Option<String>>("load", &model)?, dtypes));
    }
    let model_is_sound = outcomes.iter().any(|(error, _)| error.is_none());
    let evidence = outcomes.iter().filter_map(|(error, dtypes)| {
        let registered = deciding(op, DEVICE, dtypes).is_some();
        let status = match (error, registered) {
            (None, true) => Status::Yes,
            (None, false) => Status::Indirect,
            (Some(error), false)
                if lacks_support(error) || (model_is_sound && rejects_types(error, dtypes)) =>
            {
                Status::No
            }
            (Some(error), true)
                if model_is_sound && (lacks_support(error) || rejects_types(error, dtypes)) =>
            {
                Status::Refused
            }
            (Some(_), _) => return None,
        };
        Some(Kernel {
            device: DEVICE.into(),
            types: exactly(&op.params, dtypes),
            status,
            probed: true,
            ..Kernel::default()
        })
    });
    Ok(evidence.collect())
}

/// The runtime has no kernel, no such type, or no cast to get to a kernel. No other model would fare better.
fn lacks_support(error: &str) -> bool {
    [
        "NOT_IMPLEMENTED",
        "is not currently registered",
        "InsertedPrecisionFreeCast",
    ]
    .iter()
    .any(|phrase| error.contains(phrase))
}

fn rejects_types(error: &str, dtypes: &[&Name]) -> bool {
    if error.contains("of output arg") {
        // An attribute that the model did not set may choose the output's type, but not that of a container's items.
        return dtypes
            .iter()
            .any(|dtype| dtype.starts_with("seq(") || dtype.starts_with("optional("));
    }
    error.contains("Type Error")
        || (error.contains("type")
            && (error.contains("InferenceError") || error.to_lowercase().contains("unsupported")))
}

/// Every combination, or if there are too many: those with a kernel, and each dtype in every param that allows it.
fn cases(op: &Op) -> Vec<Vec<&Name>> {
    let allowed: Vec<&[Name]> = op
        .params
        .iter()
        .map(|param| param.types.as_deref().unwrap_or_default())
        .collect();
    combinations(allowed.iter().copied(), MAX_COMBINATIONS).unwrap_or_else(|| {
        let of_kernel = |kernel: &Kernel| {
            let choices = op.params.iter().zip(&allowed).map(|(param, &allowed)| {
                allowed.iter().filter(|dtype| {
                    kernel
                        .types
                        .get(&param.name)
                        .is_none_or(|own| own.contains(dtype))
                })
            });
            combinations(choices, MAX_COMBINATIONS).unwrap_or_default()
        };
        let registered: Vec<Vec<&Name>> = op
            .kernels
            .iter()
            .filter(|kernel| kernel.device == DEVICE)
            .flat_map(of_kernel)
            .collect();
        let base = registered
            .first()
            .cloned()
            .unwrap_or_else(|| allowed.iter().map(|dtypes| &dtypes[0]).collect());
        let everywhere = |dtype| {
            allowed
                .iter()
                .zip(&base)
                .map(|(allowed, &usual)| {
                    if allowed.contains(dtype) {
                        dtype
                    } else {
                        usual
                    }
                })
                .collect()
        };
        let uniform: Vec<Vec<&Name>> = allowed.iter().copied().flatten().map(everywhere).collect();
        distinct(registered.into_iter().chain(uniform))
    })
}
