//! Turns traces of example calls into the ops and dtypes that each function uses.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::registry::OpDef;
use crate::artifact::{Artifact, Function, Name, Op, Scalar, Use};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::progress::step;
use crate::sources::python::Worker;
use crate::text::distinct;

/// Traced unless the author's file has `DTYPES` of its own.
const DTYPES: [&str; 10] = [
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "int8",
    "int32",
    "int64",
    "uint8",
    "complex64",
    "bool",
];

#[derive(Deserialize)]
struct Traced {
    name: Name,
    traces: Vec<(Name, Trace)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Trace {
    Nodes(Vec<Node>),
    Failed(String),
}

#[derive(Deserialize)]
struct Node {
    name: String,
    op: Name,
    attrs: BTreeMap<Name, Vec<Scalar>>,
}

pub fn trace(
    worker: &mut Worker,
    path: &Path,
    artifact: &Artifact,
    defs: &[OpDef],
) -> Result<Vec<Function>> {
    step("Tracing", &format!("the functions in {}", path.display()));
    let about_file =
        |problem: Diagnostic| problem.help(format!("this comes from `{}`", path.display()));
    let traced: Vec<Traced> = worker
        .call(
            "trace",
            &json!({ "path": path.display().to_string(), "dtypes": DTYPES }),
        )
        .map_err(about_file)?;
    traced
        .iter()
        .map(|traced| function(traced, artifact, defs).map_err(about_file))
        .collect()
}

fn function(traced: &Traced, artifact: &Artifact, defs: &[OpDef]) -> Result<Function> {
    let (mut graphs, mut failures) = (Vec::new(), Vec::new());
    for (dtype, trace) in &traced.traces {
        match trace {
            Trace::Nodes(nodes) => graphs.push((dtype, nodes)),
            Trace::Failed(error) => failures.push((dtype, error)),
        }
    }
    if graphs.is_empty() {
        let problem = Diagnostic::error(format!(
            "the example for `{}` traces with no dtype",
            traced.name
        ));
        let typical = failures
            .iter()
            .find(|(dtype, _)| *dtype == "float32")
            .or(failures.first());
        return Err(typical
            .into_iter()
            .fold(problem, |problem, (dtype, error)| {
                problem.help(format!("with {dtype}: {error}"))
            }));
    }

    let mut uses: Vec<(Use, Vec<Name>)> = Vec::new();
    for &(dtype, nodes) in &graphs {
        for node in nodes {
            // Any other node calls a function, whose own nodes are in the trace.
            let Some(op) = artifact.ops.iter().find(|op| op.name == node.op) else {
                continue;
            };
            let others = graphs
                .iter()
                .filter(|(other, _)| *other != dtype)
                .flat_map(|(_, nodes)| nodes.iter());
            let twins: Vec<&Node> = others
                .filter(|twin| twin.name == node.name && twin.op == node.op)
                .collect();
            let mut used = use_of(op, node, dtype, &twins);
            used.auxiliary |= defs
                .iter()
                .any(|def| def.name == op.name && def.takes_function());
            match uses.iter_mut().find(|(known, _)| *known == used) {
                Some((_, dtypes)) => dtypes.push(dtype.clone()),
                None => uses.push((used, vec![dtype.clone()])),
            }
        }
    }
    let dtypes: Vec<Name> = graphs.iter().map(|(dtype, _)| (*dtype).clone()).collect();
    let mut uses: Vec<Use> = uses
        .into_iter()
        .map(|(used, only)| Use {
            only: Some(distinct(only)).filter(|only| *only != dtypes),
            ..used
        })
        .collect();
    uses.sort_by(|a, b| {
        (&a.op, &a.types, &a.attrs, a.auxiliary).cmp(&(&b.op, &b.types, &b.attrs, b.auxiliary))
    });
    Ok(Function {
        name: traced.name.clone(),
        dtypes,
        untraced: failures
            .into_iter()
            .map(|(dtype, _)| dtype.clone())
            .collect(),
        uses,
    })
}

/// `twins` are the same node in the traces for other dtypes. They show which params follow the function's dtype.
fn use_of(op: &Op, node: &Node, dtype: &Name, twins: &[&Node]) -> Use {
    let types = op.params.iter().filter_map(|param| {
        let values = node.attrs.get(&param.name)?;
        let follows = twins
            .iter()
            .any(|twin| twin.attrs.get(&param.name) != Some(values));
        let names = values.iter().map(Scalar::text).map(|name| {
            if follows && name == *dtype {
                Use::TRACED_DTYPE.into()
            } else {
                name
            }
        });
        Some((param.name.clone(), distinct(names)))
    });
    let conditions = distinct(op.kernels.iter().flat_map(|kernel| kernel.when.keys()));
    let attrs = conditions
        .into_iter()
        .filter_map(|name| Some((name.clone(), node.attrs.get(name)?.first()?.clone())));
    let mut used = Use {
        op: op.name.clone(),
        types: types.collect(),
        attrs: attrs.collect(),
        only: None,
        auxiliary: false,
    };
    let counts = |dtype: &Name| matches!(dtype.as_str(), "int32" | "int64" | "bool");
    used.auxiliary = !twins.is_empty()
        && !used.types.is_empty()
        && used
            .types
            .iter()
            .all(|(_, dtypes)| dtypes.iter().all(counts));
    used
}
