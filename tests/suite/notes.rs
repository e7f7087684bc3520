//! Notes: where they show, and how they are kept from going stale.

use serde_json::json;
use snapbox::{assert_data_eq, str};

use crate::harness::*;

fn book(note: &str) -> Folder {
    Folder::book("<<#kernel-support Add devices=CPU,GPU>>")
        .config("notes = \"notes.toml\"")
        .file("notes.toml", format!("[[note]]\n{note}"))
}

const NOTE: &str = "op = \"Add\"\ndevice = \"gpu\"\ntypes = [\"half\"]\nstatus = \"conditional\"\nexpect = \"yes\"\ntext = \"Needs `sm_53`, <b>see</b> [why](a.md).\"";

#[test]
fn a_note_is_a_footnote_on_its_cells_in_every_format() {
    let html = book(NOTE).build(Series::V05).main("a.html");
    assert_has(
        between(&html, "float16</th>", "</tr>"),
        "△ Conditional <sup><a href=\"#ks",
    );
    assert_has(
        &html,
        "-1\">Needs <code>sm_53</code>, &lt;b&gt;see&lt;/b&gt; <a href=\"a.html\">why</a>.</li>",
    );
    assert_eq!(html.matches("<sup>").count(), 1);
    assert_has(
        &book(NOTE).markdown("a.md"),
        "| float16 | ✕ No | △ Conditional ¹ |",
    );
    assert_has(&book(NOTE).sh("show Add").ok(), "¹ Needs sm_53");
    assert_eq!(
        book(NOTE).sh("query Add --device GPU T=float16").ok(),
        "conditional\nNeeds sm_53, <b>see</b> why.\n"
    );
    assert_eq!(
        book(NOTE).sh("query Add --device GPU T=float32").ok(),
        "yes\n"
    );
}

#[test]
fn a_status_changes_only_the_cells_that_have_a_kernel() {
    let table = book("op = \"Add\"\ndevice = \"CPU\"\nstatus = \"refused\"\ntext = \"x\"")
        .sh("show Add devices=CPU --format json")
        .json()
        .remove(0);
    assert_eq!(
        table["rows"],
        json!([
            { "types": { "T": ["float16"] }, "status": ["no"] },
            { "types": { "T": ["float32", "int32", "string"] }, "status": ["refused"], "notes": [["x"]] },
        ])
    );
}

#[test]
fn a_note_whose_expectation_no_longer_holds_fails_at_its_line() {
    assert_data_eq!(
        book(&NOTE.replace("half", "int32")).errors(),
        str![[r#"
error: the note expects `yes`, but `Add` T=int32 on GPU is `host` in Acme 1.2.0, CUDA build
 --> notes.toml:6:10
  |
6 | expect = "yes"
  |          ^^^^^
  |
  = help: update the note, or limit it with `versions`, `builds` or `types`

"#]]
    );
}

#[test]
fn a_note_that_matches_nothing_fails() {
    let cases = [
        ("\"Add\"", "\"Ad\"", "did you mean `Add`?"),
        ("\"gpu\"", "\"TPU\"", "unknown device `TPU`"),
        (
            "\"half\"",
            "\"half\", \"string\"",
            "a kernel that `Add` does not have: T=string on GPU",
        ),
        (
            "types = [\"half\"]",
            "types = { U = [\"half\"] }",
            "`Add` has no param `U`",
        ),
        (
            "types = [\"half\"]",
            "versions = \"<1\"",
            "no artifact describes Acme <1",
        ),
        (
            "types = [\"half\"]",
            "builds = \"ROCm\"",
            "no build named `ROCm`",
        ),
        (
            "device = \"gpu\"\ntypes = [\"half\"]",
            "device = \"NPU\"",
            "`Add` has no kernel on NPU",
        ),
        ("expect =", "expects =", "did you mean `expect`?"),
        ("\"Add\"", "“Add”", "straight quotes"),
    ];
    for (from, to, advice) in cases {
        let errors = book(&NOTE.replace(from, to)).errors();
        assert_has(&errors, advice);
        assert_has(&errors, "--> notes.toml:");
    }
}

#[test]
fn a_note_can_record_a_gap() {
    let gap = "op = \"Add\"\ndevice = \"CPU\"\ntypes = [\"float16\"]\nexpect = \"no\"\ntext = \"Planned.\"";
    assert_has(&book(gap).markdown("a.md"), "| float16 | ✕ No ¹ | ✓ Yes |");
    assert_has(
        &book(&gap.replace("float16", "float32")).errors(),
        "the note expects `no`",
    );
}

#[test]
fn a_note_can_be_limited_to_some_opsets() {
    let note = "op = \"Mod\"\nopsets = \"<28\"\ntypes = [\"float32\"]\nstatus = \"conditional\"\ntext = \"x\"";
    let book = book(note).file(
        "kernel-support.json",
        std::fs::read_to_string(data("onnxruntime-1.32.0.json")).unwrap(),
    );
    assert_has(
        &book.sh("query Mod --device CPU T=float32 --opset 27").ok(),
        "conditional",
    );
    assert_eq!(book.sh("query Mod --device CPU T=float32").ok(), "yes\n");
}

#[test]
fn two_notes_that_give_one_cell_different_statuses_fail_at_the_later() {
    let two = |first: &str, second: &str| {
        let note = "op = 'Add'\ntext = 'x'";
        book(&format!(
            "{note}\nstatus = 'refused'\n{first}\n[[note]]\n{note}\n{second}"
        ))
    };
    let errors = two("types = ['int32']", "status = 'yes'\ndevice = 'GPU'").errors();
    assert_has(
        &errors,
        "two notes give different statuses to `Add` T=int32 on GPU in Acme 1.2.0",
    );
    assert_has(&errors, "--> notes.toml:9:10");
    assert_has(&errors, "the other is at line 4");

    let compatible = [
        ("", "status = 'refused'"),
        ("", ""),
        ("device = 'CPU'", "status = 'yes'\ndevice = 'GPU'"),
        ("types = ['int32']", "status = 'yes'\ntypes = ['float32']"),
        // The CPU has no float16 kernel, so the first note is not on that cell.
        ("device = 'CPU'", "status = 'yes'\ntypes = ['float16']"),
    ];
    for (first, second) in compatible {
        two(first, second).sh("check").ok();
    }
}

#[test]
fn notes_conflict_in_an_older_version_too() {
    let notes = "op = 'Add'\ntext = 'x'\nstatus = 'refused'\n\
                 [[note]]\nop = 'Add'\ntext = 'y'\nstatus = 'host'\nversions = '<1.1'";
    let book = book(notes).config("notes = 'notes.toml'\nartifacts = '*.json'");
    assert_has(
        &book.file("old.json", ACME.replace("1.2.0", "1.0")).errors(),
        "in Acme 1.0",
    );
}

#[test]
fn a_note_on_a_list_is_about_every_list_that_has_its_dtype() {
    let note = "op = 'Add'\ntypes = ['int32']\nstatus = 'refused'\ntext = 'x'";
    let lists = ACME.replace("\"name\": \"T\",", "\"name\": \"T\", \"list\": true,");
    let book = book(note).file("kernel-support.json", lists);
    for (list, status) in [
        ("int32", "refused"),
        ("string,int32", "refused"),
        ("string", "yes"),
        ("[]", "yes"),
    ] {
        let said = book.sh(&format!("query Add --device CPU T={list}")).stdout;
        assert_eq!(said.lines().next(), Some(status), "{list}");
    }
}

#[test]
fn a_note_on_a_gap_skips_an_older_version_that_had_no_gap() {
    let gap = "op = 'Add'\ndevice = 'CPU'\ntypes = ['float16']\nexpect = 'no'\ntext = 'Gone.'";
    let old = ACME
        .replace("1.2.0", "1.0")
        .replace("[\"float32\", \"int32\", \"string\"]", "[\"float16\"]");
    let book = book(gap)
        .config("notes = 'notes.toml'\nartifacts = '*.json'")
        .file("old.json", old);
    assert_has(&book.sh("show Add").ok(), "Gone.");
    assert!(!book.sh("show Add version=1.0").ok().contains("Gone."));
}
