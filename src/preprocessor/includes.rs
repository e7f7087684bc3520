//! Follows `{{#include}}` as mdBook's `links` does, but remembers the file that each byte came from.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::paths;
use crate::diagnostic::{Location, SourceFile};
use crate::files;

/// mdBook's own limit.
const MAX_DEPTH: usize = 10;
/// Files that include each other can grow without bound, within that depth too.
const MAX_BYTES: usize = 64 << 20;
const MAX_INCLUDES: usize = 10_000;

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\\{\{#.*\}\}|\{\{\s*#(?:rustdoc_)?include\s+([^}\s]+)[^}]*\}\}")
        .expect("the pattern is valid")
});
static ANCHOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"ANCHOR(_END)?:\s*([\w-]+)").expect("the pattern is valid"));

/// A chapter with its included files in place.
#[derive(Default)]
pub struct Expanded {
    pub text: String,
    /// The chapter first, then each file that it includes.
    pub files: Vec<(PathBuf, String)>,
    /// Where each run of `text` starts, in `text` and in which of the files.
    runs: Vec<(usize, usize, usize)>,
}

impl Expanded {
    pub fn new(path: &Path, text: String) -> Self {
        let whole = 0..text.len();
        let mut expanded = Self {
            files: vec![(path.to_owned(), text)],
            ..Self::default()
        };
        expanded.add(0, whole, 0);
        expanded
    }

    /// A chapter that `links` has not been through.
    pub fn verbatim(path: &Path, text: String) -> Self {
        Self {
            text: text.clone(),
            files: vec![(path.to_owned(), text)],
            runs: vec![(0, 0, 0)],
        }
    }

    /// Whether a byte of `text` came from another file than the chapter.
    pub fn is_included(&self, offset: usize) -> bool {
        self.origin(offset).0 != 0
    }

    /// Where a span of `text` was written.
    pub fn locate(&self, span: Range<usize>) -> Location {
        let (file, start) = self.origin(span.start);
        let (path, text) = &self.files[file];
        let path = &paths::shown(path);
        SourceFile { path, text }.locate(start..start + span.len())
    }

    /// The index of the file that a byte of `text` came from, and its offset there.
    pub fn origin(&self, offset: usize) -> (usize, usize) {
        let (start, file, from) = self.runs[self
            .runs
            .partition_point(|run| run.0 <= offset)
            .saturating_sub(1)];
        (file, from + offset - start)
    }

    fn add(&mut self, file: usize, range: Range<usize>, depth: usize) {
        let text = &self.files[file].1[range.clone()];
        let found = text.contains("include").then(|| {
            INCLUDE.captures_iter(text).filter_map(|found| {
                Some((found.get(0)?.range(), found.get(1)?.as_str().to_owned()))
            })
        });
        let includes: Vec<(Range<usize>, String)> = found
            .into_iter()
            .flatten()
            .filter(|_| depth < MAX_DEPTH)
            .collect();
        let mut copied = range.start;
        for (span, target) in includes {
            let (name, selector) = target.split_once(':').unwrap_or((&target, ""));
            let path = self.files[file].0.with_file_name("").join(name);
            let within_limits = self.text.len() < MAX_BYTES && self.files.len() < MAX_INCLUDES;
            // mdBook leaves an include that it cannot read as it stands.
            let Some(included) = within_limits
                .then(|| files::read_verbatim(&path).ok())
                .flatten()
            else {
                continue;
            };
            self.copy(file, copied..range.start + span.start);
            copied = range.start + span.end;
            let parts = selected(&included, selector);
            self.files.push((path, included));
            let inner = self.files.len() - 1;
            parts
                .into_iter()
                .for_each(|part| self.add(inner, part, depth + 1));
        }
        self.copy(file, copied..range.end);
    }

    fn copy(&mut self, file: usize, range: Range<usize>) {
        self.runs.push((self.text.len(), file, range.start));
        self.text.push_str(&self.files[file].1[range]);
    }
}

/// The lines that `3`, `3:10`, `:10`, `3:` or an anchor's name select, less the last one's line end.
fn selected(text: &str, selector: &str) -> Vec<Range<usize>> {
    let lines = text.split_inclusive('\n').scan(0, |start, line| {
        Some(std::mem::replace(start, *start + line.len())..*start)
    });
    let (first, last) = selector.split_once(':').unwrap_or((selector, selector));
    let mut lines: Vec<Range<usize>> = if first.is_empty() || first.parse::<usize>().is_ok() {
        lines
            .take(last.parse().unwrap_or(usize::MAX))
            .skip(first.parse::<usize>().unwrap_or(1).saturating_sub(1))
            .collect()
    } else {
        let anchor = |line: &Range<usize>| {
            ANCHOR
                .captures(&text[line.clone()])
                .map(|found| (found.get(1).is_some(), &found[2] == first))
        };
        let inside = lines
            .skip_while(|line| anchor(line) != Some((false, true)))
            .take_while(|line| anchor(line) != Some((true, true)));
        inside.filter(|line| anchor(line).is_none()).collect()
    };
    if let Some(last) = lines.last_mut() {
        last.end = last.start + text[last.clone()].trim_end_matches(['\r', '\n']).len();
    }
    lines
}
