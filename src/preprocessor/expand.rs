//! Expands a whole book. Nothing in it changes until every directive has worked.

use mdbook_preprocessor::book::{BookItem, Chapter, SectionNumber};

use super::plan::{Output, Page, Plan};
use super::project::Project;
use super::{data, locate, paths};
use crate::diagnostic::Report;
use crate::render::Format;

pub fn build(project: &Project, renderer: &str, items: &mut [BookItem]) -> Result<(), Report> {
    let mut chapters = Vec::new();
    collect(items, &mut chapters);
    // Looking for the first directive is quick, and the rest can be found while the artifacts load.
    let needs_artifacts = chapters
        .iter()
        .any(|chapter| page(chapter).has_directives());
    let (catalog, mut pages) = rayon::join(
        || needs_artifacts.then(|| data::artifacts_of_book(project)),
        || chapters.iter().copied().map(page).collect::<Vec<_>>(),
    );
    let mut report = Report::default();
    if !project.is_after_links() {
        report.0.extend(
            pages
                .iter()
                .filter(|page| page.content.contains("include"))
                .filter_map(|page| locate::unseen_include(project, page)),
        );
    }

    let mut outputs = Vec::new();
    match catalog {
        Some(Ok(mut catalog)) => {
            report.0.extend(data::annotate(project, &mut catalog).0);
            let format = if matches!(renderer, "html" | "epub") {
                Format::Html
            } else {
                Format::Markdown
            };
            outputs =
                Plan::new(&project.config, &catalog, &mut pages).render(&mut pages, Some(format));
            // It is many small allocations, and nobody need wait for them to be freed.
            rayon::spawn(move || drop(catalog));
        }
        Some(Err(Report(problems))) => report.0.extend(problems),
        None => {}
    }
    report.0.extend(locate::problems(project, pages));
    report.into_result()?;
    apply(items, &mut outputs.into_iter());
    Ok(())
}

fn page(chapter: &Chapter) -> Page<'_> {
    Page::new(
        chapter
            .path
            .as_deref()
            .map_or_else(String::new, paths::slashed),
        chapter.source_path.as_deref(),
        &chapter.content,
    )
}

fn collect<'b>(items: &'b [BookItem], chapters: &mut Vec<&'b Chapter>) {
    for item in items {
        if let BookItem::Chapter(chapter) = item {
            chapters.push(chapter);
            collect(&chapter.sub_items, chapters);
        }
    }
}

/// Hands out the outputs in the order of [`collect`].
fn apply(items: &mut [BookItem], outputs: &mut impl Iterator<Item = Output>) {
    for item in items {
        let BookItem::Chapter(chapter) = item else {
            continue;
        };
        let Some(Output { content, generated }) = outputs.next() else {
            return;
        };
        chapter.content = content.unwrap_or_else(|| std::mem::take(&mut chapter.content));
        apply(&mut chapter.sub_items, outputs);
        let written = chapter
            .sub_items
            .iter()
            .filter(|item| matches!(item, BookItem::Chapter(_)))
            .count() as u32;
        for (page, position) in generated.into_iter().zip(written + 1..) {
            chapter.sub_items.push(BookItem::Chapter(Chapter {
                number: chapter
                    .number
                    .as_ref()
                    .map(|parent| SectionNumber::new([&parent[..], &[position]].concat())),
                parent_names: [
                    &chapter.parent_names[..],
                    std::slice::from_ref(&chapter.name),
                ]
                .concat(),
                // The edit link then leads to the directive that made the page.
                source_path: chapter.source_path.clone(),
                ..page
            }));
        }
    }
}
