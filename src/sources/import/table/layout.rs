//! Works out what each column of a table is for.

use super::dtypes;
use super::opsets::is_plainly_opsets;
use super::raw::RawTable;
use super::roles::{ColumnRole, Role};
use super::support::Vocabulary;
use crate::artifact::Name;
use crate::diagnostic::{Diagnostic, Result, SourceFile};

/// More than all the devices and all the roles together.
const MAX_COLUMNS: usize = 512;

/// Sheets have these in any letter case.
#[rustfmt::skip]
const FAMILIAR_DEVICES: [&str; 20] = [
    "CPU", "GPU", "NPU", "TPU", "XPU", "HPU", "DSP", "FPGA", "CUDA", "ROCm", "MPS", "Metal",
    "Vulkan", "OpenCL", "SYCL", "WebGPU", "WebGL", "WebNN", "WASM", "XLA",
];

/// What the user says of the tables.
#[derive(Clone, Copy, Default)]
pub struct Hints<'o> {
    /// The device of a table that names none.
    pub device: Option<&'o str>,
    pub columns: &'o [ColumnRole],
    pub vocabulary: Vocabulary<'o>,
}

/// What one column is for.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    Plain(Role),
    /// What the device in its heading supports.
    OwnDevice(Name),
    /// Whether one dtype is supported: by the device in its heading, or else by the row's.
    OneDtype {
        device: Option<Name>,
        dtype: Name,
    },
    /// Notes on one device.
    NoteOn(Name),
}

/// The columns of one table.
pub struct Layout {
    pub purposes: Vec<Purpose>,
    /// For each column, whether it plainly has opsets in some row.
    pub has_opsets: Vec<bool>,
}

/// One table, and all that tells what its columns are for.
struct LayoutFinder<'a> {
    file: SourceFile<'a>,
    table: &'a RawTable,
    hints: Hints<'a>,
    /// `None` while it is open.
    purposes: Vec<Option<Purpose>>,
}

impl Layout {
    /// Fails at the first column whose purpose is not clear.
    pub fn new(file: SourceFile, table: &RawTable, hints: Hints) -> Result<Self> {
        let mut finder = LayoutFinder {
            file,
            table,
            hints,
            purposes: Vec::new(),
        };
        finder.go_by_headings()?;
        finder.find_ops()?;
        finder.take_the_rest_for_devices()?;
        finder.settle_notes();
        finder.check_devices()?;
        finder.check_repeats()?;
        let purposes: Vec<Purpose> = finder.purposes.into_iter().flatten().collect();
        let mut has_opsets = Vec::new();
        for (column, purpose) in purposes.iter().enumerate() {
            let mut cells = table.column(column);
            has_opsets.push(purpose.is_support() && cells.any(|it| is_plainly_opsets(&it.text)));
        }
        Ok(Self {
            purposes,
            has_opsets,
        })
    }

    /// The columns that have this role.
    pub fn columns(&self, role: Role) -> impl Iterator<Item = usize> + Clone {
        (0..self.purposes.len()).filter(move |&at| self.purposes[at] == Purpose::Plain(role))
    }

    /// Whether a column says what is supported. If none does, the rows list only what is.
    pub fn has_statuses(&self) -> bool {
        self.purposes.iter().any(Purpose::is_support)
    }
}

impl Purpose {
    /// Whether its cells hold statuses.
    pub fn is_support(&self) -> bool {
        matches!(
            self,
            Self::OwnDevice(_) | Self::OneDtype { .. } | Self::Plain(Role::Status)
        )
    }

    /// The device that its heading names.
    pub fn device(&self) -> Option<&Name> {
        match self {
            Self::OwnDevice(device) => Some(device),
            Self::OneDtype { device, .. } => device.as_ref(),
            _ => None,
        }
    }

    /// For the user, as in "descriptions".
    pub fn in_words(&self) -> String {
        let words = match self {
            Self::OwnDevice(device) => return format!("the device `{device}`"),
            Self::NoteOn(device) => return format!("notes on {device}"),
            Self::OneDtype { device, dtype } => {
                let device = device.as_deref().unwrap_or("the device");
                return format!("whether {device} supports {dtype}");
            }
            Self::Plain(Role::Op) => "ops",
            Self::Plain(Role::Namespace) => "namespaces",
            Self::Plain(Role::Device) => "devices",
            Self::Plain(Role::Dtype) => "dtypes",
            Self::Plain(Role::Opsets) => "opsets",
            Self::Plain(Role::Status) => "statuses",
            Self::Plain(Role::Note) => "notes",
            Self::Plain(Role::Description) => "descriptions",
            Self::Plain(Role::Url) => "links",
            Self::Plain(Role::Category) => "categories",
            Self::Plain(Role::Aliases) => "aliases",
            Self::Plain(Role::Ignore) => "ignored",
        };
        words.to_owned()
    }
}

impl LayoutFinder<'_> {
    fn go_by_headings(&mut self) -> Result<()> {
        let widths = self.table.rows.iter().map(|row| row.width());
        let width = widths.fold(self.table.header.width(), usize::max);
        if width > MAX_COLUMNS {
            let message = format!("there are more columns than the limit of {MAX_COLUMNS}");
            return Err(self.blame(MAX_COLUMNS, Diagnostic::error(message)));
        }
        self.purposes = (0..width).map(|column| self.by_heading(column)).collect();
        Ok(())
    }

    fn by_heading(&self, column: usize) -> Option<Purpose> {
        let heading = self.table.heading(column);
        let vocabulary = self.hints.vocabulary;
        let mut given = self.hints.columns.iter();
        let given = given.rfind(|given| given.is_about(heading, column));
        let role = match (given, Role::of_heading(heading)) {
            (Some(given), _) => given.role,
            // An op's "type" is as often its category.
            (None, Some(Role::Dtype)) if heading.to_lowercase().starts_with("type") => {
                let mut cells = self.table.column(column);
                let has_dtypes =
                    cells.all(|it| dtypes::list(&it.text, vocabulary.dtypes).is_some());
                has_dtypes.then_some(Role::Dtype)?
            }
            (None, Some(role)) => role,
            _ if heading.is_empty() && self.table.column(column).next().is_none() => Role::Ignore,
            _ => {
                let of_dtype = self.of_one_dtype(heading);
                return of_dtype.or_else(|| self.notes_on_device(heading).map(Purpose::NoteOn));
            }
        };
        if role == Role::Device && self.holds_statuses(column) {
            return Some(Purpose::OwnDevice(device_name(heading)));
        }
        Some(Purpose::Plain(role))
    }

    /// Whether a column that has to do with devices is one device's own, and not their names.
    fn holds_statuses(&self, column: usize) -> bool {
        // A device may be called `host`.
        let mut headings = self.table.header.cells.iter();
        if headings.any(|heading| Role::of_heading(&heading.text) == Some(Role::Status)) {
            return false;
        }
        let mut cells = self.table.column(column);
        cells.all(|cell| self.hints.vocabulary.read(&cell.text, true).is_ok())
    }

    /// For a heading such as `FP16`, `GPU fp16` or `GPU (fp16)`.
    fn of_one_dtype(&self, heading: &str) -> Option<Purpose> {
        let (device, last) = heading.rsplit_once(' ').unwrap_or(("", heading));
        let dtype = last.trim_matches(['(', ')']);
        // `Long` is as likely the end of a device's name.
        let has_width = device.is_empty() || dtype.contains(char::is_numeric);
        (has_width && dtypes::is_dtype(dtype, self.hints.vocabulary.dtypes)).then(|| {
            Purpose::OneDtype {
                device: (!device.is_empty()).then(|| device_name(device)),
                dtype: dtype.into(),
            }
        })
    }

    /// Notes on what turned out to be no device are notes on the row.
    fn settle_notes(&mut self) {
        let known = self.purposes.clone();
        for purpose in self.purposes.iter_mut().flatten() {
            if let Purpose::NoteOn(device) = purpose
                && !known.iter().flatten().any(|it| it.device() == Some(device))
            {
                *purpose = Purpose::Plain(Role::Note);
            }
        }
    }

    /// `CUDA` for `CUDA notes`, if that is another column's heading.
    fn notes_on_device(&self, heading: &str) -> Option<Name> {
        let (device, last) = heading.rsplit_once([' ', '_'])?;
        let mut headings = self.table.header.cells.iter();
        let is_device = headings.any(|other| other.text.eq_ignore_ascii_case(device));
        (is_device && Role::of_heading(last) == Some(Role::Note)).then(|| device_name(device))
    }

    /// Without a heading that says so, the ops are in the first column.
    fn find_ops(&mut self) -> Result<()> {
        if self.has(Role::Op) {
            return Ok(());
        }
        let vocabulary = self.hints.vocabulary;
        for cell in &self.table.header.cells {
            let support = vocabulary.read(&cell.text, false);
            if self.purposes[cell.column].is_none() && support.is_ok_and(|it| it.mark.is_some()) {
                let problem = Diagnostic::error("this is a status, where a heading should be");
                let help = "start the table with a row such as `Op, CPU, GPU`";
                return Err(self.blame(cell.column, problem.help(help)));
            }
        }
        let ignored = Some(Purpose::Plain(Role::Ignore));
        match self.purposes.iter_mut().find(|it| **it != ignored) {
            Some(first @ None) => *first = Some(Purpose::Plain(Role::Op)),
            _ => {
                let problem = Diagnostic::error("no column has the ops' names");
                return Err(self.blame(0, problem.help("name it: `--column HEADER=op`")));
            }
        }
        Ok(())
    }

    fn take_the_rest_for_devices(&mut self) -> Result<()> {
        let open = (0..self.purposes.len()).filter(|&column| self.purposes[column].is_none());
        let open: Vec<usize> = open.collect();
        let has_statuses = self.purposes.iter().flatten().any(Purpose::is_support);
        let has_lists = self.has(Role::Dtype) || self.has(Role::Opsets);
        for &column in &open {
            let heading = self.table.heading(column);
            let device = match self.hints.device {
                _ if heading.is_empty() => return Err(self.unheaded(column)),
                _ if self.has(Role::Device) => None,
                Some(given) if given.eq_ignore_ascii_case(heading) => Some(given),
                Some(given) => (open.len() == 1 && !has_statuses && !has_lists).then_some(given),
                None => Some(heading),
            };
            let Some(device) = device else {
                let problem = Diagnostic::error("it is not clear what this column is for");
                return Err(self.blame(column, problem.help(how_to_name_role(heading))));
            };
            self.purposes[column] = Some(Purpose::OwnDevice(device_name(device)));
        }
        Ok(())
    }

    fn unheaded(&self, column: usize) -> Diagnostic {
        let mut rows = self.table.rows.iter();
        let row = rows.find(|row| row.cell(column).is_some());
        let problem = Diagnostic::error("this cell is under no heading")
            .help("give each column a heading of its own, or put quotes around a cell that has the delimiter in it");
        let row = row.unwrap_or(&self.table.header);
        self.table.blame(self.file, row, column, problem)
    }

    /// Every status must be of some device, and `--device` of some use.
    fn check_devices(&self) -> Result<()> {
        let purposes = || self.purposes.iter().flatten();
        let is_own = |purpose: &Purpose| purpose.device().is_some();
        let of_rows_device = purposes().position(|it| it.is_support() && !is_own(it));
        let needs_device = of_rows_device.is_some() || !purposes().any(is_own);
        let devices = purposes().position(|it| *it == Purpose::Plain(Role::Device));
        let (column, problem) = match (devices, self.hints.device) {
            (None, None) if needs_device => {
                let problem = Diagnostic::error("the table does not say which device it is about")
                    .help("pass `--device NAME`, or `--column HEADER=device` if a column does");
                match of_rows_device {
                    Some(at) => (at, problem.help(how_to_name_role(self.table.heading(at)))),
                    None => (0, problem),
                }
            }
            (Some(column), Some(_)) => {
                let problem = Diagnostic::error("this column names the devices");
                (column, problem.help("leave `--device` out"))
            }
            _ => return Ok(()),
        };
        Err(self.blame(column, problem))
    }

    fn check_repeats(&self) -> Result<()> {
        for (column, purpose) in self.purposes.iter().enumerate() {
            let may_repeat = matches!(
                purpose,
                Some(Purpose::Plain(Role::Note | Role::Ignore | Role::Dtype))
            );
            let earlier = self.purposes[..column].iter().position(|it| it == purpose);
            if let Some((earlier, purpose)) = earlier.zip(purpose.as_ref()).filter(|_| !may_repeat)
            {
                let (earlier, what) = (earlier + 1, purpose.in_words());
                let problem = Diagnostic::error(format!("column {earlier} has {what} already"));
                let help =
                    format!("give one of them another role, as in `--column {earlier}=note`");
                return Err(self.blame(column, problem.help(help)));
            }
        }
        Ok(())
    }

    fn has(&self, role: Role) -> bool {
        self.purposes.contains(&Some(Purpose::Plain(role)))
    }

    fn blame(&self, column: usize, problem: Diagnostic) -> Diagnostic {
        let table = self.table;
        table.blame(self.file, &table.header, column, problem)
    }
}

/// Advice on a column that may have been taken for the wrong thing.
pub fn how_to_name_role(heading: &str) -> String {
    format!(
        "to give the column a role, pass `--column '{heading}=note'`; \
         or `status`, `dtype`, `opset`, `device`, `description`, `category`, `url` or `ignore`"
    )
}

/// The usual spelling of a device, if it has one.
pub fn device_name(written: &str) -> Name {
    let mut familiar = FAMILIAR_DEVICES.into_iter();
    let found = familiar.find(|name| name.eq_ignore_ascii_case(written));
    found.unwrap_or(written).into()
}
