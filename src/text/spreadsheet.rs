//! Keeps a spreadsheet from taking text for a formula, a number or a date.

use std::borrow::Cow;

/// `text` after an apostrophe, if a spreadsheet would take it for something else.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// The text that was [`guarded`]. Any other apostrophe stays.
pub fn unguarded(cell: &str) -> &str {
    let text = cell.strip_prefix('\'').filter(|text| needs_guard(text));
    text.unwrap_or(cell)
}

fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    let is_boolean = text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
    is_boolean || text.starts_with(|c: char| c.is_numeric() || "=+-@.$＝＋－＠".contains(c))
}
