//! The line under a table that links to the registrations in the framework's source.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use smallvec::smallvec;

use super::document::{Line, Links, Span, text};
use super::note;
use crate::artifact::SourceLine;
use crate::catalog::Scope;
use crate::matrix::Table;

const UNSAFE_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');

/// A line of the source, as of one version.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Registered<'a> {
    at: &'a SourceLine,
    version: &'a str,
}

/// "Registered in add.cc:12, :40.", if the book has a template and the kernels have locations.
pub fn source_links<'a>(table: &Table<'a>, scope: &Scope<'a>, links: &Links) -> Option<Line<'a>> {
    let template = note::target(links.source?, links.root)?;
    let mut line: Line = smallvec![text("Registered in ")];
    let mut last_file = None;
    for Registered { at, version } in registrations(table, scope) {
        let href = template
            .replace("{version}", &encoded(version))
            .replace("{line}", &at.line.to_string())
            .replace("{path}", &encoded(&at.file));
        let mut name = at.file.rsplit('/').next().unwrap_or_default();
        if let Some(before) = last_file.replace(&at.file) {
            line.push(text(", "));
            if *before == at.file {
                name = "";
            }
        }
        line.push(Span::Link(href, vec![text(format!("{name}:{}", at.line))]));
    }
    line.push(text("."));
    last_file.is_some().then_some(line)
}

fn registrations<'a>(table: &Table<'a>, scope: &Scope<'a>) -> BTreeSet<Registered<'a>> {
    let mut found = BTreeSet::new();
    for column in table.sections().iter().flat_map(|section| &section.columns) {
        let Some(op) = column.release.op(table.subject.id, scope.opset) else {
            continue;
        };
        let version = column.release.version();
        let locations = op
            .kernels_on(&column.device.id)
            .flat_map(|kernel| &kernel.locations);
        found.extend(locations.map(|at| Registered { at, version }));
    }
    found
}

/// A browser would resolve `..`, even encoded once, and so leave the template's folder.
fn encoded(part: &str) -> String {
    utf8_percent_encode(part, UNSAFE_IN_PATH)
        .to_string()
        .replace("..", "%252E%252E")
}
