//! The ways in which TensorFlow is started. It reads these settings only once.

use std::path::Path;

use serde_json::json;

use crate::diagnostic::Result;
use crate::sources::python::Python;
use crate::sources::worker::Script;

/// Turns oneDNN on with `1`, and off with `0`. Its default depends on the processor.
const ONEDNN: &str = "TF_ENABLE_ONEDNN_OPTS";

/// One Python for each.
pub struct Pythons {
    /// XLA generates poor code there, in less than half the time.
    pub quick: Python,
    pub careful: Python,
    pub without_onednn: Python,
}

impl Pythons {
    /// Nothing runs yet. Each will load the custom-op `libraries`.
    pub fn new(script: &'static Script, program: &Path, libraries: &[String]) -> Result<Self> {
        let quick = json!({ "libraries": libraries, "quick": true });
        let careful = json!({ "libraries": libraries, "quick": false });
        let python = Python::new(script, program, json!({}))?;
        Ok(Self {
            quick: python.variant(quick, &[(ONEDNN, "1")]),
            careful: python.variant(careful.clone(), &[(ONEDNN, "1")]),
            without_onednn: python.variant(careful, &[(ONEDNN, "0"), ("CUDA_VISIBLE_DEVICES", "")]),
        })
    }
}
