//! Finds a problem's true file and line. After `links`, a chapter's lines are no longer those of its file.

use std::ops::Range;

use super::includes::Expanded;
use super::plan::Page;
use super::project::Project;
use crate::diagnostic::{Diagnostic, Location, SourceFile};
use crate::directive;
use crate::files;
use crate::word::Flaw;

/// Each problem holds a copy of its line, which may be a whole file.
const MAX_PER_LINE: usize = 20;

/// The pages' flaws, in order and each once, although a file may be included twice.
pub fn problems(project: &Project, pages: Vec<Page>) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for mut page in pages.into_iter().filter(|page| !page.flaws.is_empty()) {
        let source = read_source(project, &page);
        let matched = source
            .as_ref()
            .map(|source| (source, spans(page.content), spans(&source.text)));
        page.flaws.sort_by_key(|flaw| flaw.span.start);
        let starts: Vec<usize> = page.flaws.iter().map(|flaw| flaw.span.start).collect();
        let is_excess = |index: usize| {
            index >= MAX_PER_LINE
                && !page.content[starts[index - MAX_PER_LINE]..starts[index]].contains('\n')
        };
        for (_, Flaw { span, problem }) in page
            .flaws
            .into_iter()
            .enumerate()
            .filter(|(index, _)| !is_excess(*index))
        {
            let found = matched.as_ref().and_then(|(source, seen, written)| {
                Some(locate(
                    project,
                    source,
                    in_source(page.content, seen, &source.text, written, &span)?,
                ))
            });
            problems.push(match found {
                Some(location) => problem.at(location),
                None => {
                    let path = project.shown(
                        project
                            .mdbook
                            .book
                            .src
                            .join(page.source.unwrap_or(page.path.as_ref())),
                    );
                    problem
                        .at(SourceFile {
                            path: &path,
                            text: page.content,
                        }
                        .locate(span))
                        .help("this is the chapter as an earlier preprocessor left it")
                }
            });
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    problems.retain(|problem| seen.insert(problem.clone()));
    problems
}

/// A directive in a file that `links` will include only after we have run.
pub fn unseen_include(project: &Project, page: &Page) -> Option<Diagnostic> {
    let source = read_source(project, page)?;
    let included = spans(&source.text)
        .into_iter()
        .find(|span| source.origin(span.start).0 != 0)?;
    let problem = Diagnostic::error(
        "this directive is in an included file, but mdBook includes files only after this preprocessor has run",
    );
    let help = "add `after = [\"links\"]` under `[preprocessor.kernel-support]` in book.toml, or run `mdbook-kernel-support install`";
    Some(problem.at(locate(project, &source, included)).help(help))
}

fn read_source(project: &Project, page: &Page) -> Option<Expanded> {
    let path = project.source_folder().join(page.source?);
    files::read(&path)
        .ok()
        .map(|text| Expanded::new(&path, text))
}

/// Where each directive, or attempt at one, starts, and how far it is known to go.
fn spans(markdown: &str) -> Vec<Range<usize>> {
    let span = |found: Result<directive::Directive, Flaw>| {
        found.map_or_else(|flaw| flaw.span, |directive| directive.span)
    };
    directive::find(markdown).into_iter().map(span).collect()
}

/// The bytes of `source` that correspond to `span` in `content`, given the directives in both.
fn in_source(
    content: &str,
    seen: &[Range<usize>],
    source: &str,
    written: &[Range<usize>],
    span: &Range<usize>,
) -> Option<Range<usize>> {
    let index = seen
        .partition_point(|each| each.start <= span.start)
        .checked_sub(1)?;
    let same =
        |candidate: &&Range<usize>| source[(*candidate).clone()] == content[seen[index].clone()];
    let original = written
        .get(index)
        .filter(same)
        .or_else(|| written.iter().find(same))?;
    let start = original.start + span.start - seen[index].start;
    Some(start..start + span.len())
}

fn locate(project: &Project, source: &Expanded, span: Range<usize>) -> Location {
    let (file, start) = source.origin(span.start);
    let (path, text) = &source.files[file];
    SourceFile {
        path: &project.shown(path.strip_prefix(&project.root).unwrap_or(path)),
        text,
    }
    .locate(start..start + span.len())
}
