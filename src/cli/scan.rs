//! `scan`: writes an artifact from C++ sources.

use std::path::PathBuf;

use super::export;
use super::outcome::Outcome;
use crate::artifact::{Artifact, Source};
use crate::diagnostic::Report;
use crate::sources::tensorflow::scan::{ScanOptions, scan};

const HELP: &str = "\
Run it from the repository's root, since paths are recorded from the current folder.

Examples:
  mdbook-kernel-support scan my_ops -o cuda.json -I \"$TF_INCLUDE\" -D GOOGLE_CUDA=1 --build CUDA
  mdbook-kernel-support scan tensorflow/core/kernels -o rocm.json -D TENSORFLOW_USE_ROCM=1 \
--ops-from wheel.json";

/// Write an artifact by reading TensorFlow registrations in C++ sources
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct ScanArgs {
    /// C++ files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The artifact to write
    #[arg(short, long, value_name = "FILE", value_parser = export::output_path)]
    output: PathBuf,
    /// Define a macro, as for a compiler; may be repeated
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search a folder for headers; may be repeated
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Take the definitions of ops that the sources do not define from this artifact
    #[arg(long, value_name = "ARTIFACT")]
    ops_from: Option<PathBuf>,
    /// The build's name in tables
    #[arg(long, value_name = "LABEL")]
    build: Option<String>,
    /// The name of the framework or library in tables
    #[arg(long, value_name = "NAME", default_value = "TensorFlow")]
    framework: String,
    /// The version of the sources
    #[arg(long, default_value = crate::sources::UNRELEASED)]
    version: String,
    /// Vouch that the sources hold every kernel, so that a missing one reads "No" and not "Unknown"
    #[arg(long)]
    complete: bool,
    /// The GCC or Clang whose preprocessor to run
    #[arg(long, value_name = "PATH", default_value = "cc")]
    cc: PathBuf,
}

impl ScanArgs {
    /// Scans the sources and saves the artifact.
    pub fn run(self) -> Result<Outcome, Report> {
        let ops_from = match &self.ops_from {
            Some(path) => Some(Artifact::load(path, &path.display().to_string())?),
            None => None,
        };
        let source = Source {
            framework: self.framework.trim().into(),
            version: self.version.trim().into(),
            build: self.build.map(|label| label.trim().into()),
            scanned: true,
            ..Source::default()
        };
        let options = ScanOptions {
            paths: self.paths,
            compiler: self.cc,
            defines: self.defines,
            include_dirs: self.include_dirs,
            ops_from,
            source,
            complete: self.complete,
        };
        export::save(scan(&options)?, &self.output)
    }
}
