//! Carries out a plan: the new text of each chapter, and the pages generated below it.

use mdbook_preprocessor::book::{BookItem, Chapter};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::chapter::Page;
use super::pages::{DirectiveId, fnv1a};
use super::paths;
use super::plan::{NewPage, Plan, Planned};
use super::project::Project;
use crate::artifact::Name;
use crate::diagnostic::Result;
use crate::directive::{self, Markup, Placement};
use crate::render::{self, Assets, Document, Format, Links};
use crate::text::loggable;
use crate::word::Flaw;

/// What becomes of one chapter.
pub struct Output {
    /// `None` if it stays as it is.
    pub content: Option<String>,
    pub generated: Vec<Chapter>,
}

/// Makes the outputs of a plan.
pub struct PageWriter<'p, 'a> {
    pub project: &'p Project,
    pub plan: &'p Plan<'a>,
    /// With none, every document is still made, for its problems, but none is written.
    pub format: Option<Format>,
}

impl<'a> PageWriter<'_, 'a> {
    /// An output for each page. Problems go to the pages' flaws.
    pub fn write(&self, pages: &mut [Page]) -> Vec<Output> {
        let pages = pages.par_iter_mut().enumerate();
        pages.map(|(index, page)| self.page(index, page)).collect()
    }

    fn page(&self, page_index: usize, page: &mut Page) -> Output {
        let mut assets = Assets::of_page(fnv1a(&page.path));
        let mut replacements = Vec::new();
        let mut generated = Vec::new();
        for (index, planned) in self.plan.by_page[page_index].iter().enumerate() {
            let id = DirectiveId {
                page: page_index,
                directive: index,
            };
            let directive = &planned.directive;
            let (text, pages) = if planned.generates.is_empty() {
                (
                    self.replacement(planned, id, &page.path, &mut assets),
                    Ok(Vec::new()),
                )
            } else {
                // A long overview is written by one thread, so the others get on with its pages.
                rayon::join(
                    || self.replacement(planned, id, &page.path, &mut assets),
                    || self.generated_pages(planned),
                )
            };
            let outcome = text.and_then(|text| {
                generated.extend(pages?);
                Ok(text)
            });
            match outcome {
                Ok(text) => replacements.push((&directive.span, &directive.placement, text)),
                Err(problem) => page.flaws.push(Flaw {
                    span: directive.span.clone(),
                    problem,
                }),
            }
        }
        let markup = match self.format {
            Some(Format::Html) => Markup::Html,
            _ => Markup::Markdown,
        };
        let dialect = self.project.dialect();
        let is_changed = !replacements.is_empty();
        let content =
            is_changed.then(|| directive::splice(page.content, dialect, markup, replacements));
        Output { content, generated }
    }

    /// The text that takes a directive's place on the page at `path`.
    fn replacement(
        &self,
        planned: &Planned<'a>,
        id: DirectiveId,
        path: &str,
        assets: &mut Assets,
    ) -> Result<String> {
        let selection = &planned.selection;
        if planned.directive.placement == Placement::Inline {
            return Ok(render::inert(&selection.summary_line()?));
        }
        let mut documents = self.with_links(planned, path, |links| selection.documents(links))?;
        for (document, op) in documents.iter_mut().zip(&selection.ids) {
            document.anchor = self.plan.homes.anchor(planned.key(op), id);
        }
        Ok(self.text(&documents, assets))
    }

    fn generated_pages(&self, planned: &Planned<'a>) -> Result<Vec<Chapter>> {
        let pages = planned.generates.par_iter();
        let pages = pages.map(|page| Ok((page.op, self.generated(planned, page)?)));
        let pages: Vec<(&Name, Chapter)> = pages.collect::<Result<_>>()?;
        if planned.group_paths.is_empty() {
            return Ok(pages.into_iter().map(|(_, page)| page).collect());
        }
        let mut pages: FxHashMap<&Name, Chapter> = pages.into_iter().collect();
        let mut chapters = Vec::new();
        for (group, path) in planned.selection.groups.iter().zip(&planned.group_paths) {
            let selection = &planned.selection;
            let overview =
                self.with_links(planned, path, |it| selection.overview(&group.ids, it))?;
            let mut chapter = self.chapter(group.title, overview, path);
            let members = group.ids.iter().filter_map(|id| pages.remove(id));
            chapter.sub_items = members.map(BookItem::Chapter).collect();
            chapters.push(chapter);
        }
        Ok(chapters)
    }

    fn generated(&self, planned: &Planned<'a>, page: &NewPage<'a>) -> Result<Chapter> {
        let NewPage { op, path } = page;
        let document = self.with_links(planned, path, |links| planned.selection.page(op, links))?;
        Ok(self.chapter(op, document, path))
    }

    fn chapter(&self, title: &str, document: Document, path: &str) -> Chapter {
        let body = self.text(&[document], &mut Assets::of_page(fnv1a(path)));
        let content = format!("# {}\n\n{body}\n", render::inert(title));
        Chapter::new(&loggable(title), content, path, Vec::new())
    }

    /// Calls `make` with the links that work from the page at `path`.
    fn with_links<T>(&self, planned: &Planned, path: &str, make: impl FnOnce(&Links) -> T) -> T {
        make(&Links {
            op: &|op: &str| self.plan.homes.href(planned.key(op), path),
            root: &paths::to_root(path),
            source: self.project.config.source_url.as_deref(),
        })
    }

    fn text(&self, documents: &[Document], assets: &mut Assets) -> String {
        match self.format {
            Some(format) => format.write_all(documents, assets),
            None => String::new(),
        }
    }
}
