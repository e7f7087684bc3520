//! `export`.

use std::path::{Path, PathBuf};

use super::{Outcome, output};
use crate::diagnostic::Report;
use crate::sources::{self, Exported, Options};
use crate::text::counted;

const TENSORFLOW: &str = "\
Examples:
  pip install tensorflow
  mdbook-kernel-support export tensorflow -o kernel-support.json
  mdbook-kernel-support export tensorflow -o ops.json --python .venv/bin/python --load my_ops.so";

const ONNX_RUNTIME: &str = "\
Example:
  pip install onnxruntime onnx
  mdbook-kernel-support export onnxruntime -o onnxruntime.json";

/// Write an artifact by asking an installed framework
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  mdbook-kernel-support export tensorflow -o kernel-support.json"
)]
pub enum Args {
    /// Ask TensorFlow 2.14 or later; no GPU is needed
    #[command(after_help = TENSORFLOW)]
    Tensorflow {
        #[command(flatten)]
        common: Common,
        /// A custom-op library to load first; may be repeated
        #[arg(long, value_name = "LIB.so")]
        load: Vec<PathBuf>,
        /// A Python file of example calls, to trace into functions
        #[arg(long, value_name = "FILE.py")]
        functions: Option<PathBuf>,
    },
    /// Ask ONNX Runtime
    #[command(after_help = ONNX_RUNTIME)]
    Onnxruntime {
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
pub struct Common {
    /// The artifact to write
    #[arg(short, long, value_name = "FILE", value_parser = output_path)]
    output: PathBuf,
    /// The Python in which the framework is installed
    #[arg(long, value_name = "PATH", default_value = if cfg!(windows) { "python" } else { "python3" })]
    python: PathBuf,
    /// The build's name in tables [default: what the framework was built for, such as CUDA]
    #[arg(long, value_name = "LABEL")]
    build: Option<String>,
    /// Only read the registry; do not try the kernels
    #[arg(long)]
    no_probe: bool,
}

impl Args {
    pub fn run(&self) -> Result<Outcome, Report> {
        match self {
            Self::Tensorflow {
                common,
                load,
                functions,
            } => save(
                sources::tensorflow::export(&common.options(), load, functions.as_deref())?,
                &common.output,
            ),
            Self::Onnxruntime { common } => save(
                sources::onnxruntime::export(&common.options())?,
                &common.output,
            ),
        }
    }
}

impl Common {
    fn options(&self) -> Options {
        Options {
            python: self.python.clone(),
            build: self.build.as_deref().map(|label| label.trim().into()),
            probe: !self.no_probe,
        }
    }
}

/// Guards against a slip such as `-o kernels.cc`.
pub fn output_path(typed: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(typed);
    let is_source = path.extension().is_some_and(|extension| {
        ["cc", "cpp", "cxx", "cu", "h", "py", "so", "md", "toml"]
            .iter()
            .any(|source| extension == *source)
    });
    if path.is_dir() || (is_source && path.exists()) {
        Err("it exists and is not an artifact; name a .json file".into())
    } else {
        Ok(path)
    }
}

pub fn save(Exported { artifact, remarks }: Exported, path: &Path) -> Result<Outcome, Report> {
    output::diagnose(&remarks);
    let summary = format!(
        "{}: {}, {}",
        path.display(),
        artifact.source,
        counted(artifact.op_count(), "op")
    );
    artifact.save(path)?;
    sources::step("Wrote", &summary);
    Ok(Outcome::Fine)
}
