//! What a column can be for, and the headings that say so.

use std::str::FromStr;

use super::raw::RawRow;
use crate::text::quoted_list;

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Op,
    Namespace,
    /// The names of devices, or else what one device supports.
    Device,
    Dtype,
    Opsets,
    Status,
    Note,
    Description,
    Url,
    Category,
    Aliases,
    Ignore,
}

/// Each role's headings, in the singular. The first is its name.
#[rustfmt::skip]
const HEADINGS: [(Role, &[&str]); 12] = [
    (Role::Op, &[
        "op", "operator", "operation", "kernel", "function", "layer", "api", "name", "op name",
        "operator name", "operation name", "kernel name", "function name", "op type",
    ]),
    (Role::Namespace, &["namespace", "domain"]),
    (Role::Device, &[
        "device", "backend", "back end", "target", "platform", "provider", "execution provider",
        "hardware", "device name", "backend name",
    ]),
    (Role::Dtype, &["dtype", "data type", "datatype", "element type", "type", "precision"]),
    (Role::Opsets, &["opset", "opset version", "opset range"]),
    (Role::Status, &[
        "status", "support", "supported", "result", "outcome", "pass", "passed", "passes",
        "implemented", "work", "ok", "test result", "support status",
    ]),
    (Role::Note, &[
        "note", "comment", "remark", "limitation", "restriction", "constraint", "caveat", "detail",
        "reason", "issue", "tracking issue", "error", "error message", "message",
    ]),
    (Role::Description, &["description", "summary", "desc"]),
    (Role::Url, &["url", "link", "doc", "documentation", "spec", "reference", "doc link", "docs link"]),
    (Role::Category, &["category", "categories", "group", "family", "section"]),
    (Role::Aliases, &["alias", "aliases", "other name"]),
    (Role::Ignore, &["ignore"]),
];

impl Role {
    /// The role that a heading names, such as `Notes` or `Supported dtypes`.
    pub fn of_heading(heading: &str) -> Option<Self> {
        let words = words(heading);
        let last = words.rsplit(' ').next().unwrap_or_default();
        let qualified = words.strip_prefix("supported ");
        let qualified = qualified.or(words.strip_suffix(" supported"));
        Self::called(&words)
            .or(qualified.and_then(Self::called))
            .or(matches!(singular(last), "op" | "operator" | "operation").then_some(Self::Op))
    }

    /// The role that has this very name, or one of its usual headings.
    pub fn called(name: &str) -> Option<Self> {
        let words = &words(name)[..];
        let mut all = HEADINGS.iter();
        let found =
            all.find(|(_, names)| names.contains(&words) || names.contains(&singular(words)));
        found.map(|&(role, _)| role)
    }
}

/// `--column HEADER=ROLE`.
#[derive(Clone)]
pub struct ColumnRole {
    pub heading: String,
    pub role: Role,
}

impl ColumnRole {
    /// Whether it is about the column with this heading and place, which counts from 0.
    pub fn is_about(&self, heading: &str, column: usize) -> bool {
        let words_typed = words(&self.heading);
        self.heading == heading
            || (!words_typed.is_empty() && words_typed == words(heading))
            || self.heading.parse() == Ok(column + 1)
    }
}

impl FromStr for ColumnRole {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let (heading, role) = typed.rsplit_once('=').unwrap_or_default();
        let role = match role.trim() {
            "skip" => Some(Role::Ignore),
            role => Role::called(role),
        };
        let roles = quoted_list(HEADINGS.iter().map(|(_, names)| names[0]), "or");
        Ok(Self {
            heading: heading.trim().to_owned(),
            role: role.ok_or(format!("write HEADER=ROLE, where ROLE is {roles}"))?,
        })
    }
}

/// Whether one of its cells is a heading for the ops' names.
pub fn has_op_heading(row: &RawRow) -> bool {
    let mut headings = row.cells.iter();
    headings.any(|cell| Role::of_heading(&cell.text) == Some(Role::Op))
}

/// In lower case, with single spaces in place of punctuation.
fn words(heading: &str) -> String {
    let lower = heading.to_lowercase().replace("(s)", "");
    let words = lower.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

fn singular(words: &str) -> &str {
    words.strip_suffix('s').unwrap_or(words)
}
