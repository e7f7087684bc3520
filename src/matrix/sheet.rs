//! The cells of an op or function for every combination, before they are arranged for reading.

use super::annotate::Annotator;
use super::cell::Cell;
use super::evidence::Basis;
use super::notes::note::Notes;
use crate::artifact::Name;
use crate::catalog::{Column, Scope};
use crate::compare::{Arrival, History, date_like_older_dtypes};
use crate::diagnostic::{Diagnostic, Result};
use crate::lookup::{Axis, Combination, Partition, Region, Subject, TooComplex};
use crate::text::{distinct, listed};

/// For each column, a cell for each combination of the axes.
pub struct Sheet<'a> {
    pub axes: Vec<Axis<'a>>,
    pub columns: Vec<Partition<Cell<'a>>>,
    /// One for each column.
    pub bases: Vec<Basis>,
    /// The new dtypes whose support the cells do not date.
    pub arrivals: Vec<Arrival<'a>>,
}

impl<'a> Sheet<'a> {
    /// The sheet for the dtypes that the scope asks for, among those that are allowed today and
    /// those whose support was lost when they ceased to be.
    pub fn new(
        scope: &Scope<'a>,
        columns: &[Column<'a>],
        notes: &'a Notes,
        subject: Subject<'a>,
    ) -> Result<Self> {
        let mut axes = subject.axes(scope);
        add_lost_dtypes(&mut axes, scope, columns, subject)
            .map_err(|error| error.about(subject.id))?;
        let is_narrowed = scope.dtypes.is_some_and(|it| Axis::narrow(&mut axes, it));
        if !is_narrowed && !Self::has_cells(scope, subject.id) {
            return Err(takes_none(subject.id, scope));
        }
        Self::along(axes, columns, notes, subject).map_err(|error| error.about(subject.id))
    }

    /// Whether `id` has no params, or takes one of the dtypes that the scope asks for.
    pub fn has_cells(scope: &Scope<'a>, id: &'a Name) -> bool {
        takes_wanted(scope, id) || Subject::new(scope, id).axes(scope).is_empty()
    }

    /// Whether `id` takes one of the dtypes that the scope asks for, at any of its opsets.
    pub fn is_possible(scope: &Scope<'a>, id: &'a Name) -> bool {
        let takes_at = |opsets| takes_wanted(&scope.at(opsets), id);
        takes_wanted(scope, id) || scope.stretches(id).into_iter().any(takes_at)
    }

    /// Fails unless `id` has cells at one of its opsets.
    pub fn require_cells(scope: &Scope<'a>, id: &'a Name) -> Result<()> {
        if Self::has_cells(scope, id) || Self::is_possible(scope, id) {
            return Ok(());
        }
        Err(takes_none(id, scope))
    }

    /// The sheet for exactly these axes.
    pub fn along(
        axes: Vec<Axis<'a>>,
        columns: &[Column<'a>],
        notes: &'a Notes,
        subject: Subject<'a>,
    ) -> Result<Self, TooComplex> {
        let mut cells = Vec::with_capacity(columns.len());
        let mut bases = Vec::with_capacity(columns.len());
        let mut arrivals = Vec::new();
        for column in columns {
            let mut answers = History::new(column, subject).answers(&axes)?;
            arrivals.extend(date_like_older_dtypes(&mut answers, column, &axes)?);
            let today = answers
                .iter()
                .map(|(region, dated)| (region, &dated.answer));
            bases.push(Basis::new(column.device, today));
            let annotator = Annotator::new(notes, *column, subject);
            cells.push(annotator.cells(answers, &axes, &Combination::default())?);
        }
        Ok(Self {
            axes,
            columns: cells,
            bases,
            arrivals: distinct(arrivals),
        })
    }
}

fn takes_wanted<'a>(scope: &Scope<'a>, id: &'a Name) -> bool {
    let taken = || Subject::new(scope, id).dtypes(scope);
    scope.dtypes.is_none_or(|wanted| taken().overlaps(wanted))
}

fn takes_none<'a>(id: &'a Name, scope: &Scope<'a>) -> Diagnostic {
    let allowed = Subject::new(scope, id).dtypes(scope);
    let allowed = listed(scope.framework.dtypes.names(allowed), "and");
    let problem = Diagnostic::error(format!("`{id}` takes none of the dtypes asked for"));
    problem.help(format!("it takes {allowed}"))
}

/// Adds to each axis the dtypes that only earlier versions allowed, and that were usable there.
fn add_lost_dtypes<'a>(
    axes: &mut [Axis<'a>],
    scope: &Scope<'a>,
    columns: &[Column<'a>],
    subject: Subject<'a>,
) -> Result<(), TooComplex> {
    let mut lost: Region = Axis::space(axes);
    for history in scope.builds.iter().filter(|history| history.len() > 1) {
        let of_build = columns
            .iter()
            .filter(|column| std::ptr::eq(column.release, &history[history.len() - 1]));
        let Some(widened) = of_build
            .clone()
            .next()
            .and_then(|column| widened(axes, column, subject))
        else {
            continue;
        };
        for column in of_build {
            for (region, dated) in History::new(column, subject).answers(&widened)?.iter() {
                if dated.since.is_some_and(|since| since.lost.is_some()) {
                    lost.iter_mut()
                        .zip(region)
                        .for_each(|(all, &own)| *all |= own);
                }
            }
        }
    }
    axes.iter_mut()
        .zip(lost)
        .for_each(|(axis, dtypes)| axis.dtypes = dtypes);
    Ok(())
}

/// `axes` with the dtypes that earlier versions of the column's build allowed, if that adds any.
fn widened<'a>(
    axes: &[Axis<'a>],
    column: &Column<'a>,
    subject: Subject<'a>,
) -> Option<Vec<Axis<'a>>> {
    let mut widened = axes.to_vec();
    for earlier in History::new(column, subject).earlier_axes() {
        if let Some(axis) = widened.iter_mut().find(|axis| axis.name == earlier.name) {
            axis.dtypes |= earlier.dtypes;
        }
    }
    (widened != axes).then_some(widened)
}
