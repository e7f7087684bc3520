//! Errors like a compiler's: what went wrong, where, and what to do.

mod advice;
mod display;
mod location;
mod problem;
mod report;

pub use advice::{closest, pasted_character_help};
pub use location::{Location, SourceFile};
pub use problem::{Diagnostic, Result, Severity};
pub use report::Report;
