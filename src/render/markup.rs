//! Writes spans as HTML, in which all that came from a file stays text.

use std::fmt::Write;

use super::document::Span;
use crate::text::{Disguise, defuse, is_unprintable, visible};

/// HTML in the making.
pub struct HtmlText {
    pub html: String,
    /// What the id of each of the document's footnotes starts with.
    pub footnote_prefix: String,
}

/// Spans that have no footnote.
pub fn of_spans(spans: &[Span]) -> String {
    let mut text = HtmlText {
        html: String::new(),
        footnote_prefix: String::new(),
    };
    text.element("", spans, "");
    text.html
}

/// `text` in a form that stays text anywhere in a chapter: in a heading, a table cell or raw HTML.
pub fn inert(text: &str) -> String {
    let mut inert = String::new();
    escape(&mut inert, text, is_special_in_a_chapter);
    defuse(inert, Disguise::CharacterReference).into_owned()
}

impl HtmlText {
    /// Adds markup of our own.
    pub fn push(&mut self, markup: &str) {
        self.html.push_str(markup);
    }

    /// Adds the spans between two tags.
    pub fn element(&mut self, open: &str, spans: &[Span], close: &str) {
        self.push(open);
        let mut follows_footnote = false;
        for span in spans {
            self.span(span, follows_footnote);
            follows_footnote = matches!(span, Span::Footnote(_));
        }
        self.push(close);
    }

    fn span(&mut self, span: &Span, follows_footnote: bool) {
        let html = &mut self.html;
        match span {
            Span::Text(text) => escape(html, text, is_special),
            Span::Code(text) => {
                html.push_str("<code>");
                escape(html, text, is_special);
                html.push_str("</code>");
            }
            Span::Detail(inner) => self.element(" <small>", inner, "</small>"),
            Span::Family(name) => html.extend(["<b>", name, "</b>"]),
            Span::Toned(status, text) => {
                html.extend(["<b class=ks-", status.name(), ">", text, "</b>"]);
            }
            Span::Footnote(number) => {
                let open = if follows_footnote { "<sup>," } else { " <sup>" };
                let prefix = &self.footnote_prefix;
                let _ = write!(
                    html,
                    "{open}<a href=\"#{prefix}{number}\">{number}</a></sup>"
                );
            }
            Span::Link(href, inner) => {
                self.push("<a");
                self.attribute("href", href);
                self.element(">", inner, "</a>");
            }
            Span::Strong(inner) => self.element("<strong>", inner, "</strong>"),
            Span::Emphasis(inner) => self.element("<em>", inner, "</em>"),
            Span::Break => html.push_str("<br>"),
        }
    }

    /// In double quotes, without which mdBook 0.4 would not rewrite a link.
    pub fn attribute(&mut self, name: &str, value: &str) {
        self.html.extend([" ", name, "=\""]);
        escape(&mut self.html, value, is_special);
        self.html.push('"');
    }
}

/// Besides HTML's own, the characters that later preprocessors act on.
fn is_special(c: char) -> bool {
    matches!(c, '&' | '<' | '>' | '"' | '{' | '$' | '\\')
}

fn is_special_in_a_chapter(c: char) -> bool {
    c.is_ascii_punctuation() && !matches!(c, ',' | ':' | ';' | '?' | '(' | ')')
}

/// Adds `text`, with a character reference for each special or unprintable character.
fn escape(html: &mut String, text: &str, is_special: impl Fn(char) -> bool) {
    // Nearly all text is lists of dtypes, for which a look at the bytes is enough.
    // Without an early exit, the compiler looks at many bytes at once.
    let is_plain = text.bytes().fold(true, |is_plain, byte| {
        is_plain & matches!(byte, b' '..=b'~') & !is_special(char::from(byte))
    });
    if is_plain {
        html.push_str(text);
        return;
    }
    for c in text.chars() {
        if is_special(c) || is_unprintable(c) {
            let _ = write!(html, "&#{};", u32::from(visible(c)));
        } else {
            html.push(c);
        }
    }
}
