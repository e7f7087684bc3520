//! Any table of ops, as CSV, TSV or Markdown: a column for each device, or a row for each result.

mod account;
mod delimited;
mod details;
mod dtypes;
mod entry;
mod layout;
mod markdown;
mod marks;
mod opsets;
mod raw;
mod roles;
mod rows;
mod support;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

pub use self::layout::Hints;
use self::layout::Layout;
pub use self::marks::OwnMark;
use self::raw::{RawFile, RawTable};
pub use self::roles::ColumnRole;
use self::rows::{BadCell, Observed, RowReader};
pub use self::support::Vocabulary;
use super::ledger::Ledger;
use crate::artifact::Source;
use crate::diagnostic::{Diagnostic, Report, Result, Severity, SourceFile};
use crate::files;
use crate::sources::exported::Exported;

/// Past so many, the rest of a table is not looked at.
const MAX_ERRORS: usize = 20;
const WORKBOOKS: [&str; 5] = ["xlsx", "xls", "xlsm", "ods", "numbers"];

/// Reads tables one after another into one artifact.
pub struct TableImport<'o> {
    hints: Hints<'o>,
    ledger: Ledger,
    /// Errors too.
    remarks: Vec<Diagnostic>,
    /// Of every table so far, for a `--column` that is about none of them.
    headings: Vec<(usize, String)>,
}

/// Reads the files as one table.
pub fn import(paths: &[PathBuf], hints: Hints, source: Source) -> Result<Exported, Report> {
    let mut import = TableImport::new(hints);
    for path in paths {
        if WORKBOOKS.contains(&extension(path).as_str()) {
            let problem = Diagnostic::io("read", path, &"it is a workbook");
            return Err(problem.help("save the sheet as CSV in UTF-8").into());
        }
        import.add(SourceFile {
            path: &path.display().to_string(),
            text: &files::read(path)?,
        });
    }
    import.finish(source)
}

fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

impl<'o> TableImport<'o> {
    /// One that has read nothing yet.
    pub fn new(hints: Hints<'o>) -> Self {
        Self {
            hints,
            ledger: Ledger::default(),
            remarks: Vec::new(),
            headings: Vec::new(),
        }
    }

    /// Reads the tables of one file. Its problems are kept for the end.
    pub fn add(&mut self, file: SourceFile) {
        let text = &file.text.replace("\r\n", "\n").replace('\r', "\n");
        let file = SourceFile { text, ..file };
        match find_tables(file) {
            Ok(RawFile {
                tables,
                legends,
                mut left_out,
            }) => {
                let skipped = legends.iter().map(|it| account::skipped(file, it));
                self.remarks.extend(skipped);
                for table in &tables {
                    self.add_table(file, table);
                    let linked = table.header.cells.iter().filter(|it| it.markup.is_some());
                    left_out.extend(linked.map(|heading| heading.span.clone()));
                }
                self.remarks.extend(account::left_out(file, left_out));
            }
            Err(problem) => self.remarks.push(problem),
        }
    }

    fn add_table(&mut self, file: SourceFile, table: &RawTable) {
        let columns = 0..table.header.width().max(1);
        let headings = columns.map(|column| (column, table.heading(column).to_owned()));
        self.headings.extend(headings);
        let layout = match Layout::new(file, table, self.hints) {
            Ok(layout) => layout,
            Err(problem) => return self.remarks.push(problem),
        };
        let mut reader = RowReader {
            table,
            layout: &layout,
            hints: self.hints,
            ledger: &mut self.ledger,
            observed: Observed::default(),
        };
        let errors = read_rows(&mut reader, file);
        let observed = &reader.observed;
        self.remarks
            .push(account::columns(file, table, &layout, observed));
        self.remarks.extend(account::surprises(&layout, observed));
        self.remarks.extend(errors);
    }

    /// The artifact, or every problem.
    pub fn finish(mut self, source: Source) -> Result<Exported, Report> {
        for given in self.hints.columns {
            let mut headings = self.headings.iter();
            if !headings.any(|(column, heading)| given.is_about(heading, *column)) {
                let typed = &given.heading;
                let problem = Diagnostic::error(format!("no column has the heading `{typed}`"));
                let known = self.headings.iter().map(|(_, heading)| heading.as_str());
                self.remarks.push(problem.suggest(typed, known));
            }
        }
        // The errors come last, where they are seen.
        self.remarks.sort_by_key(is_error);
        if self.remarks.iter().any(is_error) {
            return Err(Report(self.remarks));
        }
        Ok(Exported {
            artifact: self.ledger.into_artifact(source)?,
            remarks: self.remarks,
        })
    }
}

fn is_error(remark: &Diagnostic) -> bool {
    remark.severity == Severity::Error
}

fn find_tables(file: SourceFile) -> Result<RawFile> {
    let is_markdown = match extension(Path::new(file.path)).as_str() {
        "md" | "markdown" | "mdx" => true,
        "csv" | "tsv" => false,
        _ => file.text.contains("|--") || file.text.contains("--|") || file.text.contains("-- |"),
    };
    let mut found = if is_markdown {
        markdown::read(file)?
    } else {
        delimited::read(file)?
    };
    for RawTable { header, rows, .. } in &mut found.tables {
        // Files that were joined have it again.
        rows.retain(|row| !row.repeats(header));
    }
    found.tables.retain(|table| !table.rows.is_empty());
    if found.tables.is_empty() {
        let problem = Diagnostic::error(format!("`{}` has no table with rows", file.path));
        return Err(
            problem.help("it needs a header, such as `Op, CPU, GPU`, and a row for each op")
        );
    }
    Ok(found)
}

/// The errors. A column that is misread would have one in every row, so it gets only a few.
fn read_rows<'a>(reader: &mut RowReader<'a>, file: SourceFile) -> Vec<Diagnostic> {
    const MAX_IN_COLUMN: usize = 3;
    let table = reader.table;
    let mut errors = Vec::new();
    let mut told = FxHashSet::default();
    let mut in_column = vec![0; reader.layout.purposes.len()];
    for row in &table.rows {
        let Err(BadCell { column, problem }) = reader.read(row) else {
            continue;
        };
        if in_column[column] < MAX_IN_COLUMN && told.insert((column, problem.message.clone())) {
            in_column[column] += 1;
            errors.push(table.blame(file, row, column, problem));
        }
        if errors.len() == MAX_ERRORS {
            break;
        }
    }
    errors
}
