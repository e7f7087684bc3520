//! Runs the system's C preprocessor, which alone knows what the macros and `#if`s come to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustc_hash::FxHashSet;

use super::markers::{DEFINING_HEADERS, marker_definitions};
use super::options::ScanOptions;
use super::printout::{Printout, dependencies};
use super::scratch::create;
use super::stand_ins::StandIns;
use crate::artifact::Name;
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::cleanup::ProcessGroup;

const NEEDS_COMPILER: &str = "a scan needs GCC or Clang; name one with `--cc PATH`";

/// The first of these that the compiler accepts is used.
const DIALECTS: [&[&str]; 3] = [
    // GCC is much faster when it need not track where each token came from.
    &["-x", "c++", "-std=c++17", "-ftrack-macro-expansion=0"],
    // Clang would stop reporting after 20 errors.
    &["-x", "c++", "-std=c++17", "-ferror-limit=0"],
    // For a GCC without its C++ half. This C has raw strings and digit separators too.
    &["-x", "c", "-std=gnu2x", "-D__cplusplus=201703L"],
];

/// A preprocessor in which TensorFlow's macros leave markers.
pub struct Compiler<'a> {
    options: &'a ScanOptions,
    scratch: &'a Path,
    dialect: &'static [&'static str],
}

/// A file to preprocess.
pub enum CompilerInput {
    /// A digest, which needs no search path.
    Digest(PathBuf),
    /// A source file with its real headers, and stand-ins for those that turn out to be missing.
    Original(PathBuf, StandIns),
}

impl CompilerInput {
    /// Whether a header is missing that the output shows to have been included.
    pub fn lacks(&self, header: &str) -> bool {
        match self {
            Self::Digest(_) => true,
            Self::Original(_, stand_ins) => stand_ins.has(header),
        }
    }
}

impl<'a> Compiler<'a> {
    /// Writes the markers into `scratch`, and finds the flags that the compiler takes.
    pub fn new(options: &'a ScanOptions, scratch: &'a Path) -> Result<Self> {
        let markers = marker_definitions();
        let markers_file = scratch.join("markers.h");
        create(&markers_file, &markers)?;
        for header in DEFINING_HEADERS {
            let wrapper = format!("#include_next <{header}>\n{markers}");
            create(&scratch.join("wrappers").join(header), &wrapper)?;
        }
        let mut compiler = Self {
            options,
            scratch,
            dialect: DIALECTS[0],
        };
        for dialect in DIALECTS {
            compiler.dialect = dialect;
            let trial = compiler.run(compiler.command(&markers_file), &["-E"])?;
            if trial.succeeded {
                break;
            }
        }
        Ok(compiler)
    }

    /// Preprocesses `input`. Errors in an `#if` are common, and leave the rest usable.
    pub fn expand(&self, input: &mut CompilerInput) -> Result<Printout> {
        loop {
            let printout = self.run(self.command_for(input), &["-E", "-w"])?;
            if printout.succeeded || matches!(input, CompilerInput::Digest(_)) {
                return Ok(printout);
            }
            let missing = self.missing_headers(input)?;
            if missing.is_empty() && !printout.output.is_empty() {
                return Ok(printout);
            }
            // Another try can only do better with a stand-in for each missing header.
            if let CompilerInput::Original(path, stand_ins) = input
                && (missing.is_empty() || !missing.into_iter().all(|name| stand_ins.add(name)))
            {
                return Err(self.failure(path, &printout));
            }
        }
    }

    /// Preprocesses `input` again, with an error at each `#if` that evaluates one of `macros`.
    pub fn trip_on(&self, input: &CompilerInput, macros: &BTreeSet<&str>) -> Result<Printout> {
        let mut command = self.command_for(input);
        command.args(macros.iter().map(|name| format!("-D{name}=(1/0)")));
        self.run(command, &["-E", "-w"])
    }

    /// Every macro that is defined at the end of `text`. None at all, if the compiler gives up.
    pub fn macros_after(&self, text: &str) -> Result<FxHashSet<Name>> {
        let path = self.scratch.join("probe.h");
        create(&path, text)?;
        let printout = self.run(self.command(&path), &["-E", "-dM", "-w"])?;
        Ok(printout.macro_names().map(Name::from).collect())
    }

    /// Only when it lists dependencies does a compiler go on past a missing header.
    fn missing_headers(&self, input: &CompilerInput) -> Result<Vec<String>> {
        let listing = self.run(self.command_for(input), &["-M", "-MG", "-w"])?;
        let mut headers = dependencies(&listing.output);
        headers.retain(|name| !Path::new(name).is_file());
        Ok(headers)
    }

    fn command_for(&self, input: &CompilerInput) -> Command {
        match input {
            CompilerInput::Digest(path) => {
                let mut command = self.command(path);
                // GCC gives up at a `__has_include` if it has no folder to search.
                command.arg("-nostdinc").arg("-I").arg(self.scratch);
                command
            }
            CompilerInput::Original(path, stand_ins) => {
                let mut command = self.command(path);
                // `-dI` keeps the `#include` lines in the output.
                command
                    .arg("-dI")
                    .arg("-I")
                    .arg(self.scratch.join("wrappers"));
                for folder in self.options.search_path() {
                    command.arg("-I").arg(as_argument(&folder));
                }
                for folder in stand_ins.folders() {
                    command.arg("-idirafter").arg(folder);
                }
                command
            }
        }
    }

    fn command(&self, path: &Path) -> Command {
        let mut command = Command::new(&self.options.compiler);
        command.env("LC_ALL", "C").args(self.dialect);
        command.arg("-include").arg(self.scratch.join("markers.h"));
        for define in &self.options.defines {
            command.arg(format!("-D{define}"));
        }
        command.arg(as_argument(path));
        command
    }

    fn run(&self, mut command: Command, flags: &[&str]) -> Result<Printout> {
        command.args(flags);
        match ProcessGroup::output(command) {
            Ok(output) => Ok(Printout::from(output)),
            Err(error) => {
                Err(Diagnostic::io("run", &self.options.compiler, &error).help(NEEDS_COMPILER))
            }
        }
    }

    fn failure(&self, path: &Path, printout: &Printout) -> Diagnostic {
        let compiler = self.options.compiler.display();
        let message = format!("`{compiler}` cannot preprocess `{}`", path.display());
        let help = match printout.complaints().last() {
            Some(complaint) => complaint.text,
            None => printout.errors.lines().next().unwrap_or(NEEDS_COMPILER),
        };
        Diagnostic::error(message).help(help)
    }
}

/// A path that no compiler mistakes for a flag or a response file.
fn as_argument(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}
