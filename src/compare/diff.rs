//! What changed between two artifacts, by meaning and not by layout.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::change::{Change, settled_attrs};
use crate::artifact::{Device, Name, Op, Opsets, Status};
use crate::catalog::Release;
use crate::catalog::{DtypeSet, Dtypes};
use crate::diagnostic::Result;
use crate::lookup::overlay::{Axis, Overlay, is_reshaped, too_complex};
use crate::lookup::partition::{Piece, Region, compact};
use crate::matrix::table::MAX_ROWS;
use crate::text::distinct;

pub struct Diff<'a> {
    pub old: &'a Release,
    pub new: &'a Release,
    pub dtypes: &'a Dtypes,
    /// The devices that only one side has. Nothing is claimed about them.
    pub uncompared: Vec<&'a Device>,
    /// The ops whose params changed too much to compare.
    pub reshaped: Vec<&'a Name>,
    /// The opsets that only one side knows.
    pub uncompared_opsets: Vec<Opsets>,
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
    pub dtypes: Option<DtypeSet>,
    pub opset: Option<u32>,
}

impl Filter<'_> {
    pub const ALL: Filter<'static> = Filter {
        op: &|_, _| true,
        device: &|_| true,
        dtypes: None,
        opset: None,
    };
}

impl<'a> Diff<'a> {
    pub fn new(
        old: &'a Release,
        new: &'a Release,
        dtypes: &'a Dtypes,
        filter: &Filter,
    ) -> Result<Self> {
        let on_both = |device: &&Device| {
            [old, new]
                .iter()
                .all(|side| side.artifact.device(&device.id).is_some())
        };
        let wanted = |side: &'a Release| {
            side.artifact
                .devices
                .iter()
                .filter(|device| (filter.device)(device))
        };
        let devices: Vec<&Device> = wanted(new).filter(on_both).collect();
        let uncompared = wanted(old)
            .chain(wanted(new))
            .filter(|device| !on_both(device))
            .collect();

        let mut ids: Vec<&Name> = old.op_ids().chain(new.op_ids()).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|id| {
            new.op(id, None)
                .or(old.op(id, None))
                .is_some_and(|op| (filter.op)(id, op))
        });
        // An artifact with no complete device may simply have missed the op.
        let missing_from = |side: &Release| {
            let exhaustive = side.artifact.devices.iter().any(|device| device.complete);
            ids.iter()
                .copied()
                .filter(|id| exhaustive && side.op(id, None).is_none())
                .collect()
        };
        let mut diff = Self {
            old,
            new,
            dtypes,
            uncompared,
            reshaped: Vec::new(),
            uncompared_opsets: Vec::new(),
            added: missing_from(old),
            removed: missing_from(new),
            entries: Vec::new(),
        };
        for op in ids
            .iter()
            .filter_map(|id| new.op(id, None))
            .filter(|op| !op.internal)
        {
            let known = old
                .newest_opset(op)
                .zip(new.newest_opset(op))
                .filter(|(a, b)| a != b)
                .map(|(a, b)| Opsets {
                    from: a.min(b) + 1,
                    to: a.max(b),
                });
            diff.uncompared_opsets
                .extend(known.filter(|opsets| !diff.uncompared_opsets.contains(opsets)));
        }
        diff.reshaped = ids
            .iter()
            .copied()
            .filter(|id| {
                diff.definitions(id).any(|(_, [old, new])| {
                    old.zip(new).is_some_and(|(old, new)| is_reshaped(old, new))
                })
            })
            .collect();
        let (wanted_dtypes, opset) = (filter.dtypes, filter.opset);
        let by_op = ids
            .par_iter()
            .map(|id| diff.compare(id, &devices, wanted_dtypes, opset))
            .collect::<Result<Vec<_>>>()?;
        diff.entries = by_op.into_iter().flatten().collect();
        if wanted_dtypes.is_some() {
            let has_entries = |id: &&Name| {
                diff.entries
                    .binary_search_by_key(id, |entry| entry.id)
                    .is_ok()
            };
            diff.added.retain(has_entries);
            diff.removed.retain(has_entries);
        }
        Ok(diff)
    }

    pub fn lost_support(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.transition.change == Change::Lost)
    }

    fn compare(
        &self,
        id: &'a Name,
        devices: &[&'a Device],
        wanted: Option<DtypeSet>,
        opset: Option<u32>,
    ) -> Result<Vec<Entry<'a>>> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut latest: FxHashMap<_, usize> = FxHashMap::default();
        for (opsets, ops) in self.definitions(id).filter(|(range, _)| {
            range
                .zip(opset)
                .is_none_or(|(range, opset)| range.contains(opset))
        }) {
            for entry in self.compare_definitions(id, ops, devices, wanted)? {
                let params: Vec<&str> = entry.axes.iter().map(|axis| axis.name).collect();
                let device_ids: Vec<&Name> =
                    entry.devices.iter().map(|device| &device.id).collect();
                let position = latest
                    .entry((params, device_ids, entry.region.clone(), entry.transition))
                    .or_insert(usize::MAX);
                // The same change in the next range of opsets extends its entry.
                match entries
                    .get_mut(*position)
                    .and_then(|earlier| earlier.opsets.as_mut())
                    .zip(opsets)
                {
                    Some((earlier, next)) if earlier.to + 1 == next.from => earlier.to = next.to,
                    _ => {
                        *position = entries.len();
                        entries.push(Entry { opsets, ..entry });
                    }
                }
            }
        }
        Ok(entries)
    }

    fn compare_definitions(
        &self,
        id: &'a Name,
        [old, new]: [Option<&'a Op>; 2],
        devices: &[&'a Device],
        wanted: Option<DtypeSet>,
    ) -> Result<Vec<Entry<'a>>> {
        let all_axes = Axis::union(
            new.map(|op| (self.new, op))
                .into_iter()
                .chain(old.map(|op| (self.old, op))),
            self.dtypes,
        );
        let mut axes = all_axes.clone();
        if wanted.is_some_and(|wanted| axes.is_empty() || Axis::narrow(&mut axes, wanted).is_err())
        {
            return Ok(Vec::new());
        }
        let settled = settled_attrs(old, new);
        let mut entries: Vec<Entry> = Vec::new();
        let mut positions = FxHashMap::default();
        for &device in devices {
            let mut overlay = Overlay::new(id, &axes, self.dtypes);
            overlay.add_compared(self.old, old, new, &device.id);
            overlay.add_compared(self.new, new, old, &device.id);
            let mut split = overlay.split(|sides, _| {
                Change::between(&sides[0], &sides[1], &settled).map(|change| Transition {
                    change,
                    from: sides[0].status(),
                    to: sides[1].status(),
                })
            })?;
            split
                .pieces
                .retain(|piece| split.outcomes[piece.outcome].is_some());
            for Piece { region, outcome } in compact(&Axis::space(&axes), split.pieces) {
                let Some(transition) = split.outcomes[outcome] else {
                    continue;
                };
                let position = *positions
                    .entry((transition, region.clone()))
                    .or_insert(entries.len());
                match entries.get_mut(position) {
                    Some(entry) => entry.devices.push(device),
                    None => entries.push(Entry {
                        id,
                        opsets: None,
                        devices: vec![device],
                        axes: all_axes.clone(),
                        region,
                        transition,
                    }),
                }
            }
            if entries.len() > MAX_ROWS {
                return Err(too_complex(id));
            }
        }
        Ok(entries)
    }

    /// The op's old and new definition for each range of opsets that both sides know and in which neither changes.
    fn definitions(&self, id: &str) -> impl Iterator<Item = (Option<Opsets>, [Option<&'a Op>; 2])> {
        let entries = || self.old.entries(id).chain(self.new.entries(id));
        let mut starts = distinct(
            entries()
                .filter_map(|op| op.opsets)
                .flat_map(|range| [u64::from(range.from), u64::from(range.to) + 1]),
        );
        starts.sort_unstable();
        let known_to_both = entries()
            .take(1)
            .flat_map(|op| [self.old, self.new].map(|side| side.newest_opset(op)))
            .flatten()
            .min()
            .unwrap_or(u32::MAX);
        let between = starts.windows(2).map(|pair| Opsets {
            from: pair[0] as u32,
            to: known_to_both.min((pair[1] - 1) as u32),
        });
        let ranges: Vec<_> = if starts.is_empty() {
            vec![None]
        } else {
            between
                .filter(|range| range.from <= range.to)
                .map(Some)
                .collect()
        };
        ranges.into_iter().map(move |range| {
            (
                range,
                [self.old, self.new].map(|side| side.op(id, range.map(|range| range.from))),
            )
        })
    }
}
