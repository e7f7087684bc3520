//! Makes up the inputs and attributes of an op for which nobody wrote them.

use serde_json::{Value, json};

use super::registry::{Argument, Attr, OpDef};
use crate::artifact::Scalar;

/// The shapes and values of an op's inputs. The data inputs hold ones.
pub struct Recipe {
    pub data_shape: &'static [usize],
    pub index_shape: &'static [usize],
    pub indices: &'static [i64],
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

/// Whether running the op on made-up inputs can do nothing but compute.
pub fn is_harmless(def: &OpDef) -> bool {
    // Some ops keep state under a shared name without saying that they are stateful.
    let has_state = def.stateful || def.attr("shared_name").is_some();
    let may_reach_outside = def.takes_function()
        || def.inputs.iter().any(reaches_outside)
        || (def.custom && def.attrs.iter().any(is_free_text));
    !(has_state || may_reach_outside || def.outputs.is_empty())
}

/// Its default may be a path.
fn is_free_text(attr: &Attr) -> bool {
    attr.kind.contains("string") && attr.allowed.is_empty()
}

/// Whether the input can be changed in place, or may be a path.
fn reaches_outside(input: &Argument) -> bool {
    input.reference || matches!(input.dtype.as_str(), "resource" | "variant" | "string")
}

/// Whether the input holds indices, sizes or axes, judging by the dtypes that it may have.
pub fn is_index(def: &OpDef, input: &Argument) -> bool {
    match def.attr(&input.dtype) {
        Some(param) => {
            (1..=4).contains(&param.allowed.len()) && param.allowed.iter().all(is_integer)
        }
        None => matches!(input.dtype.as_str(), "int32" | "int64"),
    }
}

fn is_integer(dtype: &Scalar) -> bool {
    dtype.text().starts_with("int") || dtype.text().starts_with("uint")
}

/// `None` for an attribute that cannot be guessed, such as a free string, which may name a file.
pub fn plausible_value(attr: &Attr) -> Option<Value> {
    match (attr.allowed.first(), attr.kind.as_str()) {
        (Some(allowed), "string" | "int") => Some(json!(allowed)),
        (_, "int") => Some(json!(attr.minimum.max(2))),
        (_, "float") => Some(json!(1.0)),
        (_, "bool") => Some(json!(false)),
        (_, "list(int)") => Some(json!(vec![1; attr.minimum.max(4) as usize])),
        _ => None,
    }
}
