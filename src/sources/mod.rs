//! Writes artifacts. All knowledge of frameworks lives here, one folder each.

mod kernels;
pub mod onnxruntime;
mod progress;
mod python;
pub mod tensorflow;

use std::path::PathBuf;

use crate::artifact::{Artifact, Name};
use crate::diagnostic::Diagnostic;

pub use progress::step;

/// What every live export takes.
pub struct Options {
    pub python: PathBuf,
    pub build: Option<Name>,
    pub probe: bool,
}

/// An artifact, and what its user should know about it.
pub struct Exported {
    pub artifact: Artifact,
    pub remarks: Vec<Diagnostic>,
}
