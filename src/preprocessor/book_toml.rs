//! The parts of mdBook's own configuration that matter here.
//!
//! mdBook's type for it will not do, as it rejects what another series accepts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mdbook_preprocessor::config::Config as MdBookConfig;
use serde::{Deserialize, Deserializer};

/// The name of the file.
pub const BOOK_TOML: &str = "book.toml";
/// The name of the preprocessor, and as a rule of its table.
pub const NAME: &str = "kernel-support";
const PROGRAM: &str = "mdbook-kernel-support";

/// `book.toml`, from the file or as mdBook passes it on.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BookToml {
    pub book: BookTable,
    pub build: BuildTable,
    pub preprocessor: BTreeMap<String, PreprocessorTable>,
    pub output: OutputTables,
}

/// `[book]`.
#[derive(Deserialize)]
#[serde(default, expecting = "a table")]
pub struct BookTable {
    pub src: PathBuf,
}

/// `[build]`.
#[derive(Deserialize)]
#[serde(default, rename_all = "kebab-case", expecting = "a table")]
pub struct BuildTable {
    pub build_dir: PathBuf,
    pub create_missing: bool,
    pub use_default_preprocessors: bool,
    pub extra_watch_dirs: Vec<PathBuf>,
}

/// `[preprocessor.NAME]`, ours or another's.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a table")]
pub struct PreprocessorTable {
    command: String,
    pub before: Vec<String>,
    pub after: Vec<String>,
    #[serde(flatten)]
    pub other_keys: toml::Table,
}

/// The renderers' tables.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a table")]
pub struct OutputTables {
    #[serde(deserialize_with = "HtmlTable::or_default")]
    pub html: HtmlTable,
}

/// `[output.html]`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct HtmlTable {
    /// From each old path to its new address.
    pub redirect: BTreeMap<String, String>,
    pub input_404: Option<String>,
    pub definition_lists: Option<bool>,
}

impl BookToml {
    /// The configuration of a program that drives mdBook from Rust.
    pub fn from_mdbook(config: &MdBookConfig) -> anyhow::Result<Self> {
        Ok(Self {
            book: BookTable {
                src: config.book.src.clone(),
            },
            build: BuildTable {
                build_dir: config.build.build_dir.clone(),
                create_missing: config.build.create_missing,
                use_default_preprocessors: config.build.use_default_preprocessors,
                extra_watch_dirs: config.build.extra_watch_dirs.clone(),
            },
            preprocessor: config.preprocessors()?,
            output: OutputTables {
                html: config.get("output.html").ok().flatten().unwrap_or_default(),
            },
        })
    }

    /// The name of the table that runs this program: the usual one, or another with our command.
    pub fn our_name(&self) -> Option<&str> {
        if self.preprocessor.contains_key(NAME) {
            return Some(NAME);
        }
        let mut tables = self.preprocessor.iter();
        let (name, _) = tables.find(|(_, table)| table.runs_this_program())?;
        Some(name)
    }
}

impl PreprocessorTable {
    /// The keys that mdBook gives a meaning in every such table.
    pub const MDBOOK_KEYS: [&str; 5] = ["command", "before", "after", "renderers", "optional"];

    fn runs_this_program(&self) -> bool {
        let mut words = self.command.split([' ', '\'', '"']);
        words.any(|word| word.trim_end_matches(".exe").ends_with(PROGRAM))
    }
}

impl HtmlTable {
    /// mdBook carries on with the defaults if this table is wrong.
    fn or_default<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let table = toml::Value::deserialize(deserializer)?;
        Ok(table.try_into().unwrap_or_default())
    }
}

impl Default for BookTable {
    fn default() -> Self {
        Self { src: "src".into() }
    }
}

impl Default for BuildTable {
    fn default() -> Self {
        Self {
            build_dir: "book".into(),
            create_missing: true,
            use_default_preprocessors: true,
            extra_watch_dirs: Vec::new(),
        }
    }
}
