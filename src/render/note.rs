//! Reads a note's Markdown into spans, so that every format can write it and raw HTML stays text.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};
use regex::Regex;

use super::document::{Line, Span, code, text};

/// Deeper emphasis than this is flattened, which bounds the writers' recursion.
const MAX_DEPTH: usize = 8;
/// The schemes of links that cannot run code.
const SAFE_SCHEMES: [&str; 12] = [
    "http", "https", "mailto", "tel", "sms", "ftp", "ftps", "git", "ssh", "irc", "ircs", "matrix",
];
/// What an email address may hold, but means something else in a URL.
const RESERVED_IN_MAILTO: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#').add(b'&').add(b'/');

/// It has brackets only in pairs, and leaves a sentence its punctuation.
static WEB_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"https?://(?:[^\s<>"()]|\([^\s<>"()]*\))*(?:[^\s<>"().,;:!?']|\([^\s<>"()]*\))"#;
    Regex::new(pattern).expect("it is valid")
});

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

/// Plain text, in which each web address is a link.
pub fn with_links(mut plain: &str) -> Line<'_> {
    let mut line = Line::new();
    // Most books have no such address, and need not compile the pattern.
    while plain.contains("://")
        && let Some(found) = WEB_ADDRESS.find(plain)
    {
        let url = found.as_str();
        line.push(text(&plain[..found.start()]));
        line.push(Span::Link(url.to_owned(), vec![text(url)]));
        plain = &plain[found.end()..];
    }
    line.push(text(plain));
    line
}

/// Whether a link leads out of the book, and so works from anywhere.
pub fn is_external(url: &str) -> bool {
    url.starts_with("//") || split_scheme(url).is_some()
}

/// A link from the book's root, as seen from a page. `None` for a scheme that could run code.
pub fn target(url: &str, root: &str) -> Option<String> {
    if let Some((scheme, rest)) = split_scheme(url) {
        // mdBook takes a scheme in capitals for the start of a relative path.
        let scheme = scheme.to_ascii_lowercase();
        SAFE_SCHEMES
            .contains(&&*scheme)
            .then(|| format!("{scheme}:{rest}"))
    } else if url.starts_with(['/', '#']) {
        Some(url.to_owned())
    } else {
        Some(format!("{root}{url}"))
    }
}

fn split_scheme(url: &str) -> Option<(&str, &str)> {
    url.split_once(':')
        .filter(|(scheme, _)| !scheme.contains(['/', '#', '?']))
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
            Tag::Link {
                link_type,
                dest_url,
                ..
            } => match self.href(link_type, &dest_url) {
                Some(href) => self.spans.push(Span::Link(href, inner)),
                None => self.spans.extend(inner),
            },
            Tag::Strong => self.spans.push(Span::Strong(inner)),
            _ => self.spans.push(Span::Emphasis(inner)),
        }
    }

    /// Where the link that has just closed leads, if it can be a link at all.
    fn href(&self, link_type: LinkType, destination: &str) -> Option<String> {
        let is_within_link = self
            .open
            .iter()
            .any(|outer| matches!(outer.tag, Tag::Link { .. }));
        if is_within_link {
            None
        } else if link_type == LinkType::Email {
            let address = utf8_percent_encode(destination, RESERVED_IN_MAILTO);
            Some(format!("mailto:{address}"))
        } else {
            target(destination, self.root)
        }
    }
}
