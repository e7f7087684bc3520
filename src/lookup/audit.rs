//! Inconsistencies between ops' definitions and their kernels.

use std::collections::HashSet;

use super::overlay::{Axis, Overlay};
use crate::artifact::{Kernel, Op, Status};
use crate::catalog::Release;
use crate::catalog::{DtypeSet, Dtypes};
use crate::diagnostic::Result;
use crate::text::{distinct, listed};

/// The dtypes that the op's definition lists and that no device implements, as text for each param.
pub fn unimplemented_dtypes(release: &Release, op: &Op, dtypes: &Dtypes) -> Result<Vec<String>> {
    if op.params.iter().all(|param| param.types.is_none()) {
        return Ok(Vec::new());
    }
    let axes = Axis::union([(release, op)].into_iter(), dtypes);
    let mut overlay = Overlay::new(&op.name, &axes, dtypes);
    // A device about which nothing is known would excuse every dtype.
    let known = release.artifact.devices.iter().filter(|device| {
        device.complete || op.kernels.iter().any(|kernel| kernel.device == device.id)
    });
    known.for_each(|device| overlay.add_device(release, Some(op), &device.id));
    let split = overlay.split(|verdicts, _| {
        verdicts.is_empty()
            || verdicts
                .iter()
                .any(|verdict| verdict.status() != Status::No)
    })?;
    let missing = axes
        .iter()
        .enumerate()
        .filter(|(_, axis)| !axis.any)
        .filter_map(|(index, axis)| {
            let implemented: DtypeSet = split
                .pieces
                .iter()
                .filter(|piece| split.outcomes[piece.outcome])
                .map(|piece| piece.region[index])
                .collect();
            let missing = axis.dtypes - implemented;
            (!missing.is_empty())
                .then(|| format!("{}={}", axis.name, listed(dtypes.names(missing), "or")))
        });
    Ok(missing.collect())
}

/// The dtypes that have a kernel although the op's definition forbids them, as text for each param.
pub fn forbidden_dtypes(release: &Release, op: &Op) -> Vec<String> {
    let forbidden = op.params.iter().filter_map(|param| {
        let registered = op
            .kernels
            .iter()
            .filter(|kernel| kernel.status.has_kernel())
            .filter_map(|kernel| kernel.types.get(&param.name))
            .flatten();
        let forbidden =
            distinct(registered.filter(|dtype| !release.artifact.allowed(param).contains(dtype)));
        (!forbidden.is_empty()).then(|| format!("{}={}", param.name, listed(forbidden, "and")))
    });
    forbidden.collect()
}

/// The indices of the kernels that earlier ones hide completely.
pub fn hidden_kernels(release: &Release, op: &Op, dtypes: &Dtypes) -> Result<Vec<usize>> {
    let mut hidden = Vec::new();
    let axes = Axis::union([(release, op)].into_iter(), dtypes);
    for device in &release.artifact.devices {
        let kernels = || {
            op.kernels
                .iter()
                .enumerate()
                .filter(|(_, kernel)| kernel.device == device.id)
        };
        // A list of mixed dtypes can get past kernels that catch every list of one dtype.
        let about_lists = |kernel: &Kernel| {
            op.params
                .iter()
                .any(|param| param.list && kernel.types.get(&param.name).is_some())
        };
        if kernels().count() < 2 || kernels().any(|(_, kernel)| about_lists(kernel)) {
            continue;
        }
        let mut overlay = Overlay::new(&op.name, &axes, dtypes);
        overlay.add_device(release, Some(op), &device.id);
        let mut deciding = HashSet::new();
        overlay.split(|verdicts, _| deciding.extend(verdicts[0].kernel.map(std::ptr::from_ref)))?;
        // A kernel for forbidden dtypes alone is another finding.
        let allowed = |kernel: &Kernel| {
            axes.iter().all(|axis| {
                kernel
                    .types
                    .get(axis.name)
                    .is_none_or(|names| dtypes.set(names).overlaps(axis.dtypes))
            })
        };
        let never_decides = |kernel: &Kernel| {
            kernel.when.is_empty()
                && allowed(kernel)
                && !deciding.contains(&std::ptr::from_ref(kernel))
        };
        hidden.extend(
            kernels()
                .filter(|(_, kernel)| never_decides(kernel))
                .map(|(index, _)| index),
        );
    }
    Ok(hidden)
}
