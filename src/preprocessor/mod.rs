//! A book: its configuration and data, its directives, its generated pages, and mdBook's protocol.

mod book_toml;
mod chapter;
pub mod check;
mod config;
pub mod data;
mod excerpt;
mod expand;
mod findings;
mod glob;
mod includes;
mod inspection;
pub mod install;
mod library;
mod locate;
mod names;
mod order;
mod output;
mod overrides;
mod pages;
mod paths;
mod plan;
mod project;
mod selection;
mod site;
mod stand_in;
mod summary;
mod toml_file;
mod watch;
mod wildcard;
pub mod wire;

pub use self::book_toml::BOOK_TOML;
pub use self::config::Config;
pub use self::findings::Finding;
pub use self::library::{KernelSupport, supports};
pub use self::project::Project;
pub use self::selection::Selection;
