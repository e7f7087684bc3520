//! The `[preprocessor.kernel-support]` table, and the little that matters of the rest of `book.toml`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::NAME;
use super::findings::Finding;
use crate::diagnostic::{Diagnostic, Report, Result, SourceFile};
use crate::directive::Dialect;
use crate::files;
use crate::parse::parse_toml;

pub const BOOK_TOML: &str = "book.toml";
const DEFAULT_ARTIFACT: &str = "kernel-support.json";
const OWN_KEYS: [&str; 6] = [
    "artifacts",
    "notes",
    "devices",
    "source-url",
    "allow",
    "deny",
];
const MDBOOK_KEYS: [&str; 5] = ["command", "before", "after", "renderers", "optional"];

#[derive(Debug, Default)]
pub struct Config {
    pub root: PathBuf,
    /// The chapters' folder, from the root.
    pub src: PathBuf,
    /// Paths or globs, from the root.
    pub artifacts: Vec<String>,
    pub notes: Option<String>,
    pub devices: Vec<String>,
    pub source_url: Option<String>,
    pub allow: Vec<Finding>,
    pub deny: Vec<Finding>,
    /// Whether included files are in the chapters by the time that we see them.
    pub after_links: bool,
    /// Whether `book.toml` has our table at all.
    pub is_installed: bool,
    /// How the renderer will read the chapters.
    pub dialect: Dialect,
}

impl Config {
    /// Reads `book.toml` as mdBook would pass it on.
    pub fn read_settings(root: &Path) -> Result<Value> {
        let path = root.join(BOOK_TOML);
        let text = files::read(&path).map_err(|problem| {
            problem.help(
                "run this in a book's folder, or pass that folder; `mdbook init` makes a book",
            )
        })?;
        parse_toml(SourceFile {
            path: &shown(root, BOOK_TOML),
            text: &text,
        })
    }

    pub fn new(root: &Path, settings: &Value) -> Result<Self, Report> {
        let table = &settings["preprocessor"][NAME];
        let lists = |value: &Value, name: &str| {
            value
                .as_array()
                .is_some_and(|items| items.iter().any(|item| item == name))
        };
        let mut config = Self {
            root: root.to_owned(),
            src: settings["book"]["src"].as_str().unwrap_or("src").into(),
            artifacts: vec![DEFAULT_ARTIFACT.into()],
            after_links: lists(&table["after"], "links")
                || lists(&settings["preprocessor"]["links"]["before"], NAME),
            is_installed: table.is_object(),
            ..Self::default()
        };
        if settings["output"]["html"]["definition-lists"] == false {
            config.dialect = Dialect::WithoutDefinitionLists;
        }
        let mut report = Report::default();
        for (key, value) in table.as_object().into_iter().flatten() {
            if let Err(problem) = config.set(key, value) {
                report.0.push(config.blame(key, problem));
            }
        }
        report.into_result().map(|()| config)
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        let string = |value: &Value| {
            value
                .as_str()
                .map(|text| text.trim().to_owned())
                .filter(|text| !text.is_empty())
        };
        let one =
            || string(value).ok_or_else(|| Diagnostic::error(format!("`{key}` must be a string")));
        let many = || {
            let items = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            items
                .iter()
                .map(string)
                .collect::<Option<Vec<_>>>()
                .ok_or_else(|| {
                    Diagnostic::error(format!("`{key}` must be a string or a list of strings"))
                })
        };
        let findings = || {
            many()?
                .iter()
                .map(|name| Finding::named(name))
                .collect::<Result<_>>()
        };
        match key {
            "artifacts" => {
                self.artifacts = Some(many()?)
                    .filter(|paths| !paths.is_empty())
                    .ok_or_else(|| Diagnostic::error("`artifacts` is empty"))?
            }
            "notes" => self.notes = Some(one()?),
            "devices" => self.devices = many()?,
            "source-url" => {
                let problem = || {
                    Diagnostic::error("`source-url` has no `{path}`").help(
                        "write it like \"https://example.org/blob/v{version}/{path}#L{line}\"",
                    )
                };
                self.source_url = Some(
                    Some(one()?)
                        .filter(|template| template.contains("{path}"))
                        .ok_or_else(problem)?,
                );
            }
            "allow" => self.allow = findings()?,
            "deny" => self.deny = findings()?,
            _ if MDBOOK_KEYS.contains(&key) => {}
            _ => {
                return Err(Diagnostic::error(format!(
                    "unknown key `{key}` in `[preprocessor.{NAME}]`"
                ))
                .suggest(key, OWN_KEYS.into_iter().chain(MDBOOK_KEYS)));
            }
        }
        Ok(())
    }

    /// Points a problem at one of our keys in `book.toml`, if it is there and did not come from the environment.
    pub fn blame(&self, key: &str, problem: Diagnostic) -> Diagnostic {
        let text = files::read(&self.root.join(BOOK_TOML)).unwrap_or_default();
        let document = toml_edit::Document::parse(text.as_str()).ok();
        let span = document.and_then(|document| {
            let (key, value) = document
                .get("preprocessor")?
                .get(NAME)?
                .as_table_like()?
                .get_key_value(key)?;
            Some(key.span()?.start..value.span()?.end)
        });
        match span {
            Some(span) => problem.at(SourceFile {
                path: &self.shown(BOOK_TOML),
                text: &text,
            }
            .locate(span)),
            None => problem,
        }
    }

    /// A file of the book, as a path that works from the current folder.
    pub fn shown(&self, path: impl AsRef<Path>) -> String {
        shown(&self.root, path)
    }
}

fn shown(root: &Path, path: impl AsRef<Path>) -> String {
    let mut tidy = PathBuf::new();
    for part in root.join(path).components() {
        match part {
            std::path::Component::CurDir => {}
            std::path::Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            other => tidy.push(other),
        }
    }
    let relative = std::env::current_dir()
        .ok()
        .and_then(|here| tidy.strip_prefix(here).ok());
    relative.unwrap_or(&tidy).display().to_string()
}
