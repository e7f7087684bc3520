//! `check`: its findings, its annotations, and that it agrees with the build.
//!
//! `Folder::errors` also tests that agreement wherever a build fails.

use serde_json::json;
use snapbox::{assert_data_eq, str};

use crate::harness::*;

fn inconsistent() -> Folder {
    let narrow = json!({
        "name": "Narrow",
        "params": [{ "name": "T", "types": ["int32"] }],
        "kernels": [{ "device": "CPU", "types": { "T": ["int32", "float32"] } }],
    });
    let ops = json!([
        op(
            "Gap",
            json!([{ "device": "CPU", "types": { "T": ["float32", "int32"] } }])
        ),
        op(
            "Hidden",
            json!([{ "device": "CPU" }, { "device": "CPU", "status": "host" }])
        ),
        narrow,
    ]);
    Folder::book("<<#kernel-support Gap Hidden view=table>>")
        .file("kernel-support.json", artifact("1", ops))
}

#[test]
fn findings_only_inform() {
    let output = inconsistent().sh("check");
    assert_data_eq!(
        output.stderr.clone(),
        str![[r#"
note[unimplemented-dtype]: Acme 1 has 1 op with allowed dtypes that no device implements
 |
 = Gap: T=float16

note[forbidden-dtype]: Acme 1 has 1 op with kernels for dtypes that the definition forbids
 |
 = Narrow: T=float32

note[unreachable-kernel]: Acme 1 has 1 op with kernels that can never match
 |
 = Hidden: kernels[1] (CPU) is hidden by earlier ones

note[undocumented-op]: Acme 1 has 1 op with no table in the book
 |
 = Narrow


"#]]
    );
    assert_eq!(output.ok(), "Checked 1 chapter: 0 errors.\n");
}

#[test]
fn a_finding_can_be_denied_or_allowed_and_flags_beat_the_book() {
    let book = inconsistent().config("deny = [\"undocumented-op\"]\nallow = \"forbidden-dtype\"");
    let output = book.sh("check");
    assert_eq!(output.code, 1);
    assert!(
        output.stderr.contains("error[undocumented-op]")
            && !output.stderr.contains("forbidden-dtype")
    );
    assert_eq!(book.sh("check --allow undocumented-op").code, 0);
    assert_has(
        &book.sh("check --deny forbidden-dtype").stderr,
        "error[forbidden-dtype]",
    );
}

#[test]
fn a_real_frameworks_hundreds_of_findings_take_a_screen() {
    let book = Folder::book("").config(&format!(
        "artifacts = {}",
        json!(data("tensorflow-2.22.1.json"))
    ));
    let said = book.sh("check").stderr;
    assert_has(
        &said,
        "49 ops with kernels for dtypes that the definition forbids",
    );
    assert!(said.lines().count() < 40, "{said}");
}

#[test]
fn in_github_actions_errors_are_annotations_from_the_repositorys_root() {
    let book = Folder::book("\n<<#kernel-support Ad>>");
    let root = book.root().canonicalize().unwrap();
    let output = finish(
        book.command(&["check"])
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_WORKSPACE", root.parent().unwrap()),
    );
    let folder = root.file_name().unwrap().to_string_lossy();
    assert_has(
        &output.stdout,
        &format!(
            "::error file={folder}/src/a.md,line=2,col=19::\
            Acme 1.2.0 has no op named `Ad`%0Adid you mean `Add`?\n"
        ),
    );
}

#[test]
fn it_cannot_run_without_a_book_or_an_artifact() {
    assert_has(&Folder::empty().sh("check").refusal(), "book.toml");
    assert_has(
        &Folder::book("")
            .file("kernel-support.json", "")
            .sh("check")
            .refusal(),
        "`kernel-support.json` is empty",
    );
}

#[test]
fn verbose_lists_every_case_of_a_finding() {
    let names = ["A", "B", "C", "D", "E"];
    let ops = names.map(|name| op(name, json!([{ "device": "CPU" }])));
    let book = Folder::book("").file("kernel-support.json", artifact("1", json!(ops)));
    let brief = book.sh("check").stderr;
    assert_has(&brief, " = C\n = and 2 more; `--verbose` lists all\n");
    for line in [
        "check --verbose",
        "check -v",
        "check --deny undocumented-op",
    ] {
        assert_has(&book.sh(line).stderr, " = A\n = B\n = C\n = D\n = E\n\n");
    }
    book.sh("check --verbose").ok();
}

#[test]
fn a_wrong_note_or_device_fails_the_build_too_without_any_directive() {
    let book = Folder::book("").file("notes.toml", "[[note]]\nop = 'Ad'\ntext = 'x'");
    let book = book.config("notes = 'notes.toml'");
    assert_has(&book.errors(), "--> notes.toml:2");
    assert_has(&book.config("devices = 'TPU'").errors(), "`TPU`");
}

#[test]
fn a_book_without_directives_builds_before_its_artifact_exists() {
    let book = Folder::book("").config("artifacts = 'later.json'\nnotes = 'later.toml'");
    book.build(Series::V05);
}

#[test]
fn a_broken_artifact_hides_no_other_problem() {
    let book = Folder::book("<<#kernel-support Add>>\n\n<<#kernel-support Add\n");
    let errors = book.file("kernel-support.json", "").errors();
    assert_has(&errors, "is empty");
    assert_has(&errors, "never closed");
}

#[test]
fn it_sees_in_a_chapter_just_what_links_puts_there() {
    const WRONG: &str = "<<#kernel-support Nothing>>";
    let anchors = "ANCHOR: a\nfine\nANCHOR_END: a\nWRONG\nANCHOR: a\nWRONG\nANCHOR: b\n\nWRONG";
    let cases = [
        ("{{#include p.md:0}}", "WRONG\nfine", false),
        ("{{#include p.md:2:}}", "WRONG\nfine", true),
        ("{{#include p.md::1}}", "fine\nWRONG", true),
        ("{{#include p.md:1:1:x}}", "fine\nWRONG", true),
        ("{{#include p.md:a}}", anchors, true),
        ("{{#include p.md:b}}", anchors, false),
        ("{{#include p.md:2:}}", "\n{{#include\nq.md}}", false),
        ("{{#rustdoc_include p.md:1}}", "fine\nWRONG", false),
        ("```\n{{#rustdoc_include p.md:1}}\n```", "a\nWRONG", true),
        ("{{#playground p.md}}", "WRONG", true),
        ("{{#playground p.md}}", "```\nWRONG", false),
        ("\\{{#include p.md}}", "WRONG", true),
        ("{{#include gone.md}}", "", true),
        ("{{#title Ops}}<<#kernel-support *>>", "", true),
        ("{{#include p.md}}", "{{#include p.md}}", true),
    ];
    for (chapter, part, passes) in cases {
        let book = Folder::book(chapter)
            .file("src/p.md", part.replace("WRONG", WRONG))
            .file("src/q.md", WRONG);
        for series in BOTH {
            assert_eq!(book.try_build(series).is_ok(), passes, "{chapter}");
        }
        assert_eq!(book.sh("check").code == 0, passes, "{chapter}");
    }
}

#[test]
fn it_finds_chapters_where_the_build_does() {
    let summary = "[Pre](pre.md)\n\n- [Draft]()\n  - [New](new.md)\n  - [R](ops/README.md)";
    let book = Folder::book("")
        .file("docs/text/SUMMARY.md", summary)
        .file("docs/text/pre.md", "<<#kernel-support First>>")
        .file("docs/text/ops/README.md", "{{#include ../../part.md}}")
        .file("docs/part.md", "<<#kernel-support Second>>")
        .config("after = ['links']\n[book]\nsrc = 'docs/text'");
    assert_eq!(book.sh("check").code, 1);
    let errors = book.errors();
    assert_has(&errors, "--> docs/text/pre.md:1:19");
    assert_has(&errors, "--> docs/part.md:1:19");
}
