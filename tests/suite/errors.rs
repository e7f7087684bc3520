//! What an author sees when a book is wrong. `Folder::errors` also checks that `check` agrees.

use snapbox::{assert_data_eq, str};

use crate::harness::*;

#[test]
fn all_problems_are_reported_at_their_true_lines() {
    let book = Folder::book(
        "{{#include part.md:2:3}}\n\n<<#kernel-support add devices=TPU dtypes=flaot32>>\n",
    )
    .file("src/SUMMARY.md", "- [A](a.md)\n- [B](ops/README.md)")
    .file(
        "src/part.md",
        "<<#kernel-support NotIncluded>>\n\nSee <<#kernel-support Add device=CPU>>.\n",
    )
    .file("src/ops/README.md", "\n<<#kernel-support Add\n");
    assert_data_eq!(
        book.errors(),
        str![[r#"
error: unknown option `device`
 --> src/part.md:3:27
  |
3 | See <<#kernel-support Add device=CPU>>.
  |                           ^^^^^^
  |
  = help: did you mean `devices`?

error: Acme 1.2.0 has no op named `add`
 --> src/a.md:3:19
  |
3 | <<#kernel-support add devices=TPU dtypes=flaot32>>
  |                   ^^^
  |
  = help: did you mean `Add`?

error: unknown device `TPU`
 --> src/a.md:3:31
  |
3 | <<#kernel-support add devices=TPU dtypes=flaot32>>
  |                               ^^^
  |
  = help: the devices are `CPU`, `GPU`, `NPU`

error: unknown dtype `flaot32`
 --> src/a.md:3:42
  |
3 | <<#kernel-support add devices=TPU dtypes=flaot32>>
  |                                          ^^^^^^^
  |
  = help: did you mean `float32`?

error: this directive is never closed
 --> src/ops/README.md:2:1
  |
2 | <<#kernel-support Add
  | ^^^^^^^^^^^^^^^^^^^^^
  |
  = help: end it with `>>` on the same line

"#]]
    );
}

#[test]
fn a_misspelt_directive_fails_with_the_right_spelling() {
    let spellings = [
        "<<kernel-support Add>>",
        "{{#kernel-support Add}}",
        "{{ #kernel-support Add }}",
        "<#kernel-support Add>",
        "<kernel-support Add>",
        "<< #kernel-support Add>>",
        "<<#Kernel-Support Add>>",
        "<<#kernel_support Add>>",
        "<<#kernel support Add>>",
        "<<#kernal-suport Add>>",
        "<<#kernel-support:Add>>",
        "<<#kernel-supportAdd>>",
        "«#kernel-support Add»",
    ];
    let errors = Folder::book(&spellings.join("\n\n")).errors();
    assert_eq!(
        errors
            .matches("= help: write `<<#kernel-support Add>>`")
            .count(),
        spellings.len(),
        "{errors}"
    );
}

#[test]
fn each_bad_request_says_what_to_do() {
    let cases = [
        ("<<#kernel-support>>", "no op is named"),
        ("<<#kernel-support Add devices=>>", "`devices` has no value"),
        (
            "<<#kernel-support Add devices=CPU GPU>>",
            "a list is separated by commas",
        ),
        (
            "<<#kernel-support Add view=tabel>>",
            "did you mean `table`?",
        ),
        ("<<#kernel-support Add opset=1>>", "Acme has no opsets"),
        (
            "<<#kernel-support Add version=9>>",
            "the versions here are 1.2.0",
        ),
        (
            "<<#kernel-support Add view=changes>>",
            "there is no earlier version",
        ),
        (
            "<<#kernel-support Add from=1>>",
            "`from` needs `view=changes`",
        ),
        ("<<#kernel-support Conv*>>", "`Conv*` matches no op"),
        (
            "<<#kernel-support Add framework=jax>>",
            "choose from `Acme`",
        ),
        ("See <<#kernel-support *>>.", "put it alone on its line"),
        (
            "[a]: x \"<<#kernel-support Add>>\"",
            "the directive would be lost",
        ),
        ("\\<\\<\\#kernel-support Add>>", "before = [\"gettext\"]"),
    ];
    for (chapter, advice) in cases {
        assert_has(&Folder::book(chapter).errors(), advice);
    }
}

#[test]
fn an_included_directive_fails_if_the_order_would_hide_it() {
    let book = Folder::book("{{#include part.md}}")
        .file("src/part.md", "\n<<#kernel-support Add>>")
        .config("");
    assert_data_eq!(
        book.errors(),
        str![[r#"
error: this directive is in an included file, but mdBook includes files only after this preprocessor has run
 --> src/part.md:2:1
  |
2 | <<#kernel-support Add>>
  | ^^^^^^^^^^^^^^^^^^^^^^^
  |
  = help: add `after = ["links"]` under `[preprocessor.kernel-support]` in book.toml, or run `mdbook-kernel-support install`

"#]]
    );
    for series in BOTH {
        assert!(book.try_build(series).is_err());
    }
}

#[test]
fn a_wrong_setting_is_shown_in_book_toml() {
    assert_data_eq!(
        Folder::book("").config("artifact = \"x.json\"").errors(),
        str![[r#"
error: unknown key `artifact` in `[preprocessor.kernel-support]`
 --> book.toml:3:1
  |
3 | artifact = "x.json"
  | ^^^^^^^^^^^^^^^^^^^
  |
  = help: did you mean `artifacts`?

"#]]
    );
    assert_has(
        &Folder::book("<<#kernel-support Add>>")
            .config("devices = [\"TPU\"]")
            .errors(),
        "--> book.toml:3:1",
    );
}

#[test]
fn a_book_never_falls_back_to_the_bundled_artifact() {
    assert_has(
        &Folder::book("<<#kernel-support Add>>")
            .config("artifacts = \"kernels/*.json\"")
            .errors(),
        "there is no artifact at `kernels/*.json`",
    );
}
