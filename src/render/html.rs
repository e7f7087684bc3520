//! Writes a document as one HTML block.
//!
//! It has no blank line, which would end the block in Markdown. White space between cells keeps
//! words apart in mdBook's search index.

use super::assets::Assets;
use super::document::{Block, Document};
use super::html_table;
use super::markup::HtmlText;
use crate::text::{Disguise, defuse};

/// The document, with those styles and scripts that are not yet among the page's `assets`.
pub fn write(document: &Document, assets: &mut Assets) -> String {
    let mut out = HtmlText {
        html: String::with_capacity(8192),
        footnote_prefix: assets.next_id(),
    };
    out.push("<div class=ks");
    if let Some(anchor) = &document.anchor {
        out.attribute("id", anchor);
    }
    out.push(">");
    assets.add_missing(document, &mut out.html);
    for block in &document.blocks {
        match block {
            Block::Paragraph(line) => out.element("<p>", line, "</p> "),
            Block::Aside(line) => out.element("<p class=ks-aside>", line, "</p> "),
            Block::Footnotes(notes) => {
                out.push("<ol class=ks-aside>");
                for (number, note) in (1..).zip(notes) {
                    let open = format!("<li id={}{number}>", out.footnote_prefix);
                    out.element(&open, note, "</li> ");
                }
                out.push("</ol>");
            }
            Block::Grid(grid) => html_table::write(&mut out, grid),
        }
    }
    out.push("</div>");
    defuse(out.html, Disguise::CharacterReference).into_owned()
}
