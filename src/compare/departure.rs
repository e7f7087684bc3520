//! Losses that no cell of today's table can show, because what they were about is gone from it.

use super::calls::Calls;
use super::change::ChangeKind;
use super::defaults::changed_defaults;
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
    /// Calls that leave out these params and attributes, whose defaults changed.
    Defaults(Vec<Name>),
}

/// What `id` has lost in this way, in each of the scope's builds.
pub fn departures<'a>(scope: &Scope<'a>, id: &'a Name) -> Result<Vec<Departure<'a>>, TooComplex> {
    let mut departures = Vec::new();
    for history in &scope.builds {
        let now = &history[history.len() - 1];
        let mut told: Vec<Departure> = Vec::new();
        for step in history.windows(2).rev() {
            let (older, release) = (&step[0], &step[1]);
            let mut extent = Extent::within(scope, older, now);
            // This spares nearly every table the comparison.
            extent.devices.retain(|device| {
                let mut entries = older.entries(id);
                now.device(&device.id).is_none()
                    || !entries.all(|old| {
                        now.entries(id)
                            .any(|new| has_room_for(old, new, &device.id))
                    })
            });
            if extent.devices.is_empty() {
                continue;
            }
            let losses = extent.entries(id)?.into_iter();
            for entry in losses.filter(|entry| entry.change.kind == ChangeKind::Lost) {
                for cause in causes(&entry, older, now) {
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

/// Whether the table of `new` has a cell for all that `old` could be asked on `device`.
fn has_room_for(old: &Op, new: &Op, device: &str) -> bool {
    let has_opsets = match old.opsets {
        Some(range) => new.holds_at(range.from) && new.holds_at(range.to),
        None => new.opsets.is_none(),
    };
    let has_params = old.params.iter().all(|param| {
        new.param(&param.name)
            .is_some_and(|kept| kept.list == param.list)
    });
    let mut lists = old.params.iter().filter(|param| param.list);
    let has_lists = !lists.any(|list| {
        [old, new]
            .iter()
            .any(|op| op.may_tell_mixed_lists(&list.name, device))
    }) || old.kernels_on(device).eq(new.kernels_on(device));
    has_opsets && has_params && has_lists && changed_defaults(old, new).is_empty()
}

fn causes<'a>(entry: &ChangedRegion<'a>, older: &Release, now: &'a Release) -> Vec<Cause<'a>> {
    let devices = entry.devices.iter().copied();
    let (kept, removed): (Vec<&Device>, Vec<&Device>) =
        devices.partition(|device| now.device(&device.id).is_some());
    let mut causes: Vec<Cause> = removed.into_iter().map(Cause::Device).collect();
    // If the whole op is gone, its cells say so.
    if kept.is_empty() || now.op(entry.id, None).is_none() {
        return causes;
    }
    let opset = entry.opsets.map(|range| range.from);
    match (now.op(entry.id, opset), &entry.calls) {
        (None, _) => causes.extend(entry.opsets.map(Cause::Opsets)),
        (_, Calls::MixedList) => causes.extend(kept.into_iter().map(Cause::MixedLists)),
        (_, Calls::OnDefaults(names)) => causes.push(Cause::Defaults(names.clone())),
        (Some(op), Calls::Plain) => {
            let old = older.op(entry.id, opset);
            let gains_param = op
                .params
                .iter()
                .any(|param| old.is_some_and(|old| old.param(&param.name).is_none()));
            for (axis, &dtypes) in entry.axes.iter().zip(&entry.region) {
                // The table's cells stand for the default, unless another param took its place.
                let is_shown = !gains_param && now.dtypes.set(axis.default) == dtypes;
                if op.param(axis.name).is_none() && !op.partial && !is_shown {
                    causes.push(Cause::Param(axis.name));
                }
            }
        }
    }
    causes
}
