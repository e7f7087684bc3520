//! `install`.

use snapbox::{assert_data_eq, str};

use crate::harness::*;

#[test]
fn it_keeps_comments_sets_the_order_and_watches_the_data() {
    let before = "# Ours\n[book]\ntitle = 'Ops'  # short\n\n[preprocessor.gettext]\n\n\
        [preprocessor.kernel-support]\n# why\nafter = [\"index\"]\n\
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

/// Installs with `keys` in our table, and returns what is watched. All of that must exist.
fn watched(folder: Folder, keys: &str, command: &str) -> (Folder, String) {
    let table = format!("[preprocessor.kernel-support]\n{keys}\n");
    let folder = folder.file("docs/book.toml", table);
    folder.sh(command).ok();
    let config = mdbook_driver::config::Config::from_disk(folder.path("docs/book.toml")).unwrap();
    let mut listed = Vec::new();
    for path in &config.build.extra_watch_dirs {
        assert!(folder.path("docs").join(path).exists(), "{path:?}");
        listed.push(path.display().to_string());
    }
    assert_eq!(
        folder.sh(command).ok().lines().next(),
        Some("docs/book.toml is set up already.")
    );
    (folder, listed.join(" "))
}

#[test]
fn all_that_is_watched_exists_and_none_of_it_holds_the_output() {
    for (artifacts, expected) in [
        ("'later.json'", "later.json"),
        ("'k/later.json'", "k"),
        ("'k/deep/**/*.json'", "k/deep"),
        ("'k/{a,b}.json'", "k"),
        ("'{k,m}/*.json'", "k m"),
        ("'{old,new}.json'", "old.json new.json"),
        ("'*.json'", "old.json"),
        ("'../*.json'", "../up.json"),
        ("'../data/*.json'", "../data"),
        ("'v{1}.json'", "v{1}.json"),
        ("['./src/a.json', 'old.json']", "old.json"),
    ] {
        let folder = Folder::empty().file("docs/old.json", ACME);
        let keys = format!("artifacts = {artifacts}");
        let (_, listed) = watched(folder.file("up.json", ACME), &keys, "install docs");
        assert_eq!(listed, format!("{expected} notes.toml"), "{artifacts}");
    }
}

#[test]
fn a_listed_artifact_that_is_missing_gets_a_placeholder() {
    let keys = "artifacts = 'k/a.json'\n[build]\nextra-watch-dirs = ['k/a.json']";
    let (_, listed) = watched(Folder::empty(), keys, "install docs");
    assert_eq!(listed, "k/a.json notes.toml");
}

#[test]
fn the_sample_is_named_by_the_glob_and_watched() {
    for (glob, file) in [("*.json", "tensorflow.json"), ("{a,b}.json", "a.json")] {
        let keys = format!("artifacts = '{glob}'");
        let (folder, listed) = watched(Folder::empty(), &keys, "install docs --sample");
        assert!(listed.starts_with(file), "{listed}");
        finish(
            folder
                .command(&["show", "Add"])
                .current_dir(folder.path("docs")),
        )
        .ok();
    }
}

#[test]
fn a_placeholder_is_no_artifact_and_gives_way_to_the_sample() {
    let book = Folder::book("<<#kernel-support Add>>");
    std::fs::remove_file(book.path("kernel-support.json")).unwrap();
    assert_has(&book.sh("install").ok(), "Next, put an artifact");
    assert_has(&book.errors(), "there is no artifact at");
    book.sh("install --sample").ok();
    assert_has(&book.build(Series::V05).main("a.html"), "TensorFlow");
}

#[test]
fn the_notes_file_is_valid_as_it_is_made_and_never_replaced() {
    let book = Folder::book("<<#kernel-support Add>>").config("notes = 'notes.toml'");
    book.sh("install").ok();
    book.build(Series::V05);
    let book = book.file("notes.toml", "# Mine");
    book.sh("install").ok();
    assert_eq!(book.read("notes.toml"), "# Mine");
}

#[test]
fn it_never_makes_the_order_a_circle() {
    for keys in [
        "before = ['links']",
        "after = ['gettext']\n[preprocessor.gettext]",
        "[preprocessor.gettext]\nbefore = ['links']",
        "before = ['b']\n[preprocessor.b]\nbefore = ['links']",
    ] {
        let book = Folder::book("").config(keys);
        book.sh("install").ok();
        mdbook_driver::MDBook::load(book.root()).expect(keys);
    }
}
