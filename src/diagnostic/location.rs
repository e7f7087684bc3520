//! Places in files.

use std::ops::Range;

/// A file that problems can point into.
#[derive(Debug, Clone, Copy)]
pub struct SourceFile<'a> {
    /// What messages call the file.
    pub path: &'a str,
    pub text: &'a str,
}

/// A place in a file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Location {
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// The line's text, for the snippet. Empty if it is not at hand.
    pub(super) text: String,
    /// The bytes of `text` to underline.
    pub(super) span: Range<usize>,
}

impl SourceFile<'_> {
    /// The location of a range of bytes, cut to its first line.
    pub fn locate(&self, span: Range<usize>) -> Location {
        let start = boundary_at_or_before(self.text, span.start);
        let line_start = self.text[..start].rfind('\n').map_or(0, |at| at + 1);
        let lines_above = memchr::memchr_iter(b'\n', &self.text.as_bytes()[..line_start]).count();
        let line = self.text[line_start..].lines().next().unwrap_or("");
        let from = (start - line_start).min(line.len());
        let to = boundary_at_or_after(line, span.end.max(start) - line_start);
        Location {
            path: self.path.to_owned(),
            line: lines_above + 1,
            text: line.to_owned(),
            span: from..to,
        }
    }
}

impl Location {
    /// A line of a file whose text is not at hand.
    pub fn line_of(path: &str, line: usize) -> Self {
        Self {
            path: path.to_owned(),
            line,
            text: String::new(),
            span: 0..0,
        }
    }

    /// The whole line, or nothing if it is not at hand.
    pub fn line_text(&self) -> &str {
        &self.text
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        self.text[..self.span.start].chars().count() + 1
    }
}

fn boundary_at_or_before(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len()))
        .rfind(|&at| text.is_char_boundary(at))
        .unwrap_or(0)
}

fn boundary_at_or_after(text: &str, offset: usize) -> usize {
    (offset..text.len())
        .find(|&at| text.is_char_boundary(at))
        .unwrap_or(text.len())
}
