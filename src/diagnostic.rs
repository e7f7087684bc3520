//! Errors like a compiler's: what went wrong, where, and what to do.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::text::printable;

/// The result of a step that stops at its first problem.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// One problem. Boxed, so that the many results that carry it stay small.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Diagnostic(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Details {
    pub severity: Severity,
    /// The name under which a finding is allowed or denied.
    pub code: Option<&'static str>,
    pub message: String,
    pub location: Option<Location>,
    /// The cases that the message counts.
    pub cases: Vec<String>,
    pub help: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A place in a file, with the line's text for the snippet.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Location {
    pub path: String,
    pub line: usize,
    text: String,
    span: Range<usize>,
}

/// A file that problems can point into.
#[derive(Debug, Clone, Copy)]
pub struct SourceFile<'a> {
    pub path: &'a str,
    pub text: &'a str,
}

impl SourceFile<'_> {
    /// The location of a range of bytes, cut to its first line.
    pub fn locate(&self, span: Range<usize>) -> Location {
        let start = (0..=span.start.min(self.text.len()))
            .rfind(|&at| self.text.is_char_boundary(at))
            .unwrap_or(0);
        let line_start = self.text[..start].rfind('\n').map_or(0, |at| at + 1);
        let text = self.text[line_start..].lines().next().unwrap_or("");
        let from = (start - line_start).min(text.len());
        let to = (span.end.saturating_sub(line_start).max(from)..text.len())
            .find(|&at| text.is_char_boundary(at))
            .unwrap_or(text.len());
        Location {
            path: self.path.to_owned(),
            line: 1 + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..line_start]).count(),
            text: text.to_owned(),
            span: from..to,
        }
    }
}

impl Location {
    /// A line of a file whose text is not at hand.
    pub fn line_of(path: &str, line: usize) -> Self {
        Self {
            path: path.to_owned(),
            line,
            text: String::new(),
            span: 0..0,
        }
    }

    pub fn column(&self) -> usize {
        self.text[..self.span.start].chars().count() + 1
    }
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            severity,
            code: None,
            message: message.into(),
            location: None,
            cases: Vec::new(),
            help: Vec::new(),
        }))
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// A failed operation on a file, as in "cannot read `x`: permission denied".
    pub fn io(verb: &str, path: &Path, error: &dyn fmt::Display) -> Self {
        Self::error(format!("cannot {verb} `{}`: {error}", path.display()))
    }

    /// Rewords serde's "unknown field `x`, expected one of `a`, `b`" as a message and a suggestion.
    pub fn from_serde(message: &str) -> Self {
        let unknown = [("unknown field `", "key"), ("unknown variant `", "value")]
            .into_iter()
            .find_map(|(start, noun)| {
                let (typed, known) = message.strip_prefix(start)?.rsplit_once("`, expected ")?;
                Some(
                    Self::error(format!("unknown {noun} `{typed}`"))
                        .suggest(typed, known.split('`').skip(1).step_by(2)),
                )
            });
        unknown.unwrap_or_else(|| {
            Self::error(
                message
                    .trim_end()
                    .replace("missing field", "missing key")
                    .replace("a sequence", "a list"),
            )
        })
    }

    /// A TOML parser's error, at its place in `file`.
    pub fn from_toml(file: SourceFile, message: &str, span: Option<Range<usize>>) -> Self {
        let location = file.locate(span.unwrap_or_default());
        let help = location.text.chars().find_map(pasted_character_help);
        help.into_iter()
            .fold(Self::from_serde(message).at(location), Self::help)
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    pub fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    pub fn listing(mut self, cases: Vec<String>) -> Self {
        self.0.cases = cases;
        self
    }

    pub fn code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Adds the closest of `known` as a suggestion, or else lists them if they are few.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match closest(typed, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if (1..=40).contains(&known.len()) => {
                self.help(format!("choose from `{}`", known.join("`, `")))
            }
            None => self,
        }
    }

    /// The text that a user sees, with terminal colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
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
        if let Some(at) = &self.location {
            group = if at.text.is_empty() {
                group.element(Origin::path(printable(&at.path)).line(at.line))
            } else {
                let snippet = Snippet::source(&at.text)
                    .line_start(at.line)
                    .path(printable(&at.path));
                group.element(snippet.annotation(AnnotationKind::Primary.span(at.span.clone())))
            };
        }
        group = group.elements(
            self.cases
                .iter()
                .map(|case| Level::NOTE.no_name().message(printable(case))),
        );
        for help in &self.help {
            let lines: Vec<Cow<str>> = help.lines().map(printable).collect();
            group = group.element(Level::HELP.message(lines.join("\n")));
        }
        let renderer = if styled {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[group])
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

/// Every problem that a run found.
#[derive(Debug, Default)]
pub struct Report(pub Vec<Diagnostic>);

impl Report {
    pub fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl From<Diagnostic> for Report {
    fn from(problem: Diagnostic) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rendered: Vec<String> = self.0.iter().map(|problem| problem.render(false)).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Report {}

/// Advice on a character that word processors and web pages put in place of a plain one.
pub fn pasted_character_help(c: char) -> Option<&'static str> {
    match c {
        '“' | '”' | '‘' | '’' => Some("use straight quotes (\"), not curly ones"),
        '\u{a0}' => Some("this line has a no-break space; use a plain one"),
        _ => None,
    }
}

/// The name in `known` that `typed` most likely misspells.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.trim().to_lowercase();
    let allowed = typed.len().div_ceil(3).min(4);
    known
        .into_iter()
        .filter(|name| name.len().abs_diff(typed.len()) <= allowed)
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed && distance < typed.len())
        .min()
        .map(|(_, name)| name)
}
