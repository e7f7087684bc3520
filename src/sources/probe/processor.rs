//! The kind of processor on which probes run.

use crate::artifact::{Artifact, Name};

/// Records the devices on which some probe showed something, and the processor.
pub fn mark_probed(artifact: &mut Artifact) {
    for device in &artifact.devices {
        let mut kernels = artifact.ops.iter().flat_map(|op| op.kernels_on(&device.id));
        if kernels.any(|kernel| kernel.probed) {
            artifact.source.probed.push(device.id.clone());
            artifact.source.processor = Some(processor());
        }
    }
}

/// The architecture, and those of its features by which math libraries choose their kernels.
fn processor() -> Name {
    let mut words = vec![std::env::consts::ARCH];
    #[cfg(target_arch = "x86_64")]
    for (feature, is_present) in [
        ("avx2", is_x86_feature_detected!("avx2")),
        ("avx512f", is_x86_feature_detected!("avx512f")),
        ("avx512bf16", is_x86_feature_detected!("avx512bf16")),
        ("avx512fp16", is_x86_feature_detected!("avx512fp16")),
    ] {
        words.extend(is_present.then_some(feature));
    }
    #[cfg(target_arch = "aarch64")]
    words.extend(std::arch::is_aarch64_feature_detected!("bf16").then_some("bf16"));
    words.push(std::env::consts::OS);
    words.join(" ").into()
}
