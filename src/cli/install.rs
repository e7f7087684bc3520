//! `install`.

use std::path::PathBuf;

use super::outcome::Outcome;
use super::output;
use crate::diagnostic::Report;
use crate::preprocessor::install::{FirstArtifact, install};

const EXAMPLES: &str = "\
Examples:
  mdbook-kernel-support install
  mdbook-kernel-support install docs --sample";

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
    /// Also copy the bundled TensorFlow artifact there, unless that would replace a file
    #[arg(long)]
    sample: bool,
}

impl InstallArgs {
    /// Sets up the book, and prints what was done.
    pub fn run(&self) -> Result<Outcome, Report> {
        let first_artifact = if self.sample {
            FirstArtifact::CopySample
        } else {
            FirstArtifact::LeaveToAuthor
        };
        output::print(&install(&self.dir, first_artifact)?.join("\n"))?;
        Ok(Outcome::Fine)
    }
}
