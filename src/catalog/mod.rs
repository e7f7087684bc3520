//! Which releases there are, their order, the names in them, and the filter that picks among them.

mod dtype_set;
mod dtypes;
mod families;
mod filter;
mod framework;
mod glob;
mod names;
mod release;
mod requirement;
mod scope;
mod suffix;
mod timeline;
mod unify;
mod version;

pub use dtype_set::DtypeSet;
pub use dtypes::Dtypes;
pub use families::Shelf;
pub use filter::Filter;
pub use framework::Catalog;
pub use glob::{GLOB_SIGNS, NameGlob};
pub use names::{NameKey, find_named};
pub use release::{ArtifactFile, OpDetails, Release};
pub use scope::{Column, Scope};
pub use unify::unify;
