//! The error type through which a Rust type says what is wrong with its input.

use std::fmt;

use serde::de::{self, Expected, Unexpected};

use crate::diagnostic::Diagnostic;

/// Serde hands over the parts of each complaint, such as the known keys, so they are worded here.
#[derive(Debug)]
pub enum Mismatch<E> {
    /// A type has just rejected its input.
    Found(Diagnostic),
    /// An error of the parser's own type, on its way out.
    Passing(E),
}

impl<E: de::Error> de::Error for Mismatch<E> {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::Found(Diagnostic::error(message.to_string()))
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Seq => Unexpected::Other("list"),
            Unexpected::Unit => Unexpected::Other("null"),
            other => other,
        };
        Self::custom(format_args!("invalid type: {found}, expected {expected}"))
    }

    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        let problem = Diagnostic::error(format!("unknown value `{value}`"));
        Self::Found(problem.suggest(value, known.iter().copied()))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        let problem = Diagnostic::error(format!("unknown key `{key}`"));
        Self::Found(problem.suggest(key, known.iter().copied()))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format_args!("missing key `{key}`"))
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::custom(format_args!("duplicate key `{key}`"))
    }
}

impl<E: fmt::Display> fmt::Display for Mismatch<E> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Found(problem) => f.write_str(&problem.message),
            Self::Passing(error) => error.fmt(f),
        }
    }
}

impl<E: de::Error> std::error::Error for Mismatch<E> {}
