//! The exporters against the frameworks' own answers.
//!
//! `KERNEL_SUPPORT_PYTHON` is a Python with tensorflow, onnxruntime and onnx, and
//! `KERNEL_SUPPORT_OLD_PYTHON` one with an older tensorflow.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;
use snapbox::cmd::Command;

use crate::harness::*;
use crate::oracles::*;

static NEW: LazyLock<String> = LazyLock::new(|| python("KERNEL_SUPPORT_PYTHON"));
static OLD: LazyLock<String> = LazyLock::new(|| python("KERNEL_SUPPORT_OLD_PYTHON"));

fn has_kernel(status: &str) -> bool {
    !["no", "unknown", "invalid", "indirect"].contains(&status)
}

#[test]
#[ignore = "needs TensorFlow"]
fn every_answer_agrees_with_tensorflows_own_lookup() {
    for python in [&*NEW, &*OLD] {
        let folder = export("tensorflow", python, &["--no-probe"]);
        let answers = answered(&folder, &oracle(python, "lookups.py", &["ask"], ""));
        assert!(answers.len() > 200_000);
        assert_all(&answers, |each| {
            each.truth["found"] == has_kernel(&each.status)
        });
    }
}

/// A question, and whether each wheel's own lookup finds a kernel for it.
#[derive(Debug)]
struct BothLookups {
    question: Value,
    in_old: bool,
    in_new: bool,
}

/// The plain questions of each wheel that fit the other one too.
fn look_up_in_both_wheels() -> Vec<BothLookups> {
    let mut all = Vec::new();
    for (asking, answering) in [(&*NEW, &*OLD), (&*OLD, &*NEW)] {
        let questions = oracle(asking, "lookups.py", &["ask", "--plain"], "");
        let answers = oracle(answering, "lookups.py", &["answer"], &questions.stdout);
        for (question, answer) in questions.json().into_iter().zip(answers.json()) {
            let Some(there) = answer.as_bool() else {
                continue;
            };
            let here = question["found"] == true;
            let (in_old, in_new) = if asking == &*OLD {
                (here, there)
            } else {
                (there, here)
            };
            all.push(BothLookups {
                question,
                in_old,
                in_new,
            });
        }
    }
    all
}

/// Whether a change that `diff` reports includes the question's device and dtypes.
fn covers(change: &Value, question: &Value) -> bool {
    let mut attrs = question["attrs"].as_object().unwrap().iter();
    lists(&change["devices"], &question["device"])
        && attrs.all(|(param, dtype)| lists(&change["types"][param], dtype))
}

/// A plain question gives a list param as a list of one item.
fn lists(list: &Value, item: &Value) -> bool {
    list.as_array()
        .unwrap()
        .contains(item.get(0).unwrap_or(item))
}

#[test]
#[ignore = "needs TensorFlow"]
fn a_diff_is_the_difference_between_two_wheels_lookups() {
    let old = export("tensorflow", &OLD, &["--no-probe"]);
    let new = export("tensorflow", &NEW, &["--no-probe"]);
    let both = new.file("old.json", old.read("a.json"));
    let diff = both
        .sh("diff old.json a.json --format json")
        .json()
        .remove(0);
    let mut by_op: HashMap<&Value, Vec<&Value>> = HashMap::new();
    for change in diff["changes"].as_array().unwrap() {
        by_op.entry(&change["op"]).or_default().push(change);
    }

    let lookups = look_up_in_both_wheels();
    assert_all(&lookups, |each| {
        let mut changes = by_op.get(&each.question["op"]).into_iter().flatten();
        match changes.find(|change| covers(change, &each.question)) {
            Some(change) => {
                each.in_old == has_kernel(change["from"].as_str().unwrap())
                    && each.in_new == has_kernel(change["to"].as_str().unwrap())
            }
            None => each.in_old == each.in_new,
        }
    });
    let differing = lookups.iter().filter(|each| each.in_old != each.in_new);
    assert!(differing.count() > 1000);
}

/// Checks the answers on one device against an oracle's runs, of which at least `enough` are promised.
fn assert_promises_hold(answers: &[Answered], device: &str, enough: usize) {
    let (mut promised, mut broken, mut unusable, mut missed) = (0, Vec::new(), 0, Vec::new());
    for each in answers.iter().filter(|each| each.truth["device"] == device) {
        let runs = each.truth["runs"] == true;
        match each.status.as_str() {
            "yes" | "indirect" | "host" => {
                promised += 1;
                broken.extend((!runs).then_some(each));
            }
            "no" | "refused" => {
                unusable += 1;
                missed.extend(runs.then_some(each));
            }
            _ => {}
        }
    }
    let (failing, running) = (broken.len(), missed.len());
    println!(
        "{device}: {failing} of {promised} promised fail, {running} of {unusable} unusable run"
    );
    assert!(promised >= enough);
    assert!(failing * 1000 <= promised, "{broken:#?}");
    assert!(running * 1000 <= promised + unusable, "{missed:#?}");
}

#[test]
#[ignore = "needs TensorFlow"]
fn a_fresh_tensorflow_export_is_the_committed_one() {
    let flags = ["--functions", &data("functions.py")];
    let fresh = export("tensorflow", &NEW, &flags);
    let path = data("tensorflow-2.22.1.json");
    let [text, committed] = [
        fresh.read("a.json"),
        std::fs::read_to_string(&path).unwrap(),
    ];
    if parsed(&text)["source"] == parsed(&committed)["source"] {
        return assert!(text == committed, "run scripts/regenerate-data");
    }
    // This is another kind of processor.
    assert!(text == export("tensorflow", &NEW, &flags).read("a.json"));
    let diff = fresh
        .run(&["diff", &path, "a.json", "--format", "json"])
        .json();
    let changes = diff[0]["changes"].as_array().unwrap();
    assert_all(changes, |change| change["change"] == "changed");
}

#[test]
#[ignore = "needs TensorFlow"]
fn tensorflows_yes_holds_for_other_calls_than_the_probes() {
    let committed = std::fs::read_to_string(data("tensorflow-2.22.1.json")).unwrap();
    let new = Folder::empty().file("a.json", committed);
    for (folder, python) in [(new, &*NEW), (export("tensorflow", &OLD, &[]), &*OLD)] {
        let answers = answered(&folder, &oracle(python, "runs.py", &[], ""));
        assert_promises_hold(&answers, "CPU", 1500);
        assert_promises_hold(&answers, "XLA_CPU_JIT", 1500);
    }
}

#[test]
#[ignore = "needs TensorFlow"]
fn every_name_in_the_built_in_calls_is_one_of_tensorflows() {
    let mut calls = String::new();
    for file in std::fs::read_dir(repository().join("src/sources/tensorflow/calls")).unwrap() {
        calls += &std::fs::read_to_string(file.unwrap().path()).unwrap();
    }
    let folder = Folder::empty().file("calls.toml", calls);
    let flags = ["--calls", "calls.toml", "--only", "Cast"];
    export_in(&folder, "tensorflow", &NEW, &flags).ok();
    let cast = "Cast CPU SrcT=string DstT=float32";
    assert_eq!(folder.status("a.json", cast), "refused");
    let unprobed = export("tensorflow", &NEW, &["--no-probe"]);
    assert_eq!(unprobed.status("a.json", cast), "generic");
}

#[test]
#[ignore = "needs TensorFlow"]
fn an_example_that_never_traces_is_an_error() {
    let folder = Folder::empty().file(
        "f.py",
        "import tensorflow as tf\nFUNCTIONS = {'tf.abs': lambda tensor: tf.abz(tensor([1]))}",
    );
    let said = export_in(&folder, "tensorflow", &NEW, &["--functions", "f.py"]).refusal();
    assert_has(&said, "the example for `tf.abs` traces with no dtype");
    assert_has(&said, "has no attribute 'abz'");
}

/// The rows of some tables, for the CPU alone.
fn cpu_rows(folder: &Folder, asked: &str, artifact: &str) -> Vec<Value> {
    let show = format!("show {asked} devices=CPU --format json --artifact {artifact}");
    let tables = folder.sh(&show).json();
    assert!(!tables.is_empty());
    tables.iter().map(|table| table["rows"].clone()).collect()
}

/// Builds a custom-op library at `output`, and returns the folder of TensorFlow's headers.
fn compile_library(source: &str, output: &Path, more_flags: &[&str]) -> String {
    let needs = oracle(&NEW, "compile_flags.py", &[], "").json().remove(0);
    let flags: Vec<String> = serde_json::from_value(needs["compiler"].clone()).unwrap();
    let compiler = Command::new("c++").args(["-shared", "-fPIC", "-w", source, "-o"]);
    finish(compiler.arg(output).args(flags).args(more_flags)).ok();
    needs["include"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs TensorFlow and a C++ compiler"]
fn a_loaded_librarys_xla_kernels_are_exported() {
    let folder = Folder::empty();
    let source = repository().join("tests/oracles/xla_op.cc");
    let xla = ["-DNDEBUG", "-l:libtensorflow_cc.so.2"];
    compile_library(source.to_str().unwrap(), &folder.path("xla.so"), &xla);
    let flags = ["--load", "xla.so", "--no-probe"];
    export_in(&folder, "tensorflow", &NEW, &flags).ok();
    let status = |question| folder.status("a.json", &format!("OnlyCompiled {question}"));
    assert_eq!(status("XLA_CPU_JIT T=float32"), "yes");
    assert_eq!(status("XLA_CPU_JIT T=int32"), "no");
    assert_eq!(status("CPU T=float32"), "no");
}

#[test]
#[ignore = "needs TensorFlow and a C++ compiler"]
fn the_demo_library_compiled_and_loaded_gives_the_answers_of_its_scan() {
    let folder = Folder::empty();
    let source = data("demo-ops/demo_ops.cc");
    let headers = &compile_library(&source, &folder.path("demo.so"), &[]);
    let flags = ["--load", "demo.so", "--only-loaded", "--framework", "Demo"];
    export_in(&folder, "tensorflow", &NEW, &flags).ok();
    assert_eq!(folder.op_names("a.json"), ["CountEqual", "Softcap"]);
    let scan = ["scan", &source, "-I", headers, "--complete", "-o", "b.json"];
    folder.run(&scan).ok();

    let [loaded, scanned] =
        ["a.json", "b.json"].map(|file| cpu_rows(&folder, "Softcap CountEqual", file));
    assert_eq!(loaded, scanned);
    assert_eq!(folder.status("a.json", "Softcap CPU T=bfloat16"), "yes");
    assert_has(&folder.sh("show Soft* --artifact a.json").ok(), "Softcap");
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn some_of_onnx_runtimes_ops_are_exported_with_every_opset() {
    let globs = ["--only", "Ad[d]", "--only", "com.microsoft::Gelu"];
    let folder = export("onnxruntime", &NEW, &globs);
    assert_eq!(folder.op_names("a.json"), ["Add", "Gelu"]);
    for opset in [7, 13, 14] {
        let asked = format!("Add opset={opset}");
        let whole = cpu_rows(&folder, &asked, &data("onnxruntime-1.32.0.json"));
        assert_eq!(cpu_rows(&folder, &asked, "a.json"), whole);
    }
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn onnx_runtimes_export_repeats_and_its_yes_holds_for_other_models() {
    let probed = export("onnxruntime", &NEW, &[]);
    let again = export("onnxruntime", &NEW, &[]);
    assert!(probed.read("a.json") == again.read("a.json"));
    // The committed one is of the GPU wheel, which has the same CPU kernels for the standard ops.
    for opset in [13, 21, 28] {
        let asked = format!("[A-Z]* view=table opset={opset}");
        let committed = cpu_rows(&probed, &asked, &data("onnxruntime-1.32.0.json"));
        assert!(cpu_rows(&probed, &asked, "a.json") == committed, "{opset}");
    }

    let answers = answered(&probed, &oracle(&NEW, "onnx_runs.py", &[], ""));
    assert_promises_hold(&answers, "CPU", 2000);

    let unprobed = export("onnxruntime", &NEW, &["--no-probe"]);
    assert_eq!(unprobed.status("a.json", "Add CPU T=float16"), "unknown");
}

#[test]
#[ignore = "needs Python"]
fn a_python_without_the_framework_is_told_what_to_install() {
    let folder = Folder::empty();
    let make_venv = Command::new(&*NEW).args(["-m", "venv", "--without-pip"]);
    finish(make_venv.arg(folder.path("bare"))).ok();
    for framework in ["tensorflow", "onnxruntime"] {
        let said = export_in(&folder, framework, "bare/bin/python", &[]).refusal();
        assert_has(&said, &format!("cannot import `{framework}`"));
        assert_has(
            &said,
            &format!("bare/bin/python -m pip install {framework}"),
        );
    }
}

#[test]
#[ignore = "needs TensorFlow"]
fn functions_with_state_are_usable_on_xla_exactly_if_they_compile_and_run() {
    let examples = repository().join("tests/oracles/compiles.py");
    let flags = ["--no-probe", "--functions", examples.to_str().unwrap()];
    for python in [&*NEW, &*OLD] {
        let folder = export("tensorflow", python, &flags);
        let answers = answered(&folder, &oracle(python, "compiles.py", &[], ""));
        assert!(
            answers
                .iter()
                .filter(|each| each.truth["runs"] == true)
                .count()
                > 10
        );
        assert_all(&answers, |each| {
            each.truth["runs"] == has_kernel(&each.status)
        });
        assert_all(&answers, |each| each.status != "unknown");
    }
}
