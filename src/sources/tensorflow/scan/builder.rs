//! Reads a kernel's builder: `Name("Op").Device(DEVICE_CPU).TypeConstraint<float>("T"), Class`.

use super::names::Names;
use super::tokens::{Bracketed, MethodCall, bracketed, last_name, take_calls};
use super::unresolved::Owner;
use crate::artifact::{Name, Scalar};
use crate::sources::tensorflow::registry::Registration;

/// The registration that `tokens` spell. Fails with the part that could not be resolved.
pub fn registration<'a>(tokens: &[&'a str], names: Names<'a>) -> Result<Registration, String> {
    let name = op_name(tokens).ok_or("a registration that does not start with `Name(...)`")?;
    let op = string("op name", name.inside, names)?;
    let mut rest = name.after;
    let calls = take_calls(&mut rest);
    let [",", class @ ..] = rest else {
        return Err(format!("the registration of `{op}`"));
    };
    let mut registration = Registration {
        op,
        class: class.concat(),
        ..Registration::default()
    };
    for call in &calls {
        apply(&mut registration, call, names)?;
    }
    if registration.device.is_empty() {
        return Err(format!("the device of `{}`", registration.op));
    }
    Ok(registration)
}

/// The op and the device of a builder, as far as they can be resolved.
pub fn owner<'a>(tokens: &[&'a str], names: Names<'a>) -> Owner {
    let Some(name) = op_name(tokens) else {
        return Owner::default();
    };
    let mut rest = name.after;
    let calls = take_calls(&mut rest);
    let device = calls.iter().rfind(|call| call.name == "Device");
    Owner {
        op: names.string(name.inside),
        device: device.and_then(|call| names.string(call.arguments.first()?)),
    }
}

/// The parentheses of the `Name(...)` that `tokens` start with.
fn op_name<'t, 'a>(tokens: &'t [&'a str]) -> Option<Bracketed<'t, 'a>> {
    let open = tokens.iter().position(|&token| token == "(")?;
    match last_name(&tokens[..open])? {
        "Name" | "KernelDefBuilder" => bracketed(&tokens[open..]),
        _ => None,
    }
}

fn apply<'a>(
    registration: &mut Registration,
    call: &MethodCall<'_, 'a>,
    names: Names<'a>,
) -> Result<(), String> {
    match (call.name, &call.arguments[..]) {
        ("Device", [device]) => registration.device = string("device", device, names)?,
        ("Label", [label]) => registration.label = string("label", label, names)?,
        ("HostMemory", [argument]) => {
            let argument = string("argument", argument, names)?;
            registration.host_memory.push(argument);
        }
        ("Priority", [priority]) => {
            let value = names.integer(priority);
            registration.priority = value.ok_or_else(|| part("priority", priority))?;
        }
        ("TypeConstraint" | "AttrConstraint", [attr, ..]) => {
            let values = allowed_values(call, names)?;
            let attr = string("attribute", attr, names)?;
            registration.constraints.push((attr, values));
        }
        (other, _) => return Err(part("call", &[other, "(...)"])),
    }
    Ok(())
}

/// The values that a `TypeConstraint` or an `AttrConstraint` allows.
fn allowed_values<'a>(call: &MethodCall<'_, 'a>, names: Names<'a>) -> Result<Vec<Scalar>, String> {
    match (call.name, &call.arguments[..]) {
        ("TypeConstraint", [_]) => match names.dtype(call.template) {
            Some(dtype) => Ok(vec![Scalar::Text(dtype)]),
            None => Err(part("type", call.template)),
        },
        ("TypeConstraint", [_, list]) => match names.dtype_list(list) {
            Some(dtypes) => Ok(dtypes.into_iter().map(Scalar::Text).collect()),
            None => Err(part("types", list)),
        },
        ("AttrConstraint", [_, values]) => {
            names.scalars(values).ok_or_else(|| part("values", values))
        }
        (other, _) => Err(part("call", &[other, "(...)"])),
    }
}

fn string<'a>(role: &str, tokens: &[&'a str], names: Names<'a>) -> Result<Name, String> {
    names.string(tokens).ok_or_else(|| part(role, tokens))
}

/// Names a part of a registration in a warning.
fn part(role: &str, tokens: &[&str]) -> String {
    format!("the {role} `{}`", tokens.concat())
}
