//! Picks the writer for a document.

use super::assets::Assets;
use super::document::Document;
use super::{html, markdown, text};

/// A way to write a [`Document`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Html,
    Markdown,
    /// With terminal colours, which the output stream strips where they are unwanted.
    Text,
}

impl Format {
    /// Writes one document. `assets` is what the page has so far, so that styles go on it once.
    pub fn write(self, document: &Document, assets: &mut Assets) -> String {
        match self {
            Self::Html => html::write(document, assets),
            Self::Markdown => markdown::write(document),
            Self::Text => text::write(document),
        }
    }

    /// Writes the documents one below another.
    pub fn write_all(self, documents: &[Document], assets: &mut Assets) -> String {
        let Some((first, rest)) = documents.split_first() else {
            return String::new();
        };
        // A blank line would end an HTML block.
        let separator = if self == Self::Html { "\n" } else { "\n\n" };
        let mut all = self.write(first, assets);
        for document in rest {
            all.push_str(separator);
            all.push_str(&self.write(document, assets));
        }
        all
    }
}
