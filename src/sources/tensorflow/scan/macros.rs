//! The macros of a whole tree, and which of them may lead to a registration.

use rustc_hash::{FxHashMap, FxHashSet};

use super::markers::{MARKED_MACROS, RUN_TIME_CALLS, is_suspect};
use super::outline::MacroLine;
use super::tree::{FileId, SourceTree};
use crate::artifact::Name;

/// The shortest start of a macro's name that is taken for a piece which `##` may complete.
const MIN_FRAGMENT: usize = 3;

/// A `#define` or `#undef`, and the file that has it.
#[derive(Clone, Copy)]
pub struct PlacedMacro<'a> {
    /// `None` for a `-D` flag.
    pub file: Option<FileId>,
    pub line: &'a MacroLine,
}

/// Every macro by name. Two files may use one name differently, so answers err towards yes.
pub struct MacroIndex<'a> {
    by_name: FxHashMap<&'a str, Vec<PlacedMacro<'a>>>,
    /// The macros that may register, and the starts of their names.
    registering: FxHashSet<&'a str>,
}

impl<'a> MacroIndex<'a> {
    /// Indexes the macros of `tree` and of the `-D` flags.
    pub fn new(tree: &'a SourceTree, flags: &'a [MacroLine]) -> Self {
        let mut all: Vec<_> = flags
            .iter()
            .map(|line| PlacedMacro { file: None, line })
            .collect();
        for (id, file) in tree.files.iter().enumerate() {
            let lines = file.outline.macros.iter();
            all.extend(lines.map(|line| PlacedMacro {
                file: Some(id),
                line,
            }));
        }
        let mut index = Self {
            by_name: FxHashMap::default(),
            registering: MARKED_MACROS.iter().map(|(name, _)| *name).collect(),
        };
        for &placed in &all {
            index
                .by_name
                .entry(&placed.line.name)
                .or_default()
                .push(placed);
        }
        loop {
            let known = index.registering.len();
            for placed in &all {
                if index.expands_to_registration(placed.line) {
                    index.add_registering(&placed.line.name);
                }
            }
            if index.registering.len() == known {
                return index;
            }
        }
    }

    /// Every `#define` and `#undef` of `name`.
    pub fn lines_of(&self, name: &str) -> &[PlacedMacro<'a>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether any file or flag defines `name`.
    pub fn is_defined(&self, name: &str) -> bool {
        self.lines_of(name)
            .iter()
            .any(|each| each.line.body.is_some())
    }

    /// Whether a use of `word` may register a kernel or define an op.
    pub fn may_register(&self, word: &str) -> bool {
        self.registering.contains(word) || (is_suspect(word) && !self.is_defined(word))
    }

    /// Whether `line` defines a macro that may register.
    pub fn expands_to_registration(&self, line: &MacroLine) -> bool {
        let mut words = line.body.iter().flatten().map(Name::as_str);
        words.any(|word| self.may_register(word) || RUN_TIME_CALLS.contains(&word))
    }

    fn add_registering(&mut self, name: &'a str) {
        self.registering.insert(name);
        let fragments = (MIN_FRAGMENT..name.len()).filter_map(|end| name.get(..end));
        self.registering.extend(fragments);
    }
}
