//! Writes a document as Markdown with pipe tables, for the renderers that would drop raw HTML.

use std::fmt::Write;

use super::document::{Block, Document, Grid, Span};
use super::words::superscript;
use crate::text::{printable, visible};

pub fn write(document: &Document) -> String {
    let blocks = document.blocks.iter().map(|block| match block {
        Block::Paragraph(spans) | Block::Aside(spans) => paragraph(spans),
        Block::Footnotes(notes) => notes
            .iter()
            .zip(1..)
            .map(|(spans, number)| format!("{} {}", superscript(number), line(spans)))
            .collect::<Vec<_>>()
            .join("\n\n"),
        Block::Grid(grid) => table(grid),
    });
    blocks.collect::<Vec<_>>().join("\n\n")
}

fn table(grid: &Grid) -> String {
    let row = |cells: &mut dyn Iterator<Item = &[Span]>| {
        cells
            .map(|spans| format!("| {} ", line(spans)))
            .collect::<String>()
            + "|"
    };
    let mut lines = vec![
        paragraph(&grid.caption),
        String::new(),
        row(&mut grid.head.iter().map(|spans| &spans[..])),
        "|---".repeat(grid.head.len()) + "|",
    ];
    lines.extend(
        grid.rows
            .iter()
            .map(|cells| row(&mut cells.iter().map(|cell| &cell.line[..]))),
    );
    lines.join("\n")
}

fn paragraph(spans: &[Span]) -> String {
    line(spans).trim().to_owned()
}

fn line(spans: &[Span]) -> String {
    let mut markdown = String::new();
    for span in spans {
        match span {
            Span::Text(text) => escape(&mut markdown, text),
            // No code span can hold these and stay safe in a table and from later preprocessors.
            Span::Code(text) if text.is_empty() || text.contains(['`', '|', '{', '\\']) => {
                escape(&mut markdown, text)
            }
            Span::Code(text) => markdown.extend(["`", &printable(text), "`"]),
            Span::Toned(_, text) => markdown.push_str(text),
            Span::Detail(text) => {
                markdown.push_str(" (");
                escape(&mut markdown, text);
                markdown.push(')');
            }
            Span::Footnote(number) => markdown.extend([" ", &superscript(*number)]),
            Span::Link(href, inner) => {
                let href = percent_encoding::utf8_percent_encode(href, UNSAFE_IN_LINK);
                let _ = write!(markdown, "[{}]({href})", line(inner));
            }
            Span::Strong(inner) => markdown.extend(["**", &line(inner), "**"]),
            Span::Emphasis(inner) => markdown.extend(["*", &line(inner), "*"]),
            Span::Break => markdown.push_str(" · "),
        }
    }
    markdown
}

const UNSAFE_IN_LINK: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'|')
    .add(b'{')
    .add(b'\\')
    .add(b'"')
    .add(b'`');

fn escape(markdown: &mut String, text: &str) {
    let mut chars = text.chars().map(visible).peekable();
    while let Some(c) = chars.next() {
        let inside_word = markdown.ends_with(char::is_alphanumeric)
            && chars.peek().is_some_and(|next| next.is_alphanumeric());
        match c {
            // A backslash would not stop `{{#include}}`, and before a bracket it starts a formula for some renderers.
            '{' | '<' | '[' | ']' | '$' | '@' => {
                markdown.extend(["&#", &u32::from(c).to_string(), ";"])
            }
            '_' if inside_word => markdown.push(c),
            '\\' | '`' | '*' | '_' | '|' | '&' | '~' | '#' | '>' => markdown.extend(['\\', c]),
            c => markdown.push(c),
        }
    }
}
