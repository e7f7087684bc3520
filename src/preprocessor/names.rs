//! The ops and functions that a name or a glob in a directive stands for.

use crate::artifact::Name;
use crate::catalog::{Catalog, NameGlob, NameKey, Scope};
use crate::diagnostic::{Diagnostic, Result};
use crate::directive::{Request, View};
use crate::matrix::Sheet;
use crate::text::listed;

/// Finds the names of one request.
pub struct NameFinder<'r, 'a> {
    pub catalog: &'a Catalog,
    pub scope: &'r Scope<'a>,
    pub request: &'r Request,
    /// Those of the request, resolved.
    pub categories: Vec<&'a Name>,
}

impl<'a> NameFinder<'_, 'a> {
    /// The ids that `typed` stands for. Never empty.
    pub fn find(&self, typed: &str) -> Result<Vec<&'a Name>> {
        if NameGlob::is_one(typed, self.scope) {
            return self.find_by_glob(typed);
        }
        let id = self.scope.resolve(typed);
        let id = id.map_err(|problem| self.point_to_other_frameworks(problem, typed))?;
        self.scope.require_opset(id)?;
        if !self.is_in_categories(id) {
            let message = format!("`{id}` is not in {}", listed(&self.categories, "or"));
            return Err(Diagnostic::error(message).help("leave `category` out"));
        }
        Ok(vec![id])
    }

    fn is_in_categories(&self, id: &str) -> bool {
        self.categories.is_empty()
            || self.scope.category(id).is_some_and(|own| {
                self.categories
                    .iter()
                    .any(|it| NameKey::new(it) == NameKey::new(own))
            })
    }

    fn point_to_other_frameworks(&self, mut problem: Diagnostic, typed: &str) -> Diagnostic {
        for other in &self.catalog.frameworks {
            let name = &other.name;
            if *name != self.scope.framework.name && Scope::new(other).find(typed).is_some() {
                problem = problem.help(format!("{name} has it: add `framework=\"{name}\"`"));
            }
        }
        problem
    }

    fn find_by_glob(&self, typed: &str) -> Result<Vec<&'a Name>> {
        let glob = NameGlob::new(typed, self.scope)?;
        let mut ids = if self.request.internal {
            glob.ops()
        } else {
            glob.public_ops()
        };
        // Release notes must not pass over a function's loss.
        if ids.is_empty() || self.request.view == Some(View::Changes) {
            ids.extend(glob.functions());
        }
        if ids.is_empty() && glob.ops().is_empty() {
            return Err(glob.matches_nothing());
        } else if ids.is_empty() {
            let problem = Diagnostic::error(format!("`{typed}` matches only internal ops"));
            return Err(problem.help("add `internal=true`"));
        }
        ids.retain(|id| self.is_in_categories(id));
        if ids.is_empty() {
            let message = format!(
                "`{typed}` matches no op of {}",
                listed(&self.categories, "or")
            );
            return Err(Diagnostic::error(message));
        }
        // Changes are listed for every param, and not just for the main one.
        if self.request.view != Some(View::Changes) {
            ids.retain(|id| Sheet::is_possible(self.scope, id));
        }
        if ids.is_empty() {
            return Err(Diagnostic::error(
                "none of these ops takes the dtypes asked for",
            ));
        }
        // Ops of the default namespace come first.
        ids.sort_by_cached_key(|id| (id.contains("::"), id.to_lowercase(), *id));
        ids.dedup();
        Ok(ids)
    }
}
