//! Which files `artifacts` names.

use serde_json::json;

use crate::harness::*;

/// A book in `docs`. Its would-be artifacts are empty, so that an error names each one it reads.
fn book_with(files: &[&str]) -> Folder {
    let mut folder = Folder::empty().file("docs/src/SUMMARY.md", "");
    for file in files {
        folder = folder.file(file, "");
    }
    folder
}

fn check(folder: &Folder, glob: &str) -> String {
    let table = format!("[preprocessor.kernel-support]\nartifacts = {}", json!(glob));
    std::fs::write(folder.path("docs/book.toml"), table).unwrap();
    folder.sh("check docs").refusal()
}

/// The files that are read, in order and from `docs`.
fn named_by(folder: &Folder, glob: &str) -> String {
    let said = check(folder, glob);
    let errors = said.lines().filter(|line| line.contains("` is empty"));
    let paths = errors.map(|line| between(line, "`", "`").trim_start_matches("docs/"));
    paths.collect::<Vec<_>>().join(" ")
}

#[test]
fn wildcards_and_braces_list_files_in_alphabetical_order() {
    let folder = book_with(&[
        "docs/k/b.json",
        "docs/k/a.json",
        "docs/k/ö.json",
        "docs/k/.h.json",
        "docs/k/.git/g.json",
        "docs/k/as.json/z.json",
        "docs/m/c.json",
        "up/u.json",
    ]);
    for (glob, files) in [
        ("k/*.json", "k/a.json k/b.json k/ö.json"),
        ("./k/?.json", "k/a.json k/b.json k/ö.json"),
        ("k/[!a].json", "k/b.json k/ö.json"),
        ("k/[bä-ü].json", "k/b.json k/ö.json"),
        ("k/{b,a,gone}.json", "k/a.json k/b.json"),
        ("{m/*,k/{a,b}}.json", "k/a.json k/b.json m/c.json"),
        ("k/a{,.json}", "k/a.json"),
        ("k/**/*.json", "k/a.json k/as.json/z.json k/b.json k/ö.json"),
        ("**/**/c.json", "m/c.json"),
        ("m/**", "m/c.json"),
        ("*/c.json", "m/c.json"),
        ("k/.*.json", "k/.h.json"),
        ("k/.git/*.json", "k/.git/g.json"),
        ("../up/*.json", "up/u.json"),
        ("{../up,m}/*.json", "up/u.json m/c.json"),
    ] {
        assert_eq!(named_by(&folder, glob), files, "{glob}");
    }
    let absolute = folder.root().canonicalize().unwrap().join("up/*.json");
    assert_eq!(named_by(&folder, absolute.to_str().unwrap()), "up/u.json");
}

#[test]
fn a_name_with_brackets_or_braces_is_taken_as_it_is() {
    let folder = book_with(&[
        "docs/k[1].json",
        "docs/k1.json",
        "docs/{a,b}/x.json",
        "docs/a/x.json",
        "docs/v{1}/y{.json",
        "docs/w[2]/z.json",
    ]);
    for (glob, files) in [
        ("k[1].json", "k[1].json"),
        ("k[[]1[]].*", "k[1].json"),
        ("{a,b}/*.json", "{a,b}/x.json"),
        ("v{1}/y{*", "v{1}/y{.json"),
        ("[{]a,b[}]/x.json", "{a,b}/x.json"),
        ("w[2]/*.json", "w[2]/z.json"),
    ] {
        assert_eq!(named_by(&folder, glob), files, "{glob}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles_and_a_broken_one_is_reported() {
    use std::os::unix::fs::symlink;
    let folder = book_with(&["docs/k/a.json", "up/u.json"]);
    symlink("../../up", folder.path("docs/k/linked")).unwrap();
    symlink(".", folder.path("docs/k/circle")).unwrap();
    assert_eq!(named_by(&folder, "k/**/*.json"), "k/a.json k/linked/u.json");
    symlink("gone", folder.path("docs/k/broken.json")).unwrap();
    assert_has(&check(&folder, "k/*.json"), "broken.json");
}

#[test]
fn a_glob_that_cannot_work_is_shown_in_book_toml() {
    for (glob, reason) in [
        ("k/[a.json".to_owned(), "is not a valid glob"),
        ("{a,b}".repeat(40), "alternatives"),
        ("{a,b}.json".to_owned(), "there is no artifact at"),
    ] {
        let said = check(&book_with(&[]), &glob);
        assert_has(&said, reason);
        assert_has(&said, "book.toml:2:1");
    }
}
