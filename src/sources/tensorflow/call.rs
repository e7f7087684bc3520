//! Makes up the inputs and attributes with which to run an op.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::registry::{Argument, Attr, OpDef};
use crate::artifact::{Name, Op};

/// The shapes and values of an op's inputs. The data inputs hold ones.
pub struct Recipe {
    data_shape: &'static [usize],
    index_shape: &'static [usize],
    indices: &'static [i64],
}

impl Recipe {
    const fn new(
        data_shape: &'static [usize],
        index_shape: &'static [usize],
        indices: &'static [i64],
    ) -> Self {
        Self {
            data_shape,
            index_shape,
            indices,
        }
    }
}

/// Those that make an op do real work come first: a trivial call may skip the dtype check.
pub const RECIPES: &[Recipe] = &[
    Recipe::new(&[2, 2], &[2], &[2, 2]),
    Recipe::new(&[2, 2], &[2], &[1, 0]),
    Recipe::new(&[2, 2], &[], &[1]),
    Recipe::new(&[2, 2], &[], &[0]),
    Recipe::new(&[2, 2], &[2, 2], &[1]),
    Recipe::new(&[2], &[], &[0]),
    Recipe::new(&[2], &[1], &[2]),
    Recipe::new(&[], &[], &[1]),
    Recipe::new(&[], &[1], &[2]),
    Recipe::new(&[1, 2, 2, 1], &[2], &[2, 2]),
    Recipe::new(&[1, 2, 2, 1], &[4], &[1, 2, 2, 1]),
    Recipe::new(&[2, 2, 2], &[3], &[2, 2, 2]),
    Recipe::new(&[2], &[1], &[1]),
    Recipe::new(&[2], &[1], &[0]),
    Recipe::new(&[2], &[2], &[0, 1]),
    Recipe::new(&[1, 2, 2, 2, 1], &[5], &[1, 2, 2, 2, 1]),
];

/// The arguments of the script's `run` call.
#[derive(Serialize, PartialEq)]
pub struct OpCall<'a> {
    op: &'a str,
    device: &'a str,
    types: BTreeMap<&'a str, &'a str>,
    attrs: &'a BTreeMap<&'a str, Value>,
    inputs: Vec<InputTensor<'a>>,
    outputs: usize,
}

#[derive(Clone, Serialize, PartialEq)]
struct InputTensor<'a> {
    dtype: &'a str,
    shape: &'a [usize],
    /// Repeated until they fill the shape.
    values: &'a [i64],
}

/// What all calls of one op on one device have in common.
pub struct CallTemplate<'a> {
    op: &'a Op,
    def: &'a OpDef,
    device: &'a str,
    /// Values for the attributes that have no default.
    attrs: BTreeMap<&'a str, Value>,
}

impl<'a> CallTemplate<'a> {
    /// `None` if the op needs an attribute that cannot be guessed.
    pub fn new(op: &'a Op, def: &'a OpDef, device: &'a str) -> Option<Self> {
        let mut attrs = BTreeMap::new();
        for attr in &def.attrs {
            if !attr.is_type() && attr.default.is_none() {
                attrs.insert(attr.name.as_str(), plausible_value(attr)?);
            }
        }
        Some(Self {
            op,
            def,
            device,
            attrs,
        })
    }

    /// The call with one dtype for each param.
    pub fn call(&self, dtypes: &[&'a Name], recipe: &Recipe) -> OpCall<'_> {
        let mut types = BTreeMap::new();
        for (param, dtype) in self.op.params.iter().zip(dtypes) {
            types.insert(param.name.as_str(), dtype.as_str());
        }
        let mut inputs = Vec::new();
        for argument in &self.def.inputs {
            let type_name = argument.dtype.as_str();
            let mut input = InputTensor {
                dtype: types.get(type_name).unwrap_or(&type_name),
                shape: recipe.data_shape,
                values: &[1],
            };
            if self.is_index(argument) {
                input.shape = recipe.index_shape;
                input.values = recipe.indices;
            }
            inputs.extend(std::iter::repeat_n(input, self.tensor_count(argument)));
        }
        let outputs = self.def.outputs.iter();
        OpCall {
            op: &self.op.name,
            device: self.device,
            types,
            attrs: &self.attrs,
            inputs,
            outputs: outputs.map(|output| self.tensor_count(output)).sum(),
        }
    }

    fn tensor_count(&self, argument: &Argument) -> usize {
        let count = argument.count.as_ref().and_then(|attr| self.integer(attr));
        count.unwrap_or(1) as usize
    }

    /// The value that an integer attribute has in these calls.
    fn integer(&self, name: &str) -> Option<u64> {
        match self.attrs.get(name) {
            Some(value) => value.as_u64(),
            None => self.def.attr(name)?.first_default()?.text().parse().ok(),
        }
    }

    /// Whether the input holds indices, sizes or axes, judging by the dtypes that it may have.
    fn is_index(&self, argument: &Argument) -> bool {
        let Some(param) = self.op.param(&argument.dtype) else {
            return matches!(argument.dtype.as_str(), "int32" | "int64");
        };
        let Some(types) = &param.types else {
            return false;
        };
        types.len() <= 4 && types.iter().all(is_integer)
    }
}

fn is_integer(dtype: &Name) -> bool {
    dtype.starts_with("int") || dtype.starts_with("uint")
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
