//! Better, worse or the same: the one rule behind `diff`, "since" and release notes.

mod arrivals;
mod calls;
mod change;
mod defaults;
mod departure;
mod diff;
mod entry;
mod history;
mod lists;
mod pair;
#[cfg(test)]
mod properties;

pub use arrivals::{Arrival, date_like_older_dtypes};
pub use calls::Calls;
pub use change::{ChangeKind, StatusChange};
pub use departure::{Cause, Departure, departures};
pub use diff::Diff;
pub use entry::ChangedRegion;
pub use history::{DatedAnswer, History, Since};
