//! Tells apart the results that depend on the processor.
//!
//! TensorFlow swaps some CPU kernels for oneDNN's, by default only on some processors, and then
//! only for the dtypes that the processor supports. So those ops are run both ways.

use super::wheel::Wheel;
use crate::artifact::ProcessorEffect;
use crate::sources::probe::{Experiment, Observation};

const ONLY_WITH: &str = "The condition is that oneDNN is on, as it is on some processors.";
const ONLY_WITHOUT: &str = "The condition is that oneDNN is off. It is on for some processors.";

/// Whether oneDNN has a kernel to put in the place of the experiment's.
pub fn may_replace(wheel: &Wheel, experiment: &Experiment) -> bool {
    let name = &experiment.op.name;
    let mut twins = ["_Mkl", "_MklNative", "_MklEager"].into_iter();
    experiment.device == "CPU"
        && twins.any(|prefix| wheel.def(&format!("{prefix}{name}").into()).is_some())
}

/// One observation for those with oneDNN and without.
pub fn either_way(with: Observation, without: Observation) -> Observation {
    use Observation::{Failed, PerProcessor, Ran, Unproven};
    match (with, without) {
        (Ran, Failed | Unproven) => PerProcessor(ProcessorEffect::Enables, ONLY_WITH),
        (Failed | Unproven, Ran) => PerProcessor(ProcessorEffect::Breaks, ONLY_WITHOUT),
        _ if with.is_blank() => without,
        _ => with,
    }
}
