//! Finds everything that a build would reject, without mdBook and without rendering.

use std::path::Path;

use super::book_toml::BOOK_TOML;
use super::chapter::Page;
use super::config::Config;
use super::findings::Finding;
use super::inspection::Inspection;
use super::output::PageWriter;
use super::overrides::Override;
use super::pages::Homes;
use super::plan::Plan;
use super::project::{Project, read_book_toml};
use super::{data, locate, summary};
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Report, Result, Severity};

/// Overrides of the book's own `allow` and `deny`.
pub struct Levels {
    pub allow: Vec<Finding>,
    pub deny: Vec<Finding>,
    /// Whether findings that only inform list every case.
    pub verbose: bool,
}

/// What a check found.
pub struct Checked {
    /// The findings, then the errors, so that those end up in view.
    pub diagnostics: Vec<Diagnostic>,
    pub chapters: usize,
}

impl Checked {
    fn before_any_chapter(report: Report) -> Self {
        Self {
            diagnostics: report.0,
            chapters: 0,
        }
    }
}

/// Checks the book in `root`. Fails only if it or its artifacts cannot be read at all.
pub fn check(root: &Path, levels: &Levels) -> Result<Checked, Report> {
    let document = read_book_toml(root)?;
    let project = match Project::from_toml(root, document, Override::from_environment()) {
        Ok(project) => project,
        Err(report) => return Ok(Checked::before_any_chapter(report)),
    };
    if !project.is_installed() {
        let book_toml = project.shown(BOOK_TOML);
        let message = format!("`{book_toml}` has no `[preprocessor.kernel-support]`");
        let problem = Diagnostic::error(message).help("run `mdbook-kernel-support install`");
        return Err(problem.into());
    }
    let chapters = summary::read_chapters(&project)?;
    let searched = chapters.iter().map(|each| Page::new(each, &project.order));
    let mut pages: Vec<Page> = searched.collect();

    // The steps of `expand::build`, in its order.
    let mut errors = locate::unseen_includes(&project, &pages);
    let mut support = match data::artifacts_of_book(&project) {
        Ok(support) => support,
        Err(report) => {
            errors.extend(report.0);
            errors.extend(locate::problems(&project, pages));
            return Err(Report(errors));
        }
    };
    errors.extend(data::annotate(&project, &mut support).0);
    let plan = Plan::new(&project, &support, &mut pages);
    let writer = PageWriter {
        project: &project,
        plan: &plan,
        format: None,
    };
    writer.write(&mut pages);
    errors.extend(locate::problems(&project, pages));

    let mut diagnostics = findings(&support.catalog, &plan.homes, &project.config, levels);
    diagnostics.extend(errors);
    Ok(Checked {
        diagnostics,
        chapters: chapters.len(),
    })
}

/// The reports of every finding that is not allowed, errors last.
fn findings(catalog: &Catalog, homes: &Homes, config: &Config, levels: &Levels) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for finding in Finding::ALL {
        let Some(severity) = severity(finding, config, levels) else {
            continue;
        };
        let inspection = Inspection {
            finding,
            severity,
            in_full: levels.verbose || severity == Severity::Error,
            homes,
        };
        match inspection.reports(catalog) {
            Ok(reports) => diagnostics.extend(reports),
            Err(problem) => {
                diagnostics.push(Diagnostic::new(severity, &problem.message).code(finding.name()));
            }
        }
    }
    diagnostics.sort_by_key(|each| each.severity == Severity::Error);
    diagnostics
}

/// `None` if the finding is allowed. Flags beat the book, and within each, `deny` beats `allow`.
fn severity(finding: Finding, config: &Config, levels: &Levels) -> Option<Severity> {
    if levels.deny.contains(&finding) {
        Some(Severity::Error)
    } else if levels.allow.contains(&finding) {
        None
    } else if config.deny.contains(&finding) {
        Some(Severity::Error)
    } else if config.allow.contains(&finding) {
        None
    } else {
        Some(finding.default_severity())
    }
}
