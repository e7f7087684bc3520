//! Gives ops the descriptions, links, categories and aliases that notes have for them.

use toml::Spanned;

use super::target::NoteTarget;
use super::written::{WrittenNote, word};
use crate::artifact::{Name, Source, require_web_address};
use crate::catalog::{Catalog, OpDetails};
use crate::diagnostic::{Diagnostic, Result};
use crate::word::{Flaw, Word};

/// One note's details, and where they go.
struct Amendment {
    releases: Vec<Source>,
    ids: Vec<Name>,
    is_glob: bool,
    details: OpDetails,
}

/// A name goes before a glob, and otherwise a later note before an earlier one.
pub fn apply(catalog: &mut Catalog, notes: &[WrittenNote]) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    let mut amendments = Vec::new();
    for note in notes.iter().filter(|note| note.has_details()) {
        match Amendment::new(catalog, note) {
            Ok(amendment) => amendments.push(amendment),
            Err(flaw) => flaws.push(flaw),
        }
    }
    amendments.sort_by_key(|amendment| !amendment.is_glob);
    let builds = catalog.frameworks.iter_mut().flat_map(|it| &mut it.builds);
    for release in builds.flatten() {
        for amendment in &amendments {
            if amendment.releases.contains(release.source()) {
                for id in &amendment.ids {
                    release.set_details(id, &amendment.details);
                }
            }
        }
    }
    flaws
}

impl Amendment {
    fn new(catalog: &Catalog, written: &WrittenNote) -> Result<Self, Flaw> {
        let target = NoteTarget::new(catalog, written)?;
        let url = filled(&written.url)?;
        if let Some(url) = &url {
            url.resolve(require_web_address)?;
        }
        let mut details = OpDetails {
            description: filled(&written.description)?.map(|word| word.text),
            url: url.map(|word| word.text),
            category: filled(&written.category)?.map(|word| word.text.into()),
            aliases: Vec::new(),
        };
        if let Some(aliases) = &written.aliases {
            for alias in aliases.get_ref().items() {
                let alias = word(&Spanned::new(aliases.span(), alias.clone()));
                details
                    .aliases
                    .push(alias.resolve(|it| new_alias(it, &target))?);
            }
        }
        Ok(Self {
            releases: target.releases,
            ids: target.ids.into_iter().cloned().collect(),
            is_glob: target.is_glob,
            details,
        })
    }
}

fn filled(written: &Option<Spanned<String>>) -> Result<Option<Word>, Flaw> {
    match written.as_ref().map(word) {
        Some(word) if word.text.is_empty() => {
            Err(word.flaw(Diagnostic::error("this is empty").help("fill it in, or leave it out")))
        }
        word => Ok(word),
    }
}

fn new_alias(alias: &str, target: &NoteTarget) -> Result<Name> {
    let problem = match target.scope.find(alias) {
        _ if alias.is_empty() => Diagnostic::error("an alias cannot be empty"),
        _ if target.is_glob => {
            Diagnostic::error("an alias is for one op, and this note has a glob")
        }
        Some(other) if other != target.ids[0] => {
            Diagnostic::error(format!("`{alias}` already stands for `{other}`"))
        }
        _ => return Ok(alias.into()),
    };
    Err(problem)
}
