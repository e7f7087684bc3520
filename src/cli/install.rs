//! `install`.

use std::path::PathBuf;

use super::outcome::Outcome;
use super::output;
use crate::diagnostic::{Diagnostic, Report};
use crate::preprocessor::install::install;
use crate::preprocessor::{BUNDLED, Bundled};

const EXAMPLES: &str = "\
Examples:
  mdbook-kernel-support install
  mdbook-kernel-support install docs --sample
  mdbook-kernel-support install docs --sample=pytorch";

/// Set up a book's book.toml
///
/// Adds the preprocessor after `links`, and makes `mdbook serve` watch the artifacts and notes.
/// Where those do not exist yet, it makes their folder, or a file to hold their place.
/// It keeps your comments, and can be run again after you change the paths.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct InstallArgs {
    /// The book's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also copy a built-in artifact there, unless that would replace a file: `tensorflow` (the
    /// default), `pytorch` or `onnxruntime`
    #[arg(long, value_name = "FRAMEWORK", num_args = 0..=1, require_equals = true, default_missing_value = BUNDLED[0].slug)]
    sample: Option<String>,
}

impl InstallArgs {
    /// Sets up the book, and prints what was done.
    pub fn run(&self) -> Result<Outcome, Report> {
        let sample = self.sample.as_deref().map(Bundled::named).transpose()?;
        // `--sample pytorch` reads as the sample for a book in the folder `pytorch`.
        let dir = self.dir.to_string_lossy();
        if sample.is_some() && !self.dir.exists() && Bundled::named(&dir).is_ok() {
            let problem = Diagnostic::error(format!("there is no folder `{dir}`"));
            return Err(problem.help(format!("write `--sample={dir}`")).into());
        }
        output::print(&install(&self.dir, sample)?.join("\n"))?;
        Ok(Outcome::Fine)
    }
}
