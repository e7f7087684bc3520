//! Writes a JSON value on one line that is safe to print.

use std::fmt::Write;

use serde_json::Value;

use crate::text::{Disguise, defuse, is_unprintable};

/// One line of JSON, on which neither a terminal nor a CI runner acts.
pub fn to_line(value: &Value) -> String {
    let json = escape_unprintable(value.to_string());
    defuse(json, Disguise::UnicodeEscape).into_owned()
}

/// JSON itself lets the C1 controls and the direction overrides through.
fn escape_unprintable(json: String) -> String {
    if !json.contains(is_unprintable) {
        return json;
    }
    let mut line = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unprintable(c) {
            let _ = write!(line, "\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    line
}
