//! Guesses at what a person meant to type.

/// Advice on a character that word processors and web pages put in place of a plain one.
pub fn pasted_character_help(c: char) -> Option<&'static str> {
    match c {
        '“' | '”' | '‘' | '’' => Some("use straight quotes (\"), not curly ones"),
        '\u{a0}' => Some("this line has a no-break space; use a plain one"),
        _ => None,
    }
}

/// The name in `known` that `typed` most likely misspells.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.trim().to_lowercase();
    let allowed_edits = typed.len().div_ceil(3).min(4);
    let mut near = Vec::new();
    for name in known {
        if name.len().abs_diff(typed.len()) > allowed_edits {
            continue;
        }
        let edits = strsim::osa_distance(&typed, &name.to_lowercase());
        if edits <= allowed_edits && edits < typed.len() {
            near.push((edits, name));
        }
    }
    let (_, name) = near.into_iter().min()?;
    Some(name)
}
