//! Puts every kind of call to both sides of a pair, on one device.

use super::change::{ChangeKind, StatusChange};
use super::defaults::calls_on_changed_defaults;
use super::lists::with_mixed_lists;
use super::pair::{Given, Pair};
use crate::artifact::Name;
use crate::lookup::{Axis, Piece, Region, TooComplex, compact};
use crate::text::distinct;

/// Which calls a region stands for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Calls {
    /// Those that name each dtype. A list has one dtype.
    Plain,
    /// Each list param has one list of the region's dtypes together, as an example.
    MixedList,
    /// Those that leave these params and attributes to their defaults.
    OnDefaults(Vec<Name>),
}

/// A change on one device.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DeviceChange {
    pub region: Region,
    pub calls: Calls,
    pub change: StatusChange,
}

/// All the changes of plain calls, and of the others those of a kind that is not among them yet.
pub fn device_changes(
    pair: &Pair,
    device: &str,
    axes: &[Axis],
) -> Result<Vec<DeviceChange>, TooComplex> {
    let mut changes = plain_changes(pair, device, axes, &Given::default())?;
    if axes.iter().any(|axis| axis.list) {
        let shown = distinct(changes.iter().map(|local| local.change.kind));
        let mixed = mixed_changes(pair, device, axes, &Given::default())?;
        changes.extend(
            mixed
                .into_iter()
                .filter(|local| !shown.contains(&local.change.kind)),
        );
    }
    for given in calls_on_changed_defaults(pair) {
        if changes
            .iter()
            .all(|local| local.change.kind != ChangeKind::Lost)
        {
            changes.extend(losses_on_defaults(pair, device, axes, &given)?);
        }
    }
    Ok(changes)
}

fn plain_changes(
    pair: &Pair,
    device: &str,
    axes: &[Axis],
    given: &Given,
) -> Result<Vec<DeviceChange>, TooComplex> {
    let split = pair.changes(device, axes, given)?;
    let (outcomes, mut pieces) = (split.outcomes, split.pieces);
    pieces.retain(|piece| outcomes[piece.outcome].is_some());
    let mut changes = Vec::new();
    for Piece { region, outcome } in compact(&Axis::space(axes), pieces) {
        changes.extend(outcomes[outcome].map(|change| DeviceChange {
            region,
            calls: Calls::Plain,
            change,
        }));
    }
    Ok(changes)
}

fn mixed_changes(
    pair: &Pair,
    device: &str,
    axes: &[Axis],
    given: &Given,
) -> Result<Vec<DeviceChange>, TooComplex> {
    let axes = with_mixed_lists(pair, device, axes)?;
    let mut changes = plain_changes(pair, device, &axes, given)?;
    for local in &mut changes {
        for (set, axis) in local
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
        local.calls = Calls::MixedList;
    }
    Ok(changes)
}

fn losses_on_defaults(
    pair: &Pair,
    device: &str,
    axes: &[Axis],
    given: &Given,
) -> Result<Vec<DeviceChange>, TooComplex> {
    let mut open = axes.to_vec();
    open.retain(|axis| given.old.dtypes_of(axis.name).is_none());
    let mut losses = plain_changes(pair, device, &open, given)?;
    losses.retain(|local| local.change.kind == ChangeKind::Lost);
    if losses.is_empty() && open.iter().any(|axis| axis.list) {
        losses = mixed_changes(pair, device, &open, given)?;
        losses.retain(|local| local.change.kind == ChangeKind::Lost);
    }
    let params = given
        .old
        .bindings
        .iter()
        .map(|binding| Name::from(binding.param));
    let left_out: Vec<Name> = params.chain(given.old.attrs.keys().cloned()).collect();
    for loss in &mut losses {
        // A param that is left out has its old default.
        for (index, axis) in axes.iter().enumerate() {
            if let Some(default) = given.old.dtypes_of(axis.name) {
                loss.region
                    .insert(index, pair.old.release.dtypes.set(default));
            }
        }
        loss.calls = Calls::OnDefaults(left_out.clone());
    }
    Ok(losses)
}
