//! Shortens lists of kernels without changing what they mean.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::artifact::{Artifact, Kernel, Map, Name, Op, Param};
use crate::catalog::{ArtifactFile, Release};
use crate::diagnostic::Result;
use crate::lookup::audit;

/// Joins kernels that differ in one param only. Their order must not matter; the result is sorted.
pub fn merge(mut kernels: Vec<Kernel>, params: &[Param], dtypes: &[Name]) -> Vec<Kernel> {
    for kernel in &mut kernels {
        sort_constraints(kernel, params, dtypes);
    }
    loop {
        let count_before = kernels.len();
        kernels = join(kernels, None, dtypes);
        // Two kernels for lists of one dtype each are not a kernel for lists of both.
        for param in params.iter().rev().filter(|param| !param.list) {
            kernels = join(kernels, Some(&param.name), dtypes);
        }
        if kernels.len() == count_before {
            break;
        }
    }
    kernels.sort_by_cached_key(|kernel| sort_key(kernel, dtypes));
    kernels
}

/// Puts params and dtypes in their usual order, so that equal constraints compare as equal.
fn sort_constraints(kernel: &mut Kernel, params: &[Param], dtypes: &[Name]) {
    let constraints = &mut kernel.types.0;
    constraints.sort_by_key(|(name, _)| params.iter().position(|param| param.name == *name));
    for (_, types) in constraints {
        sort_dtypes(types, dtypes);
    }
}

fn sort_dtypes(types: &mut Vec<Name>, order: &[Name]) {
    types.sort_by_cached_key(|dtype| rank(dtype, order));
    types.dedup();
}

fn rank(dtype: &Name, order: &[Name]) -> Option<usize> {
    order.iter().position(|known| known == dtype)
}

fn sort_key(kernel: &Kernel, dtypes: &[Name]) -> impl Ord + use<> {
    let mut ranked_types = Vec::new();
    for (param, types) in kernel.types.iter() {
        let ranks: Vec<_> = types.iter().map(|dtype| rank(dtype, dtypes)).collect();
        ranked_types.push((param.clone(), ranks));
    }
    (
        ranked_types,
        kernel.when.clone(),
        kernel.status,
        kernel.host_memory.clone(),
        kernel.note.clone(),
    )
}

/// Joins the kernels that are equal but for their locations and their dtypes for `param`.
fn join(kernels: Vec<Kernel>, param: Option<&Name>, dtypes: &[Name]) -> Vec<Kernel> {
    let mut joined: IndexMap<Kernel, Kernel, FxBuildHasher> = IndexMap::default();
    for kernel in kernels {
        let mut common_part = kernel.clone();
        let locations = std::mem::take(&mut common_part.locations);
        let types = types_of(&mut common_part, param).map(std::mem::take);

        let Some(earlier) = joined.get_mut(&common_part) else {
            joined.insert(common_part, kernel);
            continue;
        };
        if let Some(earlier_types) = types_of(earlier, param) {
            earlier_types.extend(types.unwrap_or_default());
            sort_dtypes(earlier_types, dtypes);
        }
        earlier.locations.extend(locations);
        earlier.locations.sort();
        earlier.locations.dedup();
    }
    joined.into_values().collect()
}

/// The kernel's dtypes for `param`, if it constrains that.
fn types_of<'a>(kernel: &'a mut Kernel, param: Option<&Name>) -> Option<&'a mut Vec<Name>> {
    let mut constraints = kernel.types.0.iter_mut();
    let (_, types) = constraints.find(|(name, _)| Some(name) == param)?;
    Some(types)
}

/// Drops the kernels that earlier ones hide, and the constraints that only repeat a definition.
pub fn prune(artifact: Artifact) -> Result<Artifact> {
    let path = String::new();
    let [release] = Release::comparable([ArtifactFile { artifact, path }])?;
    let mut hidden_by_op = Vec::new();
    for op in &release.artifact.ops {
        hidden_by_op.push(audit::hidden_kernels(&release, op)?);
    }

    let mut artifact = release.artifact;
    for (op, hidden) in artifact.ops.iter_mut().zip(hidden_by_op) {
        drop_kernels(op, &hidden);
        drop_repeated_constraints(op);
    }
    Ok(artifact)
}

fn drop_kernels(op: &mut Op, indices: &[usize]) {
    for (index, kernel) in std::mem::take(&mut op.kernels).into_iter().enumerate() {
        if !indices.contains(&index) {
            op.kernels.push(kernel);
        }
    }
}

fn drop_repeated_constraints(op: &mut Op) {
    for param in &op.params {
        for kernel in &mut op.kernels {
            let constraints = &mut kernel.types.0;
            constraints
                .retain(|(name, types)| *name != param.name || Some(types) != param.types.as_ref());
        }
    }
}

/// Every way to take one item from each list, or `None` if there are more than `limit`.
pub fn combinations<'a>(
    choices: impl IntoIterator<Item = impl IntoIterator<Item = &'a Name>>,
    limit: usize,
) -> Option<Vec<Vec<&'a Name>>> {
    let mut all: Vec<Vec<&Name>> = vec![Vec::new()];
    for items in choices {
        let items: Vec<&Name> = items.into_iter().collect();
        if all.len() * items.len() > limit {
            return None;
        }
        for start in std::mem::take(&mut all) {
            for &item in &items {
                all.push([start.as_slice(), &[item]].concat());
            }
        }
    }
    Some(all)
}

/// The constraints that match one combination and no other.
pub fn exactly(params: &[Param], combination: &[&Name]) -> Map<Vec<Name>> {
    params
        .iter()
        .zip(combination)
        .map(|(param, &dtype)| (param.name.clone(), vec![dtype.clone()]))
        .collect()
}
