//! Better, worse or the same: the one rule behind `diff`, "since" and release notes.

pub mod change;
pub mod diff;

pub use change::Change;
