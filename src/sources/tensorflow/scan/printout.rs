//! What a run of the compiler printed. Only the forms that are meant for programs are read.

use std::process::Output;
use std::sync::LazyLock;

use regex::Regex;

use super::expansion::Spot;

/// `file:line:column: level: text`, as GCC and Clang start a message in any language.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([^ ].*?):([0-9]+):(?:[0-9]+:)? [^:]+: (.*)").expect("the pattern is valid")
});

/// The result of one run.
pub struct Printout {
    pub succeeded: bool,
    pub output: String,
    pub errors: String,
}

/// A message about a line.
pub struct Complaint<'a> {
    pub spot: Spot<'a>,
    pub text: &'a str,
}

impl From<Output> for Printout {
    fn from(output: Output) -> Self {
        Self {
            succeeded: output.status.success(),
            output: String::from_utf8_lossy(&output.stdout).into_owned(),
            errors: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Printout {
    /// The messages that name a line.
    pub fn complaints(&self) -> impl Iterator<Item = Complaint<'_>> {
        self.errors.lines().filter_map(|line| {
            let (_, [file, number, text]) = COMPLAINT.captures(line)?.extract();
            let line = number.parse().ok()?;
            let spot = Spot { file, line };
            Some(Complaint { spot, text })
        })
    }

    /// The names in the output of `-dM`.
    pub fn macro_names(&self) -> impl Iterator<Item = &str> {
        let lines = self.output.lines();
        lines.filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next())
    }
}

/// The files in the Makefile rule that `-M` prints, each once.
pub fn dependencies(rule: &str) -> Vec<String> {
    let (_, files) = rule.split_once(": ").unwrap_or_default();
    // No path has a NUL, so it can stand for an escaped space meanwhile.
    let files = files
        .replace("\\ ", "\0")
        .replace("\\#", "#")
        .replace("$$", "$");
    let mut files: Vec<String> = files
        .split_ascii_whitespace()
        .filter(|&file| file != "\\")
        .map(|file| file.replace('\0', " "))
        .collect();
    files.sort();
    files.dedup();
    files
}
