//! TensorFlow's devices, as columns.

use std::collections::BTreeSet;

use super::registry::{FALLBACK_DEVICE, is_compiled};
use crate::artifact::{Device, Name};

/// Devices that have a few kernels for moving data in every build. A column for them would mislead.
pub const PLUMBING: [&str; 4] = ["XLA_CPU", "XLA_GPU", "TPU", "TPU_SYSTEM"];

/// The devices with these ids and the CPU, in the order of their columns.
pub fn devices<'a>(ids: impl Iterator<Item = &'a Name>) -> Vec<Device> {
    let mut ids: BTreeSet<&str> = ids.map(Name::as_str).collect();
    ids.remove(FALLBACK_DEVICE);
    ids.insert("CPU");
    let mut ids = Vec::from_iter(ids);
    ids.sort_by_key(|&id| (is_compiled(id), id != "CPU", id != "GPU"));
    ids.into_iter().map(device).collect()
}

fn device(id: &str) -> Device {
    let mut device = Device::new(id);
    if let Some(target) = id.strip_suffix("_JIT") {
        device.label = Some(target.replace('_', " ").into());
    } else if id != "CPU" {
        device.fallback = Some("CPU".into());
    }
    device
}
