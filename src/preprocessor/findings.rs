//! The consistency report: findings that only inform, unless they are denied.

use rayon::prelude::*;

use super::pages::Homes;
use crate::artifact::Op;
use crate::catalog::{Catalog, Framework, Release};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::lookup::audit;
use crate::text::counted;

/// How many cases are listed of a finding that only informs.
const EXAMPLES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    UnimplementedDtype,
    ForbiddenDtype,
    UnreachableKernel,
    UndocumentedOp,
}

impl Finding {
    pub const ALL: [Self; 4] = [
        Self::UnimplementedDtype,
        Self::ForbiddenDtype,
        Self::UnreachableKernel,
        Self::UndocumentedOp,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::UnimplementedDtype => "unimplemented-dtype",
            Self::ForbiddenDtype => "forbidden-dtype",
            Self::UnreachableKernel => "unreachable-kernel",
            Self::UndocumentedOp => "undocumented-op",
        }
    }

    /// What follows "3 ops".
    fn description(self) -> &'static str {
        match self {
            Self::UnimplementedDtype => "with allowed dtypes that no device implements",
            Self::ForbiddenDtype => "with kernels for dtypes that the definition forbids",
            Self::UnreachableKernel => "with kernels that can never match",
            Self::UndocumentedOp => "with no table in the book",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL
            .into_iter()
            .find(|finding| crate::text::same_loosely(finding.name(), name));
        found.ok_or_else(|| {
            Diagnostic::error(format!("unknown finding `{name}`"))
                .suggest(name, Self::ALL.map(Self::name))
        })
    }

    /// One summary for each build's newest release. With `in_full`, it lists every case.
    pub(super) fn report(
        self,
        catalog: &Catalog,
        homes: &Homes,
        severity: Severity,
        in_full: bool,
    ) -> Result<Vec<Diagnostic>> {
        let mut reports = Vec::new();
        for (framework, release) in catalog
            .frameworks
            .iter()
            .flat_map(|framework| framework.newest().map(move |release| (framework, release)))
        {
            let mut ids: Vec<_> = release.op_ids().collect();
            ids.sort_by_key(|id| (release.op(id, None).is_some_and(|op| op.internal), *id));
            let case = |id: &&crate::artifact::Name| {
                let details = release.op(id, None).map_or(Ok(None), |op| {
                    self.details(framework, release, id, op, homes)
                })?;
                Ok(details.map(|details| {
                    if details.is_empty() {
                        id.to_string()
                    } else {
                        format!("{id}: {}", details.join("; ").replace(".;", ";"))
                    }
                }))
            };
            let cases: Vec<String> = ids
                .par_iter()
                .map(case)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect();
            if cases.is_empty() {
                continue;
            }
            let shown = if in_full {
                cases.len()
            } else {
                cases.len().min(EXAMPLES)
            };
            let mut lines = cases[..shown].to_vec();
            lines.extend(
                (shown < cases.len())
                    .then(|| format!("and {} more; `--verbose` lists all", cases.len() - shown)),
            );
            let summary = format!(
                "{} has {} {}",
                release.source(),
                counted(cases.len(), "op"),
                self.description()
            );
            reports.push(
                Diagnostic::new(severity, summary)
                    .code(self.name())
                    .listing(lines),
            );
        }
        Ok(reports)
    }

    /// `None` if the finding does not apply to the op.
    fn details(
        self,
        framework: &Framework,
        release: &Release,
        id: &str,
        op: &Op,
        homes: &Homes,
    ) -> Result<Option<Vec<String>>> {
        let details = match self {
            Self::UndocumentedOp => {
                return Ok((!op.internal
                    && !homes.by_op.contains_key(&(framework.name.as_str(), id)))
                .then(Vec::new));
            }
            Self::UnimplementedDtype if op.internal => Vec::new(),
            Self::UnimplementedDtype => audit::unimplemented_dtypes(release, op)?,
            Self::ForbiddenDtype => audit::forbidden_dtypes(release, op),
            Self::UnreachableKernel => {
                let hidden = audit::hidden_kernels(release, op)?.into_iter();
                let hidden = hidden.map(|index| {
                    format!(
                        "kernels[{index}] ({}) is hidden by earlier ones",
                        op.kernels[index].device
                    )
                });
                op.unreachable.iter().cloned().chain(hidden).collect()
            }
        };
        Ok(Some(details).filter(|details| !details.is_empty()))
    }
}
