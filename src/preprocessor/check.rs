//! Finds everything that a build would reject, without mdBook and without rendering.

use std::path::{Path, PathBuf};

use mdbook_summary::SummaryItem;

use super::config::BOOK_TOML;
use super::includes::Expanded;
use super::plan::{Page, Plan};
use super::{Config, Finding, data, locate, pages};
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
    let settings = Config::read_settings(root)?;
    let config = match Config::new(root, &settings) {
        Ok(config) => config,
        Err(Report(diagnostics)) => {
            return Ok(Checked {
                diagnostics,
                chapters: 0,
            });
        }
    };
    if !config.is_installed {
        let problem = Diagnostic::error(format!(
            "`{}` has no `[preprocessor.kernel-support]`",
            config.shown(BOOK_TOML)
        ));
        return Err(problem.help("run `mdbook-kernel-support install`").into());
    }
    let chapters = read_chapters(&config, settings["build"]["create-missing"] != false)?;
    let mut pages: Vec<Page> = chapters
        .iter()
        .map(|(path, source)| Page::new(pages::slashed(path), Some(path), &source.text))
        .collect();
    let mut catalog = data::artifacts_of_book(&config)?;
    let mut errors = data::annotate(&config, &mut catalog).0;
    if !config.after_links {
        errors.extend(
            pages
                .iter()
                .filter_map(|page| locate::unseen_include(&config, page)),
        );
    }
    let plan = Plan::new(&config, &catalog, &mut pages);
    plan.render(&mut pages, None);
    errors.extend(locate::problems(&config, pages));

    let mut diagnostics = Vec::new();
    for finding in Finding::ALL {
        let ranked = [
            (&levels.deny, Some(Severity::Error)),
            (&levels.allow, None),
            (&config.deny, Some(Severity::Error)),
            (&config.allow, None),
        ];
        let severity = ranked
            .into_iter()
            .find(|(named, _)| named.contains(&finding))
            .map_or(Some(Severity::Note), |(_, severity)| severity);
        if let Some(severity) = severity {
            let reports = finding.report(
                &catalog.catalog,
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

/// Each chapter in `SUMMARY.md`, by its path in the source folder. mdBook may create missing ones, empty.
fn read_chapters(config: &Config, may_be_missing: bool) -> Result<Vec<(PathBuf, Expanded)>> {
    let folder = config.root.join(&config.src);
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
