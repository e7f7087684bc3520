//! The releases and the ops that a note names.

use super::written::{WrittenNote, word};
use crate::artifact::{Name, Source};
use crate::catalog::{Catalog, NameGlob, Scope};
use crate::diagnostic::Result;
use crate::word::Flaw;

/// What a note is about.
pub struct NoteTarget<'a> {
    /// In each build, the newest release that the note is about.
    pub scope: Scope<'a>,
    pub releases: Vec<Source>,
    /// Never empty.
    pub ids: Vec<&'a Name>,
    pub is_glob: bool,
}

impl<'a> NoteTarget<'a> {
    /// Fails at the first name that the artifacts do not have.
    pub fn new(catalog: &'a Catalog, written: &WrittenNote) -> Result<Self, Flaw> {
        let filter = written.filter();
        let mut scope = filter.scope(catalog)?;
        scope.forget_history();
        let releases = filter.all_releases(catalog)?;
        let name = word(&written.op);
        let is_glob = NameGlob::is_one(&name.text, &scope);
        let ids = if is_glob {
            name.resolve(|typed| matches(typed, &scope))?
        } else {
            vec![name.resolve(|typed| scope.resolve(typed))?]
        };
        Ok(Self {
            scope,
            releases: releases.iter().map(|it| it.source().clone()).collect(),
            ids,
            is_glob,
        })
    }
}

/// The public ops that match, or else the functions, or else the internal ops.
fn matches<'a>(typed: &str, scope: &Scope<'a>) -> Result<Vec<&'a Name>> {
    let glob = NameGlob::new(typed, scope)?;
    let mut ids = glob.public_ops();
    if ids.is_empty() {
        ids = glob.functions();
    }
    if ids.is_empty() {
        ids = glob.ops();
    }
    if ids.is_empty() {
        return Err(glob.matches_nothing());
    }
    ids.sort();
    ids.dedup();
    Ok(ids)
}
