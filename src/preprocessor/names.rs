//! The ops and functions that a name or a glob in a directive stands for.

use globset::{Glob, GlobMatcher};

use crate::artifact::Name;
use crate::catalog::{Catalog, Scope};
use crate::diagnostic::{Diagnostic, Result};
use crate::directive::{Request, View};
use crate::matrix::Summary;
use crate::text::listed;

/// A name with one of these may be a glob.
pub const GLOB_SIGNS: [char; 4] = ['*', '?', '[', '{'];

/// Finds the names of one request.
pub struct NameFinder<'r, 'a> {
    pub catalog: &'a Catalog,
    pub scope: &'r Scope<'a>,
    pub request: &'r Request,
    /// Those of the request, resolved.
    pub categories: Vec<&'a Name>,
}

impl<'a> NameFinder<'_, 'a> {
    /// Whether `typed` has a glob's signs, and is not an op's name for all that.
    pub fn is_glob(&self, typed: &str) -> bool {
        typed.contains(GLOB_SIGNS) && self.scope.find(typed).is_none()
    }

    /// The ids that `typed` stands for. Never empty.
    pub fn find(&self, typed: &str) -> Result<Vec<&'a Name>> {
        if self.is_glob(typed) {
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
            || self
                .scope
                .category(id)
                .is_some_and(|own| self.categories.contains(&own))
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
        let glob = Glob::new(typed).map_err(|error| {
            Diagnostic::error(format!("`{typed}` is not a valid glob: {}", error.kind()))
        })?;
        let glob = glob.compile_matcher();
        let mut ids = self.matching_ops(&glob);
        let matches_any_op = !ids.is_empty();
        ids.retain(|id| self.request.internal || self.scope.ops(id).any(|op| !op.internal));
        // Release notes must not pass over a function's loss.
        if ids.is_empty() || self.request.view == Some(View::Changes) {
            let functions = self
                .scope
                .releases()
                .flat_map(|release| release.function_names());
            ids.extend(functions.filter(|name| glob.is_match(name.as_str())));
        }
        if ids.is_empty() {
            return Err(self.matches_nothing(typed, matches_any_op));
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
            ids.retain(|id| Summary::is_possible(self.scope, id));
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

    fn matching_ops(&self, glob: &GlobMatcher) -> Vec<&'a Name> {
        let mut ids = Vec::new();
        for release in self.scope.releases() {
            let matching = release.op_ids().filter(|id| glob.is_match(id.as_str()));
            ids.extend(matching.filter(|id| release.op(id, self.scope.opset).is_some()));
        }
        ids
    }

    fn matches_nothing(&self, typed: &str, matches_internal_ops: bool) -> Diagnostic {
        if matches_internal_ops {
            let problem = Diagnostic::error(format!("`{typed}` matches only internal ops"));
            return problem.help("add `internal=true`");
        }
        let framework = &self.scope.framework.name;
        let problem = Diagnostic::error(format!("`{typed}` matches no op of {framework}"));
        problem.help("globs are case-sensitive")
    }
}
