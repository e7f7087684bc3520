//! A chapter as it reaches us, and the directives in it.

use std::path::Path;

use mdbook_preprocessor::book::Chapter;

use super::order::{INDEX, RunOrder, Turn};
use super::paths;
use crate::directive::{self, Directive};
use crate::word::Flaw;

/// A chapter that has been searched for directives.
pub struct Page<'b> {
    /// Its place in the finished book, with forward slashes. Empty for a draft.
    pub path: String,
    /// The file that it came from, within the source folder.
    pub source: Option<&'b Path>,
    pub content: &'b str,
    pub directives: Vec<Directive>,
    /// Its problems so far. Each stage adds its own.
    pub flaws: Vec<Flaw>,
}

impl<'b> Page<'b> {
    /// Finds the directives in `chapter`.
    pub fn new(chapter: &'b Chapter, order: &RunOrder) -> Self {
        let mut page = Self {
            path: final_path(chapter, order),
            source: chapter.source_path.as_deref(),
            content: &chapter.content,
            directives: Vec::new(),
            flaws: Vec::new(),
        };
        for found in directive::find(page.content) {
            match found {
                Ok(directive) => page.directives.push(directive),
                Err(flaw) => page.flaws.push(flaw),
            }
        }
        page
    }

    /// Whether it has a directive that is well formed.
    pub fn has_directives(&self) -> bool {
        !self.directives.is_empty()
    }
}

/// `index` turns `README.md` into `index.md`, but may not have had its turn yet.
fn final_path(chapter: &Chapter, order: &RunOrder) -> String {
    let Some(path) = &chapter.path else {
        return String::new();
    };
    let stem = path.file_stem().unwrap_or_default();
    if stem.eq_ignore_ascii_case("readme") && order.turn_of(INDEX) != Turn::Never {
        return paths::slashed(&path.with_file_name("index.md"));
    }
    paths::slashed(path)
}
