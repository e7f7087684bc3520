//! Runs the system's C preprocessor, which alone knows what the macros and `#if`s come to.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use super::ScanOptions;
use super::sources::Sources;
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::cleanup::{ProcessGroup, ScratchFolder, uninterrupted};

pub const KERNEL_MARKER: &str = "kernel_support_kernel";
pub const OP_MARKER: &str = "kernel_support_op";
pub const XLA_MARKER: &str = "kernel_support_xla";

/// TensorFlow's macros, and the marker that each is redefined to leave in the output.
pub const MACROS: [(&str, &str); 5] = [
    ("REGISTER_KERNEL_BUILDER", KERNEL_MARKER),
    ("REGISTER_SYSTEM_KERNEL_BUILDER", KERNEL_MARKER),
    ("REGISTER_OP", OP_MARKER),
    ("REGISTER_SYSTEM_OP", OP_MARKER),
    ("REGISTER_XLA_OP", XLA_MARKER),
];

/// The headers that define those macros. Each is wrapped, so that the markers win.
const WRAPPED: [&str; 3] = [
    "tensorflow/core/framework/op_kernel.h",
    "tensorflow/core/framework/op.h",
    "tensorflow/compiler/tf2xla/xla_op_registry.h",
];

/// Several, because one folder cannot hold both `<memory>` and `memory/pool.h`.
/// Deep, so that `../` in a header's name stays inside the scratch folder.
const STAND_IN_DIRS: [&str; 3] = ["a/_/_/_/_", "b/_/_/_/_", "c/_/_/_/_"];
const STAND_IN_DEPTH: usize = 4;

/// The first of these that the compiler accepts is used.
const DIALECTS: [&[&str]; 3] = [
    // GCC is much faster when it need not track where each token came from.
    &["-x", "c++", "-std=c++17", "-ftrack-macro-expansion=0"],
    &["-x", "c++", "-std=c++17"],
    // For a GCC without its C++ half. This C has raw strings and digit separators too.
    &["-x", "c", "-std=gnu2x", "-D__cplusplus=201703L"],
];

/// How often one file is tried again for a header whose name a macro computes.
const MAX_RETRIES: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Headers {
    /// Only their directives, which is much faster but hides their constants and type aliases.
    Digested,
    Whole,
}

pub struct Preprocessor<'a> {
    options: &'a ScanOptions,
    include_dirs: &'a [PathBuf],
    scratch: ScratchFolder,
    dialect: &'static [&'static str],
}

impl<'a> Preprocessor<'a> {
    pub fn new(options: &'a ScanOptions, sources: &'a Sources) -> Result<Self> {
        let prepare = || -> std::io::Result<Self> {
            let preprocessor = Self {
                options,
                include_dirs: &sources.include_dirs,
                scratch: ScratchFolder::new()?,
                dialect: DIALECTS[0],
            };
            let scratch = preprocessor.scratch.path();
            let markers = MACROS
                .map(|(name, marker)| {
                    format!("#undef {name}\n#define {name}(...) {marker}(__VA_ARGS__)\n")
                })
                .concat();
            create(&scratch.join("markers.h"), &markers)?;
            for header in WRAPPED {
                create(
                    &scratch.join("wrappers").join(header),
                    &format!("#include_next <{header}>\n{markers}"),
                )?;
            }
            for (name, digest) in &sources.digests {
                create(&scratch.join("digests").join(name), digest)?;
            }
            for header in sources
                .missing_headers
                .iter()
                .map(String::as_str)
                .chain(WRAPPED)
            {
                preprocessor.stand_in(header);
            }
            Ok(preprocessor)
        };
        let mut preprocessor =
            prepare().map_err(|error| Diagnostic::io("write to", &std::env::temp_dir(), &error))?;
        for dialect in DIALECTS {
            preprocessor.dialect = dialect;
            if preprocessor
                .run(
                    &preprocessor.scratch.path().join("markers.h"),
                    Headers::Whole,
                )
                .is_ok()
            {
                break;
            }
        }
        Ok(preprocessor)
    }

    /// Makes an empty header that is found only after every real folder has been searched.
    fn stand_in(&self, name: &str) -> bool {
        let parts = || Path::new(name).components();
        let stays_inside = parts().all(|part| {
            matches!(
                part,
                Component::Normal(_) | Component::CurDir | Component::ParentDir
            )
        }) && parts().filter(|part| *part == Component::ParentDir).count()
            <= STAND_IN_DEPTH;
        stays_inside
            && STAND_IN_DIRS
                .iter()
                .any(|dir| create(&self.scratch.path().join(dir).join(name), "").is_ok())
    }

    /// The expanded text, and the preprocessor's complaints. Most files have some and are usable anyway.
    pub fn run(&self, path: &Path, headers: Headers) -> Result<(String, String)> {
        let compiler = &self.options.compiler;
        let mut errors = String::new();
        for _ in 0..MAX_RETRIES {
            let output = ProcessGroup::output(self.command(path, headers))
                .map_err(|error| Diagnostic::io("run", compiler, &error).help(NEEDS_COMPILER))?;
            errors = String::from_utf8_lossy(&output.stderr).into_owned();
            match missing_header(&errors) {
                Some(header) if self.stand_in(header) => {}
                None if output.status.success() || !output.stdout.is_empty() => {
                    return Ok((String::from_utf8_lossy(&output.stdout).into_owned(), errors));
                }
                _ => break,
            }
        }
        let problem = Diagnostic::error(format!(
            "`{}` cannot preprocess `{}`",
            compiler.display(),
            path.display()
        ));
        Err(problem.help(
            errors
                .lines()
                .rfind(|line| line.contains("error"))
                .unwrap_or(NEEDS_COMPILER),
        ))
    }

    fn command(&self, path: &Path, headers: Headers) -> Command {
        let scratch = self.scratch.path();
        let mut command = Command::new(&self.options.compiler);
        // System headers register nothing and would take most of the time.
        command
            .env("LC_ALL", "C")
            .args(["-E", "-nostdinc", "-w"])
            .args(self.dialect);
        command
            .arg("-include")
            .arg(scratch.join("markers.h"))
            .arg("-I")
            .arg(scratch.join("wrappers"));
        if headers == Headers::Digested {
            command.arg("-I").arg(scratch.join("digests"));
        }
        for dir in self.include_dirs {
            command.arg("-I").arg(dir);
        }
        for dir in STAND_IN_DIRS {
            command.arg("-I").arg(scratch.join(dir));
        }
        command
            .args(
                self.options
                    .defines
                    .iter()
                    .map(|define| format!("-D{define}")),
            )
            .arg(as_argument(path));
        command
    }
}

const NEEDS_COMPILER: &str = "a scan needs GCC or Clang; name one with `--cc PATH`";

/// A path that no compiler mistakes for a flag or a response file.
pub fn as_argument(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

fn create(path: &Path, text: &str) -> std::io::Result<()> {
    uninterrupted(|| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, text)
    })
}

/// The header that GCC or Clang stopped for.
fn missing_header(errors: &str) -> Option<&str> {
    errors.lines().find_map(|line| {
        let (_, message) = line.split_once("fatal error: ")?;
        message
            .strip_suffix(": No such file or directory")
            .or_else(|| message.strip_prefix('\'')?.strip_suffix("' file not found"))
    })
}
