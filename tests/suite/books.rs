//! Where a directive can stand, and what becomes of the text around it.

use snapbox::{assert_data_eq, str};

use crate::harness::*;

const ADD: &str = "<<#kernel-support Add>>";

/// The page's block structure, with `ADD` for a directive and `TABLE` for each of our tables.
fn outline(chapter: &str, series: Series) -> String {
    outline_of(&Folder::book(&chapter.replace("ADD", ADD)), series)
}

fn outline_of(book: &Folder, series: Series) -> String {
    let main = book.build(series).main("a.html");
    let ours =
        regex::Regex::new(r#"(?s)<div class="?ks[" >].*?</table>\s*</div>.*?</div>"#).unwrap();
    ours.replace_all(&main, "TABLE")
        .replace('\n', "")
        .replace(" />", ">")
        .trim()
        .to_owned()
}

#[track_caller]
fn assert_outlines(cases: &[(&str, &str)]) {
    for series in BOTH {
        for (chapter, expected) in cases {
            assert_eq!(
                outline(chapter, series),
                *expected,
                "{series:?} {chapter:?}"
            );
        }
    }
}

fn squeezed(html: String) -> String {
    html.split_whitespace().collect()
}

#[test]
fn both_series_build_an_accessible_table() {
    for series in BOTH {
        let main = Folder::book(ADD)
            .build(series)
            .main("a.html")
            .replace('"', "");
        assert_has(
            &main,
            "<caption><code>Add</code> in Acme 1.2.0, CUDA build; as registered, not run</caption>",
        );
        assert_has(&main, "<th scope=col>Acme NPU</th>");
        assert_has(
            &main,
            "<th scope=row>int32</th> <td class=ks-yes data-name=CPU>✓ Yes</td> \
             <td class=ks-host data-name=GPU>◐ Host</td> \
             <td class=ks-unknown data-name=Acme NPU>? Unknown</td>",
        );
    }
}

#[test]
fn other_renderers_get_a_markdown_table() {
    assert_data_eq!(
        Folder::book(
            "> Before\n> <<#kernel-support Add devices=gpu,cpu dtypes=half,DT_INT32>>\n> After\n"
        )
        .markdown("a.md")
        .replace("> \n", ">\n"),
        str![[r#"
> Before
>
> `Add` in Acme 1.2.0, CUDA build; float16 and int32 only; as registered, not run
>
> | `T` | GPU | CPU |
> |---|---|---|
> | int32 | ◐ Host | ✓ Yes |
> | float16 | ✓ Yes | ✕ No |
>
> ◐ Host: registered for this device, but all its data stays in host memory, or it runs CPU code.
>
> After

"#]]
    );
}

#[test]
fn a_table_stays_in_its_container_and_the_text_goes_on() {
    let cases = [
        (
            "- a\n  - b\n    ADD\n  - c\n- d",
            "<ul><li>a<ul><li>bTABLE</li><li>c</li></ul></li><li>d</li></ul>",
        ),
        ("1. ADD\n2. b", "<ol><li>TABLE</li><li>b</li></ol>"),
        (
            "> - a\n>\n>   ADD\n>   *b*",
            "<blockquote><ul><li><p>a</p>TABLE<p><em>b</em></p></li></ul></blockquote>",
        ),
        ("a\nADD\n*b*", "<p>a</p>TABLE<p><em>b</em></p>"),
        ("a\n       ADD", "<p>a</p>TABLE"),
        ("ADD\n---\nb", "TABLE<hr><p>b</p>"),
        ("ADD\nADD", "TABLETABLE"),
        (
            "<details>\n  ADD\n      </details>",
            "<details>  TABLE      </details>",
        ),
    ];
    assert_outlines(&cases);
}

#[test]
fn a_hard_break_next_to_a_table_leaves_no_backslash() {
    assert_outlines(&[
        ("a\\\nADD", "<p>a<br> </p>TABLE"),
        ("a\\\\\nADD", "<p>a\\</p>TABLE"),
        ("a  \nADD  \nb", "<p>a</p>TABLE<p>b</p>"),
        (
            "- a\\\r\n  ADD\r\n- b",
            "<ul><li>a<br> TABLE</li><li>b</li></ul>",
        ),
    ]);
}

#[test]
fn lazy_and_indented_lines_stay_where_markdown_put_them() {
    assert_outlines(&[
        ("> ADD\nb", "<blockquote>TABLE<p> b</p></blockquote>"),
        ("- a\nADD\n- b", "<ul><li>aTABLE</li><li>b</li></ul>"),
        ("ADD\n    *b*", "TABLE<p> <em>b</em></p>"),
        ("ADD\n<br>\n*b*", "TABLE<p> <br><em>b</em></p>"),
        ("-\ta\n\tADD\n-\tb", "<ul><li>aTABLE</li><li>b</li></ul>"),
        (
            ">- a\n>   ADD",
            "<blockquote><ul><li>aTABLE</li></ul></blockquote>",
        ),
        ("\u{200b}ADD\u{a0}\n*b*", "TABLE<p><em>b</em></p>"),
    ]);
}

#[test]
fn a_table_stays_in_a_footnote_a_task_and_an_admonition() {
    let cases = [
        (
            "a[^n]\n\n[^n]: - ADD\n      b",
            "<ul><li>TABLE<p>b</p></li></ul>",
        ),
        ("- [ ] a\n  ADD", "aTABLE</li></ul>"),
        ("> [!NOTE]\nADD", "TABLE</blockquote>"),
    ];
    for series in BOTH {
        for (chapter, expected) in cases {
            assert_has(&outline(chapter, series), expected);
        }
    }
}

#[test]
fn a_definition_holds_a_table_whether_or_not_the_renderer_knows_definitions() {
    let cases = [
        (
            "a\n:   b\n\n    ADD",
            "<dd><p>b</p>TABLE</dd>",
            "<p>a:   b</p>TABLE",
        ),
        ("a\n: ADD", "<dd>TABLE</dd>", "<p>a:</p>TABLE"),
    ];
    for (chapter, with_lists, without_lists) in cases {
        assert_has(&outline(chapter, Series::V05), with_lists);
        assert_eq!(outline(chapter, Series::V04), without_lists);
        let turned_off = Folder::book(&chapter.replace("ADD", ADD))
            .config("[output.html]\ndefinition-lists = false");
        assert_eq!(outline_of(&turned_off, Series::V05), without_lists);
    }
}

#[test]
fn where_no_block_fits_a_directive_alone_on_its_line_is_a_summary() {
    let cases = [
        ("ADD\n: meaning", "meaning"),
        ("ADD\n===", "</h1>"),
        ("ADD\n-", "</h2>"),
        ("a <b>b\nADD\nc</b>", "c</b></p>"),
        ("![a\nADD\n](b.png)", "<img "),
    ];
    for series in BOTH {
        for (chapter, kept) in cases {
            let page = outline(chapter, series);
            assert_has(&page, "GPU: float16, float32 (host: int32)");
            assert_has(&page, kept);
        }
    }
}

#[test]
fn stars_in_two_directives_are_no_emphasis() {
    let chapter = "<<#kernel-support *dd>>\n<<#kernel-support Ad*>>";
    let main = Folder::book(chapter).build(Series::V05).main("a.html");
    assert_eq!(main.matches("<table").count(), 2);
}

#[test]
fn a_directive_that_would_be_lost_or_change_its_neighbours_is_an_error() {
    let cases = [
        ("# a {ADD}", "would be lost"),
        ("a {.b ADD}\n===", "would be lost"),
        ("[a](ADD)", "would be lost"),
        ("<div title=\"\nADD\n\">a</div>", "would be lost"),
        ("a\nADD\n---", "would change the heading"),
        ("| a |\n|-|\nADD\n| b |", "would change the table"),
        ("ADD\n2. a", "would change the next line"),
        ("ADD\n[a]: b", "would change the next line"),
        ("a\n:     ADD", "code to mdBook 0.5, and text to mdBook 0.4"),
    ];
    for (chapter, message) in cases {
        let book = Folder::book(&chapter.replace("ADD", ADD));
        assert_has(&book.errors(), message);
        assert_has(&book.try_build(Series::V04).unwrap_err(), message);
    }
}

#[test]
fn an_invisible_character_anywhere_in_a_directive_is_an_error() {
    let mut lines = Vec::new();
    for invisible in ['\u{200b}', '\u{ad}', '\u{2060}', '\u{feff}', '\u{fe0f}'] {
        for at in 1..ADD.len() {
            lines.push(format!("{}{invisible}{}", &ADD[..at], &ADD[at..]));
        }
    }
    let errors = Folder::book(&lines.join("\n\n")).errors();
    assert_eq!(errors.matches("--> src/a.md").count(), lines.len());
    assert_has(&errors, "an invisible character, U+200B");
}

#[test]
fn a_look_alike_in_the_opening_is_an_error() {
    let spellings = [
        "＜＜＃kernel-support Add＞＞",
        "‹‹#kernel-support Add››",
        "<<#\tkernel-support Add>>",
        "<<#\u{2009}kernel-support Add>>",
        "< <#kernel-support Add>>",
        "<<#kernel\u{2014}support Add>>",
        "<<#kernel\\-support Add>>",
        "<<#k\u{435}rnel-support Add>>",
        "<<#kernel.support Add>>",
        "<<#kernel-\nsupport Add>>",
    ];
    let errors = Folder::book(&spellings.join("\n\n")).errors();
    let advice = errors.matches("= help: write `<<#kernel-support Add>>`");
    assert_eq!(advice.count(), spellings.len(), "{errors}");
}

#[test]
fn within_text_a_directive_is_a_summary() {
    let chapter = "See <<#kernel-support Add devices=GPU>>.\n\n\
        # <<#kernel-support Add devices=CPU dtypes=int32>>\n\n\
        | a |\n|-|\n| <<#kernel-support Add devices=NPU>> |";
    let main = Folder::book(chapter).build(Series::V05).main("a.html");
    assert_has(&main, "<p>See GPU: float16, float32 (host: int32).</p>");
    assert_has(&main, "CPU: int32</a></h1>");
    assert_has(&main, "<td>Acme NPU: ? Unknown</td>");
}

#[test]
fn code_comments_and_escapes_are_returned_byte_for_byte() {
    let chapter = "`ADD`\r\n\r\n```\nADD\n```\n\n~~~md\nADD\n~~~\n\n    ADD\n\n\
        <!-- ADD\n\nADD -->\n\n<pre>\n\nADD\n</pre>\n\na <code>ADD</code> \\ADD\n\n\
        |a|  b |\n|:-|--:|\n| *x* | __y__ |\n\n\
        [link](#kernel-support) `{{#kernel-support A}}`\n\n\
        << [Kernel support](a.md)\n\nTerm\n: ~~~\n  ADD\n  ~~~\n\n# Title {#kernel-support}\n";
    let chapter = chapter.replace("ADD", "<<#kernel-support Nothing>>");
    // With no directive, the artifact is not even read.
    assert_eq!(
        Folder::book(&chapter)
            .file("kernel-support.json", "broken")
            .markdown("a.md"),
        chapter
    );
}

#[test]
fn crlf_a_byte_order_mark_and_stray_spaces_give_the_same_table() {
    let clean = Folder::book("a\n\n<<#kernel-support Add devices=CPU,NPU>>\n\nb\n")
        .build(Series::V05)
        .main("a.html");
    let messy = Folder::book("\u{feff}a\r\n\r\n{{#include b.md}}\r\n\r\nb\r\n")
        .file(
            "src/b.md",
            "\u{feff}<<#kernel-support\u{a0} Add  Devices = cpu, “Acme NPU” >>  \r\n",
        )
        .file(
            "kernel-support.json",
            format!("\u{feff}{}", ACME.replace('\n', "\r\n")),
        );
    assert_eq!(
        squeezed(messy.build(Series::V05).main("a.html")),
        squeezed(clean)
    );
}

#[test]
fn styles_go_on_a_page_once() {
    let book = Folder::book(&format!(
        "{ADD}\n\n{ADD}\n\n<<#kernel-support *>>\n\n<<#kernel-support A*>>"
    ));
    let html = book.build(Series::V05).read("book/a.html");
    assert_eq!(
        (
            html.matches(".ks-yes{").count(),
            html.matches("DOMContentLoaded\", () =>").count()
        ),
        (1, 1)
    );
}

#[test]
fn a_draft_chapter_and_a_part_title_pass_through() {
    for series in BOTH {
        let book = Folder::book(ADD).file(
            "src/SUMMARY.md",
            "# Part\n\n- [Draft]()\n  - [A](a.md)\n\n---\n",
        );
        assert_has(&book.build(series).main("a.html"), "◐ Host");
    }
}

#[test]
fn the_trait_does_what_the_binary_does() {
    let book = Folder::book(ADD);
    let by_binary = book.build(Series::V05).main("a.html");
    let book = book.file(
        "book.toml",
        "[preprocessor.kernel-support]\ncommand = \"no-such-program\"",
    );
    mdbook_driver::MDBook::load(book.root())
        .unwrap()
        .with_preprocessor(mdbook_kernel_support::KernelSupport)
        .build()
        .unwrap();
    assert_eq!(book.main("a.html"), by_binary);
}

#[test]
fn every_renderer_but_xgettext_is_supported_in_silence() {
    for (renderer, code) in [("html", 0), ("test", 0), ("pandoc", 0), ("xgettext", 1)] {
        let output = Folder::empty().run(&["supports", renderer]);
        assert_eq!(
            (output.code, output.stdout + &output.stderr),
            (code, String::new())
        );
    }
}

#[test]
fn only_an_unknown_series_gets_a_warning_and_its_keys_survive() {
    for (version, warns) in [("0.5.99", false), ("0.6.0", true)] {
        let context = serde_json::json!({
            "root": ".", "config": {}, "renderer": "html", "mdbook_version": version, "new": 1,
        });
        let input = serde_json::json!([context, { "items": [], "new": 2 }]);
        let output = finish(Folder::empty().command(&[]).stdin(input.to_string()));
        assert_eq!(
            (output.stderr.contains("warning"), output.json()),
            (warns, vec![input[1].clone()])
        );
    }
}

#[test]
fn a_build_writes_no_file_of_its_own() {
    let book = Folder::book("<<#kernel-support * view=pages>>");
    let before = files_but_output(&book);
    book.build(Series::V05);
    assert_eq!(files_but_output(&book), before);
}

fn files_but_output(book: &Folder) -> Vec<std::path::PathBuf> {
    walkdir::WalkDir::new(book.root())
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| !path.starts_with(book.path("book")) && !path.ends_with("stderr.txt"))
        .collect()
}

#[test]
fn a_code_tag_in_an_attribute_or_never_closed_hides_no_later_directive() {
    for html in [
        "<div title=\"<pre>\">x</div>",
        "<div><code>x</div>",
        "a <code>x",
    ] {
        assert_has(
            &Folder::book(&format!("{html}\n\n{ADD}")).markdown("a.md"),
            "◐ Host",
        );
    }
}

fn links_besides_marks(html: &str) -> usize {
    html.matches("<a ").count() - html.matches("<sup><a href=\"#ks").count()
}

/// A book whose one table has a footnote with `markdown`.
fn book_with_note(markdown: &str) -> Folder {
    let note = format!("[[note]]\nop = \"Add\"\ntext = '{markdown}'");
    Folder::book(ADD)
        .config("notes = \"notes.toml\"")
        .file("notes.toml", note)
}

#[test]
fn a_link_in_a_note_leads_to_the_same_place_in_every_format() {
    let cases = [
        ("<help@example.org>", "mailto:help@example.org"),
        ("<a?b#c@example.md>", "mailto:a%3Fb%23c@example.md"),
        ("[us](MAILTO:a@example.md)", "mailto:a@example.md"),
        ("[us](tel:+15550100)", "tel:+15550100"),
        ("Look!<https://example.org/>", "https://example.org/"),
        ("[<a@example.org>](//example.org/)", "//example.org/"),
    ];
    for (markdown, href) in cases {
        let book = book_with_note(markdown);
        // A terminal shows the address after the link's text, unless that is the address.
        let shown = book.sh("show Add").ok();
        assert!(shown.contains(&format!(" <{href}>")) || shown.contains(&format!("!{href}\n")));
        let written = book.sh("show Add --format markdown").ok();
        let mut pages = vec![mdbook04::utils::render_markdown(&written, false)];
        pages.extend(BOTH.map(|series| book.build(series).main("a.html")));
        for html in pages {
            assert_has(&html, &format!("<a href=\"{href}\">"));
            assert_eq!(links_besides_marks(&html), 1, "{html}");
        }
    }
}

#[test]
fn a_link_in_a_note_that_could_run_code_is_only_text() {
    let book = book_with_note("[a](JavaScript:x) [b](<\tjavascript:x>) <data:text/html,x>");
    assert_eq!(
        links_besides_marks(&book.build(Series::V05).main("a.html")),
        0
    );
}
