//! Lines up the entries that the files have for each op, and gives them one definition.

use std::collections::BTreeMap;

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
            let op = merge_op(&holding, merged)?;
            ops.push(Op { opsets, ..op });
        }
    }
    Ok(ops)
}

/// The ranges of opsets within which no entry starts or ends. `None` stands for all opsets.
fn stretches(entries: &[FiledOp]) -> Vec<Option<Opsets>> {
    let ranges = entries.iter().map(|entry| entry.op.opsets);
    if ranges.clone().all(|range| range.is_none()) {
        return vec![None];
    }
    let ranges: Vec<Opsets> = ranges.map(|it| it.unwrap_or(Opsets::EVERY)).collect();
    Opsets::stretches(&ranges).into_iter().map(Some).collect()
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
    if entries.iter().any(|entry| !entry.op.params.is_empty()) {
        defining.retain(|entry| !entry.is_without_dtypes());
    }
    if defining.iter().any(|entry| !entry.op.partial) {
        defining.retain(|entry| !entry.op.partial);
    }
    let first = defining[0];
    for (index, one) in entries.iter().enumerate() {
        for other in &entries[index + 1..] {
            if let Some(what) = one.conflict_with(*other) {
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
        description: entries
            .iter()
            .find_map(|entry| entry.op.description.clone()),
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
    fn is_imported(self) -> bool {
        self.file.artifact.devices.iter().all(|it| it.imported)
    }

    /// Whether it has no params only because its source says nothing of dtypes.
    fn is_without_dtypes(self) -> bool {
        self.op.params.is_empty()
            && (self.is_imported() || self.file.artifact.all_dtypes().next().is_none())
    }

    /// A table may leave out the opsets or the dtypes that another source has.
    fn conflict_with(self, other: Self) -> Option<String> {
        let lacks_opsets = |entry: Self| entry.op.opsets.is_none() && !entry.is_imported();
        if self.op.opsets.or(other.op.opsets).is_some()
            && (lacks_opsets(self) || lacks_opsets(other))
        {
            return Some(format!("whether `{}` has opsets", self.op.name));
        }
        op_conflict(self.op, other.op)
            .filter(|_| !self.is_without_dtypes() && !other.is_without_dtypes())
    }

    /// The dtypes that this file allows for a param of the merged op.
    fn allowed(self, param: &Param) -> &'a [Name] {
        let own = self.op.param(&param.name);
        own.map_or(&[], |own| self.file.artifact.allowed(own))
    }

    /// What this file says of `device`, if it has it.
    fn kernels(self, device: &Device, op: &Op, merged: &Artifact) -> Option<KernelList> {
        let own_device = self.file.artifact.device(&device.id)?;
        let mut covered = Map::default();
        if self.is_without_dtypes() && !op.params.is_empty() {
            return Some(KernelList::new(self.op, own_device, covered).without_claim_on_dtypes());
        }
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
