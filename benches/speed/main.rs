//! Times every interface, and prints Markdown tables. Each ratio compares two jobs timed in turn.
//!
//! An argument picks one section. Some need a variable, which the manual's page on speed describes.

mod corpus;
mod frameworks;
mod imports;
mod interfaces;
mod timing;

use std::path::Path;
use std::process::Command;

use corpus::{BINARY, Corpus, data, repository};
use timing::{Job, Sample, in_turn, once, print_ratio, print_ratio_header, print_time};

const PASS_THROUGH: &str =
    "import json, sys; sys.stdout.write(json.dumps(json.load(sys.stdin)[1]))";

/// Prints one table, given the book of TensorFlow's ops.
type Section = fn(&Corpus);

const SECTIONS: [(&str, Section); 6] = [
    ("interfaces", interfaces::by_size),
    ("baseline", interfaces::against_baseline),
    ("build", build),
    ("frameworks", frameworks::against_frameworks),
    ("imports", imports::imports),
    ("browser", browser),
];

fn main() {
    timing::measure_if_asked();
    let only = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let tensorflow = Corpus::new(&data("tensorflow-2.22.1.json"), 1);
    for (name, section) in SECTIONS {
        if only.as_deref().is_none_or(|only| only == name) {
            println!("\n## {name}\n");
            section(&tensorflow);
        }
    }
}

fn build(tensorflow: &Corpus) {
    print_ratio_header();
    let plugin = tensorflow.job("").reading("pages.json");
    let pass_through = Job::new(python(), ["-c", PASS_THROUGH], tensorflow.root());
    print_ratio(
        &format!("The plugin, {} pages", tensorflow.pages),
        "Python that passes the book through",
        in_turn(31, [&plugin, &pass_through.reading("pages.json")], Job::run),
    );
    let history = tensorflow.job("").reading("history.json");
    let samples = in_turn(15, [&history, &plugin], Job::run);
    print_ratio("The same with four versions", "One version", samples);

    let pasted = tensorflow.pasted();
    let samples = in_turn(9, [tensorflow.root(), pasted.path()], mdbook_build);
    print_ratio("`mdbook build`", "The tables pasted in, no plugin", samples);

    let diff = ["diff", "tensorflow-2.16.2.json", "tensorflow-2.22.1.json"];
    let [diff] = in_turn(9, [&Job::new(BINARY, diff, &data(""))], Job::run);
    print_time("`diff` of 2.16.2 and 2.22.1", diff);
    let [check] = in_turn(9, [&Job::new(BINARY, ["check"], repository())], Job::run);
    print_time("`check` on this manual", check);
}

/// The interpreter itself. A launcher, such as pyenv's, would add its own start-up time.
fn python() -> String {
    let mut launcher = Command::new("python3");
    launcher.args(["-c", "import sys; print(sys.executable, end='')"]);
    String::from_utf8(launcher.output().expect("python3 is installed").stdout).unwrap()
}

fn mdbook_build(root: &Path) -> Sample {
    once(|| mdbook_driver::MDBook::load(root).unwrap().build().unwrap())
}

fn browser(_: &Corpus) {
    let folder = repository().join("tests/browser");
    if !folder.join("node_modules").exists() {
        return println!("Left out: it needs `npm ci` in tests/browser, chromium and mdbook.");
    }
    for script in ["keystroke.js", "print.js"] {
        let mut node = Command::new("node");
        node.arg(script).current_dir(&folder);
        assert!(
            node.env("KERNEL_SUPPORT", BINARY)
                .status()
                .unwrap()
                .success()
        );
    }
}
