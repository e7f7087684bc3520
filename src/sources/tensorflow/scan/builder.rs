//! Reads the arguments of `REGISTER_KERNEL_BUILDER`.

use super::names::Names;
use super::tokens::{MethodCall, chain, group};
use crate::artifact::{Name, Scalar};
use crate::sources::tensorflow::registry::Registration;

/// What could not be resolved, and the op if that was.
pub type Failure = (String, Option<Name>);

/// `tokens` are `Name("Op").Device(...)..., Class`.
pub fn registration<'a>(tokens: &[&'a str], names: &Names<'a>) -> Result<Registration, Failure> {
    let start = tokens
        .iter()
        .position(|&token| token == "(")
        .filter(|&at| tokens[..at].last() == Some(&"Name"));
    let (name, rest) = start.and_then(|at| group(&tokens[at..])).ok_or_else(|| {
        (
            "a registration that does not start with `Name(...)`".to_owned(),
            None,
        )
    })?;
    let op = names
        .string(name)
        .ok_or_else(|| (format!("the op name `{}`", name.concat()), None))?;
    let (calls, class) = chain(rest);
    let fail = |what: String| (what, Some(op.clone()));
    let [",", class @ ..] = class else {
        return Err(fail(format!("the registration of `{op}`")));
    };
    let mut registration = Registration {
        op: op.clone(),
        class: class.concat(),
        ..Registration::default()
    };
    calls
        .iter()
        .try_for_each(|call| apply(&mut registration, call, names))
        .map_err(fail)?;
    if registration.device.is_empty() {
        Err(fail(format!("the device of `{op}`")))
    } else {
        Ok(registration)
    }
}

fn apply<'a>(
    registration: &mut Registration,
    call: &MethodCall<'_, 'a>,
    names: &Names<'a>,
) -> Result<(), String> {
    let unknown = |what: &str, tokens: &[&str]| format!("the {what} `{}`", tokens.concat());
    let string =
        |what: &str, tokens: &[&'a str]| names.string(tokens).ok_or_else(|| unknown(what, tokens));
    match (call.name, &call.arguments[..]) {
        ("Device", [device]) => registration.device = string("device", device)?,
        ("Label", [label]) => registration.label = string("label", label)?,
        ("HostMemory", [argument]) => registration.host_memory.push(string("argument", argument)?),
        ("Priority", [priority]) => {
            registration.priority = priority
                .concat()
                .parse()
                .map_err(|_| unknown("priority", priority))?
        }
        ("TypeConstraint", [attr]) => {
            let dtype = names
                .dtype(call.template)
                .ok_or_else(|| unknown("type", call.template))?;
            registration
                .constraints
                .push((string("attribute", attr)?, vec![Scalar::Text(dtype)]));
        }
        ("TypeConstraint", [attr, list]) => {
            let dtypes = names
                .dtype_list(list)
                .ok_or_else(|| unknown("types", list))?;
            registration.constraints.push((
                string("attribute", attr)?,
                dtypes.into_iter().map(Scalar::Text).collect(),
            ));
        }
        ("AttrConstraint", [attr, values]) => {
            registration.constraints.push((
                string("attribute", attr)?,
                names
                    .scalars(values)
                    .ok_or_else(|| unknown("values", values))?,
            ));
        }
        (other, _) => return Err(unknown("call", &[other, "(...)"])),
    }
    Ok(())
}
