//! Text from an artifact stays text everywhere.

use serde_json::{Value, json};

use crate::harness::*;

const HOSTILE: &str =
    "<script>alert(1)</script>|`x`*y*{{#include secret.md}}../\u{1b}[31m\u{9b}\"'\n\n# z";

/// What a CI runner would obey, as a name could hold it.
const COMMANDS: [&str; 5] = [
    "::warning::x",
    "\u{200b} :\u{ad}:warning::x",
    "x\u{2028}::warning::x",
    "x ##[error]x",
    "##vso[task.complete]x",
];

/// An artifact in which every name and note is `text` and then a letter.
fn artifact_full_of(text: &str, version: &str) -> Value {
    let [param, dtype] = ["P", "t"].map(|letter| format!("{text}{letter}"));
    let kernel = json!({
        "device": "CPU",
        "types": { &param: [dtype] },
        "when": { format!("{text}w"): [format!("{text}v")] },
        "note": format!("{text}n"),
        "host_memory": [format!("{text}h")],
        "locations": [{ "file": format!("{text}f"), "line": 1 }],
    });
    let ops = [format!("{text}O"), "Plain".to_owned()].map(|name| {
        json!({
            "name": name,
            "params": [{ "name": param }],
            "inputs": { format!("{text}i"): param },
            "kernels": [kernel],
        })
    });
    let mut artifact = artifact(&format!("{text}{version}"), json!(ops));
    artifact["source"]["framework"] = format!("{text}F").into();
    artifact["source"]["build"] = format!("{text}B").into();
    artifact["devices"] = json!([{ "id": "CPU", "label": format!("{text}D") }]);
    artifact["dtypes"] = json!([dtype, "int32"]);
    artifact
}

fn book_full_of(text: &str) -> Folder {
    // Running before `links` gives an include in our output its chance.
    Folder::book("<<#kernel-support * view=pages>>\n\n<<#kernel-support Plain>>, in short.")
        .file("kernel-support.json", artifact_full_of(text, "1"))
        .file("src/secret.md", "LEAKED")
        .config("source-url = \"https://example.org/{path}\"")
}

fn book() -> Folder {
    book_full_of(HOSTILE)
}

fn markdown_to_html(markdown: &str) -> String {
    let events = mdbook_markdown::new_cmark_parser(markdown, &Default::default());
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// Reads `output` as the most lenient of runners would.
#[track_caller]
fn assert_no_command(output: &str) {
    let ignored = regex::Regex::new(r"\x1b\[[0-9;]*m|\p{Cf}").unwrap();
    let command = regex::Regex::new(r"(^|[\n\r\u{85}\u{2028}])\s*::|##(vso)?\[").unwrap();
    let read = ignored.replace_all(output, "");
    assert!(!command.is_match(&read), "{output}");
}

#[track_caller]
fn assert_inert(text: &str) {
    for sign in [
        "<script>alert",
        "LEAKED",
        "\u{1b}",
        "\u{9b}",
        "<em>y",
        "<code>x<",
        "id=\"z\"",
    ] {
        assert!(!text.contains(sign), "{sign:?} in {text}");
    }
}

#[test]
fn in_html() {
    for series in BOTH {
        let book = book();
        book.build(series);
        for page in ["a.html", "a/Plain.html", "print.html", "toc.html"] {
            assert_inert(&book.read(&format!("book/{page}")));
        }
        assert_has(&book.main("a.html"), "alert(1)");
        assert_eq!(broken_links(&book.path("book")), [""; 0]);
    }
}

#[test]
fn in_markdown() {
    let html = markdown_to_html(&book().markdown("a/Plain.md"));
    assert_inert(&html);
    assert_has(
        between(&html, "<tbody>", "</td>"),
        "<td>&lt;script&gt;alert(1)&lt;/script&gt;|`x`*y*{{#include secret.md}}../",
    );
}

#[test]
fn in_the_terminal() {
    for line in [
        "show * view=pages",
        "show * --format json",
        "show Nothing",
        "query Plain --device x",
        "query Plain --device CPU",
        "check",
    ] {
        let book = book();
        let output = finish(
            book.command(&line.split(' ').collect::<Vec<_>>())
                .env("CLICOLOR_FORCE", "1")
                .env_remove("NO_COLOR"),
        );
        let said = output.stdout + &output.stderr;
        assert!(
            !said.contains("../\u{1b}") && !said.contains('\u{9b}') && !said.contains("\n# z"),
            "{line}: {said:?}"
        );
    }
}

#[test]
fn no_subcommand_prints_a_workflow_command() {
    let lines = [
        "show * view=pages",
        "show * view=pages --format markdown",
        "show * view=pages --format html",
        "show * --format json",
        "show Plain devices=x",
        "query Plain --device CPU",
        "check --verbose",
        "check --deny undocumented-op",
        "diff kernel-support.json new.json",
        "diff kernel-support.json new.json --format markdown",
        "diff kernel-support.json new.json --format json",
        "show Plain --artifact broken.json",
    ];
    for text in COMMANDS {
        let mut new = artifact_full_of(text, "2");
        new["ops"][0]["kernels"] = json!([]);
        let broken = json!({ "schema_version": "1.0.0", text: 1 });
        let book = book_full_of(text)
            .file("new.json", new)
            .file("broken.json", broken);
        for line in lines {
            let arguments: Vec<&str> = line.split(' ').collect();
            let coloured = book.command(&arguments).env("CLICOLOR_FORCE", "1");
            let output = finish(coloured.env_remove("NO_COLOR"));
            assert_no_command(&output.stdout);
            assert_no_command(&output.stderr);
        }
    }
}

#[test]
fn no_chapter_or_title_holds_a_workflow_command() {
    for text in COMMANDS {
        let book = book_full_of(text);
        assert_no_command(&book.build(Series::V05).read("book/toc.html"));
        assert_no_command(&book.markdown("a.md"));
        assert_no_command(&book_full_of(text).markdown("a/Plain.md"));
    }
}

#[test]
fn a_command_cannot_be_put_together_from_spans() {
    let note = "[[note]]\nop = \"Add\"\ntext = '`:`:warning::a `#`#\\[error] **#**`#`\\[error]'";
    let book = Folder::book("")
        .config("notes = \"notes.toml\"")
        .file("notes.toml", note);
    let answer = book.sh("query Add --device CPU T=int32").ok();
    assert_has(&answer, "warning::a");
    assert_no_command(&answer);
}

#[test]
fn json_html_and_markdown_lose_nothing_of_a_workflow_command() {
    let book = book_full_of("::##[error]");
    let table = book.sh("show Plain --format json").json().remove(0);
    assert_eq!(table["builds"], json!(["::##[error]B"]));

    let question = r###"{"op": "::##[error]X", "device": "CPU"}"###;
    let batch = finish(book.command(&["query", "--batch"]).stdin(question));
    assert_no_command(&batch.stdout);
    assert_has(&batch.json()[0].to_string(), "`::##[error]O`");

    let html = book.sh("show Plain --format html").ok();
    assert_has(&html.replace("&#91;", "["), "<code>::##[error]P</code>");
    let markdown = book.sh("show Plain --format markdown").ok();
    assert_has(
        &markdown_to_html(&markdown),
        "<th>::##[error]P (of ::##[error]i)</th>",
    );
}

#[test]
fn an_annotation_holds_no_second_command() {
    for text in COMMANDS {
        let book = book_full_of(text).file("src/a.md", "<<#kernel-support Nothing>>");
        let output = finish(book.command(&["check"]).env("GITHUB_ACTIONS", "true"));
        let (place, message) = output.stdout[2..].split_once("::").unwrap();
        assert!(place.starts_with("error file="), "{}", output.stdout);
        assert_no_command(&message.replace("%0A", "\n"));
    }
}

#[test]
fn the_error_that_the_library_returns_holds_no_workflow_command() {
    for text in COMMANDS {
        let book = book_full_of(text).file("src/a.md", "<<#kernel-support Nothing>>");
        let error = mdbook_driver::MDBook::load(book.root())
            .unwrap()
            .with_preprocessor(mdbook_kernel_support::KernelSupport)
            .build()
            .unwrap_err();
        assert_has(&error.to_string(), "has no op named");
        assert_no_command(&format!("{error}\n{error:?}\n{error:#?}"));
    }
}
