//! One problem, and the ways to add to it.

use std::fmt;
use std::ops::Deref;
use std::path::Path;

use super::advice::closest;
use super::location::Location;

/// A longer list of names would bury the message.
const MAX_CHOICES: usize = 40;

/// The result of a step that stops at its first problem.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// One problem. Boxed, so that the many results that carry it stay small.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Diagnostic(Box<Details>);

/// What a [`Diagnostic`] says.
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

/// How much a problem matters. Only an error fails a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Diagnostic {
    /// A problem that has no place or help yet.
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

    /// A problem that fails the run.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// A failed operation on a file, as in "cannot read `x`: permission denied".
    pub fn io(verb: &str, path: &Path, error: &dyn fmt::Display) -> Self {
        Self::error(format!("cannot {verb} `{}`: {error}", path.display()))
    }

    /// Adds advice on what to do.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    /// Starts the message with what it is about.
    pub fn prefixed(mut self, subject: &str) -> Self {
        self.0.message = format!("{subject}: {}", self.message);
        self
    }

    /// Says where the problem is.
    pub fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    /// Lists the cases that the message counts.
    pub fn listing(mut self, cases: Vec<String>) -> Self {
        self.0.cases = cases;
        self
    }

    /// The message and the help, for a place that has room for no more.
    pub fn one_line(&self) -> String {
        let mut line = self.message.clone();
        self.help.iter().for_each(|help| line.extend(["; ", help]));
        line
    }

    /// Makes it an error, a warning or a note.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Gives the name under which the finding is allowed or denied.
    pub fn code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Adds the closest of `known` as a suggestion, or else lists them if they are few.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match closest(typed, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if (1..=MAX_CHOICES).contains(&known.len()) => {
                self.help(format!("choose from `{}`", known.join("`, `")))
            }
            None => self,
        }
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}
