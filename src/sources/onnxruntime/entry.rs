//! A schema and its registered kernels, in the artifact's terms.

use super::registry::{KernelDef, Schema, SchemaArgument, device_id, dtype_name, sorted_dtypes};
use crate::artifact::{Artifact, Kernel, Map, Name, Op, Opsets, Param, Status};
use crate::sources::kernels::merge;

/// One definition of an op, with its registered kernels.
pub struct SchemaEntry<'a> {
    pub schema: &'a Schema,
    pub opsets: Opsets,
    pub op: Op,
}

impl<'a> SchemaEntry<'a> {
    /// Gives the op those of `defs` that serve it, on each of the artifact's devices.
    pub fn new(
        schema: &'a Schema,
        opsets: Opsets,
        defs: &[KernelDef],
        artifact: &Artifact,
    ) -> Self {
        let mut op = definition(schema, opsets);
        for device in &artifact.devices {
            let registered = defs
                .iter()
                .filter(|def| def.serves(schema) && device_id(&def.provider) == device.id)
                .filter_map(|def| kernel(def, schema, &op))
                .collect();
            op.kernels
                .extend(merge(registered, &op.params, &artifact.dtypes));

            // No model is loaded there, and an op with a body may run without a kernel.
            if device.id != "CPU" && device.complete && schema.has_body != Some(false) {
                op.kernels.push(Kernel {
                    device: device.id.clone(),
                    status: Status::Unknown,
                    ..Kernel::default()
                });
            }
        }
        Self { schema, opsets, op }
    }
}

/// The op, with no kernels yet.
fn definition(schema: &Schema, opsets: Opsets) -> Op {
    Op {
        name: schema.name.clone(),
        namespace: Some(schema.domain.clone()).filter(|domain| !domain.is_empty()),
        url: documentation(schema),
        opsets: Some(opsets),
        // These domains hold the forms that the optimizer rewrites ops into.
        internal: schema.domain.contains(".internal.") || schema.domain.ends_with(".nchwc"),
        params: params(schema),
        attrs: schema
            .attrs
            .iter()
            .map(|(name, attr)| (name.clone(), attr.default.clone()))
            .collect(),
        inputs: arguments(&schema.inputs),
        outputs: arguments(&schema.outputs),
        ..Op::default()
    }
}

/// ONNX's page for an op that the `onnx` package knows. It has all of the op's versions.
fn documentation(schema: &Schema) -> Option<String> {
    let domain = schema.domain.replace('.', "");
    let url = format!(
        "https://onnx.ai/onnx/operators/onnx_{domain}_{}.html",
        schema.name
    );
    schema.has_body.is_some().then_some(url)
}

/// The type params that some argument has.
fn params(schema: &Schema) -> Vec<Param> {
    let mut params = Vec::new();
    for (name, types) in &schema.params {
        let is_used = schema
            .arguments()
            .any(|argument| argument.type_name == *name);
        if is_used && !types.is_empty() {
            params.push(Param {
                name: name.clone(),
                types: Some(sorted_dtypes(types)),
                ..Param::default()
            });
        }
    }
    params
}

/// Each argument's param or dtype. Where a schema repeats a name, the first counts.
fn arguments(arguments: &[SchemaArgument]) -> Map<Name> {
    let mut types = Map::default();
    for argument in arguments {
        if types.get(&argument.name).is_some() {
            continue;
        }
        let type_name = if argument.type_name.contains('(') {
            dtype_name(&argument.type_name)
        } else {
            argument.type_name.clone()
        };
        types.0.push((argument.name.clone(), type_name));
    }
    types
}

/// `None` for a kernel that allows no dtype for some param.
fn kernel(def: &KernelDef, schema: &Schema, op: &Op) -> Option<Kernel> {
    let mut types = Map::default();
    for (key, spellings) in &def.types {
        let Some(param) = constrained_param(key, schema, op) else {
            continue;
        };
        if types.get(&param.name).is_some() {
            continue;
        }
        if spellings.is_empty() {
            return None;
        }
        types.0.push((param.name.clone(), sorted_dtypes(spellings)));
    }
    Some(Kernel {
        device: device_id(&def.provider),
        types,
        ..Kernel::default()
    })
}

/// A constraint may name an argument in place of its param.
fn constrained_param<'a>(key: &Name, schema: &Schema, op: &'a Op) -> Option<&'a Param> {
    op.param(key).or_else(|| {
        let argument = schema.arguments().find(|argument| argument.name == *key)?;
        op.param(&argument.type_name)
    })
}
