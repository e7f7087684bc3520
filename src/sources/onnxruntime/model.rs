//! Describes a model of one node, with its dtypes left open.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::cases::{CaseInput, TestCase};
use super::registry::{Schema, SchemaArgument, SchemaAttr, dtype_name};
use crate::artifact::Name;

/// The attributes that set the type of an output that no input determines.
pub const OUTPUT_TYPE_ATTRS: [&str; 5] = [
    "to",
    "dtype",
    "output_datatype",
    "output_dtype",
    "stash_type",
];

/// Optional attributes without which a kernel fails, or depends on the machine.
const ALWAYS_SET: [&str; 2] = ["hidden_size", "locale"];

/// The opset of each domain that a model imports.
pub type Imports<'a> = BTreeMap<&'a str, u32>;

/// The `call` of the script's `run`.
#[derive(Clone, Serialize)]
pub struct Model<'a> {
    domain: &'a str,
    op: &'a str,
    opsets: Imports<'a>,
    /// `None` for an optional argument that the node does not have.
    inputs: Vec<Option<ModelInput<'a>>>,
    /// Each one's param or type.
    outputs: Vec<Option<&'a Name>>,
    pub attrs: BTreeMap<Name, Value>,
    /// How ONNX spells each dtype.
    spellings: BTreeMap<Name, &'a Name>,
    /// The params that no argument has, each with the one type that the call stands for.
    unbound: BTreeMap<&'a Name, &'a Name>,
    /// Whether a model that does not load may only lack the attributes for its dtypes.
    typed_attrs: bool,
    only_load: bool,
}

#[derive(Clone, Serialize)]
struct ModelInput<'a> {
    /// A param or a type.
    #[serde(rename = "type")]
    type_name: &'a Name,
    shape: Vec<usize>,
    values: Vec<Value>,
}

impl<'a> Model<'a> {
    /// The case, fitted to this version of the op. `None` if that needs what the case lacks.
    pub fn of_case(schema: &'a Schema, opsets: &Imports<'a>, case: &TestCase) -> Option<Self> {
        let mut model = Self::empty(schema, opsets);
        for (position, input) in schema.inputs.iter().enumerate() {
            let tensors = tensors_for(schema, position, case);
            if tensors.is_empty() && !input.optional {
                return None;
            }
            model.inputs.extend(tensors.is_empty().then_some(None));
            let given = tensors.iter().map(|tensor| ModelInput::new(input, tensor));
            model.inputs.extend(given.map(Some));
        }
        for (name, attr) in schema.attrs.iter().filter(|(name, _)| *name != "locale") {
            let value = case.attrs.get(name).cloned();
            // Many inputs were attributes in earlier opsets.
            let value = value.or_else(|| input_as_attr(name, attr, case));
            if let Some(value) = value.filter(|_| !OUTPUT_TYPE_ATTRS.contains(&name.as_str())) {
                model.attrs.insert(name.clone(), value);
            }
        }
        model.add_outputs(schema, &case.outputs);
        model.completed(schema)
    }

    /// A model without shapes, which can be loaded but not run. It has every param.
    pub fn shapeless(schema: &'a Schema, opsets: &Imports<'a>) -> Option<Self> {
        if let Some(case) = TestCase::of_control_flow(schema) {
            let model = Self::of_case(schema, opsets, &case)?;
            return Some(Self {
                only_load: true,
                ..model
            });
        }
        let mut model = Self::empty(schema, opsets);
        model.only_load = true;
        let required = schema.inputs.iter().filter(|input| !input.optional);
        let mut bound: Vec<&Name> = required.map(|input| &input.type_name).collect();
        for input in &schema.inputs {
            let binds = schema.spellings_of(input).len() > 1 && !bound.contains(&&input.type_name);
            bound.push(&input.type_name);
            model
                .inputs
                .push((binds || !input.optional).then(|| ModelInput {
                    type_name: &input.type_name,
                    shape: Vec::new(),
                    values: Vec::new(),
                }));
        }
        model.add_outputs(schema, &[]);
        model.completed(schema)
    }

    /// How many tensors go in.
    pub fn input_count(&self) -> usize {
        self.inputs.iter().flatten().count()
    }

    /// How many params it says nothing about.
    pub fn unbound_count(&self) -> usize {
        self.unbound.len()
    }

    fn empty(schema: &'a Schema, opsets: &Imports<'a>) -> Self {
        let spellings = schema.params.iter().flat_map(|(_, spellings)| spellings);
        Self {
            domain: &schema.domain,
            op: &schema.name,
            opsets: opsets.clone(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            attrs: BTreeMap::new(),
            spellings: spellings.map(|each| (dtype_name(each), each)).collect(),
            unbound: BTreeMap::new(),
            // Outside the standard ops, any attribute may choose a dtype or be meant for one.
            typed_attrs: !schema.domain.is_empty(),
            only_load: false,
        }
    }

    /// Adds the outputs that are `asked` for, are required, or have a param of their own.
    fn add_outputs(&mut self, schema: &'a Schema, asked: &[bool]) {
        for (index, output) in schema.outputs.iter().enumerate() {
            let binds = schema.spellings_of(output).len() > 1 && !self.has_type(&output.type_name);
            // A node needs an output, even where all are optional.
            let is_needed = binds || !output.optional || index == 0;
            let is_wanted = is_needed || asked.get(index) == Some(&true);
            self.outputs.push(is_wanted.then_some(&output.type_name));
        }
        if let Some(last) = schema.outputs.last().filter(|last| last.variadic) {
            let count = asked.len().max(self.outputs.len());
            self.outputs.resize(count, Some(&last.type_name));
        }
    }

    fn has_type(&self, type_name: &Name) -> bool {
        self.has_input_of(type_name) || self.outputs.contains(&Some(type_name))
    }

    fn has_input_of(&self, type_name: &Name) -> bool {
        let mut inputs = self.inputs.iter().flatten();
        inputs.any(|input| input.type_name == type_name)
    }

    /// Adds the attributes that the node needs. `None` if one cannot be guessed.
    fn completed(mut self, schema: &'a Schema) -> Option<Self> {
        while self.inputs.pop_if(|last| last.is_none()).is_some() {}
        while self.outputs.pop_if(|last| last.is_none()).is_some() {}
        for argument in schema.arguments() {
            if let spellings @ [first, _, ..] = schema.spellings_of(argument)
                && !self.has_type(&argument.type_name)
            {
                let usual = spellings.iter().find(|each| *each == "tensor(float)");
                self.unbound
                    .insert(&argument.type_name, usual.unwrap_or(first));
            }
        }
        let mut outputs = self.outputs.iter().flatten().copied();
        let free = outputs.find(|name| !name.contains('(') && !self.has_input_of(name));
        for (name, attr) in &schema.attrs {
            let value = match (free, attr.kind.as_str()) {
                (Some(param), "INT") if OUTPUT_TYPE_ATTRS.contains(&name.as_str()) => {
                    json!({ "element_type_of": param })
                }
                (Some(param), "TENSOR") if name == "value" => json!({ "tensor_of": param }),
                _ if self.attrs.contains_key(name) => continue,
                _ if attr.required || ALWAYS_SET.contains(&name.as_str()) => {
                    plausible_value(name, attr)?
                }
                _ => continue,
            };
            self.attrs.insert(name.clone(), value);
        }
        Some(self)
    }
}

impl<'a> ModelInput<'a> {
    fn new(input: &'a SchemaArgument, tensor: &CaseInput) -> Self {
        // That of a float8 type must be 0.
        let is_zero_point = input.name.contains("zero_point");
        Self {
            type_name: &input.type_name,
            shape: tensor.shape.clone(),
            values: if is_zero_point {
                vec![json!(0)]
            } else {
                tensor.values.clone()
            },
        }
    }
}

/// The case's tensors for one input: by its name, or else by its place if it has been renamed.
fn tensors_for<'c>(schema: &Schema, position: usize, case: &'c TestCase) -> Vec<&'c CaseInput> {
    let name = &schema.inputs[position].name;
    let is_named = case.inputs.iter().any(|tensor| tensor.name == *name);
    let is_renamed = |tensor: &CaseInput| {
        let mut names = schema.inputs.iter().map(|input| &input.name);
        tensor.position == position && names.all(|known| *known != tensor.name)
    };
    let tensors = case.inputs.iter();
    tensors
        .filter(|tensor| tensor.name == *name || (!is_named && is_renamed(tensor)))
        .collect()
}

fn input_as_attr(name: &str, attr: &SchemaAttr, case: &TestCase) -> Option<Value> {
    let mut inputs = case.inputs.iter();
    let input = inputs.find(|input| input.name.eq_ignore_ascii_case(name))?;
    let numbers: Option<Vec<f64>> = input.values.iter().map(Value::as_f64).collect();
    match attr.kind.as_str() {
        "INT" => input.values.first().cloned(),
        "INTS" => Some(json!(input.values)),
        "FLOAT" => Some(json!(numbers?.first()?)),
        "FLOATS" => Some(json!(numbers?)),
        _ => None,
    }
}

fn plausible_value(name: &str, attr: &SchemaAttr) -> Option<Value> {
    Some(match (attr.kind.as_str(), name) {
        ("STRING", "direction") => json!("LEFT"),
        ("STRING", "locale") => json!("C"),
        ("STRING", "equation") => json!("i->i"),
        ("INT", _) => json!(1),
        ("FLOAT", _) => json!(1.0),
        ("INTS", "axes") => json!([0]),
        ("INTS", _) => json!([1, 1]),
        ("FLOATS", _) => json!([1.0, 1.0]),
        _ => return None,
    })
}
