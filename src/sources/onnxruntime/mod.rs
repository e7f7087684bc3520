//! ONNX Runtime: an entry for each op and range of opsets, a device for each execution provider.

mod calls;
mod cases;
mod entry;
mod model;
mod probe;
mod registry;

use std::collections::BTreeMap;

use serde_json::json;

use self::entry::SchemaEntry;
use self::probe::OnnxProber;
use self::registry::{Registry, Schema, device_id, sorted_dtypes};
use super::exported::Exported;
use super::kernels;
use super::options::Options;
use super::progress::step;
use super::python::Python;
use super::subset::Subset;
use super::worker::{Script, Worker};
use crate::artifact::{Artifact, Device, Name, Opsets};
use crate::diagnostic::Result;
use crate::text::{counted, distinct};

const SCRIPT: Script = Script {
    framework: "ONNX Runtime",
    source: include_str!("ask_onnxruntime.py"),
    modules: &[
        ("ort_cases.py", include_str!("ort_cases.py")),
        ("ort_run.py", include_str!("ort_run.py")),
    ],
    packages: "onnxruntime onnx",
    crash_help: "a GPU wheel crashes if it cannot load its providers' libraries, \
                 such as CUDA and cuDNN: put them on the library path",
};

/// What the wheel calls the empty domain elsewhere.
const DEFAULT_DOMAIN: &str = "ai.onnx";

/// The newest opset that a model may use, for each domain.
type NewestOpsets<'a> = BTreeMap<&'a str, u32>;

/// Asks the installed ONNX Runtime.
pub fn export(options: &Options) -> Result<Exported> {
    let python = Python::new(&SCRIPT, &options.python, json!({}))?;
    let program = options.python.display();
    step("Loading", &format!("ONNX Runtime in {program}"));
    let mut worker = python.start()?;
    let registry = read_registry(&mut worker)?;
    let newest = newest_opsets(&registry, &mut worker)?;

    let mut artifact = empty_artifact(&registry, options);
    let mut entries = entries(&registry, &newest, &artifact);
    let ids = entries.iter().map(|entry| artifact.id_of(&entry.op));
    let subset = Subset::choose(ids.collect(), &options.only)?;
    entries.retain(|entry| subset.has(&artifact.id_of(&entry.op)));
    let mut remarks = Vec::new();
    if options.probe {
        let default_opset = newest.get("").copied().unwrap_or(1);
        let prober = OnnxProber {
            python: &python,
            default_opset,
            is_verbose: options.verbose,
        };
        remarks = prober.probe(worker, &mut artifact, &entries)?;
    } else {
        for entry in &entries {
            let op = probe::unprobed(entry);
            artifact.ops.push(op);
        }
    }
    Ok(Exported {
        artifact: kernels::prune(artifact)?,
        remarks,
    })
}

/// The registry, with each op's schemas next to each other, oldest first.
fn read_registry(worker: &mut Worker) -> Result<Registry> {
    let mut registry: Registry = worker.call("registry", &json!({}))?;
    let schemas = counted(registry.schemas.len(), "schema");
    let kernels = counted(registry.kernels.len(), "kernel");
    let version = &registry.version;
    step(
        "Read",
        &format!("{schemas} and {kernels} of ONNX Runtime {version}"),
    );
    registry
        .schemas
        .sort_by_key(|schema| (schema.domain.clone(), schema.name.clone(), schema.since));
    Ok(registry)
}

fn newest_opsets<'a>(registry: &'a Registry, worker: &mut Worker) -> Result<NewestOpsets<'a>> {
    let mut newest = NewestOpsets::new();
    for schema in &registry.schemas {
        let opset = newest.entry(&schema.domain).or_default();
        *opset = schema.since.max(*opset);
    }
    if let Some(opset) = newest.get_mut("") {
        *opset = probe::newest_loadable_opset(worker, *opset)?;
    }
    Ok(newest)
}

/// The artifact with its devices and dtypes, but no ops yet.
fn empty_artifact(registry: &Registry, options: &Options) -> Artifact {
    let devices = devices(registry);
    let accelerator = devices
        .iter()
        .find(|device| device.id != "CPU" && !device.hidden);
    let built_for = accelerator.map_or("CPU", |device| &device.id);
    let source = options.source(SCRIPT.framework, &registry.version, built_for);
    Artifact {
        default_namespace: Some(DEFAULT_DOMAIN.into()),
        dtypes: all_dtypes(registry),
        ..Artifact::new(source, devices)
    }
}

/// A device for each provider, the CPU first.
fn devices(registry: &Registry) -> Vec<Device> {
    let with_kernels = registry.kernels.iter().map(|kernel| &kernel.provider);
    let mut providers = distinct(registry.providers.iter().chain(with_kernels));
    providers.sort_by_key(|provider| (device_id(provider) != "CPU", *provider));
    providers
        .into_iter()
        .map(|provider| device(provider, registry))
        .collect()
}

fn device(provider: &Name, registry: &Registry) -> Device {
    let kernels: Vec<_> = registry
        .kernels
        .iter()
        .filter(|kernel| kernel.provider == *provider)
        .collect();
    Device {
        hidden: kernels.is_empty(),
        // A provider that compiles whole graphs registers kernels only for copying.
        complete: kernels
            .iter()
            .any(|kernel| !kernel.op.starts_with("Memcpy")),
        // The runtime places there any node that another provider does not take.
        fallback: (device_id(provider) != "CPU").then(|| "CPU".into()),
        ..Device::new(device_id(provider))
    }
}

fn all_dtypes(registry: &Registry) -> Vec<Name> {
    let mut spellings: Vec<&Name> = Vec::new();
    for schema in &registry.schemas {
        spellings.extend(schema.params.iter().flat_map(|(_, types)| types));
    }
    for kernel in &registry.kernels {
        spellings.extend(kernel.types.values().flatten());
    }
    sorted_dtypes(spellings)
}

/// An entry for each schema that a model can use.
fn entries<'a>(
    registry: &'a Registry,
    newest: &NewestOpsets,
    artifact: &Artifact,
) -> Vec<SchemaEntry<'a>> {
    let mut entries = Vec::new();
    for history in registry.schemas.chunk_by(Schema::is_same_op) {
        for (index, schema) in history.iter().enumerate() {
            let mut opsets = Opsets {
                from: schema.since,
                to: newest[schema.domain.as_str()],
            };
            if let Some(next) = history.get(index + 1) {
                opsets.to = opsets.to.min(next.since.saturating_sub(1));
            }
            if !schema.deprecated && opsets.from <= opsets.to {
                entries.push(SchemaEntry::new(
                    schema,
                    opsets,
                    &registry.kernels,
                    artifact,
                ));
            }
        }
    }
    entries
}
