//! Finds the markers in one preprocessed file, and the line that each came from.

use rustc_hash::FxHashMap;

use super::names::Names;
use super::preprocess::{KERNEL_MARKER, OP_MARKER, XLA_MARKER};
use super::sources::{C_API, is_suspect};
use super::tokens::{group, tokenize};
use super::{Unresolved, builder, op_def};
use crate::artifact::{Name, SourceLine};
use crate::sources::tensorflow::registry::{OpDef, Registration};

/// What all the markers start with.
const MARKER_PREFIX: &str = "kernel_support_";
/// The most tokens in one registration or definition. Bounds the work on unbalanced brackets.
const MAX_TOKENS: usize = 20_000;

pub const AT_RUN_TIME: &str =
    "its types are computed at run time, so only `export tensorflow` knows them";
const NEEDS_HEADER: &str =
    "pass `-I` for the headers that define it; a wheel has them under `include/`";

#[derive(Default)]
pub struct Unit {
    pub registrations: Vec<Registration>,
    pub defs: Vec<(SourceLine, OpDef)>,
    pub unresolved: Vec<Unresolved>,
}

/// A run of output that comes from consecutive lines of one file.
struct Segment<'a> {
    file: &'a str,
    line: u32,
    text: &'a str,
}

impl Unit {
    pub fn lacks_names(&self) -> bool {
        self.unresolved.iter().any(|each| each.help == NEEDS_HEADER)
    }

    /// `shown` turns a path in the output into the one to record.
    pub fn read(output: &str, errors: &str, main: &str, shown: &dyn Fn(&str) -> Name) -> Self {
        // Line markers spell a path as a C string.
        let quoted_main = main.replace('\\', "\\\\").replace('"', "\\\"");
        let segments = segments(output);
        let mut files: FxHashMap<&str, Name> = FxHashMap::default();
        for segment in segments
            .iter()
            .filter(|segment| segment.file == quoted_main || segment.text.contains(MARKER_PREFIX))
        {
            files.entry(segment.file).or_insert_with(|| {
                shown(&segment.file.replace("\\\"", "\"").replace("\\\\", "\\"))
            });
        }
        let (mut tokens, mut places) = (Vec::new(), Vec::new());
        for (segment, file) in segments
            .iter()
            .filter_map(|segment| Some((segment, files.get(segment.file)?)))
        {
            let (mut line, mut counted) = (segment.line, 0);
            for (offset, token) in tokenize(segment.text) {
                line =
                    line.saturating_add(segment.text[counted..offset].matches('\n').count() as u32);
                counted = offset;
                tokens.push(token);
                places.push((file, line));
            }
        }

        let names = Names::new(
            segments
                .iter()
                .filter(|segment| segment.file == quoted_main)
                .map(|segment| segment.text)
                .collect(),
            output,
        );
        let mut unit = Self::default();
        for (index, &token) in tokens
            .iter()
            .enumerate()
            .filter(|(index, _)| tokens.get(index + 1) == Some(&"("))
        {
            let rest = &tokens[index + 1..tokens.len().min(index + MAX_TOKENS)];
            let at = || SourceLine {
                file: places[index].0.clone(),
                line: places[index].1,
            };
            let unreadable = |what: String, op| Unresolved {
                at: at(),
                reason: format!("cannot resolve {what}"),
                help: NEEDS_HEADER,
                op,
            };
            match token {
                KERNEL_MARKER => match builder::registration(
                    group(rest).map_or(&[], |(inside, _)| inside),
                    &names,
                ) {
                    Ok(registration) => unit.registrations.push(Registration {
                        location: Some(at()),
                        ..registration
                    }),
                    Err((what, op)) => unit.unresolved.push(unreadable(what, op)),
                },
                OP_MARKER => match op_def::op_def(rest, &names) {
                    Ok(def) => unit.defs.push((at(), def)),
                    Err(what) => unit.unresolved.push(unreadable(what, None)),
                },
                XLA_MARKER | C_API => unit.unresolved.push(Unresolved {
                    at: at(),
                    reason: format!(
                        "`{}` is not scanned",
                        if token == C_API {
                            C_API
                        } else {
                            "REGISTER_XLA_OP"
                        }
                    ),
                    help: AT_RUN_TIME,
                    op: None,
                }),
                _ if is_suspect(token) => unit
                    .unresolved
                    .push(unreadable(format!("the macro `{token}`"), None)),
                _ => {}
            }
        }
        unit.unresolved.extend(errors.lines().filter_map(|line| {
            let (place, message) = line.strip_prefix(main)?.split_once(": error: ")?;
            let at = SourceLine {
                file: shown(main),
                line: place.split(':').nth(1)?.parse().ok()?,
            };
            Some(Unresolved {
                at,
                reason: format!("the preprocessor says: {message}"),
                help: "a `-D` or `-I` flag may be missing, and kernels near here with it",
                op: None,
            })
        }));
        unit
    }
}

/// Splits the output at its line markers: `# 12 "file" flags`.
fn segments(output: &str) -> Vec<Segment<'_>> {
    let line_starts = [0]
        .into_iter()
        .chain(memchr::memmem::find_iter(output.as_bytes(), "\n# ").map(|at| at + 1));
    let markers = line_starts.filter_map(|start| {
        let marker = output[start..].split_inclusive('\n').next()?;
        let (line, file) = marker.strip_prefix("# ")?.split_once(" \"")?;
        Some((
            start..start + marker.len(),
            line.parse().ok()?,
            file.rsplit_once('"')?.0,
        ))
    });
    let markers: Vec<_> = markers.collect();
    let ends = markers
        .iter()
        .skip(1)
        .map(|(span, ..)| span.start)
        .chain([output.len()]);
    markers
        .iter()
        .zip(ends)
        .map(|((span, line, file), end)| Segment {
            file,
            line: *line,
            text: &output[span.end..end],
        })
        .collect()
}
