//! Small helpers for text that people write and read.

mod phrases;
mod printable;
mod spreadsheet;
mod workflow;

pub use phrases::{counted, distinct, listed, one_note, quoted_list};
pub use printable::{is_invisible, is_unprintable, printable, visible};
pub use spreadsheet::{guarded, unguarded};
pub use workflow::{Disguise, defuse, holds_command, loggable};
