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
    assert!(output.read("book/demo/tensorflow.html").len() < 700_000);
    assert_has(&output.main("guide/notes.html"), "△ Conditional");
    assert_has(
        &output.main("guide/reading.html"),
        "href=\"../demo/tensorflow/LogUniformCandidateSampler.html\"",
    );
    assert_eq!(broken_links(&output.path("book")), [""; 0]);
}

#[test]
fn the_manuals_commands_print_what_it_shows() {
    let own = include_str!("../../book/sources/own.md");
    let book = Folder::book("")
        .file("acme.json", ACME)
        .file("ops.csv", include_str!("../../book/sources/ops.csv"));
    book.sh(between(own, "```sh\nmdbook-kernel-support ", "\n"))
        .ok();
    let commands = include_str!("../../book/reference/commands.md");
    for (folder, page) in [(book, own), (Folder::empty(), commands)] {
        for example in page.split("```console\n$ mdbook-kernel-support ").skip(1) {
            let (command, shown) = between(example, "", "```").split_once('\n').unwrap();
            assert_eq!(folder.sh(command).ok(), shown);
        }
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
