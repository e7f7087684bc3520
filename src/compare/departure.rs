//! Losses that no cell of today's table can show, because what they were about is gone from it.

use super::change::ChangeKind;
use super::entry::{ChangedRegion, Extent};
use crate::artifact::{Device, Name, Op, Opsets};
use crate::catalog::{Release, Scope};
use crate::lookup::TooComplex;

/// Support that left with a device, a param or opsets, or that only mixed lists had.
#[derive(Debug)]
pub struct Departure<'a> {
    pub cause: Cause<'a>,
    /// The first release without it.
    pub release: &'a Release,
}

/// What the lost support was about.
#[derive(Debug, PartialEq)]
pub enum Cause<'a> {
    Device(&'a Device),
    Opsets(Opsets),
    Param(&'a str),
    MixedLists(&'a Device),
}

/// What `id` has lost in this way, in each of the scope's builds.
pub fn departures<'a>(scope: &Scope<'a>, id: &'a Name) -> Result<Vec<Departure<'a>>, TooComplex> {
    let mut departures = Vec::new();
    for history in &scope.builds {
        let now = &history[history.len() - 1];
        let mut told: Vec<Departure> = Vec::new();
        for step in history.windows(2).rev() {
            let (older, release) = (&step[0], &step[1]);
            if !could_depart(older, now, id) {
                continue;
            }
            let extent = Extent::within(scope, older, now);
            let losses = extent.entries(id)?.into_iter();
            for entry in losses.filter(|entry| entry.change.kind == ChangeKind::Lost) {
                for cause in causes(&entry, now) {
                    if told.iter().all(|known| known.cause != cause) {
                        told.push(Departure { cause, release });
                    }
                }
            }
        }
        departures.extend(told);
    }
    Ok(departures)
}

/// A quick test that spares nearly every table the comparison.
fn could_depart(older: &Release, now: &Release, id: &str) -> bool {
    older
        .artifact
        .devices
        .iter()
        .any(|device| now.device(&device.id).is_none())
        || older
            .entries(id)
            .any(|old| !now.entries(id).any(|new| has_room_for(old, new)))
}

/// Whether the table of `new` has a cell for all that `old` could be asked.
fn has_room_for(old: &Op, new: &Op) -> bool {
    let has_opsets = match old.opsets {
        Some(range) => new.holds_at(range.from) && new.holds_at(range.to),
        None => new.opsets.is_none(),
    };
    let has_params = old.params.iter().all(|param| {
        new.param(&param.name)
            .is_some_and(|kept| kept.list == param.list)
    });
    let has_lists = old.params.iter().all(|param| !param.list) || old.kernels == new.kernels;
    has_opsets && has_params && has_lists
}

fn causes<'a>(entry: &ChangedRegion<'a>, now: &'a Release) -> Vec<Cause<'a>> {
    let devices = entry.devices.iter().copied();
    let (kept, removed): (Vec<&Device>, Vec<&Device>) =
        devices.partition(|device| now.device(&device.id).is_some());
    let mut causes: Vec<Cause> = removed.into_iter().map(Cause::Device).collect();
    // If the whole op is gone, its cells say so.
    if kept.is_empty() || now.op(entry.id, None).is_none() {
        return causes;
    }
    match now.op(entry.id, entry.opsets.map(|range| range.from)) {
        None => causes.extend(entry.opsets.map(Cause::Opsets)),
        Some(_) if entry.is_mixed_list => causes.extend(kept.into_iter().map(Cause::MixedLists)),
        Some(op) => {
            for (axis, &dtypes) in entry.axes.iter().zip(&entry.region) {
                // The table's cells stand for the default.
                let is_shown = axis
                    .default
                    .is_some_and(|name| now.dtypes.set([name]) == dtypes);
                if op.param(axis.name).is_none() && !op.partial && !is_shown {
                    causes.push(Cause::Param(axis.name));
                }
            }
        }
    }
    causes
}
