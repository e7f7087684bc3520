//! Our place among a book's preprocessors. Real mdBook says what the order is.

use crate::harness::*;

const LOST: &str = "mdBook includes files only after this preprocessor has run";
const NO_DEFAULTS: &str = "[build]\nuse-default-preprocessors = false";

fn including(keys: &str) -> Folder {
    Folder::book("{{#include part.md}}")
        .file("src/part.md", "<<#kernel-support Add>>")
        .config(keys)
}

/// The table of a preprocessor that takes a place in the order, and changes nothing.
fn bystander(name: &str, keys: &str) -> String {
    format!("\n[preprocessor.{name}]\ncommand = 'false'\n{keys}")
}

#[test]
fn an_included_directive_works_wherever_links_runs_first() {
    for keys in [
        "after = ['index']".to_owned(),
        "[preprocessor.links]\nbefore = ['kernel-support']".to_owned(),
        "[preprocessor.index]\nbefore = ['kernel-support']".to_owned(),
        "after = ['b']".to_owned() + &bystander("b", "after = ['links']"),
        bystander("z", "before = ['kernel-support']"),
        format!("after = ['links']\n[preprocessor.links]\n{NO_DEFAULTS}"),
    ] {
        let book = including(&keys);
        for series in BOTH {
            assert_has(&book.build(series).main("a.html"), "◐ Host");
        }
        book.sh("check").ok();
    }
}

#[test]
fn an_included_directive_fails_wherever_links_runs_later() {
    for keys in [
        "after = ['nobody']".to_owned(),
        "before = ['links']".to_owned(),
        "after = ['index']\n[preprocessor.links]\nafter = ['index']".to_owned(),
        "after = ['index']".to_owned() + &bystander("b", "before = ['links']"),
        format!("after = ['index']\n[preprocessor.links]\n{NO_DEFAULTS}"),
    ] {
        let book = including(&keys);
        assert_has(&book.errors(), LOST);
        assert_has(&book.try_build(Series::V04).unwrap_err(), LOST);
    }
}

#[test]
fn where_links_never_runs_an_include_is_only_text() {
    for keys in ["", "after = ['links']"] {
        let book = including(&format!("{keys}\n{NO_DEFAULTS}"))
            .file("src/part.md", "<<#kernel-support Nothing>>");
        for series in BOTH {
            assert_has(&book.build(series).main("a.html"), "{{#include part.md}}");
        }
        book.sh("check").ok();
    }
}

#[test]
fn the_name_of_our_table_decides_a_tie() {
    for (name, works) in [("tables", true), ("devices", false)] {
        let book = including("");
        let table = format!(".{name}]");
        let renamed = book.read("book.toml").replace(".kernel-support]", &table);
        let book = book.file("book.toml", renamed);
        for series in BOTH {
            assert_eq!(book.try_build(series).is_ok(), works);
        }
        assert_eq!(book.sh("check").code == 0, works);
    }
}

#[test]
fn behind_a_script_the_chapters_show_whether_links_has_run() {
    for (name, works) in [("tables", true), ("devices", false)] {
        let book = including("");
        let script = book.path("run.sh");
        let table = format!(
            "[preprocessor.{name}]\ncommand = \"sh '{}'\"",
            script.display()
        );
        let body = format!("exec '{BINARY}' \"$@\" 2>>\"$(dirname \"$0\")/stderr.txt\"");
        let book = book.file("book.toml", table).file("run.sh", body);
        for series in BOTH {
            assert_eq!(book.try_build(series).is_ok(), works);
        }
    }
}

#[test]
fn a_program_that_adds_the_trait_needs_no_table() {
    let book = including("").file("book.toml", "");
    let mut mdbook = mdbook_driver::MDBook::load(book.root()).unwrap();
    mdbook.with_preprocessor(mdbook_kernel_support::KernelSupport);
    mdbook.build().unwrap();
    assert_has(&book.main("a.html"), "◐ Host");
}

#[test]
fn check_rejects_a_circle_as_mdbook_does() {
    let book = including("after = ['links']\nbefore = ['links']");
    assert!(mdbook_driver::MDBook::load(book.root()).is_err());
    let output = book.sh("check");
    assert_eq!(output.code, 1);
    assert_has(&output.stderr, "`kernel-support` and `links`");
}

#[test]
fn a_readme_is_an_index_page_even_if_index_runs_later() {
    let book = Folder::book("<<#kernel-support * view=pages>>")
        .file("src/SUMMARY.md", "- [A](a.md)\n- [Add](add/README.md)")
        .file("src/add/README.md", "<<#kernel-support Add>>")
        .config("before = ['index']");
    for series in BOTH {
        assert_has(&book.build(series).main("a.html"), "add/index.html#ks-Add");
    }
}
