//! The words for statuses and for sets of dtypes.

use smallvec::smallvec;

use super::document::{Block, Line, Span, code, text};
use crate::artifact::{Opsets, Status};
use crate::catalog::{DtypeSet, Dtypes};
use crate::lookup::Axis;

/// A function with an op that has no kernel. It may still run, so "No" would mislead.
pub const HELD_BACK: &str = "⊘ Held back";

/// A function whose example call cannot be traced with a dtype.
pub const UNTRACED: &str = "– Does not trace";

/// What that means, for a reader who has never heard of tracing.
pub const UNTRACED_MEANING: &str = "The call does not trace with this dtype: \
    it raises an error before any op runs, on every device. \
    Most likely the function does not take the dtype.";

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

/// A set of dtypes, shortened where that stays exact and is much easier to read.
pub fn dtype_list(set: DtypeSet, axis: &Axis, dtypes: &Dtypes) -> String {
    let excluded = axis.dtypes - set;
    if axis.any && excluded.is_empty() {
        "any type".into()
    } else if axis.any && excluded.len() * 2 < set.len() {
        format!("any except {}", comma_list(excluded, dtypes))
    } else {
        comma_list(set, dtypes)
    }
}

/// Like [`dtype_list`], and says so if the param is a list.
pub fn param_values(set: DtypeSet, axis: &Axis, dtypes: &Dtypes) -> String {
    let list = dtype_list(set, axis, dtypes);
    if axis.list {
        format!("a list of {list}")
    } else {
        list
    }
}

fn comma_list(set: DtypeSet, dtypes: &Dtypes) -> String {
    let mut list = String::with_capacity(set.len() * 12);
    for name in dtypes.names(set) {
        if !list.is_empty() {
            list.push_str(", ");
        }
        list.push_str(name);
    }
    list
}

/// "`T`: float32; `Tidx`: int32" for the params that `region` narrows, or "all dtypes".
pub fn region<'a>(region: &[DtypeSet], axes: &[Axis<'a>], dtypes: &Dtypes) -> Line<'a> {
    let narrowed = axes
        .iter()
        .zip(region)
        .filter(|(axis, set)| axis.dtypes != **set);
    by_param(narrowed.map(|(axis, &set)| (axis.name, dtype_list(set, axis, dtypes))))
}

/// Like [`region`], where the set of a list param is one list of those dtypes together.
pub fn mixed_region<'a>(region: &[DtypeSet], axes: &[Axis<'a>], dtypes: &Dtypes) -> Line<'a> {
    let mut params = Vec::new();
    for (axis, &set) in axes.iter().zip(region) {
        if axis.list && set.is_empty() {
            params.push((axis.name, "the empty list".to_owned()));
        } else if axis.list {
            params.push((
                axis.name,
                format!("lists such as [{}]", comma_list(set, dtypes)),
            ));
        } else if axis.dtypes != set {
            params.push((axis.name, dtype_list(set, axis, dtypes)));
        }
    }
    by_param(params)
}

fn by_param<'a>(params: impl IntoIterator<Item = (&'a str, String)>) -> Line<'a> {
    let mut line = Line::new();
    for (name, values) in params {
        if !line.is_empty() {
            line.push(text("; "));
        }
        line.extend([code(name), text(format!(": {values}"))]);
    }
    if line.is_empty() {
        line.push(text("all dtypes"));
    }
    line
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
