//! Where `show` and `query` get their data.

use std::path::PathBuf;

use super::output;
use crate::diagnostic::{Report, Result};
use crate::matrix::SupportData;
use crate::preprocessor::{BOOK_TOML, BUNDLED, Bundled, Config, Project, data};

/// The `--artifact` option.
#[derive(clap::Args)]
pub struct Input {
    /// An artifact to read; may be repeated [default: those of the book around this folder,
    /// else a built-in one: TensorFlow's, PyTorch's or ONNX Runtime's]
    #[arg(long = "artifact", value_name = "FILE")]
    artifacts: Vec<PathBuf>,
}

/// What picks among the artifacts that are built in.
pub struct Wanted<'a> {
    pub framework: Option<&'a str>,
    /// The first op or glob that is asked about.
    pub name: Option<&'a str>,
}

impl Input {
    /// Loads the data and says where it came from. The configuration is the book's, if any.
    pub fn load(&self, wanted: Wanted) -> Result<(SupportData, Config), Report> {
        if !self.artifacts.is_empty() {
            let files = named(&self.artifacts);
            let support = data::of_files(&files)?;
            let names: Vec<&str> = files.iter().map(|file| file.shown.as_str()).collect();
            output::remark(&format!("Using {}", names.join(", ")));
            return Ok((support, Config::default()));
        }
        if let Some(project) = enclosing_book()? {
            let support = data::of_book(&project)?;
            let book_toml = project.shown(BOOK_TOML);
            output::remark(&format!("Using the artifacts of {book_toml}"));
            return Ok((support, project.config));
        }
        let catalog = match (wanted.framework, wanted.name) {
            (Some(framework), _) => Bundled::named(framework)
                .map_err(|problem| problem.help("pass another with `--artifact FILE`"))?
                .load()?,
            (None, Some(name)) => Bundled::load_for(name)?,
            (None, None) => BUNDLED[0].load()?,
        };
        let framework = &catalog.frameworks[0].name;
        output::remark(&format!("Using the bundled artifact of {framework}"));
        Ok((catalog.into(), Config::default()))
    }
}

/// Files from the command line, which messages call by the paths that were typed.
fn named(paths: &[PathBuf]) -> Vec<data::NamedFile> {
    let files = paths.iter().map(|path| data::NamedFile {
        path: path.clone(),
        shown: path.display().to_string(),
    });
    files.collect()
}

/// The nearest book around the current folder, if it runs this preprocessor.
fn enclosing_book() -> Result<Option<Project>, Report> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut folders = here.ancestors();
    let Some(root) = folders.find(|folder| folder.join(BOOK_TOML).is_file()) else {
        return Ok(None);
    };
    Ok(Some(Project::open(root)?).filter(Project::is_installed))
}
