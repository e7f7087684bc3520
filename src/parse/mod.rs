//! Reads JSON and TOML into types, with errors in a user's words and with suggestions.
//!
//! A value is first read by the plain parser, which is quickest. Only if that fails is it read
//! again, through an adaptor that sees what the type expected.

mod adaptor;
mod formats;
mod mismatch;
mod shapes;

pub use adaptor::{Misfit, read_explained};
pub use formats::{parse_json_line, parse_toml};
