//! Globs on the names of ops and functions.

use globset::{Glob, GlobMatcher};

use super::scope::Scope;
use crate::artifact::Name;
use crate::diagnostic::{Diagnostic, Result};

/// A name with one of these may be a glob.
pub const GLOB_SIGNS: [char; 4] = ['*', '?', '[', '{'];

/// A glob, and the scope in which it is matched.
pub struct NameGlob<'s, 'a> {
    matcher: GlobMatcher,
    scope: &'s Scope<'a>,
}

impl<'s, 'a> NameGlob<'s, 'a> {
    /// Whether `typed` has a glob's signs, and is not an op's name for all that.
    pub fn is_one(typed: &str, scope: &Scope) -> bool {
        typed.contains(GLOB_SIGNS) && scope.find(typed).is_none()
    }

    /// Fails if `typed` is not a valid glob.
    pub fn new(typed: &str, scope: &'s Scope<'a>) -> Result<Self> {
        let glob = Glob::new(typed).map_err(|error| {
            Diagnostic::error(format!("`{typed}` is not a valid glob: {}", error.kind()))
        })?;
        let matcher = glob.compile_matcher();
        Ok(Self { matcher, scope })
    }

    /// The ops that match, in no order and with repeats.
    pub fn ops(&self) -> Vec<&'a Name> {
        let mut ids = Vec::new();
        for release in self.scope.releases() {
            let matching = release
                .op_ids()
                .filter(|id| self.matcher.is_match(id.as_str()));
            ids.extend(matching.filter(|id| release.op(id, self.scope.opset).is_some()));
        }
        ids
    }

    /// Those of them that are not internal.
    pub fn public_ops(&self) -> Vec<&'a Name> {
        let mut ids = self.ops();
        ids.retain(|id| self.scope.ops(id).any(|op| !op.internal));
        ids
    }

    /// The functions that match, in no order and with repeats.
    pub fn functions(&self) -> Vec<&'a Name> {
        let all = self.scope.releases().flat_map(|it| it.function_names());
        all.filter(|name| self.matcher.is_match(name.as_str()))
            .collect()
    }

    /// The error for when it matches nothing.
    pub fn matches_nothing(&self) -> Diagnostic {
        let (typed, framework) = (self.matcher.glob(), &self.scope.framework.name);
        let problem = Diagnostic::error(format!("`{typed}` matches no op of {framework}"));
        problem.help("globs are case-sensitive")
    }
}
