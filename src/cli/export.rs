//! `export`, and the saving of an artifact that `scan` shares.

use std::path::{Path, PathBuf};

use globset::Glob;

use super::outcome::Outcome;
use super::output;
use crate::artifact::Name;
use crate::diagnostic::Report;
use crate::sources::{self, Exported, Options, onnxruntime, pytorch, tensorflow};
use crate::text::counted;

const TENSORFLOW: &str = "\
Examples:
  pip install tensorflow
  mdbook-kernel-support export tensorflow -o kernel-support.json
  mdbook-kernel-support export tensorflow -o ops.json --python .venv/bin/python --only 'Conv*'
  mdbook-kernel-support export tensorflow -o acme.json --load acme.so --only-loaded \\
    --framework Acme --version 1.2";

const ONNX_RUNTIME: &str = "\
Example:
  pip install onnxruntime onnx
  mdbook-kernel-support export onnxruntime -o onnxruntime.json";

const PYTORCH: &str = "\
Examples:
  pip install torch numpy expecttest pyyaml
  mdbook-kernel-support export pytorch -o pytorch.json
  mdbook-kernel-support export pytorch -o npu.json --import torch_npu --device npu
  mdbook-kernel-support export pytorch -o vision.json --import torchvision --only-loaded \\
    --framework torchvision --version 0.29";

const DEFAULT_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// The files that a slip such as `-o kernels.cc` must not overwrite.
const SOURCE_EXTENSIONS: [&str; 11] = [
    "cc", "cpp", "cxx", "cu", "h", "py", "so", "md", "toml", "csv", "tsv",
];

/// Write an artifact by asking an installed framework
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  mdbook-kernel-support export tensorflow -o kernel-support.json"
)]
pub enum ExportArgs {
    /// Ask TensorFlow 2.14 or later; no GPU is needed
    #[command(after_help = TENSORFLOW)]
    Tensorflow {
        #[command(flatten)]
        common: ExportFlags,
        /// A custom-op library to load first; may be repeated
        #[arg(long, value_name = "LIB.so")]
        load: Vec<PathBuf>,
        /// Keep only the ops that those libraries define, or add a kernel to
        #[arg(long, requires = "load")]
        only_loaded: bool,
        /// A Python file of example calls, to trace into functions
        #[arg(long, value_name = "FILE.py")]
        functions: Option<PathBuf>,
        /// A file of valid calls, for ops whose inputs the probes cannot guess
        #[arg(long, value_name = "FILE.toml", conflicts_with = "no_probe")]
        calls: Option<PathBuf>,
    },
    /// Ask PyTorch 2.10 or later; the devices that are present are run
    #[command(after_help = PYTORCH)]
    Pytorch {
        #[command(flatten)]
        common: ExportFlags,
        /// A module to import first, for its back end or its ops; may be repeated
        #[arg(long, value_name = "MODULE")]
        import: Vec<String>,
        /// A device that must be run, such as `npu`; may be repeated
        #[arg(long, value_name = "NAME")]
        device: Vec<String>,
        /// Keep only the ops that those modules define, or add a kernel to
        #[arg(long, requires = "import")]
        only_loaded: bool,
    },
    /// Ask ONNX Runtime
    #[command(after_help = ONNX_RUNTIME)]
    Onnxruntime {
        #[command(flatten)]
        common: ExportFlags,
    },
}

/// The flags that every framework takes.
#[derive(clap::Args)]
pub struct ExportFlags {
    /// The artifact to write
    #[arg(short, long, value_name = "FILE", value_parser = output_path)]
    output: PathBuf,
    /// The Python in which the framework is installed
    #[arg(long, value_name = "PATH", default_value = DEFAULT_PYTHON)]
    python: PathBuf,
    /// Keep only the ops that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    only: Vec<Glob>,
    /// The name in tables, such as that of your library [default: the framework's]
    #[arg(long, value_name = "NAME", value_parser = label)]
    framework: Option<Name>,
    /// The version in tables [default: the framework's, or `dev` under another name]
    #[arg(long, value_parser = label)]
    version: Option<Name>,
    /// The build's name in tables [default: what the framework was built for, such as CUDA]
    #[arg(long, value_name = "LABEL", value_parser = label)]
    build: Option<Name>,
    /// Only read what is registered or declared; do not try the kernels
    #[arg(long)]
    no_probe: bool,
    /// List every op that could not be run, with the reason
    #[arg(long)]
    verbose: bool,
}

impl ExportArgs {
    /// Asks the framework and writes the artifact.
    pub fn run(&self) -> Result<Outcome, Report> {
        match self {
            Self::Tensorflow {
                common,
                load,
                only_loaded,
                functions,
                calls,
            } => {
                let additions = tensorflow::Additions {
                    libraries: load,
                    only_loaded: *only_loaded,
                    examples: functions.as_deref(),
                    calls: calls.as_deref(),
                };
                let exported = tensorflow::export(&common.options(), &additions)?;
                save(exported, &common.output)
            }
            Self::Pytorch {
                common,
                import,
                device,
                only_loaded,
            } => {
                let extensions = pytorch::Extensions {
                    imports: import,
                    devices: device,
                    only_loaded: *only_loaded,
                };
                let exported = pytorch::export(&common.options(), &extensions)?;
                save(exported, &common.output)
            }
            Self::Onnxruntime { common } => {
                let exported = onnxruntime::export(&common.options())?;
                save(exported, &common.output)
            }
        }
    }
}

impl ExportFlags {
    fn options(&self) -> Options {
        Options {
            python: self.python.clone(),
            framework: self.framework.clone(),
            version: self.version.clone(),
            build: self.build.clone(),
            only: self.only.clone(),
            probe: !self.no_probe,
            verbose: self.verbose,
        }
    }
}

/// Parses a name for tables. An empty one is most often a shell variable that is not set.
pub fn label(typed: &str) -> Result<Name, &'static str> {
    match typed.trim() {
        "" => Err("it is empty; give a name, or leave the flag out"),
        name => Ok(name.into()),
    }
}

/// Parses `-o`, which must not name a folder or a source file.
pub fn output_path(typed: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(typed);
    let extension = path.extension().unwrap_or_default();
    let is_source = SOURCE_EXTENSIONS.iter().any(|source| extension == *source);
    if path.is_dir() || (is_source && path.exists()) {
        Err("it exists and is not an artifact; name a .json file".into())
    } else {
        Ok(path)
    }
}

/// Prints the remarks and writes the artifact to `path`.
pub fn save(Exported { artifact, remarks }: Exported, path: &Path) -> Result<Outcome, Report> {
    output::diagnose(&remarks);
    let ops = counted(artifact.op_count(), "op");
    let summary = format!("{}: {}, {ops}", path.display(), artifact.source);
    if path.exists() && !path.is_file() {
        // A pipe may block for ever.
        artifact.save(path)?;
    } else {
        // A file is written under another name first, which a signal would leave behind.
        sources::uninterrupted(|| artifact.save(path))?;
    }
    sources::step("Wrote", &summary);
    Ok(Outcome::Fine)
}
