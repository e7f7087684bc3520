//! What changed between two releases, by meaning and not by layout.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::change::ChangeKind;
use super::entry::{ChangedRegion, Extent};
use crate::artifact::{Device, Name, Opsets};
use crate::catalog::{Release, Scope};
use crate::diagnostic::Result;
use crate::lookup::Subject;
use crate::text::{counted, distinct};

/// The changes from one release to another. Every list of ids is sorted.
pub struct Diff<'a> {
    pub old: &'a Release,
    pub new: &'a Release,
    pub added_devices: Vec<&'a Device>,
    pub removed_devices: Vec<&'a Device>,
    /// The opsets that only one side knows.
    pub one_sided_opsets: Vec<Opsets>,
    /// Ops and functions.
    pub added: Vec<&'a Name>,
    pub removed: Vec<&'a Name>,
    /// The ops that lost support along with a param.
    pub with_dropped_params: Vec<&'a Name>,
    /// What a scope left out, in words. "No changes" says nothing about it.
    pub left_out: Vec<String>,
    /// Sorted by id. The combinations of what was added or removed are here too.
    pub entries: Vec<ChangedRegion<'a>>,
}

impl<'a> Diff<'a> {
    /// Compares all that two releases have.
    pub fn whole(old: &'a Release, new: &'a Release) -> Result<Self> {
        let ids = [old, new]
            .into_iter()
            .flat_map(|side| side.op_ids().chain(side.function_names()));
        Self::new(&Extent::whole(old, new), ids.collect())
    }

    /// Compares `ids` on the scope's devices, dtypes and opset.
    pub fn within(
        scope: &Scope,
        ids: &[&'a Name],
        old: &'a Release,
        new: &'a Release,
    ) -> Result<Self> {
        let extent = Extent::within(scope, old, new);
        let mut diff = Self::new(&extent, ids.to_vec())?;
        diff.added_devices.retain(|device| scope.shows(device));
        diff.left_out = left_out(&extent, ids);
        Ok(diff)
    }

    fn new(extent: &Extent<'a>, mut ids: Vec<&'a Name>) -> Result<Self> {
        let (old, new) = (extent.old, extent.new);
        ids.sort_unstable();
        ids.dedup();
        let by_id = ids
            .par_iter()
            .map(|id| extent.entries(id).map_err(|error| error.about(id)));
        let entries = by_id
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        let mut diff = Self {
            old,
            new,
            added_devices: only_in(&new.artifact.devices, old),
            removed_devices: only_in(extent.devices.iter().copied(), new),
            one_sided_opsets: one_sided_opsets(old, new, &ids),
            added: Vec::new(),
            removed: Vec::new(),
            with_dropped_params: Vec::new(),
            left_out: Vec::new(),
            entries,
        };
        for id in ids {
            diff.file_under_headings(extent, id);
        }
        Ok(diff)
    }

    fn file_under_headings(&mut self, extent: &Extent<'a>, id: &'a Name) {
        let start = self.entries.partition_point(|entry| entry.id < id);
        let own = self.entries[start..]
            .iter()
            .take_while(|entry| entry.id == id);
        let gravest = own.map(|entry| entry.change.kind).min();
        match (self.old.id(id), self.new.id(id)) {
            _ if gravest.is_none() && extent.dtypes.is_some() => {}
            (None, Some(_)) => self.added.push(id),
            (Some(_), None) => self.removed.push(id),
            _ if gravest != Some(ChangeKind::Lost) => {}
            _ => {
                if extent
                    .pairs(id)
                    .iter()
                    .any(|pair| !pair.dropped_params().is_empty())
                {
                    self.with_dropped_params.push(id);
                }
            }
        }
    }

    /// Whether the gate must fail.
    pub fn lost_support(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.change.kind == ChangeKind::Lost)
    }

    /// Whether one of the ids is a function.
    pub fn is_function(&self, id: &Name) -> bool {
        Subject::among([self.old, self.new], id).is_function
    }
}

/// The parts of the old release that are outside `extent` and `ids`.
fn left_out(extent: &Extent, ids: &[&Name]) -> Vec<String> {
    let old = extent.old;
    let mut parts = Vec::new();
    for device in &old.artifact.devices {
        if extent
            .devices
            .iter()
            .all(|compared| compared.id != device.id)
        {
            parts.push(device.label().to_owned());
        }
    }
    let named: FxHashSet<&Name> = ids.iter().copied().collect();
    let ops = old.op_ids().filter(|id| !named.contains(id));
    let (internal, public): (Vec<&Name>, Vec<&Name>) =
        ops.partition(|id| old.entries(id).all(|op| op.internal));
    let functions = old
        .function_names()
        .filter(|id| !named.contains(id))
        .count();
    for (count, noun) in [
        (internal.len(), "internal op"),
        (public.len(), "other op"),
        (functions, "other function"),
    ] {
        if count > 0 {
            parts.push(counted(count, noun));
        }
    }
    parts.extend(extent.dtypes.map(|_| "other dtypes".to_owned()));
    parts.extend(extent.opset.map(|_| "other opsets".to_owned()));
    parts
}

/// Those of the `devices` that the `other` release lacks.
fn only_in<'a>(devices: impl IntoIterator<Item = &'a Device>, other: &Release) -> Vec<&'a Device> {
    devices
        .into_iter()
        .filter(|device| other.device(&device.id).is_none())
        .collect()
}

/// For the namespace of each public op, the opsets that one side has reached and the other has not.
fn one_sided_opsets(old: &Release, new: &Release, ids: &[&Name]) -> Vec<Opsets> {
    let ops = ids.iter().filter_map(|id| new.op(id, None));
    let ranges = ops
        .filter(|op| op.opsets.is_some() && !op.internal)
        .filter_map(|op| {
            let (old, new) = (old.newest_opset(op)?, new.newest_opset(op)?);
            (old != new).then(|| Opsets {
                from: old.min(new) + 1,
                to: old.max(new),
            })
        });
    distinct(ranges)
}
