//! This project's own book.

use crate::harness::*;

#[test]
fn the_manual_builds_with_a_page_for_every_op_and_no_broken_link() {
    let output = Folder::empty();
    let mut book = mdbook_driver::MDBook::load(repository()).unwrap();
    book.config.build.build_dir = output.path("book");
    book.config.set("output.html.search.enable", false).unwrap();
    book.with_preprocessor(mdbook_kernel_support::KernelSupport)
        .build()
        .unwrap();

    assert_eq!(
        std::fs::read_dir(output.path("book/demo/tensorflow"))
            .unwrap()
            .count(),
        1464
    );
    assert!(output.read("book/demo/tensorflow.html").len() <= 600_000);
    assert_has(&output.main("guide/notes.html"), "△ Conditional");
    assert_has(
        &output.main("guide/reading.html"),
        "href=\"../demo/tensorflow/LogUniformCandidateSampler.html\"",
    );
    assert_eq!(broken_links(&output.path("book")), [""; 0]);
}

#[test]
fn the_manuals_commands_print_what_it_shows() {
    let folder = Folder::empty().file("acme.json", ACME);
    for page in ["sources/own.md", "reference/commands.md"] {
        let text = std::fs::read_to_string(repository().join("book").join(page)).unwrap();
        let (command, shown) = between(&text, "```console\n$ mdbook-kernel-support ", "```")
            .split_once('\n')
            .unwrap();
        assert_eq!(folder.sh(command).ok(), shown);
    }
}

#[cfg(unix)]
#[test]
fn the_workflow_to_copy_fails_until_a_loss_or_a_gain_is_committed() {
    let workflow = include_str!("../../book/guide/docs-workflow.yml");
    let script = between(workflow, "status=0\n", "\n\n");
    let script = format!("status=0\n{script}").replace("mdbook-kernel-support", "\"$0\"");
    let with_npu = ACME.replace(
        "\"device\": \"CPU\"",
        "\"device\": \"NPU\" }, { \"device\": \"CPU\"",
    );
    for (committed, exported, code) in [(ACME, ACME, 0), (ACME, &with_npu, 1), (&with_npu, ACME, 1)]
    {
        let folder = Folder::empty().file("old", committed).file("new", exported);
        let step = snapbox::cmd::Command::new("bash")
            .args(["-e", "-c", &script, BINARY])
            .envs([
                ("COMMITTED", "old"),
                ("EXPORTED", "new"),
                ("GITHUB_STEP_SUMMARY", "summary"),
            ])
            .current_dir(folder.root());
        assert_eq!(finish(step).code, code);
        assert_has(&folder.read("summary"), "Acme 1.2.0");
    }
}
