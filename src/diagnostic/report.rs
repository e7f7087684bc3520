//! Many problems as one error.

use std::fmt;

use super::problem::Diagnostic;

/// Every problem that a run found.
#[derive(Default)]
pub struct Report(pub Vec<Diagnostic>);

impl Report {
    /// An error, unless the report is empty.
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
        let problems: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&problems.join("\n\n"))
    }
}

/// A program that unwraps a report prints this, so it must be as safe to print.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Report {}
