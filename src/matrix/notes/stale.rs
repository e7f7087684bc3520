//! Checks that what a note says of the artifacts still holds.

use super::note::Notes;
use super::resolve::ResolvedNote;
use crate::diagnostic::{Diagnostic, Result};
use crate::lookup::Axis;
use crate::matrix::sheet::Sheet;

/// Fails if the note expects another status, or is about a kernel that does not exist. One with a
/// glob need not be about each of its ops, so this returns whether it is about this one.
pub fn check_fresh(resolved: &ResolvedNote, is_of_glob: bool) -> Result<bool> {
    let ResolvedNote {
        note,
        scope,
        subject,
        axes,
    } = resolved;
    let (id, dtypes) = (subject.id, &scope.framework.dtypes);
    let columns = scope.columns();
    let no_notes = Notes::default();
    let sheet = Sheet::along(axes.clone(), &columns, &no_notes, *subject);
    let sheet = sheet.map_err(|error| error.about(id))?;

    let mut unmatched = Axis::space(axes);
    let mut matches_anything = false;
    for (column, cells) in columns.iter().zip(&sheet.columns) {
        for (region, cell) in cells.iter().filter(|(_, cell)| note.covers(cell.status)) {
            if let Some(expected) = note.expect.filter(|&expected| expected != cell.status) {
                let (expected, found) = (expected.name(), cell.status.name());
                let example = Axis::example(axes, region, dtypes);
                let (device, source) = (column.device.label(), column.release.source());
                return Err(stale(format!(
                    "the note expects `{expected}`, \
                     but `{id}`{example} on {device} is `{found}` in {source}"
                )));
            }
            matches_anything = true;
            unmatched
                .iter_mut()
                .zip(region)
                .for_each(|(set, &found)| *set = *set - found);
        }
    }
    if is_of_glob {
        return Ok(matches_anything);
    }

    let place = note
        .device
        .as_ref()
        .map(|device| format!(" on {device}"))
        .unwrap_or_default();
    for (axis, unmatched) in axes.iter().zip(unmatched) {
        if let Some(dtype) = dtypes
            .names(unmatched)
            .next()
            .filter(|_| note.types.get(axis.name).is_some())
        {
            let what = format!("{}={dtype}{place}", axis.name);
            return Err(stale(format!(
                "the note is about a kernel that `{id}` does not have: {what}"
            )));
        }
    }
    if !matches_anything {
        return Err(stale(format!(
            "the note matches nothing: `{id}` has no kernel{place}"
        )));
    }
    Ok(true)
}

/// The error for a note that no longer fits the artifacts.
pub fn stale(message: String) -> Diagnostic {
    Diagnostic::error(message)
        .help("update the note, or limit it with `versions`, `builds` or `types`")
}
