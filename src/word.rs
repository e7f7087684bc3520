//! What a person typed, with its place, so that a problem can point at it.

use std::ops::Range;

use crate::diagnostic::Diagnostic;

/// A name or a value, and the bytes that it was read from.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub text: String,
    pub span: Range<usize>,
}

impl Word {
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
