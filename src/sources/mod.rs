//! Writes artifacts, with one folder for each framework.

mod exported;
mod kernels;
pub mod onnxruntime;
mod options;
mod progress;
mod python;
pub mod tensorflow;
mod worker;

pub use exported::Exported;
pub use options::Options;
pub use progress::step;
