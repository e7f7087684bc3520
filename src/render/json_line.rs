//! Writes a JSON value on one line that is safe to print.

use std::fmt::Write;

use serde_json::Value;

use crate::text::is_unprintable;

/// One line of JSON. JSON itself lets the C1 controls through, which a terminal would act on.
pub fn to_line(value: &Value) -> String {
    let json = value.to_string();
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
