//! The options that all frameworks share.

use std::path::PathBuf;

use crate::artifact::Name;

/// What every live export takes.
pub struct Options {
    pub python: PathBuf,
    pub build: Option<Name>,
    pub probe: bool,
}
