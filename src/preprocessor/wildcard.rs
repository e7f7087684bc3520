//! The text of a glob: its `{a,b}` choices, and matching one name against `*`, `?` and `[abc]`.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use indexmap::IndexSet;
use regex::{Captures, Regex};

use crate::diagnostic::{Diagnostic, Result};

/// Each pair of braces multiplies them.
const MAX_ALTERNATIVES: usize = 4096;

/// A brace or a comma, or else a class, within which those mean nothing.
static PUNCTUATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[{},]|\[!?\]?[^\]]*\]").expect("the pattern is valid"));

/// `a.json` and `b.json` for `{a,b}.json`. As in a shell, braces with no comma are only text.
///
/// Spelling the choices out lets a search go straight to each, wherever its slashes lead.
pub fn alternatives(glob: &str) -> Result<IndexSet<String>> {
    let mut finished = IndexSet::new();
    let mut pending = vec![glob.to_owned()];
    let mut count = 1;
    while let Some(text) = pending.pop() {
        let Some(marks) = first_choice(&text) else {
            finished.insert(text);
            continue;
        };
        count += marks.len() - 2;
        if count > MAX_ALTERNATIVES {
            let message = format!("`{glob}` has over {MAX_ALTERNATIVES} alternatives");
            return Err(Diagnostic::error(message).help("use `*` in place of some braces"));
        }
        let (before, after) = (&text[..marks[0]], &text[marks[marks.len() - 1] + 1..]);
        for pair in marks.windows(2).rev() {
            pending.push([before, &text[pair[0] + 1..pair[1]], after].concat());
        }
    }
    Ok(finished)
}

/// The offsets of the `{`, the commas and the `}` of the first choice to end.
fn first_choice(glob: &str) -> Option<Vec<usize>> {
    if !glob.contains('{') {
        return None;
    }
    let mut open: Vec<Vec<usize>> = Vec::new();
    for mark in PUNCTUATION.find_iter(glob) {
        match (mark.as_str(), open.last_mut()) {
            ("{", _) => open.push(vec![mark.start()]),
            (",", Some(marks)) => marks.push(mark.start()),
            ("}", Some(marks)) if marks.len() > 1 => {
                marks.push(mark.start());
                return open.pop();
            }
            ("}", _) => _ = open.pop(),
            _ => {}
        }
    }
    None
}

/// Whether `name` has a `*`, a `?` or a `[`.
pub fn has_wildcard(name: &str) -> bool {
    name.contains(['*', '?', '['])
}

/// What a glob has between two slashes. Its braces are only text.
pub struct NamePattern {
    written: String,
    /// Its characters outside ASCII, in order.
    alphabet: Vec<char>,
    matcher: GlobMatcher,
}

impl NamePattern {
    /// Compiles one name of a glob.
    pub fn new(written: &str) -> Result<Self, globset::Error> {
        let alphabet: BTreeSet<char> = written.chars().filter(|c| !c.is_ascii()).collect();
        let alphabet = Vec::from_iter(alphabet);
        let glob = GlobBuilder::new(&narrowed(&with_plain_braces(written), &alphabet))
            .backslash_escape(false)
            .build()?;
        Ok(Self {
            written: written.to_owned(),
            alphabet,
            matcher: glob.compile_matcher(),
        })
    }

    /// As in a shell, only a pattern that starts with a dot matches a hidden name.
    pub fn matches(&self, name: &str) -> bool {
        if name.starts_with('.') && !self.written.starts_with('.') {
            return false;
        }
        name == self.written || self.matcher.is_match(narrowed(name, &self.alphabet))
    }
}

fn with_plain_braces(name: &str) -> Cow<'_, str> {
    if !name.contains(['{', '}']) {
        return name.into();
    }
    PUNCTUATION.replace_all(name, |found: &Captures| match &found[0] {
        brace @ ("{" | "}") => format!("[{brace}]"),
        other => other.to_owned(),
    })
}

/// globset matches bytes, so `?` would miss `ö`. This gives each such character one byte:
/// a control code, which keeps its order with respect to the pattern's `alphabet`.
fn narrowed(text: &str, alphabet: &[char]) -> String {
    const MAX_ALPHABET: usize = 15;
    if alphabet.len() > MAX_ALPHABET {
        return text.to_owned();
    }
    let narrow = text.chars().map(|c| match alphabet.binary_search(&c) {
        _ if c.is_ascii() => c,
        Ok(index) => char::from(2 * index as u8 + 2),
        Err(gap) => char::from(2 * gap as u8 + 1),
    });
    narrow.collect()
}
