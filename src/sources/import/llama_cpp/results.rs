//! Reads one file of test results as a stream, and keeps only what differs between its rows.

use std::fs::File;
use std::io::{Read, Take};
use std::path::Path;
use std::sync::LazyLock;

use csv::{ByteRecord, Reader, ReaderBuilder};
use indexmap::IndexSet;
use memchr::memmem::Finder;
use rustc_hash::FxBuildHasher;

use crate::artifact::{Map, Name};
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::text::counted;

/// Help for a file that is something else.
pub const HOW_TO_MAKE: &str = "`test-backend-ops support --output csv` prints such a file";

const MAX_ROW_BYTES: u64 = 1 << 20;
const BUFFER_BYTES: usize = 1 << 16;
/// A backend may log a few lines before the header.
const MAX_ROWS_ABOVE_HEADER: usize = 100;
/// What stands in `op_name` when a test could not even be set up.
const NOT_OPS: [&[u8]; 3] = [b"", b"CONTEXT_ERROR", b"BUILD_ERROR"];
/// Between the parts of a row's key. It is in no UTF-8 text.
const SEPARATOR: u8 = 0xff;

static TYPE: LazyLock<Finder> = LazyLock::new(|| Finder::new("type"));

/// What one file says.
pub struct FileResults {
    pub groups: Vec<TestGroup>,
    pub cases: usize,
    pub remarks: Vec<Diagnostic>,
}

/// The test cases that differ only in shapes and options.
pub struct TestGroup {
    pub backend: Name,
    pub op: Name,
    pub types: Map<Name>,
    pub is_supported: bool,
}

/// Where the columns are.
struct ResultColumns {
    count: usize,
    op: usize,
    params: usize,
    mode: usize,
    card: usize,
    backend: Option<usize>,
    supported: Option<usize>,
    message: Option<usize>,
}

/// Rows that deserve a word.
#[derive(Default)]
struct OddRows {
    count: usize,
    first_line: usize,
}

struct ResultReader<'p> {
    path: &'p Path,
    csv: Reader<Take<File>>,
    row: ByteRecord,
    /// Of each group, its verdict, backend, op and dtypes as bytes.
    keys: IndexSet<Vec<u8>, FxBuildHasher>,
    key: Vec<u8>,
    cases: usize,
    skipped: OddRows,
    contradictory: OddRows,
}

/// Fails at a row that is damaged.
pub fn read(path: &Path) -> Result<FileResults> {
    let file = File::open(path).map_err(|error| Diagnostic::io("read", path, &error))?;
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true);
    let mut reader = ResultReader {
        path,
        csv: builder
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(file.take(0)),
        row: ByteRecord::new(),
        keys: IndexSet::default(),
        key: Vec::new(),
        cases: 0,
        skipped: OddRows::default(),
        contradictory: OddRows::default(),
    };
    let columns = reader.read_header()?;
    while reader.next_row()? {
        reader.take_row(&columns)?;
    }
    Ok(reader.finish())
}

impl ResultReader<'_> {
    fn next_row(&mut self) -> Result<bool> {
        self.csv.get_mut().set_limit(MAX_ROW_BYTES);
        let has_row = self.csv.read_byte_record(&mut self.row);
        if self.csv.get_ref().limit() == 0 {
            return Err(self.blame("this row is longer than the limit of 1 MiB"));
        }
        has_row.map_err(|error| Diagnostic::io("read", self.path, &error))
    }

    fn read_header(&mut self) -> Result<ResultColumns> {
        while self.skipped.count < MAX_ROWS_ABOVE_HEADER && self.next_row()? {
            match ResultColumns::of(&self.row) {
                Some(columns) => return Ok(columns),
                None => self.skipped.add(&self.row),
            }
        }
        let reason = "it has no header with `backend_name`, `op_name`, `op_params`, `test_mode` \
                      and `supported`, in UTF-8 and with commas between them";
        Err(Diagnostic::io("read", self.path, &reason).help(HOW_TO_MAKE))
    }

    fn take_row(&mut self, columns: &ResultColumns) -> Result<()> {
        let row = &self.row;
        if row.len() != columns.count && self.is_cut_or_stretched(columns) {
            let (found, wanted) = (counted(row.len(), "cell"), columns.count);
            return Err(self.blame(&format!("this row has {found}, and the header {wanted}")));
        }
        let (mode, op) = (field(row, columns.mode), field(row, columns.op));
        if !mode.eq_ignore_ascii_case(b"support") || NOT_OPS.contains(&op) {
            self.skipped.add(row);
            return Ok(());
        }
        let [by_message, by_flag] =
            [columns.message, columns.supported].map(|column| verdict(field(row, column?)));
        // Their own table goes by the message.
        let Some(is_supported) = by_message.or(by_flag) else {
            return Err(self.blame("the column `supported` is neither 1 nor 0 in this row"));
        };
        if by_flag == Some(!is_supported) {
            self.contradictory.add(row);
        }
        let backend = columns.backend.map(|column| field(row, column));
        let backend = backend.filter(|name| !name.is_empty());
        let backend = backend.unwrap_or(field(row, columns.card));
        if backend.is_empty() {
            return Err(self.blame("the column `backend_name` is empty in this row"));
        }

        self.key.clear();
        self.key.push(is_supported.into());
        for part in [backend, op]
            .into_iter()
            .chain(dtypes_in(field(row, columns.params)))
        {
            self.key.push(SEPARATOR);
            self.key.extend_from_slice(part);
        }
        if !self.keys.contains(&self.key) {
            self.keys.insert(self.key.clone());
        }
        self.cases += 1;
        Ok(())
    }

    /// Whether a row of the wrong length was meant as a result, and is no line of a log.
    fn is_cut_or_stretched(&self, columns: &ResultColumns) -> bool {
        let op = field(&self.row, columns.op);
        let looks_like_op = op.first().is_some_and(u8::is_ascii_uppercase) && !op.contains(&b' ');
        looks_like_op
            || self
                .row
                .iter()
                .any(|cell| cell.eq_ignore_ascii_case(b"support"))
    }

    fn blame(&self, message: &str) -> Diagnostic {
        Diagnostic::error(message)
            .at(self.place(line_of(&self.row)))
            .help(HOW_TO_MAKE)
    }

    fn place(&self, line: usize) -> Location {
        Location::line_of(&self.path.display().to_string(), line)
    }

    fn finish(self) -> FileResults {
        let mut remarks = Vec::new();
        for (rows, what) in [
            (&self.skipped, "without a `support` test of an op, left out"),
            (
                &self.contradictory,
                "in which `supported` contradicts `error_message`, read by the latter",
            ),
        ] {
            if rows.count > 0 {
                let message = format!("{} {what}; the first is here", counted(rows.count, "row"));
                let remark = Diagnostic::new(Severity::Warning, message);
                remarks.push(remark.at(self.place(rows.first_line)));
            }
        }
        FileResults {
            groups: self.keys.iter().map(|key| TestGroup::of(key)).collect(),
            cases: self.cases,
            remarks,
        }
    }
}

impl ResultColumns {
    fn of(header: &ByteRecord) -> Option<Self> {
        let (supported, message) = (named(header, "supported"), named(header, "error_message"));
        supported.or(message)?;
        Some(Self {
            count: header.len(),
            op: named(header, "op_name")?,
            params: named(header, "op_params")?,
            mode: named(header, "test_mode")?,
            card: named(header, "backend_name")?,
            backend: named(header, "backend_reg_name"),
            supported,
            message,
        })
    }
}

impl OddRows {
    fn add(&mut self, row: &ByteRecord) {
        if self.count == 0 {
            self.first_line = line_of(row);
        }
        self.count += 1;
    }
}

impl TestGroup {
    fn of(key: &[u8]) -> Self {
        let parts = key.split(|&byte| byte == SEPARATOR);
        let parts: Vec<_> = parts.map(String::from_utf8_lossy).collect();
        let settings = parts[3..].iter().filter_map(|part| part.split_once('='));
        Self {
            is_supported: key[0] == 1,
            backend: parts[1].as_ref().into(),
            op: parts[2].as_ref().into(),
            types: settings
                .map(|(name, it)| (name.into(), it.into()))
                .collect(),
        }
    }
}

/// `type_a=q4_0` and `type_b=f32` in `type_a=q4_0,type_b=f32,m=16`.
fn dtypes_in(params: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut end = 0;
    TYPE.find_iter(params).filter_map(move |at| {
        let start = end + memchr::memrchr(b',', params.get(end..at)?).map_or(0, |comma| comma + 1);
        let setting = params[start..].split(|&byte| byte == b',').next()?;
        end = start + setting.len();
        let value = &setting[memchr::memchr(b'=', setting)? + 1..];
        // Every dtype has a width. `pool_type=avg` and `tri_type=2` are options.
        let is_dtype = value.first()?.is_ascii_alphabetic() && value.iter().any(u8::is_ascii_digit);
        is_dtype.then_some(setting.trim_ascii())
    })
}

fn verdict(written: &[u8]) -> Option<bool> {
    match written {
        b"1" | b"yes" | b"true" | b"Yes" | b"True" | b"YES" | b"TRUE" => Some(true),
        b"0" | b"no" | b"false" | b"No" | b"False" | b"NO" | b"FALSE" => Some(false),
        _ => None,
    }
}

fn named(header: &ByteRecord, name: &str) -> Option<usize> {
    let mut headings = header.iter();
    headings.position(|heading| heading.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
}

fn field(row: &ByteRecord, column: usize) -> &[u8] {
    row.get(column).unwrap_or_default().trim_ascii()
}

fn line_of(row: &ByteRecord) -> usize {
    row.position().map_or(1, |at| at.line() as usize)
}
