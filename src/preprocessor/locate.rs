//! Finds a problem's true file and line. After `links`, a chapter's lines are not its file's.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexSet;

use super::chapter::Page;
use super::includes::Expanded;
use super::order::{LINKS, Turn};
use super::project::Project;
use super::summary;
use crate::diagnostic::{Diagnostic, Location, SourceFile};
use crate::directive;
use crate::word::Flaw;

/// Each problem holds a copy of its line, which may be a whole file.
const MAX_PER_LINE: usize = 20;

/// The pages' flaws, in order and each once, although a file may be included twice.
pub fn problems(project: &Project, pages: Vec<Page>) -> Vec<Diagnostic> {
    let mut problems = IndexSet::new();
    for mut page in pages {
        if page.flaws.is_empty() {
            continue;
        }
        let flaws = first_few_per_line(std::mem::take(&mut page.flaws), page.content);
        let original = Original::read(project, &page);
        for flaw in flaws {
            let location = original.as_ref().and_then(|file| file.locate(&flaw.span));
            problems.insert(match location {
                Some(location) => flaw.problem.at(location),
                None => as_received(project, &page, flaw),
            });
        }
    }
    problems.into_iter().collect()
}

/// For each page, a directive in a file that `links` will include only after we have run.
pub fn unseen_includes(project: &Project, pages: &[Page]) -> Vec<Diagnostic> {
    let turn = project.order.turn_of(LINKS);
    if matches!(turn, Turn::BeforeUs | Turn::Never) {
        return Vec::new();
    }
    let mut problems = IndexSet::new();
    for page in pages.iter().filter(|page| page.content.contains("include")) {
        if turn == Turn::AfterUs || lacks_directives(project, page) {
            problems.extend(unseen_include(project, page));
        }
    }
    problems.into_iter().collect()
}

/// Whether fewer directives reached us than the chapter has with its included files.
fn lacks_directives(project: &Project, page: &Page) -> bool {
    Original::read(project, page).is_some_and(|file| file.received_spans.len() < file.spans.len())
}

fn unseen_include(project: &Project, page: &Page) -> Option<Diagnostic> {
    let path = project.source_folder().join(&page.path);
    let expanded = Expanded::new(&path, page.content.to_owned());
    let mut spans = directive_spans(&expanded.text).into_iter();
    let included = spans.find(|span| expanded.is_included(span.start))?;
    let message = "this directive is in an included file, \
        but mdBook includes files only after this preprocessor has run";
    let help = format!(
        "add `after = [\"links\"]` under `[preprocessor.{}]` in book.toml, \
        or run `mdbook-kernel-support install`",
        project.table_name()
    );
    let problem = Diagnostic::error(message).at(expanded.locate(included));
    Some(problem.help(help))
}

/// Sorts the flaws, and keeps at most [`MAX_PER_LINE`] of each line.
fn first_few_per_line(mut flaws: Vec<Flaw>, content: &str) -> Vec<Flaw> {
    flaws.sort_by_key(|flaw| flaw.span.start);
    let (mut previous, mut on_this_line) = (0, 0);
    flaws.retain(|flaw| {
        if content[previous..flaw.span.start].contains('\n') {
            on_this_line = 0;
        }
        previous = flaw.span.start;
        on_this_line += 1;
        on_this_line <= MAX_PER_LINE
    });
    flaws
}

/// Points into the chapter as it reached us, for a directive that is in none of its files.
fn as_received(project: &Project, page: &Page, flaw: Flaw) -> Diagnostic {
    let name = page.source.unwrap_or(Path::new(&page.path));
    let file = SourceFile {
        path: &project.shown(project.mdbook.book.src.join(name)),
        text: page.content,
    };
    let problem = flaw.problem.at(file.locate(flaw.span));
    problem.help("this is the chapter as an earlier preprocessor left it")
}

/// A chapter as it is on the disk, beside what reached us.
struct Original<'b> {
    expanded: Expanded,
    /// The directives in `expanded`.
    spans: Vec<Range<usize>>,
    received: &'b str,
    /// The directives in `received`.
    received_spans: Vec<Range<usize>>,
}

impl<'b> Original<'b> {
    fn read(project: &Project, page: &Page<'b>) -> Option<Self> {
        let expanded = summary::read_chapter(project, page.source?).ok()?;
        Some(Self {
            spans: directive_spans(&expanded.text),
            expanded,
            received: page.content,
            received_spans: directive_spans(page.content),
        })
    }

    /// Where the bytes at `span` in what we received were written.
    fn locate(&self, span: &Range<usize>) -> Option<Location> {
        let spans = &self.received_spans;
        let started = spans.partition_point(|each| each.start <= span.start);
        let index = started.checked_sub(1)?;
        let directive = &self.received[spans[index].clone()];
        // It has the same index, unless another preprocessor added or removed a directive.
        let mut candidates = self.spans.get(index).into_iter().chain(&self.spans);
        let twin = candidates.find(|&each| self.expanded.text[each.clone()] == *directive)?;
        let start = twin.start + (span.start - spans[index].start);
        Some(self.expanded.locate(start..start + span.len()))
    }
}

/// Where each directive, or attempt at one, starts, and how far it is known to go.
fn directive_spans(markdown: &str) -> Vec<Range<usize>> {
    let found = directive::find(markdown).into_iter();
    let spans = found.map(|found| match found {
        Ok(directive) => directive.span,
        Err(flaw) => flaw.span,
    });
    spans.collect()
}
