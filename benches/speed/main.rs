//! Times every interface, and prints Markdown tables. Each ratio compares two things timed in turn.
//!
//! `KERNEL_SUPPORT_PYTHON` names a Python with tensorflow, onnxruntime and onnx. Without it, the rows that need
//! them are left out. An argument picks one section: `interfaces`, `build`, `frameworks` or `browser`.

mod corpus;
mod timing;

use std::fs;
use std::path::Path;
use std::process::Command;

use corpus::{Corpus, data, repository};
use timing::{Sample, in_turn, once, run};

const BINARY: &str = env!("CARGO_BIN_EXE_mdbook-kernel-support");
const PASS_THROUGH: &str =
    "import json, sys; sys.stdout.write(json.dumps(json.load(sys.stdin)[1]))";
const QUESTIONS: usize = 534_462;

type Section = fn(&Corpus);

fn main() {
    timing::measure_if_asked();
    let only = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let tensorflow = Corpus::new(&data("tensorflow-2.22.1.json"), 1);
    let sections: [(&str, Section); 4] = [
        ("interfaces", interfaces),
        ("build", build),
        ("frameworks", frameworks),
        ("browser", browser),
    ];
    for (name, section) in sections
        .into_iter()
        .filter(|(name, _)| only.as_deref().is_none_or(|only| only == *name))
    {
        println!("\n## {name}\n");
        section(&tensorflow);
    }
}

fn tool(corpus: &Corpus, line: &str) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(line.split_whitespace())
        .current_dir(corpus.root());
    command
}

fn ratio(work: &str, against: &str, [ours, theirs]: [Sample; 2]) {
    println!(
        "| {work} | {ours} | {against} | {theirs} | {:.3} |",
        ours.seconds / theirs.seconds
    );
}

fn ratio_header() {
    println!("| Work | | Against | | Ratio |\n|---|---|---|---|---|");
}

fn interfaces(tensorflow: &Corpus) {
    let small = Corpus::new(&repository().join("book/sources/acme.json"), 1);
    let (onnx, tenfold) = (
        Corpus::new(&data("onnxruntime-1.32.0.json"), 1),
        Corpus::new(&data("tensorflow-2.22.1.json"), 10),
    );
    let corpora = [&small, tensorflow, &onnx, &tenfold];
    println!(
        "| | One op | TensorFlow | ONNX Runtime | 10 × TensorFlow | Growth in time, memory |\n|---|---|---|---|---|---|"
    );
    let rows = [
        ("Build, a page for each op", "", Some("pages.json")),
        ("Build, every table on one page", "", Some("one-page.json")),
        ("Build, `* view=pages`", "", Some("generated.json")),
        ("`show Add`", "show Add", None),
        ("`show '*'`", "show *", None),
        ("`query`", "query Add --device CPU T=float32", None),
        (
            "`query --batch`, 100 for each op",
            "query --batch",
            Some("questions.jsonl"),
        ),
        (
            "`diff`",
            "diff kernel-support.json kernel-support.json",
            None,
        ),
        ("`check`", "check", None),
        (
            "`scan`, 25 kernels for each op",
            "scan sources -o scanned.json",
            None,
        ),
    ];
    for (name, line, input) in rows {
        let runs = if line.starts_with("scan") { 1 } else { 7 };
        let samples = in_turn(
            runs,
            corpora.map(|corpus| {
                move || {
                    run(
                        tool(corpus, line),
                        input.map(|name| corpus.root().join(name)),
                    )
                }
            }),
        );
        let (one, ten) = (samples[1], samples[3]);
        println!(
            "| {name} | {} | {:.1} ×, {:.1} × |",
            samples.map(|sample| sample.to_string()).join(" | "),
            ten.seconds / one.seconds,
            ten.megabytes / one.megabytes
        );
    }
}

fn build(tensorflow: &Corpus) {
    ratio_header();
    let input = |name: &str| Some(tensorflow.root().join(name));
    // A launcher, such as pyenv's, would add its own start-up time.
    let found = Command::new("python3")
        .args(["-c", "import sys; print(sys.executable, end='')"])
        .output()
        .expect("python3 is installed");
    let python = String::from_utf8(found.stdout).unwrap();
    let plugin = || run(tool(tensorflow, ""), input("pages.json"));
    let pass_through = || run(command(&python, &["-c", PASS_THROUGH]), input("pages.json"));
    ratio(
        &format!("The plugin, {} pages", tensorflow.pages),
        "Python that passes the book through",
        in_turn::<2, &dyn Fn() -> Sample>(31, [&plugin, &pass_through]),
    );
    let history = || run(tool(tensorflow, ""), input("history.json"));
    ratio(
        "The same with four versions",
        "One version",
        in_turn::<2, &dyn Fn() -> Sample>(15, [&history, &plugin]),
    );

    let pasted = tensorflow.pasted();
    let mdbook = |root: &Path| {
        let root = root.to_owned();
        move || once(|| mdbook_driver::MDBook::load(&root).unwrap().build().unwrap())
    };
    ratio(
        "`mdbook build`",
        "The tables pasted in, no plugin",
        in_turn(9, [mdbook(tensorflow.root()), mdbook(pasted.path())]),
    );

    let (old, new) = (
        data("tensorflow-2.16.2.json"),
        data("tensorflow-2.22.1.json"),
    );
    let [diff] = in_turn(
        9,
        [|| {
            run(
                command(
                    BINARY,
                    &["diff", old.to_str().unwrap(), new.to_str().unwrap()],
                ),
                None,
            )
        }],
    );
    let [check] = in_turn(
        9,
        [|| {
            run(
                command(BINARY, &["check", repository().to_str().unwrap()]),
                None,
            )
        }],
    );
    println!(
        "| `diff` of 2.16.2 and 2.22.1 | {diff} | | | |\n| `check` on this manual | {check} | | | |"
    );
}

fn frameworks(tensorflow: &Corpus) {
    let Ok(python) = std::env::var("KERNEL_SUPPORT_PYTHON") else {
        return println!("Left out: KERNEL_SUPPORT_PYTHON is not set.");
    };
    ratio_header();
    let oracle = repository().join("tests/oracles/lookups.py");
    let asked = command(&python, &[oracle.to_str().unwrap(), "ask"])
        .output()
        .unwrap()
        .stdout;
    let lines: Vec<&[u8]> = asked.split_inclusive(|&byte| byte == b'\n').collect();
    let file = |name: &str, count: usize| {
        fs::write(
            tensorflow.root().join(name),
            lines
                .iter()
                .cycle()
                .take(count)
                .copied()
                .collect::<Vec<_>>()
                .concat(),
        )
        .unwrap();
        Some(tensorflow.root().join(name))
    };
    let (none, one, all) = (
        file("none.jsonl", 0),
        file("one.jsonl", 1),
        file("all.jsonl", QUESTIONS),
    );
    let look_up = |input: &Option<_>| {
        run(
            command(&python, &[oracle.to_str().unwrap(), "look-up"]),
            input.clone(),
        )
    };
    let query = || run(tool(tensorflow, "query Add --device GPU T=int32"), None);
    ratio(
        "`query`",
        "Importing TensorFlow and asking",
        in_turn::<2, &dyn Fn() -> Sample>(5, [&query, &|| look_up(&one)]),
    );
    let batch = || run(tool(tensorflow, "query --batch"), all.clone());
    let [ours, theirs, import] =
        in_turn::<3, &dyn Fn() -> Sample>(3, [&batch, &|| look_up(&all), &|| look_up(&none)]);
    ratio(
        &format!("`query --batch`, {QUESTIONS} questions"),
        "TensorFlow's lookup, less its import",
        [
            ours,
            Sample {
                seconds: theirs.seconds - import.seconds,
                ..theirs
            },
        ],
    );

    let export = |line: &str| {
        run(
            tool(
                tensorflow,
                &format!("export {line} -o exported.json --python {python}"),
            ),
            None,
        )
    };
    let import = || run(command(&python, &["-c", "import tensorflow"]), None);
    ratio(
        "`export tensorflow --no-probe`",
        "`import tensorflow`",
        in_turn::<2, &dyn Fn() -> Sample>(5, [&|| export("tensorflow --no-probe"), &import]),
    );
    for line in ["tensorflow", "onnxruntime --no-probe", "onnxruntime"] {
        println!("| `export {line}` | {} | | | |", export(line));
    }
}

fn browser(_: &Corpus) {
    let folder = repository().join("tests/browser");
    if folder.join("node_modules").exists() {
        assert!(
            command("node", &["keystroke.js"])
                .current_dir(folder)
                .env("KERNEL_SUPPORT", BINARY)
                .status()
                .unwrap()
                .success()
        );
    } else {
        println!(
            "Left out: run `npm ci` in tests/browser, and put chromium and mdbook on the PATH."
        );
    }
}

fn command(program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}
