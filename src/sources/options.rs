//! The options that all frameworks share.

use std::path::PathBuf;

use globset::Glob;

use crate::artifact::{Name, Source};

/// The version of a library that names none.
pub const UNRELEASED: &str = "dev";

/// What every live export takes.
pub struct Options {
    /// The interpreter in which the framework is installed.
    pub python: PathBuf,
    /// A library's name, in place of the framework's.
    pub framework: Option<Name>,
    /// The version, in place of the framework's.
    pub version: Option<Name>,
    /// The build's name, in place of what the framework says it was built for.
    pub build: Option<Name>,
    /// The ops to keep. Empty for all.
    pub only: Vec<Glob>,
    /// Whether to try the kernels.
    pub probe: bool,
    /// Whether to list every op that could not be run.
    pub verbose: bool,
}

impl Options {
    /// What the artifact is called, given what the installed framework says of itself.
    pub fn source(&self, framework: &str, version: &str, built_for: &str) -> Source {
        // The framework's version is not that of a library with another name.
        let is_renamed =
            matches!(&self.framework, Some(name) if !name.eq_ignore_ascii_case(framework));
        let version = if is_renamed { UNRELEASED } else { version };
        Source {
            framework: self.framework.clone().unwrap_or(framework.into()),
            version: self.version.clone().unwrap_or(version.into()),
            build: Some(self.build.clone().unwrap_or(built_for.into())),
            ..Source::default()
        }
    }
}
