//! ONNX Runtime's schemas and kernels, as the wheel reports them.

use std::collections::BTreeMap;

use serde::Deserialize;
use smol_str::format_smolstr;

use crate::artifact::{Name, Scalar, dtype};

/// All that a wheel says about itself.
#[derive(Deserialize)]
pub struct Registry {
    pub version: Name,
    pub providers: Vec<Name>,
    pub kernels: Vec<KernelDef>,
    pub schemas: Vec<Schema>,
}

/// One registered kernel.
#[derive(Deserialize)]
pub struct KernelDef {
    pub domain: Name,
    pub op: Name,
    pub provider: Name,
    /// The first and the last opset.
    pub versions: (u32, u32),
    pub types: BTreeMap<Name, Vec<Name>>,
}

/// An op's definition, from one opset until its next definition.
#[derive(Default, Deserialize)]
pub struct Schema {
    pub domain: Name,
    pub name: Name,
    pub since: u32,
    pub deprecated: bool,
    /// Whether it can be expanded into other ops, if the `onnx` package knows it.
    pub has_body: Option<bool>,
    /// Each type param, with the types that it allows.
    pub params: Vec<(Name, Vec<Name>)>,
    pub inputs: Vec<SchemaArgument>,
    pub outputs: Vec<SchemaArgument>,
    pub attrs: BTreeMap<Name, SchemaAttr>,
}

/// An input or output of an op.
#[derive(Clone, Default, Deserialize)]
pub struct SchemaArgument {
    pub name: Name,
    /// A param's name, or a type.
    #[serde(rename = "type")]
    pub type_name: Name,
    pub optional: bool,
    #[serde(default)]
    pub variadic: bool,
}

/// An attribute of an op.
#[derive(Deserialize)]
pub struct SchemaAttr {
    /// Such as `INT`, `FLOATS` or `GRAPH`.
    pub kind: Name,
    pub required: bool,
    /// Only if it is a string or an integer.
    pub default: Option<Scalar>,
    #[serde(default)]
    pub doc: String,
}

/// The last opset of a kernel that is registered "from opset N on".
const NO_END: u32 = i32::MAX as u32;

impl KernelDef {
    /// Whether the runtime picks this kernel for that definition of an op.
    pub fn serves(&self, schema: &Schema) -> bool {
        if self.op != schema.name || self.domain != schema.domain {
            return false;
        }
        match self.versions {
            // It serves only the definition that it starts at, not those of later opsets.
            (first, NO_END) => first == schema.since,
            (first, last) => first == schema.since || (first..=last).contains(&schema.since),
        }
    }
}

impl Schema {
    /// `Identity` for float32, which every opset has.
    pub fn identity() -> Self {
        let argument = SchemaArgument {
            type_name: "tensor(float)".into(),
            ..SchemaArgument::default()
        };
        Self {
            name: "Identity".into(),
            inputs: vec![argument.clone()],
            outputs: vec![argument],
            ..Self::default()
        }
    }

    /// Whether it is control flow.
    pub fn has_subgraph(&self) -> bool {
        self.attrs.values().any(|attr| attr.kind == "GRAPH")
    }

    /// The inputs, then the outputs.
    pub fn arguments(&self) -> impl Iterator<Item = &SchemaArgument> {
        self.inputs.iter().chain(&self.outputs)
    }

    /// The types that an argument may have, as ONNX spells them.
    pub fn spellings_of<'s>(&'s self, argument: &'s SchemaArgument) -> &'s [Name] {
        let mut params = self.params.iter();
        match params.find(|(name, _)| *name == argument.type_name) {
            Some((_, spellings)) => spellings,
            None => std::slice::from_ref(&argument.type_name),
        }
    }

    /// Whether an input holds indices, sizes or axes, judging by the types that it may have.
    pub fn is_index(&self, input: &SchemaArgument) -> bool {
        let mut spellings = self.spellings_of(input).iter();
        spellings.all(|spelling| matches!(spelling.as_str(), "tensor(int32)" | "tensor(int64)"))
    }

    /// Whether both define the same op, for whichever opsets.
    pub fn is_same_op(&self, other: &Self) -> bool {
        self.domain == other.domain && self.name == other.name
    }
}

/// The device's id: the provider's name, less its suffix.
pub fn device_id(provider: &str) -> Name {
    provider.trim_end_matches("ExecutionProvider").into()
}

/// `tensor(float)` is `float32`, and `seq(tensor(double))` is `seq(float64)`.
pub fn dtype_name(spelling: &str) -> Name {
    let unclosed = spelling.trim().strip_suffix(')');
    match unclosed.and_then(|text| text.split_once('(')) {
        Some(("tensor", element)) => dtype::normalize(element),
        Some(("map", entry)) => {
            let (key, value) = entry.split_once(',').unwrap_or((entry, ""));
            format_smolstr!("map({},{})", dtype_name(key), dtype_name(value))
        }
        Some((container, item)) => format_smolstr!("{container}({})", dtype_name(item)),
        None => dtype::normalize(spelling),
    }
}

/// The dtypes with these spellings, each once, in the order to show them.
pub fn sorted_dtypes<'a>(spellings: impl IntoIterator<Item = &'a Name>) -> Vec<Name> {
    let mut dtypes: Vec<Name> = spellings
        .into_iter()
        .map(|spelling| dtype_name(spelling))
        .collect();
    dtype::sort(&mut dtypes);
    dtypes.dedup();
    dtypes
}
