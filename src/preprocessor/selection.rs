//! What a request refers to in the artifacts, and the documents that show it.
//!
//! Books and `show` share this.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::names::NameFinder;
use crate::artifact::Name;
use crate::catalog::{Catalog, Filter, NameGlob, Release, Scope};
use crate::compare::Diff;
use crate::diagnostic::{Diagnostic, Result};
use crate::directive::{Request, View};
use crate::lookup::Subject;
use crate::matrix::notes::Notes;
use crate::matrix::{self, Group, Sheet, Summary, SupportData, Table, host_memory};
use crate::render::{self, CsvRows, Document, Links};
use crate::text::distinct;
use crate::word::{Flaw, Word};

/// A thread is worth starting for this many rows of an overview.
const SUMMARIES_PER_TASK: usize = 64;

/// A request whose every word has been resolved.
pub struct Selection<'a> {
    pub scope: Scope<'a>,
    pub view: View,
    /// The ops and functions, in the order named. Those of one glob are sorted.
    pub ids: Vec<&'a Name>,
    /// The same ids by category, if they are shown so.
    pub groups: Vec<Group<'a>>,
    notes: &'a Notes,
    /// For `view=changes`, what is compared in each build.
    upgrades: Vec<Upgrade<'a>>,
}

/// Two versions of one build.
struct Upgrade<'a> {
    old: &'a Release,
    new: &'a Release,
}

impl<'a> Selection<'a> {
    /// Fails with every problem in the request. `default_devices` is the book's choice of columns.
    pub fn new(
        SupportData { catalog, notes }: &'a SupportData,
        request: &Request,
        default_devices: &[String],
    ) -> Result<Self, Vec<Flaw>> {
        let mut scope = request
            .filter
            .pick_releases(catalog)
            .map_err(|flaw| vec![flaw])?;
        let mut upgrades = Vec::new();
        if request.view == Some(View::Changes) {
            upgrades = find_upgrades(catalog, &scope, request).map_err(|flaw| vec![flaw])?;
        }
        if !request.history {
            scope.forget_history();
        }
        // While names are looked up, the old releases count as builds: what was removed is a change.
        let build_count = scope.builds.len();
        scope.builds.extend(
            upgrades
                .iter()
                .map(|upgrade| std::slice::from_ref(upgrade.old)),
        );
        use_default_devices(&mut scope, default_devices);
        let mut flaws = request.filter.narrow(&mut scope);

        let categories = Word::resolve_all(&request.categories, &mut flaws, |typed| {
            scope.category_named(typed)
        });
        let finder = NameFinder {
            catalog,
            scope: &scope,
            request,
            categories,
        };
        let mut names = request.names.iter();
        let has_glob = names.any(|name| NameGlob::is_one(&name.text, &scope));
        let view = match (request.view, &request.names[..]) {
            (Some(view), _) => view,
            (None, [_]) if !has_glob => View::Table,
            (None, _) => View::Overview,
        };
        let found = Word::resolve_all(&request.names, &mut flaws, |typed| finder.find(typed));
        if !flaws.is_empty() {
            return Err(flaws);
        }
        scope.builds.truncate(build_count);
        let ids: IndexSet<&Name> = found.into_iter().flatten().collect();
        let ids = Vec::from_iter(ids);
        let mut groups = Vec::new();
        if has_glob && request.group && matches!(view, View::Overview | View::Pages) {
            groups = matrix::groups(&scope, &ids);
        }
        Ok(Self {
            scope,
            view,
            ids,
            groups,
            notes,
            upgrades,
        })
    }

    /// The tables one by one, the overview, or the changes of each build.
    pub fn documents(&self, links: &Links) -> Result<Vec<Document<'a>>> {
        let mut documents = Vec::new();
        match self.view {
            View::Table => {
                for id in &self.ids {
                    documents.push(render::table(&self.tables(id)?, &self.scope, links));
                }
            }
            View::Overview | View::Pages if self.groups.is_empty() => {
                documents.push(self.overview(&self.ids, links)?);
            }
            View::Overview | View::Pages => {
                let ids = self.groups.iter().flat_map(|group| group.ids.clone());
                let summaries = self.summaries(&Vec::from_iter(ids))?;
                documents.push(render::overview(
                    &summaries,
                    &self.groups,
                    &self.scope,
                    links,
                ));
            }
            View::Changes => {
                documents.extend(
                    self.diffs()?
                        .iter()
                        .map(|diff| render::changes(diff, links)),
                );
            }
        }
        Ok(documents)
    }

    /// The table of one of the ids.
    pub fn table(&self, id: &'a Name) -> Result<Table<'a>> {
        Table::new(&self.scope, self.notes, id)
    }

    /// A registry has a large table for each range of opsets, so a directive shows only its newest.
    fn tables(&self, id: &'a Name) -> Result<Vec<Table<'a>>> {
        let mut devices = self.scope.releases().flat_map(|it| &it.artifact.devices);
        if devices.any(|device| device.imported) {
            Table::at_every_opset(&self.scope, self.notes, id)
        } else {
            Ok(vec![self.table(id)?])
        }
    }

    /// The overview of some of the ids, without groups.
    pub fn overview(&self, ids: &[&'a Name], links: &Links) -> Result<Document<'a>> {
        Ok(render::overview(
            &self.summaries(ids)?,
            &[],
            &self.scope,
            links,
        ))
    }

    /// Every cell of every id, at every opset, as CSV.
    pub fn csv(&self) -> Result<String> {
        if self.view == View::Changes {
            let problem = Diagnostic::error("changes cannot be written as CSV");
            return Err(problem.help("leave `view=changes` out, or pass `--format json`"));
        }
        let mut scope = self.scope.clone();
        scope.forget_history();
        let mut rows = CsvRows::default();
        for id in &self.ids {
            let mut stretches = self.notes.stretches(&scope, id);
            if stretches.is_empty() {
                rows.add(id, &self.sheet(&scope, id)?, None, &scope);
            }
            stretches.retain(|&opsets| Sheet::has_cells(&scope.at(opsets), id));
            for opsets in stretches {
                let scope = scope.at(opsets);
                rows.add(id, &self.sheet(&scope, id)?, Some(opsets), &scope);
            }
        }
        Ok(rows.write())
    }

    fn sheet(&self, scope: &Scope<'a>, id: &'a Name) -> Result<Sheet<'a>> {
        Sheet::new(scope, &scope.columns(), self.notes, Subject::new(scope, id))
    }

    /// The generated page of one of the ids.
    pub fn page(&self, id: &'a Name, links: &Links) -> Result<Document<'a>> {
        let host_memory = host_memory(&self.scope, id)?;
        Ok(render::page(
            &Table::at_every_opset(&self.scope, self.notes, id)?,
            &host_memory,
            &self.scope,
            links,
        ))
    }

    /// The short form for a sentence.
    pub fn summary_line(&self) -> Result<String> {
        if self.view != View::Table || self.ids.len() != 1 {
            let message =
                "within a sentence, heading or table cell, a directive can show only one op";
            return Err(Diagnostic::error(message).help("put it alone on its line"));
        }
        Ok(render::summary_line(
            &self.summaries(&self.ids)?[0],
            &self.scope,
        ))
    }

    fn summaries(&self, ids: &[&'a Name]) -> Result<Vec<Summary<'a>>> {
        let mut scope = self.scope.clone();
        scope.forget_history();
        let columns = scope.columns();
        let ids = ids.par_iter().with_min_len(SUMMARIES_PER_TASK);
        ids.map(|id| Summary::new(&scope, &columns, self.notes, id))
            .collect()
    }

    /// For `view=changes`, the changes of each build.
    pub fn diffs(&self) -> Result<Vec<Diff<'a>>> {
        let upgrades = self.upgrades.iter();
        upgrades
            .map(|Upgrade { old, new }| Diff::within(&self.scope, &self.ids, old, new))
            .collect()
    }
}

/// A framework that has none of the book's devices shows its own.
fn use_default_devices(scope: &mut Scope, typed: &[String]) {
    let devices = typed.iter().filter_map(|typed| scope.device(typed).ok());
    let ids = distinct(devices.map(|device| device.id.as_str()));
    if !ids.is_empty() {
        scope.devices = Some(ids);
    }
}

/// Each build's shown release, after the one named by `from=` or else the one before it.
fn find_upgrades<'a>(
    catalog: &'a Catalog,
    scope: &Scope<'a>,
    request: &Request,
) -> Result<Vec<Upgrade<'a>>, Flaw> {
    let starts = match &request.from {
        Some(_) => Some(
            Filter {
                version: request.from.clone(),
                ..request.filter.clone()
            }
            .pick_releases(catalog)?,
        ),
        None => None,
    };
    let mut upgrades = Vec::new();
    for history in &scope.builds {
        let (new, earlier) = history
            .split_last()
            .expect("a history has its shown release");
        let old = match (&starts, &request.from) {
            (Some(starts), Some(word)) => word.resolve(|_| starts.start_of(history))?,
            _ => earlier.last(),
        };
        upgrades.extend(old.map(|old| Upgrade { old, new }));
    }
    if !upgrades.is_empty() {
        return Ok(upgrades);
    }
    Err(match &request.from {
        Some(word) => word.flaw(Diagnostic::error(
            "`from` must be older than the version shown, and of the same build",
        )),
        None => request.names[0].flaw(
            Diagnostic::error("there is no earlier version to compare with")
                .help("`view=changes` needs artifacts of two versions of one build"),
        ),
    })
}
