//! Works out from the text alone which files may register, and what that depends on.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::macros::MacroIndex;
use super::markers::is_marked;
use super::outline::{Conditional, Inclusion, MacroLine};
use super::tree::{FileId, SourceTree, TreeFile};
use super::usage::Usage;
use crate::artifact::Name;

/// What the text of a tree says about its registrations.
pub struct Survey<'a> {
    pub tree: &'a SourceTree,
    macros: MacroIndex<'a>,
    usages: Vec<Usage>,
    /// For each file, whether it or one that it includes may register.
    registers: Vec<bool>,
    /// For each file, whether another includes it, and so may see its macros.
    is_included: Vec<bool>,
}

/// An `#if` that decides on registrations, and compares macros that no file or flag defines.
pub struct Doubt<'a> {
    pub file: FileId,
    pub conditional: &'a Conditional,
    pub undefined: FxHashSet<&'a str>,
}

/// A conditional, by its file and its index in that file's outline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ConditionalId {
    file: FileId,
    index: usize,
}

/// The conditionals that some code depends on, and every word that they test.
#[derive(Default)]
struct Dependencies<'a> {
    conditionals: BTreeSet<ConditionalId>,
    tested: FxHashSet<&'a str>,
}

impl<'a> Survey<'a> {
    /// Surveys `tree`, given the macros of the `-D` flags.
    pub fn of(tree: &'a SourceTree, flags: &'a [MacroLine]) -> Self {
        let macros = MacroIndex::new(tree, flags);
        let files = tree.files.par_iter();
        let usages: Vec<Usage> = files.map(|file| Usage::of(file, &macros)).collect();

        let mut includers = vec![Vec::new(); tree.files.len()];
        let mut pending = Vec::new();
        for (id, file) in tree.files.iter().enumerate() {
            for &target in file.targets.iter().flatten() {
                includers[target].push(id);
            }
            if !usages[id].lines.is_empty() || includes_unseen_file(file) {
                pending.push(id);
            }
        }
        let mut registers = vec![false; tree.files.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut registers[id], true) {
                pending.extend(&includers[id]);
            }
        }
        Self {
            tree,
            macros,
            usages,
            registers,
            is_included: includers.iter().map(|ids| !ids.is_empty()).collect(),
        }
    }

    /// Whether `file`, or one that it includes, may register.
    pub fn registers(&self, file: FileId) -> bool {
        self.registers[file]
    }

    /// The words that no file or flag defines, in the `#if`s that may bear on what `source`
    /// registers. They are the build's other flags, or else the compiler's or the system's.
    pub fn outside_words(&self, source: FileId) -> Vec<&str> {
        let files = self.registering_files(source);
        let mut conditionals = Vec::new();
        // Any of these may choose a constant or an alias.
        for &file in &files {
            let count = self.tree.files[file].outline.conditionals.len();
            conditionals.extend((0..count).map(|index| ConditionalId { file, index }));
        }
        // And any of these may choose the header that defines a macro.
        for file in self
            .tree
            .reachable(&[source], |id| self.tree.files[id].is_own)
        {
            for (inclusion, target) in self.tree.files[file].includes() {
                if target.is_some() {
                    conditionals.extend(self.conditionals_around(file, inclusion.line));
                }
            }
        }
        let tested = self.dependencies(source, &files, conditionals).tested;
        // Some headers define `__has_include` for compilers that lack it.
        tested
            .into_iter()
            .filter(|word| word.starts_with("__") || !self.macros.is_defined(word))
            .collect()
    }

    /// The project's `#if`s that decide what `source` registers by comparing an undefined macro.
    pub fn doubts(&self, source: FileId) -> Vec<Doubt<'_>> {
        let files = self.registering_files(source);
        let mut around = Vec::new();
        for &file in &files {
            let mut lines = self.usages[file].lines.clone();
            for (inclusion, target) in self.tree.files[file].includes() {
                if target.is_some_and(|target| self.registers[target]) {
                    lines.push(inclusion.line);
                }
            }
            for line in lines {
                around.extend(self.conditionals_around(file, line));
            }
        }
        let mut doubts = Vec::new();
        for id in self.dependencies(source, &files, around).conditionals {
            let conditional = self.conditional(id);
            let mut undefined = FxHashSet::default();
            self.expand(source, &conditional.compared, &mut undefined);
            undefined.retain(|word| !word.starts_with('_') && !self.macros.is_defined(word));
            if self.tree.files[id.file].is_own && !undefined.is_empty() {
                doubts.push(Doubt {
                    file: id.file,
                    conditional,
                    undefined,
                });
            }
        }
        doubts
    }

    /// `source`, and the files that may register among those that it includes.
    fn registering_files(&self, source: FileId) -> BTreeSet<FileId> {
        self.tree.reachable(&[source], |id| self.registers[id])
    }

    /// `pending`, the conditionals around the macros that the registrations in `files` use, and
    /// those around the macros that any of these test.
    fn dependencies(
        &self,
        source: FileId,
        files: &BTreeSet<FileId>,
        mut pending: Vec<ConditionalId>,
    ) -> Dependencies<'_> {
        let mut used = FxHashSet::default();
        for &file in files {
            pending.extend(self.expand(source, &self.usages[file].words, &mut used));
        }
        let mut dependencies = Dependencies::default();
        while let Some(id) = pending.pop() {
            if dependencies.conditionals.insert(id) {
                let words = &self.conditional(id).words;
                pending.extend(self.expand(source, words, &mut dependencies.tested));
            }
        }
        dependencies
    }

    /// Adds `words` and all that they expand to in `source` to `seen`, and returns the
    /// conditionals around the definitions on the way.
    fn expand<'s>(
        &'s self,
        source: FileId,
        words: &'s [Name],
        seen: &mut FxHashSet<&'s str>,
    ) -> Vec<ConditionalId> {
        let mut conditionals = Vec::new();
        let mut pending: Vec<&Name> = words.iter().collect();
        while let Some(word) = pending.pop() {
            if is_marked(word) || !seen.insert(word) {
                continue;
            }
            for placed in self.macros.lines_of(word) {
                match placed.file {
                    Some(file) if file != source && !self.is_included[file] => continue,
                    Some(file) => {
                        conditionals.extend(self.conditionals_around(file, placed.line.line))
                    }
                    None => {}
                }
                pending.extend(placed.line.body.iter().flatten());
            }
        }
        conditionals
    }

    fn conditionals_around(&self, file: FileId, line: u32) -> impl Iterator<Item = ConditionalId> {
        let indices = self.tree.files[file].outline.conditionals_around(line);
        indices.map(move |index| ConditionalId { file, index })
    }

    fn conditional(&self, id: ConditionalId) -> &'a Conditional {
        &self.tree.files[id.file].outline.conditionals[id.index]
    }
}

/// Whether one of the project's files includes what may register and could not be outlined.
fn includes_unseen_file(file: &TreeFile) -> bool {
    file.may_include_kernels()
        && file
            .includes()
            .any(|(inclusion, target)| target.is_none() && may_register(inclusion))
}

fn may_register(inclusion: &Inclusion) -> bool {
    inclusion
        .header
        .as_ref()
        .is_none_or(|header| header.may_register())
}
