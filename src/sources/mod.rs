//! Writes artifacts, with one folder for each framework.

mod cleanup;
mod exported;
mod kernels;
pub mod onnxruntime;
mod options;
mod progress;
mod python;
mod signals;
mod subset;
pub mod tensorflow;
mod worker;

pub use cleanup::uninterrupted;
pub use exported::Exported;
pub use options::{Options, UNRELEASED};
pub use progress::step;
