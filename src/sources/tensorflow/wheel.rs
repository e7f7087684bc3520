//! What an installed TensorFlow says about itself.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::json;

use super::definition;
use super::devices::{PLUMBING, devices};
use super::lower::{Defined, lower};
use super::registry::{OpDef, Registration, documentation, is_compiled};
use crate::artifact::{Artifact, Device, Name, Op, Source, dtype};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::progress::step;
use crate::sources::worker::Worker;
use crate::text::counted;

/// The answer to the script's `registry` call.
#[derive(Deserialize)]
pub struct Wheel {
    pub version: Name,
    build_flags: Vec<Name>,
    pub dtypes: Vec<Name>,
    /// The devices that this machine has.
    present_devices: Vec<Name>,
    /// The devices that gained kernels from `--load`.
    loaded_devices: Vec<Name>,
    /// The ops that `--load` defined or gave a kernel.
    loaded_ops: BTreeSet<Name>,
    pub ops: Vec<OpDef>,
    kernels: Vec<Registration>,
    /// By op, the names of the functions that are generated from it.
    #[serde(default)]
    aliases: BTreeMap<Name, Vec<Name>>,
    /// By op, the inputs that XLA must know when it compiles.
    #[serde(default)]
    constants: BTreeMap<Name, Vec<Name>>,
}

impl Wheel {
    /// Asks the worker, and sorts the ops and dtypes.
    pub fn read(worker: &mut Worker) -> Result<Self> {
        let mut wheel: Self = worker.call("registry", &json!({}))?;
        let ops = counted(wheel.ops.len(), "op");
        let kernels = counted(wheel.kernels.len(), "kernel");
        let version = &wheel.version;
        step(
            "Read",
            &format!("{ops} and {kernels} of TensorFlow {version}"),
        );
        wheel.ops.sort_by(|a, b| a.name.cmp(&b.name));
        dtype::sort(&mut wheel.dtypes);
        for index in 0..wheel.kernels.len() {
            wheel.kernels[index].constants = wheel.constants_of(&wheel.kernels[index]);
        }
        Ok(wheel)
    }

    /// In the order of the op's inputs.
    fn constants_of(&self, kernel: &Registration) -> Vec<Name> {
        let names = self.constants.get(&kernel.op);
        let Some(names) = names.filter(|_| is_compiled(&kernel.device)) else {
            return Vec::new();
        };
        let inputs = self.def(&kernel.op).into_iter().flat_map(|def| &def.inputs);
        let inputs = inputs.map(|input| input.name.clone());
        inputs.filter(|name| names.contains(name)).collect()
    }

    /// The GPU platform that it was built for, if any.
    pub fn accelerator(&self) -> Option<&'static str> {
        if self.build_flags.contains(&"is_cuda_build".into()) {
            Some("CUDA")
        } else if self.build_flags.contains(&"is_rocm_build".into()) {
            Some("ROCm")
        } else {
            None
        }
    }

    /// Whether this machine has the device, or the one that XLA compiles for under that name.
    pub fn can_run_on(&self, device: &str) -> bool {
        let compiled_for = device
            .strip_prefix("XLA_")
            .and_then(|rest| rest.strip_suffix("_JIT"));
        self.present_devices
            .contains(&compiled_for.unwrap_or(device).into())
    }

    /// The definition of an op. A kernel may be registered for an op that has none.
    pub fn def(&self, name: &Name) -> Option<&OpDef> {
        let index = self.ops.binary_search_by(|def| def.name.cmp(name)).ok()?;
        Some(&self.ops[index])
    }

    /// The ops that `--load` defined or gave a kernel. It is an error if there are none.
    pub fn loaded_ops(&self) -> Result<BTreeSet<Name>> {
        if self.loaded_ops.is_empty() {
            let problem = Diagnostic::error("the libraries of `--load` register no op or kernel");
            return Err(problem.help("name the library that has the `REGISTER_OP` lines"));
        }
        Ok(self.loaded_ops.clone())
    }

    /// What is registered.
    pub fn artifact(&self, source: Source) -> Artifact {
        let mut artifact = Artifact::new(source, self.devices());
        artifact.dtypes = self.dtypes.clone();
        let definitions = self.ops.iter().map(|def| Defined {
            op: self.op(def),
            def: Some(def),
        });
        lower(&mut artifact, definitions.collect(), &self.kernels);
        artifact
    }

    /// The op, with no kernels yet.
    fn op(&self, def: &OpDef) -> Op {
        let mut op = definition::from_def(def);
        if def.public && !def.custom {
            let raw = format!("tf.raw_ops.{}", def.name);
            op.url = Some(documentation(&raw));
            op.aliases = self.aliases.get(&def.name).cloned().unwrap_or_default();
            op.aliases.push(raw.into());
        }
        op
    }

    fn devices(&self) -> Vec<Device> {
        let registered = self.kernels.iter().map(|kernel| &kernel.device);
        let shown = registered.filter(|id| !self.is_stray(id) || self.loaded_devices.contains(id));
        let mut devices = devices(shown);
        for device in &mut devices {
            device.complete = !self.is_stray(&device.id);
        }
        devices
    }

    /// Whether the build has kernels for a device that it cannot really use.
    fn is_stray(&self, id: &Name) -> bool {
        if self.present_devices.contains(id) {
            return false;
        }
        // A CPU build still lists hundreds of GPU kernels.
        PLUMBING.contains(&id.as_str()) || (id.contains("GPU") && self.accelerator().is_none())
    }
}
