//! Writes artifacts, with one folder for each framework and one each for `import` and `merge`.

mod cleanup;
mod constraints;
mod exported;
pub mod import;
mod kernels;
mod merge;
pub mod onnxruntime;
mod options;
mod probe;
mod progress;
mod python;
pub mod pytorch;
mod signals;
mod subset;
pub mod tensorflow;
mod worker;

pub use cleanup::uninterrupted;
pub use exported::Exported;
pub use merge::merge;
pub use options::{Options, UNRELEASED};
pub use progress::step;
