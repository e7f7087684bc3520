//! An [mdBook](https://rust-lang.github.io/mdBook/) preprocessor that turns
//! `<<#kernel-support OpName>>` into an exact table of the devices and dtypes that an op runs on.
//!
//! Most people need only the `mdbook-kernel-support` command. A program that drives mdBook from
//! Rust adds [`KernelSupport`] to its book instead.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod artifact;
mod catalog;
mod cli;
mod compare;
mod diagnostic;
mod directive;
mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod lookup;
mod matrix;
mod parse;
mod preprocessor;
mod render;
mod sources;
mod text;
mod word;

pub use cli::run;
pub use preprocessor::KernelSupport;
