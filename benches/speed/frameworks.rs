//! The commands that stand in for asking a framework, against asking it.

use std::fs;
use std::process::Command;

use crate::corpus::{BINARY, Corpus, repository};
use crate::timing::{Job, Sample, in_turn, print_ratio, print_ratio_header, print_time};

const QUESTIONS: usize = 534_462;

/// The table of ratios to the frameworks' own times.
pub fn against_frameworks(corpus: &Corpus) {
    print_ratio_header();
    if let Some(python) = python_in("KERNEL_SUPPORT_PYTHON") {
        queries(corpus, &python);
        exports(corpus, &python);
    }
    if let Some(python) = python_in("KERNEL_SUPPORT_TORCH_PYTHON") {
        pytorch(corpus, &python);
    }
}

fn python_in(variable: &str) -> Option<String> {
    let python = std::env::var(variable);
    python
        .inspect_err(|_| println!("Left out: {variable} is not set."))
        .ok()
}

fn pytorch(corpus: &Corpus, python: &str) {
    // Only outside a book does it use the built-in data.
    let no_book = tempfile::tempdir().unwrap();
    let import = Job::new(python, ["-c", "import torch"], no_book.path());
    let show = Job::new(BINARY, ["show", "torch.matmul"], no_book.path());
    let samples = in_turn(5, [&show, &import], Job::run);
    print_ratio("`show torch.matmul`", "`import torch`", samples);
    print_time("`export pytorch`", export(corpus, python, "pytorch").run());
}

fn queries(corpus: &Corpus, python: &str) {
    let oracle = repository().join("tests/oracles/lookups.py");
    let asked = Command::new(python)
        .arg(&oracle)
        .arg("ask")
        .output()
        .unwrap()
        .stdout;
    for (file, count) in [
        ("none.jsonl", 0),
        ("one.jsonl", 1),
        ("all.jsonl", QUESTIONS),
    ] {
        let lines = asked
            .split_inclusive(|&byte| byte == b'\n')
            .cycle()
            .take(count);
        fs::write(corpus.root().join(file), lines.collect::<Vec<_>>().concat()).unwrap();
    }
    let look_up = Job::new(python, [oracle.to_str().unwrap(), "look-up"], corpus.root());

    let query = corpus.job("query Add --device GPU T=int32");
    let samples = in_turn(5, [&query, &look_up.reading("one.jsonl")], Job::run);
    print_ratio("`query`", "Importing TensorFlow and asking", samples);

    let jobs = [
        corpus.job("query --batch").reading("all.jsonl"),
        look_up.reading("all.jsonl"),
        look_up.reading("none.jsonl"),
    ];
    let [ours, theirs, import] = in_turn(3, jobs.each_ref(), Job::run);
    let seconds = theirs.seconds - import.seconds;
    print_ratio(
        &format!("`query --batch`, {QUESTIONS} questions"),
        "TensorFlow's lookup, less its import",
        [ours, Sample { seconds, ..theirs }],
    );
}

fn exports(corpus: &Corpus, python: &str) {
    let import = Job::new(python, ["-c", "import tensorflow"], corpus.root());
    let unprobed = export(corpus, python, "tensorflow --no-probe");
    let samples = in_turn(5, [&unprobed, &import], Job::run);
    print_ratio(
        "`export tensorflow --no-probe`",
        "`import tensorflow`",
        samples,
    );
    for arguments in ["tensorflow", "onnxruntime --no-probe", "onnxruntime"] {
        print_time(
            &format!("`export {arguments}`"),
            export(corpus, python, arguments).run(),
        );
    }
}

fn export(corpus: &Corpus, python: &str, arguments: &str) -> Job {
    corpus.job(&format!(
        "export {arguments} -o exported.json --python {python}"
    ))
}
