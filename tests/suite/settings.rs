//! The keys in `book.toml`, and the `MDBOOK_*` variables that override them.

use serde_json::json;

use crate::harness::*;

const ADD: &str = "<<#kernel-support Add>>";
const ARTIFACTS: &str = "MDBOOK_PREPROCESSOR__KERNEL_SUPPORT__ARTIFACTS";

fn run_with(book: &Folder, line: &str, variable: &str, value: &str) -> Output {
    let arguments: Vec<&str> = line.split(' ').collect();
    finish(book.command(&arguments).env(variable, value))
}

fn with_mul() -> Folder {
    let ops = json!([op("Mul", json!([{ "device": "CPU" }]))]);
    Folder::book(ADD).file("mul.json", artifact("1", ops))
}

#[test]
fn every_wrong_key_is_reported_at_its_line() {
    let keys = [
        ("artifacts = []", "`artifacts` is empty"),
        ("notes = 1", "`notes` must be a string"),
        ("versions = [2.1]", "must be a string or a list of strings"),
        ("source-url = 'x'", "`source-url` has no `{path}`"),
        ("deny = 'undocumented'", "did you mean `undocumented-op`?"),
        ("renderer = ['html']", "did you mean `renderers`?"),
        ("source_url = 'x'", "did you mean `source-url`?"),
    ];
    let lines = keys.map(|(line, _)| line).join("\n");
    let errors = Folder::book(ADD).config(&lines).errors();
    for (line, advice) in keys {
        let error = errors.split("\n\n").find(|error| error.contains(line));
        assert_has(error.expect(line), advice);
    }
}

#[test]
fn our_keys_and_mdbooks_own_are_accepted() {
    let keys = "versions = ['1.2.0']\ndevices = ' CPU '\nrenderers = ['html']\noptional = false";
    let book = Folder::book(ADD).config(keys);
    for series in BOTH {
        assert!(!book.build(series).main("a.html").contains("GPU"));
    }
    book.sh("check").ok();
}

#[test]
fn check_accepts_what_only_mdbook_04_does() {
    let book = Folder::book(ADD).config("[book]\nmultilingual = false\n[mine]\nsince = 2020-01-01");
    book.build(Series::V04).sh("check").ok();
}

#[test]
fn check_points_at_a_setting_of_mdbooks_that_has_the_wrong_type() {
    let output = Folder::book(ADD).config("after = 'links'").sh("check");
    assert_eq!(output.code, 1);
    assert_has(&output.stderr, "--> book.toml:3:1");
}

#[test]
fn a_table_under_another_name_is_ours_if_it_runs_our_command() {
    let book = Folder::book(ADD).config("devices = 'CPU'");
    let renamed = book.read("book.toml").replace(".kernel-support]", ".ks]");
    let book = book.file("book.toml", renamed);
    for series in BOTH {
        assert!(!book.build(series).main("a.html").contains("GPU"));
    }
    book.sh("check").ok();
    book.sh("install").ok();
    assert!(!book.read("book.toml").contains(".kernel-support]"));
}

#[test]
fn check_show_and_query_follow_a_variable() {
    let book = with_mul();
    let table = "MDBOOK_PREPROCESSOR__KERNEL_SUPPORT";
    for (variable, value) in [
        (ARTIFACTS, "mul.json"),
        (ARTIFACTS, r#"["mul.json"]"#),
        (table, r#"{"artifacts": "mul.json"}"#),
    ] {
        let checked = run_with(&book, "check", variable, value);
        assert_has(&checked.stderr, "has no op named `Add`");
        run_with(&book, "show Mul", variable, value).ok();
        run_with(&book, "query Mul --device CPU", variable, value).ok();
    }
}

#[test]
fn check_follows_variables_for_mdbooks_own_settings() {
    let book = Folder::book(ADD)
        .file("fr/SUMMARY.md", "- [B](b.md)")
        .file("fr/b.md", "<<#kernel-support Ajouter>>")
        .file("src/SUMMARY.md", "- [A](a.md)\n- [Later](later.md)");
    book.sh("check").ok();
    run_with(&book, "check", "MDBOOK_VERSION", "null").ok();
    let french = run_with(&book, "check", "MDBOOK_BOOK__SRC", "fr");
    assert_has(&french.stderr, "--> fr/b.md:1:19");
    let strict = run_with(&book, "check", "MDBOOK_BUILD__CREATE_MISSING", "false");
    assert_has(&strict.refusal(), "later.md");
}

#[test]
fn a_wrong_variable_is_blamed_and_not_the_line_that_it_overrides() {
    let book = with_mul().config("artifacts = 'mul.json'");
    let said = run_with(&book, "check", ARTIFACTS, "gone.json").refusal();
    assert_has(&said, ARTIFACTS);
    assert!(!said.contains("book.toml:"), "{said}");
}

#[test]
fn install_goes_by_the_file_alone() {
    let book = with_mul();
    run_with(&book, "install", ARTIFACTS, "mul.json").ok();
    assert!(!book.read("book.toml").contains("mul.json"));
}
