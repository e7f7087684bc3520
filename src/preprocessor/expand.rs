//! Expands a whole book. Nothing in it changes until every directive has worked.

use mdbook_preprocessor::book::{BookItem, Chapter, SectionNumber};

use super::chapter::Page;
use super::output::{Output, PageWriter};
use super::plan::Plan;
use super::project::Project;
use super::{data, locate};
use crate::diagnostic::Report;
use crate::directive;
use crate::render::Format;

/// Replaces the directives in `items` with what `renderer` can show, and adds generated pages.
pub fn build(project: &Project, renderer: &str, items: &mut [BookItem]) -> Result<(), Report> {
    let mut chapters = Vec::new();
    collect(items, &mut chapters);
    let searched = chapters.iter().map(|each| Page::new(each, &project.order));
    // If a quick look says that the artifacts may be needed, they load during the search.
    let has_settings = data::has_settings_to_check(project);
    let may_need_artifacts = has_settings
        || chapters
            .iter()
            .any(|each| directive::may_have_any(&each.content));
    let (support, mut pages): (_, Vec<Page>) = rayon::join(
        || may_need_artifacts.then(|| data::artifacts_of_book(project)),
        || searched.collect(),
    );
    let support = support.filter(|_| has_settings || pages.iter().any(Page::has_directives));

    let mut problems = locate::unseen_includes(project, &pages);
    let mut outputs = Vec::new();
    match support {
        Some(Ok(mut support)) => {
            problems.extend(data::annotate(project, &mut support).0);
            let writer = PageWriter {
                project,
                plan: &Plan::new(project, &support, &mut pages),
                format: Some(format_for(renderer)),
            };
            outputs = writer.write(&mut pages);
            // It is many small allocations, and nobody need wait for them to be freed.
            rayon::spawn(move || drop(support));
        }
        Some(Err(report)) => problems.extend(report.0),
        None => {}
    }
    problems.extend(locate::problems(project, pages));
    Report(problems).into_result()?;
    apply(items, &mut outputs.into_iter());
    Ok(())
}

/// Other renderers lose raw HTML.
fn format_for(renderer: &str) -> Format {
    match renderer {
        "html" | "epub" => Format::Html,
        _ => Format::Markdown,
    }
}

/// Every chapter, each before its sub-chapters.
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
        let Some(output) = outputs.next() else {
            return;
        };
        if let Some(content) = output.content {
            chapter.content = content;
        }
        apply(&mut chapter.sub_items, outputs);
        adopt(
            chapter,
            output
                .generated
                .into_iter()
                .map(BookItem::Chapter)
                .collect(),
        );
    }
}

/// Adds generated pages after the sub-chapters that the author wrote.
fn adopt(parent: &mut Chapter, pages: Vec<BookItem>) {
    let written = parent.sub_items.iter();
    let written = written.filter(|item| matches!(item, BookItem::Chapter(_)));
    let positions = written.count() as u32 + 1..;
    for (page, position) in pages.into_iter().zip(positions) {
        let BookItem::Chapter(mut page) = page else {
            continue;
        };
        if let Some(number) = &parent.number {
            page.number = Some(SectionNumber::new([&number[..], &[position]].concat()));
        }
        page.parent_names = parent.parent_names.clone();
        page.parent_names.push(parent.name.clone());
        // The edit link then leads to the directive that made the page.
        page.source_path = parent.source_path.clone();
        let below = std::mem::take(&mut page.sub_items);
        adopt(&mut page, below);
        parent.sub_items.push(BookItem::Chapter(page));
    }
}
