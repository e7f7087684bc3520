//! Aliases, and links to an op's own documentation.

use serde_json::{Value, json};

use crate::harness::*;

fn with_aliases() -> Value {
    let mut add = op("Add", json!([{ "device": "CPU" }]));
    add["aliases"] = json!(["acme.add", "acme.plus", "acme.either"]);
    add["url"] = json!("https://example.org/add");
    let mut sub = op("Sub", json!([]));
    sub["aliases"] = json!(["acme.either", "Add"]);
    let mut all = artifact("1.0", json!([add, sub]));
    all["functions"] = json!([{
        "name": "acme.math.twice", "aliases": ["acme.twice"], "dtypes": ["float32"],
        "uses": [{ "op": "Add", "types": { "T": ["$"] } }],
    }]);
    all
}

fn book(chapter: &str) -> Folder {
    Folder::book(chapter).file("kernel-support.json", with_aliases())
}

#[test]
fn an_alias_works_in_a_directive_a_question_and_a_note() {
    let book = book("<<#kernel-support acme.plus>>")
        .config("notes = 'notes.toml'")
        .file("notes.toml", "[[note]]\nop = 'acme.add'\ntext = 'Wraps.'");
    assert_eq!(book.sh("show acme.plus").ok(), book.sh("show Add").ok());
    for question in [
        "acme.add T=float32",
        "acme.add dtype=f32",
        "acme.twice dtype=float32",
    ] {
        let reply = book.sh(&format!("query {question} --device CPU")).ok();
        assert!(reply.starts_with("yes"), "{reply}");
    }
    let page = book.markdown("a.md");
    assert_has(&page, "`Add` in ");
    assert_has(&page, "Wraps.");
}

#[test]
fn a_name_beats_an_alias_and_a_shared_alias_is_an_error() {
    let book = book("");
    assert_has(&book.sh("query Add T=float32 --device CPU").ok(), "yes");
    assert_has(&book.sh("show acme.either").refusal(), "`Add` or `Sub`");
    assert_has(&book.sh("show acme.pluss").refusal(), "`acme.plus`?");
    let twice = book.sh("query Add T=int32 dtype=float32 --device CPU");
    assert_has(&twice.refusal(), "`T` is given twice");
}

#[test]
fn a_page_has_the_aliases_and_the_link() {
    let page = book("<<#kernel-support * view=pages>>").markdown("a/Add.md");
    assert_has(
        &page,
        "Also called `acme.add`, `acme.plus`, `acme.either`, `plus`, `either`.",
    );
    assert_has(&page, "[Documentation](https://example.org/add)");
}

#[test]
fn a_link_that_could_run_code_is_refused() {
    let mut all = with_aliases();
    all["ops"][0]["url"] = json!("javascript:alert(1)");
    let folder = Folder::empty().file("a.json", all);
    let said = folder.sh("show Add --artifact a.json").refusal();
    assert_has(&said, "is not a web address");
}
