//! `merge`.

use std::path::PathBuf;

use super::export::{label, output_path, save};
use super::outcome::Outcome;
use crate::artifact::{Artifact, Name};
use crate::catalog::ArtifactFile;
use crate::diagnostic::Report;
use crate::sources;

const HELP: &str = "\
A run beats a registration, which beats no data. Where equals disagree, the cell is conditional.

Example:
  mdbook-kernel-support merge cpu-runner.json gpu-runner.json -o kernel-support.json";

/// Join artifacts of one framework and version, with one column for each device
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct MergeArgs {
    /// The artifacts, in any order
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The artifact to write
    #[arg(short, long, value_name = "FILE", value_parser = output_path)]
    output: PathBuf,
    /// The build's name in tables [default: those of the files, joined by `+`]
    #[arg(long, value_name = "LABEL", value_parser = label)]
    build: Option<Name>,
}

impl MergeArgs {
    /// Merges the files and saves the artifact.
    pub fn run(self) -> Result<Outcome, Report> {
        let mut files = Vec::new();
        for file in &self.files {
            let path = file.display().to_string();
            let artifact = Artifact::load(file, &path)?;
            files.push(ArtifactFile { artifact, path });
        }
        save(sources::merge(files, self.build)?, &self.output)
    }
}
