//! Which parts of a file an `{{#include}}` and its kin put in the chapter.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static ANCHOR_START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"ANCHOR:\s*([\w-]+)").expect("the pattern is valid"));
static ANCHOR_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"ANCHOR_END:\s*([\w-]+)").expect("the pattern is valid"));

/// A stretch of what is put in the chapter.
pub enum Snippet {
    /// Bytes of the file.
    Copied(Range<usize>),
    /// Text of mdBook's own.
    Added(&'static str),
}

/// What a selector makes of a line.
#[derive(Clone, Copy, PartialEq)]
enum LineRole {
    Selected,
    Unselected,
    /// An anchor's comment, which never shows.
    Marker,
}

/// `{{#include file:selector}}`: the selected lines.
pub fn include(text: &str, selector: &str) -> Vec<Snippet> {
    excerpt(text, selector, None)
}

/// `{{#rustdoc_include file:selector}}`: the other lines too, hidden as in a doctest.
pub fn rustdoc_include(text: &str, selector: &str) -> Vec<Snippet> {
    excerpt(text, selector, Some("# "))
}

/// `{{#playground file}}`: all of it, as code.
pub fn playground(text: &str) -> Vec<Snippet> {
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    vec![
        Snippet::Added("```rust\n"),
        Snippet::Copied(0..text.len()),
        Snippet::Added(line_end),
        Snippet::Added("```\n"),
    ]
}

/// Unselected lines are left out, unless there is a `hiding_prefix` to put before them.
fn excerpt(text: &str, selector: &str, hiding_prefix: Option<&'static str>) -> Vec<Snippet> {
    let roles = match line_range(selector) {
        Some(range) => roles_by_number(text, &range),
        None => {
            let (anchor, _) = selector.split_once(':').unwrap_or((selector, ""));
            // Only `rustdoc_include` takes a second section of the same name.
            let sections = hiding_prefix.map_or(1, |_| usize::MAX);
            roles_by_anchor(text, anchor, sections)
        }
    };
    let mut snippets = Vec::new();
    let mut end = 0;
    for (line, role) in text.split_inclusive('\n').zip(roles) {
        let start = end;
        end += line.len();
        match (role, hiding_prefix) {
            (LineRole::Selected, _) => {}
            (LineRole::Unselected, Some(prefix)) => snippets.push(Snippet::Added(prefix)),
            (LineRole::Unselected, None) | (LineRole::Marker, _) => continue,
        }
        match snippets.last_mut() {
            Some(Snippet::Copied(previous)) if previous.end == start => previous.end = end,
            _ => snippets.push(Snippet::Copied(start..end)),
        }
    }
    if let Some(Snippet::Copied(last)) = snippets.last_mut() {
        last.end = last.start + without_line_end(&text[last.clone()]).len();
    }
    snippets
}

/// The lines, from 0, of `3`, `3:10`, `:10`, `3:` or nothing. `None` for an anchor's name.
fn line_range(selector: &str) -> Option<Range<usize>> {
    let mut parts = selector.split(':');
    let first = parts.next().unwrap_or_default();
    let start = match first {
        "" => 0,
        number => number.parse::<usize>().ok()?.saturating_sub(1),
    };
    let end = match parts.next() {
        Some(last) => last.parse().unwrap_or(usize::MAX),
        None if first.is_empty() => usize::MAX,
        None => start + 1,
    };
    Some(start..end)
}

fn roles_by_number(text: &str, selected: &Range<usize>) -> Vec<LineRole> {
    let mut roles = vec![LineRole::Unselected; text.lines().count()];
    for role in roles.iter_mut().take(selected.end).skip(selected.start) {
        *role = LineRole::Selected;
    }
    roles
}

/// Selects the first so many `sections` that have the name `anchor`.
fn roles_by_anchor(text: &str, anchor: &str, mut sections: usize) -> Vec<LineRole> {
    let mut roles = Vec::new();
    let mut is_inside = false;
    for line in text.lines() {
        let starts = ANCHOR_START.captures(line).map(|found| &found[1] == anchor);
        let ends = ANCHOR_END.captures(line).map(|found| &found[1] == anchor);
        roles.push(match (starts, ends) {
            (None, None) if is_inside => LineRole::Selected,
            (None, None) => LineRole::Unselected,
            _ => LineRole::Marker,
        });
        if is_inside {
            is_inside = ends != Some(true);
        } else if starts == Some(true) && sections > 0 {
            is_inside = true;
            sections -= 1;
        }
    }
    roles
}

fn without_line_end(text: &str) -> &str {
    let stripped = text.strip_suffix("\r\n").or(text.strip_suffix('\n'));
    stripped.unwrap_or(text)
}
