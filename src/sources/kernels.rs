//! Shortens lists of kernels without changing what they mean.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::artifact::{Artifact, Kernel, Map, Name, Op, Param};
use crate::catalog::{ArtifactFile, Release};
use crate::diagnostic::Result;
use crate::lookup::{Combination, audit};

/// Joins kernels that differ in one param only. Their order must not matter, and the result is sorted.
pub fn merge(mut kernels: Vec<Kernel>, params: &[Param], dtypes: &[Name]) -> Vec<Kernel> {
    let rank = |dtype: &Name| dtypes.iter().position(|known| known == dtype);
    let sort = |types: &mut Vec<Name>| {
        types.sort_by_cached_key(rank);
        types.dedup();
    };
    for kernel in &mut kernels {
        kernel
            .types
            .0
            .sort_by_key(|(name, _)| params.iter().position(|param| param.name == *name));
        kernel.types.0.iter_mut().for_each(|(_, types)| sort(types));
    }
    // Two kernels for lists of one dtype each are not a kernel for lists of both.
    let scalars = params
        .iter()
        .rev()
        .filter(|param| !param.list)
        .map(|param| Some(&param.name));
    let passes: Vec<Option<&Name>> = [None].into_iter().chain(scalars).collect();
    loop {
        let before = kernels.len();
        for &param in &passes {
            kernels = join(kernels, param);
            kernels
                .iter_mut()
                .flat_map(|kernel| &mut kernel.types.0)
                .filter(|(name, _)| Some(name) == param)
                .for_each(|(_, types)| sort(types));
        }
        if kernels.len() == before {
            break;
        }
    }
    kernels.sort_by_cached_key(|kernel| {
        let types: Vec<_> = kernel
            .types
            .iter()
            .map(|(name, types)| (name.clone(), types.iter().map(rank).collect::<Vec<_>>()))
            .collect();
        (
            types,
            kernel.when.clone(),
            kernel.status,
            kernel.host_memory.clone(),
            kernel.note.clone(),
        )
    });
    kernels
}

/// Joins the kernels that are equal but for their locations and their dtypes for `param`.
fn join(kernels: Vec<Kernel>, param: Option<&Name>) -> Vec<Kernel> {
    let mut positions: FxHashMap<Kernel, usize> = FxHashMap::default();
    let mut joined: Vec<Kernel> = Vec::new();
    for kernel in kernels {
        let slot = kernel.types.keys().position(|name| Some(name) == param);
        let mut key = Kernel {
            locations: Vec::new(),
            ..kernel.clone()
        };
        slot.inspect(|&slot| key.types.0[slot].1.clear());
        match positions.entry(key) {
            Entry::Occupied(position) => {
                let earlier = &mut joined[*position.get()];
                slot.inspect(|&slot| {
                    earlier.types.0[slot]
                        .1
                        .extend_from_slice(&kernel.types.0[slot].1)
                });
                earlier.locations.extend(kernel.locations);
                earlier.locations.sort();
                earlier.locations.dedup();
            }
            Entry::Vacant(position) => {
                position.insert(joined.len());
                joined.push(kernel);
            }
        }
    }
    joined
}

/// Drops the kernels that earlier ones hide, and the constraints that only repeat the op's definition.
pub fn prune(artifact: Artifact) -> Result<Artifact> {
    let path = String::new();
    let [release] = Release::comparable([ArtifactFile { artifact, path }])?;
    let hidden = release
        .artifact
        .ops
        .iter()
        .map(|op| audit::hidden_kernels(&release, op))
        .collect::<Result<Vec<_>>>()?;
    let mut artifact = release.artifact;
    for (
        Op {
            params, kernels, ..
        },
        hidden,
    ) in artifact.ops.iter_mut().zip(hidden)
    {
        let kept = kernels
            .drain(..)
            .enumerate()
            .filter(|(index, _)| !hidden.contains(index));
        *kernels = kept.map(|(_, kernel)| kernel).collect();
        let repeats_definition = |name: &Name, types: &Vec<Name>| {
            params
                .iter()
                .any(|param| param.name == *name && param.types.as_ref() == Some(types))
        };
        kernels.iter_mut().for_each(|kernel| {
            kernel
                .types
                .0
                .retain(|(name, types)| !repeats_definition(name, types))
        });
    }
    Ok(artifact)
}

/// Every way to take one item from each list, or `None` if there are more than `limit`.
pub fn combinations<'a>(
    choices: impl IntoIterator<Item = impl IntoIterator<Item = &'a Name>>,
    limit: usize,
) -> Option<Vec<Vec<&'a Name>>> {
    choices
        .into_iter()
        .try_fold(vec![Vec::new()], |shorter: Vec<Vec<&Name>>, next| {
            let next: Vec<&Name> = next.into_iter().collect();
            (shorter.len() * next.len() <= limit).then(|| {
                shorter
                    .iter()
                    .flat_map(|start| next.iter().map(move |&item| [&start[..], &[item]].concat()))
                    .collect()
            })
        })
}

/// The constraints that match one combination and no other.
pub fn exactly(params: &[Param], combination: &[&Name]) -> Map<Vec<Name>> {
    params
        .iter()
        .zip(combination)
        .map(|(param, &dtype)| (param.name.clone(), vec![dtype.clone()]))
        .collect()
}

/// The kernel of `device` that decides one combination.
pub fn deciding<'a>(op: &'a Op, device: &str, combination: &[&Name]) -> Option<&'a Kernel> {
    Combination::of(&op.params, combination)
        .kernels(op, device)
        .next()
}
