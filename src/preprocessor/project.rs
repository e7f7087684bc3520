//! A book's folder with its configuration, and where each setting came from.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_path_to_error::Segment;

use super::book_toml::{BOOK_TOML, BookToml, NAME};
use super::config::Config;
use super::order::RunOrder;
use super::overrides::Override;
use super::paths;
use crate::diagnostic::{Diagnostic, Report, Result, SourceFile};
use crate::directive::Dialect;
use crate::files;
use crate::parse::parse_toml;

/// A book, less its chapters and data.
pub struct Project {
    /// The folder of `book.toml`.
    pub root: PathBuf,
    /// mdBook's settings.
    pub mdbook: BookToml,
    /// Our settings.
    pub config: Config,
    pub order: RunOrder,
    overrides: Vec<Override>,
}

impl Project {
    /// The book that mdBook is building. It has applied the environment's overrides.
    pub fn in_build(root: PathBuf, mdbook: BookToml) -> Result<Self, Report> {
        Self::new(root, mdbook, Override::from_environment())
    }

    /// The book in `root`, as mdBook would see it.
    pub fn open(root: &Path) -> Result<Self, Report> {
        Self::from_toml(root, read_book_toml(root)?, Override::from_environment())
    }

    /// The book whose `book.toml` is `document`, under `overrides`.
    pub fn from_toml(
        root: &Path,
        mut document: toml::Value,
        overrides: Vec<Override>,
    ) -> Result<Self, Report> {
        for each in &overrides {
            each.apply(&mut document)?;
        }
        match serde_path_to_error::deserialize(document) {
            Ok(mdbook) => Self::new(root.to_owned(), mdbook, overrides),
            Err(error) => {
                let keys: Vec<&str> = error.path().iter().map_while(key_of).collect();
                let reason = error.inner().message();
                let problem = Diagnostic::error(format!("`{}` is wrong: {reason}", keys.join(".")));
                Err(blame(root, &overrides, &keys, problem).into())
            }
        }
    }

    fn new(root: PathBuf, mdbook: BookToml, overrides: Vec<Override>) -> Result<Self, Report> {
        let mut project = Self {
            root,
            order: RunOrder::of(&mdbook)?,
            mdbook,
            config: Config::default(),
            overrides,
        };
        project.config = project.read_config()?;
        Ok(project)
    }

    fn read_config(&self) -> Result<Config, Report> {
        let Some(name) = self.mdbook.our_name() else {
            return Ok(Config::default());
        };
        let table = &self.mdbook.preprocessor[name].other_keys;
        let mut report = Report::default();
        for (key, value) in table {
            if let Some(problem) = Config::problem_with(name, key, value) {
                report.0.push(self.blame(key, problem));
            }
        }
        report.into_result()?;
        let config = table.clone().try_into();
        config.map_err(|error| Diagnostic::error(error.message()).into())
    }

    /// Whether the book runs this preprocessor.
    pub fn is_installed(&self) -> bool {
        self.mdbook.our_name().is_some()
    }

    /// The name that our table has, or would have.
    pub fn table_name(&self) -> &str {
        self.mdbook.our_name().unwrap_or(NAME)
    }

    /// How the renderer will read the chapters.
    pub fn dialect(&self) -> Dialect {
        match self.mdbook.output.html.definition_lists {
            Some(false) => Dialect::WithoutDefinitionLists,
            _ => Dialect::WithDefinitionLists,
        }
    }

    /// The folder of the chapters.
    pub fn source_folder(&self) -> PathBuf {
        self.root.join(&self.mdbook.book.src)
    }

    /// The folder that mdBook writes to.
    pub fn build_folder(&self) -> PathBuf {
        self.root.join(&self.mdbook.build.build_dir)
    }

    /// A file of the book, as a path that works from the current folder.
    pub fn shown(&self, path: impl AsRef<Path>) -> String {
        paths::shown(&self.root.join(path))
    }

    /// Points a problem at the place that sets one of our keys.
    pub fn blame(&self, key: &str, problem: Diagnostic) -> Diagnostic {
        let keys = ["preprocessor", self.table_name(), key];
        blame(&self.root, &self.overrides, &keys, problem)
    }
}

/// The whole of the `book.toml` in `root`.
pub fn read_book_toml(root: &Path) -> Result<toml::Value> {
    let path = root.join(BOOK_TOML);
    let help = "run this in a book's folder, or pass that folder; `mdbook init` makes a book";
    let text = files::read(&path).map_err(|problem| problem.help(help))?;
    let file = SourceFile {
        path: &paths::shown(&path),
        text: &text,
    };
    parse_toml(file)
}

/// Points a problem at the variable, or else the line of `book.toml`, that sets `keys`.
fn blame(root: &Path, overrides: &[Override], keys: &[&str], problem: Diagnostic) -> Diagnostic {
    if let Some(last) = overrides.iter().rfind(|each| each.touches(keys)) {
        return problem.help(format!("the variable `{}` sets this", last.variable));
    }
    let path = root.join(BOOK_TOML);
    let file = SourceFile {
        path: &paths::shown(&path),
        text: &files::read(&path).unwrap_or_default(),
    };
    match span_of(file.text, keys) {
        Some(span) => problem.at(file.locate(span)),
        None => problem,
    }
}

/// The bytes of the `key = value` that `keys` lead to.
fn span_of(toml: &str, keys: &[&str]) -> Option<Range<usize>> {
    let document = toml_edit::Document::parse(toml).ok()?;
    let (last, tables) = keys.split_last()?;
    let mut table = document.as_item();
    for name in tables {
        table = table.get(name)?;
    }
    let (key, value) = table.as_table_like()?.get_key_value(last)?;
    let key = key.span()?;
    Some(key.start..value.span().map_or(key.end, |value| value.end))
}

fn key_of(segment: &Segment) -> Option<&str> {
    match segment {
        Segment::Map { key } => Some(key),
        _ => None,
    }
}
