//! Inconsistencies between ops' definitions and their kernels.

use super::axis::Axis;
use super::budget::TooComplex;
use super::combination::Combination;
use super::diagram::Rule;
use super::op::OpLookup;
use super::partition::Partition;
use crate::artifact::{Op, Status};
use crate::catalog::Release;
use crate::diagnostic::Result;
use crate::text::{distinct, listed};

/// The dtypes that the op's definition lists and that no device implements, as text for each param.
pub fn unimplemented_dtypes(release: &Release, op: &Op) -> Result<Vec<String>> {
    // A device about which nothing is known would excuse every dtype.
    let mut devices: Vec<_> = release.artifact.devices.iter().collect();
    devices.retain(|device| device.complete || op.kernels_on(&device.id).next().is_some());
    if devices.is_empty() || op.params.iter().all(|param| param.types.is_none()) {
        return Ok(Vec::new());
    }
    let axes = Axis::of_op(release, op);
    let mut missing = Axis::space(&axes);
    for device in devices {
        let answers = OpLookup {
            release,
            op,
            device,
        }
        .answers(&axes, &Combination::default());
        for (region, answer) in answers.map_err(|error| error.about(&op.name))?.iter() {
            if answer.status() != Status::No {
                missing
                    .iter_mut()
                    .zip(region)
                    .for_each(|(set, &found)| *set = *set - found);
            }
        }
    }
    let mut texts = Vec::new();
    for (axis, dtypes) in axes.iter().zip(missing) {
        if !axis.any && !dtypes.is_empty() {
            texts.push(format!(
                "{}={}",
                axis.name,
                listed(release.dtypes.names(dtypes), "or")
            ));
        }
    }
    Ok(texts)
}

/// The dtypes that have a kernel although the op's definition forbids them, as text for each param.
pub fn forbidden_dtypes(release: &Release, op: &Op) -> Vec<String> {
    let mut texts = Vec::new();
    for param in &op.params {
        let kernels = op
            .kernels
            .iter()
            .filter(|kernel| kernel.status.has_kernel());
        let registered = kernels
            .filter_map(|kernel| kernel.types.get(&param.name))
            .flatten();
        let allowed = release.artifact.allowed(param);
        let forbidden = distinct(registered.filter(|dtype| !allowed.contains(dtype)));
        if !forbidden.is_empty() {
            texts.push(format!("{}={}", param.name, listed(forbidden, "and")));
        }
    }
    texts
}

/// The indices of the kernels that earlier ones hide completely.
pub fn hidden_kernels(release: &Release, op: &Op) -> Result<Vec<usize>> {
    let mut hidden = Vec::new();
    for device in &release.artifact.devices {
        let mut lists = op.params.iter().filter(|param| param.list);
        // A list of mixed dtypes can get past kernels that catch every list of one dtype.
        let has_mixed_lists = lists.any(|list| op.may_tell_mixed_lists(&list.name, &device.id));
        if op.kernels_on(&device.id).count() > 1 && !has_mixed_lists {
            hidden
                .extend(hidden_on(release, op, &device.id).map_err(|error| error.about(&op.name))?);
        }
    }
    Ok(hidden)
}

fn hidden_on(release: &Release, op: &Op, device: &str) -> Result<Vec<usize>, TooComplex> {
    let axes = Axis::of_op(release, op);
    let space = Axis::space(&axes);
    let (mut rules, mut indices) = (Vec::new(), Vec::new());
    for (index, kernel) in op.kernels.iter().enumerate() {
        if kernel.device != device || !kernel.when.is_empty() {
            continue;
        }
        // A kernel for forbidden dtypes alone is another finding.
        if let Some(region) = Axis::constrain(&axes, &space, &kernel.types, &release.dtypes) {
            rules.push(Rule {
                region,
                is_final: true,
            });
            indices.push(index);
        }
    }
    let mut is_reached = vec![false; rules.len()];
    Partition::split(&space, &rules, |matched, _| {
        matched.iter().for_each(|&rule| is_reached[rule] = true);
    })?;
    let unreached = (0..rules.len()).filter(|&rule| !is_reached[rule]);
    Ok(unreached.map(|rule| indices[rule]).collect())
}
