//! ONNX Runtime: one entry for each op and range of opsets, one device for each execution provider.

mod model;
mod probe;
mod registry;

use std::collections::BTreeMap;

use serde_json::json;

use self::registry::{Argument, KernelDef, Registry, Schema, device_id, dtype_name};
use super::python::{Python, Script};
use super::{Exported, Options, kernels, step};
use crate::artifact::{Artifact, Device, Kernel, Name, Op, Opsets, Param, Source, Status, dtype};
use crate::diagnostic::Result;
use crate::text::{counted, distinct};

const SCRIPT: Script = Script {
    framework: "ONNX Runtime",
    source: include_str!("ask_onnxruntime.py"),
    packages: "onnxruntime onnx",
    crash_help: "a GPU wheel crashes if it cannot load its providers' libraries, such as CUDA and cuDNN: put them on the library path",
};

/// What the wheel calls the empty domain elsewhere.
const DEFAULT_DOMAIN: &str = "ai.onnx";

/// One definition of an op, with its registered kernels.
struct SchemaEntry<'a> {
    schema: &'a Schema,
    opsets: Opsets,
    op: Op,
}

pub fn export(options: &Options) -> Result<Exported> {
    let python = Python::new(&SCRIPT, &options.python, json!({}))?;
    step(
        "Loading",
        &format!("ONNX Runtime in {}", options.python.display()),
    );
    let mut worker = python.start()?;
    let mut registry: Registry = worker.call("registry", &json!({}))?;
    step(
        "Read",
        &format!(
            "{} and {} of ONNX Runtime {}",
            counted(registry.schemas.len(), "schema"),
            counted(registry.kernels.len(), "kernel"),
            registry.version
        ),
    );
    registry
        .schemas
        .sort_by(|a, b| (&a.domain, &a.name, a.since).cmp(&(&b.domain, &b.name, b.since)));

    let mut newest: BTreeMap<&str, u32> = BTreeMap::new();
    for schema in &registry.schemas {
        newest
            .entry(&schema.domain)
            .and_modify(|opset| *opset = schema.since.max(*opset))
            .or_insert(schema.since);
    }
    if let Some(opset) = newest.get_mut("") {
        *opset = probe::newest_loadable_opset(&mut worker, *opset)?;
    }

    let devices = devices(&registry);
    let accelerator = devices
        .iter()
        .find(|device| device.id != "CPU" && !device.hidden)
        .map_or("CPU", |device| &device.id);
    let build = options.build.clone().unwrap_or_else(|| accelerator.into());
    let source = Source {
        framework: SCRIPT.framework.into(),
        version: registry.version.clone(),
        build: Some(build),
        ..Source::default()
    };
    let mut artifact = Artifact {
        default_namespace: Some(DEFAULT_DOMAIN.into()),
        dtypes: all_dtypes(&registry),
        ..Artifact::new(source, devices)
    };
    let entries: Vec<SchemaEntry> = (0..registry.schemas.len())
        .filter_map(|index| entry(&registry, index, &newest, &artifact))
        .collect();

    let remarks = if options.probe {
        Vec::from_iter(probe::probe(
            &python,
            worker,
            &mut artifact,
            &entries,
            newest.get("").copied().unwrap_or(1),
        )?)
    } else {
        artifact.ops = entries
            .iter()
            .map(|entry| probe::with_evidence(entry, entry.opsets, &[], &artifact.dtypes))
            .collect();
        Vec::new()
    };
    Ok(Exported {
        artifact: kernels::prune(artifact)?,
        remarks,
    })
}

fn devices(registry: &Registry) -> Vec<Device> {
    let mut providers = distinct(
        registry
            .providers
            .iter()
            .chain(registry.kernels.iter().map(|kernel| &kernel.provider)),
    );
    providers.sort_by_key(|provider| (device_id(provider) != "CPU", *provider));
    let device = |provider: &Name| {
        let mut own = registry
            .kernels
            .iter()
            .filter(|kernel| kernel.provider == *provider)
            .peekable();
        let hidden = own.peek().is_none();
        // A provider that compiles whole graphs registers kernels only for copying.
        Device {
            hidden,
            complete: own.any(|kernel| !kernel.op.starts_with("Memcpy")),
            ..Device::new(device_id(provider))
        }
    };
    providers.into_iter().map(device).collect()
}

fn all_dtypes(registry: &Registry) -> Vec<Name> {
    let allowed = registry
        .schemas
        .iter()
        .flat_map(|schema| &schema.params)
        .flat_map(|(_, types)| types);
    sorted_dtypes(
        allowed.chain(
            registry
                .kernels
                .iter()
                .flat_map(|kernel| kernel.types.values().flatten()),
        ),
    )
}

fn sorted_dtypes<'a>(spellings: impl IntoIterator<Item = &'a Name>) -> Vec<Name> {
    let mut dtypes: Vec<Name> = spellings
        .into_iter()
        .map(|spelling| dtype_name(spelling))
        .collect();
    dtype::sort(&mut dtypes);
    dtypes.dedup();
    dtypes
}

/// `None` for a definition that no model can use.
fn entry<'a>(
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
