//! Asks mdBook's Markdown parser what surrounds a place: code, a heading, a paragraph or nothing.

use std::ops::Range;

use mdbook_markdown::{MarkdownOptions, new_cmark_parser};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::container::{Container, ContainerKind};
use super::lines::ends_with_escape;
use super::ranges::Ranges;
use super::raw_html::{HtmlPlace, HtmlScanner};

/// The one difference between mdBook's parsers that changes which block a line belongs to.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    /// mdBook 0.5, unless the book turns them off.
    #[default]
    WithDefinitionLists,
    /// mdBook 0.4.
    WithoutDefinitionLists,
}

/// What a place in a chapter is part of.
pub enum Surroundings<'s> {
    /// A code span, fenced code or a comment.
    Verbatim,
    /// Nothing that is shown, such as a link's target.
    Hidden,
    /// A heading, term, link or emphasis, which cannot hold a block.
    Phrase,
    Passage(&'s Passage),
}

/// A run of lines that a block can interrupt.
pub struct Passage {
    pub kind: PassageKind,
    pub range: Range<usize>,
    /// The innermost one around it.
    pub container: Container,
}

/// What the parser takes a passage for.
#[derive(Clone, Copy, PartialEq)]
pub enum PassageKind {
    Paragraph,
    /// A heading above `---`, which under a directive is meant as a rule.
    Underlined,
    Table,
    Html,
    IndentedCode,
}

/// A parsed chapter.
pub struct Structure {
    /// Whether another dialect would read the chapter differently.
    pub has_definition_list: bool,
    verbatim: Ranges,
    shown: Ranges,
    tags: Ranges,
    phrases: Ranges,
    passages: Vec<Passage>,
}

impl Structure {
    /// Parses a chapter as mdBook would.
    pub fn new(markdown: &str, dialect: Dialect) -> Self {
        let mut options = MarkdownOptions::default();
        options.definition_lists = dialect == Dialect::WithDefinitionLists;
        let mut surveyor = Surveyor {
            markdown,
            ..Surveyor::default()
        };
        for (event, range) in new_cmark_parser(markdown, &options).into_offset_iter() {
            surveyor.read(&event, range);
        }
        surveyor.finish()
    }

    /// What surrounds the byte at `place`.
    pub fn surroundings(&self, place: usize) -> Surroundings<'_> {
        if self.verbatim.contains(place) {
            return Surroundings::Verbatim;
        }
        if !self.shown.contains(place) || self.tags.contains(place) {
            return Surroundings::Hidden;
        }
        let next = self
            .passages
            .partition_point(|passage| passage.range.end <= place);
        match self.passages.get(next) {
            Some(passage) if passage.range.start <= place && !self.phrases.contains(place) => {
                Surroundings::Passage(passage)
            }
            _ => Surroundings::Phrase,
        }
    }
}

/// Builds a [`Structure`] from the parser's events.
#[derive(Default)]
struct Surveyor<'m> {
    markdown: &'m str,
    has_definition_list: bool,
    verbatim: Vec<Range<usize>>,
    shown: Vec<Range<usize>>,
    phrases: Vec<Range<usize>>,
    passages: Vec<Passage>,
    html: HtmlScanner,
    open_containers: Vec<Container>,
    /// Whether the text that comes next belongs to the last passage.
    in_passage: bool,
}

impl Surveyor<'_> {
    fn read(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::Start(tag) if is_inline(tag.to_end()) => {
                self.extend_passage(&range);
                self.phrases.push(range);
            }
            Event::End(tag) if is_inline(*tag) => {}
            Event::Start(tag) => {
                self.html.end_block(range.start);
                self.start_block(tag, range);
            }
            Event::End(tag) => {
                self.html.end_block(range.end);
                self.end_block(*tag);
            }
            Event::Rule => self.in_passage = false,
            _ => {
                self.extend_passage(&range);
                self.read_content(event, range);
            }
        }
    }

    fn read_content(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::Html(_) => self
                .html
                .read(self.markdown, range.clone(), HtmlPlace::Block),
            Event::InlineHtml(_) => self
                .html
                .read(self.markdown, range.clone(), HtmlPlace::Inline),
            Event::Code(_) => self.verbatim.push(range.clone()),
            Event::Text(_) => {}
            _ => return,
        }
        self.shown.push(range);
    }

    fn start_block(&mut self, tag: &Tag, range: Range<usize>) {
        if let Some(kind) = ContainerKind::of(tag.to_end()) {
            let range = range.clone();
            self.open_containers.push(Container { kind, range });
            self.in_passage = false;
        }
        match tag {
            Tag::Paragraph => self.start_passage(PassageKind::Paragraph, range),
            Tag::HtmlBlock => self.start_passage(PassageKind::Html, range),
            Tag::Table(_) => self.start_passage(PassageKind::Table, range),
            Tag::CodeBlock(CodeBlockKind::Indented) => {
                self.start_passage(PassageKind::IndentedCode, range);
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => self.verbatim.push(range),
            Tag::Heading { .. } if ends_with_rule(&self.markdown[range.clone()]) => {
                self.start_passage(PassageKind::Underlined, range);
            }
            Tag::Heading { .. } | Tag::DefinitionListTitle => self.phrases.push(range),
            Tag::DefinitionList => self.has_definition_list = true,
            _ => {}
        }
    }

    fn end_block(&mut self, tag: TagEnd) {
        if ContainerKind::of(tag).is_some() {
            self.open_containers.pop();
        }
        self.in_passage = matches!(
            tag,
            TagEnd::TableHead | TagEnd::TableRow | TagEnd::TableCell
        );
    }

    fn start_passage(&mut self, kind: PassageKind, range: Range<usize>) {
        let container = self.open_containers.last().cloned().unwrap_or(Container {
            kind: ContainerKind::Chapter,
            range: 0..self.markdown.len(),
        });
        self.passages.push(Passage {
            kind,
            range,
            container,
        });
        self.in_passage = true;
    }

    /// The text of a tight list's item has no paragraph around it, so its passage grows with it.
    fn extend_passage(&mut self, range: &Range<usize>) {
        match self.passages.last_mut() {
            Some(passage) if self.in_passage => {
                passage.range.end = passage.range.end.max(range.end);
            }
            _ => {
                // An escaped character's range leaves out its backslash.
                let escape = usize::from(ends_with_escape(&self.markdown[..range.start]));
                self.start_passage(PassageKind::Paragraph, range.start - escape..range.end);
            }
        }
    }

    fn finish(mut self) -> Structure {
        self.html.finish(self.markdown.len());
        self.verbatim.append(&mut self.html.verbatim);
        self.phrases.append(&mut self.html.inline_elements);
        Structure {
            has_definition_list: self.has_definition_list,
            verbatim: self.verbatim.into(),
            shown: self.shown.into(),
            tags: self.html.tags.into(),
            phrases: self.phrases.into(),
            passages: self.passages,
        }
    }
}

fn is_inline(tag: TagEnd) -> bool {
    use TagEnd::{Emphasis, Image, Link, Strikethrough, Strong};
    matches!(tag, Emphasis | Strong | Strikethrough | Link | Image)
}

/// Whether a heading is underlined with enough dashes to make a rule.
fn ends_with_rule(heading: &str) -> bool {
    let heading = heading.trim_end();
    heading.contains('\n') && heading.ends_with("---")
}
