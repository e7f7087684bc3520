//! Says how far a table can be trusted: what was run, for which call, and on what terms.

use indexmap::IndexMap;
use smallvec::smallvec;

use super::document::{Line, code, joined, text};
use super::{captions, dtype_lists};
use crate::artifact::{Declared, Name};
use crate::catalog::{Column, Scope};
use crate::lookup::{Axis, compact};
use crate::matrix::{Basis, Table};
use crate::text::{distinct, listed};

/// More regions than this would be a second table.
const MAX_GAPS_LISTED: usize = 3;
const DECLARED_BY_DEFAULT: &str = "declared by default";

/// The words under a column's heading. `None` if the whole table rests on a registry.
pub fn label(table: &Table, basis: &Basis) -> Option<&'static str> {
    (!table.is_only_registered()).then_some(match table.subject.is_function {
        _ if !basis.has_runs => unrun_label(basis),
        false if basis.has_gaps => "partly run",
        false => "run",
        true if basis.has_gaps => "some ops run",
        true => "ops run",
    })
}

/// The words under an overview's heading, for the ops that are usable in that column.
pub fn label_of_many(bases: &[&Basis]) -> String {
    let run = bases.iter().filter(|basis| basis.has_runs).count();
    let with_default = Some(Declared::Inherited);
    let by_default = bases
        .iter()
        .filter(|basis| basis.declared == with_default)
        .count();
    if run > 0 {
        format!("{run} run")
    } else if by_default > 0 {
        format!("declared, {by_default} by default")
    } else {
        unrun_label(&Basis::of_many(bases)).to_owned()
    }
}

/// Like [`label_of_many`] without its counts, so that it holds for any of the ops.
pub fn label_of_any(bases: &[&Basis]) -> &'static str {
    match bases.iter().filter(|basis| basis.has_runs).count() {
        0 if bases
            .iter()
            .any(|it| it.declared == Some(Declared::Inherited)) =>
        {
            "declared, maybe by default"
        }
        0 if bases.iter().any(|it| it.declared.is_some()) => "declared",
        0 => unrun_label(&Basis::of_many(bases)),
        run if run == bases.len() => "run",
        _ => "partly run",
    }
}

fn unrun_label(basis: &Basis) -> &'static str {
    match basis.declared {
        None if basis.is_imported => "imported",
        None => "registered only",
        Some(Declared::Own) => "declared",
        Some(Declared::Inherited) if basis.has_support => DECLARED_BY_DEFAULT,
        Some(Declared::Inherited | Declared::Absent) => "not declared",
    }
}

/// What "declared" means, and the hardware that it is for. `bases` has one for each column.
pub fn on_declarations<'a>(bases: &[Basis], scope: &Scope) -> Option<Line<'a>> {
    let mut declared: Vec<(Column, &Basis)> = scope.columns().into_iter().zip(bases).collect();
    declared.retain(|(_, basis)| matches!(unrun_label(basis), "declared" | DECLARED_BY_DEFAULT));
    if declared.is_empty() {
        return None;
    }
    let framework = &scope.framework.name;
    let mut line = format!("Declared: listed in {framework}’s tests, and not run here.");
    if declared
        .iter()
        .any(|(_, basis)| unrun_label(basis) == DECLARED_BY_DEFAULT)
    {
        line.push_str(
            " By default: the device has no list of its own, and is tested with the common one.",
        );
    }
    let devices = declared.iter().map(|(column, _)| column.device);
    let assumptions = devices.filter_map(|device| {
        Some(format!(
            "{} for {}",
            device.assumes.as_ref()?,
            device.label()
        ))
    });
    let assumptions = distinct(assumptions);
    if !assumptions.is_empty() {
        line.extend([" It assumes ", &listed(assumptions, "and"), "."]);
    }
    Some(smallvec![text(line)])
}

/// "Only registered on CPU: `T`: variant.", for each column that is partly run.
pub fn gaps<'a>(table: &Table<'a>, scope: &Scope<'a>) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    if table.bases.iter().all(|basis| !has_unmarked_gaps(basis)) {
        return lines;
    }
    for (column, basis) in scope.columns().iter().zip(&table.bases) {
        if !has_unmarked_gaps(basis) {
            continue;
        }
        let device = captions::column_name(column, scope);
        let mut line: Line = smallvec![text(format!("Only registered on {device}: "))];
        let pieces = compact(&Axis::space(&table.axes), basis.unmarked_gaps.clone());
        if pieces.len() > MAX_GAPS_LISTED {
            line.push(text("some combinations, which only a query tells apart"));
        } else {
            for (index, piece) in pieces.iter().enumerate() {
                line.extend((index > 0).then(|| text(" · ")));
                let dtypes = &scope.framework.dtypes;
                line.extend(dtype_lists::region(&piece.region, &table.axes, dtypes));
            }
        }
        line.push(text("."));
        lines.push(line);
    }
    lines
}

fn has_unmarked_gaps(basis: &Basis) -> bool {
    basis.has_runs && !basis.unmarked_gaps.is_empty()
}

/// What a call of the op or function must be like for the answers in `columns` to hold.
pub fn terms<'a>(id: &str, columns: &[Column<'a>], scope: &Scope<'a>) -> Vec<Line<'a>> {
    let mut devices_by_inputs: IndexMap<Vec<&Name>, Vec<String>> = IndexMap::new();
    let mut examples = Vec::new();
    for column in columns {
        if let Some(op) = column.release.op(id, scope.opset) {
            let kernels = op.kernels_on(&column.device.id);
            let inputs = distinct(kernels.flat_map(|kernel| &kernel.constants));
            if !inputs.is_empty() {
                let devices = devices_by_inputs.entry(inputs).or_default();
                devices.push(captions::column_name(column, scope));
            }
        } else if let Some(function) = column.release.function(id) {
            examples.extend(function.example.as_deref());
        }
    }
    let constants = devices_by_inputs.iter();
    let constants = constants.map(|(inputs, devices)| must_be_constant(inputs, devices));
    let examples = distinct(examples).into_iter().map(holds_for);
    constants.chain(examples).collect()
}

fn must_be_constant<'a>(inputs: &[&'a Name], devices: &[String]) -> Line<'a> {
    let mut line: Line = smallvec![text(format!("On {}, ", listed(devices, "and")))];
    line.extend(joined(inputs.iter().map(|name| code(name.as_str())), ", "));
    line.push(text(match inputs {
        [_] => " must be a compile-time constant: it cannot depend on the data.",
        _ => " must be compile-time constants: they cannot depend on the data.",
    }));
    line
}

fn holds_for(example: &str) -> Line<'_> {
    smallvec![
        text("This holds for the call "),
        code(example),
        text(". Other arguments may lead to other ops."),
    ]
}
