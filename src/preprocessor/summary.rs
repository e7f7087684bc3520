//! Reads a book's chapters from the disk, as mdBook would hand them to us.

use std::path::Path;

use mdbook_preprocessor::book::Chapter;
use mdbook_summary::{Link, SummaryItem, parse_summary};

use super::includes::Expanded;
use super::project::Project;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// Each chapter in `SUMMARY.md`, in order and without sub-items.
pub fn read_chapters(project: &Project) -> Result<Vec<Chapter>> {
    let path = project.source_folder().join("SUMMARY.md");
    let summary = parse_summary(&files::read(&path)?)
        .map_err(|error| Diagnostic::io("parse", &path, &format!("{error:#}")))?;
    let mut links = Vec::new();
    collect(&summary.prefix_chapters, &mut links);
    collect(&summary.numbered_chapters, &mut links);
    collect(&summary.suffix_chapters, &mut links);

    let mut chapters = Vec::new();
    for link in links {
        // A draft has no location.
        if let Some(location) = &link.location
            && let Some(content) = read_content(project, location)?
        {
            chapters.push(Chapter::new(&link.name, content, location, Vec::new()));
        }
    }
    Ok(chapters)
}

fn collect<'s>(items: &'s [SummaryItem], links: &mut Vec<&'s Link>) {
    for item in items {
        if let SummaryItem::Link(link) = item {
            links.push(link);
            collect(&link.nested_items, links);
        }
    }
}

/// `None` for a missing chapter that mdBook would create, with only a title.
fn read_content(project: &Project, location: &Path) -> Result<Option<String>> {
    let path = project.source_folder().join(location);
    if project.mdbook.build.create_missing && !path.exists() {
        return Ok(None);
    }
    Ok(Some(Expanded::new(&path, files::read(&path)?).text))
}
