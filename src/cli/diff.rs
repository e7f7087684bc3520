//! `diff`.

use std::path::PathBuf;

use super::{Outcome, input, output};
use crate::catalog::{NameKey, Release};
use crate::compare::diff::{Diff, Filter};
use crate::diagnostic::{Diagnostic, Report};
use crate::preprocessor::data;
use crate::render::{self, Assets, Links, json};

const HELP: &str = "\
The exit code is 1 if support was lost.

Examples:
  mdbook-kernel-support diff tensorflow-2.20.0.json tensorflow-2.22.1.json
  mdbook-kernel-support diff cuda.json rocm.json --format markdown";

/// Compare two versions or builds: support gained, lost and changed
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    /// The earlier artifact
    old: PathBuf,
    /// The later artifact
    new: PathBuf,
    /// The form of the output; Markdown is cut to fit a pull request comment
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Json,
}

impl Args {
    pub fn run(self) -> Result<Outcome, Report> {
        let files = data::releases(&input::named(&[self.new, self.old]))?;
        let [new, old] = &Release::comparable(files.try_into().expect("two files were named"))?;
        let dtypes = &new.dtypes;
        comparable(old, new)?;
        let diff = Diff::new(old, new, &dtypes, &Filter::ALL)?;
        output::print(&match self.format {
            Format::Text => render::Format::Text.write(
                &render::changes(&diff, &Links::NONE),
                &mut Assets::default(),
            ),
            Format::Markdown => render::changes_for_comment(&diff),
            Format::Json => json::to_line(&json::diff(&diff)),
        })?;
        Ok(Outcome::fine_if(!diff.lost_support()))
    }
}

/// "No changes" must never mean that there was nothing to compare.
fn comparable(old: &Release, new: &Release) -> Result<(), Diagnostic> {
    let problem = if NameKey::new(&old.source().framework) != NameKey::new(&new.source().framework)
    {
        format!(
            "`{}` describes {}, but `{}` describes {}",
            old.path,
            old.source().framework,
            new.path,
            new.source().framework
        )
    } else if let Some(empty) = [old, new].iter().find(|side| side.artifact.ops.is_empty()) {
        format!("`{}` has no ops", empty.path)
    } else if old
        .artifact
        .devices
        .iter()
        .all(|device| new.artifact.device(&device.id).is_none())
    {
        format!("`{}` and `{}` have no device in common", old.path, new.path)
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(problem).help("`diff` compares two versions or builds of one framework"))
}
