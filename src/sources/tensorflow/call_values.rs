//! The slips that can be seen in the shapes and values of a written call.

use serde_json::Value;

use super::registry::Attr;
use crate::artifact::Name;
use crate::diagnostic::{Diagnostic, Result};

/// A call is made once for each dtype, and many at a time.
const MAX_ELEMENTS: usize = 1_000_000;

/// Fails if the shape is too large to run.
pub fn check_shape(shape: &[usize]) -> Result<()> {
    if shape.iter().copied().fold(1, usize::saturating_mul) <= MAX_ELEMENTS {
        return Ok(());
    }
    let message = format!("the shape has more than the limit of {MAX_ELEMENTS} elements");
    Err(Diagnostic::error(message).help("a few in each dimension are enough"))
}

/// Fails unless the value is a number, a boolean, a string, or equally long lists of them.
pub fn check_tensor(value: &Value) -> Result<()> {
    match shape_of(value) {
        Some(_) => Ok(()),
        None => Err(Diagnostic::error("this is no tensor")
            .help("write a single value, or nested lists of equal length")),
    }
}

fn shape_of(value: &Value) -> Option<Vec<usize>> {
    let Value::Array(items) = value else {
        return (!value.is_object()).then(Vec::new);
    };
    let inner = items.first().map_or(Some(Vec::new()), shape_of)?;
    let is_even = items
        .iter()
        .all(|item| shape_of(item).as_ref() == Some(&inner));
    is_even.then(|| [vec![items.len()], inner].concat())
}

/// Fails unless the attribute can have the value. `dtypes` are all of TensorFlow's.
pub fn check_attr(attr: &Attr, value: &Value, dtypes: &[Name]) -> Result<()> {
    let Attr { name, kind, .. } = attr;
    let item_kind = kind
        .strip_prefix("list(")
        .map(|rest| rest.trim_end_matches(')'));
    let fits = match (item_kind, value) {
        (Some(item_kind), Value::Array(items)) => items.iter().all(|item| is_of(item_kind, item)),
        (Some(item_kind), _) => item_kind == "type" && value.is_string(),
        (None, _) => is_of(kind, value),
    };
    if !fits {
        return Err(Diagnostic::error(format!(
            "`{name}` takes a value of kind {kind}"
        )));
    }
    let mut allowed: Vec<Name> = attr.allowed.iter().map(|each| each.text()).collect();
    if allowed.is_empty() && attr.is_type() {
        allowed = dtypes.to_vec();
    }
    match value.as_str() {
        Some(text) if !allowed.is_empty() && !allowed.contains(&text.into()) => {
            let problem = Diagnostic::error(format!("`{text}` is not a value of `{name}`"));
            Err(problem.suggest(text, allowed.iter().map(Name::as_str)))
        }
        _ => Ok(()),
    }
}

fn is_of(kind: &str, value: &Value) -> bool {
    match kind {
        "string" | "type" | "func" => value.is_string(),
        "int" => value.is_i64(),
        "float" => value.is_number(),
        "bool" => value.is_boolean(),
        "shape" => value.is_array(),
        _ => true,
    }
}
