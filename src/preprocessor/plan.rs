//! Resolves a book's directives, gives each op its page, and makes each page's output.

use std::path::Path;

use mdbook_preprocessor::book::Chapter;
use rayon::prelude::*;

use super::pages::{self, Homes};
use super::{Config, Selection};
use crate::artifact::Name;
use crate::catalog::Catalog;
use crate::diagnostic::Result;
use crate::directive::{self, Directive, Markup, Placement, View};
use crate::render::{self, Assets, Document, Format, Links};
use crate::word::Flaw;

/// A chapter as it reaches us, and the directives in it.
pub struct Page<'b> {
    pub path: String,
    /// The file that it came from, within the source folder.
    pub source: Option<&'b Path>,
    pub content: &'b str,
    directives: Vec<Directive>,
    pub flaws: Vec<Flaw>,
}

/// The directives of a book, resolved, and the page that each op has.
pub struct Plan<'a> {
    config: &'a Config,
    /// For each page, each directive that resolved.
    selections: Vec<Vec<Planned<'a>>>,
    pub homes: Homes<'a>,
}

struct Planned<'a> {
    directive: Directive,
    selection: Selection<'a>,
    /// The ops that it generates pages for, and their paths.
    generates: Vec<(&'a Name, String)>,
}

/// What becomes of one page.
#[derive(Default)]
pub struct Output {
    pub content: Option<String>,
    pub generated: Vec<Chapter>,
}

impl<'b> Page<'b> {
    pub fn new(path: String, source: Option<&'b Path>, content: &'b str) -> Self {
        let mut page = Self {
            path,
            source,
            content,
            directives: Vec::new(),
            flaws: Vec::new(),
        };
        for found in directive::find(content) {
            found.map_or_else(
                |flaw| page.flaws.push(flaw),
                |directive| page.directives.push(directive),
            );
        }
        page
    }

    pub fn has_directives(&self) -> bool {
        !self.directives.is_empty()
    }
}

impl<'a> Plan<'a> {
    pub fn new(config: &'a Config, catalog: &'a Catalog, pages: &mut [Page]) -> Self {
        let resolve = |page: &mut Page| {
            let planned =
                std::mem::take(&mut page.directives)
                    .into_iter()
                    .filter_map(|directive| {
                        let selection =
                            Selection::new(catalog, &directive.request, &config.devices)
                                .map_err(|flaws| page.flaws.extend(flaws))
                                .ok()?;
                        Some(Planned {
                            directive,
                            selection,
                            generates: Vec::new(),
                        })
                    });
            planned.collect()
        };
        let mut plan = Self {
            config,
            selections: pages.par_iter_mut().with_min_len(64).map(resolve).collect(),
            homes: Homes::default(),
        };
        plan.claim_homes(pages);
        if plan
            .selections
            .iter()
            .flatten()
            .any(|planned| planned.selection.view == View::Pages)
        {
            pages.iter().for_each(|page| plan.homes.reserve(&page.path));
        }
        for (page, selections) in pages.iter().zip(&mut plan.selections) {
            for Planned {
                selection,
                generates,
                ..
            } in selections
                .iter_mut()
                .filter(|planned| planned.selection.view == View::Pages)
            {
                let framework = selection.scope.framework.name.as_str();
                generates.extend(
                    selection.ids.iter().filter_map(|&id| {
                        Some((id, plan.homes.generate(framework, id, &page.path)?))
                    }),
                );
            }
        }
        plan
    }

    /// Of several tables of one op, its own is the one on a page named after it, else the fullest, else the one with least company.
    fn claim_homes(&mut self, pages: &[Page]) {
        let mut candidates = Vec::new();
        for (at, (page, selections)) in pages.iter().zip(&self.selections).enumerate() {
            let stem = Path::new(&page.path)
                .file_stem()
                .and_then(|stem| stem.to_str())
                .unwrap_or_default();
            for (
                index,
                Planned {
                    directive,
                    selection,
                    ..
                },
            ) in selections.iter().enumerate()
            {
                let request = &directive.request;
                if selection.view == View::Table
                    && directive.placement != Placement::Inline
                    && !request.example
                {
                    let narrowed = request.version.is_some()
                        || request.opset.is_some()
                        || request.dtypes.is_some()
                        || request.devices.is_some();
                    let rank = |id: &Name| {
                        (
                            !crate::text::same_loosely(stem, id),
                            narrowed,
                            selections.len() + selection.ids.len(),
                        )
                    };
                    candidates.extend(selection.ids.iter().map(|&id| {
                        (
                            rank(id),
                            (at, index),
                            (selection.scope.framework.name.as_str(), id.as_str()),
                        )
                    }));
                }
            }
        }
        candidates.sort_by_key(|&(rank, place, _)| (rank, place));
        candidates
            .into_iter()
            .for_each(|(_, place, op)| self.homes.claim(op, &pages[place.0].path, place));
    }

    /// Makes every document, and writes it unless there is no `format`. Problems go to the pages' flaws.
    pub fn render(&self, pages: &mut [Page], format: Option<Format>) -> Vec<Output> {
        pages
            .par_iter_mut()
            .zip(&self.selections)
            .enumerate()
            .map(|(at, (page, selections))| self.render_page(at, page, selections, format))
            .collect()
    }

    fn render_page(
        &self,
        at: usize,
        page: &mut Page,
        selections: &[Planned<'a>],
        format: Option<Format>,
    ) -> Output {
        let mut assets = Assets::default();
        let (mut replacements, mut generated) = (Vec::new(), Vec::new());
        for (index, planned) in selections.iter().enumerate() {
            let Directive {
                span, placement, ..
            } = &planned.directive;
            let text = match placement {
                Placement::Inline => planned
                    .selection
                    .summary_line()
                    .map(|line| render::inert(&line)),
                Placement::Block(_) => self
                    .documents(&planned.selection, &page.path, (at, index))
                    .map(|documents| write(&documents, format, &mut assets)),
            };
            let pages = || {
                planned
                    .generates
                    .par_iter()
                    .map(|(id, path)| self.generated_page(&planned.selection, id, path, format))
                    .collect::<Result<Vec<_>>>()
            };
            match text.and_then(|text| Ok((text, pages()?))) {
                Ok((text, pages)) => {
                    replacements.push((span, placement, text));
                    generated.extend(pages);
                }
                Err(problem) => page.flaws.push(Flaw {
                    span: span.clone(),
                    problem,
                }),
            }
        }
        let markup = match format {
            Some(Format::Html) => Markup::Html,
            _ => Markup::Markdown,
        };
        let content = (!replacements.is_empty())
            .then(|| directive::splice(page.content, self.config.dialect, markup, replacements));
        Output { content, generated }
    }

    fn documents(
        &self,
        selection: &Selection<'a>,
        path: &str,
        place: (usize, usize),
    ) -> Result<Vec<Document<'a>>> {
        let mut documents = self.with_links(selection, path, |links| selection.documents(links))?;
        for (document, id) in documents.iter_mut().zip(&selection.ids) {
            let home = self
                .homes
                .by_op
                .get(&(selection.scope.framework.name.as_str(), id.as_str()));
            document.anchor = home
                .and_then(|home| home.anchor.as_ref())
                .filter(|(_, own)| *own == place)
                .map(|(id, _)| id.clone());
        }
        Ok(documents)
    }

    fn generated_page(
        &self,
        selection: &Selection<'a>,
        id: &'a Name,
        path: &str,
        format: Option<Format>,
    ) -> Result<Chapter> {
        let document = self.with_links(selection, path, |links| selection.page(id, links))?;
        let content = format!(
            "# {}\n\n{}\n",
            render::inert(id),
            write(&[document], format, &mut Assets::default())
        );
        Ok(Chapter::new(
            &crate::text::loggable(id),
            content,
            path,
            Vec::new(),
        ))
    }

    fn with_links<T>(
        &self,
        selection: &Selection,
        path: &str,
        make: impl FnOnce(&Links) -> T,
    ) -> T {
        let op = &|id: &str| self.homes.href((&selection.scope.framework.name, id), path);
        make(&Links {
            op,
            root: &pages::to_root(path),
            source: self.config.source_url.as_deref(),
        })
    }
}

fn write(documents: &[Document], format: Option<Format>, assets: &mut Assets) -> String {
    format
        .map(|format| format.write_all(documents, assets))
        .unwrap_or_default()
}
