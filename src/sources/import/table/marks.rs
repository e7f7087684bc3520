//! The words and symbols that people write for a status.

use std::str::FromStr;

use crate::artifact::Status;
use crate::text::{is_invisible, quoted_list};

/// In lower case. A plain `x` is not among them: it means yes in some sheets and no in others.
#[rustfmt::skip]
const MARKS: [(Status, &[&str]); 8] = [
    (Status::Yes, &[
        "yes", "y", "true", "1", "ok", "pass", "passed", "supported", "implemented", "full", "done",
        "all", "any", "fully supported", "✅", "✓", "✔", "☑", "√", "🟢", "🟩", "[x]",
        ":white_check_mark:", ":heavy_check_mark:", ":green_circle:",
    ]),
    (Status::No, &[
        "no", "n", "false", "0", "none", "fail", "failed", "error", "xfail", "unsupported",
        "not supported", "unimplemented", "not implemented", "❌", "✗", "✘", "✕", "✖", "×", "❎", "🔴",
        "🟥", "⛔", "🚫", "[ ]", ":x:", ":red_circle:", ":heavy_multiplication_x:",
    ]),
    (Status::Conditional, &[
        "conditional", "partial", "partially", "partly", "limited", "partially supported",
        "partial support", "~", "🟡", "🟨", "🟠", "🔶", "⚠", "△", ":warning:", ":yellow_circle:",
    ]),
    (Status::Unknown, &[
        "unknown", "untested", "not tested", "skip", "skipped", "n/a", "na", "tbd", "?", "❓", "❔",
        "-", "–", "—", ":question:",
    ]),
    (Status::Generic, &["generic"]),
    (Status::Host, &["host", "fallback", "cpu fallback"]),
    (Status::Indirect, &["indirect", "decomposed", "emulated"]),
    (Status::Refused, &["refused"]),
];

/// `--mark TEXT=STATUS`.
#[derive(Clone)]
pub struct OwnMark {
    text: String,
    status: Status,
}

impl FromStr for OwnMark {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let (text, status) = typed.rsplit_once('=').unwrap_or_default();
        let statuses = quoted_list(Status::ALL.map(Status::name), "or");
        Ok(Self {
            text: plain(text),
            status: status_of(status, &[])
                .ok_or(format!("write TEXT=STATUS, where STATUS is {statuses}"))?,
        })
    }
}

/// What `text` means if all of it is one mark. The user's `own` marks go first.
pub fn status_of(text: &str, own: &[OwnMark]) -> Option<Status> {
    let text = plain(text);
    if let Some(mark) = own.iter().rfind(|mark| mark.text == text) {
        return Some(mark.status);
    }
    let found = MARKS
        .iter()
        .find(|(_, marks)| marks.contains(&text.as_str()));
    found.map(|&(status, _)| status)
}

/// In lower case, and without what makes a symbol an emoji.
fn plain(text: &str) -> String {
    text.trim().to_lowercase().replace(is_invisible, "")
}
