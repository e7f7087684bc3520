//! The JSON format: one file describes one build of one version of one framework.

#[cfg(test)]
pub mod arbitrary;
mod defaults;
pub mod dtype;
pub mod family;
mod format;
mod function;
mod json_error;
mod load;
mod map;
mod name;
mod op;
mod path;
mod scalar;
mod spelling;
mod status;
mod undeclared;
mod validate;
mod violation;
mod write;

pub use format::{Artifact, Device, Source};
pub use function::{Function, Use};
pub use map::Map;
pub use name::Name;
pub use op::{Declared, Kernel, Op, Opsets, Param, ProcessorEffect, SourceLine};
pub use scalar::Scalar;
pub use spelling::Spellings;
pub use status::Status;
pub use validate::{MAX_DEVICES, MAX_DTYPES, MAX_ENTRIES, MAX_PARAMS, require_web_address};
