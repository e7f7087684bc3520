//! Turns each row of a table into statements.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::details::RowDetails;
use super::dtypes::{self, WrittenDtypes};
use super::layout::{Hints, Layout, Purpose, device_name, how_to_name_role};
use super::opsets::{self, DomainRange};
use super::raw::{RawRow, RawTable};
use super::roles::Role;
use super::support::Support;
use crate::artifact::{Function, Map, Name, Status};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::import::ledger::{DeviceNumber, Ledger};
use crate::sources::import::statement::{Statement, one_note};
use crate::text::distinct;

/// Reads the rows of one table into the ledger.
pub struct RowReader<'a> {
    pub table: &'a RawTable,
    pub layout: &'a Layout,
    pub hints: Hints<'a>,
    pub ledger: &'a mut Ledger,
    pub observed: Observed<'a>,
}

/// What the rows so far have shown, which the user should hear of.
#[derive(Default)]
pub struct Observed<'a> {
    /// Each mark as it is written, with what it was taken for.
    pub marks: IndexMap<&'a str, Status>,
    /// The ops of the rows that say nothing of any device.
    pub silent_ops: Vec<&'a str>,
    pub local_links: usize,
    /// The first row that spoke of each thing in a column of a device's own.
    first_rows: FxHashMap<Topic<'a>, &'a RawRow>,
}

/// What a cell of a device's own column is about: the column, and the texts that name the call.
type Topic<'a> = (usize, Vec<&'a str>);

/// A problem in one column of the row.
pub struct BadCell {
    pub column: usize,
    pub problem: Diagnostic,
}

/// What the row says of one device.
struct Entry<'a> {
    device: DeviceNumber,
    status: Status,
    types: Map<Vec<Name>>,
    opsets: Vec<DomainRange<'a>>,
    /// Whether the dtypes, or the opsets, are all that is supported.
    lists_dtypes: bool,
    lists_opsets: bool,
    notes: Vec<String>,
}

impl<'a> RowReader<'a> {
    /// Fails at the row's first cell that cannot be read.
    pub fn read(&mut self, row: &'a RawRow) -> Result<(), BadCell> {
        let (namespace, name) = self.op(row)?;
        let details = RowDetails::read(self.table, self.layout, row);
        let entries = self.entries(row)?;
        self.observed.local_links += usize::from(details.has_local_link);
        let has_statuses = self.layout.purposes.iter().map(Purpose::is_support);
        let mut of_statuses = has_statuses.enumerate().filter(|&(_, is_one)| is_one);
        if self.layout.has_statuses() && of_statuses.all(|(column, _)| row.cell(column).is_none()) {
            self.observed.silent_ops.push(name);
        }

        // An op that is in several domains is an op in each.
        let ranges = entries.iter().flat_map(|entry| &entry.opsets);
        let mut domains = distinct(ranges.map(|range| range.domain));
        if domains.is_empty() {
            domains.push(None);
        }
        for domain in domains {
            let listing = self.ledger.listing(domain.or(namespace), name);
            details.apply_to(&mut listing.op).map_err(|wrong| {
                let mut columns = self.layout.columns(wrong.role);
                let column = columns.next().or(self.layout.columns(Role::Op).next());
                in_column(column.unwrap_or_default())(wrong.problem)
            })?;
            for entry in &entries {
                for statement in entry.statements(domain, &details.notes) {
                    listing.add(entry.device, statement);
                }
            }
        }
        Ok(())
    }

    /// The op's namespace and name.
    fn op(&self, row: &'a RawRow) -> Result<(Option<&'a str>, &'a str), BadCell> {
        let column = self.layout.columns(Role::Op).next().unwrap_or_default();
        let written = row.text(column);
        let problem = match written {
            "" => Diagnostic::error("the op's name is missing")
                .help("fill it in; a merged cell is saved only in its first row"),
            _ if written.starts_with('[') && written.contains("][") => {
                Diagnostic::error(format!("the link `{written}` is not defined"))
                    .help("add its `[label]: address` line, or take the brackets off")
            }
            _ => {
                return Ok(match written.split_once("::") {
                    Some((namespace, name)) if is_name(namespace) && is_name(name) => {
                        (Some(namespace), name)
                    }
                    _ => (self.text_of(Role::Namespace, row), written),
                });
            }
        };
        Err(BadCell { column, problem })
    }

    fn text_of(&self, role: Role, row: &'a RawRow) -> Option<&'a str> {
        let text = row.text(self.layout.columns(role).next()?);
        (!text.is_empty()).then_some(text)
    }

    fn entries(&mut self, row: &'a RawRow) -> Result<Vec<Entry<'a>>, BadCell> {
        let types = self.types(row)?;
        let opsets = self.opsets(row)?;
        if !self.layout.has_statuses() {
            return Ok(vec![self.listed(row, types, opsets)?]);
        }
        let mut entries = Vec::new();
        for (column, purpose) in self.layout.purposes.iter().enumerate() {
            let device = match purpose {
                Purpose::OwnDevice(name) => self.ledger.device(name).map_err(in_column(column))?,
                _ if purpose.is_support() => self.device_of(row)?,
                _ => continue,
            };
            let entry = Entry::new(device, types.clone(), opsets.clone());
            let entry = self.with_cell(entry, row, column);
            entries.push(entry.map_err(in_column(column))?);
        }
        Ok(entries)
    }

    /// The entry of a row in a table that lists only what is supported.
    fn listed(
        &mut self,
        row: &'a RawRow,
        types: Map<Vec<Name>>,
        opsets: Vec<DomainRange<'a>>,
    ) -> Result<Entry<'a>, BadCell> {
        let mut entry = Entry::new(self.device_of(row)?, types, opsets);
        entry.lists_dtypes = !entry.types.is_empty();
        entry.lists_opsets = !entry.opsets.is_empty();
        let lists = [Role::Dtype, Role::Opsets].map(|role| self.layout.columns(role));
        let lists: Vec<usize> = lists.into_iter().flatten().collect();
        let Some(&first) = lists
            .first()
            .filter(|_| !entry.lists_dtypes && !entry.lists_opsets)
        else {
            return Ok(entry);
        };
        // Where the list should be, there is "all", "none" or nothing.
        let support = self.hints.vocabulary.read(row.text(first), false);
        entry.status = support.map_or(Status::Yes, |support| support.status);
        Ok(entry)
    }

    /// Adds to `entry` what a cell with a status says.
    fn with_cell(
        &mut self,
        mut entry: Entry<'a>,
        row: &'a RawRow,
        column: usize,
    ) -> Result<Entry<'a>> {
        let heading = self.table.heading(column);
        let support = self.support(row, column)?;
        entry.status = support.status;
        entry.notes.extend(support.remark.map(str::to_owned));
        if let Some(cell) = row.cell(column) {
            entry.notes.extend([cell.urls(), cell.footnotes()].concat());
        }
        let mut dtypes = support.dtypes;
        entry.lists_dtypes = !dtypes.is_empty();
        entry.lists_opsets = !support.opsets.is_empty();
        match &self.layout.purposes[column] {
            Purpose::OneDtype if entry.lists_dtypes => return Err(named_twice("dtypes")),
            Purpose::OneDtype => dtypes.push(heading),
            Purpose::OwnDevice(device) => {
                self.check_not_repeated(row, column)?;
                entry.notes.extend(self.note_on(device, row));
            }
            _ => {}
        }
        if !dtypes.is_empty() {
            if !entry.types.is_empty() {
                return Err(named_twice("dtypes"));
            }
            let dtypes = self.spelt(&dtypes)?;
            entry.types.set(Function::PARAM.into(), dtypes);
        }
        if entry.lists_opsets {
            if !entry.opsets.is_empty() {
                return Err(named_twice("opsets"));
            }
            entry.opsets = support.opsets;
        }
        Ok(entry)
    }

    fn support(&mut self, row: &'a RawRow, column: usize) -> Result<Support<'a>> {
        let vocabulary = self.hints.vocabulary;
        let support = vocabulary.read(row.text(column), self.layout.has_opsets[column]);
        let support =
            support.map_err(|it| it.help(how_to_name_role(self.table.heading(column))))?;
        if let Some(mark) = support.mark {
            self.observed.marks.insert(mark, support.status);
        }
        Ok(support)
    }

    fn note_on(&self, device: &Name, row: &RawRow) -> Option<String> {
        let wanted = Purpose::NoteOn(device.clone());
        let column = self.layout.purposes.iter().position(|it| *it == wanted)?;
        Some(row.cell(column)?.prose())
    }

    /// Test results repeat an op on purpose. In a column for each device, that is a slip.
    fn check_not_repeated(&mut self, row: &'a RawRow, column: usize) -> Result<()> {
        if row.cell(column).is_none() {
            return Ok(());
        }
        let roles = [Role::Op, Role::Namespace, Role::Dtype, Role::Opsets];
        let naming = roles.into_iter().flat_map(|role| self.layout.columns(role));
        let topic = (column, naming.map(|at| row.text(at)).collect());
        let first = *self.observed.first_rows.entry(topic).or_insert(row);
        let [then, now] = [first, row].map(|row| row.text(column));
        let [earlier, later] = [then, now].map(|text| {
            let support = self
                .hints
                .vocabulary
                .read(text, self.layout.has_opsets[column]);
            support.ok().map(|it| it.status)
        });
        if earlier == later {
            return Ok(());
        }
        let message = format!(
            "this says `{now}`, and row {} `{then}` of the same op",
            first.number
        );
        Err(Diagnostic::error(message).help("keep one row, and write `partial` if both hold"))
    }

    fn device_of(&mut self, row: &RawRow) -> Result<DeviceNumber, BadCell> {
        let column = self.layout.columns(Role::Device).next();
        let name = column.map(|at| row.text(at)).or(self.hints.device);
        let device = match name.unwrap_or_default() {
            "" => Err(Diagnostic::error("the device is missing").help("fill it in")),
            name if name.contains([',', ';']) => {
                let problem = Diagnostic::error(format!("`{name}` looks like several devices"));
                Err(problem.help("give each a row, or a column"))
            }
            name => self.ledger.device(&device_name(name)),
        };
        device.map_err(in_column(column.unwrap_or_default()))
    }

    /// The dtypes that the row is about. Each of several columns is a param.
    fn types(&mut self, row: &RawRow) -> Result<Map<Vec<Name>>, BadCell> {
        let columns = self.layout.columns(Role::Dtype);
        let is_alone = columns.clone().count() == 1;
        let mut types = Map::default();
        for column in columns.filter(|&column| !row.text(column).is_empty()) {
            let own_name = self.table.heading(column).replace(' ', "_");
            let has_name = !is_alone && !own_name.is_empty();
            let unnamed = if has_name { &own_name } else { Function::PARAM };
            let written = dtypes::in_own_column(row.text(column), self.hints.vocabulary.dtypes);
            for WrittenDtypes { param, dtypes } in written.map_err(in_column(column))? {
                let dtypes = self.spelt(&dtypes).map_err(in_column(column))?;
                types.set(param.unwrap_or(unnamed).into(), dtypes);
            }
        }
        Ok(types)
    }

    fn spelt(&mut self, written: &[&str]) -> Result<Vec<Name>> {
        written.iter().map(|each| self.ledger.dtype(each)).collect()
    }

    /// The opsets that the row is about.
    fn opsets(&self, row: &'a RawRow) -> Result<Vec<DomainRange<'a>>, BadCell> {
        let column = self.layout.columns(Role::Opsets).next().unwrap_or_default();
        let Some(text) = self.text_of(Role::Opsets, row).filter(|&text| text != "-") else {
            return Ok(Vec::new());
        };
        opsets::ranges(text).ok_or_else(|| {
            let problem = Diagnostic::error(format!("`{text}` is not a list of opsets"))
                .help("write them as in `7-12, 13+` or `ai.onnx(13+); com.microsoft(1+)`")
                .help("a spreadsheet turns `7-12` into a date, and leaves `opsets 7-12` alone");
            BadCell { column, problem }
        })
    }
}

impl<'a> Entry<'a> {
    fn new(device: DeviceNumber, types: Map<Vec<Name>>, opsets: Vec<DomainRange<'a>>) -> Self {
        Self {
            device,
            status: Status::Yes,
            types,
            opsets,
            lists_dtypes: false,
            lists_opsets: false,
            notes: Vec::new(),
        }
    }

    /// What it says of the op in one domain.
    fn statements(&self, domain: Option<&str>, row_notes: &[String]) -> Vec<Statement> {
        let in_domain = self.opsets.iter().filter(|range| range.domain == domain);
        let mut ranges: Vec<_> = in_domain.map(|range| Some(range.opsets)).collect();
        if self.opsets.is_empty() {
            ranges.push(None);
        }
        let note = one_note(self.notes.iter().chain(row_notes));
        let mut statements = Vec::new();
        for opsets in ranges {
            statements.push(Statement {
                types: self.types.clone(),
                opsets,
                status: self.status,
                note: note.clone(),
                is_implied: false,
            });
            statements.extend(self.lists_dtypes.then(|| Statement::on_the_rest(opsets)));
        }
        statements.extend(self.lists_opsets.then(|| Statement::on_the_rest(None)));
        statements
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.trim() == text
}

fn in_column(column: usize) -> impl Fn(Diagnostic) -> BadCell {
    move |problem| BadCell { column, problem }
}

fn named_twice(what: &str) -> Diagnostic {
    Diagnostic::error(format!("both this cell and another column name {what}"))
        .help("write yes, no or partial here")
}
