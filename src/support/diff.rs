//! What changed between two artifacts, by meaning and not by layout.

use rayon::prelude::*;

use super::catalog::Release;
use super::change::Change;
use super::dtypes::Dtypes;
use super::overlay::{Axis, Overlay};
use super::partition::{Region, compact};
use crate::artifact::{Device, Name, Op, Opsets, Status};
use crate::diagnostic::Result;
use crate::text::distinct;

pub struct Diff<'a> {
    pub old: &'a Release,
    pub new: &'a Release,
    pub dtypes: &'a Dtypes,
    /// The devices that only one side has. Nothing is claimed about them.
    pub uncompared: Vec<&'a Device>,
    /// The opsets that only the new side has. They are compared for added ops only.
    pub new_opsets: Option<Opsets>,
    pub added: Vec<&'a Name>,
    pub removed: Vec<&'a Name>,
    /// Sorted by op. The combinations of added and removed ops are here too.
    pub entries: Vec<Entry<'a>>,
}

/// Combinations of one op that all changed in the same way.
pub struct Entry<'a> {
    pub id: &'a Name,
    pub opsets: Option<Opsets>,
    pub devices: Vec<&'a Device>,
    pub axes: Vec<Axis<'a>>,
    pub region: Region,
    pub transition: Transition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition {
    pub change: Change,
    pub from: Status,
    pub to: Status,
}

/// Which part of two releases to compare.
pub struct Filter<'f> {
    pub op: &'f (dyn Fn(&Name, &Op) -> bool + Sync),
    pub device: &'f dyn Fn(&Device) -> bool,
    pub dtypes: Option<super::DtypeSet>,
    pub opset: Option<u32>,
}

impl Filter<'_> {
    pub const ALL: Filter<'static> = Filter { op: &|_, _| true, device: &|_| true, dtypes: None, opset: None };
}

impl<'a> Diff<'a> {
    pub fn new(old: &'a Release, new: &'a Release, dtypes: &'a Dtypes, filter: &Filter) -> Result<Self> {
        let on_both = |device: &&Device| [old, new].iter().all(|side| side.artifact.device(&device.id).is_some());
        let wanted = |side: &'a Release| side.artifact.devices.iter().filter(|device| (filter.device)(device));
        let devices: Vec<&Device> = wanted(new).filter(on_both).collect();
        let uncompared = wanted(old).chain(wanted(new)).filter(|device| !on_both(device)).collect();

        let mut ids: Vec<&Name> = old.op_ids().chain(new.op_ids()).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|id| new.op(id, None).or(old.op(id, None)).is_some_and(|op| (filter.op)(id, op)));
        // An artifact with no complete device may simply have missed the op.
        let missing_from = |side: &Release| {
            let exhaustive = side.artifact.devices.iter().any(|device| device.complete);
            ids.iter().copied().filter(|id| exhaustive && side.op(id, None).is_none()).collect()
        };
        let newest_opset = |side: &Release| side.artifact.ops.iter().filter_map(|op| Some(op.opsets?.to)).max();
        let new_opsets = newest_opset(old)
            .zip(newest_opset(new))
            .filter(|(old, new)| old < new)
            .map(|(old, to)| Opsets { from: old + 1, to });

        let mut diff = Self {
            old,
            new,
            dtypes,
            uncompared,
            new_opsets,
            added: missing_from(old),
            removed: missing_from(new),
            entries: Vec::new(),
        };
        let (wanted_dtypes, opset) = (filter.dtypes, filter.opset);
        let by_op =
            ids.par_iter().map(|id| diff.compare(id, &devices, wanted_dtypes, opset)).collect::<Result<Vec<_>>>()?;
        diff.entries = by_op.into_iter().flatten().collect();
        Ok(diff)
    }

    pub fn lost_support(&self) -> bool {
        self.entries.iter().any(|entry| entry.transition.change == Change::Lost)
    }

    fn compare(
        &self,
        id: &'a Name,
        devices: &[&'a Device],
        wanted: Option<super::DtypeSet>,
        opset: Option<u32>,
    ) -> Result<Vec<Entry<'a>>> {
        let mut entries: Vec<Entry> = Vec::new();
        for opsets in self
            .opset_ranges(id)
            .into_iter()
            .filter(|range| range.zip(opset).is_none_or(|(range, opset)| range.contains(opset)))
        {
            let [old, new] = [self.old, self.new].map(|side| (side, side.op(id, opsets.map(|range| range.from))));
            let mut axes = Axis::union([new, old].into_iter().filter_map(|(side, op)| Some((side, op?))), self.dtypes);
            if wanted.is_some_and(|wanted| axes.is_empty() || Axis::narrow(&mut axes, wanted).is_err()) {
                continue;
            }
            let mut found: Vec<Entry> = Vec::new();
            for &device in devices {
                let mut overlay = Overlay::new(id, &axes, self.dtypes);
                [old, new].into_iter().for_each(|(side, op)| overlay.add_device(side, op, &device.id));
                let mut split = overlay.split(|sides, _| {
                    Change::between(&sides[0], &sides[1]).map(|change| Transition {
                        change,
                        from: sides[0].status(),
                        to: sides[1].status(),
                    })
                })?;
                split.pieces.retain(|piece| split.outcomes[piece.outcome].is_some());
                for piece in compact(&Axis::space(&axes), split.pieces) {
                    let Some(transition) = split.outcomes[piece.outcome] else { continue };
                    match found.iter_mut().find(|entry| entry.transition == transition && entry.region == piece.region)
                    {
                        Some(entry) => entry.devices.push(device),
                        None => found.push(Entry {
                            id,
                            opsets,
                            devices: vec![device],
                            axes: axes.clone(),
                            region: piece.region,
                            transition,
                        }),
                    }
                }
            }
            for entry in found {
                match entries.iter_mut().find(|earlier| earlier.continues_in(&entry)) {
                    Some(earlier) => {
                        earlier.opsets = earlier.opsets.zip(opsets).map(|(a, b)| Opsets { from: a.from, to: b.to })
                    }
                    None => entries.push(entry),
                }
            }
        }
        Ok(entries)
    }

    /// The ranges in which neither side's definition changes, or just `None` for an op without opsets.
    fn opset_ranges(&self, id: &str) -> Vec<Option<Opsets>> {
        let ranges = || self.old.entries(id).chain(self.new.entries(id)).filter_map(|op| op.opsets);
        let mut starts = distinct(ranges().flat_map(|range| [u64::from(range.from), u64::from(range.to) + 1]));
        starts.sort_unstable();
        let last_known = self.old.op(id, None).and_then(|op| op.opsets).map_or(u32::MAX, |range| range.to);
        let between = starts.windows(2).map(|pair| Opsets { from: pair[0] as u32, to: (pair[1] - 1) as u32 });
        if starts.is_empty() {
            vec![None]
        } else {
            between.filter(|range| range.from <= last_known).map(Some).collect()
        }
    }
}

impl Entry<'_> {
    fn continues_in(&self, next: &Self) -> bool {
        self.opsets.zip(next.opsets).is_some_and(|(a, b)| a.to.checked_add(1) == Some(b.from))
            && (&self.devices, &self.region, self.transition) == (&next.devices, &next.region, next.transition)
            && self.axes.iter().map(|axis| axis.name).eq(next.axes.iter().map(|axis| axis.name))
    }
}
