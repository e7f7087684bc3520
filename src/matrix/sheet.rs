//! The cells of an op or function for every combination, before they are arranged for reading.

use super::cell::{Cell, Remark, Since};
use crate::catalog::{Column, Scope};
use crate::compare::change::settled_attrs;
use crate::lookup::function;
use crate::lookup::overlay::{Axis, Overlay};
use crate::lookup::partition::Partition;

use crate::diagnostic::{Diagnostic, Result};
use crate::text::listed;

pub struct Sheet<'a> {
    pub axes: Vec<Axis<'a>>,
    /// Each outcome has a cell for each column.
    pub cells: Partition<Vec<Cell<'a>>>,
    pub is_function: bool,
}

impl<'a> Sheet<'a> {
    /// The params of an op, or a function's one dtype.
    pub fn axes(scope: &Scope<'a>, id: &str) -> Vec<Axis<'a>> {
        function::axis(scope, id).map_or_else(
            || Axis::union(scope.definitions(id), &scope.framework.dtypes),
            |axis| vec![axis],
        )
    }

    /// `axes` with only the dtypes that the scope asks for.
    pub fn narrowed(scope: &Scope<'a>, id: &str, mut axes: Vec<Axis<'a>>) -> Result<Vec<Axis<'a>>> {
        scope
            .dtypes
            .map_or(Ok(()), |wanted| Axis::narrow(&mut axes, wanted))
            .map_err(|allowed| {
                let allowed = listed(scope.framework.dtypes.names(allowed), "and");
                Diagnostic::error(format!("`{id}` takes none of the dtypes asked for"))
                    .help(format!("it takes {allowed}"))
            })?;
        Ok(axes)
    }

    pub fn new(
        scope: &Scope<'a>,
        columns: &[Column<'a>],
        id: &str,
        axes: Vec<Axis<'a>>,
    ) -> Result<Self> {
        let is_function = scope.definitions(id).next().is_none();
        let cells = if is_function {
            function::cells(scope, columns, id, &axes[0])?
        } else {
            op_cells(scope, columns, id, &axes)?
        };
        Ok(Self {
            axes,
            cells,
            is_function,
        })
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
        let now = column.release.op(id, scope.opset);
        for older in column.earlier {
            // A release says nothing about opsets that came after it.
            match now.and_then(|op| {
                Some((
                    op.opsets?,
                    op.opset_shown(scope.opset)?.min(older.newest_opset(op)?),
                ))
            }) {
                Some((shown, opset)) if !shown.contains(opset) => overlay.add_unknown(),
                comparable => overlay.add_compared(
                    older,
                    older.op(id, comparable.map(|(_, opset)| opset)),
                    now,
                    &column.device.id,
                ),
            }
        }
        overlay.add_device(column.release, now, &column.device.id);
    }
    scope
        .framework
        .notes_on(id)
        .iter()
        .for_each(|note| overlay.add_note(note));
    let absent =
        |column: &Column| scope.builds.len() > 1 && column.release.op(id, scope.opset).is_none();
    let opset = |column: &Column| column.release.op(id, scope.opset)?.opset_shown(scope.opset);
    overlay.split(|mut verdicts, notes| {
        let cell = |column: &Column<'a>| {
            let (before, now) = (
                &verdicts[..column.earlier.len()],
                &verdicts[column.earlier.len()],
            );
            verdicts = &verdicts[column.earlier.len() + 1..];
            let mut cell = Cell {
                since: Since::find(column, now, before, |older| {
                    settled_attrs(
                        older.op(id, scope.opset),
                        column.release.op(id, scope.opset),
                    )
                }),
                ..Cell::new(now)
            };
            cell.remarks
                .extend(absent(column).then_some(Remark::Absent));
            cell.annotate(
                notes
                    .iter()
                    .copied()
                    .filter(|note| note.applies_to(column.release, column.device, opset(column))),
            );
            cell
        };
        columns.iter().map(cell).collect()
    })
}
