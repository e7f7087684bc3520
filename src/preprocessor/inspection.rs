//! Looks through the artifacts for one finding.

use std::path::Path;

use rayon::prelude::*;

use super::findings::Finding;
use super::pages::Homes;
use crate::artifact::{Name, Op};
use crate::catalog::{Catalog, Release};
use crate::diagnostic::{Diagnostic, Result, Severity, SourceFile};
use crate::files;
use crate::lookup::audit;
use crate::text::counted;

/// How many cases are listed of a finding that only informs.
const EXAMPLES: usize = 3;

/// Looks for one finding.
pub(super) struct Inspection<'a> {
    pub finding: Finding,
    pub severity: Severity,
    /// Whether a summary lists every case.
    pub in_full: bool,
    pub homes: &'a Homes<'a>,
}

impl Inspection<'_> {
    /// The reports on every framework.
    pub fn reports(&self, catalog: &Catalog) -> Result<Vec<Diagnostic>> {
        let mut reports = Vec::new();
        for framework in &catalog.frameworks {
            let what = match self.finding {
                Finding::UnimplementedDtype => "with allowed dtypes that no device implements",
                Finding::ForbiddenDtype => "with kernels for dtypes that the definition forbids",
                Finding::UnreachableKernel => "with kernels that can never match",
                Finding::UndocumentedOp => "with no table in the book",
                Finding::UndeclaredDtype => {
                    for release in framework.releases() {
                        reports.extend(undeclared_dtypes(release)?);
                    }
                    continue;
                }
            };
            for release in framework.newest() {
                reports.extend(self.summary(&framework.name, release, what)?);
            }
        }
        let code = self.finding.name();
        Ok(reports
            .into_iter()
            .map(|report| report.with_severity(self.severity).code(code))
            .collect())
    }

    /// "Acme 1 has 3 ops with …", if it has any. Public ops come first.
    fn summary(
        &self,
        framework: &str,
        release: &Release,
        what: &str,
    ) -> Result<Option<Diagnostic>> {
        let ids = release.op_ids();
        let mut ops: Vec<(&Name, &Op)> = ids
            .filter_map(|id| Some((id, release.op(id, None)?)))
            .collect();
        ops.sort_by_key(|&(id, op)| (op.internal, id));
        let cases = ops
            .par_iter()
            .map(|&(id, op)| self.case(framework, release, id, op));
        let mut cases: Vec<String> = cases.filter_map(Result::transpose).collect::<Result<_>>()?;
        let count = cases.len();
        if !self.in_full && count > EXAMPLES {
            cases.truncate(EXAMPLES);
            cases.push(format!(
                "and {} more; `--verbose` lists all",
                count - EXAMPLES
            ));
        }
        let summary = format!("{} has {} {what}", release.source(), counted(count, "op"));
        Ok((count > 0).then(|| Diagnostic::error(summary).listing(cases)))
    }

    /// The op's line in the summary, if the finding applies to it.
    fn case(
        &self,
        framework: &str,
        release: &Release,
        id: &Name,
        op: &Op,
    ) -> Result<Option<String>> {
        let details = match self.finding {
            Finding::UndocumentedOp if !op.internal && !self.homes.has(framework, id) => {
                return Ok(Some(id.to_string()));
            }
            Finding::UnimplementedDtype if !op.internal => {
                audit::unimplemented_dtypes(release, op)?
            }
            Finding::ForbiddenDtype => audit::forbidden_dtypes(release, op),
            Finding::UnreachableKernel => unreachable_kernels(release, op)?,
            _ => Vec::new(),
        };
        // Those from the artifact are sentences.
        let details = details.join("; ").replace(".;", ";");
        Ok((!details.is_empty()).then(|| format!("{id}: {details}")))
    }
}

fn unreachable_kernels(release: &Release, op: &Op) -> Result<Vec<String>> {
    let mut details = op.unreachable.clone();
    for index in audit::hidden_kernels(release, op)? {
        let device = &op.kernels[index].device;
        details.push(format!(
            "kernels[{index}] ({device}) is hidden by earlier ones"
        ));
    }
    Ok(details)
}

/// Each misspelt dtype in a function, at its place in the file.
fn undeclared_dtypes(release: &Release) -> Result<Vec<Diagnostic>> {
    let violations = release
        .artifact
        .undeclared_dtypes(|name| release.knows_dtype(name));
    if violations.is_empty() {
        return Ok(Vec::new());
    }
    let file = SourceFile {
        path: &release.path,
        text: &files::read(Path::new(&release.path))?,
    };
    Ok(violations
        .into_iter()
        .map(|violation| violation.located(file))
        .collect())
}
