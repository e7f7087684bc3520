//! Describes a model of one node, which is all that is needed to see whether it loads.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::registry::{Schema, SchemaArgument, SchemaAttr, dtype_name};
use crate::artifact::{Name, Param};

/// The arguments of the script's `load` call.
#[derive(Serialize)]
pub struct Model<'a> {
    pub domain: &'a str,
    pub op: &'a str,
    pub opsets: BTreeMap<&'a str, u32>,
    /// Each argument's type, as ONNX spells it, or [`LEFT_OUT`].
    pub inputs: Vec<&'a str>,
    pub outputs: Vec<&'a str>,
    pub attrs: BTreeMap<&'a str, Value>,
}

/// Stands for an optional argument that the node does not have.
const LEFT_OUT: &str = "";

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
        let chosen = ChosenTypes {
            schema,
            params,
            dtypes,
        };
        let required = schema.inputs.iter().filter(|input| !input.optional);
        let mut bound: Vec<&Name> = required.map(|input| &input.type_name).collect();
        let inputs = chosen.pass(&schema.inputs, &mut bound);
        let mut outputs = chosen.pass(&schema.outputs, &mut bound);
        // A node needs an output, even where all are optional.
        if let Some(first) = schema.outputs.first() {
            outputs[0] = chosen.spelling(first);
        }
        Some(Self {
            domain: &schema.domain,
            op: &schema.name,
            opsets,
            inputs: without_trailing_gaps(inputs),
            outputs: without_trailing_gaps(outputs),
            attrs: attrs(schema, chosen.free_element_type())?,
        })
    }
}

/// A dtype for each param of a schema.
struct ChosenTypes<'a, 'b> {
    schema: &'a Schema,
    params: &'b [Param],
    dtypes: &'b [&'b Name],
}

impl<'a> ChosenTypes<'a, '_> {
    /// `None` if the argument has a fixed type.
    fn dtype(&self, argument: &SchemaArgument) -> Option<&Name> {
        let mut params = self.params.iter();
        let index = params.position(|param| param.name == argument.type_name)?;
        Some(self.dtypes[index])
    }

    /// The argument's type, as ONNX spells it.
    fn spelling(&self, argument: &'a SchemaArgument) -> &'a str {
        let dtype = self.dtype(argument);
        let params = self.schema.params.iter();
        params
            .filter(|(name, _)| *name == argument.type_name)
            .flat_map(|(_, spellings)| spellings)
            .find(|spelling| dtype == Some(&dtype_name(spelling)))
            .unwrap_or(&argument.type_name)
    }

    /// The type to pass for each argument. An optional one is passed only to bind its param.
    fn pass(&self, arguments: &'a [SchemaArgument], bound: &mut Vec<&'a Name>) -> Vec<&'a str> {
        let mut types = Vec::new();
        for argument in arguments {
            let binds = self.dtype(argument).is_some() && !bound.contains(&&argument.type_name);
            bound.push(&argument.type_name);
            if binds || !argument.optional {
                types.push(self.spelling(argument));
            } else {
                types.push(LEFT_OUT);
            }
        }
        types
    }

    /// The element type, such as `float`, of the first output whose param no input has.
    fn free_element_type(&self) -> Option<&'a str> {
        let Schema {
            inputs, outputs, ..
        } = self.schema;
        let free = outputs.iter().find(|output| {
            let follows_input = inputs
                .iter()
                .any(|input| input.type_name == output.type_name);
            self.dtype(output).is_some() && !follows_input
        })?;
        self.spelling(free).trim_end_matches(')').rsplit('(').next()
    }
}

fn without_trailing_gaps(mut types: Vec<&str>) -> Vec<&str> {
    while types.last() == Some(&LEFT_OUT) {
        types.pop();
    }
    types
}

/// The attributes that the node needs, or `None` if one cannot be guessed.
fn attrs<'a>(schema: &'a Schema, output_type: Option<&str>) -> Option<BTreeMap<&'a str, Value>> {
    let mut attrs = BTreeMap::new();
    for (name, attr) in &schema.attrs {
        let value = match (output_type, attr.kind.as_str()) {
            (Some(element), "INT") if OUTPUT_TYPE_ATTRS.contains(&name.as_str()) => {
                json!({ "element_type": element })
            }
            (Some(element), "TENSOR") if name == "value" => json!({ "tensor_of": element }),
            _ if attr.required || name == "hidden_size" => plausible_value(name, attr)?,
            _ => continue,
        };
        attrs.insert(name.as_str(), value);
    }
    Some(attrs)
}

fn plausible_value(name: &str, attr: &SchemaAttr) -> Option<Value> {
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
