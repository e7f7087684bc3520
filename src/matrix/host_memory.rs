//! Which arguments of an op stay in host memory.

use crate::artifact::{Name, Op};
use crate::catalog::{Column, Scope};
use crate::diagnostic::Result;
use crate::lookup::{Answer, Axis, Combination, Definition, Piece, TooComplex, compact};

/// The arguments that one device keeps in host memory, and for which dtypes.
pub struct HostMemory<'a> {
    pub column: Column<'a>,
    pub arguments: &'a [Name],
    pub axes: Vec<Axis<'a>>,
    /// Empty if it holds for every kernel of the device.
    pub pieces: Vec<Piece>,
}

/// What each of the scope's columns keeps in host memory for the op `id`.
pub fn host_memory<'a>(scope: &Scope<'a>, id: &str) -> Result<Vec<HostMemory<'a>>> {
    let mut found = Vec::new();
    for column in scope.columns() {
        if let Some(op) = column.release.op(id, scope.opset)
            && op
                .kernels_on(&column.device.id)
                .any(|kernel| !kernel.host_memory.is_empty())
        {
            found.extend(in_column(column, op).map_err(|error| error.about(id))?);
        }
    }
    Ok(found)
}

fn in_column<'a>(column: Column<'a>, op: &'a Op) -> Result<Vec<HostMemory<'a>>, TooComplex> {
    let definition = Definition::of_op(column.release, op);
    let axes = definition.axes();
    let space = Axis::space(&axes);
    let answers = definition.answers(&column.device.id, &axes, &Combination::default())?;
    let lists = answers.map(arguments_on_host).joined(&space)?;
    let is_uniform = lists.outcomes.iter().flatten().count() == 1;

    let mut found = Vec::new();
    for (outcome, arguments) in lists.outcomes.iter().enumerate() {
        let Some(arguments) = arguments.filter(|arguments| !arguments.is_empty()) else {
            continue;
        };
        let mut pieces = lists.pieces.clone();
        pieces.retain(|piece| !is_uniform && piece.outcome == outcome);
        let pieces = compact(&space, pieces);
        found.push(HostMemory {
            column,
            arguments,
            axes: axes.clone(),
            pieces,
        });
    }
    Ok(found)
}

/// `None` where there is no usable kernel.
fn arguments_on_host(answer: Answer<'_>) -> Option<&[Name]> {
    match answer {
        Answer::Op(verdict) => verdict.host_memory(),
        _ => None,
    }
}
