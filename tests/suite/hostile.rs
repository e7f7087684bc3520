//! Text from an artifact stays text everywhere.

use serde_json::json;

use crate::harness::*;

const HOSTILE: &str =
    "<script>alert(1)</script>|`x`*y*{{#include secret.md}}../\u{1b}[31m\u{9b}\"'\n\n# z";

fn book() -> Folder {
    let mut artifact = artifact("1", json!([]));
    let name = |prefix: &str| format!("{prefix}{HOSTILE}");
    artifact["source"] =
        json!({ "framework": name("F"), "version": name("1"), "build": name("B") });
    artifact["devices"] = json!([{ "id": "CPU", "label": name("D") }]);
    artifact["dtypes"] = json!([name("t"), "int32"]);
    let kernel = json!({
        "device": "CPU", "types": { name("P"): [name("t")] }, "when": { name("w"): [name("v")] }, "note": name("n"),
        "host_memory": [name("h")], "locations": [{ "file": name("f"), "line": 1 }],
    });
    let op = |id: &str| json!({ "name": id, "params": [{ "name": name("P") }], "inputs": { name("i"): name("P") }, "kernels": [kernel] });
    artifact["ops"] = json!([op(&name("O")), op("Plain")]);
    // Running before `links` gives an include in our output its chance.
    Folder::book("<<#kernel-support * view=pages>>\n\nSee <<#kernel-support Plain>>.")
        .file("kernel-support.json", artifact)
        .file("src/secret.md", "LEAKED")
        .config("source-url = \"https://example.org/{path}\"")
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
    let markdown = book().markdown("a/Plain.md");
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        mdbook_markdown::new_cmark_parser(&markdown, &Default::default()),
    );
    assert_inert(&html);
    assert_has(
        between(&html, "<tbody>", "</td>"),
        "t&lt;script&gt;alert(1)&lt;/script&gt;|`x`*y*{{#include secret.md}}../",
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
