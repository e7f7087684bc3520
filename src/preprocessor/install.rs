//! Sets up a book's `book.toml`, and leaves all else in it as the author wrote it.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::config::BOOK_TOML;
use super::{Config, NAME, data, pages};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::files;

/// Returns what was done, and what is left to do, as sentences.
pub fn install(root: &Path, with_sample: bool) -> Result<Vec<String>, Report> {
    let settings = Config::read_settings(root)?;
    let config = Config::new(root, &settings)?;
    let path = root.join(BOOK_TOML);
    let before = files::read_verbatim(&path)?;
    let body = before.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = body
        .parse()
        .map_err(|error| Diagnostic::io("parse", &path, &error))?;
    let unchanged = document.to_string();

    add_to_list(&mut document, &["preprocessor", NAME], "after", "links")?;
    if settings["preprocessor"]["gettext"].is_object() {
        add_to_list(&mut document, &["preprocessor", NAME], "before", "gettext")?;
    }
    for watched in to_watch(&config) {
        add_to_list(
            &mut document,
            &["build"],
            "extra-watch-dirs",
            &pages::slashed(&watched),
        )?;
    }

    let mut said = Vec::new();
    let mut after = document.to_string();
    if after == unchanged {
        said.push(format!("{} is set up already.", config.shown(BOOK_TOML)));
    } else {
        if body.contains("\r\n") {
            after = after.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        files::replace(
            &path,
            &(before[..before.len() - body.len()].to_owned() + &after),
        )?;
        said.push(format!("Set up {}.", config.shown(BOOK_TOML)));
    }
    let first = &config.artifacts[0];
    if with_sample {
        said.push(copy_sample(
            &config,
            &first.replace("**/", "").replace('*', "tensorflow"),
        )?);
    } else if data::matching(root, first)?.is_empty() {
        said.push(format!(
            "Next, put an artifact at {}: use `export`, or `install --sample` for TensorFlow's.",
            config.shown(first)
        ));
    }
    Ok(said)
}

fn copy_sample(config: &Config, target: &str) -> Result<String> {
    let path = config.root.join(target);
    if path.exists() {
        return Ok(format!("Left {} as it is.", config.shown(target)));
    }
    files::replace(&path, data::BUNDLED.text)?;
    Ok(format!(
        "Copied the TensorFlow artifact to {}. Try `<<#kernel-support Add>>` in a chapter.",
        config.shown(target)
    ))
}

/// The data files that `mdbook serve` would not watch by itself. A glob's folder covers files that come later.
fn to_watch(config: &Config) -> Vec<PathBuf> {
    let paths = config
        .artifacts
        .iter()
        .chain(&config.notes)
        .flat_map(|pattern| {
            let literal: PathBuf = Path::new(pattern)
                .iter()
                .take_while(|part| {
                    *part == "." || !part.to_string_lossy().contains(['*', '?', '['])
                })
                .collect();
            // The root holds the build's output too, so watching it would rebuild for ever.
            if pages::slashed(&literal).is_empty() {
                data::matching(&config.root, pattern).unwrap_or_default()
            } else {
                vec![literal]
            }
        });
    paths
        .filter(|path| {
            path.is_relative()
                && !Path::new(&pages::slashed(path)).starts_with(pages::slashed(&config.src))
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
