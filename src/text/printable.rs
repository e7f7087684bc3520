//! Keeps text from a file from driving a terminal.

use std::borrow::Cow;

/// `text` on one line, with control characters and direction overrides made visible.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_unprintable) {
        text.chars().map(visible).collect()
    } else {
        text.into()
    }
}

/// Whether `c` would move the cursor, start an escape sequence or reverse the text after it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// What stands in for `c` on a page or in a terminal.
pub fn visible(c: char) -> char {
    match c {
        '\t' | '\n' | '\r' => ' ',
        c if is_unprintable(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    }
}
