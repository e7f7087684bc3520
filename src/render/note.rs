//! Reads a note's Markdown into spans, so that every format can write it and raw HTML stays text.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::document::{Line, Span, code, text};

/// Deeper emphasis than this is flattened, which bounds the writers' recursion.
const MAX_DEPTH: usize = 8;

/// A relative link is taken from the book's root, since a note appears on pages at any depth.
pub fn spans<'a>(markdown: &str, root: &str) -> Line<'a> {
    let mut open: Vec<(Tag, Vec<Span>)> = Vec::new();
    let mut current: Vec<Span> = Vec::new();
    let mut needs_break = false;
    for event in Parser::new(markdown) {
        if !matches!(event, Event::End(_)) && std::mem::take(&mut needs_break) {
            current.push(Span::Break);
        }
        match event {
            Event::Start(tag @ (Tag::Emphasis | Tag::Strong | Tag::Link { .. })) => {
                open.push((tag, std::mem::take(&mut current)))
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {
                let Some((tag, outer)) = open.pop() else {
                    continue;
                };
                let inner = std::mem::replace(&mut current, outer);
                match tag {
                    _ if open.len() >= MAX_DEPTH => current.extend(inner),
                    Tag::Link { dest_url, .. } => match target(&dest_url, root) {
                        Some(href) => current.push(Span::Link(href, inner)),
                        None => current.extend(inner),
                    },
                    Tag::Strong => current.push(Span::Strong(inner)),
                    _ => current.push(Span::Emphasis(inner)),
                }
            }
            Event::Start(Tag::Item) => current.push(text("• ")),
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock,
            )
            | Event::HardBreak => needs_break = true,
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                current.push(text(words.into_string()))
            }
            Event::Code(words) => current.push(code(words.into_string())),
            Event::SoftBreak => current.push(text(" ")),
            _ => {}
        }
    }
    current.into()
}

/// A link from the book's root, as seen from a page. `None` for a scheme that could run code.
pub fn target(url: &str, root: &str) -> Option<String> {
    match url
        .split_once(':')
        .map(|(scheme, _)| scheme.to_ascii_lowercase())
    {
        Some(scheme) if !scheme.contains(['/', '#', '?']) => {
            matches!(scheme.as_str(), "http" | "https" | "mailto").then(|| url.to_owned())
        }
        _ if url.starts_with(['/', '#']) => Some(url.to_owned()),
        _ => Some(format!("{root}{url}")),
    }
}
