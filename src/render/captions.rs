//! The words for columns, and for where a table's data came from.

use super::document::{Line, Span, text};
use crate::artifact::{Device, Opsets};
use crate::catalog::{Column, Release, Scope};
use crate::text::{distinct, listed};

/// A column's heading. It names the build where there are several.
pub fn heading<'a>(column: &Column<'a>, scope: &Scope) -> Line<'a> {
    let mut line = Line::from_buf([text(column.device.label())]);
    if scope.builds.len() > 1 {
        line.push(Span::Detail(column.release.build().into()));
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

/// "TensorFlow 2.22.1, CUDA build; probed on CPU", for each version shown.
pub fn provenance(scope: &Scope, opsets: Option<Opsets>) -> String {
    let mut line = String::new();
    for version in distinct(scope.releases().map(Release::version)) {
        if !line.is_empty() {
            line.push_str("; ");
        }
        add_version(&mut line, scope, version);
    }
    if let Some(opsets) = opsets {
        line.push_str(&format!(", {opsets}"));
    }
    if let Some(dtypes) = scope.dtypes {
        let dtypes = listed(scope.framework.dtypes.names(dtypes), "and");
        line.extend(["; ", &dtypes, " only"]);
    }
    add_fact(&mut line, scope, how_scanned);
    add_fact(&mut line, scope, how_probed);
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

/// Where the builds differ in how they were captured, each fact names its own.
fn add_fact(line: &mut String, scope: &Scope, fact_of: fn(&Release) -> Option<String>) {
    let facts: Vec<Option<String>> = scope.releases().map(fact_of).collect();
    for fact in distinct(facts.iter().flatten()) {
        line.extend(["; ", fact]);
        let sharing = scope
            .releases()
            .zip(&facts)
            .filter(|(_, own)| own.as_ref() == Some(fact));
        let builds: Vec<&str> = sharing.map(|(release, _)| release.build()).collect();
        if builds.len() < scope.builds.len() {
            line.extend([" (", &builds.join(", "), ")"]);
        }
    }
}

fn how_scanned(release: &Release) -> Option<String> {
    release
        .source()
        .scanned
        .then(|| "scanned from source".into())
}

fn how_probed(release: &Release) -> Option<String> {
    let ids = &release.source().probed;
    let labels = ids
        .iter()
        .filter_map(|id| release.device(id))
        .map(Device::label);
    (!ids.is_empty()).then(|| format!("probed on {}", listed(labels, "and")))
}
