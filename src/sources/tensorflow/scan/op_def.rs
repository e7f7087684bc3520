//! Reads `REGISTER_OP("Name").Input("x: T").Attr("T: {float, half}")...`.

use super::names::Names;
use super::tokens::{MethodCall, bracketed, take_calls};
use super::{dtypes, specs};
use crate::sources::tensorflow::registry::OpDef;

/// `tokens` start at the parenthesis around the name. Fails with what could not be resolved.
///
/// `removed_in` is the version that `Deprecated` gives, whether or not it has been reached.
pub fn op_def<'a>(tokens: &[&'a str], names: Names<'a>) -> Result<OpDef, String> {
    let name = bracketed(tokens).ok_or("an op's definition")?;
    let Some(op) = names.string(name.inside) else {
        return Err(format!("the op name `{}`", name.inside.concat()));
    };
    let mut def = OpDef {
        name: op,
        public: true,
        ..OpDef::default()
    };
    match fill(&mut def, name.after, names) {
        Ok(()) => Ok(def),
        Err(part) => Err(format!("{part} in the definition of `{}`", def.name)),
    }
}

/// Applies the chain of calls that `tokens` start with.
fn fill<'a>(def: &mut OpDef, mut tokens: &[&'a str], names: Names<'a>) -> Result<(), String> {
    let calls = take_calls(&mut tokens);
    if let Some(stray) = tokens.first().filter(|&&token| token != ";") {
        return Err(format!("`{stray}`"));
    }
    for call in &calls {
        if apply(def, call, names).is_none() {
            let first = call.arguments.first().copied().unwrap_or_default();
            return Err(format!("`{}({})`", call.name, first.concat()));
        }
    }
    for argument in def.inputs.iter_mut().chain(&mut def.outputs) {
        let is_attr = def.attrs.iter().any(|attr| attr.name == argument.dtype);
        if !is_attr {
            let dtype = dtypes::named(&argument.dtype);
            argument.dtype = dtype.ok_or_else(|| format!("the type `{}`", argument.dtype))?;
        }
    }
    Ok(())
}

fn apply<'a>(def: &mut OpDef, call: &MethodCall<'_, 'a>, names: Names<'a>) -> Option<()> {
    let first = call.arguments.first().copied().unwrap_or_default();
    match call.name {
        "Input" => def.inputs.push(specs::argument(&names.string(first)?)?),
        "Output" => def.outputs.push(specs::argument(&names.string(first)?)?),
        "Attr" => def.attrs.push(specs::attr(&names.string(first)?)?),
        "Deprecated" => def.removed_in = Some(names.integer(first)?.try_into().ok()?),
        // The kernels do not depend on it, so one that cannot be read stops nothing.
        "Doc" => def.summary = names.string(first).and_then(|doc| summary(&doc)),
        _ => {}
    }
    Some(())
}

/// The first line, with those that its sentence runs on into.
fn summary(doc: &str) -> Option<String> {
    let mut lines = doc.trim().lines().map(str::trim);
    let mut summary = lines.next()?.to_owned();
    for line in lines {
        let is_about_argument = line.split(' ').next().is_some_and(|it| it.ends_with(':'));
        if summary.ends_with('.') || line.is_empty() || is_about_argument {
            break;
        }
        summary.extend([" ", line]);
    }
    Some(summary)
}
