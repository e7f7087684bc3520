//! Reads what the preprocessor prints: the tokens, and the line that each came from.

use super::libraries::HeaderName;
use super::markers::MISSING_PRAGMA;
use super::tokens::token_length;

/// A line of a file, which is named as the preprocessor names it.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub file: &'a str,
    pub line: u32,
}

/// One source file with its headers, after preprocessing.
#[derive(Default)]
pub struct Expansion<'a> {
    pub tokens: Vec<&'a str>,
    /// Where each token came from.
    pub spots: Vec<Spot<'a>>,
    /// The `#include` lines that were reached: of a digest, only those of missing headers.
    pub includes: Vec<(Spot<'a>, HeaderName)>,
}

impl<'a> Expansion<'a> {
    /// Reads the output of `cc -E`.
    pub fn read(output: &'a str) -> Self {
        let mut expansion = Self::default();
        let mut spot = Spot { file: "", line: 1 };
        let mut at_line_start = true;
        let mut rest = output;
        while let Some(first) = rest.bytes().next() {
            let mut length = 1;
            if first == b'\n' {
                spot.line = spot.line.saturating_add(1);
                at_line_start = true;
            } else if first == b'#' && at_line_start {
                let directive = rest.split_inclusive('\n').next().unwrap_or(rest);
                length = directive.len();
                spot = expansion.read_directive(directive, spot);
            } else if !first.is_ascii_whitespace() {
                length = token_length(rest);
                let token = &rest[..length];
                expansion.tokens.push(token);
                expansion.spots.push(spot);
                // A raw string may span lines.
                if token.ends_with('"') {
                    spot.line = spot.line.saturating_add(token.matches('\n').count() as u32);
                }
                at_line_start = false;
            }
            rest = &rest[length..];
        }
        expansion
    }

    /// Takes note of the directive at `spot`, and returns where the next line comes from.
    fn read_directive(&mut self, directive: &'a str, spot: Spot<'a>) -> Spot<'a> {
        let operand = directive.strip_prefix("#include");
        let operand = operand.or(directive.strip_prefix(MISSING_PRAGMA));
        if let Some(header) = operand.and_then(HeaderName::parse) {
            self.includes.push((spot, header));
        }
        line_marker(directive).unwrap_or(Spot {
            line: spot.line.saturating_add(1),
            ..spot
        })
    }
}

/// `# 12 "file" flags`.
fn line_marker(directive: &str) -> Option<Spot<'_>> {
    let (line, rest) = directive.strip_prefix("# ")?.split_once(" \"")?;
    Some(Spot {
        file: rest.rsplit_once('"')?.0,
        line: line.parse().ok()?,
    })
}

/// The path that a line marker spells as a C string.
pub fn unquote_path(file: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = file.as_bytes();
    loop {
        rest = match rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            // Clang writes what is not ASCII in octal.
            [
                b'\\',
                a @ b'0'..=b'3',
                b @ b'0'..=b'7',
                c @ b'0'..=b'7',
                more @ ..,
            ] => {
                bytes.push((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'));
                more
            }
            [b'\\', byte @ (b'\\' | b'"'), more @ ..] | [byte, more @ ..] => {
                bytes.push(*byte);
                more
            }
        };
    }
}
