//! Writes a document for a terminal.

use anstyle::{AnsiColor, Style};
use comfy_table::{Attribute, Color, ContentArrangement, LineStyle, Table, presets};

use super::document::{Block, Document, Grid, GridKind, Span};
use super::words::superscript;
use crate::artifact::Status;
use crate::text::printable;

/// The width of a table that goes to a pipe or a file.
const DEFAULT_WIDTH: u16 = 100;

pub fn write(document: &Document) -> String {
    let mut lines: Vec<String> = Vec::new();
    for block in &document.blocks {
        match block {
            Block::Paragraph(spans) | Block::Aside(spans) => {
                lines.push(line(spans, true).trim_end().to_owned())
            }
            Block::Footnotes(notes) => {
                lines.extend(notes.iter().zip(1..).map(|(spans, number)| {
                    format!("{} {}", superscript(number), line(spans, true))
                }))
            }
            Block::Grid(grid) => lines.extend(
                (!lines.is_empty())
                    .then(String::new)
                    .into_iter()
                    .chain([line(&grid.caption, true), table(grid)]),
            ),
        }
    }
    lines.join("\n")
}

fn table(grid: &Grid) -> String {
    let mut table = Table::new();
    let ruled = presets::UTF8_FULL
        .with_rounded_corners()
        .with_solid_inner_borders();
    let style = if matches!(grid.kind, GridKind::Overview(_)) {
        ruled.row_separator(LineStyle::none())
    } else {
        ruled
    };
    table
        .load_style(style)
        .set_content_arrangement(ContentArrangement::Dynamic);
    table
        .set_width(table.width().unwrap_or(DEFAULT_WIDTH))
        .enforce_styling();
    table.set_header(grid.head.iter().map(|spans| {
        comfy_table::Cell::new(cell_text(spans, grid)).add_attribute(Attribute::Bold)
    }));
    for row in &grid.rows {
        table.add_row(row.iter().map(|cell| {
            let plain = comfy_table::Cell::new(cell_text(&cell.line, grid));
            match cell.tone.and_then(colour) {
                Some(colour) => plain.fg(Color::AnsiValue(colour as u8)),
                None => plain,
            }
        }));
    }
    if matches!(grid.kind, GridKind::Support) {
        // Only the lists of dtypes should wrap.
        table
            .column_iter_mut()
            .skip(grid.row_headers)
            .for_each(|column| {
                _ = column.set_constraint(comfy_table::ColumnConstraint::ContentWidth)
            });
    }
    table.to_string()
}

fn cell_text(spans: &[Span], grid: &Grid) -> String {
    let stacks = matches!(grid.kind, GridKind::Support);
    let part = |span: &Span| match span {
        Span::Detail(text) if stacks => format!("\n{}", printable(text)),
        other => line(std::slice::from_ref(other), false),
    };
    spans.iter().map(part).collect()
}

fn colour(status: Status) -> Option<AnsiColor> {
    match status {
        Status::Yes => Some(AnsiColor::Green),
        Status::Host | Status::Conditional => Some(AnsiColor::Yellow),
        Status::Generic | Status::Indirect => Some(AnsiColor::Cyan),
        Status::Refused => Some(AnsiColor::Red),
        Status::Unknown | Status::No => None,
    }
}

/// Styles would upset a table's widths, so its cells go without.
pub fn line(spans: &[Span], styled: bool) -> String {
    let paint = |style: Style, text: &str| {
        if styled {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    };
    let part = |span: &Span| match span {
        Span::Text(text) => printable(text).into_owned(),
        Span::Code(text) => paint(Style::new().bold(), &printable(text)),
        Span::Toned(status, text) => {
            paint(Style::new().fg_color(colour(*status).map(Into::into)), text)
        }
        Span::Detail(text) => format!(" ({})", printable(text)),
        Span::Footnote(number) => format!(" {}", superscript(*number)),
        Span::Link(href, inner) if href.contains("://") => {
            format!("{} <{}>", line(inner, styled), printable(href))
        }
        Span::Strong(inner) => paint(Style::new().bold(), &line(inner, false)),
        Span::Link(_, inner) | Span::Emphasis(inner) => line(inner, styled),
        Span::Break => "\n".into(),
    };
    spans.iter().map(part).collect()
}
