//! `install`.

use snapbox::{assert_data_eq, str};

use crate::harness::*;

#[test]
fn it_keeps_comments_sets_the_order_and_watches_the_data() {
    let before = "# Ours\n[book]\ntitle = 'Ops'  # short\n\n[preprocessor.gettext]\n\n[preprocessor.kernel-support]\n# why\nafter = [\"index\"]\n\
        artifacts = [\"kernels/*.json\", \"src/more.json\"]\nnotes = \"kernels/notes.toml\"\n";
    let folder = Folder::empty().file("book.toml", before);
    folder.sh("install").ok();
    let after = folder.read("book.toml");
    assert_data_eq!(
        after.clone(),
        str![[r##"
# Ours
[book]
title = 'Ops'  # short

[preprocessor.gettext]

[preprocessor.kernel-support]
# why
after = ["index", "links"]
artifacts = ["kernels/*.json", "src/more.json"]
notes = "kernels/notes.toml"
before = ["gettext"]

[build]
extra-watch-dirs = ["kernels"]

"##]]
    );
    assert_has(&folder.sh("install").ok(), "set up already");
    assert_eq!(folder.read("book.toml"), after);
}

#[test]
fn it_keeps_a_byte_order_mark_and_crlf() {
    let folder = Folder::empty().file("book.toml", "\u{feff}[book]\r\ntitle = 'Ops'\r\n");
    folder.sh("install").ok();
    let after = folder.read("book.toml");
    assert!(
        after.starts_with("\u{feff}[book]\r\ntitle = 'Ops'\r\n")
            && !after.replace("\r\n", "").contains('\n'),
        "{after:?}"
    );
}

#[test]
fn the_sample_is_copied_but_never_over_a_file() {
    let folder = Folder::empty().file("docs/book.toml", "");
    folder.sh("install docs --sample").ok();
    assert_eq!(
        folder.status("docs/kernel-support.json", "Add GPU T=int32"),
        "host"
    );
    let folder = folder.file("docs/kernel-support.json", "mine");
    folder.sh("install docs --sample").ok();
    assert_eq!(folder.read("docs/kernel-support.json"), "mine");
}

#[test]
fn a_missing_or_broken_book_toml_is_left_alone() {
    assert_has(
        &Folder::empty().sh("install").refusal(),
        "`mdbook init` makes a book",
    );
    let folder = Folder::empty().file("book.toml", "[book]\ntitle = “Ops”\n");
    assert_has(&folder.sh("install").refusal(), "straight quotes");
    assert_eq!(folder.read("book.toml"), "[book]\ntitle = “Ops”\n");
}
