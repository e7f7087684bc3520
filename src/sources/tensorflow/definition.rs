//! An op's definition, in the artifact's terms.

use super::registry::{Argument, OpDef, Registration};
use crate::artifact::{Name, Op, Param, Scalar, dtype};
use crate::text::distinct;

/// The op, with no kernels yet.
pub fn from_def(def: &OpDef) -> Op {
    let params = def.attrs.iter().filter(|attr| attr.is_type()).map(|attr| {
        let mut types = distinct(attr.allowed.iter().map(Scalar::text));
        dtype::sort(&mut types);
        let list = attr.kind != "type";
        let default = attr.default.iter().flatten().map(Scalar::text).next();
        // Some definitions have `DT_INVALID` as their default.
        let default = default.filter(|default| {
            !list
                && default.parse::<u32>().is_err()
                && (types.is_empty() || types.contains(default))
        });
        Param {
            name: attr.name.clone(),
            types: (!types.is_empty()).then_some(types),
            list,
            default,
        }
    });
    let attrs = def
        .attrs
        .iter()
        .filter(|attr| matches!(attr.kind.as_str(), "string" | "int" | "bool"));
    let arguments = |arguments: &[Argument]| {
        arguments
            .iter()
            .map(|argument| (argument.name.clone(), argument.dtype.clone()))
            .collect()
    };
    Op {
        name: def.name.clone(),
        internal: !def.public || def.name.starts_with('_'),
        params: params.collect(),
        attrs: attrs
            .map(|attr| {
                (
                    attr.name.clone(),
                    attr.default.iter().flatten().next().cloned(),
                )
            })
            .collect(),
        inputs: arguments(&def.inputs),
        outputs: arguments(&def.outputs),
        ..Op::default()
    }
}

/// What the registrations alone show of an op: the params that they constrain.
pub fn from_registrations(name: &Name, registrations: &[&Registration], dtypes: &[Name]) -> Op {
    let constraints = registrations
        .iter()
        .flat_map(|registration| &registration.constraints);
    let names = distinct(
        constraints
            .filter(|(_, values)| values.iter().all(|value| dtypes.contains(&value.text())))
            .map(|(name, _)| name),
    );
    let params = names
        .into_iter()
        .map(|name| Param {
            name: name.clone(),
            ..Param::default()
        })
        .collect();
    Op {
        name: name.clone(),
        internal: name.starts_with('_'),
        partial: true,
        params,
        ..Op::default()
    }
}
