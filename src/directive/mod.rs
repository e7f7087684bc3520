//! Finds and parses directives. Markdown goes in, and requests with their places come out.

mod container;
mod find;
mod layout;
mod lines;
mod near_miss;
mod opening;
#[cfg(test)]
mod properties;
mod ranges;
mod raw_html;
mod request;
mod splice;
mod structure;
mod tokens;

pub use self::find::{Directive, find, may_have_any};
pub use self::layout::Placement;
pub use self::request::{Request, View};
pub use self::splice::{Markup, splice};
pub use self::structure::Dialect;
