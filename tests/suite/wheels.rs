//! The exporters against the frameworks' own answers.
//!
//! `KERNEL_SUPPORT_PYTHON` is a Python with tensorflow, onnxruntime and onnx, and
//! `KERNEL_SUPPORT_OLD_PYTHON` one with an older tensorflow.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;
use snapbox::cmd::Command;

use crate::harness::*;

fn python(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}"))
}

static NEW: LazyLock<String> = LazyLock::new(|| python("KERNEL_SUPPORT_PYTHON"));
static OLD: LazyLock<String> = LazyLock::new(|| python("KERNEL_SUPPORT_OLD_PYTHON"));

/// Runs a script in `tests/oracles`, which prints JSON lines.
fn oracle(python: &str, script: &str, arguments: &[&str], input: &str) -> Output {
    let output = finish(
        Command::new(python)
            .arg(repository().join("tests/oracles").join(script))
            .args(arguments)
            .stdin(input.to_owned()),
    );
    assert_eq!(output.code, 0, "{}", output.stderr);
    output
}

fn export(framework: &str, python: &str, flags: &[&str]) -> Folder {
    let folder = Folder::empty();
    folder
        .run(
            &[
                &["export", framework, "--python", python, "-o", "a.json"],
                flags,
            ]
            .concat(),
        )
        .ok();
    folder
}

/// Each of the oracle's lines, with our status for it.
fn answered(folder: &Folder, questions: &Output) -> Vec<(Value, String)> {
    let answers = folder.batch("a.json", &questions.stdout);
    assert_eq!(answers.len(), questions.stdout.lines().count());
    let status = |answer: Value| {
        answer["status"]
            .as_str()
            .unwrap_or_else(|| panic!("{answer}"))
            .to_owned()
    };
    questions
        .json()
        .into_iter()
        .zip(answers.into_iter().map(status))
        .collect()
}

fn has_kernel(status: &str) -> bool {
    !["no", "unknown", "invalid", "indirect"].contains(&status)
}

#[track_caller]
fn assert_none<T: std::fmt::Debug>(wrong: impl Iterator<Item = T>) {
    let wrong: Vec<T> = wrong.collect();
    assert!(
        wrong.is_empty(),
        "{} are wrong, such as {:?}",
        wrong.len(),
        &wrong[..wrong.len().min(8)]
    );
}

#[test]
#[ignore = "needs TensorFlow"]
fn every_answer_agrees_with_tensorflows_own_lookup() {
    for python in [&*NEW, &*OLD] {
        let answers = answered(
            &export("tensorflow", python, &["--no-probe"]),
            &oracle(python, "lookups.py", &["ask"], ""),
        );
        assert!(answers.len() > 200_000);
        assert_none(
            answers
                .iter()
                .filter(|(truth, status)| truth["found"] != has_kernel(status)),
        );
    }
}

#[test]
#[ignore = "needs TensorFlow"]
fn a_diff_is_the_difference_between_two_wheels_lookups() {
    let (old, new) = (
        export("tensorflow", &OLD, &["--no-probe"]),
        export("tensorflow", &NEW, &["--no-probe"]),
    );
    let diff = new
        .run(&[
            "diff",
            &old.path("a.json").to_string_lossy(),
            "a.json",
            "--format",
            "json",
        ])
        .json()
        .remove(0);
    let mut by_op: HashMap<&Value, Vec<&Value>> = HashMap::new();
    diff["changes"]
        .as_array()
        .unwrap()
        .iter()
        .for_each(|change| by_op.entry(&change["op"]).or_default().push(change));
    let lists = |list: &Value, item: &Value| {
        list.as_array()
            .unwrap()
            .contains(item.as_array().map_or(item, |items| &items[0]))
    };

    let mut differing = 0;
    for (asking, answering, [here, there]) in [
        (&*NEW, &*OLD, ["to", "from"]),
        (&*OLD, &*NEW, ["from", "to"]),
    ] {
        let questions = oracle(asking, "lookups.py", &["ask", "--plain"], "");
        let others = oracle(answering, "lookups.py", &["answer"], &questions.stdout).json();
        assert_none(
            questions
                .json()
                .iter()
                .zip(&others)
                .filter(|(_, other)| !other.is_null())
                .filter(|(question, other)| {
                    let covers = |change: &&&Value| {
                        lists(&change["devices"], &question["device"])
                            && question["attrs"]
                                .as_object()
                                .unwrap()
                                .iter()
                                .all(|(param, dtype)| lists(&change["types"][param], dtype))
                    };
                    differing += usize::from(question["found"] != **other);
                    match by_op
                        .get(&question["op"])
                        .into_iter()
                        .flatten()
                        .find(covers)
                    {
                        Some(change) => {
                            question["found"] != has_kernel(change[here].as_str().unwrap())
                                || **other != has_kernel(change[there].as_str().unwrap())
                        }
                        None => question["found"] != **other,
                    }
                }),
        );
    }
    assert!(differing > 1000);
}

#[test]
#[ignore = "needs TensorFlow"]
fn probes_agree_with_really_running_and_repeat_exactly() {
    let functions = data("functions.py");
    let [first, second] =
        [(); 2].map(|()| export("tensorflow", &NEW, &["--functions", &functions]));
    assert!(first.read("a.json") == second.read("a.json"));
    let answers = answered(&first, &oracle(&NEW, "runs.py", &[], ""));
    assert!(answers.len() > 16 * 16);
    assert_none(answers.iter().filter(|(truth, status)| {
        status
            != if truth["runs"] == true {
                "yes"
            } else {
                "refused"
            }
    }));
    assert_has(
        &first
            .sh("query tf.nn.nce_loss --device GPU dtype=float32 --artifact a.json")
            .stdout,
        "No kernel for LogUniformCandidateSampler.",
    );
    assert_eq!(
        export("tensorflow", &NEW, &["--no-probe"])
            .status("a.json", "Cast CPU SrcT=string DstT=float32"),
        "generic"
    );
}

#[test]
#[ignore = "needs TensorFlow"]
fn an_example_that_never_traces_is_an_error() {
    let folder = Folder::empty().file(
        "f.py",
        "import tensorflow as tf\nFUNCTIONS = {'tf.abs': lambda tensor: tf.abz(tensor([1]))}",
    );
    let said = folder
        .run(&[
            "export",
            "tensorflow",
            "--python",
            &NEW,
            "-o",
            "a.json",
            "--functions",
            "f.py",
        ])
        .refusal();
    assert_has(&said, "the example for `tf.abs` traces with no dtype");
    assert_has(&said, "has no attribute 'abz'");
}

#[test]
#[ignore = "needs TensorFlow and a C++ compiler"]
fn the_demo_library_compiled_and_loaded_gives_the_answers_of_its_scan() {
    let folder = Folder::empty();
    let flags = oracle(&NEW, "compile_flags.py", &[], "").json().remove(0);
    let source = data("demo-ops/demo_ops.cc");
    let compiler = Command::new("c++")
        .args(["-shared", "-fPIC", "-w", &source, "-o"])
        .arg(folder.path("demo.so"));
    finish(
        compiler.args(
            flags["compiler"]
                .as_array()
                .unwrap()
                .iter()
                .map(|flag| flag.as_str().unwrap()),
        ),
    )
    .ok();
    folder
        .run(&[
            "export",
            "tensorflow",
            "--python",
            &NEW,
            "--load",
            "demo.so",
            "--no-probe",
            "-o",
            "live.json",
        ])
        .ok();
    folder
        .run(&[
            "scan",
            &source,
            "-I",
            flags["include"].as_str().unwrap(),
            "--complete",
            "-o",
            "scan.json",
        ])
        .ok();
    let rows = |file: &str| {
        let tables = folder
            .sh(&format!(
                "show Softcap CountEqual devices=CPU --format json --artifact {file}"
            ))
            .json();
        tables
            .iter()
            .map(|table| table["rows"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(rows("live.json"), rows("scan.json"));
    assert_eq!(folder.status("live.json", "Softcap CPU T=bfloat16"), "yes");
    assert_has(
        &folder.sh("show Soft* --artifact live.json").ok(),
        "Softcap",
    );
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn onnx_runtimes_answers_agree_with_really_loading_models() {
    let folder = export("onnxruntime", &NEW, &[]);
    assert!(folder.read("a.json") == export("onnxruntime", &NEW, &[]).read("a.json"));
    let answers = answered(&folder, &oracle(&NEW, "loads.py", &[], ""));
    let runs = |status: &str| ["yes", "indirect"].contains(&status);
    assert_none(
        answers
            .iter()
            .filter(|(truth, status)| runs(status) && truth["loads"] == false),
    );
    let agreeing = answers
        .iter()
        .filter(|(truth, status)| status != "unknown" && truth["loads"] == runs(status))
        .count();
    println!("{agreeing} of {} agree", answers.len());
    assert!(answers.len() > 5000 && agreeing * 100 >= answers.len() * 99);
    assert_eq!(
        export("onnxruntime", &NEW, &["--no-probe"]).status("a.json", "Add CPU T=float16"),
        "unknown"
    );
}
