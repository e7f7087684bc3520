//! `check`'s findings and annotations. That it rejects what a build does is checked wherever a build fails.

use serde_json::json;
use snapbox::{assert_data_eq, str};

use crate::harness::*;

fn inconsistent() -> Folder {
    let narrow = json!({ "name": "Narrow", "params": [{ "name": "T", "types": ["int32"] }], "kernels": [{ "device": "CPU", "types": { "T": ["int32", "float32"] } }] });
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
            "::error file={folder}/src/a.md,line=2,col=19::Acme 1.2.0 has no op named `Ad`%0Adid you mean `Add`?\n"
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
