//! Resolves a book's directives, and gives each op its page.

use std::path::Path;

use rayon::prelude::*;

use super::chapter::Page;
use super::config::Config;
use super::pages::{DirectiveId, Homes, OpKey, new_path};
use super::project::Project;
use super::selection::Selection;
use super::site::SiteMap;
use crate::artifact::Name;
use crate::directive::{Directive, Placement, View};
use crate::matrix::SupportData;

/// Resolving a page is quick, so a thread is worth waking only for many.
const PAGES_PER_TASK: usize = 64;

/// The directives of a book, resolved, and the page that each op has.
pub struct Plan<'a> {
    /// For each page, each directive that resolved.
    pub by_page: Vec<Vec<Planned<'a>>>,
    pub homes: Homes<'a>,
}

/// A directive, and what it refers to.
pub struct Planned<'a> {
    pub directive: Directive,
    pub selection: Selection<'a>,
    pub generates: Vec<NewPage<'a>>,
    /// The path of the page for each of the selection's groups, if it has pages.
    pub group_paths: Vec<String>,
}

/// A page that `view=pages` adds to the book.
pub struct NewPage<'a> {
    pub op: &'a Name,
    pub path: String,
}

/// A table that could be its op's own. They sort by the fields in turn, and the first one wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Contender<'a> {
    page_has_another_name: bool,
    is_narrowed: bool,
    /// How many directives the page has, and how many ops the directive.
    company: usize,
    place: DirectiveId,
    /// Which of the directive's ops it is.
    position: usize,
    op: OpKey<'a>,
}

impl<'a> Plan<'a> {
    /// Takes the directives out of `pages`, and leaves their problems there.
    pub fn new(project: &Project, support: &'a SupportData, pages: &mut [Page]) -> Self {
        let by_page = pages
            .par_iter_mut()
            .with_min_len(PAGES_PER_TASK)
            .map(|page| resolve(&project.config, support, page))
            .collect();
        let mut plan = Self {
            by_page,
            homes: Homes::default(),
        };
        plan.claim_homes(pages);
        if plan.by_page.iter().flatten().any(Planned::wants_pages) {
            plan.generate_homes(project, pages);
        }
        plan
    }

    /// Gives each op the best of the tables that the author has for it.
    fn claim_homes(&mut self, pages: &[Page]) {
        let mut contenders = Vec::new();
        for (index, (page, planned)) in pages.iter().zip(&self.by_page).enumerate() {
            add_contenders(&mut contenders, index, page, planned);
        }
        contenders.sort();
        for Contender { op, place, .. } in contenders {
            self.homes.claim(op, &pages[place.page].path, place);
        }
    }

    /// Gives a new page to each op of a `view=pages` that still has no home.
    fn generate_homes(&mut self, project: &Project, pages: &[Page]) {
        let mut site = SiteMap::new(project, pages.iter().map(|page| page.path.as_str()));
        for (page, directives) in pages.iter().zip(&mut self.by_page) {
            for planned in directives.iter_mut().filter(|each| each.wants_pages()) {
                for &op in &planned.selection.ids {
                    let path = self.homes.generate(planned.key(op), &page.path, &mut site);
                    if let Some(path) = path {
                        planned.generates.push(NewPage { op, path });
                    }
                }
                for group in &planned.selection.groups {
                    let name = format!("category {}", group.title);
                    planned
                        .group_paths
                        .push(new_path(&name, &page.path, &mut site));
                }
            }
        }
    }
}

impl<'a> Planned<'a> {
    /// What tells one of its ops from another framework's of that name.
    pub fn key<'k>(&self, op: &'k str) -> OpKey<'k>
    where
        'a: 'k,
    {
        (self.selection.scope.framework.name.as_str(), op)
    }

    fn wants_pages(&self) -> bool {
        self.selection.view == View::Pages
    }

    /// Whether it shows whole tables, and not as an example.
    fn can_be_home(&self) -> bool {
        self.selection.view == View::Table
            && self.directive.placement != Placement::Inline
            && !self.directive.request.example
    }

    fn is_narrowed(&self) -> bool {
        let request = &self.directive.request;
        request.filter.version.is_some()
            || request.filter.opset.is_some()
            || !request.filter.dtypes.is_empty()
            || !request.filter.devices.is_empty()
    }
}

fn resolve<'a>(config: &Config, support: &'a SupportData, page: &mut Page) -> Vec<Planned<'a>> {
    let mut planned = Vec::with_capacity(page.directives.len());
    for directive in std::mem::take(&mut page.directives) {
        match Selection::new(support, &directive.request, &config.devices) {
            Ok(selection) => planned.push(Planned {
                directive,
                selection,
                generates: Vec::new(),
                group_paths: Vec::new(),
            }),
            Err(flaws) => page.flaws.extend(flaws),
        }
    }
    planned
}

fn add_contenders<'a>(
    contenders: &mut Vec<Contender<'a>>,
    page_index: usize,
    page: &Page,
    directives: &[Planned<'a>],
) {
    let page_name = Path::new(&page.path).file_stem().unwrap_or_default();
    let page_name = page_name.to_string_lossy();
    for (index, planned) in directives.iter().enumerate() {
        if !planned.can_be_home() {
            continue;
        }
        let ops = &planned.selection.ids;
        for (position, &op) in ops.iter().enumerate() {
            contenders.push(Contender {
                page_has_another_name: !letters(&page_name).eq(letters(op)),
                is_narrowed: planned.is_narrowed(),
                company: directives.len() + ops.len(),
                place: DirectiveId {
                    page: page_index,
                    directive: index,
                },
                position,
                op: planned.key(op),
            });
        }
    }
}

/// A name less its case and punctuation, which a file name often cannot have.
fn letters(name: &str) -> impl Iterator<Item = char> {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase)
}
