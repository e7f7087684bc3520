//! Describes a model of one node, which is all that is needed to see whether it loads.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::registry::{Argument, Attr, Schema, dtype_name};
use crate::artifact::{Name, Param};

#[derive(Serialize)]
pub struct Model<'a> {
    pub domain: &'a str,
    pub op: &'a str,
    pub opsets: BTreeMap<&'a str, u32>,
    /// Each argument's type, as ONNX spells it. An empty one is left out.
    pub inputs: Vec<&'a str>,
    pub outputs: Vec<&'a str>,
    pub attrs: BTreeMap<&'a str, Value>,
}

/// The attributes that set the type of an output that no input determines.
const OUTPUT_TYPE_ATTRS: [&str; 5] = [
    "to",
    "dtype",
    "output_datatype",
    "output_dtype",
    "stash_type",
];

impl<'a> Model<'a> {
    /// `None` if the op needs an attribute that cannot be guessed, such as a subgraph.
    pub fn new(
        schema: &'a Schema,
        opsets: BTreeMap<&'a str, u32>,
        params: &[Param],
        dtypes: &[&Name],
    ) -> Option<Self> {
        let spelling = |argument: &'a Argument| {
            let chosen = params
                .iter()
                .position(|param| param.name == argument.type_name)
                .map(|at| dtypes[at]);
            let allowed = schema
                .params
                .iter()
                .filter(|(name, _)| *name == argument.type_name)
                .flat_map(|(_, types)| types);
            allowed
                .into_iter()
                .find(|spelling| chosen == Some(&dtype_name(spelling)))
                .unwrap_or(&argument.type_name)
                .as_str()
        };
        // An optional argument is passed only if it is the first with its param, which the model must bind.
        let required = schema.inputs.iter().filter(|argument| !argument.optional);
        let mut bound: Vec<&Name> = required.map(|argument| &argument.type_name).collect();
        let mut types = |arguments: &'a [Argument], least: usize| {
            let passed = arguments.iter().enumerate().map(|(at, argument)| {
                let binds = !bound.contains(&&argument.type_name)
                    && params.iter().any(|param| param.name == argument.type_name);
                bound.push(&argument.type_name);
                if !argument.optional || binds || at < least {
                    spelling(argument)
                } else {
                    ""
                }
            });
            let mut passed: Vec<&str> = passed.collect();
            passed.truncate(
                passed
                    .iter()
                    .rposition(|spelling| !spelling.is_empty())
                    .map_or(0, |last| last + 1),
            );
            passed
        };
        let (inputs, outputs) = (types(&schema.inputs, 0), types(&schema.outputs, 1));

        let is_free = |output: &&Argument| {
            params.iter().any(|param| param.name == output.type_name)
                && schema
                    .inputs
                    .iter()
                    .all(|input| input.type_name != output.type_name)
        };
        let free_element = schema
            .outputs
            .iter()
            .find(is_free)
            .map(spelling)
            .and_then(|spelling| spelling.trim_end_matches(')').rsplit('(').next());
        let mut attrs = BTreeMap::new();
        for (name, attr) in &schema.attrs {
            let value = match (free_element, attr.kind.as_str()) {
                (Some(element), "INT") if OUTPUT_TYPE_ATTRS.contains(&name.as_str()) => {
                    json!({ "element_type": element })
                }
                (Some(element), "TENSOR") if name == "value" => json!({ "tensor_of": element }),
                _ if attr.required || name == "hidden_size" => plausible_value(name, attr)?,
                _ => continue,
            };
            attrs.insert(name.as_str(), value);
        }
        Some(Self {
            domain: &schema.domain,
            op: &schema.name,
            opsets,
            inputs,
            outputs,
            attrs,
        })
    }
}

fn plausible_value(name: &str, attr: &Attr) -> Option<Value> {
    Some(match (attr.kind.as_str(), name) {
        ("STRING", "direction") => json!("LEFT"),
        ("STRING", "equation") => json!("i->i"),
        ("INT", _) => json!(1),
        ("FLOAT", _) => json!(1.0),
        ("INTS", "axes") => json!([0]),
        ("INTS", _) => json!([1, 1]),
        ("FLOATS", _) => json!([1.0, 1.0]),
        _ => return None,
    })
}
