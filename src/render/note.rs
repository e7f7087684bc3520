//! Reads a note's Markdown into spans, so that every format can write it and raw HTML stays text.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::document::{Line, Span, code, text};

/// Deeper emphasis than this is flattened, which bounds the writers' recursion.
const MAX_DEPTH: usize = 8;
/// The schemes of links that cannot run code.
const SAFE_SCHEMES: [&str; 3] = ["http", "https", "mailto"];

/// A note as one line. `root` is the way to the book's root, where its relative links start.
pub fn spans<'a>(markdown: &str, root: &str) -> Line<'a> {
    let mut reader = NoteReader {
        root,
        ..NoteReader::default()
    };
    for event in Parser::new(markdown) {
        reader.read(event);
    }
    reader.spans.into()
}

/// A link from the book's root, as seen from a page. `None` for a scheme that could run code.
pub fn target(url: &str, root: &str) -> Option<String> {
    match url.split_once(':') {
        Some((scheme, _)) if !scheme.contains(['/', '#', '?']) => {
            let scheme = scheme.to_ascii_lowercase();
            SAFE_SCHEMES.contains(&&*scheme).then(|| url.to_owned())
        }
        _ if url.starts_with(['/', '#']) => Some(url.to_owned()),
        _ => Some(format!("{root}{url}")),
    }
}

#[derive(Default)]
struct NoteReader<'m, 'a> {
    root: &'m str,
    /// The spans so far within the innermost open link or emphasis, or else within the note.
    spans: Vec<Span<'a>>,
    open: Vec<OpenSpan<'m, 'a>>,
    /// Whether a block has ended, so that anything more goes on a new line.
    needs_break: bool,
}

/// A link or emphasis whose end is still to come.
struct OpenSpan<'m, 'a> {
    tag: Tag<'m>,
    spans_before: Vec<Span<'a>>,
}

impl<'m> NoteReader<'m, '_> {
    fn read(&mut self, event: Event<'m>) {
        if self.needs_break && !matches!(event, Event::End(_)) {
            self.spans.push(Span::Break);
            self.needs_break = false;
        }
        match event {
            Event::Start(tag @ (Tag::Emphasis | Tag::Strong | Tag::Link { .. })) => {
                let spans_before = std::mem::take(&mut self.spans);
                self.open.push(OpenSpan { tag, spans_before });
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => self.close_span(),
            Event::Start(Tag::Item) => self.spans.push(text("• ")),
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock,
            )
            | Event::HardBreak => self.needs_break = true,
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.spans.push(text(words.into_string()));
            }
            Event::Code(words) => self.spans.push(code(words.into_string())),
            Event::SoftBreak => self.spans.push(text(" ")),
            _ => {}
        }
    }

    fn close_span(&mut self) {
        let Some(OpenSpan { tag, spans_before }) = self.open.pop() else {
            return;
        };
        let inner = std::mem::replace(&mut self.spans, spans_before);
        match tag {
            _ if self.open.len() >= MAX_DEPTH => self.spans.extend(inner),
            Tag::Link { dest_url, .. } => match target(&dest_url, self.root) {
                Some(href) => self.spans.push(Span::Link(href, inner)),
                None => self.spans.extend(inner),
            },
            Tag::Strong => self.spans.push(Span::Strong(inner)),
            _ => self.spans.push(Span::Emphasis(inner)),
        }
    }
}
