//! Reads CSV and TSV as spreadsheets save them.

use csv::{ReaderBuilder, StringRecord};

use super::marks::status_of;
use super::raw::{RawCell, RawFile, RawRow, RawTable, tidy};
use super::roles::{Role, has_op_heading};
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::text::unguarded;

/// Where they do equally well, the later is taken: it is less likely to be within a cell.
const DELIMITERS: [u8; 3] = *b",;\t";
/// The header is among so many rows at the top.
const TOP_ROWS: usize = 30;

/// The one table of a file whose lines end in line feeds.
pub fn read(file: SourceFile) -> Result<RawFile> {
    let delimiters = DELIMITERS.into_iter();
    let delimiter = delimiters.max_by_key(|&delimiter| fitness(file, delimiter));
    let mut rows = rows(file, delimiter.unwrap_or(b','), usize::MAX);
    for row in &rows {
        require_closed_quotes(file, row)?;
    }
    let Some(at) = header_among(&rows[..rows.len().min(TOP_ROWS)]) else {
        return Ok(RawFile::default());
    };
    let left_out = rows.drain(..at).map(|title| title.span).collect();
    let table = RawTable {
        header: rows.remove(0),
        rows,
        section: None,
    };
    Ok(RawFile {
        tables: vec![table],
        legends: Vec::new(),
        left_out,
    })
}

/// How well a delimiter splits the top of the file. Earlier fields count first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fitness {
    finds_op_heading: bool,
    rows_split: usize,
}

fn fitness(file: SourceFile, delimiter: u8) -> Fitness {
    let mut top = rows(file, delimiter, TOP_ROWS);
    top.retain(|row| row.width() > 1);
    Fitness {
        finds_op_heading: top.iter().any(has_op_heading),
        rows_split: top.len(),
    }
}

/// The likeliest of the rows down to the first with a status. A title is narrower than most rows.
fn header_among(top: &[RawRow]) -> Option<usize> {
    let mut widths: Vec<usize> = top.iter().map(RawRow::width).collect();
    widths.sort_unstable();
    let usual = *widths.get(widths.len() / 2)?;
    let data = top.iter().position(has_mark).unwrap_or(top.len());
    let candidates = top.iter().enumerate().take(data.max(1));
    let (at, _) = candidates.min_by_key(|(_, row)| Unlikeliness {
        is_one_cell: row.width() < usual.min(2),
        lacks_usual_heading: !row
            .cells
            .iter()
            .any(|cell| Role::called(&cell.text) == Some(Role::Op)),
        is_narrow: row.width() < usual,
        lacks_op_heading: !has_op_heading(row),
    })?;
    Some(at)
}

/// What speaks against a row as the header. Earlier fields count first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeliness {
    is_one_cell: bool,
    lacks_usual_heading: bool,
    is_narrow: bool,
    /// Even a phrase such as `Our ops`, which a title may have too.
    lacks_op_heading: bool,
}

/// Whether it has a yes or a no that cannot be a heading, as `Supported` can.
fn has_mark(row: &RawRow) -> bool {
    let mut texts = row.cells.iter().skip(1).map(|cell| &cell.text);
    texts.any(|text| {
        let is_word = text.contains(|c: char| !c.is_numeric() && c != '-');
        is_word && status_of(text, &[]).is_some() && Role::of_heading(text).is_none()
    })
}

/// The reader takes all the rows below such a quote for one cell.
fn require_closed_quotes(file: SourceFile, row: &RawRow) -> Result<()> {
    let written = &file.text[row.span.clone()];
    if !written.trim_end().contains('\n') || written.matches('"').count().is_multiple_of(2) {
        return Ok(());
    }
    let problem = Diagnostic::error(format!("row {}: a quote is never closed", row.number));
    Err(problem
        .at(file.locate(row.span.clone()))
        .help("close it, or save the sheet again; within quotes, a quote is written twice"))
}

/// Up to `limit` rows that are not empty.
fn rows(file: SourceFile, delimiter: u8, limit: usize) -> Vec<RawRow> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true);
    let mut reader = builder
        .delimiter(delimiter)
        .from_reader(file.text.as_bytes());
    let mut record = StringRecord::new();
    let mut rows = Vec::new();
    let (mut number, mut start) = (0, 0);
    while rows.len() < limit && reader.read_record(&mut record).expect("the text is UTF-8") {
        let end = reader.position().byte() as usize;
        let written = file.text[start..end].trim_start_matches('\n');
        let empty_lines = end - start - written.len();
        number += empty_lines + 1;
        let row = row(&record, number, written, end - written.len());
        // Text that was copied from a chat or a page may still have its code fence.
        let is_row = !row.cells.is_empty() && !written.starts_with("```");
        rows.extend(is_row.then_some(row));
        start = end;
    }
    rows
}

/// `written` is the record as the file has it, from the byte `start` on.
fn row(record: &StringRecord, number: usize, written: &str, start: usize) -> RawRow {
    let mut cells = Vec::new();
    let mut searched = 0;
    for (column, field) in record.iter().enumerate() {
        let text = tidy(unguarded(field.trim()));
        if text.is_empty() {
            continue;
        }
        // Up to its first quote, which the file has twice, the field is there as it is.
        let plain = field.trim().split('"').next().unwrap_or_default();
        let at = searched + written[searched..].find(plain).unwrap_or(0);
        if written[at..].starts_with(plain) {
            searched = at + plain.len();
        }
        cells.push(RawCell {
            column,
            text,
            span: start + at..start + searched,
            markup: None,
        });
    }
    RawRow {
        number,
        span: start..start + written.len(),
        cells,
    }
}
