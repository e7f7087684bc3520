//! Sets up a book: our place among its preprocessors, what to watch, and the sample.

use std::path::{Path, PathBuf};

use super::book_toml::{BOOK_TOML, PreprocessorTable};
use super::bundled::Bundled;
use super::order::{LINKS, Turn};
use super::project::{Project, read_book_toml};
use super::toml_file::TomlFile;
use super::watch::{self, Watched};
use super::{data, paths, stand_in, wildcard};
use crate::diagnostic::{Report, Result};
use crate::files;

/// It rewrites Markdown, and so escapes directives.
const GETTEXT: &str = "gettext";

/// `sample` is copied to be the book's first artifact. Returns what was done, and what is left to
/// do, as sentences.
pub fn install(root: &Path, sample: Option<&Bundled>) -> Result<Vec<String>, Report> {
    // The environment is for one run, and must not leave its mark on the file.
    let project = Project::from_toml(root, read_book_toml(root)?, Vec::new())?;
    let mut file = TomlFile::open(&root.join(BOOK_TOML))?;
    let first = &project.config.artifacts[0];
    let target = sample
        .map(|sample| sample_path(first, sample))
        .transpose()?;
    let watched = watch::to_watch(&project, target.as_deref())?;
    set_order(&project, &mut file)?;
    set_watched(&project, &watched, &mut file)?;

    let book_toml = project.shown(BOOK_TOML);
    let mut said = vec![if file.save()? {
        format!("Set up {book_toml}.")
    } else {
        format!("{book_toml} is set up already.")
    }];
    if let Some((sample, target)) = sample.zip(target) {
        said.push(copy_sample(&project, sample, &target)?);
    }
    for each in &watched {
        if each.create(&project)? {
            let path = project.shown(&each.path);
            said.push(format!("Made {path}, for `mdbook serve` to watch."));
        }
    }
    if data::artifacts_at(root, first)?.is_empty() {
        said.push(format!(
            "Next, put an artifact at {}: use `export`, or `install --sample` for a built-in one.",
            project.shown(first)
        ));
    }
    Ok(said)
}

/// Puts us after `links` and before gettext, unless that goes against the order the author set.
fn set_order(project: &Project, file: &mut TomlFile) -> Result<()> {
    let (name, order) = (project.table_name(), &project.order);
    let keys = ["preprocessor", name];
    let absent = PreprocessorTable::default();
    let table = project.mdbook.preprocessor.get(name).unwrap_or(&absent);

    let can_follow_links = !order.requires(name, LINKS);
    // A new table needs a key even in a book without `links`, of which mdBook only warns.
    let wants_links = order.turn_of(LINKS) != Turn::Never || !project.is_installed();
    if wants_links && can_follow_links && !table.after.iter().any(|each| each == LINKS) {
        file.push(&keys, "after", LINKS)?;
    }
    let has_gettext = order.turn_of(GETTEXT) != Turn::Never;
    let can_precede_gettext = !order.requires(GETTEXT, name) && !order.requires(GETTEXT, LINKS);
    if has_gettext && can_precede_gettext && !table.before.iter().any(|each| each == GETTEXT) {
        file.push(&keys, "before", GETTEXT)?;
    }
    Ok(())
}

/// Lists each path that is not within one that is listed.
fn set_watched(project: &Project, watched: &[Watched], file: &mut TomlFile) -> Result<()> {
    let listed = project.mdbook.build.extra_watch_dirs.iter();
    let mut listed: Vec<PathBuf> = listed.map(|path| paths::tidy(path)).collect();
    for each in watched {
        let path = paths::tidy(&each.path);
        if !listed.iter().any(|folder| path.starts_with(folder)) {
            file.push(&["build"], "extra-watch-dirs", &paths::slashed(&each.path))?;
            listed.push(path);
        }
    }
    Ok(())
}

/// A path that `pattern` names.
fn sample_path(pattern: &str, sample: &Bundled) -> Result<String> {
    let first = &wildcard::alternatives(pattern)?[0];
    let without_folders = first.replace("**/", "").replace("**", "*");
    Ok(without_folders.replace('*', sample.slug))
}

fn copy_sample(project: &Project, sample: &Bundled, target: &str) -> Result<String> {
    let (path, shown) = (project.root.join(target), project.shown(target));
    if path.exists() && !stand_in::is_for_artifact(&path) {
        return Ok(format!("Left {shown} as it is."));
    }
    files::replace(&path, sample.text)?;
    let Bundled {
        framework, example, ..
    } = sample;
    Ok(format!(
        "Copied the {framework} artifact to {shown}. Try `<<#kernel-support {example}>>` in a chapter."
    ))
}
