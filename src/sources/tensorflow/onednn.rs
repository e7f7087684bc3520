//! Tells apart the results that depend on the processor.
//!
//! TensorFlow swaps some CPU kernels for oneDNN's, by default only on some processors, and then
//! only for the dtypes that the processor supports. So those ops are run both ways.

use super::wheel::Wheel;
use crate::artifact::Name;
use crate::sources::probe::{Experiment, Observation};

const ONLY_WITH: &str = "It runs only with oneDNN, which TensorFlow uses on some processors.";
const ONLY_WITHOUT: &str = "It fails with oneDNN, which TensorFlow uses on some processors.";

/// Whether oneDNN has a kernel to put in the place of the experiment's.
pub fn may_replace(wheel: &Wheel, experiment: &Experiment) -> bool {
    let name = &experiment.op.name;
    let mut twins = ["_Mkl", "_MklNative", "_MklEager"].into_iter();
    experiment.device == "CPU"
        && twins.any(|prefix| wheel.def(&format!("{prefix}{name}").into()).is_some())
}

/// One observation for those with oneDNN and without.
pub fn either_way(with: Observation, without: Observation) -> Observation {
    match (with, without) {
        (Observation::Ran, Observation::Failed) => Observation::PerProcessor(ONLY_WITH),
        (Observation::Failed, Observation::Ran) => Observation::PerProcessor(ONLY_WITHOUT),
        (Observation::Nothing, other) => other,
        (own, _) => own,
    }
}

/// The architecture, and those of its features that oneDNN chooses by.
pub fn processor() -> Name {
    let mut words = vec![std::env::consts::ARCH];
    #[cfg(target_arch = "x86_64")]
    for (feature, is_present) in [
        ("avx2", is_x86_feature_detected!("avx2")),
        ("avx512f", is_x86_feature_detected!("avx512f")),
        ("avx512bf16", is_x86_feature_detected!("avx512bf16")),
        ("avx512fp16", is_x86_feature_detected!("avx512fp16")),
        ("avxneconvert", is_x86_feature_detected!("avxneconvert")),
    ] {
        words.extend(is_present.then_some(feature));
    }
    words.push(std::env::consts::OS);
    words.join(" ").into()
}
