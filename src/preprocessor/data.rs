//! Loads the artifacts and notes that a book or a command works from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rayon::prelude::*;

use super::project::Project;
use super::{glob, stand_in};
use crate::artifact::Artifact;
use crate::catalog::{ArtifactFile, Catalog, Scope};
use crate::diagnostic::{Diagnostic, Report, Result, SourceFile};
use crate::files;
use crate::matrix::SupportData;
use crate::matrix::notes::{self, Notes};

/// An artifact on the disk.
pub struct NamedFile {
    pub path: PathBuf,
    /// What messages call it.
    pub shown: String,
}

impl NamedFile {
    fn load(&self) -> Result<ArtifactFile> {
        let artifact = Artifact::load(&self.path, &self.shown)?;
        let path = self.shown.clone();
        Ok(ArtifactFile { artifact, path })
    }
}

/// A book's artifacts, with its notes attached.
pub fn of_book(project: &Project) -> Result<SupportData, Report> {
    let mut support = artifacts_of_book(project)?;
    annotate(project, &mut support).into_result()?;
    Ok(support)
}

/// A book's artifacts, without its notes.
pub fn artifacts_of_book(project: &Project) -> Result<SupportData, Report> {
    let files = artifact_files(project).map_err(|problem| project.blame("artifacts", problem))?;
    Ok(Catalog::new(releases(&files)?, &project.config.versions)?.into())
}

/// The artifacts in `files`.
pub fn of_files(files: &[NamedFile]) -> Result<SupportData, Report> {
    Ok(Catalog::new(releases(files)?, &[])?.into())
}

/// The files that `artifacts` names, each once. Each of its paths and globs must name one.
fn artifact_files(project: &Project) -> Result<Vec<NamedFile>> {
    let mut paths = IndexSet::new();
    for pattern in &project.config.artifacts {
        let found = artifacts_at(&project.root, pattern)?;
        if found.is_empty() {
            let message = format!("there is no artifact at `{}`", project.shown(pattern));
            let help = "make one with `mdbook-kernel-support export`, \
                or take a built-in one with `mdbook-kernel-support install --sample`";
            return Err(Diagnostic::error(message).help(help));
        }
        paths.extend(found);
    }
    let files = paths.into_iter().map(|path| NamedFile {
        path: project.root.join(&path),
        shown: project.shown(path),
    });
    Ok(files.collect())
}

/// The artifacts that one path or glob names, from `root`.
pub fn artifacts_at(root: &Path, pattern: &str) -> Result<BTreeSet<PathBuf>> {
    let mut paths = glob::files(root, pattern)?;
    paths.retain(|path| !stand_in::is_for_artifact(&root.join(path)));
    Ok(paths)
}

/// Loads the files side by side, and fails with the problem of each.
fn releases(files: &[NamedFile]) -> Result<Vec<ArtifactFile>, Report> {
    let loaded: Vec<Result<ArtifactFile>> = match files {
        // Starting threads would be a large part of a quick query.
        [only] => vec![only.load()],
        _ => files.par_iter().map(NamedFile::load).collect(),
    };
    let mut releases = Vec::new();
    let mut report = Report::default();
    for result in loaded {
        match result {
            Ok(release) => releases.push(release),
            Err(problem) => report.0.push(problem),
        }
    }
    report.into_result()?;
    Ok(releases)
}

/// Whether the notes or the settings could be wrong about the artifacts, with no directive at all.
/// A book that is still waiting for its artifacts has nothing to check them against.
pub fn has_settings_to_check(project: &Project) -> bool {
    let config = &project.config;
    let names_things =
        config.notes.is_some() || !config.devices.is_empty() || !config.versions.is_empty();
    names_things && artifact_files(project).is_ok()
}

/// Attaches the notes, and checks the settings that name things in the artifacts.
pub fn annotate(project: &Project, support: &mut SupportData) -> Report {
    let mut report = Report::default();
    for typed in &project.config.devices {
        if let Some(problem) = unknown_device(&support.catalog, typed) {
            report.0.push(project.blame("devices", problem));
        }
    }
    if let Some(path) = &project.config.notes {
        match read_notes(project, path, &mut support.catalog) {
            Ok(notes) => support.notes = notes,
            Err(Report(problems)) => report.0.extend(problems),
        }
    }
    report
}

/// What the first framework says against a device, if no framework has it.
fn unknown_device(catalog: &Catalog, typed: &str) -> Option<Diagnostic> {
    let mut first_problem = None;
    for framework in &catalog.frameworks {
        match Scope::new(framework).device(typed) {
            Ok(_) => return None,
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    first_problem
}

fn read_notes(project: &Project, path: &str, catalog: &mut Catalog) -> Result<Notes, Report> {
    let text = files::read(&project.root.join(path));
    let file = SourceFile {
        path: &project.shown(path),
        text: &text.map_err(|problem| project.blame("notes", problem))?,
    };
    notes::read(catalog, file)
}
