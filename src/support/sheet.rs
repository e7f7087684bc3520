//! The cells of an op or function for every combination, before they are arranged for reading.

use super::cell::{Cell, Remark, Since};
use super::function;
use super::overlay::{Axis, Overlay};
use super::partition::{Partition, Piece, compact};
use super::scope::{Column, Scope};
use crate::artifact::Name;
use crate::diagnostic::Result;

pub struct Sheet<'a> {
    pub axes: Vec<Axis<'a>>,
    /// Each outcome has a cell for each column.
    pub cells: Partition<Vec<Cell<'a>>>,
    pub is_function: bool,
}

impl<'a> Sheet<'a> {
    /// The params of an op, or a function's one dtype.
    pub fn axes(scope: &Scope<'a>, id: &str) -> Vec<Axis<'a>> {
        function::axis(scope, id)
            .map_or_else(|| Axis::union(scope.definitions(id), &scope.framework.dtypes), |axis| vec![axis])
    }

    pub fn new(scope: &Scope<'a>, columns: &[Column<'a>], id: &str, axes: Vec<Axis<'a>>) -> Result<Self> {
        let is_function = scope.definitions(id).next().is_none();
        let cells = if is_function {
            function::cells(scope, columns, id, &axes[0])?
        } else {
            op_cells(scope, columns, id, &axes)?
        };
        Ok(Self { axes, cells, is_function })
    }
}

fn op_cells<'a>(
    scope: &Scope<'a>,
    columns: &[Column<'a>],
    id: &str,
    axes: &[Axis<'a>],
) -> Result<Partition<Vec<Cell<'a>>>> {
    let mut overlay = Overlay::new(id, axes, &scope.framework.dtypes);
    for column in columns {
        for release in column.earlier.iter().chain([column.release]) {
            overlay.add_device(release, release.op(id, scope.opset), &column.device.id);
        }
    }
    scope.framework.notes_on(id).iter().for_each(|note| overlay.add_note(note));
    let absent = |column: &Column| scope.builds.len() > 1 && column.release.op(id, scope.opset).is_none();
    let opset = |column: &Column| column.release.op(id, scope.opset)?.opset_shown(scope.opset);
    overlay.split(|mut verdicts, notes| {
        let cell = |column: &Column<'a>| {
            let (before, now) = (&verdicts[..column.earlier.len()], &verdicts[column.earlier.len()]);
            verdicts = &verdicts[column.earlier.len() + 1..];
            let mut cell = Cell { since: Since::find(column.release, now, column.earlier, before), ..Cell::new(now) };
            cell.remarks.extend(absent(column).then_some(Remark::Absent));
            cell.annotate(
                notes.iter().copied().filter(|note| note.applies_to(column.release, column.device, opset(column))),
            );
            cell
        };
        columns.iter().map(cell).collect()
    })
}

/// The arguments that one device keeps in host memory, and for which dtypes.
pub struct HostMemory<'a> {
    pub column: Column<'a>,
    pub arguments: &'a [Name],
    pub axes: Vec<Axis<'a>>,
    /// Empty if it holds for every kernel of the device.
    pub pieces: Vec<Piece>,
}

pub fn host_memory<'a>(scope: &Scope<'a>, id: &str) -> Result<Vec<HostMemory<'a>>> {
    let mut found = Vec::new();
    for column in scope.columns() {
        let Some(op) = column.release.op(id, scope.opset) else { continue };
        if op.kernels.iter().all(|kernel| kernel.device != column.device.id || kernel.host_memory.is_empty()) {
            continue;
        }
        let axes = Axis::union([(column.release, op)].into_iter(), &scope.framework.dtypes);
        let mut overlay = Overlay::new(id, &axes, &scope.framework.dtypes);
        overlay.add_device(column.release, Some(op), &column.device.id);
        let Partition { outcomes, pieces } = overlay.split(|verdicts, _| {
            let kernel = verdicts[0].cases.first().copied().or(verdicts[0].kernel);
            kernel.filter(|kernel| kernel.status.is_usable()).map(|kernel| kernel.host_memory.as_slice())
        })?;
        let varies = outcomes.iter().flatten().count() > 1;
        for (outcome, arguments) in outcomes.iter().enumerate() {
            if let Some(arguments) = arguments.filter(|arguments| !arguments.is_empty()) {
                let own = pieces.iter().filter(|piece| varies && piece.outcome == outcome).cloned().collect();
                found.push(HostMemory {
                    column,
                    arguments,
                    pieces: compact(&Axis::space(&axes), own),
                    axes: axes.clone(),
                });
            }
        }
    }
    Ok(found)
}
