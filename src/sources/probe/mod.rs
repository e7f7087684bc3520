//! The one probe engine: it runs a framework's calls with every dtype, and judges what they show.
//!
//! A framework supplies [`Experiment`]s, and a `run` function in its script.

mod attempt;
mod conduct;
mod experiment;
mod findings;
mod pool;
mod processor;
mod report;
mod rulings;
mod sample_run;

pub use experiment::{Experiment, Origin, ProbeCall, Variation};
pub use findings::{Findings, Observation};
pub use pool::{Workforce, run_all};
pub use processor::mark_probed;
pub use report::{ReportStyle, Unrun, progress_bar, report};
pub use rulings::{probed_kernels, put_in_front};
pub use sample_run::SampleRun;
