//! Tells which file the preprocessor means by a name.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::digest;
use super::expansion::{Spot, unquote_path};
use super::tree::{FileId, SourceTree};
use crate::artifact::{Name, SourceLine};

/// Looks up the files of one run, each once.
pub struct FileFinder<'a> {
    tree: &'a SourceTree,
    known: FxHashMap<&'a str, KnownFile>,
}

struct KnownFile {
    id: Option<FileId>,
    shown: Name,
}

impl<'a> FileFinder<'a> {
    /// A finder for the files of `tree`, their digests, and any others.
    pub fn new(tree: &'a SourceTree) -> Self {
        Self {
            tree,
            known: FxHashMap::default(),
        }
    }

    /// The file, if it is one of the tree's.
    pub fn id(&mut self, spot: Spot<'a>) -> Option<FileId> {
        self.look_up(spot.file).id
    }

    /// Whether the line may be the project's, and so is not known to be a library's.
    pub fn is_own(&mut self, spot: Spot<'a>) -> bool {
        self.id(spot).is_none_or(|id| self.tree.files[id].is_own)
    }

    /// Whether a missing header that the line includes could hold kernels.
    pub fn may_include_kernels(&mut self, spot: Spot<'a>) -> bool {
        self.id(spot)
            .is_none_or(|id| self.tree.files[id].may_include_kernels())
    }

    /// The line as an artifact records it.
    pub fn source_line(&mut self, spot: Spot<'a>) -> SourceLine {
        SourceLine {
            file: self.look_up(spot.file).shown.clone(),
            line: spot.line.max(1),
        }
    }

    fn look_up(&mut self, name: &'a str) -> &KnownFile {
        let tree = self.tree;
        self.known.entry(name).or_insert_with(|| {
            let path = match digest::original(name).and_then(|id| tree.files.get(id)) {
                Some(original) => original.path.clone(),
                None => PathBuf::from(unquote_path(name)),
            };
            KnownFile {
                id: tree.find(&path),
                shown: tree.shown_path(&path),
            }
        })
    }
}
