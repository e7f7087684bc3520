//! Files of every released format still open, whole. Those in `tests/formats` must never change.

use serde_json::json;

use crate::harness::*;

/// An artifact and a notes file that use every key of format 1.0.0.
fn format_1_0_0(chapter: &str) -> Folder {
    Folder::book(chapter)
        .config("notes = 'notes.toml'\nsource-url = 'https://example.org/{path}#L{line}'")
        .file(
            "kernel-support.json",
            include_str!("../formats/1.0.0/artifact.json"),
        )
        .file("notes.toml", include_str!("../formats/1.0.0/notes.toml"))
}

#[test]
fn format_1_0_0_gives_the_answers_that_its_keys_state() {
    let cases = [
        ("Pool CPU opset=12", "indirect"),
        ("Pool GPU opset=12", "unknown"),
        (
            "core::Pool CPU T=float32",
            "yes\nWith the default Tidx=int32.",
        ),
        ("Pool CPU T=float32 Tidx=int64", "no"),
        ("Pool CPU T=float16", "refused"),
        ("Pool CPU T=q4_K seed=1", "conditional\nRows of 256."),
        ("Pool NPU", "unknown"),
        (
            "Pool GPU T=int32 Tidx=int32",
            "In host memory: x, size and y.",
        ),
        (
            "Pool GPU T=float32",
            "Yes if format is NHWC and rank is 4 or 5 and fast is true",
        ),
        ("Pool GPU T=float32 format=NHWC rank=5 fast=true", "yes"),
        (
            "Pool GPU T=int32 Tidx=int64",
            "refused\nOverflows past 2 GiB.",
        ),
        ("Pool GPU T=int32 Tidx=int64 opset=19", "host"),
        ("Pack CPU Ts=[]", "yes"),
        ("Pack CPU Ts=int32,q4_K", "generic"),
        ("Pack GPU", "no\nPlanned."),
        (
            "acme.pool GPU dtype=float32",
            "No kernel for Pool. Acme may place it on CPU",
        ),
        ("acme.pool GPU dtype=int32", "yes\nPads first."),
        ("acme.pool GPU dtype=float16", "does not trace"),
    ];
    let book = format_1_0_0("");
    for (question, reply) in cases {
        let line = format!("query {}", question.replacen(' ', " --device ", 1));
        assert_has(&book.sh(&line).stdout, reply);
    }
}

#[test]
fn format_1_0_0_shows_all_that_it_holds() {
    let book = format_1_0_0("<<#kernel-support * view=pages>>");
    assert_eq!(
        book.sh("show * --format json").json()[0]["devices"],
        json!(["CPU", "GPU"])
    );
    assert_has(
        &book.sh("show * internal=true view=table").ok(),
        "definition was not captured",
    );
    let checked = book.sh("check");
    assert_has(&checked.stderr, "a kernel constrains U");
    checked.ok();

    let page = book.markdown("a/Pool.md");
    assert_has(&page, "`Pool(x: T, size: Tidx) → y: T`");
    assert_has(
        &page,
        "Acme 2.18.1, CUDA build, opsets 20–21; scanned from source",
    );
    assert_has(&page, "`Pool` at opsets 13–19");
    assert_has(&page, "| CPU (partly run) | Big GPU (registered only) |");
    assert_has(&page, "(https://example.org/ops/pool.cc#L12)");
}

#[test]
fn format_1_1_0_shows_all_that_it_adds() {
    let stored = include_str!("../formats/1.1.0/artifact.json");
    let chapter = "<<#kernel-support acme.raw.pool acme.pool view=pages>>";
    for (page, parts) in [
        (
            "a/Pool.md",
            [
                "https://example.org/ops/pool",
                "`size` must be",
                "the largest in each window",
            ],
        ),
        (
            "a/acme-nn-pool.md",
            ["https://example.org/nn/pool", "size=2", "Pools a batch."],
        ),
    ] {
        let book = Folder::book(chapter).file("kernel-support.json", stored);
        let page = book.markdown(page);
        parts.iter().for_each(|part| assert_has(&page, part));
    }

    let book = Folder::book("").file("kernel-support.json", stored);
    assert_has(
        &book.sh("show * category=pooling view=table").ok(),
        "Used by Sampled.",
    );
    assert_has(
        &book.sh("show Sampled").ok(),
        "It assumes firmware 7 for NPU.",
    );
    assert_has(&book.sh("show Inheriting").ok(), "declared by default");
    assert_has(
        &book.sh("show Endless devices=DSP").ok(),
        "opsets 13+; imported from a table",
    );
    assert_has(&book.sh("show acme.* category=layers").ok(), "acme.nn.pool");
    assert_has(&book.sh("show Untested").ok(), "not declared");

    let elsewhere = stored
        .replace("avx2", "sse2")
        .replace("conditional", "refused");
    let folder = Folder::empty()
        .file("a.json", stored)
        .file("b.json", elsewhere);
    let diff = folder.sh("diff a.json b.json --format json").json();
    assert_eq!(diff[0]["changes"][0]["change"], "changed");
}
