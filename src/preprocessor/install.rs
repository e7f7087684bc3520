//! Sets up a book's `book.toml`, and leaves all else in it as the author wrote it.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::book_toml::BOOK_TOML;
use super::project::{Project, read_book_toml};
use super::{data, glob, paths};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::files;

/// Returns what was done, and what is left to do, as sentences.
pub fn install(root: &Path, with_sample: bool) -> Result<Vec<String>, Report> {
    let project = Project::from_toml(root, read_book_toml(root)?, Vec::new())?;
    let path = root.join(BOOK_TOML);
    let before = files::read_verbatim(&path)?;
    let body = before.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = body
        .parse()
        .map_err(|error| Diagnostic::io("parse", &path, &error))?;
    let unchanged = document.to_string();

    let ours = ["preprocessor", project.table_name()];
    add_to_list(&mut document, &ours, "after", "links")?;
    if project.mdbook.preprocessor.contains_key("gettext") {
        add_to_list(
            &mut document,
            &["preprocessor", project.table_name()],
            "before",
            "gettext",
        )?;
    }
    for watched in to_watch(&project) {
        add_to_list(
            &mut document,
            &["build"],
            "extra-watch-dirs",
            &paths::slashed(&watched),
        )?;
    }

    let mut said = Vec::new();
    let mut after = document.to_string();
    if after == unchanged {
        said.push(format!("{} is set up already.", project.shown(BOOK_TOML)));
    } else {
        if body.contains("\r\n") {
            after = after.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        files::replace(
            &path,
            &(before[..before.len() - body.len()].to_owned() + &after),
        )?;
        said.push(format!("Set up {}.", project.shown(BOOK_TOML)));
    }
    let first = &project.config.artifacts[0];
    if with_sample {
        said.push(copy_sample(
            &project,
            &first.replace("**/", "").replace('*', "tensorflow"),
        )?);
    } else if glob::files(root, first)?.is_empty() {
        said.push(format!(
            "Next, put an artifact at {}: use `export`, or `install --sample` for TensorFlow's.",
            project.shown(first)
        ));
    }
    Ok(said)
}

fn copy_sample(project: &Project, target: &str) -> Result<String> {
    let path = project.root.join(target);
    if path.exists() {
        return Ok(format!("Left {} as it is.", project.shown(target)));
    }
    files::replace(&path, data::BUNDLED.text)?;
    Ok(format!(
        "Copied the TensorFlow artifact to {}. Try `<<#kernel-support Add>>` in a chapter.",
        project.shown(target)
    ))
}

/// The data files that `mdbook serve` would not watch by itself. A glob's folder covers files that come later.
fn to_watch(project: &Project) -> Vec<PathBuf> {
    let paths = project
        .config
        .artifacts
        .iter()
        .chain(&project.config.notes)
        .flat_map(|pattern| {
            let literal: PathBuf = Path::new(pattern)
                .iter()
                .take_while(|part| {
                    *part == "." || !part.to_string_lossy().contains(['*', '?', '['])
                })
                .collect();
            // The root holds the build's output too, so watching it would rebuild for ever.
            if paths::slashed(&literal).is_empty() {
                Vec::from_iter(glob::files(&project.root, pattern).unwrap_or_default())
            } else {
                vec![literal]
            }
        });
    paths
        .filter(|path| {
            path.is_relative()
                && !Path::new(&paths::slashed(path))
                    .starts_with(paths::slashed(&project.mdbook.book.src))
        })
        .collect()
}

fn add_to_list(document: &mut DocumentMut, tables: &[&str], key: &str, item: &str) -> Result<()> {
    let wrong_type = |name: &str, kind: &str| {
        Diagnostic::error(format!("`{name}` in {BOOK_TOML} must be {kind}"))
    };
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in tables {
        if !table.contains_key(name) {
            let mut new = Table::new();
            new.set_implicit(true);
            table.insert(name, Item::Table(new));
        }
        table = table
            .get_mut(name)
            .and_then(Item::as_table_like_mut)
            .ok_or_else(|| wrong_type(name, "a table"))?;
    }
    let list = table
        .entry(key)
        .or_insert(toml_edit::value(Array::new()))
        .as_array_mut()
        .ok_or_else(|| wrong_type(key, "a list"))?;
    if list.iter().all(|listed| {
        listed
            .as_str()
            .is_none_or(|listed| !Path::new(item).starts_with(listed.trim_start_matches("./")))
    }) {
        list.push(item);
    }
    Ok(())
}
