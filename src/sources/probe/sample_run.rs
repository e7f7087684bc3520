//! One of the calls that a framework's own tests have for an op, and what came of it.

use serde::Deserialize;

use crate::artifact::{Map, Name};

/// One sample, with one combination of dtypes on one device.
#[derive(Clone, PartialEq, Deserialize)]
pub struct SampleRun {
    /// The same for every dtype and device, and in every version that has the sample.
    pub id: Name,
    /// The name of the group of samples that it is in, or nothing for the usual one.
    pub form: Name,
    /// Its simple arguments as they would be written, if not all samples fared alike.
    #[serde(default)]
    pub settings: Map<Name>,
    /// The error, if it did not run.
    pub failed: Option<String>,
    /// `None` if it has no backward pass.
    pub backward_fails: Option<bool>,
    /// Whether the CPU did some of the work of the backward pass.
    #[serde(default)]
    pub backward_fell_back: bool,
    /// Set if the CPU did the work, with the ops that were seen to go there.
    pub fell_back: Option<Vec<Name>>,
}

impl SampleRun {
    /// Whether the forward pass ran.
    pub fn has_run(&self) -> bool {
        self.failed.is_none()
    }
}
