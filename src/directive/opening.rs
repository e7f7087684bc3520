//! Finds each directive's text, and each failed attempt at one, whatever surrounds it.

use std::ops::Range;

use super::lines::ends_with_escape;
use super::near_miss::{Brackets, opening_brackets};
use crate::diagnostic::Diagnostic;
use crate::text::is_invisible;
use crate::word::Flaw;

/// What a directive starts with.
pub const OPEN: &str = "<<#kernel-support";
/// What a directive ends with.
pub const CLOSE: &str = ">>";
const KEYWORD: &str = "kernel-support";
/// In bytes. Keeps the search for a missing `>>` short.
const MAX_LENGTH: usize = 8192;
const TO_SHOW_AS_TEXT: &str = "to show it as text, put it in backticks";

/// The start of a directive, or of something that was meant as one.
pub struct Opening {
    /// From the first bracket to the end of the keyword.
    pub span: Range<usize>,
    kind: OpeningKind,
}

enum OpeningKind {
    Exact,
    Misspelt,
    /// Escaped by a plugin that rewrote the Markdown before us.
    Mangled,
}

/// Every opening that its author did not escape, in order.
pub fn find(markdown: &str) -> Vec<Opening> {
    let mut openings = Vec::new();
    let mut read_to = 0;
    for start in opening_brackets(markdown) {
        if start >= read_to {
            let brackets = Brackets::read(&markdown[start..]);
            read_to = start + brackets.length;
            openings.extend(opening_at(markdown, start, &brackets));
        }
    }
    openings
}

fn opening_at(markdown: &str, start: usize, brackets: &Brackets) -> Option<Opening> {
    let keyword_start = start + brackets.length;
    let rest = &markdown[keyword_start..];
    let length = if rest.starts_with(KEYWORD) {
        KEYWORD.len()
    } else {
        brackets.keyword_length(rest)?
    };
    let end = keyword_start + length;
    if let Some(before) = markdown[..end].strip_suffix(OPEN) {
        return (!ends_with_escape(before)).then_some(Opening {
            span: before.len()..end,
            kind: OpeningKind::Exact,
        });
    }
    let kind = if brackets.signs.contains("<\\<") {
        OpeningKind::Mangled
    } else if is_an_attempt(&markdown[..start], brackets, &markdown[end..]) {
        OpeningKind::Misspelt
    } else {
        return None;
    };
    Some(Opening {
        span: start..end,
        kind,
    })
}

/// Whether brackets and something like the keyword, between these texts, were meant as a directive.
fn is_an_attempt(before: &str, brackets: &Brackets, after: &str) -> bool {
    if ends_with_escape(before) {
        return false;
    }
    // One bracket is also a link's target, a heading's id, a comparison or a tag without arguments.
    let has_arguments = after.starts_with(' ') && !after.trim_start().starts_with(['}', '.']);
    let is_single = matches!(brackets.signs.as_str(), "<" | "<#" | "{#");
    brackets.are_doubled() || (is_single && has_arguments && !before.ends_with('('))
}

impl Opening {
    /// The bytes of the whole directive, if it is well spelt and closed.
    pub fn directive(&self, markdown: &str) -> Result<Range<usize>, Flaw> {
        let rest = rest_of_line(&markdown[self.span.end..]);
        let keyword_ends = rest
            .chars()
            .next()
            .is_none_or(|c| c.is_whitespace() || c == '>');
        let problem = match self.kind {
            OpeningKind::Exact if keyword_ends => return self.close(rest),
            OpeningKind::Exact | OpeningKind::Misspelt => {
                misspelt(&markdown[self.span.clone()], rest)
            }
            OpeningKind::Mangled => mangled(),
        };
        Err(Flaw {
            span: self.span.clone(),
            problem,
        })
    }

    fn close(&self, rest: &str) -> Result<Range<usize>, Flaw> {
        match rest.split_once(CLOSE) {
            Some((arguments, after)) if !arguments.contains(OPEN) => {
                // A name may end in `>`, so the last two of a run close the directive.
                let after = after.trim_start_matches('>');
                Ok(self.span.start..self.span.end + rest.len() - after.len())
            }
            _ => Err(Flaw {
                span: self.span.start..self.span.end + rest.trim_end().len(),
                problem: never_closed(rest),
            }),
        }
    }
}

/// `text` up to its first line end, or to the limit on a directive's length.
fn rest_of_line(text: &str) -> &str {
    let mut limit = text.len().min(MAX_LENGTH);
    while !text.is_char_boundary(limit) {
        limit -= 1;
    }
    let line_end = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[..limit]);
    &text[..line_end.unwrap_or(limit)]
}

fn misspelt(opening: &str, rest: &str) -> Diagnostic {
    let arguments = likely_arguments(rest);
    let problem = Diagnostic::error("this looks like a misspelt directive");
    name_invisible(problem, &[opening, rest].concat())
        .help(format!("write `{OPEN} {arguments}{CLOSE}`"))
        .help(TO_SHOW_AS_TEXT)
}

/// What stands between a misspelt opening and whatever was meant to close it.
fn likely_arguments(rest: &str) -> String {
    let inside = rest
        .split(['}', '»', '＞', '›', '》', '≫'])
        .next()
        .unwrap_or(rest);
    let end = inside
        .find(CLOSE)
        .or(inside.find('>'))
        .unwrap_or(inside.len());
    let arguments = inside[..end].replace(is_invisible, "");
    match arguments.trim_start_matches(':').trim() {
        "" => "OpName".to_owned(),
        arguments => arguments.to_owned(),
    }
}

fn mangled() -> Diagnostic {
    let message = "this directive was escaped, \
        probably by a preprocessor that ran earlier and rewrote the Markdown";
    let help = "in book.toml, list that preprocessor under `[preprocessor.kernel-support]`, \
        as in `before = [\"gettext\"]`";
    Diagnostic::error(message).help(help).help(TO_SHOW_AS_TEXT)
}

fn never_closed(rest: &str) -> Diagnostic {
    let problem = Diagnostic::error("this directive is never closed");
    // The line is cut before a character that would pass the limit.
    if rest.len() + char::MAX.len_utf8() > MAX_LENGTH {
        problem.help("it is past the limit of 8 KiB; use a glob in place of many names")
    } else {
        name_invisible(problem, rest).help("end it with `>>` on the same line")
    }
}

/// Points out an invisible character in `text`, since the line would look right without a word.
fn name_invisible(problem: Diagnostic, text: &str) -> Diagnostic {
    match text.chars().find(|&c| is_invisible(c)).map(u32::from) {
        Some(code) => problem.help(format!("the line has an invisible character, U+{code:04X}")),
        None => problem,
    }
}
