//! `check`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::outcome::Outcome;
use super::output;
use crate::diagnostic::{Diagnostic, Location, Report, Result, Severity};
use crate::preprocessor::Finding;
use crate::preprocessor::check::{Levels, check};
use crate::text::{counted, loggable};

const EXAMPLES: &str = "\
Examples:
  mdbook-kernel-support check
  mdbook-kernel-support check docs --deny undocumented-op --allow forbidden-dtype";
const MAX_ANNOTATED_CASES: usize = 20;

/// Check a book's directives, notes and artifacts, without building it
///
/// It reports all that a build would reject, and findings about the artifacts, which only inform
/// unless denied. In GitHub Actions, errors also become annotations on their lines.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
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

impl CheckArgs {
    /// Checks the book, and prints what it found.
    pub fn run(self) -> Result<Outcome, Report> {
        let levels = Levels {
            allow: self.allow,
            deny: self.deny,
            verbose: self.verbose,
        };
        let checked = match check(&self.dir, &levels) {
            Ok(checked) => checked,
            Err(report) => {
                annotate_in_github(&report.0)?;
                return Err(report);
            }
        };
        annotate_in_github(&checked.diagnostics)?;
        output::diagnose(&checked.diagnostics);
        let error_count = errors(&checked.diagnostics).count();
        output::print(&format!(
            "Checked {}: {}.",
            counted(checked.chapters, "chapter"),
            counted(error_count, "error")
        ))?;
        Ok(Outcome::fine_if(error_count == 0))
    }
}

fn errors(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    let all = diagnostics.iter();
    all.filter(|each| each.severity == Severity::Error)
}

/// Prints each error as an annotation, if this is a run of GitHub Actions.
fn annotate_in_github(diagnostics: &[Diagnostic]) -> Result<()> {
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        for error in errors(diagnostics) {
            output::print_command(&annotation(error))?;
        }
    }
    Ok(())
}

/// An error as a GitHub workflow command.
fn annotation(error: &Diagnostic) -> String {
    let place = error.location.as_ref().map(properties).unwrap_or_default();
    let cases = error.cases.iter().take(MAX_ANNOTATED_CASES);
    let lines = [&error.message].into_iter().chain(cases).chain(&error.help);
    let lines: Vec<String> = lines.map(|line| escaped(line)).collect();
    format!("::error{place}::{}", lines.join("%0A"))
}

/// The place of an annotation. Its path must start at the repository's root.
fn properties(at: &Location) -> String {
    let absolute = std::path::absolute(&at.path).unwrap_or_default();
    let workspace = std::env::var_os("GITHUB_WORKSPACE");
    let in_workspace = workspace.and_then(|workspace| absolute.strip_prefix(workspace).ok());
    let path = in_workspace.unwrap_or(Path::new(&at.path));
    let path = path.to_string_lossy().replace('\\', "/");
    let file = escaped(&path).replace(':', "%3A").replace(',', "%2C");
    format!(" file={file},line={},col={}", at.line, at.column())
}

fn escaped(text: &str) -> String {
    loggable(text).replace('%', "%25")
}
