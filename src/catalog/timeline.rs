//! The one order of a framework's versions: by their texts, and by the book's `versions` list.

use std::cmp::Ordering;

use super::version::Version;
use crate::diagnostic::{Diagnostic, Result};

/// Orders versions for history, for `version=` and for notes.
#[derive(Debug)]
pub struct Timeline {
    /// The versions that the book lists, oldest first.
    listed: Vec<Version>,
    /// The versions of the framework's artifacts.
    known: Vec<Version>,
}

impl Timeline {
    /// The order of the `known` versions, given those that the book has `listed`.
    pub fn new(known: Vec<Version>, listed: &[String]) -> Self {
        let listed = listed.iter().map(|text| Version::new(text)).collect();
        Self { listed, known }
    }

    /// Which came first. Where nothing settles that, the error asks for the order.
    pub fn compare(&self, a: &Version, b: &Version) -> Result<Ordering> {
        if let (Some(a), Some(b)) = (self.position(a), self.position(b)) {
            return Ok(a.cmp(&b));
        }
        if let Some(order) = a.compare(b) {
            return Ok(order);
        }
        match (self.leads_through_list(a, b), self.leads_through_list(b, a)) {
            (true, false) => Ok(Ordering::Less),
            (false, true) => Ok(Ordering::Greater),
            _ => {
                let message = format!("cannot tell whether `{a}` came before or after `{b}`");
                Err(Diagnostic::error(message).help(format!(
                    "list them oldest first under `[preprocessor.kernel-support]` in book.toml:\n\
                     `versions = [\"{a}\", \"{b}\"]` or `versions = [\"{b}\", \"{a}\"]`"
                )))
            }
        }
    }

    /// Whether a person means `version` by `typed`. If there is no `2.15.0`, that means its fixes.
    pub fn is_named(&self, version: &Version, typed: &Version) -> bool {
        if self.known.iter().any(|known| known.is_named_by(typed)) {
            return version.is_named_by(typed);
        }
        version.shares_numbers(typed, typed.numbers().len().max(3))
            && typed.is_only_numbers()
            && version.compare(typed) == Some(Ordering::Greater)
    }

    fn position(&self, version: &Version) -> Option<usize> {
        let as_written = self
            .listed
            .iter()
            .position(|listed| listed.is_written_as(version));
        let is_equal = Some(Ordering::Equal);
        as_written.or_else(|| {
            self.listed
                .iter()
                .position(|listed| listed.compare(version) == is_equal)
        })
    }

    /// Whether `older` is at or before a listed version, and `newer` at or after that one.
    fn leads_through_list(&self, older: &Version, newer: &Version) -> bool {
        let is_before = Some(Ordering::Less);
        let first_after = self
            .listed
            .iter()
            .position(|listed| older.compare(listed) == is_before);
        let last_before = self
            .listed
            .iter()
            .rposition(|listed| listed.compare(newer) == is_before);
        match (
            self.position(older).or(first_after),
            self.position(newer).or(last_before),
        ) {
            (Some(start), Some(end)) => start <= end,
            _ => false,
        }
    }
}
