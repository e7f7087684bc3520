//! Asks mdBook's Markdown parser what surrounds a place: code, a comment, a heading or plain text.

use std::ops::Range;

use mdbook_markdown::{MarkdownOptions, new_cmark_parser};
use pulldown_cmark::{Event, Tag, TagEnd};

/// Raw HTML whose content stays as written: what opens it, and what closes it.
const VERBATIM_HTML: [(&str, &str); 8] = [
    ("<!--", "-->"),
    ("<code", "</code"),
    ("<pre", "</pre"),
    ("<kbd", "</kbd"),
    ("<samp", "</samp"),
    ("<script", "</script"),
    ("<style", "</style"),
    ("<textarea", "</textarea"),
];

#[derive(Debug, Clone, PartialEq)]
pub enum Context {
    /// Code or a comment.
    Verbatim,
    /// Nothing that is shown, such as a link's target.
    Invisible,
    /// A heading, link or emphasis, which cannot hold a block.
    Phrase,
    Flow {
        /// Where the paragraph or HTML block starts.
        start: usize,
        /// Where the innermost list item or quote ends.
        container_end: usize,
        in_html: bool,
    },
}

/// The context of each of the rising `places`.
pub fn classify(markdown: &str, places: impl Iterator<Item = usize>) -> Vec<Context> {
    let mut places = places.peekable();
    let mut contexts = Vec::new();
    let mut state = State {
        markdown,
        containers: Vec::new(),
        flow_start: None,
        phrases: 0,
        html_closer: None,
        in_html: false,
    };
    for (event, range) in new_cmark_parser(markdown, &MarkdownOptions::default()).into_offset_iter()
    {
        state.enter(&event, &range);
        let is_code = matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
        let is_html = matches!(event, Event::Html(_) | Event::InlineHtml(_));
        if !(is_code || is_html || matches!(event, Event::Text(_))) {
            continue;
        }
        let mut read_to = range.start;
        while let Some(place) = places.next_if(|&place| place < range.end) {
            if is_html && place > read_to {
                state.read_html(read_to..place);
                read_to = place;
            }
            contexts.push(match () {
                () if place < range.start => Context::Invisible,
                () if is_code => Context::Verbatim,
                () => state.context(),
            });
        }
        if places.peek().is_none() {
            break;
        } else if is_html {
            state.read_html(read_to..range.end);
        }
    }
    contexts.extend(places.map(|_| Context::Invisible));
    contexts
}

struct State<'a> {
    markdown: &'a str,
    /// The ends of the open list items and quotes.
    containers: Vec<usize>,
    flow_start: Option<usize>,
    phrases: usize,
    /// What ends the open verbatim element, and whether the end of its block does too.
    html_closer: Option<(&'static str, bool)>,
    in_html: bool,
}

impl State<'_> {
    fn enter(&mut self, event: &Event, range: &Range<usize>) {
        let (tag, opens) = match event {
            Event::Start(tag) => (tag.to_end(), true),
            Event::End(tag) => (*tag, false),
            Event::Rule => return self.flow_start = None,
            _ => return self.flow_start = self.flow_start.or(Some(range.start)),
        };
        let is_inline = matches!(
            tag,
            TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image
        );
        if is_inline {
            self.flow_start = self.flow_start.or(Some(range.start));
        } else {
            self.in_html = opens && tag == TagEnd::HtmlBlock;
            // A table has no paragraph that a line of its own could follow, so the table stands in for one.
            self.flow_start = match tag {
                TagEnd::Table if opens => Some(range.start),
                TagEnd::TableHead | TagEnd::TableRow | TagEnd::TableCell => self.flow_start,
                _ => None,
            };
            // A `<code>` that is never closed must not swallow the rest of the chapter.
            self.html_closer = self.html_closer.filter(|(_, inline)| !inline);
        }
        // Dashes under a directive are meant as a rule, although they make a heading.
        let is_heading = || {
            let source = self.markdown[range.clone()].trim_end();
            !(source.contains('\n') && source.ends_with('-'))
        };
        if is_inline || (matches!(tag, TagEnd::Heading(_)) && is_heading()) {
            self.phrases = if opens {
                self.phrases + 1
            } else {
                self.phrases.saturating_sub(1)
            };
        } else if matches!(
            tag,
            TagEnd::Item
                | TagEnd::BlockQuote(_)
                | TagEnd::FootnoteDefinition
                | TagEnd::DefinitionListDefinition
        ) {
            if opens {
                self.containers.push(range.end)
            } else {
                self.containers
                    .truncate(self.containers.len().saturating_sub(1))
            }
        }
    }

    fn read_html(&mut self, range: Range<usize>) {
        let html = self.markdown[range].to_ascii_lowercase();
        let mut rest = html.as_str();
        loop {
            let sought = self.html_closer.map_or("<", |(closer, _)| closer);
            let Some(at) = rest.find(sought) else { return };
            let opens = |(opener, _): &&(&str, &str)| {
                rest[at..].strip_prefix(opener).is_some_and(|after| {
                    *opener == "<!--"
                        || !after.starts_with(|c: char| c.is_alphanumeric() || c == '-')
                })
            };
            let opened = VERBATIM_HTML
                .iter()
                .find(opens)
                .filter(|_| self.html_closer.is_none());
            let is_phrase = |opener: &str| matches!(opener, "<code" | "<kbd" | "<samp");
            let skipped = if opened.is_none() && self.html_closer.is_none() {
                tag_length(&rest[at..])
            } else {
                sought.len()
            };
            self.html_closer =
                opened.map(|(opener, closer)| (*closer, !self.in_html || is_phrase(opener)));
            rest = &rest[at + skipped..];
        }
    }

    fn context(&self) -> Context {
        match self.flow_start {
            _ if self.html_closer.is_some() => Context::Verbatim,
            Some(start) if self.phrases == 0 => Context::Flow {
                start,
                container_end: self
                    .containers
                    .last()
                    .copied()
                    .unwrap_or(self.markdown.len()),
                in_html: self.in_html,
            },
            _ => Context::Phrase,
        }
    }
}

/// The length of the tag at the start of `html`, whose attributes may hold anything; or 1 if it is no tag.
fn tag_length(html: &str) -> usize {
    if !html[1..].starts_with(|c: char| c.is_ascii_alphabetic()) {
        return 1;
    }
    let mut quote = None;
    let end = html.find(|c| {
        quote = if quote == Some(c) {
            None
        } else {
            quote.or(Some(c).filter(|c| matches!(c, '"' | '\'')))
        };
        c == '>' && quote.is_none()
    });
    end.unwrap_or(html.len())
}
