//! Makes one artifact of several, such as those of a CPU runner and a GPU runner.

mod conflicts;
mod entries;
mod evidence;
mod overlay;
#[cfg(test)]
mod properties;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::exported::Exported;
use super::kernels;
use crate::artifact::{Artifact, Device, Function, Name, Source};
use crate::catalog::{ArtifactFile, unify};
use crate::diagnostic::Result;
use crate::text::distinct;

/// Merges at least one file. Their order makes no difference to the result's bytes.
pub fn merge(mut files: Vec<ArtifactFile>, build: Option<Name>) -> Result<Exported> {
    conflicts::check_headers(&files)?;
    // The first file sets the order of columns and dtypes, so it is chosen by content.
    files.sort_by_cached_key(|file| file.artifact.to_json());
    files.sort_by_key(|file| Reverse(file.artifact.devices.len()));
    let mut artifacts: Vec<_> = files.iter_mut().map(|file| &mut file.artifact).collect();
    unify(&mut artifacts)?;
    conflicts::check_contents(&files)?;

    let mut merged = Artifact::new(source(&files, build), devices(&files));
    merged.default_namespace = files[0].artifact.default_namespace.clone();
    if files.iter().any(|file| !file.artifact.dtypes.is_empty()) {
        let dtypes = files.iter().flat_map(|file| file.artifact.all_dtypes());
        merged.dtypes = distinct(dtypes.cloned());
    }
    merged.functions = functions(&files);
    merged.ops = entries::merge_ops(&files, &merged)?;
    Ok(Exported {
        artifact: kernels::prune(merged)?,
        remarks: Vec::from_iter(conflicts::differing_details(&files)),
    })
}

fn source(files: &[ArtifactFile], build: Option<Name>) -> Source {
    let sources = || files.iter().map(|file| &file.artifact.source);
    let builds = sources().filter_map(|source| source.build.as_deref());
    let processors = sources().filter_map(|source| source.processor.as_deref());
    Source {
        build: build.or(joined(builds)),
        processor: joined(processors),
        scanned: sources().any(|source| source.scanned),
        probed: distinct(sources().flat_map(|source| source.probed.iter().cloned())),
        ..files[0].artifact.source.clone()
    }
}

/// `CPU+CUDA`, in whatever order they come.
fn joined<'a>(labels: impl Iterator<Item = &'a str>) -> Option<Name> {
    let mut parts = distinct(labels.flat_map(parts_of));
    parts.sort_unstable();
    (!parts.is_empty()).then(|| parts.join("+").into())
}

/// `CPU` and `CUDA` for the label of an earlier merge, `CPU+CUDA`. `g++` is one build.
fn parts_of(label: &str) -> Vec<&str> {
    let parts: Vec<&str> = label.split('+').collect();
    if parts.contains(&"") {
        vec![label]
    } else {
        parts
    }
}

fn devices(files: &[ArtifactFile]) -> Vec<Device> {
    let mut merged: Vec<Device> = Vec::new();
    for device in files.iter().flat_map(|file| &file.artifact.devices) {
        let Some(known) = merged.iter_mut().find(|known| known.id == device.id) else {
            merged.push(device.clone());
            continue;
        };
        known.complete |= device.complete;
        known.imported &= device.imported;
        known.hidden &= device.hidden;
        known.label = known.label.take().or(device.label.clone());
        known.fallback = known.fallback.take().or(device.fallback.clone());
        known.assumes = known.assumes.take().or(device.assumes.clone());
    }
    merged
}

/// The files agree on each function's trace, but one may know more of its names.
fn functions(files: &[ArtifactFile]) -> Vec<Function> {
    let mut by_name: BTreeMap<&Name, Function> = BTreeMap::new();
    for function in files.iter().flat_map(|file| &file.artifact.functions) {
        let known = by_name.entry(&function.name).or_insert(function.clone());
        known.aliases = distinct(known.aliases.iter().chain(&function.aliases).cloned());
        known.description = known.description.take().or(function.description.clone());
        known.category = known.category.take().or(function.category.clone());
        known.url = known.url.take().or(function.url.clone());
        known.example = known.example.take().or(function.example.clone());
    }
    by_name.into_values().collect()
}
