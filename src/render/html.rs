//! Writes a document as one HTML block.
//!
//! It has no blank line, which would end the block in Markdown. White space between cells keeps
//! words apart in mdBook's search index.

use std::fmt::Write;

use serde_json::Value;

use super::assets::Assets;
use super::document::{Block, Document, Grid, GridCell, GridKind, Span};
use super::json_line::to_line;
use crate::text::{Disguise, defuse, is_unprintable, visible};

/// The browser skips the bodies of an overview that are out of view, which keeps filtering quick.
const ROWS_PER_BODY: usize = 25;

/// The document, with those styles and scripts that are not yet among the page's `assets`.
pub fn write(document: &Document, assets: &mut Assets) -> String {
    let mut html = String::with_capacity(4096);
    html.push_str("<div class=ks");
    if let Some(anchor) = &document.anchor {
        attribute(&mut html, "id", anchor);
    }
    html.push('>');
    assets.add_missing(document, &mut html);
    for block in &document.blocks {
        match block {
            Block::Paragraph(line) => element(&mut html, "<p>", line, "</p> "),
            Block::Aside(line) => element(&mut html, "<p class=ks-aside>", line, "</p> "),
            Block::Footnotes(notes) => {
                html.push_str("<ol class=ks-aside>");
                for note in notes {
                    element(&mut html, "<li>", note, "</li> ");
                }
                html.push_str("</ol>");
            }
            Block::Grid(grid) => table(&mut html, grid),
        }
    }
    html.push_str("</div>");
    defuse(html, Disguise::CharacterReference).into_owned()
}

/// `text` in a form that stays text anywhere in a chapter: in a heading, a table cell or raw HTML.
pub fn inert(text: &str) -> String {
    let mut inert = String::new();
    escape(&mut inert, text, is_special_in_a_chapter);
    defuse(inert, Disguise::CharacterReference).into_owned()
}

fn table(html: &mut String, grid: &Grid) {
    open_table(html, grid);
    element(html, "<caption>", &grid.caption, "</caption> ");
    html.push_str("<thead><tr>");
    let (keys, columns) = grid.head.split_at(grid.row_headers);
    for heading in keys {
        element(html, "<th scope=col class=ks-key>", heading, "</th> ");
    }
    for heading in columns {
        element(html, "<th scope=col>", heading, "</th> ");
    }
    html.push_str("</tr></thead><tbody>");
    for (index, row) in grid.rows.iter().enumerate() {
        if index > 0 && index % ROWS_PER_BODY == 0 {
            html.push_str("</tbody><tbody>");
        }
        if row.len() < grid.head.len() {
            let open = format!("<tr class=ks-group><td colspan={}>", grid.head.len());
            element(html, &open, &row[0].line, "</td></tr> ");
            continue;
        }
        html.push_str("<tr>");
        let (headers, cells) = row.split_at(grid.row_headers);
        for header in headers {
            element(html, "<th scope=row>", &header.line, "</th> ");
        }
        for cell in cells {
            data_cell(html, cell);
        }
        html.push_str("</tr>");
    }
    html.push_str("</tbody></table></div>");
}

/// Opens the table and the box around it, which may scroll and so must be reachable by keyboard.
fn open_table(html: &mut String, grid: &Grid) {
    match &grid.kind {
        GridKind::Support => {
            let keys = grid.row_headers;
            html.push_str("<div class=ks-box tabindex=0>");
            let _ = write!(html, "<table class=ks-grid style=--n:{keys}>");
        }
        GridKind::Prose => html.push_str("<div class=ks-box tabindex=0><table class=ks-prose>"),
        GridKind::Overview(data) => {
            let columns = grid.head.len() - grid.row_headers;
            filter_data(html, data);
            html.push_str("<div class='ks-box ks-overview' tabindex=0>");
            let _ = write!(html, "<table class=ks-grid style=--n:1;--c:{columns}>");
        }
    }
}

/// The data that an overview's script filters by.
fn filter_data(html: &mut String, data: &Value) {
    // The data has no objects, so these two occur only inside strings.
    let json = to_line(data)
        .replace('<', "\\u003c")
        .replace('{', "\\u007b");
    html.extend(["<script type=application/json>", &json, "</script>"]);
}

fn data_cell(html: &mut String, cell: &GridCell) {
    html.push_str("<td");
    if let Some(status) = cell.tone {
        html.extend([" class=ks-", status.name()]);
    }
    if let Some(tenths) = cell.share {
        let _ = write!(html, " style=--s:{tenths}");
    }
    element(html, ">", &cell.line, "</td> ");
}

fn element(html: &mut String, open: &str, spans: &[Span], close: &str) {
    html.push_str(open);
    let mut follows_footnote = false;
    for span in spans {
        match span {
            Span::Text(text) => escape(html, text, is_special),
            Span::Code(text) => text_element(html, "<code>", text, "</code>"),
            Span::Detail(text) => text_element(html, " <small>", text, "</small>"),
            Span::Toned(status, text) => {
                html.extend(["<b class=ks-", status.name(), ">", text, "</b>"]);
            }
            Span::Footnote(number) => {
                let open = if follows_footnote { "<sup>," } else { " <sup>" };
                let _ = write!(html, "{open}{number}</sup>");
            }
            Span::Link(href, inner) => {
                html.push_str("<a");
                attribute(html, "href", href);
                element(html, ">", inner, "</a>");
            }
            Span::Strong(inner) => element(html, "<strong>", inner, "</strong>"),
            Span::Emphasis(inner) => element(html, "<em>", inner, "</em>"),
            Span::Break => html.push_str("<br>"),
        }
        follows_footnote = matches!(span, Span::Footnote(_));
    }
    html.push_str(close);
}

fn text_element(html: &mut String, open: &str, text: &str, close: &str) {
    html.push_str(open);
    escape(html, text, is_special);
    html.push_str(close);
}

/// In double quotes, without which mdBook 0.4 would not rewrite a link.
fn attribute(html: &mut String, name: &str, value: &str) {
    html.extend([" ", name, "=\""]);
    escape(html, value, is_special);
    html.push('"');
}

/// Besides HTML's own, the characters that later preprocessors act on.
fn is_special(c: char) -> bool {
    matches!(c, '&' | '<' | '>' | '"' | '{' | '$' | '\\')
}

fn is_special_in_a_chapter(c: char) -> bool {
    c.is_ascii_punctuation() && !matches!(c, ',' | ':' | ';' | '?' | '(' | ')')
}

/// Adds `text`, with a character reference for each special or unprintable character.
fn escape(html: &mut String, text: &str, is_special: impl Fn(char) -> bool) {
    // Nearly all text is lists of dtypes, for which a look at the bytes is enough.
    // Without an early exit, the compiler looks at many bytes at once.
    let is_plain = text.bytes().fold(true, |is_plain, byte| {
        is_plain & matches!(byte, b' '..=b'~') & !is_special(char::from(byte))
    });
    if is_plain {
        html.push_str(text);
        return;
    }
    for c in text.chars() {
        if is_special(c) || is_unprintable(c) {
            let _ = write!(html, "&#{};", u32::from(visible(c)));
        } else {
            html.push(c);
        }
    }
}
