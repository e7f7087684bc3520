//! Lays a problem out as a compiler would, with the line that it is about.

use std::fmt;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::location::Location;
use super::problem::{Diagnostic, Severity};
use crate::text::{Disguise, defuse, printable, visible};

impl Diagnostic {
    /// The text that a user sees, with terminal colours. `to_string` gives it without.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut title = level.primary_title(printable(&self.message));
        if let Some(code) = self.code {
            title = title.id(code);
        }
        let mut group = Group::with_title(title);
        if let Some(location) = &self.location {
            group = group.element(snippet(location));
        }
        for case in &self.cases {
            group = group.element(Level::NOTE.no_name().message(printable(case)));
        }
        for help in &self.help {
            let lines: Vec<_> = help.lines().map(printable).collect();
            group = group.element(Level::HELP.message(lines.join("\n")));
        }
        defuse(renderer.render(&[group]), Disguise::LookAlike).into_owned()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// The file and line, and the underlined text if it is at hand.
fn snippet(location: &Location) -> Element<'_> {
    let path = printable(&location.path);
    if location.text.is_empty() {
        return Origin::path(path).line(location.line).into();
    }
    let Location { text, span, .. } = location;
    let before = printable_source(&text[..span.start]);
    let marked = printable_source(&text[span.clone()]);
    let after = printable_source(&text[span.end..]);
    let underline = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    Snippet::source([before, marked, after].concat())
        .line_start(location.line)
        .path(path)
        .annotation(underline)
        .into()
}

/// The snippet has its own signs for ASCII's control characters, but lets the others through.
fn printable_source(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_ascii() { c } else { visible(c) })
        .collect()
}
