//! List items, quotes, footnotes and definitions, and what a line needs in order to stay in one.

use std::ops::Range;

use pulldown_cmark::TagEnd;

use super::lines::{CODE_INDENT, ChapterLine};

const TAB_STOP: usize = 4;
/// A footnote's content is indented by four, however long its label.
const FOOTNOTE_INDENT: &str = "    ";

/// A block that holds other blocks.
#[derive(Clone)]
pub struct Container {
    pub kind: ContainerKind,
    pub range: Range<usize>,
}

/// The kinds of container, which each have their own marker.
#[derive(Clone, Copy)]
pub enum ContainerKind {
    Chapter,
    Quote,
    Item,
    Footnote,
    Definition,
}

impl ContainerKind {
    /// The kind of container that the parser's tag stands for, if any.
    pub fn of(tag: TagEnd) -> Option<Self> {
        match tag {
            TagEnd::BlockQuote(_) => Some(Self::Quote),
            TagEnd::Item => Some(Self::Item),
            TagEnd::FootnoteDefinition => Some(Self::Footnote),
            TagEnd::DefinitionListDefinition => Some(Self::Definition),
            _ => None,
        }
    }
}

impl Container {
    /// What a line must start with in order to start a block in this container.
    pub fn prefix(&self, markdown: &str) -> String {
        let Some(marker_end) = self.marker_end(markdown) else {
            return String::new();
        };
        let line = ChapterLine::at(markdown, marker_end);
        let to_marker = continuation(line.before(marker_end));
        if matches!(self.kind, ContainerKind::Quote | ContainerKind::Footnote) {
            return to_marker;
        }
        // The first line's content sets the indentation, unless there is none or it is code.
        let content = markdown[marker_end..line.end].trim_start_matches([' ', '\t']);
        let to_content = continuation(line.before(line.end - content.len()));
        if content.is_empty() || to_content.len() > to_marker.len() + CODE_INDENT {
            to_marker + " "
        } else {
            to_content
        }
    }

    fn marker_end(&self, markdown: &str) -> Option<usize> {
        let source = markdown.get(self.range.start..)?;
        let length = match self.kind {
            ContainerKind::Chapter => return None,
            ContainerKind::Quote => source.find('>')? + 1,
            ContainerKind::Item => source.find(['-', '+', '*', '.', ')'])? + 1,
            ContainerKind::Footnote => source.find("]:")? + 2,
            ContainerKind::Definition => source.find(':')? + 1,
        };
        Some(self.range.start + length)
    }
}

/// Whether a line with this margin would start a block, other than code, where `prefix` does.
pub fn is_aligned(margin: &str, prefix: &str) -> bool {
    let margin = continuation(margin);
    margin.starts_with(prefix) && margin.len() < prefix.len() + CODE_INDENT
}

/// Turns the start of a container's first line into that of its later lines: `> 1. ` into `>    `.
fn continuation(markers: &str) -> String {
    if let (Some((before, _)), Some((_, after))) =
        (markers.split_once("[^"), markers.rsplit_once("]:"))
    {
        return blank_markers(before) + FOOTNOTE_INDENT + &blank_markers(after.trim_start());
    }
    blank_markers(markers)
}

/// Puts spaces in place of everything but quote marks.
fn blank_markers(markers: &str) -> String {
    // A quote mark takes one space with it, which would otherwise be a list's.
    let spaced = expand_tabs(markers).replace("> ", ">").replace('>', "> ");
    spaced.replace(|c| c != '>', " ")
}

fn expand_tabs(text: &str) -> String {
    let mut expanded = String::new();
    for c in text.chars() {
        match c {
            '\t' => expanded.push_str(&" ".repeat(TAB_STOP - expanded.len() % TAB_STOP)),
            c => expanded.push(c),
        }
    }
    expanded
}
