//! Makes a name mean one thing across the artifacts that will be shown or compared together.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dtypes::Dtypes;
use crate::artifact::{Artifact, Name, Spellings};
use crate::diagnostic::Result;

/// Gives dtypes, devices and ops the same names in all the artifacts, and numbers the dtypes.
/// Where they differ, the first artifact's way wins.
pub fn unify(artifacts: &mut [&mut Artifact]) -> Result<Arc<Dtypes>> {
    if artifacts.len() > 1 {
        unify_dtypes(artifacts);
        unify_devices(artifacts);
        unify_namespaces(artifacts);
    }
    let names = artifacts.iter().flat_map(|artifact| artifact.all_dtypes());
    Dtypes::new(names).map(Arc::new)
}

fn unify_dtypes(artifacts: &mut [&mut Artifact]) {
    let mut spellings = Spellings::of_dtypes();
    for list in artifacts.iter().flat_map(|artifact| artifact.dtype_lists()) {
        spellings.declare(list);
    }
    for artifact in artifacts {
        if spellings.changes_any(artifact.all_dtypes()) {
            artifact.respell_dtypes(&spellings);
        }
    }
}

fn unify_devices(artifacts: &mut [&mut Artifact]) {
    let mut spellings = Spellings::of_devices();
    for artifact in artifacts.iter() {
        spellings.declare(&device_ids(artifact));
    }
    for artifact in artifacts {
        if spellings.changes_any(&device_ids(artifact)) {
            artifact.respell_devices(&spellings);
        }
    }
}

fn device_ids(artifact: &Artifact) -> Vec<Name> {
    artifact
        .devices
        .iter()
        .map(|device| device.id.clone())
        .collect()
}

/// An op's id leaves out the default namespace, so all the artifacts need the same default.
fn unify_namespaces(artifacts: &mut [&mut Artifact]) {
    let mut defaults = artifacts.iter().map(|artifact| &artifact.default_namespace);
    let Some(default) = defaults.find_map(Option::clone) else {
        return;
    };
    inherit_defaults(artifacts);
    let would_clash = artifacts.iter().any(|artifact| clashes(artifact, &default));
    let default = (!would_clash).then_some(default);
    for artifact in artifacts {
        if artifact.default_namespace != default {
            set_default_namespace(artifact, default.clone());
        }
    }
}

/// Ops without any namespace are in the one that the release after theirs made the default.
fn inherit_defaults(artifacts: &mut [&mut Artifact]) {
    let mut later_default = None;
    for artifact in artifacts {
        if artifact.default_namespace.is_some() {
            later_default.clone_from(&artifact.default_namespace);
        } else if later_default
            .as_ref()
            .is_some_and(|default| !clashes(artifact, default))
        {
            set_default_namespace(artifact, later_default.clone());
        }
    }
}

/// Whether two things in the artifact would get one id if `namespace` were its default.
fn clashes(artifact: &Artifact, namespace: &Name) -> bool {
    if artifact.default_namespace.as_ref() == Some(namespace) {
        return false;
    }
    let functions = artifact.functions.iter().map(|function| &function.name);
    let without_namespace = artifact
        .ops
        .iter()
        .filter(|op| artifact.namespace_of(op).is_none());
    let bare: FxHashSet<&Name> = without_namespace
        .map(|op| &op.name)
        .chain(functions)
        .collect();
    let mut inside = artifact
        .ops
        .iter()
        .filter(|op| op.namespace.as_ref() == Some(namespace));
    inside.any(|op| bare.contains(&op.name))
}

fn set_default_namespace(artifact: &mut Artifact, default: Option<Name>) {
    let old_ids: Vec<Name> = artifact.ops.iter().map(|op| artifact.id_of(op)).collect();
    let old_default = std::mem::replace(&mut artifact.default_namespace, default);
    for op in artifact.ops.iter_mut().filter(|op| op.namespace.is_none()) {
        op.namespace.clone_from(&old_default);
    }
    let new_ids = artifact.ops.iter().map(|op| artifact.id_of(op));
    let renamed: FxHashMap<Name, Name> = old_ids.into_iter().zip(new_ids).collect();
    for used in artifact
        .functions
        .iter_mut()
        .flat_map(|function| &mut function.uses)
    {
        used.op = renamed[&used.op].clone();
    }
}
