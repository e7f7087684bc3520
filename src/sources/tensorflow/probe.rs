//! Really runs stateless ops, to learn which registered dtypes work.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::registry::{Argument, Attr, OpDef};
use crate::artifact::{Artifact, Kernel, Name, Op, Status};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::sources::kernels::{combinations, deciding, exactly, merge};
use crate::sources::progress;
use crate::sources::python::{Crashed, Python, Worker};
use crate::text::{counted, distinct, listed};

/// Enough for every pair of dtypes, as `Cast` has.
const MAX_COMBINATIONS: usize = 2500;

/// The shape of the data inputs, which hold ones, then the shape and values of the index inputs.
/// Those that make an op do real work come first: a kernel may skip its dtype check for a trivial call.
const RECIPES: &[Recipe] = &[
    (&[2, 2], &[2], &[2, 2]),
    (&[2, 2], &[2], &[1, 0]),
    (&[2, 2], &[], &[1]),
    (&[2, 2], &[], &[0]),
    (&[2, 2], &[2, 2], &[1]),
    (&[2], &[], &[0]),
    (&[2], &[1], &[2]),
    (&[], &[], &[1]),
    (&[], &[1], &[2]),
    (&[1, 2, 2, 1], &[2], &[2, 2]),
    (&[1, 2, 2, 1], &[4], &[1, 2, 2, 1]),
    (&[2, 2, 2], &[3], &[2, 2, 2]),
    (&[2], &[1], &[1]),
    (&[2], &[1], &[0]),
    (&[2], &[2], &[0, 1]),
    (&[1, 2, 2, 2, 1], &[5], &[1, 2, 2, 2, 1]),
];
type Recipe = (&'static [usize], &'static [usize], &'static [i64]);

#[derive(Serialize)]
struct Call<'a> {
    op: &'a str,
    device: &'a str,
    types: BTreeMap<&'a str, &'a str>,
    attrs: &'a BTreeMap<&'a str, Value>,
    inputs: Vec<Value>,
    outputs: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    /// With the number of elements in each output.
    Ran(Vec<usize>),
    Failed(String),
    /// No input of that dtype can be made.
    Unbuilt(()),
}

/// One op to try on one device.
struct OpProbe<'a> {
    index: usize,
    op: &'a Op,
    def: &'a OpDef,
    device: &'a Name,
    /// Values for the attributes that have no default.
    attrs: BTreeMap<&'a str, Value>,
    /// The combinations that have a kernel.
    cases: Vec<(Vec<&'a Name>, &'a Kernel)>,
}

/// Puts what the probes saw in front of each op's kernels. `defs` is in the order of the artifact's ops.
pub fn probe(
    python: &Python,
    worker: Worker,
    artifact: &mut Artifact,
    defs: &[OpDef],
    present: &[Name],
) -> Result<Option<Diagnostic>> {
    let devices: Vec<Name> = artifact
        .devices
        .iter()
        .map(|device| device.id.clone())
        .filter(|id| present.contains(id))
        .collect();
    let ops = || artifact.ops.iter().zip(defs).enumerate();
    let plans = devices.iter().flat_map(|device| {
        ops().filter_map(|(index, (op, def))| OpProbe::new(artifact, index, op, def, device))
    });
    let plans: Vec<OpProbe> = plans.collect();
    let bar = progress::bar(
        "Probing",
        &format!(
            "{} on {}",
            counted(plans.len(), "op"),
            listed(&devices, "and")
        ),
        plans.len(),
    );
    let results = python.probe_each(worker, &plans, &bar, |worker, plan| plan.run(worker))?;
    drop(bar);

    let crashed = distinct(
        plans
            .iter()
            .zip(&results)
            .filter(|(_, result)| result.is_none())
            .map(|(plan, _)| plan.op.name.clone()),
    );
    let seen: Vec<(usize, Vec<Kernel>)> = plans
        .iter()
        .zip(results)
        .filter_map(|(plan, seen)| Some((plan.index, seen?)))
        .collect();
    let all = || seen.iter().flat_map(|(_, kernels)| kernels);
    let (ops_run, refused) = (
        seen.iter()
            .filter(|(_, kernels)| !kernels.is_empty())
            .count(),
        all()
            .filter(|kernel| kernel.status == Status::Refused)
            .count(),
    );
    progress::step(
        "Probed",
        &format!(
            "{} of {}: {refused} refused",
            counted(all().count(), "combination"),
            counted(ops_run, "op")
        ),
    );
    for (index, seen) in seen {
        let op = &mut artifact.ops[index];
        let first = op
            .kernels
            .iter()
            .position(|kernel| {
                seen.first()
                    .is_some_and(|seen| seen.device == kernel.device)
            })
            .unwrap_or(0);
        op.kernels
            .splice(first..first, merge(seen, &op.params, &artifact.dtypes));
    }
    artifact.source.probed = devices;
    let remark = format!(
        "{} crashed or hung when run, and stay as registered",
        listed(&crashed, "and")
    );
    Ok((!crashed.is_empty()).then(|| Diagnostic::new(Severity::Note, remark)))
}

impl<'a> OpProbe<'a> {
    fn new(
        artifact: &'a Artifact,
        index: usize,
        op: &'a Op,
        def: &'a OpDef,
        device: &'a Name,
    ) -> Option<Self> {
        if op.internal
            || op.params.is_empty()
            || op.params.iter().any(|param| param.list)
            || may_have_effects(def)
        {
            return None;
        }
        let required = def
            .attrs
            .iter()
            .filter(|attr| !attr.is_type() && attr.default.is_none());
        let attrs = required
            .map(|attr| Some((attr.name.as_str(), plausible_value(attr)?)))
            .collect::<Option<_>>()?;
        let choices = op.params.iter().map(|param| artifact.allowed(param));
        let with_kernel = combinations(choices, MAX_COMBINATIONS)?
            .into_iter()
            .filter_map(|dtypes| {
                let kernel = deciding(op, device, &dtypes)
                    .filter(|kernel| kernel.status.is_usable() && kernel.when.is_empty())?;
                Some((dtypes, kernel))
            });
        let cases: Vec<_> = with_kernel.collect();
        (!cases.is_empty()).then_some(Self {
            index,
            op,
            def,
            device,
            attrs,
            cases,
        })
    }

    fn run(&self, worker: &mut Worker) -> Result<Vec<Kernel>, Crashed> {
        let Some(recipe) = self.find_recipe(worker)? else {
            return Ok(Vec::new());
        };
        let mut seen = Vec::new();
        // For each dtype of each param: how many more calls failed for no clear reason than did not.
        let mut doubts: BTreeMap<(usize, &Name), i32> = BTreeMap::new();
        for (dtypes, kernel) in &self.cases {
            let status = match worker.probe("run", &self.call(dtypes, recipe))? {
                Outcome::Ran(_) if kernel.status == Status::Generic => Some(Status::Yes),
                Outcome::Ran(_) => Some(kernel.status),
                Outcome::Failed(error) => is_about_dtype(&error).then_some(Status::Refused),
                Outcome::Unbuilt(()) => continue,
            };
            dtypes.iter().copied().enumerate().for_each(|key| {
                *doubts.entry(key).or_default() += if status.is_some() { -1 } else { 1 }
            });
            seen.extend(status.map(|status| {
                (
                    dtypes,
                    Kernel {
                        types: exactly(&self.op.params, dtypes),
                        status,
                        probed: true,
                        ..(*kernel).clone()
                    },
                )
            }));
        }
        // A kernel that misreads a dtype runs now and then by luck, which must not change the artifact.
        seen.retain(|(dtypes, _)| {
            dtypes
                .iter()
                .copied()
                .enumerate()
                .all(|key| doubts[&key] <= 0)
        });
        Ok(seen.into_iter().map(|(_, kernel)| kernel).collect())
    }

    /// Inputs that run for the op's most ordinary dtypes.
    fn find_recipe(&self, worker: &mut Worker) -> Result<Option<Recipe>, Crashed> {
        let oddness = |dtypes: &[&Name]| -> usize {
            let of_param = |(param, &dtype): (&crate::artifact::Param, &&Name)| {
                let ordinary = [
                    param.default.as_deref().unwrap_or("float32"),
                    "float32",
                    "int32",
                ];
                ordinary
                    .iter()
                    .position(|name| name == dtype)
                    .unwrap_or(ordinary.len())
            };
            self.op.params.iter().zip(dtypes).map(of_param).sum()
        };
        let Some((dtypes, _)) = self.cases.iter().min_by_key(|(dtypes, _)| oddness(dtypes)) else {
            return Ok(None);
        };
        let mut tried = Vec::new();
        for &recipe in RECIPES {
            let call = self.call(dtypes, recipe);
            if !tried.contains(&call.inputs)
                && matches!(worker.probe("run", &call)?, Outcome::Ran(sizes) if sizes.first() != Some(&0))
            {
                return Ok(Some(recipe));
            }
            tried.push(call.inputs);
        }
        Ok(None)
    }

    fn call(&self, dtypes: &[&'a Name], (data_shape, index_shape, indices): Recipe) -> Call<'_> {
        let types: BTreeMap<&str, &str> = self
            .op
            .params
            .iter()
            .zip(dtypes)
            .map(|(param, dtype)| (param.name.as_str(), dtype.as_str()))
            .collect();
        let count =
            |argument: &Argument| argument.count.as_ref().map_or(1, |attr| self.count(attr));
        let input = |argument: &Argument| {
            let dtype = types
                .get(argument.dtype.as_str())
                .copied()
                .unwrap_or(&argument.dtype);
            let (shape, values) = if self.is_index(argument) {
                (index_shape, indices)
            } else {
                (data_shape, &[1][..])
            };
            json!({ "dtype": dtype, "shape": shape, "values": values })
        };
        let inputs = self
            .def
            .inputs
            .iter()
            .flat_map(|argument| std::iter::repeat_n(input(argument), count(argument)))
            .collect();
        Call {
            op: &self.op.name,
            device: self.device,
            types,
            attrs: &self.attrs,
            inputs,
            outputs: self.def.outputs.iter().map(count).sum(),
        }
    }

    fn count(&self, attr: &str) -> usize {
        let default = || {
            self.def
                .attr(attr)?
                .default
                .as_ref()?
                .first()?
                .text()
                .parse()
                .ok()
        };
        self.attrs
            .get(attr)
            .and_then(Value::as_u64)
            .or_else(default)
            .unwrap_or(1) as usize
    }

    /// Whether the input holds indices, sizes or axes, judging by the dtypes that it may have.
    fn is_index(&self, argument: &Argument) -> bool {
        let Some(param) = self.op.param(&argument.dtype) else {
            return matches!(argument.dtype.as_str(), "int32" | "int64");
        };
        param.types.as_ref().is_some_and(|types| {
            types.len() <= 4
                && types
                    .iter()
                    .all(|dtype| dtype.starts_with("int") || dtype.starts_with("uint"))
        })
    }
}

/// Beyond the ops that say so: those that exist only for their effect, change a tensor in place, or take what may be a path.
fn may_have_effects(def: &OpDef) -> bool {
    let reaches_outside = |argument: &Argument| {
        argument.reference || matches!(argument.dtype.as_str(), "resource" | "variant" | "string")
    };
    def.stateful
        || def.outputs.is_empty()
        || def.takes_function()
        || def.inputs.iter().any(reaches_outside)
}

/// `None` for an attribute that cannot be guessed, such as a free string, which may name a file.
fn plausible_value(attr: &Attr) -> Option<Value> {
    match (attr.allowed.first(), attr.kind.as_str()) {
        (Some(allowed), "string" | "int") => Some(json!(allowed)),
        (_, "int") => Some(json!(attr.minimum.max(2))),
        (_, "float") => Some(json!(1.0)),
        (_, "bool") => Some(json!(false)),
        (_, "list(int)") => Some(json!(vec![1; attr.minimum.max(4) as usize])),
        _ => None,
    }
}

fn is_about_dtype(error: &str) -> bool {
    let error = error.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| error.contains(phrase));
    let rejects = says(&[
        "not support",
        "unsupported",
        "not implemented",
        "unimplemented",
        "unhandled",
        "invalid",
        "wrong",
        "op available",
    ]);
    says(&["signature mismatch"]) || (rejects && says(&[" type", "dtype", "datatype", "cast "]))
}
