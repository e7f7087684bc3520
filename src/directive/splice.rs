//! Puts output where a directive stood, so that it parses as meant and the text around it stays.

use std::ops::Range;

use super::layout::{Above, Below, BlockLayout, Placement};
use super::structure::Dialect;

/// A line of a paragraph that shows nothing.
const EMPTY_TEXT: &str = "&#32;";
/// A line that starts an HTML block and shows nothing.
const EMPTY_HTML: &str = "<div></div>";

/// What the blocks are written in.
#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Html,
    Markdown,
}

/// Replaces each span, which must be in order, by its output.
pub fn splice<'a>(
    markdown: &str,
    dialect: Dialect,
    markup: Markup,
    outputs: impl IntoIterator<Item = (&'a Range<usize>, &'a Placement, String)>,
) -> String {
    let mut chapter = String::new();
    let mut copied = 0;
    for (span, placement, output) in outputs {
        // Room for the text that follows too, so that a page with one table is allocated once.
        chapter.reserve(markdown.len() - copied + output.len());
        chapter.push_str(&markdown[copied..span.start]);
        copied = span.end;
        match placement {
            Placement::Inline => chapter.push_str(&output),
            Placement::Block(layouts) => {
                let writer = BlockWriter {
                    chapter: &mut chapter,
                    layout: layouts.of(dialect),
                };
                writer.write(&output, markup);
            }
        }
    }
    chapter + &markdown[copied..]
}

/// Adds a block to a chapter that has been copied up to the directive.
struct BlockWriter<'w> {
    chapter: &'w mut String,
    layout: &'w BlockLayout,
}

impl BlockWriter<'_> {
    fn write(mut self, output: &str, markup: Markup) {
        if markup == Markup::Html && self.layout.in_html {
            // It simply becomes part of the HTML block, which a blank line would end.
            self.write_lines(output);
        } else {
            self.end_text_above(markup);
            self.write_lines(output);
            self.start_text_below();
        }
    }

    fn end_text_above(&mut self, markup: Markup) {
        if let Some(margin) = self.layout.margin {
            self.chapter.truncate(self.chapter.len() - margin);
            self.chapter.push_str(&self.layout.prefix);
        }
        match self.layout.above {
            Above::Nothing => return,
            Above::Lines => {}
            Above::OpenLine => {
                self.chapter.push_str(EMPTY_TEXT);
                self.start_line();
            }
            Above::SameLine => self.start_line(),
        }
        // HTML ends a paragraph by itself, and a needless blank line would make a tight list loose.
        if markup == Markup::Markdown {
            self.start_line();
        }
    }

    fn write_lines(&mut self, output: &str) {
        let mut lines = output.lines();
        self.chapter.extend(lines.next());
        for line in lines {
            self.write_line(line);
        }
    }

    fn start_text_below(&mut self) {
        let lines: &[&str] = match self.layout.below {
            Below::Nothing => &[],
            Below::Independent => &[""],
            Below::RestOfParagraph => &["", EMPTY_TEXT],
            Below::RestOfHtml => &["", EMPTY_HTML],
        };
        for line in lines {
            self.write_line(line);
        }
    }

    fn start_line(&mut self) {
        self.chapter
            .extend([self.layout.line_end, &self.layout.prefix]);
    }

    fn write_line(&mut self, line: &str) {
        if line.is_empty() {
            self.chapter
                .extend([self.layout.line_end, self.layout.prefix.trim_end()]);
        } else {
            self.start_line();
            self.chapter.push_str(line);
        }
    }
}
