//! `check`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Outcome, output};
use crate::diagnostic::{Diagnostic, Report, Result, Severity};
use crate::preprocessor::Finding;
use crate::preprocessor::check::{Levels, check};
use crate::text::{counted, loggable};

/// Check a book's directives, notes and artifacts, without building it
///
/// It reports all that a build would reject, and findings about the artifacts, which only inform unless denied.
/// In GitHub Actions, errors also become annotations on their lines.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mdbook-kernel-support check\n  mdbook-kernel-support check docs --deny undocumented-op --allow forbidden-dtype"
)]
pub struct Args {
    /// The book's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Do not report a finding; may be repeated
    #[arg(long, value_name = "FINDING", value_delimiter = ',', value_parser = finding())]
    allow: Vec<Finding>,
    /// Make a finding an error; may be repeated
    #[arg(long, value_name = "FINDING", value_delimiter = ',', value_parser = finding())]
    deny: Vec<Finding>,
    /// List every case of each finding
    #[arg(short, long)]
    verbose: bool,
}

fn finding() -> impl TypedValueParser<Value = Finding> {
    PossibleValuesParser::new(Finding::ALL.map(Finding::name))
        .try_map(|name| Finding::named(&name).map_err(Report::from))
}

impl Args {
    pub fn run(self) -> Result<Outcome, Report> {
        let result = check(
            &self.dir,
            &Levels {
                allow: self.allow,
                deny: self.deny,
                verbose: self.verbose,
            },
        );
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            let diagnostics = result
                .as_ref()
                .map_or_else(|Report(problems)| problems, |checked| &checked.diagnostics);
            diagnostics
                .iter()
                .filter(|each| each.severity == Severity::Error)
                .try_for_each(|error| output::print_command(&annotation(error)))?;
        }
        let checked = result?;
        output::diagnose(&checked.diagnostics);
        let errors = checked
            .diagnostics
            .iter()
            .filter(|each| each.severity == Severity::Error)
            .count();
        output::print(&format!(
            "Checked {}: {}.",
            counted(checked.chapters, "chapter"),
            counted(errors, "error")
        ))?;
        Ok(Outcome::fine_if(errors == 0))
    }
}

/// A GitHub workflow command. Its path must start at the repository's root.
fn annotation(error: &Diagnostic) -> String {
    let data = |text: &str| loggable(text).replace('%', "%25");
    let place = error.location.as_ref().map(|at| {
        let absolute = std::path::absolute(&at.path).unwrap_or_default();
        let in_workspace = std::env::var_os("GITHUB_WORKSPACE")
            .and_then(|workspace| absolute.strip_prefix(workspace).ok());
        let file = data(
            &in_workspace
                .unwrap_or(Path::new(&at.path))
                .to_string_lossy()
                .replace('\\', "/"),
        )
        .replace(':', "%3A")
        .replace(',', "%2C");
        format!(" file={file},line={},col={}", at.line, at.column())
    });
    let lines: Vec<String> = [&error.message]
        .into_iter()
        .chain(error.cases.iter().take(20))
        .chain(&error.help)
        .map(|line| data(line))
        .collect();
    format!(
        "::error{}::{}",
        place.unwrap_or_default(),
        lines.join("%0A")
    )
}
