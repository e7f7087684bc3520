//! Tables, replies and diffs as JSON, with every param spelled out.

use serde_json::{Map, Value, json};

use super::document::Links;
pub use super::json_line::to_line;
use super::{captions, footnotes, text};
use crate::artifact::{Device, Name, Status};
use crate::catalog::{DtypeSet, Dtypes, Scope};
use crate::compare::{Calls, ChangedRegion, Diff};
use crate::lookup::Axis;
use crate::matrix::{Basis, Cell, Remark, Reply, Section, Table};
use crate::text::distinct;

/// Gives a cell's value for one key, if it has one.
type CellValue = fn(&Cell) -> Option<Value>;

/// The keys that a row has if any of its cells has a value for them.
const ROW_DETAILS: [(&str, CellValue); 4] = [
    ("since", since),
    ("was", was),
    ("notes", notes),
    ("held_back_by", held_back_by),
];

/// One object for the table, or one for each section of a table that is too long to be one.
pub fn table(table: &Table, scope: &Scope) -> Vec<Value> {
    table
        .fewest_sections()
        .iter()
        .map(|own| section(table, own, scope))
        .collect()
}

fn section(table: &Table, section: &Section, scope: &Scope) -> Value {
    let mut rows = Vec::new();
    for piece in &section.rows {
        let mut row = Map::new();
        row.insert(
            "types".into(),
            types(&piece.region, &table.axes, &scope.framework.dtypes),
        );
        row.extend(cells(section.cells_of(piece)));
        rows.push(row);
    }
    let builds = section
        .columns
        .iter()
        .map(|column| &column.release.source().build);
    let mut object = json!({
        "op": table.subject.id,
        "source": captions::provenance(scope, &[]),
        "devices": ids(section.columns.iter().map(|column| column.device)),
        "builds": builds.collect::<Vec<_>>(),
        "probed": table.bases_of(section).map(how_much_probed).collect::<Vec<_>>(),
        "rows": rows,
    });
    if table.bases.iter().any(|basis| basis.declared.is_some()) {
        let declared = table.bases_of(section).map(|basis| json!(basis.declared));
        object["declared"] = declared.collect();
    }
    let users = distinct(scope.ops(table.subject.id).flat_map(|op| &op.used_by));
    if !users.is_empty() {
        object["used_by"] = json!(users);
    }
    if let Some(rest) = section.rest {
        object["otherwise"] = cells(&section.cells[rest]).into();
    }
    if let Some(opsets) = scope.ops(table.subject.id).find_map(|op| op.opsets) {
        object["opsets"] = json!(opsets);
    }
    if !table.departures.is_empty() {
        let sentences = table
            .departures
            .iter()
            .map(|lost| super::table::departure(lost, scope));
        object["lost"] = sentences.collect();
    }
    object
}

fn how_much_probed(basis: &Basis) -> &'static str {
    match basis {
        _ if !basis.has_runs => "none",
        _ if basis.has_gaps => "some",
        _ => "all",
    }
}

/// A list with an item for each column, under each key.
fn cells(cells: &[Cell]) -> Map<String, Value> {
    let mut row = Map::new();
    row.insert(
        "status".into(),
        cells.iter().map(|cell| cell.status.name()).collect(),
    );
    for (key, value_of) in ROW_DETAILS {
        if cells.iter().any(|cell| value_of(cell).is_some()) {
            row.insert(key.into(), cells.iter().map(value_of).collect());
        }
    }
    row
}

/// Appends one line of `query --batch`, less its line end.
pub fn reply(reply: &Reply, line: &mut String) {
    let mut object = Map::new();
    match reply {
        // Nearly every reply is this, and a batch has hundreds of thousands.
        Reply::Valid { cell, probed, .. } if cell.remarks.is_empty() => {
            let end = if *probed {
                "\", \"probed\": true}"
            } else {
                "\"}"
            };
            return line.extend(["{\"status\": \"", cell.status.name(), end]);
        }
        Reply::Valid { cell, probed, .. } => {
            object.insert("status".into(), reply.word().into());
            object.extend(probed.then(|| ("probed".into(), true.into())));
            object.extend(notes(cell).map(|notes| ("notes".into(), notes)));
            object.extend(held_back_by(cell).map(|ids| ("held_back_by".into(), ids)));
        }
        Reply::Invalid(reason) => {
            object.insert("status".into(), reply.word().into());
            object.insert("reason".into(), reason.as_str().into());
        }
    }
    line.push_str(&to_line(&object.into()));
}

/// A whole diff as one object.
pub fn diff(diff: &Diff) -> Value {
    let one_sided = diff.removed_devices.iter().chain(&diff.added_devices);
    let changes = diff
        .entries
        .iter()
        .map(|entry| change(entry, &diff.new.dtypes));
    json!({
        "old": diff.old.source(),
        "new": diff.new.source(),
        "lost_support": diff.lost_support(),
        "added": diff.added,
        "removed": diff.removed,
        "removed_devices": ids(diff.removed_devices.iter().copied()),
        "uncompared_devices": ids(one_sided.copied()),
        "uncompared_opsets": diff.one_sided_opsets,
        "uncompared_ops": diff.with_dropped_params,
        "changes": changes.collect::<Vec<_>>(),
    })
}

fn change(entry: &ChangedRegion, dtypes: &Dtypes) -> Value {
    let mut change = json!({
        "op": entry.id,
        "change": entry.change.kind,
        "from": entry.change.from,
        "to": entry.change.to,
        "devices": ids(entry.devices.iter().copied()),
        "types": types(&entry.region, &entry.axes, dtypes),
    });
    if let Some(opsets) = entry.opsets {
        change["opsets"] = json!(opsets);
    }
    match &entry.calls {
        Calls::Plain => {}
        Calls::MixedList => change["mixed_list"] = true.into(),
        Calls::OnDefaults(names) => change["by_default"] = json!(names),
    }
    change
}

fn ids<'a>(devices: impl Iterator<Item = &'a Device>) -> Vec<&'a Name> {
    devices.map(|device| &device.id).collect()
}

fn types(region: &[DtypeSet], axes: &[Axis], dtypes: &Dtypes) -> Value {
    let mut types = Map::new();
    for (axis, &set) in axes.iter().zip(region) {
        types.insert(
            axis.name.into(),
            dtypes.names(set).map(Name::as_str).collect(),
        );
    }
    types.into()
}

fn since(cell: &Cell) -> Option<Value> {
    Some(cell.since?.version.into())
}

fn was(cell: &Cell) -> Option<Value> {
    Some(cell.lost()?.name().into())
}

fn notes(cell: &Cell) -> Option<Value> {
    let sentences = cell.remarks.iter().map(|remark| match remark {
        Remark::Note(markdown) => (*markdown).to_owned(),
        other => text::plain(&footnotes::sentence(other, &Links::NONE)),
    });
    (!cell.remarks.is_empty()).then(|| sentences.collect())
}

fn held_back_by(cell: &Cell) -> Option<Value> {
    let mut all: Vec<&str> = Vec::new();
    for remark in &cell.remarks {
        if let Remark::Ops {
            status: Status::No | Status::Refused,
            ids,
            ..
        } = remark
        {
            all.extend(ids.iter().map(|id| id.as_str()));
        }
    }
    (!all.is_empty()).then(|| all.into())
}
