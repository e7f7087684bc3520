//! Tables, answers and diffs as JSON, with every param spelled out.

use serde_json::{Map, Value, json};

use super::document::Links;
pub use super::json_line::to_line;
use super::{footnotes, text, words};
use crate::artifact::Status;
use crate::catalog::{DtypeSet, Dtypes, Scope};
use crate::compare::diff::Diff;
use crate::lookup::Axis;
use crate::lookup::query::Answer;
use crate::matrix::{Cell, Remark, Table};

pub fn table(table: &Table, scope: &Scope) -> Value {
    let grid = &table.grid;
    let row = |cells: &[Cell], types: Option<Value>| {
        let mut row = Map::from_iter(types.map(|types| ("types".to_owned(), types)));
        row.insert(
            "status".into(),
            cells.iter().map(|cell| cell.status.name()).collect(),
        );
        let mut optional = |key: &str, of: &dyn Fn(&Cell) -> Option<Value>| {
            if cells.iter().any(|cell| of(cell).is_some()) {
                row.insert(key.into(), cells.iter().map(of).collect());
            }
        };
        optional("since", &|cell| Some(cell.since?.version.into()));
        optional("was", &|cell| Some(cell.lost()?.name().into()));
        optional("notes", &notes);
        optional("held_back_by", &held_back_by);
        row
    };
    let rows = grid.rows.iter().map(|piece| {
        row(
            &grid.cells[piece.outcome],
            Some(types(&piece.region, &table.axes, &scope.framework.dtypes)),
        )
    });
    let mut line = json!({
        "op": table.id,
        "source": words::provenance(scope, None),
        "devices": grid.columns.iter().map(|column| &column.device.id).collect::<Vec<_>>(),
        "builds": grid.columns.iter().map(|column| &column.release.source().build).collect::<Vec<_>>(),
        "rows": rows.collect::<Vec<_>>(),
    });
    if let Some(rest) = grid.rest {
        line["otherwise"] = row(&grid.cells[rest], None).into();
    }
    if let Some(opsets) = scope.definitions(table.id).find_map(|(_, op)| op.opsets) {
        line["opsets"] = json!(opsets);
    }
    line
}

/// One line of `query --batch`.
pub fn answer(answer: &Answer, line: &mut Vec<u8>) {
    let value = match answer {
        // Nearly every answer is this, and a batch has hundreds of thousands.
        Answer::Valid { cell, .. } if cell.remarks.is_empty() => {
            return ["{\"status\": \"", cell.status.name(), "\"}"]
                .iter()
                .for_each(|part| line.extend_from_slice(part.as_bytes()));
        }
        Answer::Valid { cell, .. } => {
            let keys = [
                ("status", Some(cell.status.name().into())),
                ("notes", notes(cell)),
                ("held_back_by", held_back_by(cell)),
            ];
            keys.into_iter()
                .filter_map(|(key, value)| Some((key, value?)))
                .collect()
        }
        Answer::Invalid(reason) => json!({ "status": "invalid", "reason": reason }),
    };
    line.extend_from_slice(to_line(&value).as_bytes());
}

pub fn diff(diff: &Diff) -> Value {
    let changes = diff.entries.iter().map(|entry| {
        let mut change = json!({
            "op": entry.id,
            "change": entry.transition.change,
            "from": entry.transition.from,
            "to": entry.transition.to,
            "devices": entry.devices.iter().map(|device| &device.id).collect::<Vec<_>>(),
            "types": types(&entry.region, &entry.axes, diff.dtypes),
        });
        if let Some(opsets) = entry.opsets {
            change["opsets"] = json!(opsets);
        }
        change
    });
    json!({
        "old": diff.old.source(),
        "new": diff.new.source(),
        "lost_support": diff.lost_support(),
        "added": diff.added,
        "removed": diff.removed,
        "uncompared_devices": diff.uncompared.iter().map(|device| &device.id).collect::<Vec<_>>(),
        "uncompared_opsets": diff.uncompared_opsets,
        "uncompared_ops": diff.reshaped,
        "changes": changes.collect::<Vec<_>>(),
    })
}

fn types(region: &[DtypeSet], axes: &[Axis], dtypes: &Dtypes) -> Value {
    axes.iter()
        .zip(region)
        .map(|(axis, &set)| {
            (
                axis.name,
                dtypes
                    .names(set)
                    .map(|name| name.as_str())
                    .collect::<Value>(),
            )
        })
        .collect()
}

fn notes(cell: &Cell) -> Option<Value> {
    let sentence = |remark: &Remark| match remark {
        Remark::Note(markdown) => (*markdown).to_owned(),
        other => text::plain(&footnotes::sentence(other, &Links::NONE)),
    };
    (!cell.remarks.is_empty()).then(|| cell.remarks.iter().map(sentence).collect())
}

fn held_back_by(cell: &Cell) -> Option<Value> {
    let ids = cell.remarks.iter().flat_map(|remark| match remark {
        Remark::Ops {
            status: Status::No | Status::Refused,
            ids,
            ..
        } => &ids[..],
        _ => &[],
    });
    Some(ids.map(|id| id.as_str()).collect::<Vec<_>>())
        .filter(|ids| !ids.is_empty())
        .map(Value::from)
}
