//! Finds two notes that give one cell different statuses, where the later would win unseen.

use indexmap::IndexMap;

use super::note::Note;
use super::resolve::opsets_to_try;
use crate::artifact::Name;
use crate::catalog::{Catalog, Column, Release};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::lookup::{Axis, Combination, Subject};
use crate::word::Flaw;

/// The first conflict among the notes on `id`, in any version, on any device and at any opset.
pub fn find_conflict(
    catalog: &Catalog,
    file: SourceFile,
    id: &Name,
    notes: &[Note],
) -> Option<Flaw> {
    let notes: Vec<&Note> = notes.iter().filter(|note| note.status.is_some()).collect();
    if notes.iter().all(|note| note.status == notes[0].status) {
        return None;
    }
    let releases = catalog
        .frameworks
        .iter()
        .flat_map(|framework| framework.releases());
    for release in releases {
        for opset in telling_opsets(release, id, &notes) {
            let subject = Subject::among([release], id).at(opset);
            for device in &release.artifact.devices {
                let column = Column {
                    device,
                    release,
                    earlier: &[],
                };
                let mut applying = notes.clone();
                applying.retain(|note| note.applies_to(&column, opset));
                if let Some(conflict) = conflict_in(&column, subject, &applying) {
                    return Some(conflict.flaw(file));
                }
            }
        }
    }
    None
}

/// In each of the op's ranges, one opset for each set of notes that hold together.
fn telling_opsets(release: &Release, id: &str, notes: &[&Note]) -> Vec<Option<u32>> {
    let mut opsets = Vec::new();
    for range in release.entries(id).filter_map(|op| op.opsets) {
        let mut by_notes: IndexMap<Vec<bool>, u32> = IndexMap::new();
        for opset in opsets_to_try(range) {
            let holding = notes.iter().map(|note| note.holds_at(opset)).collect();
            by_notes.entry(holding).or_insert(opset);
        }
        opsets.extend(by_notes.into_values().map(Some));
    }
    if opsets.is_empty() {
        vec![None]
    } else {
        opsets
    }
}

struct Conflict<'n> {
    earlier: &'n Note,
    later: &'n Note,
    /// One of the cells, in words.
    cell: String,
}

fn conflict_in<'n>(column: &Column, subject: Subject, notes: &[&'n Note]) -> Option<Conflict<'n>> {
    let definition = subject.definition(column.release);
    let (axes, dtypes) = (definition.axes(), &column.release.dtypes);
    // If the op is too complex for this, it is for its table too, which then says so.
    let answers = definition
        .answers(&column.device.id, &axes, &Combination::default())
        .ok()?;
    for (index, &later) in notes.iter().enumerate() {
        for &earlier in notes[..index]
            .iter()
            .filter(|earlier| earlier.status != later.status)
        {
            for (region, _) in answers
                .iter()
                .filter(|(_, answer)| later.covers(answer.status()))
            {
                let shared = Axis::constrain(&axes, region, &earlier.types, dtypes)
                    .and_then(|region| Axis::constrain(&axes, &region, &later.types, dtypes));
                if let Some(region) = shared {
                    let example = Axis::example(&axes, &region, dtypes);
                    let (device, source) = (column.device.label(), column.release.source());
                    let cell = format!("`{}`{example} on {device} in {source}", subject.id);
                    return Some(Conflict {
                        earlier,
                        later,
                        cell,
                    });
                }
            }
        }
    }
    None
}

impl Conflict<'_> {
    fn flaw(&self, file: SourceFile) -> Flaw {
        let line = file.locate(self.earlier.span.clone()).line;
        let message = format!("two notes give different statuses to {}", self.cell);
        let problem = Diagnostic::error(message)
            .help(format!("the other is at line {line}"))
            .help("keep one `status`, or tell them apart by `device`, `types` or `versions`");
        Flaw {
            span: self.later.span.clone(),
            problem,
        }
    }
}
