//! Turns each row of a table into statements.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::details::RowDetails;
use super::dtypes::{self, WrittenDtypes};
use super::entry::Entry;
use super::layout::{Hints, Layout, Purpose, device_name, how_to_name_role};
use super::marks::status_of;
use super::opsets::{self, DomainRange};
use super::raw::{RawRow, RawTable};
use super::roles::Role;
use super::support::Support;
use crate::artifact::{Function, Map, Name, Status};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::import::ledger::{DeviceNumber, Ledger};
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
    /// The words that were taken for dtypes only because of their column.
    pub unusual_dtypes: IndexSet<Name>,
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

impl<'a> RowReader<'a> {
    /// Fails at the row's first cell that cannot be read.
    pub fn read(&mut self, row: &'a RawRow) -> Result<(), BadCell> {
        let (namespace, name) = self.op(row)?;
        let details = RowDetails::read(self.table, self.layout, row);
        let entries = self.entries(row)?;
        self.observed.local_links += usize::from(details.has_local_link);
        if self.lacks_its_statuses(row) {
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

    fn lacks_its_statuses(&self, row: &RawRow) -> bool {
        let purposes = &self.layout.purposes;
        self.layout.has_statuses() && !row.cells.iter().any(|it| purposes[it.column].is_support())
    }

    /// The op's namespace and name.
    fn op(&self, row: &'a RawRow) -> Result<(Option<&'a str>, &'a str), BadCell> {
        let column = self.layout.columns(Role::Op).next().unwrap_or_default();
        let written = row.text(column);
        let problem = match written {
            "" => Diagnostic::error("the op's name is missing")
                .help("fill it in; a merged cell is saved only in its first row"),
            _ if written.contains(", ") || written.contains("; ") => {
                Diagnostic::error(format!("`{written}` looks like several ops"))
                    .help("give each a row; other names for one op go in a column `Aliases`")
            }
            _ if written.contains('^') || written.contains("~~") || written.contains("</") => {
                Diagnostic::error(format!("`{written}` has markup that is no part of a name"))
                    .help("say it in a column `Notes`, or in a footnote such as `[^1]`")
            }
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
            let device = match purpose.device() {
                Some(name) => self.ledger.device(name).map_err(in_column(column))?,
                None if purpose.is_support() => self.device_of(row)?,
                None => continue,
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
        if !entry.lists_dtypes && !entry.lists_opsets {
            entry.status = self.in_place_of_list(row).unwrap_or(Status::Yes);
        }
        let section = self.table.section.as_deref().unwrap_or_default();
        if let Some(status) = self.mark(section).filter(|&status| status != Status::Yes) {
            // Under "Not supported", a list is of what is not, and says nothing of the rest.
            (entry.status, entry.lists_dtypes, entry.lists_opsets) = (status, false, false);
        }
        Ok(entry)
    }

    /// What "all", "none" or an empty cell means where a list should be.
    fn in_place_of_list(&self, row: &RawRow) -> Option<Status> {
        let mut lists = self.layout.columns(Role::Dtype);
        let column = lists.next().or(self.layout.columns(Role::Opsets).next())?;
        Some(self.mark(row.text(column)).unwrap_or(Status::Unknown))
    }

    fn mark(&self, text: &str) -> Option<Status> {
        let text = if text == "*" { "all" } else { text };
        status_of(text, self.hints.vocabulary.marks)
    }

    /// Adds to `entry` what a cell with a status says.
    fn with_cell(
        &mut self,
        mut entry: Entry<'a>,
        row: &'a RawRow,
        column: usize,
    ) -> Result<Entry<'a>> {
        let support = self.support(row, column)?;
        entry.status = support.status;
        entry.notes.extend(support.remark.map(str::to_owned));
        if let Some(cell) = row.cell(column) {
            entry.notes.extend([cell.urls(), cell.footnotes()].concat());
        }
        let mut dtypes: Vec<&str> = support.dtypes;
        entry.lists_dtypes = !dtypes.is_empty();
        entry.lists_opsets = !support.opsets.is_empty();
        let purpose = &self.layout.purposes[column];
        if let Purpose::OneDtype { dtype, .. } = purpose {
            if entry.lists_dtypes {
                return Err(named_twice("dtypes"));
            }
            dtypes.push(dtype);
        }
        if let Some(device) = purpose.device() {
            self.check_not_repeated(row, column)?;
            entry.notes.extend(self.note_on(device, row));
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
            name if name.contains([',', ';']) || self.mark(name) == Some(Status::Yes) => {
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
        for column in columns {
            let text = row.text(column);
            match self.mark(text) {
                Some(Status::No | Status::Conditional)
                    if self.layout.has_statuses() && text.to_lowercase() != "none" =>
                {
                    return Err(in_column(column)(dtypes::not_a_dtype(text)));
                }
                None if !text.is_empty() => {}
                // Such as "all" or "n/a".
                _ => continue,
            }
            let own_name = self.table.heading(column).replace(' ', "_");
            let has_name = !is_alone && !own_name.is_empty();
            let unnamed = if has_name { &own_name } else { Function::PARAM };
            let written = dtypes::in_own_column(text, self.hints.vocabulary.dtypes);
            for WrittenDtypes { param, dtypes } in written.map_err(in_column(column))? {
                let dtypes = self.spelt(&dtypes).map_err(in_column(column))?;
                let param = param.unwrap_or(unnamed);
                if types.get(param).is_some() {
                    let problem = Diagnostic::error(format!("the param `{param}` is named twice"));
                    return Err(in_column(column)(
                        problem.help("give each a name of its own"),
                    ));
                }
                types.set(param.into(), dtypes);
            }
        }
        Ok(types)
    }

    fn spelt(&mut self, written: &[&str]) -> Result<Vec<Name>> {
        let unusual = written
            .iter()
            .filter(|it| !dtypes::is_dtype(it, self.hints.vocabulary.dtypes));
        self.observed.unusual_dtypes.extend(unusual.map(Name::new));
        written.iter().map(|each| self.ledger.dtype(each)).collect()
    }

    /// The opsets that the row is about.
    fn opsets(&self, row: &'a RawRow) -> Result<Vec<DomainRange<'a>>, BadCell> {
        let column = self.layout.columns(Role::Opsets).next().unwrap_or_default();
        let Some(text) = self
            .text_of(Role::Opsets, row)
            .filter(|text| opsets::ranges(text).is_some() || self.mark(text).is_none())
        else {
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
