//! The dtypes of one framework, numbered.

use rustc_hash::FxHashMap;

use super::dtype_set::DtypeSet;
use super::families::{self, Shelf};
use crate::artifact::{MAX_DTYPES, Name, dtype};
use crate::diagnostic::{Diagnostic, Result};
use crate::text::quoted_list;

/// The dtypes of one framework, over all its builds and versions, in display order.
#[derive(Debug, Default)]
pub struct Dtypes {
    names: Vec<Name>,
    indices: FxHashMap<Name, usize>,
    /// The dtypes by their container, with those that are in none first.
    pub shelves: Vec<Shelf>,
}

impl Dtypes {
    /// Numbers the dtypes in order of first appearance.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a Name>) -> Result<Self> {
        let mut dtypes = Self::default();
        for name in names {
            if !dtypes.indices.contains_key(name) {
                dtypes.indices.insert(name.clone(), dtypes.names.len());
                dtypes.names.push(name.clone());
            }
        }
        match dtypes.names.len() {
            0..=MAX_DTYPES => Ok(Self {
                shelves: families::shelves(&dtypes.names),
                ..dtypes
            }),
            count => Err(Diagnostic::error(format!(
                "together the artifacts have {count} dtypes, more than the limit of {MAX_DTYPES}"
            ))),
        }
    }

    /// The set of those `names` that the framework has.
    pub fn set<'a>(&self, names: impl IntoIterator<Item = &'a Name>) -> DtypeSet {
        names
            .into_iter()
            .filter_map(|name| self.indices.get(name))
            .map(|&index| DtypeSet::single(index))
            .collect()
    }

    /// The names of the dtypes in `set`, in display order.
    pub fn names(&self, set: DtypeSet) -> impl Iterator<Item = &Name> {
        set.indices().map(|index| &self.names[index])
    }

    /// Every name, in display order.
    pub fn all(&self) -> &[Name] {
        &self.names
    }

    /// The dtype that a person means by `typed`, which may be another spelling.
    pub fn resolve(&self, typed: &str) -> Result<&Name> {
        if let Some((name, _)) = self.indices.get_key_value(typed) {
            return Ok(name);
        }
        let mut meaning = dtype::normalize(typed);
        if self
            .names
            .iter()
            .all(|name| dtype::normalize(name) != meaning)
        {
            meaning = dtype::meaning_of_typed(typed);
        }
        let alike = self
            .names
            .iter()
            .filter(|name| dtype::normalize(name) == meaning);
        let mut widths: Vec<&Name> = self.names.iter().collect();
        widths.retain(|name| name.trim_end_matches(char::is_numeric) == meaning);
        match alike.collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] if !widths.is_empty() => {
                let problem = Diagnostic::error(format!("unknown dtype `{typed}`"));
                Err(problem.help(format!("give its width: {}", quoted_list(widths, "or"))))
            }
            [] => {
                let problem = Diagnostic::error(format!("unknown dtype `{typed}`"));
                Err(problem.suggest(&meaning, self.names.iter().map(Name::as_str)))
            }
            ref several => {
                let message = format!("`{typed}` could mean {}", quoted_list(several, "or"));
                Err(Diagnostic::error(message))
            }
        }
    }
}
