//! Which arguments of an op stay in host memory.

use crate::artifact::Name;
use crate::catalog::{Column, Scope};
use crate::diagnostic::Result;
use crate::lookup::overlay::{Axis, Overlay};
use crate::lookup::partition::{Partition, Piece, compact};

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
        let Some(op) = column.release.op(id, scope.opset) else {
            continue;
        };
        if op
            .kernels
            .iter()
            .all(|kernel| kernel.device != column.device.id || kernel.host_memory.is_empty())
        {
            continue;
        }
        let axes = Axis::union([(column.release, op)].into_iter(), &scope.framework.dtypes);
        let mut overlay = Overlay::new(id, &axes, &scope.framework.dtypes);
        overlay.add_device(column.release, Some(op), &column.device.id);
        let Partition { outcomes, pieces } = overlay.split(|verdicts, _| {
            let kernel = verdicts[0].cases.first().copied().or(verdicts[0].kernel);
            kernel
                .filter(|kernel| kernel.status.is_usable())
                .map(|kernel| kernel.host_memory.as_slice())
        })?;
        let varies = outcomes.iter().flatten().count() > 1;
        for (outcome, arguments) in outcomes.iter().enumerate() {
            if let Some(arguments) = arguments.filter(|arguments| !arguments.is_empty()) {
                let own = pieces
                    .iter()
                    .filter(|piece| varies && piece.outcome == outcome)
                    .cloned()
                    .collect();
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
