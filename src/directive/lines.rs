//! A chapter's lines, and their margins.

use crate::text::is_invisible;

/// A line that is indented this far within its container is code, or goes on with a paragraph.
pub const CODE_INDENT: usize = 4;
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// One line, less its line end.
#[derive(Clone, Copy)]
pub struct ChapterLine<'m> {
    markdown: &'m str,
    pub start: usize,
    pub end: usize,
}

impl<'m> ChapterLine<'m> {
    /// The line that holds the byte at `place`.
    pub fn at(markdown: &'m str, place: usize) -> Self {
        let (before, after) = markdown.split_at(place);
        Self {
            markdown,
            start: before.rfind(LINE_ENDS).map_or(0, |at| at + 1),
            end: place + after.find(LINE_ENDS).unwrap_or(after.len()),
        }
    }

    /// The whole line.
    pub fn text(self) -> &'m str {
        &self.markdown[self.start..self.end]
    }

    /// The line up to `place`, which is an offset in the chapter.
    pub fn before(self, place: usize) -> &'m str {
        &self.markdown[self.start..place]
    }

    /// The line end to use for lines that are added here.
    pub fn line_end(self) -> &'static str {
        if self.markdown[self.end..].starts_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// The line before this one.
    pub fn above(self) -> Option<Self> {
        let before = &self.markdown[..self.start];
        let rest = before
            .strip_suffix("\r\n")
            .or(before.strip_suffix(LINE_ENDS))?;
        Some(Self::at(self.markdown, rest.len()))
    }

    /// The line after this one.
    pub fn below(self) -> Option<Self> {
        let start = self.end + self.line_end().len();
        (start < self.markdown.len()).then(|| Self::at(self.markdown, start))
    }

    /// The indentation and quote marks that the line starts with, within the quotes of `prefix`.
    pub fn margin(self, prefix: &str) -> &'m str {
        let mut rest = self.text();
        for (quote, _) in prefix.match_indices('>') {
            let indented = rest.trim_start_matches([' ', '\t']);
            let column = self.text().len() - indented.len();
            match indented.strip_prefix('>') {
                Some(inside) if column < quote + CODE_INDENT => rest = inside,
                _ => break,
            }
        }
        self.before(self.end - rest.trim_start_matches([' ', '\t']).len())
    }

    /// The line after its margin.
    pub fn content(self, prefix: &str) -> &'m str {
        &self.text()[self.margin(prefix).len()..]
    }
}

/// Whether a reader sees nothing of `c`.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// Whether a backslash that ends `text` escapes what comes next, and is not itself escaped.
pub fn ends_with_escape(text: &str) -> bool {
    let backslashes = text.len() - text.trim_end_matches('\\').len();
    backslashes % 2 == 1
}
