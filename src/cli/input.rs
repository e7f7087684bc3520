//! Where `show` and `query` get their data.

use std::path::PathBuf;

use super::output;
use crate::artifact::Artifact;
use crate::catalog::{ArtifactFile, Catalog};
use crate::diagnostic::{Report, Result};
use crate::preprocessor::{Config, data};

#[derive(clap::Args)]
pub struct Input {
    /// An artifact to read; may be repeated [default: those of the book around this folder, else the bundled TensorFlow one]
    #[arg(long = "artifact", value_name = "FILE")]
    artifacts: Vec<PathBuf>,
}

impl Input {
    /// Loads the data and says where it came from. The configuration is the book's, if there is one.
    pub fn load(&self) -> Result<(crate::matrix::Data, Config), Report> {
        let (catalog, config, origin) = if !self.artifacts.is_empty() {
            let files = named(&self.artifacts);
            let origin = files
                .iter()
                .map(|(_, shown)| shown.as_str())
                .collect::<Vec<_>>()
                .join(", ");
            (
                Catalog::new(data::releases(&files)?, &[])?.into(),
                Config::default(),
                origin,
            )
        } else if let Some(config) = enclosing_book()? {
            let origin = format!("the artifacts of {}", config.shown("book.toml"));
            (data::of_book(&config)?, config, origin)
        } else {
            let release = ArtifactFile {
                artifact: Artifact::parse(data::BUNDLED)?,
                path: data::BUNDLED.path.into(),
            };
            (
                Catalog::new(vec![release], &[])?.into(),
                Config::default(),
                data::BUNDLED.path.to_owned(),
            )
        };
        output::remark(&format!("Using {origin}"));
        Ok((catalog, config))
    }
}

pub fn named(paths: &[PathBuf]) -> Vec<(PathBuf, String)> {
    paths
        .iter()
        .map(|path| (path.clone(), path.display().to_string()))
        .collect()
}

fn enclosing_book() -> Result<Option<Config>, Report> {
    let here = std::env::current_dir().unwrap_or_default();
    let Some(root) = here
        .ancestors()
        .find(|folder| folder.join("book.toml").is_file())
    else {
        return Ok(None);
    };
    Ok(
        Some(Config::new(root, &Config::read_settings(root)?)?)
            .filter(|config| config.is_installed),
    )
}
