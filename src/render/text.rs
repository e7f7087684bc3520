//! Writes a document for a terminal.

use anstyle::{AnsiColor, Style};
use comfy_table::{
    Attribute, Cell, Color, ColumnConstraint, ContentArrangement, LineStyle, Table, presets,
};

use super::document::{Block, Document, Grid, GridCell, GridKind, Span};
use super::note::is_external;
use super::words::superscript;
use crate::artifact::Status;
use crate::text::printable;

/// The width of a table that goes to a pipe or a file.
const DEFAULT_WIDTH: u16 = 100;
const BOLD: Style = Style::new().bold();

/// The document, with colours.
pub fn write(document: &Document) -> String {
    let mut lines = Vec::new();
    for block in &document.blocks {
        match block {
            Block::Paragraph(spans) | Block::Aside(spans) => {
                lines.push(styled(spans).trim_end().to_owned());
            }
            Block::Footnotes(notes) => {
                for (number, note) in (1..).zip(notes) {
                    lines.push(format!("{} {}", superscript(number), styled(note)));
                }
            }
            Block::Grid(grid) => {
                if !lines.is_empty() {
                    lines.push(String::new());
                }
                lines.push(styled(&grid.caption));
                lines.push(table(grid));
            }
        }
    }
    lines.join("\n")
}

/// The spans' text, without colours.
pub fn plain(spans: &[Span]) -> String {
    spans.iter().map(plain_span).collect()
}

fn plain_span(span: &Span) -> String {
    match span {
        Span::Text(text) | Span::Code(text) => printable(text).into_owned(),
        Span::Toned(_, text) | Span::Family(text) => (*text).to_owned(),
        Span::Detail(inner) => format!(" ({})", plain(inner)),
        Span::Footnote(number) => format!(" {}", superscript(*number)),
        Span::Link(href, inner) => with_address(plain(inner), href),
        Span::Strong(inner) | Span::Emphasis(inner) => plain(inner),
        Span::Break => "\n".into(),
    }
}

fn styled(spans: &[Span]) -> String {
    spans.iter().map(styled_span).collect()
}

fn styled_span(span: &Span) -> String {
    match span {
        Span::Code(_) | Span::Strong(_) | Span::Family(_) => paint(BOLD, &plain_span(span)),
        Span::Toned(status, text) => {
            let style = Style::new().fg_color(colour(*status).map(Into::into));
            paint(style, text)
        }
        Span::Link(href, inner) => with_address(styled(inner), href),
        Span::Emphasis(inner) => styled(inner),
        _ => plain_span(span),
    }
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

/// A link's text, and its address if that is of use outside the book.
fn with_address(text: String, href: &str) -> String {
    if is_external(href) && text != href {
        format!("{text} <{}>", printable(href))
    } else {
        text
    }
}

fn table(grid: &Grid) -> String {
    let mut table = empty_table(grid);
    let headings = grid.head.iter().map(|spans| cell_text(spans, &grid.kind));
    table.set_header(headings.map(|text| Cell::new(text).add_attribute(Attribute::Bold)));
    for row in &grid.rows {
        table.add_row(row.iter().map(|cell| coloured_cell(cell, &grid.kind)));
    }
    if matches!(grid.kind, GridKind::Support) || grid.is_compact() {
        // Only the lists of dtypes should wrap.
        for column in table.column_iter_mut().skip(grid.row_headers) {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    table.to_string()
}

fn empty_table(grid: &Grid) -> Table {
    let mut style = presets::UTF8_FULL
        .with_rounded_corners()
        .with_solid_inner_borders();
    if grid.is_compact() {
        style = style.row_separator(LineStyle::none());
    }
    let mut table = Table::new();
    let width = table.width().unwrap_or(DEFAULT_WIDTH);
    table
        .load_style(style)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width)
        .enforce_styling();
    table
}

fn coloured_cell(cell: &GridCell, kind: &GridKind) -> Cell {
    let uncoloured = Cell::new(match cell.symbol {
        Some(symbol) => symbol.to_owned() + &plain(&cell.markers()),
        None => cell_text(&cell.line, kind),
    });
    match cell.tone.and_then(colour) {
        Some(colour) => uncoloured.fg(Color::AnsiValue(colour as u8)),
        None => uncoloured,
    }
}

/// Plain, since colours within a cell would upset the table's widths.
fn cell_text(spans: &[Span], kind: &GridKind) -> String {
    let mut text = String::new();
    for span in spans {
        match (span, kind) {
            (Span::Detail(inner), GridKind::Support | GridKind::Overview(_)) => {
                text.extend(["\n", &plain(inner)]);
            }
            // A thousand addresses would bury the table.
            (Span::Link(_, inner), GridKind::Overview(_)) => text.push_str(&plain(inner)),
            _ => text.push_str(&plain_span(span)),
        }
    }
    text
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
