//! Follows `{{#include}}` as mdBook's `links` does, but remembers where each byte came from.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::excerpt::{self, Snippet};
use super::paths;
use crate::diagnostic::{Location, SourceFile};
use crate::files;

/// mdBook's own limit. It drops a link that is deeper.
const MAX_DEPTH: usize = 10;
/// Files that include each other can grow without bound, within that depth too.
const MAX_BYTES: usize = 64 << 20;
const MAX_INCLUDES: usize = 10_000;

/// An escaped link, or a link with its kind and its argument.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\\{\{#.*\}\}|\{\{\s*#(?<kind>[a-zA-Z0-9_]+)\s+(?<argument>[^}]+)\}\}")
        .expect("the pattern is valid")
});

/// A chapter with its included files in place.
pub struct Expanded {
    pub text: String,
    chapter: Rc<TextFile>,
    /// In the order of `text`.
    runs: Vec<Run>,
    includes: usize,
}

/// A file that text was copied from.
struct TextFile {
    path: PathBuf,
    text: String,
}

/// A stretch of the text that was copied from one place.
struct Run {
    /// Where it starts in the expanded text.
    start: usize,
    file: Rc<TextFile>,
    /// Where it starts in `file`.
    offset: usize,
}

/// What takes the place of a link to a file.
struct LinkedFile {
    file: Rc<TextFile>,
    snippets: Vec<Snippet>,
}

impl Expanded {
    /// The chapter at `path`, whose text is `text`, as `links` leaves it.
    pub fn new(path: &Path, text: String) -> Self {
        let mut expanded = Self::empty(path, text);
        let chapter = Rc::clone(&expanded.chapter);
        expanded.expand(&chapter, 0..chapter.text.len(), 0);
        expanded
    }

    /// A chapter that `links` has not been through.
    pub fn verbatim(path: &Path, text: String) -> Self {
        let mut expanded = Self::empty(path, text);
        let chapter = Rc::clone(&expanded.chapter);
        expanded.copy(&chapter, 0..chapter.text.len());
        expanded
    }

    fn empty(path: &Path, text: String) -> Self {
        let path = path.to_owned();
        Self {
            text: String::new(),
            chapter: Rc::new(TextFile { path, text }),
            runs: Vec::new(),
            includes: 0,
        }
    }

    /// Whether a byte of `text` came from an included file.
    pub fn is_included(&self, offset: usize) -> bool {
        !Rc::ptr_eq(&self.run_at(offset).file, &self.chapter)
    }

    /// Where a span of `text` was written.
    pub fn locate(&self, span: Range<usize>) -> Location {
        let run = self.run_at(span.start);
        let start = run.offset + (span.start - run.start);
        let file = SourceFile {
            path: &paths::shown(&run.file.path),
            text: &run.file.text,
        };
        file.locate(start..start + span.len())
    }

    fn run_at(&self, offset: usize) -> &Run {
        let started = self.runs.partition_point(|run| run.start <= offset);
        &self.runs[started.saturating_sub(1)]
    }

    /// Appends a range of `file`, with its links followed.
    fn expand(&mut self, file: &Rc<TextFile>, range: Range<usize>, depth: usize) {
        let text = &file.text[range.clone()];
        // Most books then never compile the pattern.
        if !text.contains("{{") {
            return self.copy(file, range);
        }
        let mut copied = range.start;
        for link in LINK.captures_iter(text) {
            let whole = link.get_match();
            let (start, end) = (range.start + whole.start(), range.start + whole.end());
            self.copy(file, copied..start);
            copied = match link.name("kind").map(|kind| kind.as_str()) {
                // An escaped link loses its backslash.
                None => start + 1,
                Some("title") => end,
                Some(kind) => match self.open(file, kind, &link["argument"]) {
                    Some(linked) => {
                        self.insert(linked, depth + 1);
                        end
                    }
                    // mdBook leaves a link that it cannot follow as it stands.
                    None => start,
                },
            };
        }
        self.copy(file, copied..range.end);
    }

    /// Reads the file that a link in `from` names.
    fn open(&mut self, from: &TextFile, kind: &str, argument: &str) -> Option<LinkedFile> {
        if self.text.len() >= MAX_BYTES || self.includes >= MAX_INCLUDES {
            return None;
        }
        let select: fn(&str, &str) -> Vec<Snippet> = match kind {
            "include" => excerpt::include,
            "rustdoc_include" => excerpt::rustdoc_include,
            "playground" | "playpen" => |text, _| excerpt::playground(text),
            _ => return None,
        };
        let target = argument.split_whitespace().next()?;
        let (name, selector) = target.split_once(':').unwrap_or((target, ""));
        let path = from.path.with_file_name("").join(name);
        let text = files::read_verbatim(&path).ok()?;
        self.includes += 1;
        Some(LinkedFile {
            snippets: select(&text, selector),
            file: Rc::new(TextFile { path, text }),
        })
    }

    fn insert(&mut self, linked: LinkedFile, depth: usize) {
        if depth > MAX_DEPTH {
            return;
        }
        for snippet in linked.snippets {
            match snippet {
                Snippet::Copied(range) => self.expand(&linked.file, range, depth),
                Snippet::Added(text) => self.text.push_str(text),
            }
        }
    }

    fn copy(&mut self, file: &Rc<TextFile>, range: Range<usize>) {
        self.runs.push(Run {
            start: self.text.len(),
            file: Rc::clone(file),
            offset: range.start,
        });
        self.text.push_str(&file.text[range]);
    }
}
