//! Finds and parses directives. Markdown goes in, and requests with their places come out.

mod context;
mod opening;
mod request;
mod splice;
mod tokens;

use std::ops::Range;

use self::context::Context;
use self::opening::Opening;
pub use self::request::{Request, View};
pub use self::splice::{Placement, splice};
use crate::diagnostic::Diagnostic;
use crate::word::Flaw;

pub const OPEN: &str = "<<#kernel-support";
const CLOSE: &str = ">>";
/// In bytes. Keeps the search for a missing `>>` short.
const MAX_LENGTH: usize = 8192;

#[derive(Debug)]
pub struct Directive {
    pub span: Range<usize>,
    pub placement: Placement,
    pub request: Request,
}

/// Every directive in `markdown`, and every attempt at one, in order. Those in code and comments are skipped.
pub fn find(markdown: &str) -> Vec<Result<Directive, Flaw>> {
    let openings = opening::find(markdown);
    if openings.is_empty() {
        return Vec::new();
    }
    let contexts = context::classify(markdown, openings.iter().map(|opening| opening.span.start));
    let mut found = Vec::new();
    let mut end = 0;
    for (opening, context) in openings
        .iter()
        .zip(contexts)
        .filter(|(_, context)| *context != Context::Verbatim)
    {
        if opening.span.start >= end {
            let directive = read(markdown, opening, &context);
            end = directive
                .as_ref()
                .map_or(end, |directive| directive.span.end);
            found.push(directive);
        }
    }
    found
}

fn read(markdown: &str, opening: &Opening, context: &Context) -> Result<Directive, Flaw> {
    let start = opening.span.end;
    let rest = &markdown.as_bytes()[start..markdown.len().min(start + MAX_LENGTH)];
    let line = &markdown[start
        ..start
            + memchr::memchr2(b'\n', b'\r', rest).unwrap_or_else(|| {
                (0..=rest.len())
                    .rfind(|&at| markdown.is_char_boundary(start + at))
                    .unwrap_or(0)
            })];
    if let Some(problem) = opening.problem(line) {
        return Err(Flaw {
            span: opening.span.clone(),
            problem,
        });
    }
    let Some(close) = line
        .find(CLOSE)
        .filter(|&close| !line[..close].contains(OPEN))
    else {
        let problem = Diagnostic::error("this directive is never closed").help(
            if line.len() + 4 > MAX_LENGTH {
                "it is past the limit of 8 KiB; use a glob in place of many names"
            } else {
                "end it with `>>` on the same line"
            },
        );
        return Err(Flaw {
            span: opening.span.start..start + line.trim_end().len(),
            problem,
        });
    };
    // A name may end in `>`, so the last two of a run close the directive.
    let close = close
        + line[close + CLOSE.len()..]
            .bytes()
            .take_while(|&byte| byte == b'>')
            .count();
    let span = opening.span.start..start + close + CLOSE.len();
    if *context == Context::Invisible {
        let problem =
            Diagnostic::error("Markdown does not show this place, so the directive would be lost");
        return Err(Flaw {
            span,
            problem: problem
                .help("move it out of the link's target, or give its table row no more cells than the header"),
        });
    }
    let request = Request::parse(&line[..close], start).map_err(|flaw| {
        if flaw.span.is_empty() {
            Flaw {
                span: span.clone(),
                ..flaw
            }
        } else {
            flaw
        }
    })?;
    let (span, placement) = Placement::new(markdown, span, context);
    Ok(Directive {
        span,
        placement,
        request,
    })
}

#[cfg(test)]
mod properties;
