//! Writes a document as Markdown with pipe tables, for the renderers that would drop raw HTML.

use std::fmt::Write;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::document::{Block, Document, Grid, Line, Span};
use super::words::superscript;
use crate::text::{Disguise, defuse, holds_command, printable, visible};

const UNSAFE_IN_LINK: &AsciiSet = &CONTROLS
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

/// The document's blocks, with a blank line between them.
pub fn write(document: &Document) -> String {
    let mut blocks = Vec::new();
    for block in &document.blocks {
        blocks.push(match block {
            Block::Paragraph(spans) | Block::Aside(spans) => paragraph(spans),
            Block::Footnotes(notes) => footnotes(notes),
            Block::Grid(grid) => table(grid),
        });
    }
    defuse(blocks.join("\n\n"), Disguise::CharacterReference).into_owned()
}

fn paragraph(spans: &[Span]) -> String {
    line(spans).trim().to_owned()
}

fn footnotes(notes: &[Line]) -> String {
    let mut paragraphs = Vec::new();
    for (number, note) in (1..).zip(notes) {
        paragraphs.push(format!("{} {}", superscript(number), line(note)));
    }
    paragraphs.join("\n\n")
}

fn table(grid: &Grid) -> String {
    let mut lines = vec![
        paragraph(&grid.caption),
        String::new(),
        table_row(&grid.head),
        "|---".repeat(grid.head.len()) + "|",
    ];
    for row in &grid.rows {
        let cells = table_row(row.iter().map(|cell| &cell.line));
        lines.push(cells + &" |".repeat(grid.head.len() - row.len()));
    }
    lines.join("\n")
}

fn table_row<'r, 'a: 'r>(cells: impl IntoIterator<Item = &'r Line<'a>>) -> String {
    let mut row = String::new();
    for cell in cells {
        row.extend(["| ", &line(cell), " "]);
    }
    row + "|"
}

fn line(spans: &[Span]) -> String {
    let mut markdown = String::new();
    for span in spans {
        match span {
            Span::Code(text) if fits_a_code_span(text) => {
                markdown.extend(["`", &printable(text), "`"]);
            }
            Span::Text(text) | Span::Code(text) => escape(&mut markdown, text),
            Span::Toned(_, text) => markdown.push_str(text),
            Span::Detail(inner) => markdown.extend([" (", &line(inner), ")"]),
            Span::Family(name) => markdown.extend(["**", name, "**"]),
            Span::Footnote(number) => markdown.extend([" ", &superscript(*number)]),
            Span::Link(href, inner) => link(&mut markdown, href, inner),
            Span::Strong(inner) => markdown.extend(["**", &line(inner), "**"]),
            Span::Emphasis(inner) => markdown.extend(["*", &line(inner), "*"]),
            Span::Break => markdown.push_str(" · "),
        }
    }
    markdown
}

/// A code span has no escapes, so it cannot hold what a table, a later preprocessor or a CI runner
/// acts on.
fn fits_a_code_span(text: &str) -> bool {
    !text.is_empty() && !text.contains(['`', '|', '{', '\\']) && !holds_command(text)
}

fn link(markdown: &mut String, href: &str, inner: &[Span]) {
    // After an exclamation mark it would be an image.
    if markdown.ends_with('!') {
        markdown.insert(markdown.len() - 1, '\\');
    }
    let mut href = utf8_percent_encode(href, UNSAFE_IN_LINK).to_string();
    // Markdown would read `&copy;` as a character.
    if href.contains(';') {
        href = href.replace('&', "&amp;");
    }
    let _ = write!(markdown, "[{}]({href})", line(inner));
}

fn escape(markdown: &mut String, text: &str) {
    let mut chars = text.chars().map(visible).peekable();
    while let Some(c) = chars.next() {
        let inside_word = markdown.ends_with(char::is_alphanumeric)
            && chars.peek().is_some_and(|next| next.is_alphanumeric());
        match c {
            // A backslash would not stop `{{#include}}`, and before a bracket it starts a formula
            // for some renderers.
            '{' | '<' | '[' | ']' | '$' | '@' => {
                let _ = write!(markdown, "&#{};", u32::from(c));
            }
            '_' if inside_word => markdown.push(c),
            '\\' | '`' | '*' | '_' | '|' | '&' | '~' | '#' | '>' => markdown.extend(['\\', c]),
            c => markdown.push(c),
        }
    }
}
