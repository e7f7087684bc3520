//! The table of one op or function: its devices together, or one by one if that reads better.

use super::evidence::Basis;
use super::notes::note::Notes;
use super::section::Section;
use super::sheet::Sheet;
use crate::artifact::{Name, Opsets};
use crate::catalog::{Column, Scope};
use crate::compare::{Arrival, Departure, departures};
use crate::diagnostic::Result;
use crate::lookup::{Axis, Partition, Subject, TooComplex};

/// A table of several params that has more rows than this is tried as a section for each device.
const LONG: usize = 8;

/// All that a directive shows of one op or function.
pub struct Table<'a> {
    pub subject: Subject<'a>,
    /// The rising ranges that it holds for, if it is one of several tables of its op.
    pub opsets: Vec<Opsets>,
    pub axes: Vec<Axis<'a>>,
    /// One for each of the scope's columns.
    pub bases: Vec<Basis>,
    /// The new dtypes whose support the cells do not date.
    pub arrivals: Vec<Arrival<'a>>,
    /// The losses that no cell can show.
    pub departures: Vec<Departure<'a>>,
    /// Every column in one section, unless that would take too many rows.
    joint: Option<Section<'a>>,
    /// A section for each set of columns that agree. Empty unless that is easier to read.
    by_device: Vec<Section<'a>>,
}

impl<'a> Table<'a> {
    /// The table of `id` for the scope's columns.
    pub fn new(scope: &Scope<'a>, notes: &'a Notes, id: &'a Name) -> Result<Self> {
        scope.require_opset(id)?;
        let subject = Subject::new(scope, id);
        let columns = scope.columns();
        let sheet = Sheet::new(scope, &columns, notes, subject)?;
        let all: Vec<usize> = (0..columns.len()).collect();
        let joint = Section::new(&sheet, &columns, &all).ok();
        let by_device = match &joint {
            Some(joint) => easier_by_device(joint, &sheet).unwrap_or_default(),
            None => by_device(&sheet, &columns).map_err(|error| error.about(id))?,
        };
        Ok(Self {
            subject,
            opsets: Vec::new(),
            axes: sheet.axes,
            bases: sheet.bases,
            arrivals: sheet.arrivals,
            departures: departures(scope, id).map_err(|error| error.about(id))?,
            joint,
            by_device,
        })
    }

    /// The tables that together cover every opset of `id`, oldest first. Equal neighbours are one.
    pub fn at_every_opset(scope: &Scope<'a>, notes: &'a Notes, id: &'a Name) -> Result<Vec<Self>> {
        let mut stretches = notes.stretches(scope, id);
        // A range that takes none of the dtypes asked for has no table.
        stretches.retain(|&opsets| Sheet::has_cells(&scope.at(opsets), id));
        if stretches.len() < 2 && (stretches.is_empty() || Sheet::has_cells(scope, id)) {
            return Ok(vec![Self::new(scope, notes, id)?]);
        }
        let mut tables: Vec<Self> = Vec::new();
        for opsets in stretches {
            let mut table = Self::new(&scope.at(opsets), notes, id)?;
            if let Some(older) = tables.pop_if(|older| older.reads_like(&table)) {
                table.opsets = older.opsets;
            }
            table.opsets.push(opsets);
            tables.push(table);
        }
        Ok(tables)
    }

    fn reads_like(&self, other: &Self) -> bool {
        let mut sections = self.sections().iter().zip(other.sections());
        // A dtype that only one of them allows, and that nothing runs, is in no row.
        let params = self.axes.iter().map(|axis| axis.name);
        params.eq(other.axes.iter().map(|axis| axis.name))
            && self.bases == other.bases
            && self.sections().len() == other.sections().len()
            && sections.all(|(own, twin)| own.reads_like(twin))
    }

    /// Whether it rests on a registry alone, with nothing run and nothing declared.
    pub fn is_only_registered(&self) -> bool {
        self.bases.iter().all(Basis::is_only_registered)
    }

    /// What each column of one of its sections rests on.
    pub fn bases_of(&self, section: &Section) -> impl Iterator<Item = &Basis> {
        section.indices.iter().map(|&index| &self.bases[index])
    }

    /// The sections that are easiest for a person to read.
    pub fn sections(&self) -> &[Section<'a>] {
        if self.by_device.is_empty() {
            self.joint.as_slice()
        } else {
            &self.by_device
        }
    }

    /// One section if that is possible at all, which suits a program.
    pub fn fewest_sections(&self) -> &[Section<'a>] {
        if self.joint.is_some() {
            self.joint.as_slice()
        } else {
            &self.by_device
        }
    }
}

/// The sections by device, if `joint` is long and they are hardly longer together.
fn easier_by_device<'a>(joint: &Section<'a>, sheet: &Sheet<'a>) -> Option<Vec<Section<'a>>> {
    if joint.rows.len() <= LONG || joint.shown_axes(&sheet.axes).len() < 2 {
        return None;
    }
    let sections = by_device(sheet, &joint.columns).ok()?;
    let rows: usize = sections.iter().map(|section| section.rows.len()).sum();
    (sections.len() > 1 && rows <= joint.rows.len() + sections.len()).then_some(sections)
}

fn by_device<'a>(
    sheet: &Sheet<'a>,
    columns: &[Column<'a>],
) -> Result<Vec<Section<'a>>, TooComplex> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for index in 0..columns.len() {
        match groups
            .iter_mut()
            .find(|group| columns_agree(sheet, group[0], index))
        {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
        .iter()
        .map(|group| Section::new(sheet, columns, group))
        .collect()
}

fn columns_agree(sheet: &Sheet, first: usize, second: usize) -> bool {
    let layers = [&sheet.columns[first], &sheet.columns[second]];
    let agreement = Partition::overlay(&Axis::space(&sheet.axes), &layers, |cells, _| {
        cells[0] == cells[1]
    });
    agreement.is_ok_and(|agreement| agreement.outcomes == [true])
}
