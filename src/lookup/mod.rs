//! What an artifact answers, for one combination of dtypes or for all of them.

pub mod audit;
pub mod function;
pub mod overlay;
pub mod partition;
pub mod query;
pub mod verdict;

pub use overlay::Axis;
