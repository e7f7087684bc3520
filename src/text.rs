//! Small helpers for text that people write and read.

mod printable;
mod workflow;

pub use printable::{is_invisible, is_unprintable, printable, visible};
pub use workflow::{Disguise, defuse, holds_command, loggable};

/// Whether two names differ only in letter case, spaces and punctuation: "ONNX Runtime" and "onnxruntime".
pub fn same_loosely(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

/// "1 op", "2 ops".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a, b and c", with `last` as the joining word.
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>, last: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((end, rest)) if !rest.is_empty() => format!("{} {last} {end}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// "`a`, `b` and `c`", with `last` as the joining word.
pub fn quoted_list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, last: &str) -> String {
    let quoted = items.into_iter().map(|item| format!("`{}`", item.as_ref()));
    listed(quoted, last)
}

/// The items in order of first appearance, each once. For short lists.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
