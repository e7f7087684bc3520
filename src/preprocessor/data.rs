//! Loads the artifacts and notes that a book or a command works from.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Config;
use crate::artifact::Artifact;
use crate::catalog::{ArtifactFile, Catalog, Scope};
use crate::diagnostic::{Diagnostic, Report, Result, SourceFile};
use crate::files;
use crate::matrix::{Data, notes};
use crate::text::distinct;

/// The TensorFlow artifact that is built in, so that `show` and `query` work with nothing set up.
pub const BUNDLED: SourceFile = SourceFile {
    path: "the bundled artifact",
    text: include_str!("../../book/data/tensorflow-2.22.1.json"),
};

/// A book's artifacts, with its notes attached.
pub fn of_book(config: &Config) -> Result<Data, Report> {
    let mut catalog = artifacts_of_book(config)?;
    annotate(config, &mut catalog)
        .into_result()
        .map(|()| catalog)
}

pub fn artifacts_of_book(config: &Config) -> Result<Data, Report> {
    let mut paths = Vec::new();
    for pattern in &config.artifacts {
        let found = matching(&config.root, pattern)
            .map_err(|problem| config.blame("artifacts", problem))?;
        if found.is_empty() {
            let problem = Diagnostic::error(format!("there is no artifact at `{}`", config.shown(pattern)))
                .help("make one with `mdbook-kernel-support export`, or take TensorFlow's with `mdbook-kernel-support install --sample`");
            return Err(config.blame("artifacts", problem).into());
        }
        paths.extend(found);
    }
    let named: Vec<(PathBuf, String)> = distinct(paths)
        .into_iter()
        .map(|path| (config.root.join(&path), config.shown(path)))
        .collect();
    Ok(Catalog::new(releases(&named)?, &[])?.into())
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
pub fn releases(files: &[(PathBuf, String)]) -> Result<Vec<ArtifactFile>, Report> {
    let load = |(path, shown): &(PathBuf, String)| {
        Artifact::load(path, shown).map(|artifact| ArtifactFile {
            artifact,
            path: shown.clone(),
        })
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
pub fn annotate(config: &Config, data: &mut Data) -> Report {
    let Data { catalog, notes } = data;
    let mut report = Report::default();
    for typed in &config.devices {
        let mut attempts = catalog
            .frameworks
            .iter()
            .map(|framework| Scope::new(framework).device(typed).map(|_| ()));
        if let Some(Err(problem)) = attempts
            .clone()
            .next()
            .filter(|_| attempts.all(|attempt| attempt.is_err()))
        {
            report.0.push(config.blame("devices", problem));
        }
    }
    if let Some(path) = &config.notes {
        let text = files::read(&config.root.join(path))
            .map_err(|problem| config.blame("notes", problem).into());
        if let Err(Report(problems)) = text.and_then(|text| {
            notes::read(
                catalog,
                SourceFile {
                    path: &config.shown(path),
                    text: &text,
                },
            )
            .map(|read| *notes = read)
        }) {
            report.0.extend(problems);
        }
    }
    report
}
