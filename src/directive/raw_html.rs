//! Follows the raw HTML in a chapter, which the Markdown parser hands over unread.

use std::ops::Range;

/// Elements whose content stays as written, and which may go on past a blank line.
const VERBATIM_BLOCKS: [&str; 4] = ["pre", "script", "style", "textarea"];
/// Elements whose content stays as written, within one block.
const VERBATIM_PHRASES: [&str; 3] = ["code", "kbd", "samp"];
/// Bounds the search for the element that an end tag closes.
const MAX_OPEN_ELEMENTS: usize = 64;

/// Where in the Markdown a piece of HTML stands.
#[derive(Clone, Copy, PartialEq)]
pub enum HtmlPlace {
    /// In an HTML block.
    Block,
    /// Within a paragraph or another line of text.
    Inline,
}

/// Is given a chapter's pieces of HTML in order, and notes what they cover.
#[derive(Default)]
pub struct HtmlScanner {
    /// Comments, and elements such as `<code>`.
    pub verbatim: Vec<Range<usize>>,
    /// Each tag, from `<` to `>`.
    pub tags: Vec<Range<usize>>,
    /// The elements that open and close within one paragraph.
    pub inline_elements: Vec<Range<usize>>,
    unfinished: Option<Unfinished>,
    open_elements: Vec<OpenElement>,
}

/// Something that has started, and whose end may be in a later piece.
struct Unfinished {
    start: usize,
    awaits: Awaited,
}

enum Awaited {
    /// The `>` of a tag, outside the attribute's quotes that may be open.
    TagEnd { quote: Option<char> },
    /// The end of a comment or of a verbatim element.
    Closer { text: String, outlives_block: bool },
}

struct OpenElement {
    name: String,
    start: usize,
}

impl HtmlScanner {
    /// Reads the piece of HTML at `range` of the chapter.
    pub fn read(&mut self, markdown: &str, range: Range<usize>, place: HtmlPlace) {
        let html = markdown[range.clone()].to_ascii_lowercase();
        let mut rest = html.as_str();
        loop {
            if let Some(unfinished) = &mut self.unfinished {
                let Some(length) = unfinished.awaits.find_in(rest) else {
                    return;
                };
                rest = &rest[length..];
                self.finish(range.end - rest.len());
            }
            let Some((_, markup)) = rest.split_once('<') else {
                return;
            };
            rest = markup;
            self.open(markup, range.end - markup.len() - 1, place);
        }
    }

    /// A block of Markdown ends at `end`. A `<code>` that is never closed must not go on past it.
    pub fn end_block(&mut self, end: usize) {
        self.open_elements.clear();
        let awaits = self
            .unfinished
            .as_ref()
            .map(|unfinished| &unfinished.awaits);
        if !matches!(
            awaits,
            Some(Awaited::Closer {
                outlives_block: true,
                ..
            })
        ) {
            self.finish(end);
        }
    }

    /// Ends whatever is unfinished at `end`.
    pub fn finish(&mut self, end: usize) {
        let Some(Unfinished { start, awaits }) = self.unfinished.take() else {
            return;
        };
        match awaits {
            Awaited::TagEnd { .. } => self.tags.push(start..end),
            Awaited::Closer { .. } => self.verbatim.push(start..end),
        }
    }

    /// Notes what the `<` at `start` opens. `markup` is what follows it.
    fn open(&mut self, markup: &str, start: usize, place: HtmlPlace) {
        let name = element_name(markup);
        let is_verbatim_block = VERBATIM_BLOCKS.contains(&name);
        let awaits = if markup.starts_with("!--") {
            Awaited::Closer {
                text: "-->".to_owned(),
                outlives_block: place == HtmlPlace::Block,
            }
        } else if is_verbatim_block || VERBATIM_PHRASES.contains(&name) {
            Awaited::Closer {
                text: format!("</{name}"),
                outlives_block: is_verbatim_block && place == HtmlPlace::Block,
            }
        } else if markup.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)) {
            if place == HtmlPlace::Inline {
                self.pair_tag(markup, start);
            }
            Awaited::TagEnd { quote: None }
        } else {
            return;
        };
        self.unfinished = Some(Unfinished { start, awaits });
    }

    /// Remembers a start tag, or matches an end tag with its start.
    fn pair_tag(&mut self, markup: &str, start: usize) {
        if let Some(end_tag) = markup.strip_prefix('/') {
            let name = element_name(end_tag);
            if let Some(index) = self
                .open_elements
                .iter()
                .rposition(|open| open.name == name)
            {
                self.inline_elements
                    .push(self.open_elements[index].start..start);
                self.open_elements.truncate(index);
            }
        } else if self.open_elements.len() < MAX_OPEN_ELEMENTS {
            let name = element_name(markup).to_owned();
            self.open_elements.push(OpenElement { name, start });
        }
    }
}

impl Awaited {
    /// The length of `html` up to and with what is awaited, if it is there.
    fn find_in(&mut self, html: &str) -> Option<usize> {
        match self {
            Self::Closer { text, .. } => Some(html.find(text.as_str())? + text.len()),
            Self::TagEnd { quote } => tag_length(html, quote),
        }
    }
}

/// The length of the rest of a tag. `quote` is the open quote, before and after.
fn tag_length(html: &str, quote: &mut Option<char>) -> Option<usize> {
    for (at, c) in html.char_indices() {
        match (*quote, c) {
            (None, '>') => return Some(at + 1),
            (None, '"' | '\'') if html[..at].trim_end().ends_with('=') => *quote = Some(c),
            (Some(open), _) if open == c => *quote = None,
            _ => {}
        }
    }
    None
}

fn element_name(markup: &str) -> &str {
    let end = markup.find(|c: char| !c.is_alphanumeric() && c != '-');
    &markup[..end.unwrap_or(markup.len())]
}
