//! Writes a grid as an HTML table that fits mdBook's column of text, a sheet of paper and a phone.

use std::fmt::Write;

use serde_json::Value;

use super::document::{Grid, GridCell, GridKind, Span};
use super::json_line::to_line;
use super::markup::HtmlText;
use super::text::plain;

/// The browser skips the bodies of an overview that are out of view, which keeps filtering quick.
const ROWS_PER_BODY: usize = 25;

/// About how many characters fit across a sheet of A4, and how many each kind of column takes.
const PAGE_WIDTH: usize = 84;
const STATUS_WIDTH: usize = 12;
const SYMBOL_WIDTH: usize = 4;
const PADDING: usize = 3;

struct HtmlGrid<'g, 'a> {
    grid: &'g Grid<'a>,
    /// Each column's name, which a phone shows in every cell since it has no room for columns.
    names: Vec<String>,
    /// Whether the params share one column, because each with its own would be too wide.
    stacks_keys: bool,
}

/// The table, in a box that scrolls if all else fails, and so can be reached by keyboard.
pub fn write(out: &mut HtmlText, grid: &Grid) {
    let table = HtmlGrid {
        grid,
        names: column_names(grid),
        stacks_keys: is_too_wide(grid),
    };
    table.open(out);
    out.element("<caption>", &grid.caption, "</caption> ");
    table.head(out);
    out.push("<tbody>");
    for (index, row) in grid.rows.iter().enumerate() {
        if index > 0 && index % ROWS_PER_BODY == 0 {
            out.push("</tbody><tbody>");
        }
        table.row(out, row);
    }
    out.push("</tbody></table></div>");
}

/// Each heading's first words. Where two have the same, as the builds of a device do, its next too.
fn column_names(grid: &Grid) -> Vec<String> {
    let names = grid.head.iter().map(|heading| {
        let namesakes = grid.head.iter().filter(|it| it.first() == heading.first());
        plain(&heading[..heading.len().min(namesakes.count().min(2))])
    });
    names.collect()
}

fn is_too_wide(grid: &Grid) -> bool {
    if grid.row_headers < 2 {
        return false;
    }
    let each = if grid.is_compact() {
        SYMBOL_WIDTH
    } else {
        STATUS_WIDTH
    };
    let mut width = (grid.head.len() - grid.row_headers) * each;
    for column in 0..grid.row_headers {
        let lines = grid.rows.iter().map(|row| &row[column].line);
        let spans = lines.chain([&grid.head[column]]).flatten();
        width += spans.map(longest_word).max().unwrap_or_default() + PADDING;
    }
    width > PAGE_WIDTH
}

fn longest_word(span: &Span) -> usize {
    let words = match span {
        Span::Text(words) | Span::Code(words) => words,
        Span::Family(name) => *name,
        Span::Detail(inner) => return inner.iter().map(longest_word).max().unwrap_or_default(),
        _ => "",
    };
    words.split(' ').map(str::len).max().unwrap_or_default()
}

impl HtmlGrid<'_, '_> {
    fn open(&self, out: &mut HtmlText) {
        let compact = if self.grid.is_compact() {
            " ks-compact"
        } else {
            ""
        };
        let _ = match &self.grid.kind {
            GridKind::Support => write!(
                out.html,
                "<div class=ks-box tabindex=0><table class='ks-grid{compact}'>"
            ),
            GridKind::Prose => write!(
                out.html,
                "<div class=ks-box tabindex=0><table class=ks-prose>"
            ),
            GridKind::Overview(data) => {
                let class = format!("{}devices", out.footnote_prefix);
                self.name_devices(out, &class);
                filter_data(out, data);
                let columns = self.grid.head.len() - 1;
                write!(
                    out.html,
                    "<div class='ks-box ks-overview' tabindex=0>\
                     <table class='ks-grid {class}{compact}' style=--c:{columns}>"
                )
            }
        };
    }

    /// An overview has too many cells for each to carry the name of its device.
    fn name_devices(&self, out: &mut HtmlText, class: &str) {
        out.push("<style>");
        for (column, name) in self.names.iter().enumerate().skip(1) {
            let _ = write!(out.html, ".{class} td:nth-of-type({column}){{--name:'");
            for c in name.chars() {
                match c {
                    ' ' | '0'..='9' | 'A'..='Z' | 'a'..='z' => out.html.push(c),
                    _ => drop(write!(out.html, "\\{:x} ", u32::from(c))),
                }
            }
            out.push("'}");
        }
        out.push("</style>");
    }

    fn head(&self, out: &mut HtmlText) {
        out.push("<thead><tr>");
        let (keys, columns) = self.grid.head.split_at(self.grid.row_headers);
        if self.stacks_keys {
            out.push("<th scope=col class=ks-key>");
            keys.iter()
                .for_each(|heading| out.element("<div>", heading, "</div> "));
            out.push("</th> ");
        } else {
            for heading in keys {
                out.element("<th scope=col class=ks-key>", heading, "</th> ");
            }
        }
        for heading in columns {
            out.element("<th scope=col>", heading, "</th> ");
        }
        out.push("</tr></thead>");
    }

    fn row(&self, out: &mut HtmlText, row: &[GridCell]) {
        if row.len() < self.names.len() {
            let open = format!("<tr class=ks-group><td colspan={}>", self.names.len());
            return out.element(&open, &row[0].line, "</td></tr> ");
        }
        out.push("<tr>");
        let keys = self.grid.row_headers;
        out.push(if self.stacks_keys {
            "<th scope=row>"
        } else {
            ""
        });
        for (key, name) in row[..keys].iter().zip(&self.names) {
            if self.stacks_keys {
                out.element("<div>", &[Span::Code(name.into())], ": ");
                out.element("", &key.line, "</div> ");
                continue;
            }
            out.push("<th scope=row");
            if keys > 1 {
                out.attribute("data-name", name);
            }
            out.element(">", &key.line, "</th> ");
        }
        out.push(if self.stacks_keys { "</th> " } else { "" });
        for (cell, name) in row.iter().zip(&self.names).skip(keys) {
            self.data_cell(out, cell, name);
        }
        out.push("</tr>");
    }

    fn data_cell(&self, out: &mut HtmlText, cell: &GridCell, name: &str) {
        out.push("<td");
        match cell.tone {
            Some(status) if cell.is_partial => {
                out.html.extend([" class='ks-", status.name(), " ks-some'"])
            }
            Some(status) => out.html.extend([" class=ks-", status.name()]),
            None => {}
        }
        if !matches!(self.grid.kind, GridKind::Overview(_)) {
            out.attribute("data-name", name);
        }
        let Some(symbol) = cell.symbol else {
            return out.element(">", &cell.line, "</td> ");
        };
        // The words stay, for those who cannot see the symbol.
        let mut words = cell.line.clone();
        words.retain(|span| !matches!(span, Span::Footnote(_)));
        if let Some(Span::Text(label)) = words.first_mut() {
            *label = label
                .split_once(' ')
                .unwrap_or_default()
                .1
                .to_owned()
                .into();
        }
        out.html.extend([">", symbol]);
        out.element("<span class=ks-unseen> ", &words, "</span>");
        out.element("", &cell.markers(), "</td> ");
    }
}

/// The data that an overview's script filters by.
fn filter_data(out: &mut HtmlText, data: &Value) {
    // These occur only inside strings, and a later preprocessor would act on the second.
    let json = to_line(data)
        .replace('<', "\\u003c")
        .replace("{{", "\\u007b\\u007b");
    out.html
        .extend(["<script type=application/json>", &json, "</script>"]);
}
