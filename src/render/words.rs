//! The words and symbols for statuses.

use smallvec::smallvec;

use super::document::{Block, Span, text};
use crate::artifact::{Opsets, Status};

/// A function with an op that has no kernel. It may still run, so "No" would mislead.
pub const HELD_BACK: &str = "⊘ Held back";

/// A function whose example call cannot be traced with a dtype.
pub const UNTRACED: &str = "– Does not trace";

/// What that means, for a reader who has never heard of tracing.
pub const UNTRACED_MEANING: &str = "The call does not trace with this dtype: \
    it raises an error before any op runs, on every device. \
    Most likely the function does not take the dtype.";

/// With more devices than this, a table has symbols in place of words.
pub const MOST_WITH_WORDS: usize = 6;

const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// A symbol and a word, so that nothing rests on colour.
pub fn label(status: Status) -> &'static str {
    match status {
        Status::Yes => "✓ Yes",
        Status::Generic => "○ Generic",
        Status::Conditional => "△ Conditional",
        Status::Host => "◐ Host",
        Status::Indirect => "→ Indirect",
        Status::Unknown => "? Unknown",
        Status::Refused => "✕ Fails",
        Status::No => "✕ No",
    }
}

/// The label without its symbol.
pub fn word(status: Status) -> &'static str {
    label(status).split_once(' ').map_or("", |(_, word)| word)
}

/// What stands for a label where there are too many devices for words.
pub fn symbol(label: &'static str) -> &'static str {
    match label.split_once(' ') {
        Some((_, "Fails")) => "⊗",
        Some((symbol, _)) => symbol,
        None => label,
    }
}

/// `None` for the statuses that explain themselves.
fn meaning(status: Status) -> Option<&'static str> {
    Some(match status {
        Status::Yes | Status::No => return None,
        Status::Generic => {
            "the kernel is registered for any dtype, \
             and may still refuse one that it was not run with."
        }
        Status::Conditional => "only in some cases.",
        Status::Host => {
            "registered for this device, but all its data stays in host memory, \
             or it runs CPU code."
        }
        Status::Indirect => "no kernel of its own, but it runs through a cast or a decomposition.",
        Status::Unknown => "the data does not cover this.",
        Status::Refused => "registered, but it fails when run.",
    })
}

/// Explains the unusual statuses among `used`.
pub fn legend<'a>(used: impl IntoIterator<Item = Status>) -> Vec<Block<'a>> {
    let mut is_used = [false; Status::ALL.len()];
    for status in used {
        is_used[status as usize] = true;
    }
    let mut legend = Vec::new();
    for status in Status::ALL
        .into_iter()
        .filter(|&status| is_used[status as usize])
    {
        if let Some(meaning) = meaning(status) {
            let line = smallvec![
                Span::Toned(status, label(status)),
                text(": "),
                text(meaning)
            ];
            legend.push(Block::Aside(line));
        }
    }
    legend
}

/// "opset 13", or "opsets 7–9, 13+".
pub fn opsets(ranges: &[Opsets]) -> String {
    if let [only] = ranges {
        return only.to_string();
    }
    let numbers: Vec<String> = ranges.iter().map(|range| range.numbers()).collect();
    format!("opsets {}", numbers.join(", "))
}

/// A footnote's number, where there is no markup for one.
pub fn superscript(number: usize) -> String {
    let digits = number.to_string();
    digits
        .bytes()
        .map(|digit| SUPERSCRIPTS[usize::from(digit - b'0')])
        .collect()
}
