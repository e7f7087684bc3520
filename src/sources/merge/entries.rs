//! Lines up the entries that the files have for each op, and gives them one definition.

use std::collections::{BTreeMap, BTreeSet};

use super::conflicts::{mismatch, op_conflict};
use super::overlay::{KernelList, MAX_KERNELS, overlay};
use crate::artifact::{Artifact, Device, Map, Name, Op, Opsets, Param};
use crate::catalog::ArtifactFile;
use crate::diagnostic::{Diagnostic, Result};
use crate::text::distinct;

/// An op's entry, and the file that has it.
#[derive(Clone, Copy)]
struct FiledOp<'a> {
    file: &'a ArtifactFile,
    op: &'a Op,
}

/// The ops of `merged`, which has its devices and dtypes already.
pub fn merge_ops(files: &[ArtifactFile], merged: &Artifact) -> Result<Vec<Op>> {
    let mut by_id: BTreeMap<Name, Vec<FiledOp>> = BTreeMap::new();
    for file in files {
        for op in &file.artifact.ops {
            let entries = by_id.entry(file.artifact.id_of(op)).or_default();
            entries.push(FiledOp { file, op });
        }
    }
    let mut ops = Vec::new();
    for entries in by_id.values() {
        for opsets in stretches(entries) {
            let mut holding = entries.clone();
            holding.retain(|entry| opsets.is_none_or(|range| entry.op.holds_at(range.from)));
            if !holding.is_empty() {
                let op = merge_op(&holding, merged)?;
                ops.push(Op { opsets, ..op });
            }
        }
    }
    Ok(ops)
}

/// The ranges of opsets within which no entry starts or ends. `None` stands for all opsets.
fn stretches(entries: &[FiledOp]) -> Vec<Option<Opsets>> {
    let ranges: Vec<Opsets> = entries.iter().filter_map(|entry| entry.op.opsets).collect();
    let Some(whole) = ranges.iter().copied().reduce(Opsets::span) else {
        return vec![None];
    };
    let mut starts: BTreeSet<u32> = ranges.iter().map(|range| range.from).collect();
    let ending_early = ranges.iter().filter(|range| range.to < whole.to);
    starts.extend(ending_early.map(|range| range.to + 1));
    let ends = starts.iter().skip(1).map(|next| next - 1).chain([whole.to]);
    let bounds = starts.iter().zip(ends);
    bounds
        .map(|(&from, to)| Some(Opsets { from, to }))
        .collect()
}

fn merge_op(entries: &[FiledOp], merged: &Artifact) -> Result<Op> {
    let mut op = definition(entries)?;
    let sources = entries.iter().map(|entry| &entry.file.artifact.source);
    let processors_differ = distinct(sources.filter_map(|each| each.processor.as_ref())).len() > 1;
    for device in &merged.devices {
        let lists = entries
            .iter()
            .filter_map(|entry| entry.kernels(device, &op, merged));
        let Some(kernels) = overlay(lists.collect(), device, &op.params, processors_differ) else {
            let (name, id) = (&op.name, &device.id);
            let message = format!("`{name}` would have over {MAX_KERNELS} kernels on {id}");
            return Err(Diagnostic::error(message).help("list the files as separate builds"));
        };
        op.kernels.extend(kernels);
    }
    Ok(op)
}

/// The op without its kernels. It allows each dtype that one of its full definitions does.
fn definition(entries: &[FiledOp]) -> Result<Op> {
    let mut defining = entries.to_vec();
    if entries.iter().any(|entry| !entry.op.partial) {
        defining.retain(|entry| !entry.op.partial);
    }
    let first = defining[0];
    for (index, one) in entries.iter().enumerate() {
        for other in &entries[index + 1..] {
            if let Some(what) = op_conflict(one.op, other.op) {
                return Err(mismatch(&what, one.file, other.file));
            }
        }
    }
    let mut op = Op {
        internal: entries.iter().all(|entry| entry.op.internal),
        unreachable: distinct(
            entries
                .iter()
                .flat_map(|entry| entry.op.unreachable.clone()),
        ),
        aliases: distinct(entries.iter().flat_map(|entry| entry.op.aliases.clone())),
        url: entries.iter().find_map(|entry| entry.op.url.clone()),
        category: entries.iter().find_map(|entry| entry.op.category.clone()),
        used_by: distinct(entries.iter().flat_map(|entry| entry.op.used_by.clone())),
        samples: distinct(entries.iter().flat_map(|entry| entry.op.samples.clone())),
        kernels: Vec::new(),
        ..first.op.clone()
    };
    for param in &mut op.params {
        let mut written = defining
            .iter()
            .filter_map(|entry| entry.op.param(&param.name));
        if written.any(|param| param.types.is_some()) {
            let allowed = defining.iter().flat_map(|entry| entry.allowed(param));
            param.types = Some(distinct(allowed.cloned()));
        }
    }
    for (name, default) in entries.iter().flat_map(|entry| entry.op.attrs.iter()) {
        if op.attrs.get(name).is_none() {
            op.attrs.0.push((name.clone(), default.clone()));
        }
    }
    Ok(op)
}

impl<'a> FiledOp<'a> {
    /// The dtypes that this file allows for a param of the merged op.
    fn allowed(self, param: &Param) -> &'a [Name] {
        let own = self.op.param(&param.name);
        own.map_or(&[], |own| self.file.artifact.allowed(own))
    }

    /// What this file says of `device`, if it has it.
    fn kernels(self, device: &Device, op: &Op, merged: &Artifact) -> Option<KernelList> {
        let own_device = self.file.artifact.device(&device.id)?;
        let mut covered = Map::default();
        for param in &op.params {
            let own = self.allowed(param);
            if merged
                .allowed(param)
                .iter()
                .any(|dtype| !own.contains(dtype))
            {
                covered.0.push((param.name.clone(), own.to_vec()));
            }
        }
        Some(KernelList::new(self.op, own_device, covered))
    }
}
