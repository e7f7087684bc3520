//! Says what is wrong with an artifact's JSON, and points at it.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::path::JsonPath;
use crate::diagnostic::{Diagnostic, Result, SourceFile, pasted_character_help};
use crate::parse::Misfit;

/// Fails unless the file is JSON.
pub fn check_syntax(file: SourceFile) -> Result<()> {
    match serde_json::from_str(file.text) {
        Ok(IgnoredAny) => Ok(()),
        Err(error) => Err(bad_syntax(file, &error)),
    }
}

/// The problem with a file that is not JSON.
pub fn bad_syntax(file: SourceFile, error: &serde_json::Error) -> Diagnostic {
    let end = stopping_point(file.text, error);
    let start = end.saturating_sub(1);
    let problem = Diagnostic::error(format!("the artifact is not valid JSON: {error}"))
        .at(file.locate(start..end));
    let culprit = file.text.get(start..).and_then(|rest| rest.chars().next());
    match culprit.and_then(syntax_help) {
        Some(help) => problem.help(help),
        None => problem,
    }
}

/// The problem with JSON that is not what the format asks for.
pub fn bad_content(file: SourceFile, misfit: Misfit<serde_json::Error>) -> Diagnostic {
    let Some(problem) = misfit.problem else {
        return bad_syntax(file, &misfit.error);
    };
    let path = JsonPath::from(&misfit.path);
    // The parser stops just after a key that it rejects, to which no path leads.
    let span = string_ending_at(file.text, stopping_point(file.text, &misfit.error))
        .unwrap_or_else(|| path.span_in(file.text));
    let problem = problem.at(file.locate(span));
    if path.is_empty() {
        problem
    } else {
        problem.help(format!("the key is `{path}`"))
    }
}

fn syntax_help(culprit: char) -> Option<&'static str> {
    match culprit {
        '\'' => Some("JSON takes double quotes"),
        '/' | '#' => Some("JSON has no comments"),
        other => pasted_character_help(other),
    }
}

/// The offset up to which the parser had read.
fn stopping_point(json: &str, error: &serde_json::Error) -> usize {
    let lines_above = json
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let line_start: usize = lines_above.map(str::len).sum();
    (line_start + error.column()).min(json.len())
}

/// The span of the string whose closing quote is just before `end`, if one is.
fn string_ending_at(json: &str, end: usize) -> Option<Range<usize>> {
    let inside = json.get(..end)?.strip_suffix('"')?;
    Some(inside.rfind('"')?..end)
}
