//! Descriptions, links and categories: where they come from, and where they show.

use serde_json::json;

use crate::harness::*;

fn book(chapter: &str, notes: &str) -> Folder {
    let on_cpu = json!([{ "device": "CPU" }]);
    let mut add = op("Add", on_cpu.clone());
    add["description"] = json!("Adds <two> tensors.");
    add["url"] = json!("https://example.org/add");
    add["category"] = json!("Math");
    let conv3d = op(
        "Conv3D",
        json!([{ "device": "GPU", "types": { "T": ["float32"] } }]),
    );
    let ops = json!([add, op("Conv2D", on_cpu), conv3d, { "name": "Const" }]);
    Folder::book(chapter)
        .file("kernel-support.json", artifact("1", ops))
        .file("notes.toml", notes)
        .config("after = [\"links\"]\nnotes = \"notes.toml\"")
}

const LAYERS: &str = "[[note]]\nop = 'Conv*'\ncategory = 'Layers'\n";

#[test]
fn the_overview_and_the_sidebar_are_grouped_and_pages_keep_their_addresses() {
    for series in BOTH {
        let book = book("<<#kernel-support * view=pages>>", LAYERS);
        let overview = book.build(series).main("a.html");
        let order = [
            "Layers", "Conv2D", "Conv3D", "Math", "Add", "Other", "Const",
        ];
        for page in [&overview, &book.read("book/toc.html")] {
            let places = order.map(|word| page.find(&format!("{word}<")).unwrap());
            assert!(places.is_sorted(), "{page}");
        }
        for page in [
            overview,
            book.main("a/Add.html"),
            book.main("a/category-Math.html"),
        ] {
            assert_has(&page, "href=\"https://example.org/add\"");
            assert_has(
                &page.replace("&#60;", "&lt;").replace("&#62;", "&gt;"),
                "Adds &lt;two&gt;",
            );
        }
        assert_eq!(broken_links(&book.path("book")), [""; 0]);
    }
    for directive in ["* group=false", "Add Conv2D"] {
        let page = book(&format!("<<#kernel-support {directive}>>"), LAYERS).markdown("a.md");
        assert!(!page.contains("Layers"), "{page}");
    }
}

#[test]
fn a_note_on_one_op_wins_over_a_glob_and_the_artifact_and_its_alias_works_in_other_notes() {
    let notes = "[[note]]\nop = 'plus'\ntext = 'By its alias.'\n\
        [[note]]\nop = 'Add'\naliases = 'plus'\ndescription = 'Sums.'\ncategory = 'Sums'\n\
        [[note]]\nop = '*'\ncategory = 'All'\nurl = 'https://example.org/ops'\n";
    let page = book("", notes).sh("show plus view=pages").ok();
    for part in [
        "Sums.\n",
        "Category: Sums.",
        "<https://example.org/ops>",
        "By its alias.",
    ] {
        assert_has(&page, part);
    }
}

#[test]
fn a_note_with_a_glob_goes_on_the_cells_that_fit_and_shows_in_the_overview() {
    let notes = "[[note]]\nop = 'Con*'\ndevice = 'GPU'\ntypes = ['float16']\nexpect = 'no'\n\
        text = 'See [the issue](https://example.org/7).'\n\
        [[note]]\nop = 'Con*'\ndevice = 'CPU'\nstatus = 'conditional'\ntext = 'NHWC only.'\n";
    let overview = book("<<#kernel-support Con*>>", notes).markdown("a.md");
    for part in [
        "| Const | ✕ No | ✕ No |",
        "| Conv2D | △ Conditional ¹ (float16, float32, int32) | ✕ No ² |",
        "| Conv3D | ✕ No | ✓ float32 ² |",
        "² See [the issue](https://example.org/7).",
    ] {
        assert_has(&overview, part);
    }
}

#[test]
fn a_note_that_cannot_hold_fails_the_build() {
    for (note, expected) in [
        ("op = 'conv*'\ntext = 'a'", "`conv*` matches no op"),
        (
            "op = 'Conv*'\ndevice = 'GPU'\nexpect = 'no'\ntext = 'a'",
            "but `Conv3D` T=float32",
        ),
        (
            "op = 'Cons*'\nstatus = 'host'\ntext = 'a'",
            "matches no cell of any op",
        ),
        ("op = 'Conv*'\naliases = ['conv']", "an alias is for one op"),
        (
            "op = 'Add'\naliases = ['Const']",
            "already stands for `Const`",
        ),
        ("op = 'Add'\nurl = 'javascript:1'", "is not a web address"),
        ("op = 'Add'\ncategory = ' '", "this is empty"),
        (
            "op = 'Add'\ndevice = 'CPU'\ncategory = 'a'",
            "the note has no text",
        ),
        (
            "op = 'Ad'\ncategory = 'a'\ntext = 'b'",
            "did you mean `Add`?",
        ),
    ] {
        let said = book("", &format!("[[note]]\n{note}")).errors();
        assert_has(&said, expected);
        assert_eq!(said.matches("error").count(), 1, "{said}");
    }
}

#[test]
fn scan_keeps_the_first_sentence_of_a_doc() {
    let code = r#"
        REGISTER_OP("A").Doc(R"doc(
Adds one to each
element.
More on it.
)doc");
        REGISTER_OP("B").Input("x: float").Doc("Negates\n" "x: The input.");
        REGISTER_OP("C").Doc(MakeDoc(1));
        REGISTER_KERNEL_BUILDER(Name("A").Device(DEVICE_CPU), K);"#;
    let folder = Folder::empty().file("ops/a.cc", code);
    folder.sh("scan ops -o a.json").ok();
    assert_has(
        &folder.read("a.json"),
        r#""description":"Adds one to each element.""#,
    );
    assert_has(&folder.read("a.json"), r#""description":"Negates""#);
    assert_eq!(folder.op_names("a.json"), ["A", "B", "C"]);
}
