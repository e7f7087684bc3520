//! What `check` reports about the artifacts themselves. Each finding can be allowed or denied.

use crate::catalog::NameKey;
use crate::diagnostic::{Diagnostic, Result, Severity};

/// A kind of flaw in an artifact that does not keep a book from building.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    UnimplementedDtype,
    ForbiddenDtype,
    UnreachableKernel,
    UndocumentedOp,
    UndeclaredDtype,
}

impl Finding {
    /// Every finding, in the order that they are reported.
    pub const ALL: [Self; 5] = [
        Self::UnimplementedDtype,
        Self::ForbiddenDtype,
        Self::UnreachableKernel,
        Self::UndocumentedOp,
        Self::UndeclaredDtype,
    ];

    /// The name under which it is allowed or denied.
    pub fn name(self) -> &'static str {
        match self {
            Self::UnimplementedDtype => "unimplemented-dtype",
            Self::ForbiddenDtype => "forbidden-dtype",
            Self::UnreachableKernel => "unreachable-kernel",
            Self::UndocumentedOp => "undocumented-op",
            Self::UndeclaredDtype => "undeclared-dtype",
        }
    }

    /// The finding that a person means by `typed`.
    pub fn named(typed: &str) -> Result<Self> {
        let key = NameKey::new(typed);
        let found = Self::ALL
            .into_iter()
            .find(|finding| NameKey::new(finding.name()) == key);
        found.ok_or_else(|| {
            let problem = Diagnostic::error(format!("unknown finding `{typed}`"));
            problem.suggest(typed, Self::ALL.map(Self::name))
        })
    }

    /// How it is reported where it is neither allowed nor denied.
    pub fn default_severity(self) -> Severity {
        match self {
            // The others are facts about a framework. This is a slip of the artifact's author.
            Self::UndeclaredDtype => Severity::Error,
            _ => Severity::Note,
        }
    }
}
