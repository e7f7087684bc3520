//! What artifacts mean: lookups, rows, summaries, notes, history and diffs. No I/O and no markup.

pub mod audit;
mod catalog;
mod cell;
mod change;
pub mod diff;
mod dtypes;
mod function;
mod host_memory;
pub mod notes;
mod overlay;
mod partition;
pub mod query;
mod scope;
mod sheet;
mod summary;
mod table;
mod verdict;
mod version;

pub use catalog::{Catalog, Framework, Release};
pub use cell::{Cell, Remark};
pub use change::Change;
pub use dtypes::{DtypeSet, Dtypes};
pub use host_memory::{HostMemory, host_memory};
pub use overlay::Axis;
pub use scope::{Column, Scope};
pub use summary::{Coverage, Summary};
pub use table::{Grid, Table};

#[cfg(test)]
mod properties;
