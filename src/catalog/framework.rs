//! A book's artifacts, sorted into frameworks, builds and versions.

use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::dtypes::Dtypes;
use super::names::{NameKey, find_named};
use super::release::{ArtifactFile, Release};
use super::timeline::Timeline;
use super::unify::unify;
use super::version::Version;
use crate::artifact::{Artifact, Name, Source};
use crate::diagnostic::{Diagnostic, Result};

/// All the frameworks of a book.
#[derive(Debug)]
pub struct Catalog {
    /// Never empty. The first is the default.
    pub frameworks: Vec<Framework>,
}

/// The releases of one framework, in which each name means one thing.
#[derive(Debug)]
pub struct Framework {
    pub name: Name,
    pub dtypes: Arc<Dtypes>,
    /// Each build's releases, oldest first. Never empty.
    pub builds: Vec<Vec<Release>>,
    pub timeline: Timeline,
}

impl Catalog {
    /// Sorts at least one file. `listed_versions` are in the order that the book gives them.
    pub fn new(files: Vec<ArtifactFile>, listed_versions: &[String]) -> Result<Self> {
        let mut frameworks = Vec::new();
        for files in grouped(files, |source| &source.framework) {
            frameworks.push(Framework::new(files, listed_versions)?);
        }
        Ok(Self { frameworks })
    }

    /// The framework that a person means by `typed`.
    pub(super) fn framework(&self, typed: &str) -> Result<&Framework> {
        find_named(&self.frameworks, typed, |framework| &framework.name)?.ok_or_else(|| {
            let known = self.frameworks.iter().map(|known| known.name.as_str());
            let message = format!("no artifact is of the framework `{typed}`");
            Diagnostic::error(message).suggest(typed, known)
        })
    }
}

impl Framework {
    fn new(files: Vec<ArtifactFile>, listed_versions: &[String]) -> Result<Self> {
        let timeline = Timeline::new(files.iter().map(version_of).collect(), listed_versions);
        let mut builds = Vec::new();
        for files in grouped(files, Source::build_name) {
            builds.push(oldest_first(files, &timeline)?);
        }

        let newest_first = builds.iter_mut().flat_map(|files| files.iter_mut().rev());
        let mut artifacts: Vec<&mut Artifact> =
            newest_first.map(|file| &mut file.artifact).collect();
        let name = artifacts[0].source.framework.clone();
        let dtypes = unify(&mut artifacts)?;
        let builds = builds
            .into_iter()
            .map(|files| index_all(files, &dtypes))
            .collect();
        Ok(Self {
            name,
            dtypes,
            builds,
            timeline,
        })
    }

    /// Every version of every build.
    pub fn releases(&self) -> impl Iterator<Item = &Release> {
        self.builds.iter().flatten()
    }

    /// The newest release of each build.
    pub fn newest(&self) -> impl Iterator<Item = &Release> {
        self.builds.iter().filter_map(|history| history.last())
    }
}

/// The files that have the same name in their source, in order of first appearance.
fn grouped(files: Vec<ArtifactFile>, name_in: fn(&Source) -> &str) -> Vec<Vec<ArtifactFile>> {
    let mut groups: IndexMap<NameKey, Vec<ArtifactFile>> = IndexMap::new();
    for file in files {
        let key = NameKey::new(name_in(&file.artifact.source));
        groups.entry(key).or_default().push(file);
    }
    groups.into_values().collect()
}

fn version_of(file: &ArtifactFile) -> Version {
    Version::new(&file.artifact.source.version)
}

/// Sorts the files of one build. Every pair is compared, since any one may be unsettled.
fn oldest_first(files: Vec<ArtifactFile>, timeline: &Timeline) -> Result<Vec<ArtifactFile>> {
    let versions: Vec<Version> = files.iter().map(version_of).collect();
    let mut older_count = vec![0; files.len()];
    for second in 0..files.len() {
        for first in 0..second {
            match timeline.compare(&versions[first], &versions[second])? {
                Ordering::Less => older_count[second] += 1,
                Ordering::Greater => older_count[first] += 1,
                Ordering::Equal => return Err(same_release(&files[first], &files[second])),
            }
        }
    }
    let mut ranked: Vec<(usize, ArtifactFile)> = older_count.into_iter().zip(files).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    // Equal ranks mean that the order goes round in a circle.
    if let Some(pair) = ranked.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let version = version_of(&pair[0].1);
        let message = format!("`versions` in book.toml leaves no single place for `{version}`");
        return Err(Diagnostic::error(message).help("list every version there, oldest first"));
    }
    Ok(ranked.into_iter().map(|(_, file)| file).collect())
}

fn same_release(first: &ArtifactFile, second: &ArtifactFile) -> Diagnostic {
    let source = &first.artifact.source;
    let message = format!(
        "`{}` and `{}` both describe {source}",
        first.path, second.path
    );
    let help = "remove one, or tell them apart by `source.build` (`export --build LABEL`)";
    Diagnostic::error(message).help(help)
}

fn index_all(files: Vec<ArtifactFile>, dtypes: &Arc<Dtypes>) -> Vec<Release> {
    if files.len() == 1 {
        // Starting threads would take a `query` longer than the work does.
        return files
            .into_iter()
            .map(|file| Release::new(file, dtypes.clone()))
            .collect();
    }
    files
        .into_par_iter()
        .map(|file| Release::new(file, dtypes.clone()))
        .collect()
}
