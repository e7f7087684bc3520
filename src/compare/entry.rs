//! The changes of one op or function, grouped into as few entries as stay exact.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::calls::{Calls, DeviceChange, device_changes};
use super::change::StatusChange;
use super::pair::Pair;
use crate::artifact::{Device, Name, Opsets};
use crate::catalog::{DtypeSet, Release, Scope};
use crate::lookup::{Axis, Region, TooComplex};

/// The most entries for one op.
const MAX_ENTRIES: usize = 1000;

/// Combinations of one op that all changed in the same way.
#[derive(Debug)]
pub struct ChangedRegion<'a> {
    pub id: &'a Name,
    pub opsets: Option<Opsets>,
    pub devices: Vec<&'a Device>,
    /// The params of both sides, with all their dtypes.
    pub axes: Vec<Axis<'a>>,
    pub region: Region,
    pub calls: Calls,
    pub change: StatusChange,
}

/// What to compare of each op.
pub struct Extent<'a> {
    pub old: &'a Release,
    pub new: &'a Release,
    pub devices: Vec<&'a Device>,
    pub dtypes: Option<DtypeSet>,
    pub opset: Option<u32>,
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
    pub(super) fn entries(&self, id: &'a Name) -> Result<Vec<ChangedRegion<'a>>, TooComplex> {
        let mut entries: Vec<ChangedRegion> = Vec::new();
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

    fn entries_of(
        &self,
        id: &'a Name,
        pair: &Pair<'a>,
    ) -> Result<Vec<ChangedRegion<'a>>, TooComplex> {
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
        let mut devices_by_change: IndexMap<DeviceChange, Vec<&Device>> = IndexMap::new();
        for device in devices {
            for local in device_changes(pair, &device.id, &axes)? {
                devices_by_change.entry(local).or_default().push(device);
            }
            if devices_by_change.len() > MAX_ENTRIES {
                return Err(TooComplex);
            }
        }
        let entries = devices_by_change
            .into_iter()
            .map(|(local, devices)| ChangedRegion {
                id,
                opsets: pair.opsets,
                devices,
                axes: all_axes.clone(),
                region: local.region,
                calls: local.calls,
                change: local.change,
            });
        Ok(entries.collect())
    }
}

impl<'a> ChangedRegion<'a> {
    /// What two entries must share to be one over a longer range of opsets.
    fn likeness(&self) -> (Vec<&'a str>, Vec<&'a Name>, DeviceChange) {
        let local = DeviceChange {
            region: self.region.clone(),
            calls: self.calls.clone(),
            change: self.change,
        };
        let params = self.axes.iter().map(|axis| axis.name).collect();
        (
            params,
            self.devices.iter().map(|device| &device.id).collect(),
            local,
        )
    }

    /// Takes in the opsets of `next`, if they follow straight on.
    fn extend_to(&mut self, next: &Self) -> bool {
        match (&mut self.opsets, next.opsets) {
            (Some(own), Some(next)) if own.leads_to(next) => {
                own.to = next.to;
                true
            }
            _ => false,
        }
    }
}
