//! An op's definition, in the artifact's terms.

use super::registry::{Argument, Attr, OpDef, Registration};
use crate::artifact::{Map, Name, Op, Param, Scalar, dtype};
use crate::text::distinct;

/// The op, with no kernels yet.
pub fn from_def(def: &OpDef) -> Op {
    let mut op = Op {
        name: def.name.clone(),
        description: def.summary.clone(),
        internal: !def.public || def.name.starts_with('_'),
        inputs: arguments(&def.inputs),
        outputs: arguments(&def.outputs),
        ..Op::default()
    };
    for attr in &def.attrs {
        if attr.is_type() {
            op.params.push(param(attr));
        } else {
            let default = attr.first_default().filter(|_| attr.is_scalar());
            op.attrs.0.push((attr.name.clone(), default.cloned()));
        }
    }
    op
}

fn arguments(arguments: &[Argument]) -> Map<Name> {
    arguments
        .iter()
        .map(|argument| (argument.name.clone(), argument.dtype.clone()))
        .collect()
}

fn param(attr: &Attr) -> Param {
    let mut types = distinct(attr.allowed.iter().map(Scalar::text));
    dtype::sort(&mut types);
    let list = attr.kind != "type";
    let default = attr.first_default().map(Scalar::text);
    Param {
        name: attr.name.clone(),
        default: default.filter(|default| !list && is_usable_default(default, &types)),
        types: (!types.is_empty()).then_some(types),
        list,
    }
}

/// Some definitions have `DT_INVALID` as their default, which arrives as its number.
fn is_usable_default(default: &Name, allowed: &[Name]) -> bool {
    default.parse::<u32>().is_err() && (allowed.is_empty() || allowed.contains(default))
}

/// What the registrations alone show of an op: the params that they constrain.
pub fn from_registrations(name: &Name, registrations: &[&Registration], dtypes: &[Name]) -> Op {
    let mut op = Op {
        name: name.clone(),
        internal: name.starts_with('_'),
        partial: true,
        ..Op::default()
    };
    for registration in registrations {
        for (name, values) in &registration.constraints {
            let is_param = values.iter().all(|value| dtypes.contains(&value.text()));
            if is_param && op.param(name).is_none() {
                op.params.push(Param {
                    name: name.clone(),
                    ..Param::default()
                });
            }
        }
    }
    op
}
