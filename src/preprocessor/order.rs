//! The order in which mdBook runs a book's preprocessors. It is the same in both series.

use std::collections::BTreeSet;

use super::book_toml::BookToml;
use crate::diagnostic::{Diagnostic, Result};
use crate::text::listed;

/// mdBook's preprocessor that follows `{{#include}}`.
pub const LINKS: &str = "links";
/// mdBook's preprocessor that renames `README.md` to `index.md`.
pub const INDEX: &str = "index";

/// When another preprocessor runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    BeforeUs,
    AfterUs,
    Never,
    /// It runs, but we cannot tell which table is ours: a script or a program is running us.
    Unknown,
}

/// A book's preprocessors, first to last.
pub struct RunOrder {
    names: Vec<String>,
    ours: Option<String>,
    constraints: Vec<Precedence>,
}

/// One item of a `before` or an `after`.
struct Precedence {
    first: String,
    then: String,
}

impl RunOrder {
    /// Fails, as mdBook does, if `before` and `after` go in a circle.
    pub fn of(mdbook: &BookToml) -> Result<Self> {
        let mut names: BTreeSet<&str> = mdbook.preprocessor.keys().map(String::as_str).collect();
        if mdbook.build.use_default_preprocessors {
            names.extend([LINKS, INDEX]);
        }
        let mut constraints = Vec::new();
        for (name, table) in &mdbook.preprocessor {
            constraints.extend(table.before.iter().map(|then| Precedence::new(name, then)));
            constraints.extend(table.after.iter().map(|first| Precedence::new(first, name)));
        }
        // mdBook only warns of a name that it does not know.
        constraints.retain(|each| names.contains(&*each.first) && names.contains(&*each.then));
        Ok(Self {
            names: sorted(names, &constraints)?,
            ours: mdbook.our_name().map(str::to_owned),
            constraints,
        })
    }

    /// When the preprocessor called `name` runs.
    pub fn turn_of(&self, name: &str) -> Turn {
        let ours = self.ours.as_ref().and_then(|ours| self.position(ours));
        match (self.position(name), ours) {
            (None, _) => Turn::Never,
            (Some(_), None) => Turn::Unknown,
            (Some(theirs), Some(ours)) if theirs < ours => Turn::BeforeUs,
            (Some(_), Some(_)) => Turn::AfterUs,
        }
    }

    /// Whether `before` and `after` put `first` ahead of `then`, at once or by way of others.
    pub fn requires(&self, first: &str, then: &str) -> bool {
        let mut behind = BTreeSet::from([first]);
        // The names are in order, so one pass meets each after all that lead to it.
        for name in &self.names {
            if self
                .constraints
                .iter()
                .any(|it| it.then == *name && behind.contains(&*it.first))
            {
                behind.insert(name);
            }
        }
        behind.contains(then)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|each| each == name)
    }
}

impl Precedence {
    fn new(first: &str, then: &str) -> Self {
        Self {
            first: first.to_owned(),
            then: then.to_owned(),
        }
    }
}

/// mdBook goes in rounds. Each runs, by name, all that wait for nothing when the round starts.
fn sorted(mut waiting: BTreeSet<&str>, constraints: &[Precedence]) -> Result<Vec<String>> {
    let mut order = Vec::new();
    while !waiting.is_empty() {
        let mut round = waiting.clone();
        for Precedence { first, then } in constraints {
            if waiting.contains(first.as_str()) {
                round.remove(then.as_str());
            }
        }
        if round.is_empty() {
            return Err(circle(&waiting));
        }
        waiting.retain(|name| !round.contains(name));
        order.extend(round.into_iter().map(str::to_owned));
    }
    Ok(order)
}

fn circle(stuck: &BTreeSet<&str>) -> Diagnostic {
    let names = listed(stuck.iter().map(|name| format!("`{name}`")), "and");
    Diagnostic::error(format!("mdBook cannot order the preprocessors {names}"))
        .help("their `before` and `after` in book.toml go in a circle; take one out")
}
