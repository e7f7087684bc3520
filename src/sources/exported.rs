//! What every source returns.

use crate::artifact::Artifact;
use crate::diagnostic::Diagnostic;

/// An artifact, and what its user should know about it.
pub struct Exported {
    pub artifact: Artifact,
    pub remarks: Vec<Diagnostic>,
}
