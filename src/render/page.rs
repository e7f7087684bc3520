//! The view of a generated page: an op's signature, table, params and host memory.

use smallvec::smallvec;

use super::document::{Block, Document, GridCell, Line, Links, Span, code, joined, text};
use super::{captions, note, words};
use crate::artifact::{Map, Name};
use crate::catalog::Scope;
use crate::lookup::Axis;
use crate::matrix::{HostMemory, Table};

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
    blocks.extend(super::table::table(tables, scope, links).blocks);
    // A table that was imported does not say what an op allows.
    let is_defined = table.bases.iter().any(|basis| !basis.is_imported);
    if is_defined && !table.subject.is_function && !table.axes.is_empty() {
        let rows = allowed_today(table, scope)
            .iter()
            .map(|axis| param_row(axis, scope))
            .collect();
        blocks.push(Block::prose("Params", &["Param", "Allowed dtypes"], rows));
    }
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
    blocks.into()
}

/// The table's axes may also have dtypes that only an earlier version allowed.
fn allowed_today<'a>(table: &Table<'a>, scope: &Scope<'a>) -> Vec<Axis<'a>> {
    let mut axes = table.subject.axes(scope);
    if let Some(wanted) = scope.dtypes {
        Axis::narrow(&mut axes, wanted);
    }
    axes
}

fn param_row<'a>(axis: &Axis<'a>, scope: &Scope) -> Vec<GridCell<'a>> {
    let mut allowed = words::param_values(axis.dtypes, axis, &scope.framework.dtypes);
    if let Some(default) = axis.default {
        allowed.extend(["; ", default, " by default"]);
    }
    vec![code(axis.name).into(), text(allowed).into()]
}

fn host_memory_row<'a>(entry: &HostMemory<'a>, scope: &Scope) -> Vec<GridCell<'a>> {
    let mut dtypes = Line::new();
    for piece in &entry.pieces {
        if !dtypes.is_empty() {
            dtypes.push(Span::Break);
        }
        dtypes.extend(words::region(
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
fn names<'a>(id: &str, scope: &Scope<'a>) -> Option<Block<'a>> {
    let mut line = Line::new();
    let all = scope.aliases(id);
    let mut aliases = all.clone();
    aliases.retain(|alias| {
        let mut longer = all.iter().map(|name| name.as_str()).chain([id]);
        !longer.any(|name| is_short_for(alias, name))
    });
    if !aliases.is_empty() {
        line.push(text("Also called "));
        line.extend(joined(
            aliases.iter().map(|alias| code(alias.as_str())),
            ", ",
        ));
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

/// `add` and `Tensor.add` go without saying beside `torch.Tensor.add`.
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
