//! mdBook's JSON protocol. The envelope is read by hand, because mdBook's own reader takes only one series.

use std::path::PathBuf;

use mdbook_preprocessor::book::BookItem;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Config, expand};
use crate::diagnostic::{Diagnostic, Report, Result, Severity};
use crate::directive::Dialect;

const KNOWN_SERIES: [&str; 2] = ["0.4.", "0.5."];

#[derive(Deserialize)]
pub struct Context {
    root: PathBuf,
    config: Value,
    renderer: String,
    mdbook_version: String,
}

#[derive(Deserialize, Serialize)]
pub struct Book {
    /// mdBook 0.5's chapters.
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<BookItem>>,
    /// mdBook 0.4's chapters.
    #[serde(skip_serializing_if = "Option::is_none")]
    sections: Option<Vec<BookItem>>,
    #[serde(flatten)]
    rest: serde_json::Map<String, Value>,
}

pub fn parse(input: &str) -> Result<(Context, Book)> {
    let invalid = |reason: String| {
        Diagnostic::error(format!("the input is not a book from mdBook: {reason}"))
            .help("mdBook runs this command itself; `--help` lists the others")
    };
    let (context, book): (Context, Book) =
        serde_json::from_str(input).map_err(|error| invalid(error.to_string()))?;
    if book.items.is_none() && book.sections.is_none() {
        Err(invalid("it has no chapters".into()))
    } else {
        Ok((context, book))
    }
}

impl Context {
    /// Only an unknown series gets one, as a warning on every harmless mismatch would read as a failure.
    pub fn version_warning(&self) -> Option<Diagnostic> {
        let message = format!(
            "mdbook-kernel-support knows mdBook 0.4 and 0.5, and this is {}",
            self.mdbook_version
        );
        KNOWN_SERIES
            .iter()
            .all(|series| !self.mdbook_version.starts_with(series))
            .then(|| Diagnostic::new(Severity::Warning, message))
    }

    pub fn process(&self, book: &mut Book) -> Result<(), Report> {
        let mut config = Config::new(&self.root, &self.config)?;
        if self.mdbook_version.starts_with("0.4.") {
            config.dialect = Dialect::WithoutDefinitionLists;
        }
        book.items
            .iter_mut()
            .chain(&mut book.sections)
            .try_for_each(|items| expand::build(&config, &self.renderer, items))
    }
}
