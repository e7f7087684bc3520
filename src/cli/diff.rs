//! `diff`.

use std::path::{Path, PathBuf};

use super::outcome::Outcome;
use super::output;
use crate::artifact::Artifact;
use crate::catalog::{ArtifactFile, NameKey, Release};
use crate::compare::Diff;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::render::{self, Assets, Format, Links, json};

const HELP: &str = "\
The exit code is 1 unless all that was usable in OLD is shown to be as usable in NEW.

Examples:
  mdbook-kernel-support diff tensorflow-2.20.0.json tensorflow-2.22.1.json
  mdbook-kernel-support diff cuda.json rocm.json --format markdown";

/// Compare two versions or builds: support gained, lost and changed
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct DiffArgs {
    /// The earlier artifact
    old: PathBuf,
    /// The later artifact
    new: PathBuf,
    /// The form of the output; Markdown is cut to fit a pull request comment
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: DiffFormat,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum DiffFormat {
    #[default]
    Text,
    Markdown,
    Json,
}

impl DiffArgs {
    /// Prints the changes. A loss is a finding.
    pub fn run(&self) -> Result<Outcome, Report> {
        let (old, new) = match rayon::join(|| load(&self.old), || load(&self.new)) {
            (Ok(old), Ok(new)) => (old, new),
            (old, new) => return Err(Report(old.err().into_iter().chain(new.err()).collect())),
        };
        check_same_framework(&old, &new)?;
        // The process is about to end, and freeing two artifacts would be a tenth of its time.
        let [new, old] = Box::leak(Box::new(Release::comparable([new, old])?));
        let diff = Diff::whole(old, new)?;
        output::print(&match self.format {
            DiffFormat::Text => Format::Text.write(
                &render::changes(&diff, &Links::NONE),
                &mut Assets::default(),
            ),
            DiffFormat::Markdown => render::changes_for_comment(&diff),
            DiffFormat::Json => json::to_line(&json::diff(&diff)),
        })?;
        Ok(Outcome::fine_if(!diff.lost_support()))
    }
}

/// "No changes" must never mean that there was nothing to compare.
fn load(file: &Path) -> Result<ArtifactFile> {
    let path = file.display().to_string();
    let artifact = Artifact::load(file, &path)?;
    if artifact.ops.is_empty() {
        let problem = Diagnostic::error(format!("`{path}` has no ops"));
        return Err(problem.help("check the export that made it"));
    }
    Ok(ArtifactFile { artifact, path })
}

fn check_same_framework(old: &ArtifactFile, new: &ArtifactFile) -> Result<()> {
    let [old_key, new_key] = [old, new].map(|side| NameKey::new(&side.artifact.source.framework));
    if old_key == new_key {
        return Ok(());
    }
    let [old, new] = [old, new].map(|side| {
        format!(
            "`{}` describes {}",
            side.path, side.artifact.source.framework
        )
    });
    let problem = Diagnostic::error(format!("{old}, but {new}"));
    Err(problem.help("`diff` compares two versions or builds of one framework"))
}
