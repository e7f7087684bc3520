//! Chapters made of the pieces that trip parsers up.

use mdbook_markdown::{MarkdownOptions, new_cmark_parser};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::find::{Directive, find};
use super::layout::Placement;
use super::splice::{Markup, splice};
use super::structure::Dialect;

const PIECES: &[&str] = &[
    "<<#kernel-support Add>>",
    "<<#kernel-support",
    " Conv*",
    " devices=",
    "CPU,",
    ">>",
    "<",
    "{{#kernel-support A}}",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "> ",
    "- ",
    "1. ",
    "    ",
    "\t",
    "`",
    "```\n",
    "~~~\n",
    "<!--",
    "-->",
    "<code>",
    "</code>",
    "<div>\n",
    "\\",
    "|",
    "|-|\n",
    "---\n",
    "# ",
    "*",
    "[^1]: ",
    "[a](",
    ")",
    ": ",
    "é",
    "“",
    "\u{feff}",
    "\u{a0}",
    "«",
    "text",
];

const MARGINS: &[&str] = &[
    "", "", "> ", ">", "- ", "-\t", "1. ", "  ", "    ", "\t", ": ", "# ",
];
const CONTENTS: &[&str] = &[
    "<<#kernel-support Add>>",
    "<<#kernel-support *Grad Conv*>>",
    "\u{200b}<<#kernel-support Add>>\u{a0}",
    "a {<<#kernel-support Add>>}",
    "",
    "a",
    "a\\",
    "a  ",
    "*a",
    "b*",
    "a <b>",
    "c</b>",
    "<br>",
    "===",
    "-",
    "[r]: u",
    "[!NOTE]",
    "\u{a0}",
];

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(2502),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn chapters() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

/// Chapters of a few lines, each with up to two margins.
fn chapters_of_lines() -> impl Strategy<Value = String> {
    let line = (select(MARGINS), select(MARGINS), select(CONTENTS))
        .prop_map(|(outer, inner, content)| format!("{outer}{inner}{content}\n"));
    prop::collection::vec(line, 1..5).prop_map(|lines| lines.concat())
}

/// The page's HTML, less what a block may change by ending a paragraph.
fn page(markdown: &str) -> String {
    let mut html = String::new();
    let events = new_cmark_parser(markdown, &MarkdownOptions::default());
    pulldown_cmark::html::push_html(&mut html, events);
    for part in ["<p>", "</p>", "<br />", "<div>", "</div>", " ", "\t", "\n"] {
        html = html.replace(part, "");
    }
    html
}

fn with_words(chapter: &str, directives: &[Directive]) -> String {
    let mut chapter = chapter.to_owned();
    for directive in directives.iter().rev() {
        chapter.replace_range(directive.span.clone(), "two words");
    }
    chapter
}

fn with_blocks(chapter: &str, directives: &[Directive]) -> String {
    let outputs = directives.iter().map(|directive| {
        let output = match directive.placement {
            Placement::Inline => "two words",
            Placement::Block(_) => "<div>two\nwords</div>",
        };
        (&directive.span, &directive.placement, output.to_owned())
    });
    splice(chapter, Dialect::WithDefinitionLists, Markup::Html, outputs)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_text_outside_a_directive_changes(chapter in chapters()) {
        crate::fuzzing::directive(&chapter);
    }

    #[test]
    fn a_block_changes_the_page_no_more_than_words_would(chapter in chapters_of_lines()) {
        let found: Result<Vec<Directive>, _> = find(&chapter).into_iter().collect();
        if let Ok(directives) = found {
            let expected = page(&with_words(&chapter, &directives));
            prop_assert_eq!(page(&with_blocks(&chapter, &directives)), expected);
        }
    }
}
