//! The view of a generated page: an op's signature, tables and host memory.

use smallvec::smallvec;

use super::document::{Block, Document, GridCell, Line, Links, Span, code, joined, text};
use super::{captions, dtype_lists, note};
use crate::artifact::{Map, Name};
use crate::catalog::{DtypeSet, Scope};
use crate::matrix::{HostMemory, Table};
use crate::text::distinct;

/// All of a generated page but its heading.
pub fn page<'a>(
    tables: &[Table<'a>],
    host_memory: &[HostMemory<'a>],
    scope: &Scope<'a>,
    links: &Links,
) -> Document<'a> {
    let table = tables.last().expect("an op has a table");
    let description = scope.description(table.subject.id);
    let mut blocks = Vec::from_iter(description.map(|it| Block::Paragraph(note::with_links(it))));
    blocks.extend(signature(table, scope));
    blocks.extend(names(table.subject.id, scope));
    blocks.extend(super::table::without_families(tables, scope, links));
    blocks.extend(params(table, scope).map(Block::Aside));
    if !host_memory.is_empty() {
        let rows = host_memory
            .iter()
            .map(|entry| host_memory_row(entry, scope))
            .collect();
        let head = ["Device", "Arguments", "Dtypes"];
        blocks.push(Block::prose(
            "Arguments that stay in host memory",
            &head,
            rows,
        ));
    }
    blocks.extend(dtype_lists::legend(&blocks, &scope.framework.dtypes));
    blocks.into()
}

/// What the rows do not show of the params: a default, or the dtypes that are in no row.
fn params<'a>(table: &Table<'a>, scope: &Scope<'a>) -> Option<Line<'a>> {
    // A table that was imported does not say what an op allows.
    if table.bases.iter().all(|basis| basis.is_imported) {
        return None;
    }
    let mut line = Line::new();
    for (index, axis) in table.axes.iter().enumerate() {
        let rows = table.sections().iter().flat_map(|section| &section.rows);
        if rows.map(|row| row.region[index]).collect::<DtypeSet>() != axis.dtypes {
            line.extend([code(axis.name), text(" allows ")]);
            line.extend(dtype_lists::param_values(
                axis.dtypes,
                axis,
                &scope.framework.dtypes,
            ));
            line.push(text(". "));
        }
        if let Some(default) = axis.default {
            line.extend([code(axis.name), text(format!(" is {default} by default. "))]);
        }
    }
    (!line.is_empty()).then_some(line)
}

fn host_memory_row<'a>(entry: &HostMemory<'a>, scope: &Scope) -> Vec<GridCell<'a>> {
    let mut dtypes = Line::new();
    for piece in &entry.pieces {
        if !dtypes.is_empty() {
            dtypes.push(Span::Break);
        }
        dtypes.extend(dtype_lists::region(
            &piece.region,
            &entry.axes,
            &scope.framework.dtypes,
        ));
    }
    if dtypes.is_empty() {
        dtypes.push(text("all that have a kernel"));
    }
    let arguments: Line =
        joined(entry.arguments.iter().map(|name| code(name.as_str())), ", ").collect();
    let device = text(captions::column_name(&entry.column, scope));
    vec![device.into(), arguments.into(), dtypes.into()]
}

/// "Also called `tf.math.erf`. Documentation".
fn names<'a>(id: &'a str, scope: &Scope<'a>) -> Option<Block<'a>> {
    let mut line = Line::new();
    let aliases = other_names(id, scope);
    if !aliases.is_empty() {
        line.push(text("Also called "));
        line.extend(joined(aliases.into_iter().map(code), ", "));
        line.push(text(". "));
    }
    if let Some(category) = scope.category(id) {
        line.push(text(format!("Category: {category}. ")));
    }
    if let Some(url) = scope.url(id) {
        line.push(Span::Link(url.to_owned(), vec![text("Documentation")]));
    }
    (!line.is_empty()).then_some(Block::Paragraph(line))
}

/// The full aliases, and the last part of each name: mdBook's search does not split at a dot.
fn other_names<'a>(id: &'a str, scope: &Scope<'a>) -> Vec<&'a str> {
    let mut all = vec![id];
    all.extend(scope.aliases(id).into_iter().map(Name::as_str));
    let mut names = all.clone();
    names.retain(|name| !all.iter().any(|longer| is_short_for(name, longer)));
    for name in all {
        let last = name.rsplit_once("::").or(name.rsplit_once('.'));
        names.extend(
            last.map(|(_, last)| last)
                .filter(|it| !it.eq_ignore_ascii_case(id)),
        );
    }
    names.retain(|&name| name != id);
    distinct(names)
}

/// `Tensor.add` goes without saying beside `torch.Tensor.add`.
fn is_short_for(alias: &str, name: &str) -> bool {
    name.strip_suffix(alias)
        .is_some_and(|start| start.ends_with('.'))
}

/// `Add(x: T, y: T) → z: T`.
fn signature<'a>(table: &Table<'a>, scope: &Scope<'a>) -> Option<Block<'a>> {
    let op = scope
        .ops(table.subject.id)
        .find(|op| !op.inputs.is_empty() || !op.outputs.is_empty())?;
    let mut signature = format!("{}({})", op.name, argument_list(&op.inputs));
    if !op.outputs.is_empty() {
        signature.extend([" → ", &argument_list(&op.outputs)]);
    }
    Some(Block::Paragraph(smallvec![code(signature)]))
}

fn argument_list(arguments: &Map<Name>) -> String {
    let typed = arguments
        .iter()
        .map(|(name, dtype)| format!("{name}: {dtype}"));
    typed.collect::<Vec<_>>().join(", ")
}
