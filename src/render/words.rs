//! The words for statuses, dtypes, columns and builds.

use smallvec::smallvec;

use super::document::{Block, Line, Span, code, text};
use crate::artifact::{Opsets, Status};
use crate::catalog::{Column, DtypeSet, Dtypes, Release, Scope};
use crate::lookup::Axis;
use crate::text::{distinct, listed};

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

/// A function with an op that has no kernel. It may still run, so "No" would mislead.
pub const HELD_BACK: &str = "⊘ Held back";

/// The label without its symbol.
pub fn word(status: Status) -> &'static str {
    label(status).split_once(' ').map_or("", |(_, word)| word)
}

/// `None` for the statuses that explain themselves.
fn meaning(status: Status) -> Option<&'static str> {
    Some(match status {
        Status::Yes | Status::No => return None,
        Status::Generic => {
            "the kernel is registered for any dtype and was not run with these, so it may still refuse them."
        }
        Status::Conditional => "only under a stated condition.",
        Status::Host => {
            "registered for this device, but all its data stays in host memory, or it runs CPU code."
        }
        Status::Indirect => "no kernel of its own, but it runs through a cast or a decomposition.",
        Status::Unknown => "the data does not cover this.",
        Status::Refused => "registered, but it fails when run.",
    })
}

/// Explains the unusual statuses among `used`.
pub fn legend<'a>(used: impl Iterator<Item = Status>) -> impl Iterator<Item = Block<'a>> {
    let used = used.fold(0_u32, |bits, status| bits | 1 << status as u32);
    let entry = |status| {
        Some(Block::Aside(smallvec![
            Span::Toned(status, label(status)),
            text(": "),
            text(meaning(status)?)
        ]))
    };
    Status::ALL
        .into_iter()
        .filter(move |&status| used & 1 << status as u32 != 0)
        .filter_map(entry)
}

/// A set of dtypes, shortened where that stays exact and is much easier to read.
pub fn dtype_list(set: DtypeSet, axis: &Axis, dtypes: &Dtypes) -> String {
    let excluded = axis.dtypes - set;
    match excluded.len() {
        0 if axis.any => "any type".into(),
        count if axis.any && count * 2 < set.len() => {
            format!("any except {}", comma_list(excluded, dtypes))
        }
        _ => comma_list(set, dtypes),
    }
}

pub fn comma_list(set: DtypeSet, dtypes: &Dtypes) -> String {
    let mut list = String::with_capacity(set.len() * 12);
    for name in dtypes.names(set) {
        list.extend([if list.is_empty() { "" } else { ", " }, name]);
    }
    list
}

/// "`T`: float32; `Tidx`: int32" for the params that `region` narrows, or "all dtypes".
pub fn region<'a>(region: &[DtypeSet], axes: &[Axis<'a>], dtypes: &Dtypes) -> Line<'a> {
    let narrowed = axes
        .iter()
        .zip(region)
        .filter(|(axis, set)| axis.dtypes != **set);
    let parts = narrowed.flat_map(|(axis, &set)| {
        [
            text("; "),
            code(axis.name),
            text(format!(": {}", dtype_list(set, axis, dtypes))),
        ]
    });
    Some(parts.skip(1).collect::<Line>())
        .filter(|line| !line.is_empty())
        .unwrap_or_else(|| smallvec![text("all dtypes")])
}

/// A column's heading. It names the build where there are several.
pub fn heading<'a>(column: &Column<'a>, scope: &Scope) -> Line<'a> {
    let build = (scope.builds.len() > 1).then(|| Span::Detail(column.release.build().into()));
    [text(column.device.label())]
        .into_iter()
        .chain(build)
        .collect()
}

/// A column's name within a sentence.
pub fn column_name(column: &Column, scope: &Scope) -> String {
    match scope.builds.len() {
        1 => column.device.label().to_owned(),
        _ => format!("{} ({})", column.device.label(), column.release.build()),
    }
}

/// "TensorFlow 2.22.1, CUDA build; probed on CPU", for each version shown.
pub fn provenance(scope: &Scope, opsets: Option<Opsets>) -> String {
    let versions = distinct(scope.releases().map(Release::version));
    let describe = |version: &str| {
        let releases = || {
            scope
                .releases()
                .filter(move |release| release.version() == version)
        };
        let mut line = format!("{} {version}", scope.framework.name);
        if releases().any(|release| release.source().build.is_some()) {
            let plural = if releases().count() > 1 { "s" } else { "" };
            line.extend([
                ", ",
                &listed(releases().map(Release::build), "and"),
                " build",
                plural,
            ]);
        }
        line
    };
    let mut line = versions
        .into_iter()
        .map(describe)
        .collect::<Vec<_>>()
        .join("; ");
    line.extend(opsets.map(|opsets| format!(", {opsets}")));
    line.extend(scope.dtypes.map(|set| {
        format!(
            "; {} only",
            listed(scope.framework.dtypes.names(set), "and")
        )
    }));
    // Where the builds differ in how they were captured, each fact names its own.
    let mut state = |fact: &dyn Fn(&Release) -> Option<String>| {
        for said in distinct(scope.releases().filter_map(fact)) {
            let builds: Vec<&str> = scope
                .releases()
                .filter(|release| fact(release).as_ref() == Some(&said))
                .map(Release::build)
                .collect();
            line.extend(["; ", &said]);
            line.extend(
                (builds.len() < scope.builds.len()).then(|| format!(" ({})", builds.join(", "))),
            );
        }
    };
    state(&|release| {
        release
            .source()
            .scanned
            .then(|| "scanned from source".into())
    });
    state(&|release| {
        let probed = release
            .source()
            .probed
            .iter()
            .filter_map(|id| release.artifact.device(id))
            .map(crate::artifact::Device::label);
        (!release.source().probed.is_empty())
            .then(|| format!("probed on {}", listed(probed, "and")))
    });
    line
}

pub fn superscript(number: usize) -> String {
    number
        .to_string()
        .bytes()
        .map(|digit| ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'][usize::from(digit - b'0')])
        .collect()
}
