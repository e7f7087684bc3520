//! Writes a row for each op, device and set of dtypes, which `import table` reads back.

use csv::Writer;

use super::document::Links;
use super::{footnotes, text};
use crate::artifact::{Function, Name, Opsets};
use crate::catalog::{Column, DtypeSet, Scope};
use crate::lookup::{Axis, compact};
use crate::matrix::{Cell, Sheet};
use crate::text::{guarded, one_note, printable};

/// A column is written only if some row has it.
const HEADINGS: [&str; 10] = [
    "op",
    "device",
    "opsets",
    "dtype",
    "status",
    "note",
    "description",
    "url",
    "category",
    "aliases",
];

/// The rows so far.
#[derive(Default)]
pub struct CsvRows(Vec<[String; HEADINGS.len()]>);

impl CsvRows {
    /// Adds the sheet of `id`, which is for `opsets` if the op has any.
    pub fn add(&mut self, id: &str, sheet: &Sheet, opsets: Option<Opsets>, scope: &Scope) {
        // A spreadsheet would make a date of a bare `7-12`.
        let opsets = opsets.map_or(String::new(), |it| it.to_string().replace('–', "-"));
        // A table has these once for an op, whatever the opset.
        let newest = Scope {
            opset: None,
            ..scope.clone()
        };
        let aliases: Vec<&str> = newest.aliases(id).into_iter().map(Name::as_str).collect();
        let space = Axis::space(&sheet.axes);
        for (column, cells) in scope.columns().iter().zip(&sheet.columns) {
            // Cells that differ only in what is not written, such as host memory, share a row.
            let joined = cells.joined(&space);
            let cells = joined.as_ref().unwrap_or(cells);
            for piece in compact(&space, cells.pieces.clone()) {
                let cell = &cells.outcomes[piece.outcome];
                self.0.push([
                    id.to_owned(),
                    device(column, scope),
                    opsets.clone(),
                    dtypes(&piece.region, &sheet.axes, scope),
                    cell.status.name().to_owned(),
                    note(cell),
                    newest.description(id).unwrap_or_default().to_owned(),
                    newest.url(id).unwrap_or_default().to_owned(),
                    newest.category(id).map_or(String::new(), Name::to_string),
                    aliases.join(", "),
                ]);
            }
        }
    }

    /// The file's text, less its last line end.
    pub fn write(&self) -> String {
        let mut used: Vec<usize> = (0..HEADINGS.len()).collect();
        used.retain(|&column| self.0.iter().any(|row| !row[column].is_empty()));
        let mut writer = Writer::from_writer(Vec::new());
        let mut written = writer.write_record(used.iter().map(|&column| HEADINGS[column]));
        for row in &self.0 {
            let cells = used.iter().map(|&column| printable(&row[column]));
            written = written.and(writer.write_record(cells.map(|it| guarded(&it).into_owned())));
        }
        written.expect("memory takes any row");
        let bytes = writer.into_inner().expect("memory takes any row");
        let text = String::from_utf8(bytes).expect("the cells are UTF-8");
        // Without this mark, Excel reads the file in an older encoding.
        let mark = if text.is_ascii() { "" } else { "\u{feff}" };
        format!("{mark}{}", text.trim_end_matches('\n'))
    }
}

fn device(column: &Column, scope: &Scope) -> String {
    match scope.builds.len() {
        1 => column.device.id.to_string(),
        _ => format!("{} ({})", column.device.id, column.release.build()),
    }
}

/// `float16, float32`, or `T: float16, float32; Tidx: int32`.
fn dtypes(region: &[DtypeSet], axes: &[Axis], scope: &Scope) -> String {
    let mut params = Vec::new();
    for (axis, &set) in axes.iter().zip(region) {
        let names: Vec<&str> = scope
            .framework
            .dtypes
            .names(set)
            .map(Name::as_str)
            .collect();
        params.push(match (axis.name, axes.len()) {
            (Function::PARAM, 1) => names.join(", "),
            (param, _) => format!("{param}: {}", names.join(", ")),
        });
    }
    params.join("; ")
}

fn note(cell: &Cell) -> String {
    let remarks = cell.remarks.iter();
    let sentences = remarks.map(|remark| text::plain(&footnotes::sentence(remark, &Links::NONE)));
    one_note(sentences).unwrap_or_default()
}
