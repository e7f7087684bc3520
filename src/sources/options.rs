//! The options that all frameworks share.

use std::path::PathBuf;

use crate::artifact::Name;

/// What every live export takes.
pub struct Options {
    /// The interpreter in which the framework is installed.
    pub python: PathBuf,
    /// The build's name, in place of what the framework says it was built for.
    pub build: Option<Name>,
    /// Whether to try the kernels.
    pub probe: bool,
}
