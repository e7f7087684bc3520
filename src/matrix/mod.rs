//! Rows and summaries for reading.

pub mod cell;
pub mod host_memory;
pub mod notes;
pub mod sheet;
pub mod summary;
pub mod table;

pub use cell::{Cell, Remark};
pub use host_memory::{HostMemory, host_memory};
pub use summary::{Coverage, Summary};
pub use table::{Section, Table};

#[cfg(test)]
mod properties;
