//! TensorFlow's devices, as columns.

use std::collections::BTreeSet;

use super::registry::{self, FALLBACK_DEVICE};
use crate::artifact::{Device, Name};

/// Devices that have a few kernels for moving data in every build. A column for them would mislead.
pub const PLUMBING: [&str; 4] = ["XLA_CPU", "XLA_GPU", "TPU", "TPU_SYSTEM"];

/// The devices with these ids and the CPU, in the order of their columns.
pub fn devices<'a>(ids: impl Iterator<Item = &'a Name>) -> Vec<Device> {
    let ids: BTreeSet<&str> = ids
        .map(Name::as_str)
        .filter(|id| *id != FALLBACK_DEVICE)
        .chain(["CPU"])
        .collect();
    let mut devices: Vec<Device> = ids.into_iter().map(Device::new).collect();
    devices.sort_by_key(|device| {
        (
            registry::is_compiled(&device.id),
            device.id != "CPU",
            device.id != "GPU",
        )
    });
    for device in &mut devices {
        match device.id.strip_suffix("_JIT") {
            Some(target) => device.label = Some(target.replace('_', " ").into()),
            None => device.fallback = (device.id != "CPU").then(|| "CPU".into()),
        }
    }
    devices
}
