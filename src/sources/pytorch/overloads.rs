//! The dispatcher's ops, such as `aten::add.Tensor`. It knows their devices, but never dtypes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::devices::TorchDevice;
use crate::artifact::{Kernel, Name, Op, Status};
use crate::text::{distinct, listed};

const OWN_NAMESPACE: &str = "aten";

/// What comes before a device's key in that of each other kind of tensor.
const LAYOUTS: [(&str, &str); 5] = [
    ("Sparse", "sparse"),
    ("SparseCsr", "sparse"),
    ("Quantized", "quantized"),
    ("NestedTensor", "nested"),
    ("Mkldnn", "oneDNN"),
];

const COMPOSITE_KEYS: [&str; 3] = [
    "CompositeImplicitAutograd",
    "CompositeExplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
];

/// One op's dispatch keys.
#[derive(Deserialize)]
pub struct Overload {
    registered: BTreeSet<Name>,
    /// Those in `native_functions.yaml`, which has the devices that this build lacks.
    #[serde(default)]
    declared: BTreeSet<Name>,
    /// The `out=` op that does its work. Such an op looks like a composite, and is none.
    delegate: Option<Name>,
}

/// Every op, by its id.
pub struct Dispatcher {
    overloads: BTreeMap<Name, Overload>,
    /// The same without `--import`.
    bare: Option<BTreeMap<Name, Overload>>,
}

impl Overload {
    fn has(&self, key: &str) -> bool {
        self.registered.contains(key) || self.declared.contains(key)
    }

    /// Such a kernel may do all the work, on any device, or only pass it on.
    fn has_only_autograd(&self) -> bool {
        let mut keys = self.registered.iter();
        self.declared.is_empty() && keys.all(|key| key.starts_with("Autograd"))
    }
}

impl Dispatcher {
    /// `bare` is `None` if nothing was imported.
    pub fn new(
        overloads: BTreeMap<Name, Overload>,
        bare: Option<BTreeMap<Name, Overload>>,
    ) -> Self {
        Self { overloads, bare }
    }

    /// PyTorch's own ops, which are internal, and those that the imports define.
    pub fn ops(&self, devices: &[TorchDevice], only_loaded: bool) -> Vec<Op> {
        let is_covered: Vec<bool> = devices.iter().map(|each| self.covers(each)).collect();
        let mut ops = Vec::new();
        for (id, overload) in &self.overloads {
            let (namespace, name) = id.split_once("::").unwrap_or(("", id));
            let is_own = namespace == OWN_NAMESPACE;
            let is_wanted = if only_loaded {
                self.is_loaded(id, devices)
            } else {
                is_own || self.is_imported(id)
            };
            if !is_wanted {
                continue;
            }
            let mut kernels = Vec::new();
            for (device, &is_covered) in devices.iter().zip(&is_covered) {
                let is_listed = device.is_built || (is_own && is_covered);
                let is_known = is_listed && !overload.has_only_autograd();
                let kernel = self.kernel(overload, device);
                kernels.extend(kernel.or_else(|| without_kernel(device, is_known)));
            }
            ops.push(Op {
                name: name.into(),
                namespace: Some(namespace.into()),
                internal: is_own && !only_loaded,
                kernels,
                ..Op::default()
            });
        }
        ops
    }

    /// Whether the imports changed anything.
    pub fn has_loaded_ops(&self) -> bool {
        let mut overloads = self.overloads.iter();
        overloads.any(|(id, overload)| {
            let before = self.bare.as_ref().and_then(|bare| bare.get(id));
            before.is_none_or(|before| before.registered != overload.registered)
        })
    }

    fn is_imported(&self, id: &str) -> bool {
        self.bare
            .as_ref()
            .is_some_and(|bare| !bare.contains_key(id))
    }

    /// Whether the imports define the op, or give it a kernel for one of the devices.
    fn is_loaded(&self, id: &str, devices: &[TorchDevice]) -> bool {
        let Some(before) = self.bare.as_ref().and_then(|bare| bare.get(id)) else {
            return true;
        };
        let mut added = self.overloads[id].registered.difference(&before.registered);
        added.any(|key| devices.iter().any(|device| device.key == *key))
    }

    /// Whether the device's kernels are listed here. Those of XPU long lived in another project.
    fn covers(&self, device: &TorchDevice) -> bool {
        let count = |key: &str| self.overloads.values().filter(|each| each.has(key)).count();
        device.is_built || count(&device.key) * 4 > count("CPU")
    }

    /// Whether the op, or the one that does its work, has a kernel for the key.
    fn is_served(&self, overload: &Overload, key: &str) -> bool {
        let delegate = overload.delegate.as_ref();
        let delegate = delegate.and_then(|id| self.overloads.get(id));
        overload.has(key) || delegate.is_some_and(|delegate| delegate.has(key))
    }

    fn kernel(&self, overload: &Overload, device: &TorchDevice) -> Option<Kernel> {
        let is_composite = COMPOSITE_KEYS.iter().any(|key| overload.has(key));
        let mut note = None;
        let status = if self.is_served(overload, &device.key) {
            Status::Generic
        } else if is_composite && overload.delegate.is_none() {
            Status::Indirect
        } else {
            note = Some(other_layouts(overload, device)?);
            Status::Conditional
        };
        Some(Kernel {
            device: device.id.clone(),
            status,
            note,
            ..Kernel::default()
        })
    }

    /// One of `ids` that has no kernel on the device, and is not just the CPU's own way.
    pub fn first_missing<'a>(&self, ids: &'a [Name], device: &TorchDevice) -> Option<&'a Name> {
        let missing = ids.iter().find(|id| {
            self.overloads.get(*id).is_some_and(|overload| {
                let status = self.kernel(overload, device).map(|kernel| kernel.status);
                self.is_served(overload, "CUDA")
                    && status.is_none_or(|it| it == Status::Conditional)
            })
        });
        missing.filter(|_| self.covers(device))
    }

    /// The `out=` op that does the work of `id`.
    pub fn delegate(&self, id: &str) -> Option<&Name> {
        self.overloads.get(id)?.delegate.as_ref()
    }
}

/// "Only for sparse or nested tensors."
fn other_layouts(overload: &Overload, device: &TorchDevice) -> Option<Name> {
    let served = LAYOUTS
        .iter()
        .filter(|(prefix, _)| overload.has(&format!("{prefix}{}", device.key)));
    let layouts = distinct(served.map(|(_, layout)| layout));
    (!layouts.is_empty()).then(|| format!("Only for {} tensors.", listed(layouts, "or")).into())
}

/// What to say where no kernel is listed, if that is more than a plain no.
fn without_kernel(device: &TorchDevice, is_known: bool) -> Option<Kernel> {
    let note =
        "It has no kernel, and goes to the back end’s fall-back, which may run it on the CPU.";
    let kernel = Kernel {
        device: device.id.clone(),
        status: if is_known {
            Status::No
        } else {
            Status::Unknown
        },
        note: device.has_fallback.then(|| note.into()),
        ..Kernel::default()
    };
    (!is_known || device.has_fallback).then_some(kernel)
}
