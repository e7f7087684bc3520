//! Writes a document as one HTML block. It has no blank line, which would end the block in Markdown.
//!
//! White space between cells keeps words apart in mdBook's search index.

use std::fmt::Write;
use std::sync::LazyLock;

use super::document::{Block, Document, Grid, GridCell, GridKind, Span};
use crate::text::{is_unprintable, visible};

/// The styles and scripts that a page has already. They are inline, so there is nothing to install or go stale.
#[derive(Debug, Default)]
pub struct Assets {
    style: bool,
    prose: bool,
    overview: bool,
}

/// The browser skips the bodies of an overview that are out of view, which keeps filtering quick.
const ROWS_PER_BODY: usize = 25;

static STYLE: LazyLock<String> = LazyLock::new(|| shrink(include_str!("table.css"), ""));
static PROSE_STYLE: LazyLock<String> = LazyLock::new(|| shrink(include_str!("prose.css"), ""));
static OVERVIEW_STYLE: LazyLock<String> =
    LazyLock::new(|| shrink(include_str!("overview.css"), ""));
static OVERVIEW_SCRIPT: LazyLock<String> =
    LazyLock::new(|| shrink(include_str!("overview.js"), "\n"));

/// Drops indentation, blank lines and the comments, which each have a line to themselves.
fn shrink(source: &str, line_end: &str) -> String {
    let lines = source
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("//") && !line.starts_with("/*"));
    let joined = lines.collect::<Vec<_>>().join(line_end);
    if line_end.is_empty() {
        joined
            .replace(": ", ":")
            .replace(" {", "{")
            .replace("{ ", "{")
            .replace("; ", ";")
            .replace(" }", "}")
            .replace(";}", "}")
            .replace(", ", ",")
    } else {
        joined
    }
}

pub fn write(document: &Document, assets: &mut Assets) -> String {
    let mut html = String::with_capacity(4096);
    html.push_str("<div class=ks");
    if let Some(anchor) = &document.anchor {
        attribute(&mut html, "id", anchor);
    }
    html.push('>');
    let has = |wanted: fn(&GridKind) -> bool| {
        document
            .blocks
            .iter()
            .any(|block| matches!(block, Block::Grid(grid) if wanted(&grid.kind)))
    };
    let first = |needed: bool, added: &mut bool| needed && !std::mem::replace(added, true);
    if first(true, &mut assets.style) {
        html.extend(["<style>", &STYLE, "</style>"]);
    }
    if first(
        has(|kind| matches!(kind, GridKind::Prose)),
        &mut assets.prose,
    ) {
        html.extend(["<style>", &PROSE_STYLE, "</style>"]);
    }
    if first(
        has(|kind| matches!(kind, GridKind::Overview(_))),
        &mut assets.overview,
    ) {
        html.extend([
            "<style>",
            &OVERVIEW_STYLE,
            "</style><script>",
            &OVERVIEW_SCRIPT,
            "</script>",
        ]);
    }
    for block in &document.blocks {
        match block {
            Block::Paragraph(line) => element(&mut html, "<p>", line, "</p> "),
            Block::Aside(line) => element(&mut html, "<p class=ks-aside>", line, "</p> "),
            Block::Footnotes(notes) => {
                html.push_str("<ol class=ks-aside>");
                notes
                    .iter()
                    .for_each(|line| element(&mut html, "<li>", line, "</li> "));
                html.push_str("</ol>");
            }
            Block::Grid(grid) => table(&mut html, grid),
        }
    }
    html + "</div>"
}

fn table(html: &mut String, grid: &Grid) {
    let columns = grid.head.len() - grid.row_headers;
    // A box that may scroll must be reachable by keyboard.
    let _ = match &grid.kind {
        GridKind::Support => {
            write!(
                html,
                "<div class=ks-box tabindex=0><table class=ks-grid style=--n:{}>",
                grid.row_headers
            )
        }
        GridKind::Prose => write!(html, "<div class=ks-box tabindex=0><table class=ks-prose>"),
        GridKind::Overview(data) => {
            // The data has no objects, so these two occur only inside strings.
            let data = super::json::to_line(data)
                .replace('<', "\\u003c")
                .replace('{', "\\u007b");
            write!(
                html,
                "<script type=application/json>{data}</script><div class='ks-box ks-overview' tabindex=0><table class=ks-grid style=--n:1;--c:{columns}>"
            )
        }
    };
    element(html, "<caption>", &grid.caption, "</caption> <thead><tr>");
    for (index, heading) in grid.head.iter().enumerate() {
        element(
            html,
            if index < grid.row_headers {
                "<th scope=col class=ks-key>"
            } else {
                "<th scope=col>"
            },
            heading,
            "</th> ",
        );
    }
    html.push_str("</tr></thead><tbody>");
    for (index, row) in grid.rows.iter().enumerate() {
        if index > 0 && index % ROWS_PER_BODY == 0 {
            html.push_str("</tbody><tbody>");
        }
        html.push_str("<tr>");
        let (headers, cells) = row.split_at(grid.row_headers);
        headers
            .iter()
            .for_each(|header| element(html, "<th scope=row>", &header.line, "</th> "));
        cells.iter().for_each(|each| cell(html, each));
        html.push_str("</tr>");
    }
    html.push_str("</tbody></table></div>");
}

fn cell(html: &mut String, cell: &GridCell) {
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
    for (index, span) in spans.iter().enumerate() {
        let mut wrapped = |open: &str, text: &str, close: &str| {
            html.push_str(open);
            escape(html, text, is_special);
            html.push_str(close);
        };
        match span {
            Span::Text(text) => wrapped("", text, ""),
            Span::Code(text) => wrapped("<code>", text, "</code>"),
            Span::Detail(text) => wrapped(" <small>", text, "</small>"),
            Span::Toned(status, text) => {
                html.extend(["<b class=ks-", status.name(), ">", text, "</b>"])
            }
            Span::Footnote(number) => {
                let comma = if index > 0 && matches!(spans[index - 1], Span::Footnote(_)) {
                    ","
                } else {
                    ""
                };
                html.extend(
                    [" <sup>", comma, &number.to_string(), "</sup>"]
                        .into_iter()
                        .map(|part| {
                            if comma.is_empty() {
                                part
                            } else {
                                part.trim_start()
                            }
                        }),
                );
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
    }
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

pub fn escape(html: &mut String, text: &str, is_special: impl Fn(char) -> bool) {
    // Nearly all text is lists of dtypes.
    if text
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~') && !is_special(char::from(byte)))
    {
        return html.push_str(text);
    }
    let mut copied = 0;
    for (at, c) in text
        .char_indices()
        .filter(|&(_, c)| is_special(c) || is_unprintable(c))
    {
        html.push_str(&text[copied..at]);
        copied = at + c.len_utf8();
        let _ = write!(html, "&#{};", u32::from(visible(c)));
    }
    html.push_str(&text[copied..]);
}
