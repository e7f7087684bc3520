//! Reads the notes file, and checks each note against the artifacts so that none goes stale unseen.

use std::collections::BTreeMap;
use std::ops::Range;

use semver::VersionReq;
use serde::Deserialize;
use toml::Spanned;

use super::Note;
use crate::artifact::{Map, Name, Status};
use crate::catalog::{Catalog, DtypeSet, Framework, Release, Scope};
use crate::diagnostic::{Diagnostic, Report, Result, SourceFile};
use crate::lookup::Axis;
use crate::matrix::sheet::Sheet;
use crate::parse::parse_toml;
use crate::text::{distinct, listed};

const MAX_OPSETS_TRIED: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NotesFile {
    #[serde(default)]
    note: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a note, under a `[[note]]` line")]
struct Written {
    op: Spanned<String>,
    framework: Option<Spanned<String>>,
    device: Option<Spanned<String>>,
    types: Option<Spanned<Types>>,
    builds: Option<Spanned<OneOrMany>>,
    versions: Option<Spanned<String>>,
    opsets: Option<Spanned<String>>,
    status: Option<Spanned<Status>>,
    expect: Option<Spanned<Status>>,
    text: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected dtypes for each param, as in `{ T = [\"float32\"] }`"
)]
enum Types {
    ByParam(BTreeMap<String, OneOrMany>),
    OfOnlyParam(OneOrMany),
}

/// A TOML value that may be one string or a list.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    fn items(&self) -> &[String] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

/// Checks the notes in `file` and hands them to their frameworks. Returns every problem.
pub fn attach(catalog: &mut Catalog, file: SourceFile) -> Result<(), Report> {
    let written: NotesFile = parse_toml(file)?;
    let (mut notes, mut report) = (Vec::new(), Report::default());
    for note in &written.note {
        match (Resolver {
            file,
            written: note,
        })
        .resolve(catalog)
        {
            Ok(resolved) => notes.push(resolved),
            Err(problem) => report.0.push(problem),
        }
    }
    for (framework, id, note) in notes {
        if let Some(framework) = catalog
            .frameworks
            .iter_mut()
            .find(|known| known.name == framework)
        {
            framework.notes.entry(id).or_default().push(note);
        }
    }
    report.into_result()
}

struct Resolver<'a> {
    file: SourceFile<'a>,
    written: &'a Written,
}

impl Resolver<'_> {
    fn at(&self, span: Range<usize>) -> impl Fn(Diagnostic) -> Diagnostic {
        move |problem| problem.at(self.file.locate(span.clone()))
    }

    fn resolve(&self, catalog: &Catalog) -> Result<(Name, Name, Note)> {
        let written = self.written;
        let framework = match &written.framework {
            Some(name) => catalog
                .framework(Some(name.get_ref()))
                .map_err(self.at(name.span()))?,
            None => catalog.framework(None)?,
        };
        if written.text.get_ref().trim().is_empty() {
            return Err(self.at(written.text.span())(Diagnostic::error(
                "the note has no text",
            )));
        }
        let mut note = Note {
            device: None,
            types: Map::default(),
            builds: None,
            versions: None,
            opsets: None,
            status: written.status.as_ref().map(|status| *status.get_ref()),
            expect: written.expect.as_ref().map(|status| *status.get_ref()),
            text: written.text.get_ref().trim().replace("\r\n", "\n"),
        };
        let mut scope = self.narrow(framework, &mut note)?;
        let id = scope
            .resolve(written.op.get_ref().trim())
            .map_err(self.at(written.op.span()))?;
        if let Some(typed) = &written.device {
            let device = scope
                .device(typed.get_ref())
                .map_err(self.at(typed.span()))?;
            (note.device, scope.devices) =
                (Some(device.id.clone()), Some(vec![device.id.as_str()]));
        }
        if let Some(opsets) = &written.opsets {
            note.opsets = Some(self.requirement(opsets)?);
            let ranges = scope
                .releases()
                .flat_map(|release| release.entries(id))
                .filter_map(|op| op.opsets);
            let newest = ranges
                .flat_map(|range| (range.from..=range.to).rev().take(MAX_OPSETS_TRIED))
                .filter(|&opset| note.holds_at(opset))
                .max();
            scope.opset = Some(
                newest
                    .ok_or_else(|| Diagnostic::error(format!("`{id}` has no such opset")))
                    .map_err(self.at(opsets.span()))?,
            );
        }
        let mut axes = Sheet::axes(&scope, id);
        if let Some(types) = &written.types {
            note.types = resolve_types(&scope, id, &mut axes, types.get_ref())
                .map_err(self.at(types.span()))?;
        }
        self.verify(&scope, id, axes, &note)?;
        Ok((framework.name.clone(), id.clone(), note))
    }

    fn requirement(&self, written: &Spanned<String>) -> Result<VersionReq> {
        let invalid = |error| {
            Diagnostic::error(format!("not a version requirement: {error}"))
                .help("write one like \">=2.18, <2.21\"")
        };
        VersionReq::parse(written.get_ref())
            .map_err(invalid)
            .map_err(self.at(written.span()))
    }

    /// The newest release of each build that the note is about.
    fn narrow<'a>(&self, framework: &'a Framework, note: &mut Note) -> Result<Scope<'a>> {
        let mut scope = Scope::new(framework);
        let mut span = self.written.op.span();
        if let Some(builds) = &self.written.builds {
            span = builds.span();
            let resolved = builds
                .get_ref()
                .items()
                .iter()
                .map(|typed| Ok(scope.build(typed)?[0].build().into()));
            note.builds = Some(
                resolved
                    .collect::<Result<_>>()
                    .map_err(self.at(builds.span()))?,
            );
        }
        if let Some(versions) = &self.written.versions {
            span = versions.span();
            note.versions = Some(self.requirement(versions)?);
        }
        scope.builds = scope
            .builds
            .iter()
            .filter_map(|history| history.iter().rfind(|release| note.is_about(release)))
            .map(std::slice::from_ref)
            .collect();
        if scope.builds.is_empty() {
            let known = listed(distinct(framework.releases().map(Release::version)), "and");
            return Err(self.at(span)(
                Diagnostic::error("the note matches no artifact")
                    .help(format!("the versions here are {known}")),
            ));
        }
        Ok(scope)
    }

    fn verify<'a>(
        &self,
        scope: &Scope<'a>,
        id: &str,
        axes: Vec<Axis<'a>>,
        note: &Note,
    ) -> Result<()> {
        let columns = scope.columns();
        let Sheet { axes, cells, .. } =
            Sheet::new(scope, &columns, id, axes).map_err(self.at(self.written.op.span()))?;
        let span = self
            .written
            .expect
            .as_ref()
            .or(self.written.status.as_ref())
            .map_or(self.written.op.span(), Spanned::span);
        let stale = |message: String| {
            Err(self.at(span.clone())(Diagnostic::error(message).help(
                "update the note, or limit it with `versions`, `builds` or `types`",
            )))
        };
        let mut covered = vec![DtypeSet::default(); axes.len()];
        let mut any = false;
        for piece in &cells.pieces {
            for (cell, column) in cells.outcomes[piece.outcome]
                .iter()
                .zip(&columns)
                .filter(|(cell, _)| note.covers(cell.status))
            {
                if let Some(expected) = note.expect.filter(|&expected| expected != cell.status) {
                    let example = axes.iter().zip(&piece.region).filter_map(|(axis, &set)| {
                        Some(format!(
                            " {}={}",
                            axis.name,
                            scope.framework.dtypes.names(set).next()?
                        ))
                    });
                    let (example, device, source) = (
                        example.collect::<String>(),
                        column.device.label(),
                        column.release.source(),
                    );
                    return stale(format!(
                        "the note expects `{}`, but `{id}`{example} on {device} is `{}` in {source}",
                        expected.name(),
                        cell.status.name()
                    ));
                }
                any = true;
                covered
                    .iter_mut()
                    .zip(&piece.region)
                    .for_each(|(covered, &set)| *covered |= set);
            }
        }
        let place = note
            .device
            .as_ref()
            .map(|device| format!(" on {device}"))
            .unwrap_or_default();
        for (axis, covered) in axes
            .iter()
            .zip(covered)
            .filter(|(axis, _)| note.types.get(axis.name).is_some())
        {
            if let Some(dtype) = scope.framework.dtypes.names(axis.dtypes - covered).next() {
                return stale(format!(
                    "the note is about a kernel that `{id}` does not have: {}={dtype}{place}",
                    axis.name
                ));
            }
        }
        if any {
            Ok(())
        } else {
            stale(format!(
                "the note matches nothing: `{id}` has no kernel{place}"
            ))
        }
    }
}

/// Resolves the note's dtypes, and narrows `axes` to them.
fn resolve_types(
    scope: &Scope,
    id: &str,
    axes: &mut [Axis],
    types: &Types,
) -> Result<Map<Vec<Name>>> {
    let params: Vec<&str> = axes.iter().map(|axis| axis.name).collect();
    let by_param: Vec<(&str, &OneOrMany)> = match (types, &params[..]) {
        (Types::ByParam(types), _) => types
            .iter()
            .map(|(param, dtypes)| (param.as_str(), dtypes))
            .collect(),
        (Types::OfOnlyParam(dtypes), &[only]) => vec![(only, dtypes)],
        (Types::OfOnlyParam(_), []) => {
            return Err(Diagnostic::error(format!("`{id}` has no type params")));
        }
        (Types::OfOnlyParam(_), [first, ..]) => {
            return Err(Diagnostic::error(format!("`{id}` has several params"))
                .help(format!("name one, as in `types = {{ {first} = [...] }}`")));
        }
    };
    let dtypes = &scope.framework.dtypes;
    let resolve = |(param, typed): (&str, &OneOrMany)| {
        let axis = axes.iter_mut().find(|axis| axis.name == param);
        let axis = axis.ok_or_else(|| {
            Diagnostic::error(format!("`{id}` has no param `{param}`"))
                .suggest(param, params.iter().copied())
        })?;
        let names = typed
            .items()
            .iter()
            .map(|typed| dtypes.resolve(typed).cloned())
            .collect::<Result<Vec<_>>>()?;
        if let Some(forbidden) = dtypes.names(dtypes.set(&names) - axis.dtypes).next() {
            return Err(Diagnostic::error(format!(
                "`{id}` does not allow {param}={forbidden}"
            )));
        }
        axis.dtypes = dtypes.set(&names);
        Ok((param.into(), names))
    };
    by_param.into_iter().map(resolve).collect()
}
