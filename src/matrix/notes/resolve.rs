//! Finds what the names in a note stand for.

use semver::VersionReq;
use toml::Spanned;

use super::note::Note;
use super::target::NoteTarget;
use super::written::{Strings, WrittenNote, WrittenTypes, word};
use crate::artifact::{Map, Name, Opsets};
use crate::catalog::{Dtypes, Scope};
use crate::diagnostic::{Diagnostic, Result};
use crate::lookup::{Axis, Subject};
use crate::word::Flaw;

/// How many opsets of one range are tried.
const MAX_OPSETS_TRIED: u32 = 1000;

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

/// The note on one of the target's ids. `None` if that came from a glob, and lacks the note's
/// dtypes or opsets.
pub fn resolve<'a>(
    target: &NoteTarget<'a>,
    id: &'a Name,
    written: &WrittenNote,
    text: &str,
) -> Result<Option<ResolvedNote<'a>>, Flaw> {
    let mut scope = target.scope.clone();
    let claim = written.expect.as_ref().or(written.status.as_ref());
    let mut note = Note {
        releases: target.releases.clone(),
        device: scope.devices.as_ref().map(|ids| ids[0].into()),
        types: Map::default(),
        opsets: None,
        status: written.status.as_ref().map(|status| *status.get_ref()),
        expect: written.expect.as_ref().map(|status| *status.get_ref()),
        text: text.replace("\r\n", "\n"),
        span: claim.map_or(written.op.span(), Spanned::span),
    };
    if let Some(opsets) = written.opsets.as_ref().map(word) {
        note.opsets = Some(opsets.resolve(parse_opsets)?);
        scope.opset = match opsets.resolve(|_| newest_opset(&scope, id, &note)) {
            Err(_) if target.is_glob => return Ok(None),
            newest => Some(newest?),
        };
    }
    let subject = Subject::new(&scope, id);
    let mut axes = subject.axes(&scope);
    if let Some(types) = &written.types {
        let dtypes = &scope.framework.dtypes;
        let resolved = if target.is_glob {
            narrow_where_possible(&mut axes, id, types.get_ref(), dtypes)
        } else {
            narrow_to_types(&mut axes, id, types.get_ref(), dtypes).map(Some)
        };
        let span = types.span();
        match resolved.map_err(|problem| Flaw { span, problem })? {
            Some(types) => note.types = types,
            None => return Ok(None),
        }
    }
    Ok(Some(ResolvedNote {
        note,
        scope,
        subject,
        axes,
    }))
}

fn parse_opsets(typed: &str) -> Result<VersionReq> {
    VersionReq::parse(typed).map_err(|_| {
        Diagnostic::error(format!("`{typed}` is not a requirement on opsets"))
            .help("write one like \"13\" or \">=13, <21\"")
    })
}

/// The opsets of a range that a note could name, from the newest down. The range may have no end.
pub fn opsets_to_try(range: Opsets) -> impl Iterator<Item = u32> {
    let last = match range.to {
        Opsets::ENDLESS => range.from.saturating_add(MAX_OPSETS_TRIED),
        last => last,
    };
    (range.from..=last)
        .rev()
        .take(MAX_OPSETS_TRIED as usize + 1)
}

fn newest_opset(scope: &Scope, id: &str, note: &Note) -> Result<u32> {
    let entries = scope.releases().flat_map(|release| release.entries(id));
    let ranges = entries.filter_map(|op| op.opsets);
    let opsets = ranges.flat_map(opsets_to_try);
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
        let names = dtype_names(typed, dtypes)?;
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

/// Like [`narrow_to_types`], for those of the dtypes that the op takes. `None` if it takes none.
fn narrow_where_possible(
    axes: &mut [Axis],
    id: &str,
    types: &WrittenTypes,
    dtypes: &Dtypes,
) -> Result<Option<Map<Vec<Name>>>> {
    let params: Vec<&str> = axes.iter().map(|axis| axis.name).collect();
    if params.is_empty() {
        return Ok(None);
    }
    let mut resolved = Map::default();
    for (param, typed) in by_param(id, types, &params)? {
        let named = dtypes.set(&dtype_names(typed, dtypes)?);
        let mut fitting = axes.iter_mut().filter(|axis| axis.dtypes.overlaps(named));
        let Some(axis) = fitting.find(|axis| axis.name == param) else {
            return Ok(None);
        };
        axis.dtypes = axis.dtypes & named;
        resolved.set(param.into(), dtypes.names(axis.dtypes).cloned().collect());
    }
    Ok(Some(resolved))
}

fn dtype_names(typed: &Strings, dtypes: &Dtypes) -> Result<Vec<Name>> {
    let names = typed.items().iter();
    names.map(|typed| dtypes.resolve(typed).cloned()).collect()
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
