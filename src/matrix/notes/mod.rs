//! Notes: what authors know and no registry holds.

mod conflict;
pub(super) mod note;
mod read;
mod resolve;
mod stale;
mod written;

pub use note::Notes;
pub use read::read;
