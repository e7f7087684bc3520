//! Finds a chapter's directives, and decides by their surroundings what becomes of each.

use std::ops::Range;

use super::layout::{BlockLayout, BlockLayouts, Placement, alone_on_line};
use super::opening::{self, CLOSE, OPEN, Opening};
use super::request::Request;
use super::structure::{Dialect, PassageKind, Structure, Surroundings};
use crate::diagnostic::{Diagnostic, Result};
use crate::word::Flaw;

/// A directive in a chapter.
#[derive(Debug)]
pub struct Directive {
    /// The bytes that its output replaces.
    pub span: Range<usize>,
    pub placement: Placement,
    pub request: Request,
}

/// A quick test that passes every chapter with a directive, and few others.
pub fn may_have_any(markdown: &str) -> bool {
    markdown.contains(OPEN)
}

/// Every directive, and every attempt at one, in order. Those in code and comments are skipped.
pub fn find(markdown: &str) -> Vec<Result<Directive, Flaw>> {
    let openings = opening::find(markdown);
    if openings.is_empty() {
        return Vec::new();
    }
    let chapter = ParsedChapter::new(markdown, &openings);
    let mut found = Vec::new();
    let mut read_to = 0;
    for opening in &openings {
        if opening.span.start < read_to || chapter.is_verbatim(opening.span.start) {
            continue;
        }
        let directive = opening
            .directive(markdown)
            .and_then(|span| chapter.read(span));
        if let Ok(directive) = &directive {
            read_to = directive.span.end;
        }
        found.push(directive);
    }
    found
}

/// A chapter, as each series of mdBook reads it.
struct ParsedChapter<'m> {
    markdown: &'m str,
    usual: Structure,
    /// Only if the chapter has a definition list.
    without_definition_lists: Option<Structure>,
}

impl<'m> ParsedChapter<'m> {
    fn new(markdown: &'m str, openings: &[Opening]) -> Self {
        let masked = mask_directives(markdown, openings);
        let usual = Structure::new(&masked, Dialect::WithDefinitionLists);
        let without_definition_lists = usual
            .has_definition_list
            .then(|| Structure::new(&masked, Dialect::WithoutDefinitionLists));
        Self {
            markdown,
            usual,
            without_definition_lists,
        }
    }

    /// What surrounds `place` in mdBook 0.4, if that may differ.
    fn surroundings_in_04(&self, place: usize) -> Option<Surroundings<'_>> {
        Some(self.without_definition_lists.as_ref()?.surroundings(place))
    }

    fn is_verbatim(&self, place: usize) -> bool {
        match self.usual.surroundings(place) {
            Surroundings::Verbatim => true,
            // Spaces after a definition's colon make code only where there are definitions.
            usual => is_code(&usual) && self.surroundings_in_04(place).as_ref().is_none_or(is_code),
        }
    }

    fn read(&self, span: Range<usize>) -> Result<Directive, Flaw> {
        let arguments = span.start + OPEN.len()..span.end - CLOSE.len();
        let request = Request::parse(&self.markdown[arguments.clone()], arguments.start);
        let request = request.map_err(|mut flaw| {
            if flaw.span.is_empty() {
                flaw.span = span.clone();
            }
            flaw
        })?;
        match self.place(span.clone()) {
            Ok((span, placement)) => Ok(Directive {
                span,
                placement,
                request,
            }),
            Err(problem) => Err(Flaw { span, problem }),
        }
    }

    /// The bytes that the directive at `span` gives up, and how its output goes there.
    fn place(&self, span: Range<usize>) -> Result<(Range<usize>, Placement)> {
        let in_04 = self.surroundings_in_04(span.start);
        let passage = match (self.usual.surroundings(span.start), &in_04) {
            (Surroundings::Hidden, _) | (_, Some(Surroundings::Hidden)) => return Err(hidden()),
            (usual, _) if is_code(&usual) => return Err(code_in_one_series()),
            (_, Some(Surroundings::Phrase)) => return Ok((span, Placement::Inline)),
            (Surroundings::Passage(passage), _) => passage,
            _ => return Ok((span, Placement::Inline)),
        };
        let Some(span) = alone_on_line(self.markdown, &span, passage) else {
            return Ok((span, Placement::Inline));
        };
        let mut layouts = BlockLayouts {
            usual: BlockLayout::new(self.markdown, span.start, passage)?,
            without_definition_lists: None,
        };
        if let Some(Surroundings::Passage(passage)) = in_04 {
            let layout = BlockLayout::new(self.markdown, span.start, passage)?;
            layouts.without_definition_lists = Some(layout);
        }
        Ok((span, Placement::Block(layouts)))
    }
}

/// The chapter with letters in place of each directive. The parser then sees the text around it as
/// it will be once the directive is gone, and takes no `*` or `|` in the arguments for Markdown.
fn mask_directives(markdown: &str, openings: &[Opening]) -> String {
    let mut masked = markdown.to_owned();
    for opening in openings {
        let Ok(span) = opening.directive(markdown) else {
            continue;
        };
        // The `>>` may be outside the code or comment that the opening is in.
        let rest = &markdown[opening.span.end..span.end];
        if !rest.contains(['`', '<']) && !rest.contains("-->") {
            masked.replace_range(span.clone(), &"x".repeat(span.len()));
        }
    }
    masked
}

fn is_code(surroundings: &Surroundings) -> bool {
    match surroundings {
        Surroundings::Verbatim => true,
        Surroundings::Passage(passage) => passage.kind == PassageKind::IndentedCode,
        Surroundings::Hidden | Surroundings::Phrase => false,
    }
}

fn hidden() -> Diagnostic {
    Diagnostic::error("Markdown does not show this place, so the directive would be lost")
        .help("move it out of the link's target, the HTML tag or the braces that end the heading")
        .help("in a table, give its row no more cells than the header")
}

fn code_in_one_series() -> Diagnostic {
    Diagnostic::error("this directive is code to mdBook 0.5, and text to mdBook 0.4")
        .help("indent it less, or to show it as text, put it in backticks")
}
