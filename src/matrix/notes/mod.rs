//! Notes: what authors know and no registry holds.

mod conflict;
mod details;
pub(super) mod note;
mod read;
mod resolve;
mod stale;
mod target;
mod written;

pub use note::Notes;
pub use read::read;
