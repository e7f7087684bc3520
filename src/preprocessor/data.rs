//! Loads the artifacts and notes that a book or a command works from.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::project::Project;
use crate::artifact::Artifact;
use crate::catalog::{ArtifactFile, Catalog, Scope};
use crate::diagnostic::{Diagnostic, Report, Result, SourceFile};
use crate::files;
use crate::matrix::notes;
use crate::text::distinct;

/// The TensorFlow artifact that is built in, so that `show` and `query` work with nothing set up.
pub const BUNDLED: SourceFile = SourceFile {
    path: "the bundled artifact",
    text: include_str!("../../book/data/tensorflow-2.22.1.json"),
};

/// A book's artifacts, with its notes attached.
pub fn of_book(project: &Project) -> Result<Catalog, Report> {
    let mut catalog = artifacts_of_book(project)?;
    annotate(project, &mut catalog)
        .into_result()
        .map(|()| catalog)
}

pub fn artifacts_of_book(project: &Project) -> Result<Catalog, Report> {
    let mut paths = Vec::new();
    for pattern in &project.config.artifacts {
        let found = matching(&project.root, pattern)
            .map_err(|problem| project.blame("artifacts", problem))?;
        if found.is_empty() {
            let problem = Diagnostic::error(format!("there is no artifact at `{}`", project.shown(pattern)))
                .help("make one with `mdbook-kernel-support export`, or take TensorFlow's with `mdbook-kernel-support install --sample`");
            return Err(project.blame("artifacts", problem).into());
        }
        paths.extend(found);
    }
    let files = distinct(paths).into_iter().map(|path| NamedFile {
        path: project.root.join(&path),
        shown: project.shown(path),
    });
    of_files(&files.collect::<Vec<_>>())
}

/// An artifact on the disk.
pub struct NamedFile {
    pub path: PathBuf,
    /// What messages call it.
    pub shown: String,
}

/// The artifacts in `files`, without notes.
pub fn of_files(files: &[NamedFile]) -> Result<Catalog, Report> {
    Ok(Catalog::new(releases(files)?, &[])?)
}

/// The artifact that is built in.
pub fn bundled() -> Result<Catalog, Report> {
    let release = ArtifactFile { artifact: Artifact::parse(BUNDLED)?, path: BUNDLED.path.into() };
    Ok(Catalog::new(vec![release], &[])?)
}

/// The files that a path or glob names, from `root`, in a fixed order.
pub fn matching(root: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    if root.join(pattern).is_file() {
        return Ok(vec![pattern.into()]);
    }
    let anchored = Path::new(&glob::Pattern::escape(&root.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..glob::MatchOptions::new()
    };
    let paths = glob::glob_with(&anchored.to_string_lossy(), options).map_err(|error| {
        Diagnostic::error(format!("`{pattern}` is not a valid glob: {}", error.msg))
    })?;
    let paths =
        paths.map(|path| path.map_err(|error| Diagnostic::io("read", error.path(), error.error())));
    paths
        .map(|path| path.map(|path| path.strip_prefix(root).unwrap_or(&path).to_owned()))
        .collect()
}

/// Loads each file under the name that messages should call it.
pub fn releases(files: &[NamedFile]) -> Result<Vec<ArtifactFile>, Report> {
    let load = |NamedFile { path, shown }: &NamedFile| {
        Artifact::load(path, shown).map(|artifact| ArtifactFile { artifact, path: shown.clone() })
    };
    let loaded: Vec<Result<ArtifactFile>> = if let [only] = files {
        vec![load(only)]
    } else {
        files.par_iter().map(load).collect()
    };
    Report(
        loaded
            .iter()
            .filter_map(|result| result.as_ref().err().cloned())
            .collect(),
    )
    .into_result()?;
    Ok(loaded.into_iter().flatten().collect())
}

/// Attaches the notes, and checks the settings that name things in the artifacts.
pub fn annotate(project: &Project, catalog: &mut Catalog) -> Report {
    let mut report = Report::default();
    for typed in &project.config.devices {
        let mut attempts = catalog
            .frameworks
            .iter()
            .map(|framework| Scope::new(framework).device(typed).map(|_| ()));
        if let Some(Err(problem)) = attempts
            .clone()
            .next()
            .filter(|_| attempts.all(|attempt| attempt.is_err()))
        {
            report.0.push(project.blame("devices", problem));
        }
    }
    if let Some(path) = &project.config.notes {
        let text = files::read(&project.root.join(path))
            .map_err(|problem| project.blame("notes", problem).into());
        if let Err(Report(problems)) = text.and_then(|text| {
            notes::attach(
                catalog,
                SourceFile {
                    path: &project.shown(path),
                    text: &text,
                },
            )
        }) {
            report.0.extend(problems);
        }
    }
    report
}
