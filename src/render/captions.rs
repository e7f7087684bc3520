//! The words for columns, and for where a table's data came from.

use super::document::{Line, detail, text};
use super::words;
use crate::artifact::Opsets;
use crate::catalog::{Column, Release, Scope};
use crate::text::{distinct, listed};

/// Ends the caption of a table in which no column was run. Otherwise each heading says its own.
pub fn not_run(scope: &Scope) -> String {
    let columns = scope.columns();
    let imported = columns.iter().filter(|column| column.device.imported);
    let imported: Vec<String> = imported.map(|it| column_name(it, scope)).collect();
    match imported.len() {
        0 => "; as registered, not run".to_owned(),
        count if count == columns.len() => "; imported from a table".to_owned(),
        _ => {
            let names = listed(imported, "and");
            format!("; as registered, not run, with {names} imported from a table")
        }
    }
}

/// A column's heading. It names the build where there are several.
pub fn heading<'a>(column: &Column<'a>, scope: &Scope) -> Line<'a> {
    let mut line = Line::from_buf([text(column.device.label())]);
    if scope.builds.len() > 1 {
        line.push(detail(column.release.build()));
    }
    line
}

/// A column's name within a sentence.
pub fn column_name(column: &Column, scope: &Scope) -> String {
    let Column {
        device, release, ..
    } = column;
    match scope.builds.len() {
        1 => device.label().to_owned(),
        _ => format!("{} ({})", device.label(), release.build()),
    }
}

/// "TensorFlow 2.22.1, CUDA build", for each version shown.
pub fn provenance(scope: &Scope, opsets: &[Opsets]) -> String {
    let mut line = String::new();
    for version in distinct(scope.releases().map(Release::version)) {
        if !line.is_empty() {
            line.push_str("; ");
        }
        add_version(&mut line, scope, version);
    }
    if !opsets.is_empty() {
        line.extend([", ", &words::opsets(opsets)]);
    }
    if let Some(dtypes) = scope.dtypes {
        let dtypes = listed(scope.framework.dtypes.names(dtypes), "and");
        line.extend(["; ", &dtypes, " only"]);
    }
    add_scanned(&mut line, scope);
    line
}

fn add_version(line: &mut String, scope: &Scope, version: &str) {
    let releases = scope
        .releases()
        .filter(|release| release.version() == version);
    line.extend([&scope.framework.name, " ", version]);
    if releases
        .clone()
        .any(|release| release.source().build.is_some())
    {
        let noun = if releases.clone().count() > 1 {
            " builds"
        } else {
            " build"
        };
        line.extend([", ", &listed(releases.map(Release::build), "and"), noun]);
    }
}

/// Names the builds that were scanned, unless all were.
fn add_scanned(line: &mut String, scope: &Scope) {
    let scanned = scope.releases().filter(|release| release.source().scanned);
    let builds: Vec<&str> = scanned.map(Release::build).collect();
    if builds.is_empty() {
        return;
    }
    line.push_str("; scanned from source");
    if builds.len() < scope.builds.len() {
        line.extend([" (", &builds.join(", "), ")"]);
    }
}
