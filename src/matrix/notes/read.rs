//! Reads the notes file, and checks each note against the artifacts so that none goes stale unseen.

use super::conflict::find_conflict;
use super::details;
use super::note::Notes;
use super::resolve::resolve;
use super::stale::{check_fresh, stale};
use super::target::NoteTarget;
use super::written::{NotesFile, WrittenNote, word};
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Report, SourceFile};
use crate::parse::parse_toml;
use crate::word::Flaw;

/// The footnotes in `file`, or every problem with it. What it says of whole ops goes into `catalog`.
pub fn read(catalog: &mut Catalog, file: SourceFile) -> Result<Notes, Report> {
    let written: NotesFile = parse_toml(file)?;
    let mut notes = Notes::default();
    let mut flaws = details::apply(catalog, &written.note);
    for note in &written.note {
        let flaw = add(&mut notes, catalog, note).err();
        // A wrong name is found for the details and for the text alike.
        flaws.extend(
            flaw.filter(|new| !note.has_details() || flaws.iter().all(|it| it.span != new.span)),
        );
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
    let text = written.text.as_ref().map(word);
    let text = match text {
        Some(text) if !text.text.is_empty() => text,
        None if written.has_details() && !written.picks_cells() => return Ok(()),
        _ => {
            let problem = Diagnostic::error("the note has no text")
                .help("add `text`; without it, a note can only describe a whole op");
            return Err(text.unwrap_or(word(&written.op)).flaw(problem));
        }
    };
    let target = NoteTarget::new(catalog, written)?;
    let mut is_about_any = false;
    for id in &target.ids {
        let Some(resolved) = resolve(&target, id, written, &text.text)? else {
            continue;
        };
        let is_about_it = check_fresh(&resolved, target.is_glob).map_err(|problem| Flaw {
            span: resolved.note.span.clone(),
            problem,
        })?;
        if is_about_it {
            notes
                .0
                .entry((*id).clone())
                .or_default()
                .push(resolved.note);
            is_about_any = true;
        }
    }
    if !is_about_any {
        let glob = word(&written.op);
        let message = format!("the note matches no cell of any op in `{}`", glob.text);
        return Err(glob.flaw(stale(message)));
    }
    Ok(())
}
