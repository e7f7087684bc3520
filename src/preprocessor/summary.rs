//! Reads a book's chapters from the disk, as mdBook would hand them to us.

use std::path::Path;

use mdbook_preprocessor::book::Chapter;
use mdbook_summary::{Link, SummaryItem, parse_summary};

use super::includes::Expanded;
use super::order::{LINKS, Turn};
use super::project::Project;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// Each chapter in `SUMMARY.md`, in order, less drafts and without sub-items.
pub fn read_chapters(project: &Project) -> Result<Vec<Chapter>> {
    let folder = project.source_folder();
    let path = folder.join("SUMMARY.md");
    // mdBook strips a byte order mark from chapters, but not from the summary.
    let summary = parse_summary(&files::read_verbatim(&path)?)
        .map_err(|error| Diagnostic::io("parse", &path, &format!("{error:#}")))?;
    let mut links = Vec::new();
    collect(&summary.prefix_chapters, &mut links);
    collect(&summary.numbered_chapters, &mut links);
    collect(&summary.suffix_chapters, &mut links);

    let mut chapters = Vec::new();
    for link in links {
        let Some(location) = &link.location else {
            continue;
        };
        // mdBook would create it, with only a title.
        if project.mdbook.build.create_missing && !folder.join(location).exists() {
            continue;
        }
        let content = read_chapter(project, location)?.text;
        chapters.push(Chapter::new(&link.name, content, location, Vec::new()));
    }
    Ok(chapters)
}

/// The chapter at `location` in the source folder, with its included files if we get to see those.
pub fn read_chapter(project: &Project, location: &Path) -> Result<Expanded> {
    let path = project.source_folder().join(location);
    let text = files::read(&path)?;
    Ok(match project.order.turn_of(LINKS) {
        Turn::BeforeUs | Turn::Unknown => Expanded::new(&path, text),
        Turn::AfterUs | Turn::Never => Expanded::verbatim(&path, text),
    })
}

fn collect<'s>(items: &'s [SummaryItem], links: &mut Vec<&'s Link>) {
    for item in items {
        if let SummaryItem::Link(link) = item {
            links.push(link);
            collect(&link.nested_items, links);
        }
    }
}
