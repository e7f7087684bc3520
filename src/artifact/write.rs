//! Writing: the same data gives the same bytes, one kernel a line, so that a pull request reads well.

use std::path::Path;

use serde_json::Value;

use super::format::Artifact;
use crate::diagnostic::{Result, SourceFile};
use crate::files;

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

    pub fn to_json(&self) -> String {
        let value = serde_json::to_value(self).expect("an artifact has only string keys");
        let mut json = String::new();
        write_object(&mut json, &value, "\n");
        json + "\n"
    }
}

fn write_object(json: &mut String, value: &Value, line_break: &str) {
    let Value::Object(object) = value else {
        return json.push_str(&value.to_string());
    };
    json.push('{');
    for (index, (key, value)) in object.iter().enumerate() {
        json.extend([
            if index == 0 { "" } else { "," },
            line_break,
            "\"",
            key,
            "\":",
        ]);
        match value {
            Value::Array(items) if ONE_A_LINE.contains(&key.as_str()) => {
                let indent = if line_break.is_empty() { "\n " } else { "\n" };
                json.push('[');
                for (index, item) in items.iter().enumerate() {
                    json.extend([if index == 0 { "" } else { "," }, indent]);
                    write_object(json, item, "");
                }
                json.push_str("\n]");
            }
            other => json.push_str(&other.to_string()),
        }
    }
    json.extend([line_break, "}"]);
}
