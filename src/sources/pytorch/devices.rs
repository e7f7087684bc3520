//! The devices of an export, and how far PyTorch's tests speak for each.

use serde::Deserialize;
use serde_json::json;

use crate::artifact::{Device, Name};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::worker::Worker;
use crate::text::quoted_list;

/// The devices for which PyTorch declares dtypes, as it spells them.
pub const DECLARED_DEVICES: [&str; 4] = ["cpu", "cuda", "mps", "xpu"];

/// What the installed PyTorch says of itself.
#[derive(Deserialize)]
pub struct TorchBuild {
    version: String,
    is_rocm: bool,
    /// Those of PyTorch's own devices whose kernels it has.
    built: Vec<Name>,
    present: Vec<PresentDevice>,
    /// Those of its modules that only `--import` brought in.
    pub drawn_in: Vec<String>,
}

#[derive(Deserialize)]
struct PresentDevice {
    name: Name,
    key: Name,
    has_fallback: bool,
}

/// One column.
pub struct TorchDevice {
    /// As in `torch.device`.
    pub name: Name,
    /// As in the artifact.
    pub id: Name,
    /// As in the dispatcher, where that of a renamed back end stays `PrivateUse1`.
    pub key: Name,
    /// Whether the dispatcher has its kernels.
    pub is_built: bool,
    pub is_present: bool,
    /// Whether something is registered for the ops that have no kernel.
    pub has_fallback: bool,
}

impl TorchBuild {
    /// Fails unless all the devices that were `asked` for are present.
    pub fn read(worker: &mut Worker, asked: &[String]) -> Result<Self> {
        let asked: Vec<String> = asked
            .iter()
            .map(|name| name.trim().to_lowercase())
            .collect();
        if let Some((kind, _)) = asked.iter().find_map(|name| name.split_once(':')) {
            let problem = Diagnostic::error("`--device` takes a kind of device, without a number");
            return Err(problem.help(format!("write `--device {kind}`")));
        }
        let build: Self = worker.call("build", &json!({ "devices": asked }))?;
        match asked.iter().find(|name| build.present(name).is_none()) {
            Some(absent) => Err(build.absent_device(absent)),
            None => Ok(build),
        }
    }

    fn absent_device(&self, name: &str) -> Diagnostic {
        let present = quoted_list(self.present.iter().map(|device| &device.name), "and");
        let advice = if DECLARED_DEVICES.contains(&name) {
            "leave `--device` out, and its column follows PyTorch's declarations"
        } else {
            "name the kind of device, such as `npu`, and pass `--import` for its back end"
        };
        Diagnostic::error(format!("PyTorch cannot get data to `{name}` and back"))
            .help(format!("here it can run on {present}"))
            .help(advice)
    }

    fn present(&self, name: &str) -> Option<&PresentDevice> {
        self.present.iter().find(|device| device.name == name)
    }

    /// The version without what only names the build, as `+cu130` does.
    pub fn release(&self) -> &str {
        match self.version.split_once('+') {
            Some((release, local)) if !local.starts_with("git") => release,
            _ => &self.version,
        }
    }

    /// What it was built for.
    pub fn label(&self) -> &'static str {
        match self.built.last().map(Name::as_str) {
            _ if self.is_rocm => "ROCm",
            Some("cuda") => "CUDA",
            Some("mps") => "MPS",
            Some("xpu") => "XPU",
            _ => "CPU",
        }
    }

    /// PyTorch's own devices, and then the others that are present.
    pub fn devices(&self) -> Vec<TorchDevice> {
        let present = self.present.iter().map(|device| device.name.as_str());
        let others = present.filter(|name| !DECLARED_DEVICES.contains(name));
        let names = DECLARED_DEVICES.into_iter().chain(others);
        names.map(|name| self.device(name)).collect()
    }

    fn device(&self, name: &str) -> TorchDevice {
        let present = self.present(name);
        let id: Name = name.to_uppercase().into();
        TorchDevice {
            name: name.into(),
            key: present.map_or(id.clone(), |device| device.key.clone()),
            id,
            is_built: present.is_some() || self.built.iter().any(|built| built == name),
            is_present: present.is_some(),
            has_fallback: present.is_some_and(|device| device.has_fallback),
        }
    }
}

impl TorchDevice {
    /// The device in the artifact.
    pub fn column(&self) -> Device {
        // `pt_opinfo.py` makes the declarations believe this.
        let assumes = match self.name.as_str() {
            "cuda" => Some("compute capability 9.0".into()),
            "mps" => Some("macOS 15 on an M2 or later".into()),
            _ => None,
        };
        Device {
            assumes,
            ..Device::new(self.id.clone())
        }
    }

    /// The device whose dtypes it takes where it has no list of its own.
    pub fn parent(&self) -> &'static str {
        if self.name == "xpu" { "cuda" } else { "cpu" }
    }

    /// Whether PyTorch's tests run it with an inherited list, and record what fails.
    pub fn is_held_to_inherited_dtypes(&self) -> bool {
        self.name != "xpu"
    }

    /// Whether it cannot hold such a tensor at all.
    pub fn lacks(&self, dtype: &str) -> bool {
        self.name == "mps" && matches!(dtype, "float64" | "complex128")
    }
}
