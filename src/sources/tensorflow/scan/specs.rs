//! Reads the strings in which an op's definition describes its arguments and attributes.

use super::dtypes;
use crate::artifact::{Name, Scalar};
use crate::sources::tensorflow::registry::{Argument, Attr};

const KINDS: [&str; 8] = [
    "type", "string", "int", "float", "bool", "shape", "tensor", "func",
];
const QUOTES: [char; 2] = ['\'', '"'];

/// `x: T`, `values: N * T` or `ref: Ref(float)`.
pub fn argument(spec: &str) -> Option<Argument> {
    let (name, kind) = spec.split_once(':')?;
    let referent = after_opening(kind, "Ref").and_then(|rest| rest.trim_end().strip_suffix(')'));
    let kind = referent.unwrap_or(kind);
    let (count, dtype) = match kind.split_once('*') {
        Some((count, dtype)) => (Some(count.trim().into()), dtype),
        None => (None, kind),
    };
    Some(Argument {
        name: name.trim().into(),
        dtype: dtype.trim().into(),
        count,
        reference: referent.is_some(),
    })
}

/// `T: type`, `T: {half, float} = DT_FLOAT`, `Ts: list(numbertype) >= 1` or `mode: {'a', 'b'}`.
pub fn attr(spec: &str) -> Option<Attr> {
    let (name, rest) = spec.split_once(':')?;
    let list_item = after_opening(rest, "list");
    let rest = list_item.unwrap_or(rest).trim_start();
    let end = if rest.starts_with('{') {
        rest.find('}')? + 1
    } else {
        rest.bytes().take_while(u8::is_ascii_alphabetic).count()
    };
    let (values, rest) = rest.split_at(end);

    let mut attr = unnamed_attr(values)?;
    attr.name = name.trim().into();
    if list_item.is_some() {
        attr.kind = format!("list({})", attr.kind).into();
    } else if let Some((_, default)) = rest.replacen(">=", "", 1).split_once('=') {
        attr.default = default_value(&attr.kind, default.trim()).map(|value| vec![value]);
    }
    Some(attr)
}

/// What follows `word(`, if `text` starts with that.
fn after_opening<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text.trim_start().strip_prefix(word)?;
    rest.trim_start().strip_prefix('(')
}

/// The kind and the allowed values of `int`, `numbertype`, `{half, float}` or `{'a', 'b'}`.
fn unnamed_attr(values: &str) -> Option<Attr> {
    if KINDS.contains(&values) {
        return Some(Attr {
            kind: values.into(),
            ..Attr::default()
        });
    }
    let choices = values.trim_matches(['{', '}']).split(',').map(str::trim);
    let choices: Vec<&str> = choices.filter(|choice| !choice.is_empty()).collect();
    let are_strings = choices.first()?.starts_with(QUOTES);
    let mut allowed: Vec<Name> = Vec::new();
    for choice in choices {
        if are_strings {
            allowed.push(choice.trim_matches(QUOTES).into());
        } else {
            allowed.extend(dtypes::in_class(choice)?);
        }
    }
    Some(Attr {
        kind: if are_strings { "string" } else { "type" }.into(),
        allowed: allowed.into_iter().map(Scalar::Text).collect(),
        ..Attr::default()
    })
}

/// A default, for the kinds of attribute that a kernel can depend on.
fn default_value(kind: &str, text: &str) -> Option<Scalar> {
    match kind {
        "type" => dtypes::named(text).map(Scalar::Text),
        "string" => {
            let value = text.strip_prefix(QUOTES)?.strip_suffix(QUOTES)?;
            Some(Scalar::Text(value.into()))
        }
        "int" => text.parse().ok().map(Scalar::Integer),
        "bool" => text.to_lowercase().parse().ok().map(Scalar::Boolean),
        _ => None,
    }
}
