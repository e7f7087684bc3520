//! One view model, written as HTML, Markdown or terminal text; and the same data as JSON.

mod captions;
mod changes;
mod document;
mod footnotes;
mod html;
pub mod json;
mod markdown;
mod note;
mod overview;
mod page;
mod rows;
mod source_links;
mod table;
mod text;
mod words;

pub use changes::{changes, changes_for_comment};
pub use document::{Document, Links};
pub use footnotes::explain;
pub use html::Assets;
pub use overview::{overview, summary_line};
pub use page::page;
pub use table::table;

/// A way to write a [`Document`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Html,
    Markdown,
    /// With terminal colours, which the output stream strips where they are unwanted.
    Text,
}

impl Format {
    /// `assets` is what the page has so far, so that styles and scripts go on it once.
    pub fn write(self, document: &Document, assets: &mut Assets) -> String {
        match self {
            Self::Html => html::write(document, assets),
            Self::Markdown => markdown::write(document),
            Self::Text => text::write(document),
        }
    }

    pub fn write_all(self, documents: &[Document], assets: &mut Assets) -> String {
        let separator = if self == Self::Html { "\n" } else { "\n\n" };
        let written = documents
            .iter()
            .map(|document| self.write(document, assets));
        written
            .reduce(|all, next| all + separator + &next)
            .unwrap_or_default()
    }
}

/// `text` in a form that stays text anywhere in a chapter: in a heading, a table cell or raw HTML.
pub fn inert(text: &str) -> String {
    let mut inert = String::new();
    html::escape(&mut inert, text, |c| {
        c.is_ascii_punctuation() && !matches!(c, ',' | ':' | ';' | '?' | '(' | ')')
    });
    inert
}
