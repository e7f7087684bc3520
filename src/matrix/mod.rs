//! Rows, summaries and replies for reading. Notes are applied here, last.

mod annotate;
mod cell;
mod coverage;
mod data;
mod evidence;
mod groups;
mod host_memory;
pub mod notes;
#[cfg(test)]
mod properties;
mod query;
mod section;
mod sheet;
mod summary;
mod table;

pub use cell::{Cell, Defaults, Fallback, Remark};
pub use coverage::Coverage;
pub use data::SupportData;
pub use evidence::Basis;
pub use groups::{Group, groups};
pub use host_memory::{HostMemory, host_memory};
pub use query::{Reply, reply};
pub use section::Section;
pub use sheet::Sheet;
pub use summary::{AtOpsets, Summary, SummaryCell};
pub use table::Table;
