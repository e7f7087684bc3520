//! One order of versions serves history, `version=` and notes, and is never guessed.

use serde_json::json;

use crate::harness::*;

/// A book with these versions of `A`. The last alone has a GPU kernel.
fn book(versions: &[&str], settings: &str) -> Folder {
    let settings = format!("artifacts = 'k/*'\nnotes = 'notes.toml'\n{settings}");
    let mut book = Folder::book("<<#kernel-support A>>")
        .config(&settings)
        .file("notes.toml", "");
    for (index, version) in versions.iter().enumerate() {
        let device = if index + 1 == versions.len() {
            "GPU"
        } else {
            "CPU"
        };
        let ops = json!([op("A", json!([{ "device": "CPU" }, { "device": device }]))]);
        // The files' own order is the reverse, and must not count.
        book = book.file(&format!("k/{}", 9 - index), artifact(version, ops));
    }
    book
}

fn with_note(book: Folder, versions: &str) -> Folder {
    book.file(
        "notes.toml",
        format!("[[note]]\nop = 'A'\nversions = '{versions}'\ntext = 'Noted'"),
    )
}

/// The versions whose table has the note.
fn noted<'a>(book: &Folder, versions: &[&'a str]) -> Vec<&'a str> {
    let mut versions = versions.to_vec();
    versions.retain(|version| {
        book.sh(&format!("show A version={version}"))
            .ok()
            .contains("Noted")
    });
    versions
}

#[test]
fn the_newest_version_is_shown_and_no_loss_is_invented() {
    for versions in [
        ["1.0", "1.0-hotfix"],
        ["b999", "b1000"],
        ["2024-9-30", "2024-10-01"],
        ["9", "main"],
    ] {
        let table = book(&versions, "").markdown("a.md");
        assert_has(&table, &format!("✓ Yes (since {})", versions[1]));
    }
}

#[test]
fn an_order_that_the_versions_do_not_settle_is_asked_for() {
    let versions = ["0.9", "1.0", "f3a9c1e", "0b7d2aa"];
    let errors = book(&versions[2..], "").errors();
    assert_has(
        &errors,
        "cannot tell whether `0b7d2aa` came before or after `f3a9c1e`",
    );
    assert_has(&errors, "versions = [\"f3a9c1e\", \"0b7d2aa\"]");
    assert_has(
        &book(&versions, "versions = ['f3a9c1e', '0b7d2aa']").errors(),
        "cannot tell",
    );

    let listed = with_note(
        book(&versions, "versions = ['1.0', 'f3a9c1e', '0b7d2aa']"),
        ">0.9, <0b7d2aa",
    );
    assert_eq!(noted(&listed, &versions), ["1.0", "f3a9c1e"]);
    assert_has(&listed.markdown("a.md"), "✓ Yes (since 0b7d2aa)");
}

#[test]
fn the_books_list_overrules_the_strings_but_may_not_go_in_a_circle() {
    let decimal = book(&["1.10", "1.9"], "versions = ['1.10', '1.9']");
    assert_has(&decimal.markdown("a.md"), "✓ Yes (since 1.9)");
    assert_has(
        &book(&["1", "2", "3"], "versions = ['3', '1']").errors(),
        "list every version",
    );
}

#[test]
fn builds_with_one_version_each_need_no_order() {
    let other = ACME.replace("1.2.0", "f3a9c1e");
    assert_has(
        &book(&["0b7d2aa"], "")
            .file("k/other", other)
            .markdown("a.md"),
        "Acme f3a9c1e",
    );
}

#[test]
fn a_note_takes_versions_as_history_and_the_directive_do() {
    let versions = [
        "1.9.0",
        "2.18.0",
        "2.18.1",
        "2.18.1.post1",
        "2.22.1",
        "nightly",
    ];
    let cases = [
        ("2.18.1", &versions[2..3]),
        ("2.18", &versions[1..4]),
        ("<2.0", &versions[..1]),
        (">=2.19", &versions[4..]),
        ("nightly", &versions[5..]),
    ];
    for (requirement, expected) in cases {
        assert_eq!(
            noted(&with_note(book(&versions, ""), requirement), &versions),
            expected
        );
    }
}

#[test]
fn a_note_whose_versions_cannot_be_placed_fails_at_its_line() {
    let errors = with_note(book(&["f3a9c1e"], ""), "<2.0").errors();
    assert_has(
        &errors,
        "cannot tell whether `f3a9c1e` came before or after `2.0`",
    );
    assert_has(&errors, "--> notes.toml:3:12");
    assert_has(
        &with_note(book(&["2.22.1"], ""), "2.18").errors(),
        "write `>=2.18` for that and later",
    );
}
