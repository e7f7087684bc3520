//! Reads the notes file, and checks each note against the artifacts so that none goes stale unseen.

use super::conflict::find_conflict;
use super::note::Notes;
use super::resolve::resolve;
use super::stale::check_fresh;
use super::written::{NotesFile, WrittenNote};
use crate::catalog::Catalog;
use crate::diagnostic::{Report, SourceFile};
use crate::parse::parse_toml;
use crate::word::Flaw;

/// The notes in `file`, or every problem with them.
pub fn read(catalog: &Catalog, file: SourceFile) -> Result<Notes, Report> {
    let written: NotesFile = parse_toml(file)?;
    let mut notes = Notes::default();
    let mut flaws = Vec::new();
    for note in &written.note {
        flaws.extend(add(&mut notes, catalog, note).err());
    }
    for (id, on_id) in &notes.0 {
        flaws.extend(find_conflict(catalog, file, id, on_id));
    }
    let problems = flaws
        .into_iter()
        .map(|flaw| flaw.problem.at(file.locate(flaw.span)));
    Report(problems.collect()).into_result()?;
    Ok(notes)
}

fn add(notes: &mut Notes, catalog: &Catalog, written: &WrittenNote) -> Result<(), Flaw> {
    let resolved = resolve(catalog, written)?;
    check_fresh(&resolved).map_err(|problem| Flaw {
        span: resolved.note.span.clone(),
        problem,
    })?;
    notes
        .0
        .entry(resolved.subject.id.clone())
        .or_default()
        .push(resolved.note);
    Ok(())
}
