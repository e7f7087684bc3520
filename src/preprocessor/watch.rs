//! What `mdbook serve` has to watch, besides the source folder, to see a book's data change.

use std::fs;
use std::path::{Path, PathBuf};

use super::project::Project;
use super::{glob, paths, stand_in, wildcard};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// A path for `build.extra-watch-dirs`.
pub struct Watched {
    /// From the book's root.
    pub path: PathBuf,
    /// The text to start a file with. `None` for a folder.
    stand_in: Option<&'static str>,
}

impl Watched {
    fn folder(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            stand_in: None,
        }
    }

    /// Makes it unless it exists, which the native watcher insists on. True if it was made.
    pub fn create(&self, project: &Project) -> Result<bool> {
        let path = project.root.join(&self.path);
        if path.exists() {
            return Ok(false);
        }
        match self.stand_in {
            Some(text) => files::replace(&path, text)?,
            None => {
                fs::create_dir_all(&path).map_err(|why| Diagnostic::io("create", &path, &why))?
            }
        }
        Ok(true)
    }
}

/// The paths that cover the book's artifacts and notes, and as far as can be, those yet to come.
/// `sample` is where an artifact is about to be put.
pub fn to_watch(project: &Project, sample: Option<&str>) -> Result<Vec<Watched>> {
    let mut watched = Vec::new();
    for pattern in &project.config.artifacts {
        watched.extend(for_artifacts(project, pattern)?);
    }
    watched.extend(sample.map(|path| for_file(project, Path::new(path), stand_in::ARTIFACT)));
    let notes = project.config.notes.as_deref();
    let notes = Path::new(notes.unwrap_or(stand_in::USUAL_NOTES));
    watched.push(for_file(project, notes, stand_in::NOTES));

    let source = absolute(&project.source_folder());
    watched.retain(|each| {
        let is_in_source = absolute(&project.root.join(&each.path)).starts_with(&source);
        // An absolute path belongs to one machine, and would stop the watcher on another.
        each.path.is_relative() && !is_in_source
    });
    Ok(watched)
}

fn for_artifacts(project: &Project, pattern: &str) -> Result<Vec<Watched>> {
    let start = glob::fixed_start(&project.root, pattern);
    if start == Path::new(pattern) {
        return Ok(vec![for_file(project, &start, stand_in::ARTIFACT)]);
    }
    // A glob's folder covers the files that come later.
    if can_watch(project, &start) {
        return Ok(vec![Watched::folder(&start)]);
    }
    let mut watched = Vec::new();
    let alternatives = wildcard::alternatives(pattern)?;
    if !alternatives.contains(pattern) {
        for alternative in alternatives {
            watched.extend(for_artifacts(project, &alternative)?);
        }
    } else if wildcard::has_wildcard(pattern) {
        for file in glob::files(&project.root, pattern)? {
            watched.push(for_file(project, &file, stand_in::ARTIFACT));
        }
    } else {
        watched.push(for_file(project, Path::new(pattern), stand_in::ARTIFACT));
    }
    Ok(watched)
}

/// The file itself, or its folder if that spares making a stand-in.
fn for_file(project: &Project, path: &Path, stand_in: &'static str) -> Watched {
    let mut listed = project.mdbook.build.extra_watch_dirs.iter();
    let is_listed = listed.any(|each| paths::tidy(each) == paths::tidy(path));
    if !is_listed
        && !project.root.join(path).exists()
        && let Some(folder) = path.parent()
        && can_watch(project, folder)
    {
        return Watched::folder(folder);
    }
    Watched {
        path: path.to_owned(),
        stand_in: Some(stand_in),
    }
}

/// Watching a folder that holds the output would rebuild for ever, and `mdbook -d` can move that.
fn can_watch(project: &Project, folder: &Path) -> bool {
    let folder = absolute(&project.root.join(folder));
    !absolute(&project.root).starts_with(&folder)
        && !absolute(&project.build_folder()).starts_with(&folder)
}

fn absolute(path: &Path) -> PathBuf {
    paths::tidy(&std::path::absolute(path).unwrap_or_default())
}
