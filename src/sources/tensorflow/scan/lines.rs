//! Splits source text into the lines that a preprocessor sees, with no comments.

use std::ops::Range;

use super::tokens::token_length;

/// A line, with those that a backslash, a comment or a raw string joins to it.
pub struct LogicalLine<'a> {
    /// The number of the line with its first token, from 1.
    pub number: u32,
    /// The number of the line with its last token.
    pub last_number: u32,
    /// The bytes from its first token to the end of its last.
    pub span: Range<usize>,
    pub tokens: Vec<&'a str>,
}

/// The lines of a text that have tokens.
pub struct LogicalLines<'a> {
    text: &'a str,
    offset: usize,
    number: u32,
}

impl<'a> LogicalLines<'a> {
    /// Starts at the top of `text`.
    pub fn of(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            number: 1,
        }
    }

    fn advance(&mut self, length: usize) {
        let passed = &self.text.as_bytes()[self.offset..self.offset + length];
        self.number += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.offset += length;
    }
}

impl<'a> Iterator for LogicalLines<'a> {
    type Item = LogicalLine<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut line: Option<LogicalLine> = None;
        while self.offset < self.text.len() {
            let rest = &self.text[self.offset..];
            if rest.starts_with('\n') && line.is_some() {
                break;
            }
            if let Some(length) = blank_length(rest) {
                self.advance(length);
                continue;
            }
            let line = line.get_or_insert_with(|| LogicalLine {
                number: self.number,
                last_number: self.number,
                span: self.offset..self.offset,
                tokens: Vec::with_capacity(16),
            });
            let length = token_length(rest);
            line.tokens.push(&rest[..length]);
            self.advance(length);
            line.span.end = self.offset;
            line.last_number = self.number;
        }
        line
    }
}

/// The length of the space, comment or escaped line break that `text` starts with.
fn blank_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(line_comment_length(text)),
        [b'/', b'*', ..] => Some(text[2..].find("*/").map_or(text.len(), |at| at + 4)),
        // Compilers allow spaces after the backslash.
        [b'\\', ..] => {
            let rest = text[1..].trim_start_matches([' ', '\t', '\r']);
            Some(text.len() - rest.strip_prefix('\n')?.len())
        }
        [b' ', ..] => Some(text.bytes().take_while(|&byte| byte == b' ').count()),
        [first, ..] if first.is_ascii_whitespace() => Some(1),
        _ => None,
    }
}

/// A backslash at the end of the line carries the comment on.
fn line_comment_length(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    let end = ends.find(|&at| {
        !text[..at]
            .trim_end_matches([' ', '\t', '\r'])
            .ends_with('\\')
    });
    end.unwrap_or(text.len())
}
