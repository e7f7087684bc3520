//! ONNX Runtime's schemas and kernels, as the wheel reports them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::artifact::{Name, dtype};

#[derive(Deserialize)]
pub struct Registry {
    pub version: Name,
    pub providers: Vec<Name>,
    pub kernels: Vec<KernelDef>,
    pub schemas: Vec<Schema>,
}

#[derive(Deserialize)]
pub struct KernelDef {
    pub domain: Name,
    pub op: Name,
    pub provider: Name,
    pub versions: (u32, u32),
    pub types: BTreeMap<Name, Vec<Name>>,
}

/// An op's definition, from one opset until its next definition.
#[derive(Deserialize)]
pub struct Schema {
    pub domain: Name,
    pub name: Name,
    pub since: u32,
    pub deprecated: bool,
    /// Whether it can be expanded into other ops, if the `onnx` package knows it.
    pub has_body: Option<bool>,
    pub params: Vec<(Name, Vec<Name>)>,
    pub inputs: Vec<Argument>,
    pub outputs: Vec<Argument>,
    pub attrs: BTreeMap<Name, Attr>,
}

#[derive(Deserialize)]
pub struct Argument {
    pub name: Name,
    /// A param's name, or a type.
    #[serde(rename = "type")]
    pub type_name: Name,
    pub optional: bool,
}

#[derive(Deserialize)]
pub struct Attr {
    pub kind: Name,
    pub required: bool,
}

impl KernelDef {
    /// A range with no end serves only the definition that it starts at, not those of later opsets.
    pub fn serves(&self, schema: &Schema) -> bool {
        let (first, last) = self.versions;
        (&self.op, &self.domain) == (&schema.name, &schema.domain)
            && (first == schema.since
                || (last != i32::MAX as u32 && (first..=last).contains(&schema.since)))
    }
}

/// The device's id: the provider's name, less its suffix.
pub fn device_id(provider: &str) -> Name {
    provider.trim_end_matches("ExecutionProvider").into()
}

/// `tensor(float)` is `float32`, and `seq(tensor(double))` is `seq(float64)`.
pub fn dtype_name(spelling: &str) -> Name {
    match spelling
        .trim()
        .strip_suffix(')')
        .and_then(|open| open.split_once('('))
    {
        Some(("tensor", element)) => dtype::normalize(element),
        Some(("map", entry)) => {
            let (key, value) = entry.split_once(',').unwrap_or((entry, ""));
            smol_str::format_smolstr!("map({},{})", dtype_name(key), dtype_name(value))
        }
        Some((container, item)) => smol_str::format_smolstr!("{container}({})", dtype_name(item)),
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
