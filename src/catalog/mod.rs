//! Which releases there are, their order, the names in them, and the filter that picks among them.

pub mod dtypes;
pub mod framework;
pub mod scope;
pub mod version;

pub use dtypes::{DtypeSet, Dtypes};
pub use framework::{Catalog, Framework, Release};
pub use scope::{Column, Scope};
