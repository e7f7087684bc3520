//! The rows of one op's table: exact, disjoint and few.

use super::cell::Cell;
use super::sheet::Sheet;
use crate::artifact::{Name, Status};
use crate::catalog::{Column, Scope};
use crate::diagnostic::Result;
use crate::lookup::overlay::{Axis, too_complex};
use crate::lookup::partition::{Partition, Piece, compact, varies};

/// The most rows in a table.
pub const MAX_ROWS: usize = 1000;
/// A table of several params that is longer than this is tried as a table for each device.
const LONG: usize = 8;
/// How many params get a column in a table of one row.
const MAX_FIXED_COLUMNS: usize = 3;

pub struct Table<'a> {
    pub id: &'a Name,
    pub is_function: bool,
    pub axes: Vec<Axis<'a>>,
    pub grid: Section<'a>,
}

/// Rows under some columns.
pub struct Section<'a> {
    pub columns: Vec<Column<'a>>,
    /// The cells that rows refer to by their `outcome`.
    pub cells: Vec<Vec<Cell<'a>>>,
    pub rows: Vec<Piece>,
    /// The outcome of every combination that no row has. Nothing runs there.
    pub rest: Option<usize>,
}

impl<'a> Table<'a> {
    pub fn new(scope: &Scope<'a>, id: &'a Name) -> Result<Self> {
        scope.require_opset(id)?;
        let axes = Sheet::narrowed(scope, id, Sheet::axes(scope, id))?;
        let columns = scope.columns();
        let Sheet {
            axes,
            cells,
            is_function,
        } = Sheet::new(scope, &columns, id, axes)?;
        let grid = Section::new(columns, &axes, cells);
        if grid.rows.len() > MAX_ROWS {
            Err(too_complex(id))
        } else {
            Ok(Self {
                id,
                is_function,
                axes,
                grid,
            })
        }
    }

    /// A grid for each set of columns that agree, where that is much easier to read than the joint one.
    pub fn by_device(&self) -> Option<Vec<Section<'a>>> {
        let joint = &self.grid;
        if joint.rows.len() <= LONG || joint.shown_axes(&self.axes).len() < 2 {
            return None;
        }
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for column in 0..joint.columns.len() {
            match groups.iter_mut().find(|group| {
                joint
                    .cells
                    .iter()
                    .all(|cells| cells[group[0]] == cells[column])
            }) {
                Some(group) => group.push(column),
                None => groups.push(vec![column]),
            }
        }
        let grids: Vec<Section> = groups
            .iter()
            .map(|group| joint.only(group, &self.axes))
            .collect();
        (grids.len() > 1
            && grids.iter().map(|grid| grid.rows.len()).sum::<usize>()
                <= joint.rows.len() + grids.len())
        .then_some(grids)
    }
}

impl<'a> Section<'a> {
    fn new(
        columns: Vec<Column<'a>>,
        axes: &[Axis],
        Partition {
            outcomes: cells,
            mut pieces,
        }: Partition<Vec<Cell<'a>>>,
    ) -> Self {
        // Dtypes that an op lists and nothing implements are worth a row. Combinations, and the leftovers of "any type", are legion.
        let varying: Vec<&Axis> = axes
            .iter()
            .enumerate()
            .filter(|(index, _)| varies(&pieces, *index))
            .map(|(_, axis)| axis)
            .collect();
        let has_rest = varying.len() > 1 || varying.iter().any(|axis| axis.any);
        let has_no_kernel = |cell: &Cell| {
            matches!(cell.status, Status::No | Status::Unknown) && cell.since.is_none()
        };
        let plainness = |&outcome: &usize| {
            cells[outcome]
                .iter()
                .map(|cell| 2 * cell.remarks.len() + usize::from(cell.status != Status::No))
                .sum::<usize>()
        };
        let rest = (0..cells.len())
            .filter(|&outcome| has_rest && cells[outcome].iter().all(has_no_kernel))
            .min_by_key(plainness);
        pieces.retain(|piece| Some(piece.outcome) != rest);
        Self::arranged(columns, axes, cells, pieces, rest)
    }

    fn arranged(
        columns: Vec<Column<'a>>,
        axes: &[Axis],
        cells: Vec<Vec<Cell<'a>>>,
        pieces: Vec<Piece>,
        rest: Option<usize>,
    ) -> Self {
        let mut rows = if axes.len() > 1 {
            compact(&Axis::space(axes), pieces)
        } else {
            pieces
        };
        // The best-supported rows come first, and among equals the framework's own order of dtypes.
        rows.sort_by_key(|row| {
            let cells = &cells[row.outcome];
            let dead = cells.iter().filter(|cell| !cell.status.is_usable()).count();
            (
                dead,
                row.region
                    .iter()
                    .map(|dtypes| dtypes.indices().next())
                    .collect::<smallvec::SmallVec<[_; 4]>>(),
            )
        });
        Self {
            columns,
            cells,
            rows,
            rest,
        }
    }

    /// The same answers, for some of the columns.
    fn only(&self, columns: &[usize], axes: &[Axis]) -> Self {
        let projected: Vec<Vec<Cell>> = self
            .cells
            .iter()
            .map(|cells| {
                columns
                    .iter()
                    .map(|&column| cells[column].clone())
                    .collect()
            })
            .collect();
        let first_equal = |outcome: usize| {
            projected
                .iter()
                .position(|cells| *cells == projected[outcome])
                .unwrap_or(outcome)
        };
        let mut pieces: Vec<Piece> = self
            .rows
            .iter()
            .map(|row| Piece {
                region: row.region.clone(),
                outcome: first_equal(row.outcome),
            })
            .collect();
        let nothing_runs = |cell: &Cell| {
            !cell.status.is_usable() && cell.since.is_none() && cell.remarks.is_empty()
        };
        let dead = pieces
            .iter()
            .map(|piece| piece.outcome)
            .filter(|&outcome| projected[outcome].iter().all(nothing_runs));
        let rest = self
            .rest
            .map(first_equal)
            .or_else(|| dead.max_by_key(|&outcome| projected[outcome][0].status));
        pieces.retain(|piece| Some(piece.outcome) != rest);
        Self::arranged(
            columns.iter().map(|&column| self.columns[column]).collect(),
            axes,
            projected,
            pieces,
            rest,
        )
    }

    /// The params that need a column. Each other one has the same dtypes in every row.
    pub fn shown_axes(&self, axes: &[Axis]) -> Vec<usize> {
        let mut shown: Vec<usize> = (0..axes.len())
            .filter(|&axis| varies(&self.rows, axis))
            .collect();
        if let (true, [row]) = (shown.is_empty(), &self.rows[..]) {
            shown.extend(
                (0..axes.len())
                    .filter(|&axis| {
                        axes.len() <= MAX_FIXED_COLUMNS || row.region[axis] != axes[axis].dtypes
                    })
                    .take(MAX_FIXED_COLUMNS),
            );
        }
        if shown.is_empty() {
            shown.extend(super::summary::main_axis(axes));
        }
        shown
    }
}
