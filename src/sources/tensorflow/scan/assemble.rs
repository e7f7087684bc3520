//! Makes the artifact from what a scan found, with `unknown` wherever something was unresolved.

use std::collections::{BTreeMap, BTreeSet};

use super::dtypes::DTYPES;
use super::haul::{Haul, LocatedDef};
use super::options::ScanOptions;
use super::unresolved::{Obstacle, Unresolved};
use crate::artifact::{Artifact, Device, Kernel, Name, Op, Status, dtype};
use crate::sources::tensorflow::definition;
use crate::sources::tensorflow::devices::{PLUMBING, devices};
use crate::sources::tensorflow::lower::{self, Defined};
use crate::sources::tensorflow::registry::{FALLBACK_DEVICE, OpDef, Registration, is_compiled};
use crate::text::distinct;

/// Leaves one definition for each op. A tree may define an op again, in an example: the
/// definition is then the one that the kernels fit, if just one does.
pub fn choose_definitions(haul: &mut Haul) {
    let mut by_name: BTreeMap<Name, Vec<LocatedDef>> = BTreeMap::new();
    for located in haul.definitions.drain(..) {
        let candidates = by_name.entry(located.def.name.clone()).or_default();
        if candidates
            .iter()
            .all(|other| other.def.differs_from(&located.def))
        {
            candidates.push(located);
        }
    }
    for (name, mut candidates) in by_name {
        let last = candidates[candidates.len() - 1].at.clone();
        if candidates.len() > 1 {
            candidates.retain(|candidate| fits(&candidate.def, &haul.registrations));
        }
        if candidates.len() == 1 {
            haul.definitions.extend(candidates);
        } else {
            haul.add_obstacle(last, Obstacle::SeveralDefinitions(name));
        }
    }
}

/// Whether `def` has every attribute that the op's kernels constrain.
fn fits(def: &OpDef, registrations: &[Registration]) -> bool {
    registrations
        .iter()
        .filter(|registration| registration.op == def.name)
        .flat_map(|registration| &registration.constraints)
        .all(|(attr, _)| def.attr(attr).is_some())
}

/// The artifact for `haul`, which has one definition for each op.
pub fn artifact(haul: &Haul, options: &ScanOptions) -> Artifact {
    let mut artifact = Artifact::new(options.source.clone(), columns(haul, options));
    let borrowed_dtypes = options.ops_from.iter().flat_map(Artifact::all_dtypes);
    let own_dtypes = DTYPES.into_iter().map(Name::from);
    artifact.dtypes = distinct(own_dtypes.chain(borrowed_dtypes.cloned()));
    dtype::sort(&mut artifact.dtypes);

    lower::lower(
        &mut artifact,
        definitions(haul, options),
        &haul.registrations,
    );
    for unresolved in &haul.unresolved {
        mark_unknown(&mut artifact, unresolved);
    }
    artifact
}

/// The devices that have kernels, or may have.
fn columns(haul: &Haul, options: &ScanOptions) -> Vec<Device> {
    let registered = haul.registrations.iter().map(|each| &each.device);
    let possible = haul
        .unresolved
        .iter()
        .filter(|each| each.obstacle != Obstacle::Xla)
        .filter_map(|each| each.owner.device.as_ref());
    let mut columns = devices(registered.chain(possible));
    for device in &mut columns {
        // A kernel of an unknown op may be any op's, whatever the user vouched for.
        let lacks_kernels = haul
            .unresolved
            .iter()
            .any(|each| each.owner.op.is_none() && may_hide_kernel_on(each, &device.id));
        device.complete = options.complete && !lacks_kernels;
        device.hidden = PLUMBING.contains(&device.id.as_str());
    }
    columns
}

/// The ops that the sources define, and those from `--ops-from` that they have kernels for.
fn definitions<'a>(haul: &'a Haul, options: &ScanOptions) -> Vec<Defined<'a>> {
    let mut undefined: BTreeSet<&Name> = haul.registrations.iter().map(|each| &each.op).collect();
    for unresolved in &haul.unresolved {
        if unresolved.obstacle != Obstacle::Xla {
            undefined.extend(&unresolved.owner.op);
        }
    }
    let mut definitions = Vec::new();
    for LocatedDef { def, .. } in &haul.definitions {
        undefined.remove(&def.name);
        definitions.push(Defined {
            op: definition::from_def(def),
            def: Some(def),
        });
    }
    for op in options.ops_from.iter().flat_map(|artifact| &artifact.ops) {
        if !op.partial && undefined.contains(&op.name) {
            let op = Op {
                kernels: Vec::new(),
                ..op.clone()
            };
            definitions.push(Defined { op, def: None });
        }
    }
    definitions
}

fn may_hide_kernel_on(unresolved: &Unresolved, device: &str) -> bool {
    match &unresolved.owner.device {
        _ if unresolved.obstacle == Obstacle::Xla => {
            is_compiled(device) || PLUMBING.contains(&device)
        }
        Some(own) => own == device || (own == FALLBACK_DEVICE && !is_compiled(device)),
        None => unresolved.obstacle.hides_kernels(),
    }
}

/// Takes back what `unresolved` puts in doubt, if it is known whose it is.
fn mark_unknown(artifact: &mut Artifact, unresolved: &Unresolved) {
    let Some(name) = &unresolved.owner.op else {
        return;
    };
    let Some(op) = artifact.ops.iter_mut().find(|op| op.name == *name) else {
        return;
    };
    if let Obstacle::Removal(version) = unresolved.obstacle {
        mark_perhaps_removed(op, version);
    }
    for device in &artifact.devices {
        if device.complete && may_hide_kernel_on(unresolved, &device.id) {
            mark_incomplete(op, &device.id);
        }
    }
}

fn mark_perhaps_removed(op: &mut Op, version: u32) {
    for kernel in &mut op.kernels {
        if kernel.status.has_kernel() {
            kernel.status = Status::Unknown;
            kernel.note = Some(format!("The op is removed in GraphDef version {version}.").into());
        }
    }
}

/// Makes all that would read `no` on `device` read `unknown`.
fn mark_incomplete(op: &mut Op, device: &Name) {
    for kernel in &mut op.kernels {
        if kernel.device == *device && kernel.status == Status::No {
            kernel.status = Status::Unknown;
        }
    }
    let catch_all = Kernel {
        device: device.clone(),
        status: Status::Unknown,
        ..Kernel::default()
    };
    if !op.kernels.contains(&catch_all) {
        op.kernels.push(catch_all);
    }
}
