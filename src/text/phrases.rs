//! Counts and lists, as a sentence has them.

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

/// Several remarks as one footnote.
pub fn one_note<T: AsRef<str>>(remarks: impl IntoIterator<Item = T>) -> Option<String> {
    let mut note = String::new();
    for remark in remarks {
        if !note.is_empty() {
            note.push_str(if note.ends_with('.') { " " } else { "; " });
        }
        note.push_str(remark.as_ref());
    }
    (!note.is_empty()).then_some(note)
}
