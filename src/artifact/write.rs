//! Writing: the same data gives the same bytes, one kernel a line, so that a review reads well.

use std::path::Path;

use serde_json::Value;

use super::format::Artifact;
use crate::diagnostic::{Result, SourceFile};
use crate::files;
use crate::text::{Disguise, defuse};

/// The lists whose items get a line each.
const ONE_A_LINE: [&str; 5] = ["devices", "ops", "kernels", "functions", "uses"];

impl Artifact {
    /// Sorts the ops and replaces the file at `path`, unless the result would not load.
    pub fn save(mut self, path: &Path) -> Result<()> {
        self.ops.sort_by(|a, b| {
            (&a.namespace, &a.name, a.opsets).cmp(&(&b.namespace, &b.name, b.opsets))
        });
        self.functions.sort_by(|a, b| a.name.cmp(&b.name));
        let text = self.to_json();
        Self::parse(SourceFile {
            path: "(the new artifact)",
            text: &text,
        })?;
        files::replace(path, &text)
    }

    /// The file's text.
    pub fn to_json(&self) -> String {
        let value = serde_json::to_value(self).expect("an artifact has only string keys");
        let mut json = String::new();
        write_value(&mut json, &value, Depth::Top);
        // The file may be standard output.
        defuse(json + "\n", Disguise::UnicodeEscape).into_owned()
    }
}

/// How deep in the file a value is.
#[derive(Clone, Copy)]
enum Depth {
    /// The artifact itself, whose keys get a line each.
    Top,
    Nested,
}

fn write_value(json: &mut String, value: &Value, depth: Depth) {
    let Value::Object(object) = value else {
        return json.push_str(&value.to_string());
    };
    let (before_key, before_item) = match depth {
        Depth::Top => ("\n", "\n"),
        Depth::Nested => ("", "\n "),
    };
    json.push('{');
    for (index, (key, value)) in object.iter().enumerate() {
        if index > 0 {
            json.push(',');
        }
        json.extend([before_key, "\"", key, "\":"]);
        match value {
            Value::Array(items) if ONE_A_LINE.contains(&key.as_str()) => {
                write_lines(json, items, before_item);
            }
            other => json.push_str(&other.to_string()),
        }
    }
    json.extend([before_key, "}"]);
}

fn write_lines(json: &mut String, items: &[Value], before_item: &str) {
    json.push('[');
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            json.push(',');
        }
        json.push_str(before_item);
        write_value(json, item, Depth::Nested);
    }
    json.push_str("\n]");
}
