//! `merge`. Its rule is also tested against brute force, beside its code.

use serde_json::{Value, json};

use crate::harness::*;

/// An export of Acme 1.0 with these devices.
fn runner(build: &str, devices: &[&str], ops: Value) -> Value {
    let devices: Vec<Value> = devices.iter().map(|id| json!({ "id": id })).collect();
    json!({
        "schema_version": "1.0.0",
        "source": { "framework": "Acme", "version": "1.0", "build": build },
        "devices": devices,
        "ops": ops,
    })
}

fn add(kernels: Value) -> Value {
    let params = json!([{ "name": "T", "types": ["float16", "float32", "int32"] }]);
    json!({ "name": "Add", "params": params, "kernels": kernels })
}

fn ran(device: &str, dtype: &str, status: &str) -> Value {
    json!({ "device": device, "types": { "T": [dtype] }, "status": status, "probed": true })
}

fn with_files(one: Value, other: Value) -> Folder {
    Folder::empty().file("a.json", one).file("b.json", other)
}

fn merged(one: Value, other: Value) -> Folder {
    let folder = with_files(one, other);
    folder.sh("merge a.json b.json -o m.json").ok();
    folder.sh("merge b.json a.json -o reversed.json").ok();
    assert_eq!(folder.read("m.json"), folder.read("reversed.json"));
    folder
}

#[test]
fn a_run_beats_a_registration_and_runs_that_disagree_are_conditional() {
    let cpu = json!([
        ran("CPU", "float16", "yes"),
        ran("CPU", "float32", "yes"),
        { "device": "GPU" },
    ]);
    let gpu = json!([
        ran("cpu", "half", "refused"),
        { "device": "cpu" },
        ran("GPU", "int32", "refused"),
        { "device": "GPU" },
    ]);
    let folder = merged(
        runner("one", &["CPU", "GPU"], json!([add(cpu)])),
        runner("two", &["cpu", "GPU"], json!([add(gpu)])),
    );
    for (question, status) in [
        ("CPU T=float16", "conditional"),
        ("CPU T=float32", "yes"),
        ("CPU T=int32", "conditional"),
        ("GPU T=float32", "yes"),
        ("GPU T=int32", "refused"),
    ] {
        assert_eq!(folder.status("m.json", &format!("Add {question}")), status);
    }
    let table = folder
        .sh("show Add --artifact m.json --format markdown")
        .ok();
    assert_has(&table, "runs gave “yes” and “refused”");
    assert_has(&table, "registrations give “yes” and “no”");
    assert_has(&table, "one+two");
}

#[test]
fn a_file_says_nothing_of_an_op_or_a_device_that_it_lacks() {
    let other = json!({ "name": "Other", "kernels": [{ "device": "GPU" }] });
    let folder = merged(
        runner("b", &["CPU"], json!([add(json!([{ "device": "CPU" }]))])),
        runner("b", &["CPU", "GPU"], json!([other])),
    );
    assert_eq!(folder.status("m.json", "Add CPU T=int32"), "yes");
    assert_eq!(folder.status("m.json", "Add GPU T=int32"), "unknown");
    assert_eq!(folder.status("m.json", "Other CPU"), "no");
    assert_eq!(folder.status("m.json", "Other GPU"), "yes");
}

#[test]
fn entries_are_lined_up_by_opset() {
    let entry = |from: u32, to: u32, kernels: Value| {
        let opsets = json!({ "from": from, "to": to });
        json!({ "name": "Op", "opsets": opsets, "kernels": kernels })
    };
    let on_cpu = json!([
        entry(1, 4, json!([])),
        entry(5, 9, json!([{ "device": "CPU" }]))
    ]);
    let on_gpu = json!([entry(3, 7, json!([{ "device": "GPU" }]))]);
    let folder = merged(runner("b", &["CPU"], on_cpu), runner("b", &["GPU"], on_gpu));
    for (opset, expected) in [
        (2, ["no", "unknown"]),
        (4, ["no", "yes"]),
        (7, ["yes", "yes"]),
        (8, ["yes", "unknown"]),
    ] {
        let statuses = ["CPU", "GPU"].map(|device| {
            let question = json!({ "op": "Op", "device": device, "opset": opset });
            folder.batch("m.json", &question.to_string())[0]["status"].clone()
        });
        assert_eq!(statuses, expected, "opset {opset}");
    }
}

#[test]
fn files_that_describe_different_things_are_refused_by_name() {
    let mut base = runner("b", &["CPU", "GPU", "TPU"], json!([add(json!([]))]));
    let uses = json!([{ "op": "Add", "types": { "T": ["$"] } }]);
    let function = json!({ "name": "f", "dtypes": ["int32", "float32"], "uses": uses });
    base["functions"] = json!([function]);
    base["default_namespace"] = json!("x");
    base["devices"][1]["fallback"] = json!("CPU");
    base["ops"][0]["opsets"] = json!({ "from": 1, "to": 2 });
    base["ops"][0]["attrs"] = json!({ "axis": 0 });
    base["ops"][0]["params"][0]["list"] = json!(false);
    for (pointer, value, expected) in [
        (
            "/source/version",
            json!("1.1"),
            "`b.json` describes Acme 1.1",
        ),
        (
            "/source/framework",
            json!("Other"),
            "`b.json` describes Other 1.0",
        ),
        (
            "/default_namespace",
            json!("y"),
            "differ in `default_namespace`",
        ),
        ("/devices/1/fallback", json!("TPU"), "the `fallback` of GPU"),
        ("/ops/0/opsets", json!(null), "whether `Add` has opsets"),
        (
            "/ops/0/attrs/axis",
            json!(1),
            "the default for `axis` of `Add`",
        ),
        (
            "/ops/0/params/0/list",
            json!(true),
            "the param `T` of `Add`",
        ),
        (
            "/functions/0/dtypes",
            json!(["int32"]),
            "the trace of the function `f`",
        ),
    ] {
        let mut other = base.clone();
        *other.pointer_mut(pointer).unwrap() = value;
        let folder = with_files(base.clone(), other);
        assert_has(
            &folder.sh("merge a.json b.json -o m.json").refusal(),
            expected,
        );
        assert!(!folder.path("m.json").exists());
    }

    let with_op = runner("b", &["CPU"], json!([{ "name": "f" }]));
    let said = with_files(with_op, base.clone())
        .sh("merge a.json b.json -o m.json")
        .refusal();
    assert_has(&said, "whether `f` is a function or an op");

    let mut reordered = base.clone();
    reordered["functions"][0]["dtypes"] = json!(["float32", "int32"]);
    merged(base, reordered);
}

#[test]
fn merging_a_file_in_again_adds_no_more_text() {
    let folder = merged(
        runner("g++", &["CPU"], json!([add(json!([]))])),
        runner("one", &["CPU"], json!([add(json!([{ "device": "CPU" }]))])),
    );
    folder
        .sh("merge m.json b.json -o once.json --build one+two")
        .ok();
    folder.sh("merge once.json b.json -o twice.json").ok();
    assert_has(&folder.read("m.json"), "g+++one");
    assert_eq!(folder.read("once.json"), folder.read("twice.json"));
}

#[test]
fn a_real_artifact_merged_with_itself_is_unchanged() {
    for name in ["tensorflow-2.22.1.json", "onnxruntime-1.32.0.json"] {
        let (folder, file) = (Folder::empty(), data(name));
        folder.run(&["merge", &file, &file, "-o", "m.json"]).ok();
        for [old, new] in [[&file, "m.json"], ["m.json", &file]] {
            let diff = folder.run(&["diff", old, new, "--format", "json"]).json();
            assert_eq!(diff[0]["changes"], json!([]));
        }
    }
}

#[test]
fn a_runner_with_another_processor_does_not_fail_the_gate() {
    for (processor, code) in [("narrow", 0), ("wide", 1)] {
        let export = |processor: &str, status: &str| {
            let kernel = json!({ "device": "CPU", "status": status, "probed": true });
            let mut all = artifact("1", json!([op("Pool", json!([kernel]))]));
            all["source"]["processor"] = json!(processor);
            all
        };
        let folder = Folder::empty()
            .file("a.json", export("wide", "yes"))
            .file("b.json", export(processor, "refused"));
        folder.sh("merge a.json b.json -o both.json").ok();
        assert_eq!(
            folder.status("both.json", "Pool CPU T=int32"),
            "conditional"
        );
        assert_eq!(folder.sh("diff a.json both.json").code, code);
    }
}
