//! Works out what a block needs around it, so that the text above and below means what it did.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::container::is_aligned;
use super::lines::{ChapterLine, ends_with_escape, is_blank};
use super::opening::{CLOSE, OPEN};
use super::structure::{Dialect, Passage, PassageKind};
use crate::diagnostic::{Diagnostic, Result};

/// Whether a directive becomes a block or a few words.
#[derive(Debug, Clone, PartialEq)]
pub enum Placement {
    /// Within a sentence, heading or table cell.
    Inline,
    /// Alone on its line.
    Block(BlockLayouts),
}

/// A block's layout in each dialect. Whether a directive is valid never depends on the dialect,
/// since `check` cannot know it.
#[derive(Debug, Clone, PartialEq)]
pub struct BlockLayouts {
    pub(super) usual: BlockLayout,
    /// Only for a chapter that has a definition list.
    pub(super) without_definition_lists: Option<BlockLayout>,
}

impl BlockLayouts {
    /// The layout that is right for the renderer's Markdown.
    pub(super) fn of(&self, dialect: Dialect) -> &BlockLayout {
        match (dialect, &self.without_definition_lists) {
            (Dialect::WithoutDefinitionLists, Some(layout)) => layout,
            _ => &self.usual,
        }
    }
}

/// What a block needs around it.
#[derive(Debug, Clone, PartialEq)]
pub struct BlockLayout {
    /// What each line needs in order to stay in its list item or quote.
    pub prefix: String,
    pub line_end: &'static str,
    /// Whether the directive is within an HTML block.
    pub in_html: bool,
    /// The length of the directive's own margin, which may be lazy or too deep. `None` if more than
    /// a margin comes before it, such as a list's marker.
    pub margin: Option<usize>,
    pub above: Above,
    pub below: Below,
}

/// What comes before a block in its passage.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Above {
    Nothing,
    /// Lines of text.
    Lines,
    /// A line that needs more text after it: one that ends in a hard break, or a task's bare box.
    OpenLine,
    /// Text on the same line: the colon of a definition, in a dialect that has none.
    SameLine,
}

/// What comes straight after a block.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Below {
    /// A blank line, or the end of the container.
    Nothing,
    /// A line that means the same after a blank line.
    Independent,
    /// A line that is part of the paragraph only because it continues it, as a lazy line is.
    RestOfParagraph,
    /// A line that is part of the HTML block only because it continues it.
    RestOfHtml,
}

/// If the directive at `span` is alone on its line, its span with the blanks on either side.
pub fn alone_on_line(
    markdown: &str,
    span: &Range<usize>,
    passage: &Passage,
) -> Option<Range<usize>> {
    // Tested first, since it is quick however many directives the line has.
    let next_shown = markdown[span.end..]
        .chars()
        .find(|&c| matches!(c, '\n' | '\r') || !is_blank(c));
    if next_shown.is_some_and(|c| !is_blank(c)) {
        return None;
    }
    let line = ChapterLine::at(markdown, span.start);
    let start = if passage.range.start >= line.start {
        passage.range.start
    } else {
        line.start + line.margin(&passage.container.prefix(markdown)).len()
    };
    let end = line.start + line.text().trim_end_matches([' ', '\t']).len();
    markdown[start..span.start]
        .chars()
        .all(is_blank)
        .then_some(start..end)
}

impl BlockLayout {
    /// The layout for a directive that starts at `start` and ends its line.
    pub(super) fn new(markdown: &str, start: usize, passage: &Passage) -> Result<Self> {
        let interruption = Interruption {
            start,
            line: ChapterLine::at(markdown, start),
            passage,
            prefix: passage.container.prefix(markdown),
        };
        Ok(Self {
            margin: interruption.margin(),
            above: interruption.above()?,
            below: interruption.below()?,
            line_end: interruption.line.line_end(),
            in_html: passage.kind == PassageKind::Html,
            prefix: interruption.prefix,
        })
    }
}

/// The line at which a block interrupts a passage.
struct Interruption<'a> {
    /// Where the directive starts.
    start: usize,
    line: ChapterLine<'a>,
    passage: &'a Passage,
    prefix: String,
}

impl Interruption<'_> {
    fn margin(&self) -> Option<usize> {
        let length = self.line.margin(&self.prefix).len();
        (self.line.start + length == self.start).then_some(length)
    }

    fn above(&self) -> Result<Above> {
        let kind = self.passage.kind;
        if self.start <= self.passage.range.start {
            return Ok(Above::Nothing);
        }
        if self.margin().is_none() {
            return Ok(Above::SameLine);
        }
        let text_above = self
            .line
            .above()
            .map_or("", |line| line.content(&self.prefix));
        match kind {
            PassageKind::Underlined if !is_directive(text_above) => {
                let help = "put a blank line above the `---`, or below the heading's text";
                Err(would_damage("the heading that the `---` below it makes").help(help))
            }
            PassageKind::Paragraph if is_open(text_above) => Ok(Above::OpenLine),
            _ => Ok(Above::Lines),
        }
    }

    fn below(&self) -> Result<Below> {
        let Some(next) = self.line.below() else {
            return Ok(Below::Nothing);
        };
        if next.text().trim_ascii().is_empty() {
            Ok(Below::Nothing)
        } else if next.start < self.passage.range.end {
            self.rest_of_passage(next)
        } else if next.start < self.passage.container.range.end
            || self.passage.kind == PassageKind::Html
        {
            Ok(Below::Independent)
        } else {
            Ok(Below::Nothing)
        }
    }

    /// What the passage's next line needs, now that it follows a blank line.
    fn rest_of_passage(&self, next: ChapterLine) -> Result<Below> {
        let content = next.content(&self.prefix);
        let is_aligned = is_aligned(next.margin(&self.prefix), &self.prefix);
        let is_last = next
            .below()
            .is_none_or(|line| line.start >= self.passage.range.end);
        let help = "put a blank line after the directive";
        match self.passage.kind {
            _ if is_directive(content) => Ok(Below::Independent),
            PassageKind::IndentedCode => Ok(Below::Independent),
            PassageKind::Underlined if is_last => Ok(Below::Independent),
            PassageKind::Html if is_aligned => Ok(Below::Independent),
            PassageKind::Html => Ok(Below::RestOfHtml),
            PassageKind::Table if content.contains('|') => {
                let help = "move it out of the table, or put it in a cell, between `|` and `|`";
                Err(would_damage("the table around it").help(help))
            }
            _ if !is_aligned => Ok(Below::RestOfParagraph),
            _ => match Parser::new(content).next() {
                Some(Event::Start(Tag::Paragraph)) => Ok(Below::Independent),
                Some(Event::Start(Tag::HtmlBlock)) => Ok(Below::RestOfParagraph),
                // It looks like a list item or a link's definition, and may or may not be meant so.
                _ => Err(would_damage("the next line, which continues its paragraph").help(help)),
            },
        }
    }
}

/// Whether a paragraph's line would change its meaning if it were the last.
fn is_open(line: &str) -> bool {
    let task_boxes = ["[ ]", "[x]", "[X]"];
    ends_with_escape(line)
        || task_boxes
            .iter()
            .any(|sign| line.trim_end().ends_with(sign))
}

/// Whether a line holds one directive and nothing else, which then sees to its own layout.
fn is_directive(content: &str) -> bool {
    let arguments = content.trim_matches(is_blank).strip_prefix(OPEN);
    arguments.is_some_and(|arguments| arguments.ends_with(CLOSE) && !arguments.contains(OPEN))
}

fn would_damage(what: &str) -> Diagnostic {
    Diagnostic::error(format!("a table here would change {what}"))
}
