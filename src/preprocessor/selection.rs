//! What a request refers to in the artifacts, and the document that shows it. Books and `show` share this.

use globset::GlobBuilder;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::artifact::{Name, Op};
use crate::catalog::{Catalog, Release, Scope};
use crate::compare::diff::{Diff, Filter};
use crate::diagnostic::{Diagnostic, Result};
use crate::directive::{Request, View};
use crate::matrix::{Summary, Table, host_memory};
use crate::render::{self, Document, Links};
use crate::text::distinct;
use crate::word::{Flaw, Word};

pub struct Selection<'a> {
    pub scope: Scope<'a>,
    pub view: View,
    /// The ops and functions, in the order named. Those of one glob are sorted.
    pub ids: Vec<&'a Name>,
    /// For `view=changes`, the old and new release of each build.
    compared: Vec<(&'a Release, &'a Release)>,
}

impl<'a> Selection<'a> {
    /// `default_devices` is the book's own choice of columns. Fails with every problem in the request.
    pub fn new(
        catalog: &'a Catalog,
        request: &Request,
        default_devices: &[String],
    ) -> Result<Self, Vec<Flaw>> {
        let mut flaws = Vec::new();
        let mut scope = releases(catalog, request).map_err(|flaw| vec![flaw])?;
        let devices = match &request.devices {
            Some(words) => each(words, &mut flaws, |typed| scope.device(typed)),
            None => default_devices
                .iter()
                .filter_map(|typed| scope.device(typed).ok())
                .collect(),
        };
        scope.devices = (!devices.is_empty())
            .then(|| distinct(devices.iter().map(|device| device.id.as_str())));
        let dtypes = &scope.framework.dtypes;
        scope.dtypes = request
            .dtypes
            .as_ref()
            .map(|words| dtypes.set(each(words, &mut flaws, |typed| dtypes.resolve(typed))));
        if let Some((opset, word)) = &request.opset {
            scope.opset = Some(*opset);
            if scope
                .releases()
                .all(|release| release.artifact.ops.iter().all(|op| op.opsets.is_none()))
            {
                flaws.push(word.flaw(Diagnostic::error(format!(
                    "{} has no opsets",
                    scope.framework.name
                ))));
            }
        }

        let is_plain_name = matches!(&request.names[..], [only] if !is_glob(&only.text) || scope.resolve(&only.text).is_ok());
        let view = request.view.as_ref().map_or(
            if is_plain_name {
                View::Table
            } else {
                View::Overview
            },
            |(view, _)| *view,
        );
        let compared = if view == View::Changes {
            compared(&scope, request).map_err(|flaw| vec![flaw])?
        } else {
            Vec::new()
        };
        if request.without_history || view == View::Changes {
            scope.forget_history();
        }
        // An op that was removed is a change too.
        let mut named_in = scope.clone();
        named_in
            .builds
            .extend(compared.iter().map(|(old, _)| std::slice::from_ref(*old)));
        let mut seen = FxHashSet::default();
        let ids = each(&request.names, &mut flaws, |typed| {
            names(catalog, &named_in, typed, request.internal)
        });
        let ids = ids
            .into_iter()
            .flatten()
            .filter(|id| request.names.len() == 1 || seen.insert(*id))
            .collect();
        if flaws.is_empty() {
            Ok(Self {
                scope,
                view,
                ids,
                compared,
            })
        } else {
            Err(flaws)
        }
    }

    /// The tables one by one, the overview, or the changes of each build.
    pub fn documents(&self, links: &Links) -> Result<Vec<Document<'a>>> {
        match self.view {
            View::Table => self
                .tables()
                .map(|table| Ok(render::table(&table?, &self.scope, links)))
                .collect(),
            View::Overview | View::Pages => Ok(vec![render::overview(
                &self.summaries()?,
                &self.scope.columns(),
                &self.scope,
                links,
            )]),
            View::Changes => Ok(self
                .diffs()?
                .iter()
                .map(|diff| render::changes(diff, links))
                .collect()),
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = Result<Table<'a>>> {
        self.ids.iter().map(|id| Table::new(&self.scope, id))
    }

    pub fn page(&self, id: &'a Name, links: &Links) -> Result<Document<'a>> {
        Ok(render::page(
            &Table::new(&self.scope, id)?,
            &host_memory(&self.scope, id)?,
            &self.scope,
            links,
        ))
    }

    /// The short form for a sentence.
    pub fn summary_line(&self) -> Result<String> {
        if self.view != View::Table || self.ids.len() != 1 {
            let problem = Diagnostic::error(
                "within a sentence, heading or table cell, a directive can show only one op",
            );
            return Err(problem.help("put it alone on its line"));
        }
        Ok(render::summary_line(
            &self.summaries()?[0],
            &self.scope.columns(),
            &self.scope,
        ))
    }

    fn summaries(&self) -> Result<Vec<Summary<'a>>> {
        let mut scope = self.scope.clone();
        scope.forget_history();
        let columns = scope.columns();
        self.ids
            .par_iter()
            .with_min_len(64)
            .map(|id| Summary::new(&scope, &columns, id))
            .collect()
    }

    pub fn diffs(&self) -> Result<Vec<Diff<'a>>> {
        if let Some(function) = self.ids.iter().find(|id| {
            self.scope
                .releases()
                .any(|release| release.function(id).is_some())
        }) {
            return Err(Diagnostic::error(format!(
                "`{function}` is a function, and `view=changes` compares ops"
            ))
            .help("a function's table shows its history"));
        }
        let ids: FxHashSet<&Name> = self.ids.iter().copied().collect();
        let filter = Filter {
            op: &|id, _| ids.contains(id),
            device: &|device| {
                self.scope
                    .devices
                    .as_ref()
                    .map_or(!device.hidden, |ids| ids.contains(&device.id.as_str()))
            },
            dtypes: self.scope.dtypes,
            opset: self.scope.opset,
        };
        self.compared
            .iter()
            .map(|(old, new)| Diff::new(old, new, &self.scope.framework.dtypes, &filter))
            .collect()
    }
}

/// Resolves each word, and keeps going after a failure so that all are reported.
fn each<T>(words: &[Word], flaws: &mut Vec<Flaw>, resolve: impl Fn(&str) -> Result<T>) -> Vec<T> {
    words
        .iter()
        .filter_map(|word| {
            resolve(&word.text)
                .map_err(|problem| flaws.push(word.flaw(problem)))
                .ok()
        })
        .collect()
}

fn releases<'a>(catalog: &'a Catalog, request: &Request) -> Result<Scope<'a>, Flaw> {
    let mut scope = Scope::new(match &request.framework {
        Some(word) => catalog
            .framework(Some(&word.text))
            .map_err(|problem| word.flaw(problem))?,
        None => &catalog.frameworks[0],
    });
    if let Some(words) = &request.builds {
        scope.builds = words
            .iter()
            .map(|word| {
                scope
                    .build(&word.text)
                    .map_err(|problem| word.flaw(problem))
            })
            .collect::<Result<_, _>>()?;
        scope.builds.dedup_by(|a, b| std::ptr::eq(*a, *b));
    }
    if let Some(word) = &request.version {
        scope
            .rewind(&word.text)
            .map_err(|problem| word.flaw(problem))?;
    }
    Ok(scope)
}

/// Each build's shown release, after the one named by `from=` or else the one before it.
fn compared<'a>(
    scope: &Scope<'a>,
    request: &Request,
) -> Result<Vec<(&'a Release, &'a Release)>, Flaw> {
    let blamed = request
        .from
        .as_ref()
        .or(request.view.as_ref().map(|(_, word)| word))
        .unwrap_or(&request.names[0]);
    let mut earlier = scope.clone();
    match &request.from {
        Some(word) if earlier.rewind(&word.text).is_ok() => {}
        Some(word) => {
            let unknown = Scope::new(scope.framework).rewind(&word.text).err();
            return Err(word.flaw(unknown.unwrap_or_else(|| {
                Diagnostic::error(
                    "`from` must be older than the version shown, and of the same build",
                )
            })));
        }
        None => earlier
            .builds
            .iter_mut()
            .for_each(|history| *history = &history[..history.len() - 1]),
    }
    let pair = |old: &'a Release| {
        Some((
            old,
            scope
                .releases()
                .find(|new| new.is_build(old.build()) && new.version() != old.version())?,
        ))
    };
    let pairs: Vec<_> = earlier.releases().filter_map(pair).collect();
    let problem = || {
        Diagnostic::error("there is no earlier version to compare with")
            .help("`view=changes` needs artifacts of two versions of one build")
    };
    if pairs.is_empty() {
        Err(blamed.flaw(problem()))
    } else {
        Ok(pairs)
    }
}

fn is_glob(typed: &str) -> bool {
    typed.contains(['*', '?', '[', '{'])
}

/// The ids that a name or glob stands for.
fn names<'a>(
    catalog: &Catalog,
    scope: &Scope<'a>,
    typed: &str,
    internal: bool,
) -> Result<Vec<&'a Name>> {
    if !is_glob(typed)
        || scope
            .releases()
            .any(|release| release.resolve(typed).is_some())
    {
        let id = scope.resolve(typed).map_err(|problem| {
            let elsewhere = catalog
                .frameworks
                .iter()
                .filter(|other| other.name != scope.framework.name);
            let others = elsewhere.filter(|other| {
                other
                    .newest()
                    .any(|release| release.resolve(typed).is_some())
            });
            others.fold(problem, |problem, other| {
                problem.help(format!("{0} has it: add `framework=\"{0}\"`", other.name))
            })
        })?;
        return scope.require_opset(id).map(|()| vec![id]);
    }
    let glob = GlobBuilder::new(typed).build().map_err(|error| {
        Diagnostic::error(format!("`{typed}` is not a valid glob: {}", error.kind()))
    })?;
    let glob = glob.compile_matcher();
    let ops = |wanted: &dyn Fn(&Op) -> bool| -> Vec<&'a Name> {
        let of_release = |release: &'a Release| {
            release
                .op_ids()
                .filter(move |id| release.op(id, scope.opset).is_some_and(wanted))
        };
        scope
            .releases()
            .flat_map(of_release)
            .filter(|id| glob.is_match(id.as_str()))
            .collect()
    };
    let mut ids = ops(&|op| internal || !op.internal);
    if ids.is_empty() {
        ids.extend(
            scope
                .releases()
                .flat_map(|release| &release.artifact.functions)
                .map(|function| &function.name)
                .filter(|name| glob.is_match(name.as_str())),
        );
    }
    ids.retain(|id| Summary::is_possible(scope, id));
    // Ops of the default namespace come first.
    ids.sort_by_cached_key(|id| (id.contains("::"), id.to_lowercase(), *id));
    ids.dedup();
    match ids.is_empty() {
        true if scope.dtypes.is_some() && !ops(&|op| internal || !op.internal).is_empty() => Err(
            Diagnostic::error("none of these ops takes the dtypes asked for"),
        ),
        true if !ops(&|_| true).is_empty() => Err(Diagnostic::error(format!(
            "`{typed}` matches only internal ops"
        ))
        .help("add `internal=true`")),
        true => Err(Diagnostic::error(format!(
            "`{typed}` matches no op of {}",
            scope.framework.name
        ))
        .help("globs are case-sensitive")),
        false => Ok(ids),
    }
}
