//! ONNX Runtime: one entry for each op and range of opsets, one device for each execution provider.

mod entry;
mod model;
mod probe;
mod registry;

use std::collections::BTreeMap;

use serde_json::json;

use self::entry::{SchemaEntry, entry};
use self::registry::{Registry, device_id, sorted_dtypes};
use super::exported::Exported;
use super::kernels;
use super::options::Options;
use super::progress::step;
use super::python::{Python, Script};
use crate::artifact::{Artifact, Device, Name, Source};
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
