//! Makes one artifact of several, such as those of a CPU runner and a GPU runner.

mod entries;
mod evidence;
mod overlay;
#[cfg(test)]
mod properties;

use std::collections::BTreeMap;

use super::exported::Exported;
use super::kernels;
use crate::artifact::{Artifact, Device, Function, Name, Source};
use crate::catalog::{ArtifactFile, NameKey, unify};
use crate::diagnostic::{Diagnostic, Result};
use crate::text::distinct;

/// Merges at least one file. Their order makes no difference to the result's bytes.
pub fn merge(mut files: Vec<ArtifactFile>, build: Option<Name>) -> Result<Exported> {
    check_same_release(&files)?;
    // The first file sets the order of columns and dtypes, so it is chosen by content.
    files.sort_by_cached_key(|file| {
        let artifact = &file.artifact;
        (
            std::cmp::Reverse(artifact.devices.len()),
            artifact.to_json(),
        )
    });
    unify(&mut Vec::from_iter(
        files.iter_mut().map(|file| &mut file.artifact),
    ))?;

    let mut merged = Artifact::new(source(&files, build), devices(&files));
    merged.default_namespace = files[0].artifact.default_namespace.clone();
    if files.iter().any(|file| !file.artifact.dtypes.is_empty()) {
        merged.dtypes = distinct(
            files
                .iter()
                .flat_map(|file| file.artifact.all_dtypes().cloned()),
        );
    }
    merged.functions = functions(&files)?;
    merged.ops = entries::merge_ops(&files, &merged)?;
    Ok(Exported {
        artifact: kernels::prune(merged)?,
        remarks: Vec::new(),
    })
}

fn check_same_release(files: &[ArtifactFile]) -> Result<()> {
    for (first, second) in files.iter().zip(&files[1..]) {
        let (one, other) = (&first.artifact.source, &second.artifact.source);
        let is_same_framework = NameKey::new(&one.framework) == NameKey::new(&other.framework);
        if !is_same_framework || one.version.trim() != other.version.trim() {
            let message = format!(
                "`{}` describes {} {}, but `{}` describes {} {}",
                first.path, one.framework, one.version, second.path, other.framework, other.version
            );
            return Err(Diagnostic::error(message)
                .help("`merge` joins artifacts of one framework and version")
                .help("to show several versions, list their files in `book.toml`"));
        }
    }
    Ok(())
}

fn source(files: &[ArtifactFile], build: Option<Name>) -> Source {
    let sources = || files.iter().map(|file| &file.artifact.source);
    let mut builds = distinct(sources().filter_map(|source| source.build.as_deref()));
    builds.sort_unstable();
    let joined = (!builds.is_empty()).then(|| builds.join("+").into());
    Source {
        build: build.or(joined),
        scanned: sources().any(|source| source.scanned),
        probed: distinct(sources().flat_map(|source| source.probed.iter().cloned())),
        ..files[0].artifact.source.clone()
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
        known.hidden &= device.hidden;
        known.label = known.label.take().or(device.label.clone());
        known.fallback = known.fallback.take().or(device.fallback.clone());
    }
    merged
}

fn functions(files: &[ArtifactFile]) -> Result<Vec<Function>> {
    let mut by_name: BTreeMap<&Name, (&Function, &ArtifactFile)> = BTreeMap::new();
    for file in files {
        for function in &file.artifact.functions {
            let (known, first) = *by_name.entry(&function.name).or_insert((function, file));
            if known != function {
                let what = format!("the function `{}`", function.name);
                let problem = entries::mismatch(&what, first, file);
                return Err(problem.help("or pass `--functions` to one export only"));
            }
        }
    }
    Ok(by_name
        .into_values()
        .map(|(function, _)| function.clone())
        .collect())
}
