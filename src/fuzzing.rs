//! What the fuzzers and the property tests do with one input. Each panics if a promise is broken.

use crate::artifact::{Artifact, Source};
use crate::catalog::{ArtifactFile, Catalog};
use crate::diagnostic::{Report, SourceFile};
use crate::directive::{self, Dialect, Directive, Markup, Request};
use crate::matrix::{SupportData, notes};
use crate::preprocessor::Selection;
use crate::render::{Assets, Document, Format, Links};
use crate::sources::import::table::{Hints, TableImport};
use crate::sources::tensorflow::scan;

const SAMPLE: &str = include_str!("../book/sources/acme.json");
/// Stands for a directive's table.
const OUTPUT: &str = "\0";

fn file(text: &str) -> SourceFile<'_> {
    SourceFile {
        path: "input",
        text,
    }
}

/// A chapter's text survives, whole and in order, around its directives.
pub fn directive(chapter: &str) {
    let mut directives = Vec::new();
    for found in directive::find(chapter) {
        match found {
            Ok(directive) => directives.push(directive),
            Err(flaw) => drop(flaw.problem.at(file(chapter).locate(flaw.span)).to_string()),
        }
    }
    let bare = replaced(chapter, &directives);
    for dialect in [
        Dialect::WithDefinitionLists,
        Dialect::WithoutDefinitionLists,
    ] {
        for markup in [Markup::Html, Markup::Markdown] {
            let outputs = directives
                .iter()
                .map(|each| (&each.span, &each.placement, OUTPUT.to_owned()));
            let spliced = directive::splice(chapter, dialect, markup, outputs);
            assert!(has_in_order(&spliced, &bare), "a character is lost");
            assert_eq!(without_layout(&spliced), without_layout(&bare));
        }
    }
}

/// The chapter with [`OUTPUT`] in place of each directive and of its margin, which may be redone.
fn replaced(chapter: &str, directives: &[Directive]) -> String {
    let mut replaced = String::new();
    let mut copied = 0;
    for Directive { span, .. } in directives {
        let source = chapter[span.clone()].trim_matches(|c| c != '<' && c != '>');
        assert!(source.starts_with("<<#kernel-support") && source.ends_with(">>"));
        let before = chapter[copied..span.start].trim_end_matches([' ', '\t', '>']);
        replaced.extend([before, OUTPUT]);
        copied = span.end;
    }
    replaced + &chapter[copied..]
}

/// Whether `text` is `kept` with characters added.
fn has_in_order(text: &str, kept: &str) -> bool {
    let mut rest = text.chars();
    kept.chars().all(|wanted| rest.any(|c| c == wanted))
}

/// `text` less what may be added around a block to keep it and its neighbours in their container.
fn without_layout(text: &str) -> String {
    text.replace(['\r', '\n', ' ', '\t', '>'], "")
        .replace("&#32;", "")
        .replace("<div</div", "")
}

/// An artifact is refused, or it can be shown in every way and written back.
pub fn artifact(text: &str) {
    match Artifact::parse(file(text)) {
        Ok(artifact) => {
            assert_eq!(
                Artifact::parse(file(&artifact.to_json())).as_ref(),
                Ok(&artifact)
            );
            show_all(&catalog_of(artifact).into());
        }
        Err(problem) => drop(problem.to_string()),
    }
}

/// Notes are refused, or the tables can show them.
pub fn notes(text: &str) {
    let mut catalog = catalog_of(Artifact::parse(file(SAMPLE)).expect("the sample is valid"));
    match notes::read(&mut catalog, file(text)) {
        Ok(notes) => show_all(&SupportData { catalog, notes }),
        Err(report) => drop(report.to_string()),
    }
}

/// The scanner reads whatever the preprocessor prints.
pub fn scan(text: &str) {
    scan::read_text(text);
}

/// A table is refused, or its artifact loads and can be shown in every way.
pub fn table(text: &str) {
    for path in ["input.csv", "input.md"] {
        match imported(SourceFile { path, text }) {
            Ok(artifact) => {
                let artifact = Artifact::parse(file(&artifact.to_json())).expect("it is valid");
                let support = catalog_of(artifact).into();
                show_all(&support);
                drop(as_csv(&support));
            }
            Err(report) => drop(report.to_string()),
        }
    }
}

fn imported(table: SourceFile) -> Result<Artifact, Report> {
    let mut import = TableImport::new(Hints::default());
    import.add(table);
    let source = Source {
        framework: "Acme".into(),
        version: "1".into(),
        ..Source::default()
    };
    Ok(import.finish(source)?.artifact)
}

fn everything(support: &SupportData) -> Option<Selection<'_>> {
    let request = Request::parse("* internal=true", 0).expect("the request is valid");
    Selection::new(support, &request, &[]).ok()
}

fn as_csv(support: &SupportData) -> Option<String> {
    everything(support)?.csv().ok()
}

fn catalog_of(artifact: Artifact) -> Catalog {
    let path = "input".into();
    Catalog::new(vec![ArtifactFile { artifact, path }], &[]).expect("one artifact makes a catalog")
}

/// Writes the overview, and the page of each op and function.
fn show_all(support: &SupportData) {
    let Some(selection) = everything(support) else {
        return;
    };
    for overview in selection.documents(&Links::NONE).unwrap_or_default() {
        assert_inert(&overview);
    }
    let functions = selection
        .scope
        .releases()
        .flat_map(|release| release.function_names());
    for id in selection.ids.iter().copied().chain(functions) {
        if let Ok(page) = selection.page(id, &Links::NONE) {
            assert_inert(&page);
        }
    }
}

fn assert_inert(document: &Document) {
    let [html, markdown, _] = [Format::Html, Format::Markdown, Format::Text]
        .map(|format| format.write(document, &mut Assets::default()));
    assert!(!html.contains("\n\n"));
    for output in [html, markdown] {
        assert!(!output.contains("{{#") && !output.contains('\u{1b}'));
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;
    use crate::artifact::arbitrary::{self, product, seeded};
    use crate::artifact::{Map, Name, Op, Opsets};
    use crate::catalog::Scope;
    use crate::lookup::{Question, Words};
    use crate::matrix::reply;

    type Target = fn(&str);

    const TARGETS: [(&str, Target); 5] = [
        ("directive", super::directive),
        ("artifact", super::artifact),
        ("notes", super::notes),
        ("scan", super::scan),
        ("table", super::table),
    ];

    fn saved_inputs() -> Vec<(Target, String)> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/regressions");
        let mut inputs = Vec::new();
        for (name, run) in TARGETS {
            for entry in fs::read_dir(folder.join(name)).unwrap() {
                inputs.push((run, fs::read_to_string(entry.unwrap().path()).unwrap()));
            }
        }
        inputs
    }

    #[test]
    fn the_saved_inputs_break_no_promise() {
        saved_inputs().iter().for_each(|(run, input)| run(input));
    }

    /// An op with an entry for each of a few ranges of opsets, or else with none.
    fn versioned_artifact() -> impl Strategy<Value = Artifact> {
        let entries = prop::collection::vec((arbitrary::artifact(), "[ -~é]{0,6}"), 1..4);
        (entries, any::<bool>()).prop_map(|(entries, is_endless)| {
            let mut ops = Vec::new();
            let count = entries.len() as u32;
            for ((mut artifact, note), from) in entries.into_iter().zip(1..) {
                let mut op: Op = artifact.ops.remove(0);
                let to = if is_endless && from == count {
                    Opsets::ENDLESS
                } else {
                    from
                };
                op.opsets = (count > 1).then_some(Opsets { from, to });
                op.kernels
                    .iter_mut()
                    .step_by(2)
                    .for_each(|it| it.note = Some(note.as_str().into()));
                ops.push(op);
            }
            arbitrary::with_ops(ops)
        })
    }

    fn status(
        support: &SupportData,
        device: &str,
        op: &Op,
        types: &Map<Vec<Name>>,
    ) -> &'static str {
        let attrs = types
            .iter()
            .map(|(name, it)| (name.clone(), Words::from_iter(it.clone())));
        let question = Question {
            name: "Op",
            device,
            attrs: &Vec::from_iter(attrs),
            opset: op.opsets.map(|range| range.to),
        };
        let scope = Scope::new(&support.catalog.frameworks[0]);
        reply(&scope, &support.notes, &question).unwrap().word()
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn csv_reads_back_to_the_same_answers(artifact in versioned_artifact()) {
            let before = catalog_of(artifact.clone()).into();
            let text = &as_csv(&before).unwrap();
            let after = catalog_of(imported(SourceFile { path: "a.csv", text }).unwrap()).into();
            for op in &artifact.ops {
                let choices = op.params.iter().map(|param| {
                    let singles = artifact.allowed(param).iter().map(|it| vec![it.clone()]);
                    (param.name.clone(), singles.collect())
                });
                for types in product(choices) {
                    for device in &artifact.devices {
                        let [then, now] = [&before, &after].map(|it| status(it, &device.id, op, &types));
                        prop_assert_eq!(then, now, "{:?} on {} in\n{}", &types, &device.id, text);
                    }
                }
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_damaged_input_breaks_no_promise(
            (run, input) in select(saved_inputs()),
            at: Index,
            cut in 0..8_usize,
            junk in "[\"{}\\[\\],:0<>é\\n-]{0,3}",
        ) {
            let mut chars: Vec<char> = input.chars().collect();
            let at = at.index(chars.len() + 1);
            chars.splice(at..chars.len().min(at + cut), junk.chars());
            run(&chars.into_iter().collect::<String>());
        }
    }
}
