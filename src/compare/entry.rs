//! The changes of one op or function, grouped into as few entries as stay exact.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::change::Transition;
use super::lists::with_mixed_lists;
use super::pair::Pair;
use crate::artifact::{Device, Name, Opsets};
use crate::catalog::{DtypeSet, Release, Scope};
use crate::lookup::{Axis, Piece, Region, TooComplex, compact};
use crate::text::distinct;

/// The most entries for one op.
const MAX_ENTRIES: usize = 1000;

/// Combinations of one op that all changed in the same way.
#[derive(Debug)]
pub struct Entry<'a> {
    pub id: &'a Name,
    pub opsets: Option<Opsets>,
    pub devices: Vec<&'a Device>,
    /// The params of both sides, with all their dtypes.
    pub axes: Vec<Axis<'a>>,
    pub region: Region,
    /// Whether `region` gives each list param one list of these dtypes together, as an example.
    /// Otherwise it is about the lists of one dtype.
    pub is_mixed_list: bool,
    pub transition: Transition,
}

/// What to compare of each op.
pub struct Extent<'a> {
    pub old: &'a Release,
    pub new: &'a Release,
    pub devices: Vec<&'a Device>,
    pub dtypes: Option<DtypeSet>,
    pub opset: Option<u32>,
}

/// A change on one device.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shift {
    region: Region,
    is_mixed_list: bool,
    transition: Transition,
}

impl<'a> Extent<'a> {
    /// All of two releases. A device that only `new` has is left out, having no past.
    pub fn whole(old: &'a Release, new: &'a Release) -> Self {
        let kept = new
            .artifact
            .devices
            .iter()
            .filter(|device| old.device(&device.id).is_some());
        let removed = old
            .artifact
            .devices
            .iter()
            .filter(|device| new.device(&device.id).is_none());
        let devices = kept.chain(removed).collect();
        Self {
            old,
            new,
            devices,
            dtypes: None,
            opset: None,
        }
    }

    /// The scope's devices, dtypes and opset. A device counts if either release would show it.
    pub fn within(scope: &Scope, old: &'a Release, new: &'a Release) -> Self {
        let mut extent = Self::whole(old, new);
        extent.devices.retain(|device| {
            let mut sides = [old, new]
                .into_iter()
                .filter_map(|side| side.device(&device.id));
            sides.any(|device| scope.shows(device))
        });
        Self {
            dtypes: scope.dtypes,
            opset: scope.opset,
            ..extent
        }
    }

    /// The definitions of `id` that are compared.
    pub(super) fn pairs(&self, id: &'a Name) -> Vec<Pair<'a>> {
        let mut pairs = Pair::all(self.old, self.new, id);
        if let Some(opset) = self.opset {
            pairs.retain(|pair| pair.opsets.is_none_or(|range| range.contains(opset)));
        }
        pairs
    }

    /// All the changes of `id`.
    pub(super) fn entries(&self, id: &'a Name) -> Result<Vec<Entry<'a>>, TooComplex> {
        let mut entries: Vec<Entry> = Vec::new();
        // Where each kind of entry last stood, so that the next range of opsets can extend it.
        let mut latest = FxHashMap::default();
        for pair in self.pairs(id) {
            for entry in self.entries_of(id, &pair)? {
                let index = latest.entry(entry.likeness()).or_insert(entries.len());
                if !entries
                    .get_mut(*index)
                    .is_some_and(|earlier| earlier.extend_to(&entry))
                {
                    *index = entries.len();
                    entries.push(entry);
                }
            }
        }
        Ok(entries)
    }

    fn entries_of(&self, id: &'a Name, pair: &Pair<'a>) -> Result<Vec<Entry<'a>>, TooComplex> {
        let mut devices = self.devices.clone();
        devices.retain(|device| !pair.old.is_written_like(&pair.new, &device.id));
        if devices.is_empty() {
            return Ok(Vec::new());
        }
        let all_axes = pair.axes();
        let mut axes = all_axes.clone();
        if self
            .dtypes
            .is_some_and(|wanted| !Axis::narrow(&mut axes, wanted))
        {
            return Ok(Vec::new());
        }
        let mut devices_by_shift: IndexMap<Shift, Vec<&Device>> = IndexMap::new();
        for device in devices {
            for shift in shifts(pair, &device.id, &axes)? {
                devices_by_shift.entry(shift).or_default().push(device);
            }
            if devices_by_shift.len() > MAX_ENTRIES {
                return Err(TooComplex);
            }
        }
        let entries = devices_by_shift.into_iter().map(|(shift, devices)| Entry {
            id,
            opsets: pair.opsets,
            devices,
            axes: all_axes.clone(),
            region: shift.region,
            is_mixed_list: shift.is_mixed_list,
            transition: shift.transition,
        });
        Ok(entries.collect())
    }
}

impl<'a> Entry<'a> {
    /// What two entries must share to be one over a longer range of opsets.
    fn likeness(&self) -> (Vec<&'a str>, Vec<&'a Name>, Shift) {
        let shift = Shift {
            region: self.region.clone(),
            is_mixed_list: self.is_mixed_list,
            transition: self.transition,
        };
        let params = self.axes.iter().map(|axis| axis.name).collect();
        (
            params,
            self.devices.iter().map(|device| &device.id).collect(),
            shift,
        )
    }

    /// Takes in the opsets of `next`, if they follow straight on.
    fn extend_to(&mut self, next: &Self) -> bool {
        match (&mut self.opsets, next.opsets) {
            (Some(own), Some(next)) if own.to + 1 == next.from => {
                own.to = next.to;
                true
            }
            _ => false,
        }
    }
}

/// The changes on one device. Mixed lists are shown only for a kind of change that no other has.
fn shifts(pair: &Pair, device: &str, axes: &[Axis]) -> Result<Vec<Shift>, TooComplex> {
    let mut shifts = shifts_along(pair, device, axes)?;
    if axes.iter().all(|axis| !axis.list) {
        return Ok(shifts);
    }
    let shown = distinct(shifts.iter().map(|shift| shift.transition.change));
    let axes = with_mixed_lists(pair, device, axes)?;
    for mut shift in shifts_along(pair, device, &axes)? {
        if shown.contains(&shift.transition.change) {
            continue;
        }
        for (set, axis) in shift
            .region
            .iter_mut()
            .zip(&axes)
            .filter(|(_, axis)| axis.list)
        {
            *set = set
                .first()
                .map(|index| axis.mixed_lists[index])
                .unwrap_or_default();
        }
        shift.is_mixed_list = true;
        shifts.push(shift);
    }
    Ok(shifts)
}

fn shifts_along(pair: &Pair, device: &str, axes: &[Axis]) -> Result<Vec<Shift>, TooComplex> {
    let transitions = pair.transitions(device, axes)?;
    let (outcomes, mut pieces) = (transitions.outcomes, transitions.pieces);
    pieces.retain(|piece| outcomes[piece.outcome].is_some());
    let mut shifts = Vec::new();
    for Piece { region, outcome } in compact(&Axis::space(axes), pieces) {
        shifts.extend(outcomes[outcome].map(|transition| Shift {
            region,
            is_mixed_list: false,
            transition,
        }));
    }
    Ok(shifts)
}
