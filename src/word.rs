//! What a person typed, with its place, so that a problem can point at it.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Result};

/// A name or a value, and the bytes that it was read from.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub text: String,
    pub span: Range<usize>,
}

impl Word {
    /// A word that is in no file, such as an argument on the command line.
    pub fn unplaced(text: &str) -> Self {
        let text = text.trim().to_owned();
        Self { text, span: 0..0 }
    }

    /// What `find` makes of the text. A failure is blamed on this word.
    pub fn resolve<T>(&self, find: impl FnOnce(&str) -> Result<T>) -> Result<T, Flaw> {
        find(&self.text).map_err(|problem| self.flaw(problem))
    }

    /// Resolves each word, and keeps going after a failure so that all end up in `flaws`.
    pub fn resolve_all<T>(
        words: &[Self],
        flaws: &mut Vec<Flaw>,
        find: impl Fn(&str) -> Result<T>,
    ) -> Vec<T> {
        let mut found = Vec::new();
        for word in words {
            match word.resolve(&find) {
                Ok(value) => found.push(value),
                Err(flaw) => flaws.push(flaw),
            }
        }
        found
    }

    /// Blames a problem on this word.
    pub fn flaw(&self, problem: Diagnostic) -> Flaw {
        Flaw {
            span: self.span.clone(),
            problem,
        }
    }
}

/// A problem, and the bytes that it is about.
#[derive(Debug)]
pub struct Flaw {
    pub span: Range<usize>,
    pub problem: Diagnostic,
}
