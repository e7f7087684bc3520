//! Finds everything that a build would reject, without mdBook and without rendering.

use std::path::{Path, PathBuf};

use mdbook_summary::SummaryItem;

use super::book_toml::BOOK_TOML;
use super::findings::Finding;
use super::includes::Expanded;
use super::overrides::Override;
use super::plan::{Page, Plan};
use super::project::{Project, read_book_toml};
use super::{data, locate, paths};
use crate::diagnostic::{Diagnostic, Report, Result, Severity};
use crate::files;

/// Overrides of the book's own `allow` and `deny`.
pub struct Levels {
    pub allow: Vec<Finding>,
    pub deny: Vec<Finding>,
    /// Whether findings that only inform list every case.
    pub verbose: bool,
}

pub struct Checked {
    /// The findings, then the errors, so that those end up in view.
    pub diagnostics: Vec<Diagnostic>,
    pub chapters: usize,
}

/// Fails only if the book or its artifacts cannot be read at all.
pub fn check(root: &Path, levels: &Levels) -> Result<Checked, Report> {
    let document = read_book_toml(root)?;
    let project = match Project::from_toml(root, document, Override::from_environment()) {
        Ok(project) => project,
        Err(Report(diagnostics)) => {
            return Ok(Checked {
                diagnostics,
                chapters: 0,
            });
        }
    };
    if !project.is_installed() {
        let problem = Diagnostic::error(format!(
            "`{}` has no `[preprocessor.kernel-support]`",
            project.shown(BOOK_TOML)
        ));
        return Err(problem.help("run `mdbook-kernel-support install`").into());
    }
    let chapters = read_chapters(&project, project.mdbook.build.create_missing)?;
    let mut pages: Vec<Page> = chapters
        .iter()
        .map(|(path, source)| Page::new(paths::slashed(path), Some(path), &source.text))
        .collect();
    let mut catalog = data::artifacts_of_book(&project)?;
    let mut errors = data::annotate(&project, &mut catalog).0;
    if !project.is_after_links() {
        errors.extend(
            pages
                .iter()
                .filter_map(|page| locate::unseen_include(&project, page)),
        );
    }
    let plan = Plan::new(&project.config, &catalog, &mut pages);
    plan.render(&mut pages, None);
    errors.extend(locate::problems(&project, pages));

    let mut diagnostics = Vec::new();
    for finding in Finding::ALL {
        let ranked = [
            (&levels.deny, Some(Severity::Error)),
            (&levels.allow, None),
            (&named(&project.config.deny), Some(Severity::Error)),
            (&named(&project.config.allow), None),
        ];
        let severity = ranked
            .into_iter()
            .find(|(named, _)| named.contains(&finding))
            .map_or(Some(Severity::Note), |(_, severity)| severity);
        if let Some(severity) = severity {
            let reports = finding.report(
                &catalog,
                &plan.homes,
                severity,
                levels.verbose || severity == Severity::Error,
            );
            diagnostics.extend(reports.unwrap_or_else(|problem| {
                vec![Diagnostic::new(severity, &problem.message).code(finding.name())]
            }));
        }
    }
    diagnostics.sort_by_key(|finding| finding.severity == Severity::Error);
    diagnostics.extend(errors);
    Ok(Checked {
        diagnostics,
        chapters: chapters.len(),
    })
}

fn named(names: &[String]) -> Vec<Finding> {
    names.iter().flat_map(|name| Finding::named(name)).collect()
}

/// Each chapter in `SUMMARY.md`, by its path in the source folder. mdBook may create missing ones, empty.
fn read_chapters(project: &Project, may_be_missing: bool) -> Result<Vec<(PathBuf, Expanded)>> {
    let folder = project.source_folder();
    let path = folder.join("SUMMARY.md");
    let summary = mdbook_summary::parse_summary(&files::read(&path)?)
        .map_err(|error| Diagnostic::io("parse", &path, &format!("{error:#}")))?;
    let mut unread: Vec<&SummaryItem> = [
        &summary.prefix_chapters,
        &summary.numbered_chapters,
        &summary.suffix_chapters,
    ]
    .into_iter()
    .flatten()
    .rev()
    .collect();
    let mut chapters = Vec::new();
    while let Some(item) = unread.pop() {
        let SummaryItem::Link(link) = item else {
            continue;
        };
        unread.extend(link.nested_items.iter().rev());
        if let Some(location) = link
            .location
            .as_ref()
            .filter(|location| !may_be_missing || folder.join(location).exists())
        {
            let path = folder.join(location);
            chapters.push((location.clone(), Expanded::new(&path, files::read(&path)?)));
        }
    }
    Ok(chapters)
}
