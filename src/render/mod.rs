//! One view model, written as HTML, Markdown or terminal text; and the same data as JSON.

mod assets;
mod captions;
mod changes;
mod csv;
mod document;
mod evidence;
mod footnotes;
mod format;
mod html;
pub mod json;
mod json_line;
mod markdown;
mod note;
mod overview;
mod page;
mod rows;
mod source_links;
mod table;
mod text;
mod users;
mod words;

pub use self::csv::CsvRows;
pub use assets::Assets;
pub use changes::{changes, changes_for_comment};
pub use document::{Block, Document, Links};
pub use evidence::terms;
pub use footnotes::explain;
pub use format::Format;
pub use html::inert;
pub use overview::{overview, summary_line};
pub use page::page;
pub use table::table;
pub use users::used_by;
