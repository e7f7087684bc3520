//! A schema and its registered kernels, in the artifact's terms.

use std::collections::BTreeMap;

use super::registry::{
    Argument, KernelDef, Registry, Schema, device_id, dtype_name, sorted_dtypes,
};
use crate::artifact::{Artifact, Kernel, Name, Op, Opsets, Param, Status};
use crate::sources::kernels;

/// One definition of an op, with its registered kernels.
pub struct SchemaEntry<'a> {
    pub schema: &'a Schema,
    pub opsets: Opsets,
    pub op: Op,
}

/// `None` for a definition that no model can use.
pub fn entry<'a>(
    registry: &'a Registry,
    index: usize,
    newest: &BTreeMap<&str, u32>,
    artifact: &Artifact,
) -> Option<SchemaEntry<'a>> {
    let schema = &registry.schemas[index];
    let next = registry
        .schemas
        .get(index + 1)
        .filter(|next| (&next.domain, &next.name) == (&schema.domain, &schema.name));
    let opsets = Opsets {
        from: schema.since,
        to: next
            .map_or(u32::MAX, |next| next.since.saturating_sub(1))
            .min(newest[schema.domain.as_str()]),
    };
    if schema.deprecated || opsets.from > opsets.to {
        return None;
    }
    let is_used = |name: &Name| {
        schema
            .inputs
            .iter()
            .chain(&schema.outputs)
            .any(|argument| argument.type_name == *name)
    };
    let params = schema
        .params
        .iter()
        .filter(|(name, types)| is_used(name) && !types.is_empty());
    let params: Vec<Param> = params
        .map(|(name, types)| Param {
            name: name.clone(),
            types: Some(sorted_dtypes(types)),
            ..Param::default()
        })
        .collect();
    let arguments = |arguments: &[Argument]| {
        let unique = arguments.iter().enumerate().filter(|(at, argument)| {
            arguments[..*at]
                .iter()
                .all(|earlier| earlier.name != argument.name)
        });
        let shown = |type_name: &Name| {
            if type_name.contains('(') {
                dtype_name(type_name)
            } else {
                type_name.clone()
            }
        };
        unique
            .map(|(_, argument)| (argument.name.clone(), shown(&argument.type_name)))
            .collect()
    };
    let mut op = Op {
        name: schema.name.clone(),
        namespace: Some(schema.domain.clone()).filter(|domain| !domain.is_empty()),
        opsets: Some(opsets),
        // These domains hold the forms that the optimizer rewrites ops into.
        internal: schema.domain.contains(".internal.") || schema.domain.ends_with(".nchwc"),
        inputs: arguments(&schema.inputs),
        outputs: arguments(&schema.outputs),
        params,
        ..Op::default()
    };
    for device in &artifact.devices {
        let own = registry
            .kernels
            .iter()
            .filter(|def| def.serves(schema) && device_id(&def.provider) == device.id);
        op.kernels.extend(kernels::merge(
            own.filter_map(|def| kernel(def, schema, &op.params))
                .collect(),
            &op.params,
            &artifact.dtypes,
        ));
        // No model is loaded there, and an op with a body may run without a kernel.
        if device.id != "CPU" && device.complete && schema.has_body != Some(false) {
            op.kernels.push(Kernel {
                device: device.id.clone(),
                status: Status::Unknown,
                ..Kernel::default()
            });
        }
    }
    Some(SchemaEntry { schema, opsets, op })
}

fn kernel(def: &KernelDef, schema: &Schema, params: &[Param]) -> Option<Kernel> {
    let mut kernel = Kernel {
        device: device_id(&def.provider),
        ..Kernel::default()
    };
    for (key, types) in &def.types {
        // A constraint may name an argument in place of its param.
        let argument = schema
            .inputs
            .iter()
            .chain(&schema.outputs)
            .find(|argument| argument.name == *key);
        let named = |name: &Name| params.iter().find(|param| param.name == *name);
        if let Some(param) = named(key)
            .or_else(|| named(&argument?.type_name))
            .filter(|param| kernel.types.get(&param.name).is_none())
        {
            kernel.types.0.push((
                param.name.clone(),
                Some(sorted_dtypes(types)).filter(|types| !types.is_empty())?,
            ));
        }
    }
    Some(kernel)
}
