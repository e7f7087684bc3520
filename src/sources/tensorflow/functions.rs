//! Turns traces of example calls into the ops and dtypes that each function uses.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::call::CallBook;
use super::registry::documentation;
use crate::artifact::{Artifact, Function, Map, Name, Op, Scalar, Use};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::progress::step;
use crate::sources::worker::Worker;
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

/// The dtypes of shapes, indices and masks.
const BOOKKEEPING_DTYPES: [&str; 3] = ["int32", "int64", "bool"];

/// One example call, tried with each dtype.
#[derive(Deserialize)]
struct TracedExample {
    name: Name,
    /// TensorFlow's names for it, the documented one first. Empty if it is not TensorFlow's.
    #[serde(default)]
    public_names: Vec<Name>,
    code: Option<String>,
    graphs: Vec<TracedGraph>,
    failures: Vec<TraceFailure>,
}

#[derive(Deserialize)]
struct TracedGraph {
    dtype: Name,
    nodes: Vec<GraphNode>,
}

#[derive(Deserialize)]
struct TraceFailure {
    dtype: Name,
    error: String,
}

#[derive(Deserialize)]
struct GraphNode {
    name: String,
    op: Name,
    attrs: BTreeMap<Name, Vec<Scalar>>,
}

/// The functions that the examples in the Python file at `path` stand for.
pub fn trace(
    worker: &mut Worker,
    path: &Path,
    artifact: &Artifact,
    book: &CallBook,
) -> Result<Vec<Function>> {
    let path = path.display().to_string();
    step("Tracing", &format!("the functions in {path}"));
    let examples: Result<Vec<TracedExample>> =
        worker.call("trace", &json!({ "path": path, "dtypes": DTYPES }));
    examples
        .and_then(|examples| {
            examples
                .iter()
                .map(|each| each.function(artifact, book))
                .collect()
        })
        .map_err(|problem| problem.help(format!("this comes from `{path}`")))
}

impl TracedExample {
    fn function(&self, artifact: &Artifact, book: &CallBook) -> Result<Function> {
        if self.graphs.is_empty() {
            return Err(self.never_traced());
        }
        let mut uses = Vec::new();
        let mut varied: BTreeMap<&Name, Vec<Name>> = BTreeMap::new();
        for graph in &self.graphs {
            for node in &graph.nodes {
                // Any other node calls a function, whose own nodes are in the trace.
                let Some(op) = artifact.ops.iter().find(|op| op.name == node.op) else {
                    continue;
                };
                let mut used = use_of(op, node, &graph.dtype, &self.twins(graph, node));
                if let Some(def) = book.wheel.def(&op.name) {
                    used.auxiliary |= def.takes_function();
                    let varied = varied
                        .entry(&op.name)
                        .or_insert_with(|| book.varied_attrs(def));
                    used.attrs = conditions_of(op, node, varied);
                }
                uses.push((used, &graph.dtype));
            }
        }
        let dtypes: Vec<Name> = self
            .graphs
            .iter()
            .map(|graph| graph.dtype.clone())
            .collect();
        let aliases = self.public_names.iter().filter(|name| **name != self.name);
        Ok(Function {
            description: None,
            category: None,
            name: self.name.clone(),
            aliases: aliases.cloned().collect(),
            url: self.public_names.first().map(|name| documentation(name)),
            example: self.code.clone(),
            uses: join_dtypes(uses, &dtypes),
            dtypes,
            untraced: self
                .failures
                .iter()
                .map(|failure| failure.dtype.clone())
                .collect(),
        })
    }

    /// The same node in the graphs for the other dtypes.
    fn twins(&self, graph: &TracedGraph, node: &GraphNode) -> Vec<&GraphNode> {
        let others = self
            .graphs
            .iter()
            .filter(|other| other.dtype != graph.dtype);
        others
            .flat_map(|other| &other.nodes)
            .filter(|twin| twin.name == node.name && twin.op == node.op)
            .collect()
    }

    fn never_traced(&self) -> Diagnostic {
        let name = &self.name;
        let problem = Diagnostic::error(format!("the example for `{name}` traces with no dtype"));
        let typical = self.failures.iter().find(|each| each.dtype == "float32");
        match typical.or(self.failures.first()) {
            Some(TraceFailure { dtype, error }) => problem.help(format!("with {dtype}: {error}")),
            None => problem,
        }
    }
}

/// Each use once, sorted, with the dtypes in whose traces it occurs unless those are `all`.
fn join_dtypes(mut uses: Vec<(Use, &Name)>, all: &[Name]) -> Vec<Use> {
    uses.sort_by(|(a, _), (b, _)| sort_key(a).cmp(&sort_key(b)));
    let mut joined = Vec::new();
    for occurrences in uses.chunk_by(|(a, _), (b, _)| a == b) {
        let (used, _) = &occurrences[0];
        let dtypes = distinct(occurrences.iter().map(|&(_, dtype)| dtype.clone()));
        joined.push(Use {
            only: (dtypes != all).then_some(dtypes),
            ..used.clone()
        });
    }
    joined
}

fn sort_key(used: &Use) -> impl Ord {
    (&used.op, &used.types, &used.attrs, used.auxiliary)
}

fn use_of(op: &Op, node: &GraphNode, dtype: &Name, twins: &[&GraphNode]) -> Use {
    let types = types_of(op, node, dtype, twins);
    let mut dtypes = types.iter().flat_map(|(_, dtypes)| dtypes);
    let is_bookkeeping = dtypes.all(|dtype| BOOKKEEPING_DTYPES.contains(&dtype.as_str()));
    Use {
        op: op.name.clone(),
        // Without twins, the node may have these dtypes only because the function has.
        auxiliary: is_bookkeeping && !types.is_empty() && !twins.is_empty(),
        types,
        attrs: Map::default(),
        only: None,
    }
}

/// The node's dtypes for each param. Its twins show which params follow the function's `dtype`.
fn types_of(op: &Op, node: &GraphNode, dtype: &Name, twins: &[&GraphNode]) -> Map<Vec<Name>> {
    let mut types = Map::default();
    for param in &op.params {
        let Some(values) = node.attrs.get(&param.name) else {
            continue;
        };
        let follows = twins
            .iter()
            .any(|twin| twin.attrs.get(&param.name) != Some(values));
        let mut names = distinct(values.iter().map(Scalar::text));
        if follows && let Some(traced) = names.iter_mut().find(|name| *name == dtype) {
            *traced = Use::TRACED_DTYPE.into();
        }
        types.0.push((param.name.clone(), names));
    }
    types
}

/// The node's values for the attributes that the op's kernels depend on, or may once probes have
/// `varied` them. What the probes find must not change a function, or `merge` would refuse it.
fn conditions_of(op: &Op, node: &GraphNode, varied: &[Name]) -> Map<Scalar> {
    let mut attrs = Map::default();
    let registered = op.kernels.iter().flat_map(|kernel| kernel.when.keys());
    for name in distinct(registered.chain(varied)) {
        if let Some(value) = node.attrs.get(name).and_then(|values| values.first()) {
            attrs.0.push((name.clone(), value.clone()));
        }
    }
    attrs
}
