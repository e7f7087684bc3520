//! A broken rule of the format, and the value that breaks it.

use super::path::JsonPath;
use crate::diagnostic::{Diagnostic, SourceFile};

/// A problem with one value. Its path grows as it is passed up, so a valid file builds none.
#[derive(Debug)]
pub struct Violation {
    path: JsonPath,
    problem: Diagnostic,
}

/// The result of checking one value.
pub type Validity = Result<(), Violation>;

impl Violation {
    /// The same problem, as seen from the object that holds the value under `key`.
    pub fn in_key(self, key: &str) -> Self {
        let path = JsonPath::root(key).join(self.path);
        Self { path, ..self }
    }

    /// The same problem, as seen from the object that holds the value at `key[index]`.
    pub fn in_item(self, key: &str, index: usize) -> Self {
        let path = JsonPath::root(key).index(index).join(self.path);
        Self { path, ..self }
    }

    /// The problem, pointing at the value in the artifact's text.
    pub fn located(self, file: SourceFile) -> Diagnostic {
        let location = file.locate(self.path.span_in(file.text));
        let help = format!("the key is `{}`", self.path);
        self.problem.at(location).help(help)
    }
}

impl From<Diagnostic> for Violation {
    fn from(problem: Diagnostic) -> Self {
        let path = JsonPath::default();
        Self { path, problem }
    }
}

/// Says where the value that was checked is.
pub trait Within {
    /// It is under `key`.
    fn in_key(self, key: &str) -> Validity;

    /// It is at `key[index]`.
    fn in_item(self, key: &str, index: usize) -> Validity;
}

impl Within for Validity {
    fn in_key(self, key: &str) -> Validity {
        self.map_err(|violation| violation.in_key(key))
    }

    fn in_item(self, key: &str, index: usize) -> Validity {
        self.map_err(|violation| violation.in_item(key, index))
    }
}
