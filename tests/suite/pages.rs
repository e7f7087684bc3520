//! Overviews' links and generated pages.

use serde_json::{Value, json};

use crate::harness::*;

const PAGES: &str = "<<#kernel-support * view=pages>>";

fn book_of(names: &[&str], chapter: &str) -> Folder {
    let ops: Vec<_> = names
        .iter()
        .map(|name| op(name, json!([{ "device": "GPU", "host_memory": ["axis"] }])))
        .collect();
    Folder::book(chapter).file("kernel-support.json", artifact("1", json!(ops)))
}

#[test]
fn an_op_gets_a_page_unless_the_author_has_one() {
    for series in BOTH {
        let book = book_of(&["Add", "Mul", "Sub"], "")
            .file(
                "src/SUMMARY.md",
                "- [Tour](a.md)\n- [All](deep/er/all.md)\n  - [Mine](deep/er/all/mul.md)\n\
                - [Add](<my ops/add.md>)",
            )
            .file("src/deep/er/all.md", "<<#kernel-support * view=pages>>")
            .file("src/deep/er/all/mul.md", "Not about the op.")
            .file(
                "src/a.md",
                "<<#kernel-support Add>>\n\n<<#kernel-support Sub example=true>>",
            )
            .file("src/my ops/add.md", "<<#kernel-support Add>>")
            .config("[output.html]\nedit-url-template = \"https://example.org/{path}\"");
        let overview = book.build(series).main("deep/er/all.html");
        assert_has(&overview, "href=\"../../my%20ops/add.html#ks-Add\"");
        assert_has(&overview, "href=\"all/Sub.html\"");
        assert_has(&overview, "href=\"all/Mul-");
        assert_has(&book.main("deep/er/all/mul.html"), "Not about the op.");
        assert!(!book.path("book/deep/er/all/Add.html").exists());
        assert_eq!(broken_links(&book.path("book")), [""; 0]);

        let page = book.read("book/deep/er/all/Sub.html");
        assert_has(&page, "https://example.org/src/deep/er/all.md");
        assert_has(
            between(&page, "Arguments that stay in host memory", "</table>"),
            "<code>axis</code>",
        );
        assert_has(&book.read("book/toc.html"), "2.3.</strong> Sub</a>");
        let index = std::fs::read_dir(book.path("book"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .find(|path| path.to_string_lossy().contains("searchindex"));
        assert_has(
            &std::fs::read_to_string(index.unwrap()).unwrap(),
            "deep/er/all/Sub.html",
        );
    }
}

#[test]
fn file_names_are_safe_and_distinct_on_any_disk() {
    let long = "X".repeat(300);
    let names = [
        "FFT", "fft", "Fft", "index", "print", "CON", "com1", "../../up", "a/b", "a>b", "a::b",
        "日本", "語", &long,
    ];
    let book = book_of(&names, "")
        .file("src/SUMMARY.md", "- [A](README.md)")
        .file("src/README.md", "<<#kernel-support * view=pages>>");
    let overview = book.build(Series::V05).main("index.html");
    let links: std::collections::BTreeSet<String> = overview
        .split("href=\"")
        .skip(1)
        .map(|link| link.split(".html\"").next().unwrap().to_lowercase())
        .collect();
    assert_eq!(links.len(), names.len());
    assert!(
        links
            .iter()
            .all(|link| link.len() < 120
                && link.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')),
        "{links:?}"
    );
    assert!(
        ["index", "print", "con", "com1"]
            .iter()
            .all(|reserved| !links.contains(*reserved))
    );
    assert_eq!(broken_links(&book.path("book")), [""; 0]);
}

fn count(line: &str) -> usize {
    Folder::empty().sh(line).json().len()
}

#[test]
fn internal_ops_are_left_out_unless_asked_for() {
    assert_eq!(count("show * --format json"), 1464);
    assert_eq!(count("show * internal=true --format json"), 1911);
    assert_has(
        &Folder::empty().sh("show _Fused*").refusal(),
        "add `internal=true`",
    );
}

fn build(label: &str, ops: Value) -> Value {
    let mut artifact = artifact("1", ops);
    artifact["source"]["build"] = label.into();
    artifact
}

#[test]
fn builds_stand_side_by_side_and_one_may_lack_an_op() {
    let folder = Folder::empty()
        .file(
            "cuda.json",
            build("CUDA", json!([op("Add", json!([{ "device": "GPU" }]))])),
        )
        .file("rocm.json", build("ROCm", json!([op("Mul", json!([]))])));
    let table = folder
        .sh("show Add devices=GPU --artifact cuda.json --artifact rocm.json --format markdown")
        .ok();
    assert_has(
        &table,
        "in Acme 1, CUDA and ROCm builds; as registered, not run\n\n| `T` | GPU (CUDA) | GPU (ROCm) |",
    );
    assert_has(
        &table,
        "| ✓ Yes | ✕ No ¹ |\n\n¹ This build does not have it.",
    );
}

/// The page that the overview in `a.html` links to for `Add`.
fn page_of_add(book: &Folder) -> String {
    let page = between(&book.main("a.html"), "href=\"", "\"").to_owned();
    assert_has(&book.main(&page), "Arguments that stay in host memory");
    page
}

#[test]
fn a_generated_page_and_a_static_file_both_survive() {
    for file in ["a/Add.html", "A/add.HTML", "a/Add.html/inner.txt", "a"] {
        let book = book_of(&["Add"], PAGES).file(&format!("src/{file}"), "Mine");
        for series in BOTH {
            assert_ne!(page_of_add(book.build(series)), "a/Add.html");
            assert_eq!(book.read(&format!("book/{file}")), "Mine");
        }
    }
}

#[test]
fn a_generated_page_and_a_redirect_both_survive() {
    for source in ["/a/Add.html", "a/Add.html", "./a/Add.html", "/a"] {
        let keys = format!("[output.html.redirect]\n'{source}' = 'elsewhere.html'");
        let book = book_of(&["Add"], PAGES).config(&keys);
        for series in BOTH {
            assert_ne!(page_of_add(book.build(series)), "a/Add.html");
            assert_has(&book.read(&format!("book/{source}")), "elsewhere.html");
        }
    }
}

#[test]
fn a_generated_page_and_the_404_page_both_survive() {
    let book = book_of(&["Add"], PAGES)
        .file("src/a/Add.md", "Not found.")
        .config("[output.html]\ninput-404 = 'a/Add.md'");
    for series in BOTH {
        assert_ne!(page_of_add(book.build(series)), "a/Add.html");
        assert_has(&book.main("a/Add.html"), "Not found.");
    }
}

#[test]
fn what_never_reaches_its_path_does_not_move_a_generated_page() {
    let book = book_of(&["Add"], PAGES)
        .file("src/a/Add.md", "Not in the summary.")
        .file("src/a/Add.png", "")
        .config("[output.html.redirect]\n'/a/Add.html#old' = '#new'");
    assert_eq!(page_of_add(book.build(Series::V05)), "a/Add.html");
}
