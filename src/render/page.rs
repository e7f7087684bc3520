//! The view of a generated page: an op's signature, table, params and host memory.

use smallvec::smallvec;

use super::document::{
    Block, Document, Grid, GridCell, GridKind, Line, Links, Span, code, joined, text,
};
use super::words;
use crate::artifact::{Map, Name};
use crate::catalog::Scope;
use crate::matrix::{HostMemory, Table};

pub fn page<'a>(
    table: &Table<'a>,
    host_memory: &[HostMemory<'a>],
    scope: &Scope<'a>,
    links: &Links,
) -> Document<'a> {
    let mut blocks = Vec::from_iter(signature(table, scope));
    blocks.extend(super::table(table, scope, links).blocks);
    if !table.is_function && !table.axes.is_empty() {
        let rows = table.axes.iter().map(|axis| {
            let mut allowed = words::dtype_list(axis.dtypes, axis, &scope.framework.dtypes);
            allowed.insert_str(0, if axis.list { "a list of " } else { "" });
            allowed.extend(
                axis.default
                    .map(|default| format!("; {default} by default")),
            );
            vec![code(axis.name).into(), text(allowed).into()]
        });
        blocks.push(prose(
            "Params",
            &["Param", "Allowed dtypes"],
            rows.collect(),
        ));
    }
    if !host_memory.is_empty() {
        let rows = host_memory.iter().map(|entry| {
            let regions = entry.pieces.iter().flat_map(|piece| {
                [Span::Break].into_iter().chain(words::region(
                    &piece.region,
                    &entry.axes,
                    &scope.framework.dtypes,
                ))
            });
            let dtypes: Line = if entry.pieces.is_empty() {
                smallvec![text("all that have a kernel")]
            } else {
                regions.skip(1).collect()
            };
            let arguments: Line =
                joined(entry.arguments.iter().map(|name| code(name.as_str())), ", ").collect();
            vec![
                text(words::column_name(&entry.column, scope)).into(),
                arguments.into(),
                dtypes.into(),
            ]
        });
        blocks.push(prose(
            "Arguments that stay in host memory",
            &["Device", "Arguments", "Dtypes"],
            rows.collect(),
        ));
    }
    blocks.into()
}

pub fn prose<'a>(
    caption: &'static str,
    head: &[&'static str],
    rows: Vec<Vec<GridCell<'a>>>,
) -> Block<'a> {
    let head = head
        .iter()
        .map(|&heading| smallvec![text(heading)])
        .collect();
    Block::Grid(Grid {
        kind: GridKind::Prose,
        caption: smallvec![text(caption)],
        head,
        row_headers: 1,
        rows,
    })
}

/// `Add(x: T, y: T) → z: T`.
fn signature<'a>(table: &Table<'a>, scope: &Scope<'a>) -> Option<Block<'a>> {
    let (_, op) = scope
        .definitions(table.id)
        .find(|(_, op)| !op.inputs.is_empty() || !op.outputs.is_empty())?;
    let list = |arguments: &Map<Name>| {
        arguments
            .iter()
            .map(|(name, dtype)| format!("{name}: {dtype}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let arrow = if op.outputs.is_empty() { "" } else { " → " };
    Some(Block::Paragraph(smallvec![code(format!(
        "{}({}){arrow}{}",
        op.name,
        list(&op.inputs),
        list(&op.outputs)
    ))]))
}
