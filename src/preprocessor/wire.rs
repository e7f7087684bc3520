//! mdBook's JSON protocol. The envelope is our own, because mdBook's reader takes only one series.

use std::path::PathBuf;

use mdbook_preprocessor::book::BookItem;
use serde::{Deserialize, Serialize};

use super::book_toml::BookToml;
use super::expand;
use super::project::Project;
use crate::diagnostic::{Diagnostic, Report, Result, Severity};

const KNOWN_SERIES: [&str; 2] = ["0.4.", "0.5."];

/// What mdBook says of the build.
#[derive(Deserialize)]
pub struct BuildContext {
    root: PathBuf,
    config: BookToml,
    renderer: String,
    mdbook_version: String,
}

/// The chapters, and whatever else mdBook expects back.
#[derive(Deserialize, Serialize)]
pub struct Book {
    /// mdBook 0.5's chapters.
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<BookItem>>,
    /// mdBook 0.4's chapters.
    #[serde(skip_serializing_if = "Option::is_none")]
    sections: Option<Vec<BookItem>>,
    #[serde(flatten)]
    rest: serde_json::Map<String, serde_json::Value>,
}

/// Reads what mdBook sends on standard input.
pub fn parse(input: &str) -> Result<(BuildContext, Book)> {
    let (context, book): (BuildContext, Book) =
        serde_json::from_str(input).map_err(|error| not_a_book(&error.to_string()))?;
    if book.items.is_none() && book.sections.is_none() {
        return Err(not_a_book("it has no chapters"));
    }
    Ok((context, book))
}

fn not_a_book(reason: &str) -> Diagnostic {
    Diagnostic::error(format!("the input is not a book from mdBook: {reason}"))
        .help("mdBook runs this command itself; `--help` lists the others")
}

impl BuildContext {
    /// Only for an unknown series: a warning on every harmless mismatch would read as a failure.
    pub fn version_warning(&self) -> Option<Diagnostic> {
        let version = &self.mdbook_version;
        if KNOWN_SERIES.iter().any(|known| version.starts_with(known)) {
            return None;
        }
        let message =
            format!("mdbook-kernel-support knows mdBook 0.4 and 0.5, and this is {version}");
        Some(Diagnostic::new(Severity::Warning, message))
    }

    /// Expands the book's directives.
    pub fn process(mut self, book: &mut Book) -> Result<(), Report> {
        if self.mdbook_version.starts_with("0.4.") {
            // That series has none, and so no key to turn them off.
            self.config.output.html.definition_lists = Some(false);
        }
        let project = Project::in_build(self.root, self.config)?;
        for items in book.items.iter_mut().chain(&mut book.sections) {
            expand::build(&project, &self.renderer, items)?;
        }
        Ok(())
    }
}
