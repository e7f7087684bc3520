//! The rows under some of a table's columns: exact, disjoint and few.

use smallvec::SmallVec;

use super::cell::Cell;
use super::sheet::Sheet;
use crate::artifact::Status;
use crate::catalog::Column;
use crate::lookup::{Axis, Partition, Piece, TooComplex, compact, varies};

/// The most rows in a section.
const MAX_ROWS: usize = 1000;
/// How many params get a column in a section of one row.
const MAX_FIXED_PARAMS: usize = 3;

/// A section with more rows than this puts its leftovers under the table if it can.
const SHORT: usize = 4;
/// From so many, dtypes without a kernel are too long a list to be worth a row there.
const MANY_DTYPES: usize = 10;

/// One grid of a table.
pub struct Section<'a> {
    pub columns: Vec<Column<'a>>,
    /// Their places among the table's columns.
    pub(super) indices: Vec<usize>,
    /// A cell for each column. Rows refer to these by their `outcome`.
    pub cells: Vec<Vec<Cell<'a>>>,
    pub rows: Vec<Piece>,
    /// The outcome of every combination that no row has. Nothing is known to run there.
    pub rest: Option<usize>,
}

impl<'a> Section<'a> {
    /// Arranges the sheet's columns at `indices`. `all_columns` are those of the whole sheet.
    pub fn new(
        sheet: &Sheet<'a>,
        all_columns: &[Column<'a>],
        indices: &[usize],
    ) -> Result<Self, TooComplex> {
        let space = Axis::space(&sheet.axes);
        let layers: Vec<_> = indices.iter().map(|&index| &sheet.columns[index]).collect();
        let joined = Partition::overlay(&space, &layers, |cells, _| cells.to_vec())?;
        let cells: Vec<Vec<Cell>> = joined
            .outcomes
            .iter()
            .map(|cells| cells.iter().copied().cloned().collect())
            .collect();

        let mut rows = joined.pieces;
        let is_part = indices.len() < all_columns.len();
        let has_rest = is_part || leftovers_are_many(&sheet.axes, &rows);
        let mut rest = plainest_without_kernel(&cells).filter(|_| has_rest);
        if is_part && rest.is_none() {
            // One kernel for every pair of dtypes, as `Cast` has, leaves only refusals.
            rest = cells
                .iter()
                .position(|cells| cells.iter().all(is_plain_refusal));
        }
        // A table with no row would be a header alone.
        rest = rest.filter(|_| cells.len() > 1);
        rows.retain(|row| Some(row.outcome) != rest);
        if space.len() > 1 {
            rows = compact(&space, rows);
        }
        if rest.is_none() && rows.len() > SHORT && cells.len() > 1 {
            rest = leftovers_of_long_table(&cells, &rows);
            rows.retain(|row| Some(row.outcome) != rest);
        }
        if rows.len() > MAX_ROWS {
            return Err(TooComplex);
        }
        // The best-supported rows come first, and among equals the framework's own order of dtypes.
        rows.sort_by_key(|row| {
            let unusable = cells[row.outcome]
                .iter()
                .filter(|cell| !cell.status.is_usable());
            let first_dtypes: SmallVec<[_; 4]> = row.region.iter().map(|set| set.first()).collect();
            (unusable.count(), first_dtypes)
        });
        let columns = indices.iter().map(|&index| all_columns[index]).collect();
        Ok(Self {
            columns,
            indices: indices.to_vec(),
            cells,
            rows,
            rest,
        })
    }

    /// The cells of one of the rows.
    pub fn cells_of(&self, row: &Piece) -> &[Cell<'a>] {
        &self.cells[row.outcome]
    }

    /// Whether it has the same cells in the same rows and columns.
    pub(super) fn reads_like(&self, other: &Self) -> bool {
        let mut rows = self.rows.iter().zip(&other.rows);
        self.indices == other.indices
            && self.rest.map(|it| &self.cells[it]) == other.rest.map(|it| &other.cells[it])
            && self.rows.len() == other.rows.len()
            && rows.all(|(own, twin)| {
                own.region == twin.region && self.cells_of(own) == other.cells_of(twin)
            })
    }

    /// The params that need a column. Each other one has the same dtypes in every row.
    pub fn shown_axes(&self, axes: &[Axis]) -> Vec<usize> {
        let mut shown: Vec<usize> = (0..axes.len()).collect();
        match &self.rows[..] {
            [row] if axes.len() > MAX_FIXED_PARAMS => {
                shown.retain(|&index| row.region[index] != axes[index].dtypes);
                shown.truncate(MAX_FIXED_PARAMS);
            }
            [_] => {}
            rows => shown.retain(|&index| varies(rows, index)),
        }
        if shown.is_empty() {
            shown.extend(Axis::widest(axes));
        }
        shown
    }
}

/// Dtypes that an op lists and nothing implements are worth a row. Combinations of several params,
/// and the leftovers of "any type", are too many for that.
fn leftovers_are_many(axes: &[Axis], pieces: &[Piece]) -> bool {
    let mut varying = (0..axes.len()).filter(|&index| varies(pieces, index));
    varying.clone().count() > 1 || varying.any(|index| axes[index].any)
}

/// The outcome that has least to tell, among those in which no column has a kernel.
fn plainest_without_kernel(outcomes: &[Vec<Cell>]) -> Option<usize> {
    let candidates =
        (0..outcomes.len()).filter(|&index| outcomes[index].iter().all(never_had_kernel));
    candidates.min_by_key(|&index| match &outcomes[index] {
        cells if cells.iter().all(says_nothing) => 0,
        cells => 1 + cells.iter().map(words_needed).sum::<usize>(),
    })
}

/// Of the outcomes that promise nothing and have no footnote, the one with the most combinations.
fn leftovers_of_long_table(outcomes: &[Vec<Cell>], rows: &[Piece]) -> Option<usize> {
    let mut sizes = vec![0; outcomes.len()];
    for row in rows {
        let size = row.region.iter().map(|set| set.len());
        sizes[row.outcome] = size
            .fold(1, usize::saturating_mul)
            .saturating_add(sizes[row.outcome]);
    }
    let candidates = (0..outcomes.len()).filter(|&index| {
        let cells = &outcomes[index];
        let is_short_gap = cells.iter().all(never_had_kernel) && sizes[index] < MANY_DTYPES;
        cells.iter().all(promises_nothing) && !is_short_gap
    });
    candidates.max_by_key(|&index| sizes[index])
}

fn promises_nothing(cell: &Cell) -> bool {
    let is_plain = cell.since.is_none() && cell.remarks.is_empty();
    is_plain && (cell.status == Status::Generic || !cell.status.is_usable())
}

fn says_nothing(cell: &Cell) -> bool {
    cell.status == Status::Unknown && cell.remarks.is_empty()
}

fn never_had_kernel(cell: &Cell) -> bool {
    matches!(cell.status, Status::No | Status::Unknown) && cell.since.is_none()
}

fn is_plain_refusal(cell: &Cell) -> bool {
    cell.status == Status::Refused && cell.since.is_none() && cell.remarks.is_empty()
}

fn words_needed(cell: &Cell) -> usize {
    2 * cell.remarks.len() + usize::from(cell.status != Status::No)
}
