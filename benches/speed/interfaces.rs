//! Each interface, on inputs of several sizes and against another build.

use std::process::Command;

use crate::corpus::{Corpus, data, repository};
use crate::timing::{Job, in_turn};

/// One thing that users run.
struct Interface {
    name: &'static str,
    arguments: &'static str,
    /// The file of the corpus that it reads on standard input.
    input: Option<&'static str>,
}

const INTERFACES: [Interface; 11] = [
    Interface::build("Build, a page for each op", "pages.json"),
    Interface::build("Build, every table on one page", "one-page.json"),
    Interface::build("Build, `* view=pages`", "generated.json"),
    Interface::command("`show Add`", "show Add"),
    Interface::command("`show '*'`", "show *"),
    Interface::command("`query`", "query Add --device CPU T=float32"),
    Interface {
        name: "`query --batch`, 100 for each op",
        arguments: "query --batch",
        input: Some("questions.jsonl"),
    },
    Interface::command(
        "`diff`, every op changed",
        "diff kernel-support.json changed.json",
    ),
    Interface::command(
        "`merge`, every op changed",
        "merge kernel-support.json changed.json -o merged.json",
    ),
    Interface::command("`check`", "check"),
    Interface::command(
        "`scan`, 25 kernels for each op",
        "scan sources -o scanned.json",
    ),
];

impl Interface {
    const fn build(name: &'static str, book: &'static str) -> Self {
        Self {
            name,
            arguments: "",
            input: Some(book),
        }
    }

    const fn command(name: &'static str, arguments: &'static str) -> Self {
        Self {
            name,
            arguments,
            input: None,
        }
    }

    fn job(&self, corpus: &Corpus) -> Job {
        let job = corpus.job(self.arguments);
        match self.input {
            Some(file) => job.reading(file),
            None => job,
        }
    }

    /// Whether another build, which may be older, has the command.
    fn is_in(&self, program: &str) -> bool {
        let mut help = Command::new(program);
        help.arg("help")
            .args(self.arguments.split_whitespace().next());
        help.output().unwrap().status.success()
    }

    /// A scan takes seconds.
    fn runs(&self, usual: usize) -> usize {
        if self.arguments.starts_with("scan") {
            usual / 7
        } else {
            usual
        }
    }
}

/// The table of times by size of input.
pub fn by_size(tensorflow: &Corpus) {
    let small = Corpus::new(&repository().join("book/sources/acme.json"), 1);
    let onnx = Corpus::new(&data("onnxruntime-1.32.0.json"), 1);
    let tenfold = Corpus::new(&data("tensorflow-2.22.1.json"), 10);
    println!("| | One op | TensorFlow | ONNX Runtime | 10 × TensorFlow | Growth in time, memory |");
    println!("|---|---|---|---|---|---|");
    for interface in INTERFACES {
        let jobs = [&small, tensorflow, &onnx, &tenfold].map(|corpus| interface.job(corpus));
        let samples = in_turn(interface.runs(7), jobs.each_ref(), Job::run);
        let [_, one, _, ten] = samples;
        let (time, memory) = (ten.seconds / one.seconds, ten.megabytes / one.megabytes);
        let cells = samples.map(|sample| sample.to_string()).join(" | ");
        println!(
            "| {} | {cells} | {time:.1} ×, {memory:.1} × |",
            interface.name
        );
    }
}

/// The table of each interface's time, as a share of another build's.
pub fn against_baseline(tensorflow: &Corpus) {
    let Ok(baseline) = std::env::var("KERNEL_SUPPORT_BASELINE") else {
        return println!("Left out: KERNEL_SUPPORT_BASELINE is not set.");
    };
    let small = Corpus::new(&repository().join("book/sources/acme.json"), 1);
    let onnx = Corpus::new(&data("onnxruntime-1.32.0.json"), 1);
    let tenfold = Corpus::new(&data("tensorflow-2.22.1.json"), 10);
    let history = Interface::build("Build, four versions", "history.json");
    println!("| | One op | TensorFlow | ONNX Runtime | 10 × TensorFlow |\n|---|---|---|---|---|");
    for interface in INTERFACES {
        if !interface.is_in(&baseline) {
            continue;
        }
        let ratios = [&small, tensorflow, &onnx, &tenfold]
            .map(|corpus| ratio(interface.job(corpus), &baseline, interface.runs(21)));
        println!("| {} | {} |", interface.name, ratios.join(" | "));
    }
    println!(
        "| {} | | {} | | |",
        history.name,
        ratio(history.job(tensorflow), &baseline, 21)
    );
}

fn ratio(ours: Job, baseline: &str, runs: usize) -> String {
    let theirs = ours.with_program(baseline);
    let [ours, theirs] = in_turn(runs, [&ours, &theirs], Job::run);
    format!("{:.2}", ours.seconds / theirs.seconds)
}
