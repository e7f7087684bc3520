//! Finds what the names in a note stand for.

use semver::VersionReq;
use toml::Spanned;

use super::note::Note;
use super::written::{Strings, WrittenNote, WrittenTypes, word};
use crate::artifact::{Map, Name};
use crate::catalog::{Catalog, Dtypes, Scope};
use crate::diagnostic::{Diagnostic, Result};
use crate::lookup::{Axis, Subject};
use crate::word::Flaw;

/// How many opsets of one range are tried, from the newest down.
pub const MAX_OPSETS_TRIED: usize = 1000;

/// A note, and where it can be checked.
pub struct ResolvedNote<'a> {
    pub note: Note,
    /// In each build, the newest release that the note is about.
    pub scope: Scope<'a>,
    /// At the newest opset that the note is about.
    pub subject: Subject<'a>,
    /// With only the dtypes that the note names.
    pub axes: Vec<Axis<'a>>,
}

/// Fails at the first name that the artifacts do not have.
pub fn resolve<'a>(catalog: &'a Catalog, written: &WrittenNote) -> Result<ResolvedNote<'a>, Flaw> {
    let text = word(&written.text);
    if text.text.is_empty() {
        return Err(text.flaw(Diagnostic::error("the note has no text")));
    }
    let filter = written.filter();
    let mut scope = filter.scope(catalog)?;
    scope.forget_history();
    let releases = filter.all_releases(catalog)?;
    let id = word(&written.op).resolve(|typed| scope.resolve(typed))?;
    let claim = written.expect.as_ref().or(written.status.as_ref());
    let mut note = Note {
        releases: releases
            .iter()
            .map(|release| release.source().clone())
            .collect(),
        device: scope.devices.as_ref().map(|ids| ids[0].into()),
        types: Map::default(),
        opsets: None,
        status: written.status.as_ref().map(|status| *status.get_ref()),
        expect: written.expect.as_ref().map(|status| *status.get_ref()),
        text: text.text.replace("\r\n", "\n"),
        span: claim.map_or(written.op.span(), Spanned::span),
    };
    if let Some(opsets) = written.opsets.as_ref().map(word) {
        note.opsets = Some(opsets.resolve(parse_opsets)?);
        scope.opset = Some(opsets.resolve(|_| newest_opset(&scope, id, &note))?);
    }
    let subject = Subject::new(&scope, id);
    let mut axes = subject.axes(&scope);
    if let Some(types) = &written.types {
        let resolved = narrow_to_types(&mut axes, id, types.get_ref(), &scope.framework.dtypes);
        note.types = resolved.map_err(|problem| Flaw {
            span: types.span(),
            problem,
        })?;
    }
    Ok(ResolvedNote {
        note,
        scope,
        subject,
        axes,
    })
}

fn parse_opsets(typed: &str) -> Result<VersionReq> {
    VersionReq::parse(typed).map_err(|_| {
        Diagnostic::error(format!("`{typed}` is not a requirement on opsets"))
            .help("write one like \"13\" or \">=13, <21\"")
    })
}

fn newest_opset(scope: &Scope, id: &str, note: &Note) -> Result<u32> {
    let entries = scope.releases().flat_map(|release| release.entries(id));
    let ranges = entries.filter_map(|op| op.opsets);
    let opsets = ranges.flat_map(|range| (range.from..=range.to).rev().take(MAX_OPSETS_TRIED));
    let newest = opsets.filter(|&opset| note.holds_at(opset)).max();
    newest.ok_or_else(|| Diagnostic::error(format!("`{id}` has no such opset")))
}

/// Narrows `axes` to the note's dtypes, and returns those by param.
fn narrow_to_types(
    axes: &mut [Axis],
    id: &str,
    types: &WrittenTypes,
    dtypes: &Dtypes,
) -> Result<Map<Vec<Name>>> {
    let params: Vec<&str> = axes.iter().map(|axis| axis.name).collect();
    let mut resolved = Map::default();
    for (param, typed) in by_param(id, types, &params)? {
        let Some(axis) = axes.iter_mut().find(|axis| axis.name == param) else {
            let problem = Diagnostic::error(format!("`{id}` has no param `{param}`"));
            return Err(problem.suggest(param, params.iter().copied()));
        };
        let names = typed
            .items()
            .iter()
            .map(|typed| dtypes.resolve(typed).cloned());
        let names: Vec<Name> = names.collect::<Result<_>>()?;
        if let Some(forbidden) = dtypes.names(dtypes.set(&names) - axis.dtypes).next() {
            return Err(Diagnostic::error(format!(
                "`{id}` does not allow {param}={forbidden}"
            )));
        }
        axis.dtypes = dtypes.set(&names);
        resolved.0.push((param.into(), names));
    }
    Ok(resolved)
}

fn by_param<'t>(
    id: &str,
    types: &'t WrittenTypes,
    params: &[&'t str],
) -> Result<Vec<(&'t str, &'t Strings)>> {
    match (types, params) {
        (WrittenTypes::ByParam(types), _) => Ok(types
            .iter()
            .map(|(param, typed)| (param.as_str(), typed))
            .collect()),
        (WrittenTypes::OfOnlyParam(typed), &[only]) => Ok(vec![(only, typed)]),
        (WrittenTypes::OfOnlyParam(_), []) => {
            Err(Diagnostic::error(format!("`{id}` has no type params")))
        }
        (WrittenTypes::OfOnlyParam(_), [first, ..]) => {
            let problem = Diagnostic::error(format!("`{id}` has several params"));
            Err(problem.help(format!("name one, as in `types = {{ {first} = [...] }}`")))
        }
    }
}
