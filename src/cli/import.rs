//! `import`: writes an artifact from a table.

use std::path::{Path, PathBuf};

use super::export::{label, output_path, save};
use super::outcome::Outcome;
use crate::artifact::{Name, Source};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::sources::import::llama_cpp;
use crate::sources::import::table::{self, ColumnRole, Hints, OwnMark, Vocabulary};

const TABLE: &str = "\
A table has a column for each device, or a row for each op, device and dtype. A cell may hold yes,
no, partial, a mark such as ✅, a list of dtypes, or opsets. An empty one is unknown.

Examples:
  mdbook-kernel-support import table ops.csv -o kernel-support.json --framework Acme --version 1.0
  mdbook-kernel-support import table webnn.md -o webnn.json --framework 'ORT Web' --version 1.31 \\
    --device WebNN --column 'WebNN API=note'";

const LLAMA_CPP: &str = "\
Example:
  mdbook-kernel-support import llama.cpp docs/ops -o kernel-support.json --version b7000";

/// Write an artifact from a table that you keep already
#[derive(clap::Subcommand)]
pub enum ImportArgs {
    /// Read CSV, TSV or Markdown
    #[command(after_help = TABLE)]
    Table(TableArgs),
    /// Read the CSVs of llama.cpp's `test-backend-ops`
    #[command(name = "llama.cpp", after_help = LLAMA_CPP)]
    LlamaCpp(LlamaCppArgs),
}

/// The flags that every kind of table takes.
#[derive(clap::Args)]
struct ImportFlags {
    /// The artifact to write
    #[arg(short, long, value_name = "FILE", value_parser = output_path)]
    output: PathBuf,
    /// The version that the table describes
    #[arg(long, value_parser = label)]
    version: Name,
    /// The build's name in tables
    #[arg(long, value_name = "LABEL", value_parser = label)]
    build: Option<Name>,
}

/// The arguments of `import table`.
#[derive(clap::Args)]
pub struct TableArgs {
    /// The tables, which are read as one
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The name of the framework or library
    #[arg(long, value_name = "NAME", value_parser = label)]
    framework: Name,
    #[command(flatten)]
    common: ImportFlags,
    /// The device that a table is about, if it names none
    #[arg(long, value_name = "NAME", value_parser = label)]
    device: Option<Name>,
    /// What a column holds: op, namespace, device, dtype, opset, status, note, description, url,
    /// category or alias; or ignore. HEADER may be the column's number. May be repeated
    #[arg(long, value_name = "HEADER=ROLE")]
    column: Vec<ColumnRole>,
    /// What a word or symbol of your own means, as in `x=yes`; may be repeated
    #[arg(long, value_name = "TEXT=STATUS", allow_hyphen_values = true)]
    mark: Vec<OwnMark>,
    /// A dtype of your own that cells list; may be repeated
    #[arg(long, value_name = "NAME", value_parser = label)]
    dtype: Vec<Name>,
}

/// The arguments of `import llama.cpp`.
#[derive(clap::Args)]
pub struct LlamaCppArgs {
    /// CSV files, or folders of them such as `docs/ops`
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The name in tables, for a fork
    #[arg(long, value_name = "NAME", value_parser = label, default_value = "llama.cpp")]
    framework: Name,
    #[command(flatten)]
    common: ImportFlags,
}

impl ImportArgs {
    /// Reads the tables and saves the artifact.
    pub fn run(&self) -> Result<Outcome, Report> {
        match self {
            Self::Table(args) => {
                let ImportFlags { output, .. } = &args.common;
                require_apart(output, &args.files)?;
                let source = args.common.source(&args.framework);
                save(table::import(&args.files, args.hints(), source)?, output)
            }
            Self::LlamaCpp(args) => {
                let ImportFlags { output, .. } = &args.common;
                require_apart(output, &args.paths)?;
                let source = args.common.source(&args.framework);
                save(llama_cpp::import(&args.paths, source)?, output)
            }
        }
    }
}

impl ImportFlags {
    fn source(&self, framework: &Name) -> Source {
        Source {
            framework: framework.clone(),
            version: self.version.clone(),
            build: self.build.clone(),
            ..Source::default()
        }
    }
}

impl TableArgs {
    fn hints(&self) -> Hints<'_> {
        Hints {
            device: self.device.as_deref(),
            columns: &self.column,
            vocabulary: Vocabulary {
                marks: &self.mark,
                dtypes: &self.dtype,
            },
        }
    }
}

/// The artifact must not take the place of a table.
fn require_apart(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(target) = output.canonicalize() else {
        return Ok(());
    };
    let mut inputs = inputs.iter().filter_map(|input| input.canonicalize().ok());
    if inputs.any(|input| input == target) {
        let problem = Diagnostic::io("write", output, &"it is one of the tables");
        return Err(problem.help("name a .json file"));
    }
    Ok(())
}
