//! What the fuzzers and the property tests do with one input. Each panics if a promise is broken.

use crate::artifact::Artifact;
use crate::catalog::{ArtifactFile, Catalog};
use crate::diagnostic::{Report, SourceFile};
use crate::directive::{self, Dialect, Directive, Markup, Request};
use crate::matrix::{SupportData, notes};
use crate::preprocessor::Selection;
use crate::render::{Assets, Format, Links};
use crate::sources::tensorflow::scan;

const SAMPLE: SourceFile = SourceFile {
    path: "sample",
    text: include_str!("../book/sources/acme.json"),
};

/// A chapter's text survives, whole and in order, around its directives.
pub fn directive(chapter: &str) {
    let file = SourceFile {
        path: "chapter",
        text: chapter,
    };
    let found = directive::find(chapter).into_iter().filter_map(|found| {
        found
            .map_err(|flaw| flaw.problem.at(file.locate(flaw.span)).to_string())
            .ok()
    });
    let directives: Vec<_> = found.collect();
    for dialect in [
        Dialect::WithDefinitionLists,
        Dialect::WithoutDefinitionLists,
    ] {
        for markup in [Markup::Html, Markup::Markdown] {
            let outputs = directives
                .iter()
                .map(|each| (&each.span, &each.placement, OUTPUT.to_owned()));
            let spliced = directive::splice(chapter, dialect, markup, outputs);
            assert_eq!(
                without_layout(&spliced),
                without_layout(&replaced(chapter, &directives))
            );
        }
    }
}

const OUTPUT: &str = "\0";

/// The chapter with [`OUTPUT`] in place of each directive, and nothing else done.
fn replaced(chapter: &str, directives: &[Directive]) -> String {
    let mut replaced = chapter.to_owned();
    for each in directives.iter().rev() {
        let source = chapter[each.span.clone()].trim_matches(|c| c != '<' && c != '>');
        assert!(source.starts_with("<<#kernel-support") && source.ends_with(">>"));
        replaced.replace_range(each.span.clone(), OUTPUT);
    }
    replaced
}

/// `text` less what may be added around a block to keep it and its neighbours in their container.
fn without_layout(text: &str) -> String {
    text.replace(['\r', '\n', ' ', '\t', '>'], "")
        .replace("&#32;", "")
        .replace("<div</div", "")
}

/// An artifact is refused, or it can be shown in every way and written back.
pub fn artifact(text: &str) {
    match Artifact::parse(SourceFile {
        path: "artifact",
        text,
    }) {
        Ok(artifact) => {
            assert_eq!(
                Artifact::parse(SourceFile {
                    path: "again",
                    text: &artifact.to_json()
                })
                .as_ref(),
                Ok(&artifact)
            );
            show_all(&catalog_of(artifact));
        }
        Err(problem) => drop(problem.to_string()),
    }
}

/// Notes are refused, or the tables can show them.
pub fn notes(text: &str) {
    let mut data = catalog_of(Artifact::parse(SAMPLE).expect("the sample is valid"));
    match notes::read(
        &data.catalog,
        SourceFile {
            path: "notes",
            text,
        },
    ) {
        Ok(notes) => {
            data.notes = notes;
            show_all(&data)
        }
        Err(Report(problems)) => problems
            .iter()
            .for_each(|problem| drop(problem.to_string())),
    }
}

/// The scanner reads whatever the preprocessor prints.
pub fn scan(text: &str) {
    scan::read_text(text);
}

fn catalog_of(artifact: Artifact) -> SupportData {
    Catalog::new(
        vec![ArtifactFile {
            artifact,
            path: "artifact".into(),
        }],
        &[],
    )
    .expect("one valid artifact makes a catalog")
    .into()
}

fn show_all(data: &SupportData) {
    let request = Request::parse("* internal=true", 0).expect("the request is valid");
    let Ok(selection) = Selection::new(data, &request, &[]) else {
        return;
    };
    let functions = data.catalog.frameworks[0]
        .newest()
        .flat_map(|release| &release.artifact.functions)
        .map(|function| &function.name);
    let pages = selection
        .ids
        .iter()
        .copied()
        .chain(functions)
        .filter_map(|id| selection.page(id, &Links::NONE).ok());
    for document in selection
        .documents(&Links::NONE)
        .into_iter()
        .flatten()
        .chain(pages)
    {
        let [html, markdown, _] = [Format::Html, Format::Markdown, Format::Text]
            .map(|format| format.write(&document, &mut Assets::default()));
        assert!(
            !html.contains("\n\n")
                && !html.contains("{{#")
                && !markdown.contains("{{#")
                && !html.contains('\u{1b}')
                && !markdown.contains('\u{1b}')
        );
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    type Target = fn(&str);

    const TARGETS: [(&str, Target); 4] = [
        ("directive", super::directive),
        ("artifact", super::artifact),
        ("notes", super::notes),
        ("scan", super::scan),
    ];

    fn saved_inputs() -> Vec<(Target, String)> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/regressions");
        let of_target = |(name, run): (&str, Target)| {
            fs::read_dir(folder.join(name))
                .unwrap()
                .map(move |entry| (run, fs::read_to_string(entry.unwrap().path()).unwrap()))
        };
        TARGETS.into_iter().flat_map(of_target).collect()
    }

    #[test]
    fn the_saved_inputs_break_no_promise() {
        saved_inputs().iter().for_each(|(run, input)| run(input));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(2502), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_input_breaks_no_promise((run, input) in prop::sample::select(saved_inputs()), at: prop::sample::Index, cut in 0..8_usize, junk in "[\"{}\\[\\],:0<>é\\n-]{0,3}") {
            let mut chars: Vec<char> = input.chars().collect();
            let at = at.index(chars.len() + 1);
            chars.splice(at..chars.len().min(at + cut), junk.chars());
            run(&chars.into_iter().collect::<String>());
        }
    }
}
