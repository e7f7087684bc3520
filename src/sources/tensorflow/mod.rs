//! TensorFlow: from an installed wheel, or from C++ sources.

mod definition;
mod devices;
mod functions;
mod host_memory;
mod lower;
mod probe;
mod registry;
pub mod scan;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use self::devices::{PLUMBING, devices};
use self::lower::{Defined, unreachable_remark};
use self::registry::{OpDef, Registration};
use super::exported::Exported;
use super::kernels;
use super::options::Options;
use super::progress::step;
use super::python::{Python, Script};
use crate::artifact::{Artifact, Device, Name, Source, dtype};
use crate::diagnostic::{Diagnostic, Result};
use crate::text::counted;

const SCRIPT: Script = Script {
    framework: "TensorFlow",
    source: include_str!("ask_tensorflow.py"),
    packages: "tensorflow",
    crash_help: "check that `import tensorflow` works there, and that any `--load` library was built for this TensorFlow",
};

#[derive(Deserialize)]
struct Wheel {
    version: Name,
    build_flags: Vec<Name>,
    dtypes: Vec<Name>,
    /// The devices that this machine has.
    present_devices: Vec<Name>,
    /// The devices that gained kernels from `--load`.
    loaded_devices: Vec<Name>,
    ops: Vec<OpDef>,
    kernels: Vec<Registration>,
}

/// Asks the installed TensorFlow, after loading custom-op `libraries`, and traces the examples in `functions`.
pub fn export(
    options: &Options,
    libraries: &[PathBuf],
    functions: Option<&Path>,
) -> Result<Exported> {
    let existing = |path: &Path| {
        path.canonicalize()
            .map_err(|error| Diagnostic::io("read", path, &error))
    };
    let libraries = libraries
        .iter()
        .map(|path| existing(path).map(|path| path.display().to_string()))
        .collect::<Result<Vec<_>>>()?;
    functions.map(existing).transpose()?;
    let python = Python::new(&SCRIPT, &options.python, json!({ "libraries": libraries }))?;
    step(
        "Loading",
        &format!("TensorFlow in {}", options.python.display()),
    );
    let mut worker = python.start()?;
    let mut wheel: Wheel = worker.call("registry", &json!({}))?;
    step(
        "Read",
        &format!(
            "{} and {} of TensorFlow {}",
            counted(wheel.ops.len(), "op"),
            counted(wheel.kernels.len(), "kernel"),
            wheel.version
        ),
    );

    wheel.ops.sort_by(|a, b| a.name.cmp(&b.name));
    dtype::sort(&mut wheel.dtypes);
    let build = options
        .build
        .clone()
        .unwrap_or_else(|| wheel.accelerator().unwrap_or("CPU").into());
    let source = Source {
        framework: SCRIPT.framework.into(),
        version: wheel.version.clone(),
        build: Some(build),
        ..Source::default()
    };
    let mut artifact = Artifact {
        dtypes: wheel.dtypes.clone(),
        ..Artifact::new(source, wheel.devices())
    };
    let definitions = wheel.ops.iter().map(|def| Defined {
        op: definition::from_def(def),
        def: Some(def),
    });
    lower::lower(&mut artifact, definitions.collect(), &wheel.kernels);

    let mut remarks = Vec::from_iter(unreachable_remark(&artifact));
    if let Some(path) = functions {
        artifact.functions = functions::trace(&mut worker, path, &artifact, &wheel.ops)?;
    }
    if options.probe {
        remarks.extend(probe::probe(
            &python,
            worker,
            &mut artifact,
            &wheel.ops,
            &wheel.present_devices,
        )?);
    }
    Ok(Exported {
        artifact: kernels::prune(artifact)?,
        remarks,
    })
}

impl Wheel {
    fn accelerator(&self) -> Option<&'static str> {
        let builds = [("is_cuda_build", "CUDA"), ("is_rocm_build", "ROCm")];
        builds
            .into_iter()
            .find(|(flag, _)| self.build_flags.iter().any(|set| set == flag))
            .map(|(_, name)| name)
    }

    fn devices(&self) -> Vec<Device> {
        // A CPU build still lists hundreds of GPU kernels.
        let is_stray = |id: &Name| {
            (PLUMBING.contains(&id.as_str())
                || (id.contains("GPU") && self.accelerator().is_none()))
                && !self.present_devices.contains(id)
        };
        let ids = self
            .kernels
            .iter()
            .map(|kernel| &kernel.device)
            .filter(|id| !is_stray(id) || self.loaded_devices.contains(id));
        devices(ids)
            .into_iter()
            .map(|device| Device {
                complete: !is_stray(&device.id),
                ..device
            })
            .collect()
    }
}
