//! A table as text in rows and columns, whatever kind of file it was in.

use std::ops::Range;

use crate::artifact::Name;
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::text::is_invisible;

/// What was found in one file.
#[derive(Default)]
pub struct RawFile {
    pub tables: Vec<RawTable>,
    /// The tables that are about something else than ops.
    pub legends: Vec<RawTable>,
    /// The bytes of each piece of text that is in none of them.
    pub left_out: Vec<Range<usize>>,
}

/// A header, and the rows below it that are not empty.
pub struct RawTable {
    pub header: RawRow,
    pub rows: Vec<RawRow>,
    /// The heading that it stands under, if its file has several tables.
    pub section: Option<Name>,
}

/// The cells of a row that are not empty, from left to right.
#[derive(Default)]
pub struct RawRow {
    /// As a spreadsheet or an editor counts it.
    pub number: usize,
    pub span: Range<usize>,
    pub cells: Vec<RawCell>,
}

/// A cell that has something in it.
pub struct RawCell {
    /// From 0.
    pub column: usize,
    /// On one line, and without markup.
    pub text: Name,
    pub span: Range<usize>,
    /// Most cells have none.
    pub markup: Option<Box<CellMarkup>>,
}

/// What Markdown has in a cell besides its text.
#[derive(Default)]
pub struct CellMarkup {
    pub urls: Vec<String>,
    pub footnotes: Vec<String>,
    /// The text with each link's address after the link.
    pub with_urls: String,
}

impl RawTable {
    /// The heading of a column, which may be empty.
    pub fn heading(&self, column: usize) -> &str {
        self.header.text(column)
    }

    /// The cells of a column that are not empty.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &RawCell> {
        self.rows.iter().filter_map(move |row| row.cell(column))
    }

    /// Says in which row and column `problem` is.
    pub fn blame(
        &self,
        file: SourceFile,
        row: &RawRow,
        column: usize,
        problem: Diagnostic,
    ) -> Diagnostic {
        let place = match self.heading(column) {
            "" => format!("row {}, column {}", row.number, column + 1),
            heading => format!("row {}, column {} (`{heading}`)", row.number, column + 1),
        };
        let span = row.cell(column).map_or(&row.span, |cell| &cell.span);
        problem.prefixed(&place).at(file.locate(span.clone()))
    }
}

impl RawRow {
    /// `None` if it is empty.
    pub fn cell(&self, column: usize) -> Option<&RawCell> {
        let found = self.cells.binary_search_by_key(&column, |cell| cell.column);
        found.ok().map(|index| &self.cells[index])
    }

    /// The text in a column.
    pub fn text(&self, column: usize) -> &str {
        self.cell(column).map_or("", |cell| &cell.text)
    }

    /// How many columns it reaches.
    pub fn width(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.column + 1)
    }

    /// Whether it has the same text in the same columns.
    pub fn repeats(&self, other: &Self) -> bool {
        let mut pairs = self.cells.iter().zip(&other.cells);
        self.cells.len() == other.cells.len()
            && pairs.all(|(own, twin)| own.column == twin.column && own.text == twin.text)
    }
}

impl RawCell {
    /// The addresses of its links.
    pub fn urls(&self) -> &[String] {
        self.markup.as_ref().map_or(&[], |markup| &markup.urls)
    }

    /// The texts of the footnotes that it refers to.
    pub fn footnotes(&self) -> &[String] {
        self.markup.as_ref().map_or(&[], |markup| &markup.footnotes)
    }

    /// All that it holds, as plain text.
    pub fn prose(&self) -> String {
        let Some(markup) = &self.markup else {
            return self.text.to_string();
        };
        let mut prose = tidy(&markup.with_urls).to_string();
        for footnote in &markup.footnotes {
            prose.extend([" (", footnote, ")"]);
        }
        prose
    }
}

/// `text` with single spaces, with semicolons for its line breaks, and with nothing unseen at its ends.
pub fn tidy(text: &str) -> Name {
    let text = text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
    let mut tidy = String::with_capacity(text.len());
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        if !tidy.is_empty() && !tidy.ends_with([',', ';', '.', ':']) {
            tidy.push(';');
        }
        for word in line.split_whitespace() {
            tidy.extend([if tidy.is_empty() { "" } else { " " }, word]);
        }
    }
    tidy.into()
}
