//! A function's support: that of the worst op in its trace.

use super::overlay::Axis;
use super::partition::{Partition, Piece};
use super::query::{self, Answer, Given};
use super::verdict::Verdict;
use crate::artifact::{Device, Function, Name, Status, Use};
use crate::catalog::DtypeSet;
use crate::catalog::{Column, Scope};
use crate::catalog::{Framework, Release};
use crate::diagnostic::Result;
use crate::matrix::cell::{Cell, Remark, Since};
use crate::text::distinct;

/// The name of a function's one param.
pub const PARAM: &str = "dtype";

/// The dtypes that the function was tried with, if `name` is a function.
pub fn axis<'a>(scope: &Scope<'a>, name: &str) -> Option<Axis<'a>> {
    let tried = |function: &Function| {
        scope
            .framework
            .dtypes
            .set(function.dtypes.iter().chain(&function.untraced))
    };
    let dtypes = scope
        .releases()
        .filter_map(|release| release.function(name))
        .map(tried)
        .reduce(|a, b| a | b)?;
    Some(Axis {
        name: PARAM,
        dtypes,
        any: false,
        list: false,
        default: None,
    })
}

pub fn cells<'a>(
    scope: &Scope<'a>,
    columns: &[Column<'a>],
    name: &str,
    axis: &Axis,
) -> Result<Partition<Vec<Cell<'a>>>> {
    let mut partition = Partition {
        outcomes: Vec::new(),
        pieces: Vec::<Piece>::new(),
    };
    for (index, dtype) in axis
        .dtypes
        .indices()
        .zip(scope.framework.dtypes.names(axis.dtypes))
    {
        let dated = |column: &Column<'a>| {
            let cell_in = |release| cell(scope.framework, release, &column.device.id, name, dtype);
            let now = cell_in(column.release)?;
            let before = column
                .earlier
                .iter()
                .map(|release| cell_in(release).map(|cell| verdict(&cell)))
                .collect::<Result<Vec<_>>>()?;
            Ok(Cell {
                since: Since::find(column, &verdict(&now), &before, |_| Vec::new()),
                ..now
            })
        };
        let cells = columns.iter().map(dated).collect::<Result<Vec<_>>>()?;
        match partition.outcomes.iter().position(|known| *known == cells) {
            Some(outcome) => partition.pieces[outcome].region[0] |= DtypeSet::single(index),
            None => {
                partition.pieces.push(Piece {
                    region: [DtypeSet::single(index)].into_iter().collect(),
                    outcome: partition.outcomes.len(),
                });
                partition.outcomes.push(cells);
            }
        }
    }
    Ok(partition)
}

/// A refusal may be only what a probe found, which an older artifact's silence does not contradict.
fn verdict<'a>(cell: &Cell) -> Verdict<'a> {
    Verdict {
        probed: cell.status == Status::Refused,
        ..Verdict::plain(cell.status)
    }
}

pub fn cell<'a>(
    framework: &'a Framework,
    release: &'a Release,
    device: &str,
    name: &str,
    dtype: &Name,
) -> Result<Cell<'a>> {
    let (Some(function), Some(device)) = (release.function(name), release.artifact.device(device))
    else {
        return Ok(Cell::remarking(Status::Unknown, Remark::Absent));
    };
    if function.untraced.contains(dtype) {
        return Ok(Cell::remarking(Status::Unknown, Remark::Untraced));
    } else if !function.dtypes.contains(dtype) {
        return Ok(Cell::new(&Verdict::plain(Status::Unknown)));
    }
    let uses = function
        .uses
        .iter()
        .filter(|used| used.only.as_ref().is_none_or(|only| only.contains(dtype)));
    let statuses = uses
        .map(|used| Ok((status(framework, release, device, used, dtype)?, &used.op)))
        .collect::<Result<Vec<_>>>()?;
    let mut cell = Cell::new(&Verdict::plain(
        statuses
            .iter()
            .map(|(status, _)| *status)
            .max()
            .unwrap_or(Status::Yes),
    ));
    // Every op that stops the function is named; a lesser flaw only if nothing is worse.
    for status in Status::ALL
        .into_iter()
        .rev()
        .filter(|&status| status != Status::Yes && (status == cell.status || !status.is_usable()))
    {
        let ids = distinct(
            statuses
                .iter()
                .filter(|(own, _)| *own == status)
                .map(|(_, id)| *id),
        );
        let fallback = device
            .fallback
            .as_ref()
            .and_then(|id| release.artifact.device(id))
            .filter(|_| status == Status::No);
        let fallback = fallback.map(|device| (release.source().framework.as_str(), device.label()));
        cell.remarks
            .extend((!ids.is_empty()).then_some(Remark::Ops {
                status,
                ids,
                fallback,
            }));
    }
    let about_dtype = |note: &&crate::matrix::notes::Note| {
        note.types
            .get(PARAM)
            .is_none_or(|dtypes| dtypes.contains(dtype))
    };
    cell.annotate(
        framework
            .notes_on(name)
            .iter()
            .filter(about_dtype)
            .filter(|note| note.applies_to(release, device, None)),
    );
    Ok(cell)
}

fn status(
    framework: &Framework,
    release: &Release,
    device: &Device,
    used: &Use,
    dtype: &Name,
) -> Result<Status> {
    let Some(op) = release.op(&used.op, None) else {
        return Ok(Status::Unknown);
    };
    let concrete = |name: &Name| {
        if name == Use::TRACED_DTYPE {
            dtype.clone()
        } else {
            name.clone()
        }
    };
    let given = Given {
        types: used
            .types
            .iter()
            .filter_map(|(param, names)| {
                Some((op.param(param)?, names.iter().map(concrete).collect()))
            })
            .collect(),
        attrs: used
            .attrs
            .iter()
            .map(|(name, value)| (name.clone(), value.text()))
            .collect(),
        opset: None,
    };
    Ok(
        match query::answer_op(framework, release, device, &used.op, op, given)? {
            Answer::Invalid(_) => Status::No,
            Answer::Valid { cell, .. } => match cell.status {
                // Frameworks keep shapes on the host on purpose, and the data does not follow them.
                Status::Host if used.auxiliary => Status::Yes,
                // An op without inputs, such as a constant, has no data to refuse.
                Status::Generic
                    if used.auxiliary || (op.inputs.is_empty() && !op.outputs.is_empty()) =>
                {
                    Status::Yes
                }
                status => status,
            },
        },
    )
}
