//! What `export pytorch` makes of declarations and runs, with a shell script in PyTorch's place.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::harness::*;
use crate::stand_in::*;

const PYTHON: &str = r#"while read -r request; do
    name=$(echo "$request" | cut -d'"' -f2)
    case $name in
        run)
            results=
            for dtype in $(echo "$request" | grep -o '"dtype":"[a-z0-9_]*"' | cut -d'"' -f4); do
                [ -f "$dtype.crash" ] && kill -KILL $$
                results="$results,$(cat "$dtype.json" 2>/dev/null || cat other.json)"
            done
            echo "{\"ok\": [${results#,}]}";;
        *) echo "{\"ok\": $(cat "$name.json" 2>/dev/null || echo null)}";;
    esac
done"#;

fn lists(forward: &[&str]) -> Value {
    json!({ "forward": forward, "backward": forward, "doubted": [], "is_tested": true })
}

/// A form whose one list every device inherits.
fn form(name: &str, forward: &[&str]) -> Value {
    let all = lists(forward);
    let devices = json!({ "cpu": all, "cuda": all, "mps": all, "xpu": all });
    json!({ "name": name, "has_backward": true, "devices": devices })
}

fn ran(id: &str, form: &str) -> Value {
    json!({ "id": id, "form": form })
}

fn failed(id: &str, form: &str, error: &str) -> Value {
    json!({ "id": id, "form": form, "failed": error })
}

/// A PyTorch with one function, `torch.f`, which needs `aten::f` and runs with float32 alone.
fn pytorch(forms: &[Value]) -> Folder {
    let cpu = json!({ "name": "cpu", "key": "CPU", "has_fallback": false });
    let build = json!({
        "version": "2.10.0+cpu", "is_rocm": false, "built": ["cpu"], "present": [cpu], "drawn_in": [],
    });
    let function = json!({
        "name": "torch.f", "aliases": [], "is_documented": true, "is_callable": true,
        "kind": "other", "forms": forms,
    });
    let names = forms.iter().map(|form| form["name"].as_str().unwrap());
    let running: Vec<Value> = names.clone().map(|form| ran("a", form)).collect();
    let failing: Vec<Value> = names.map(|form| failed("a", form, "no")).collect();
    with_python(PYTHON)
        .file("build.json", build)
        .file("describe_functions.json", json!([function]))
        .file("overloads.json", overloads(&["CUDA", "MPS"]))
        .file(
            "trace.json",
            json!({ "depths": { "aten::f": 0 }, "always": ["aten::f"] }),
        )
        .file("float32.json", json!({ "sampled": running }))
        .file("other.json", json!({ "sampled": failing }))
}

fn overloads(declared: &[&str]) -> Value {
    json!({
        "aten::f": { "registered": ["CPU"], "declared": declared },
        "aten::g": { "registered": ["CPU"], "declared": ["CUDA", "MPS", "SparseXPU"] },
    })
}

/// Exports, and returns the whole reply to a question such as `CPU int8`.
fn reply(folder: &Folder, question: &str) -> String {
    folder.sh("export pytorch -o a.json --python ./python").ok();
    let (device, dtype) = question.split_once(' ').unwrap();
    let line = format!("query f --device {device} dtype={dtype} --artifact a.json");
    folder.sh(&line).stdout
}

#[track_caller]
fn assert_replies(folder: &Folder, cases: &[(&str, &str)]) {
    for (question, start) in cases {
        let reply = reply(folder, question);
        assert!(reply.starts_with(start), "{question}: {reply}");
    }
}

#[test]
fn a_list_speaks_only_for_the_devices_and_dtypes_that_are_tested_with_it() {
    let folder = pytorch(&[form("", &["float32", "float64", "int16"])])
        .file("int8.json", json!({ "sampled": [ran("a", "")] }));
    assert_replies(
        &folder,
        &[
            ("CUDA float32", "yes"),
            ("CUDA int32", "no"),
            ("CUDA uint16", "unknown"),
            (
                "CUDA int8",
                "unknown\nIt is not declared, but neither is it for the CPU",
            ),
            ("MPS float32", "yes"),
            ("MPS float64", "no"),
            ("XPU float32", "unknown"),
            ("XPU int32", "unknown"),
            ("CPU int16", "no"),
        ],
    );
}

#[test]
fn a_devices_own_list_counts_unless_its_tests_are_off() {
    let mut form = form("", &["float32", "float16"]);
    form["devices"]["xpu"] = lists(&["float32"]);
    form["devices"]["mps"]["doubted"] = json!(["float16"]);
    form["devices"]["cuda"]["is_tested"] = json!(false);
    form["devices"]["cuda"]["backward"] = json!(["float32"]);
    assert_replies(
        &pytorch(&[form]),
        &[
            ("XPU float32", "yes"),
            ("XPU float16", "no"),
            (
                "MPS float16",
                "unknown\nIt is declared, but PyTorch’s tests skip it",
            ),
            ("CUDA int32", "unknown"),
            ("CUDA float16", "yes\nThe backward pass is not declared."),
        ],
    );
}

#[test]
fn a_missing_kernel_is_a_no_only_if_the_tests_agree() {
    let mut form = form("", &["float32"]);
    let lacking = |form: &Value, declared| {
        pytorch(std::slice::from_ref(form)).file("overloads.json", overloads(declared))
    };
    assert_replies(
        &lacking(&form, &["CUDA"]),
        &[("MPS float32", "unknown\nIt is declared, but on the CPU")],
    );
    // What CUDA lacks too is only the CPU's way.
    assert_replies(&lacking(&form, &[]), &[("MPS float32", "yes")]);
    form["devices"]["mps"]["doubted"] = json!(["float32"]);
    let folder = lacking(&form, &["CUDA"]);
    assert_replies(&folder, &[("MPS float32", "no\naten::f has no kernel.")]);
    assert_eq!(folder.status("a.json", "aten::g XPU"), "conditional");
    assert_eq!(folder.status("a.json", "aten::f XPU"), "unknown");
}

#[test]
fn a_form_that_lacks_a_dtype_is_a_condition_unless_it_is_only_a_set_up() {
    let forms = [
        form("", &["float32", "float16", "int8"]),
        form("exact", &["float32"]),
    ];
    let folder = pytorch(&forms).file(
        "float16.json",
        json!({ "sampled": [ran("a", ""), ran("b", "exact")] }),
    );
    assert_replies(
        &folder,
        &[
            ("CUDA float16", "yes"),
            (
                "CUDA int8",
                "conditional\nPyTorch’s tests vouch for some forms of it, but not for “exact”.",
            ),
        ],
    );
}

#[test]
fn a_footnote_names_the_setting_that_fails_and_not_the_dtype() {
    let with = |mut run: Value, mode: &str| {
        run["settings"] = json!({ "mode": mode, "dim": "0" });
        run
    };
    let mixed = |error: &str| json!({ "sampled": [with(ran("a", ""), "'sum'"), with(failed("b", "", error), "'max'")] });
    let mut no_gradient = with(ran("b", ""), "'max'");
    no_gradient["backward_fails"] = json!(true);
    let mut gradient = with(ran("a", ""), "'sum'");
    gradient["backward_fails"] = json!(false);
    let folder = pytorch(&[form("", &["float32"])])
        .file("int8.json", mixed("\"max_cpu\" not implemented for 'Char'"))
        .file("int16.json", mixed("Expected Float, got Short"))
        .file(
            "float16.json",
            json!({ "sampled": [gradient, no_gradient] }),
        )
        .file("bool.json", json!({ "unbuilt": "no samples" }))
        .file("uint8.crash", "");
    assert_replies(
        &folder,
        &[
            (
                "CPU int8",
                "conditional\nThe samples with mode='max' fail: “max_cpu” is not implemented",
            ),
            (
                "CPU int16",
                "conditional\nThe samples with mode='max' fail: Expected Float, got ‹dtype›.",
            ),
            (
                "CPU float16",
                "yes\nThe backward pass fails for the samples with mode='max'.",
            ),
            ("CPU bool", "unknown"),
            ("CPU uint8", "unknown\nOne of PyTorch’s samples crashes"),
        ],
    );
}

#[test]
fn without_probes_the_cpu_is_declared_too_and_a_device_that_is_not_there_is_an_error() {
    let folder = pytorch(&[form("", &["float32"])]);
    folder
        .sh("export pytorch -o a.json --python ./python --no-probe")
        .ok();
    let table = folder.sh("show f --artifact a.json --format markdown").ok();
    assert_has(&table, "`torch.f` in PyTorch 2.10.0, CPU build\n");
    assert_has(&table, "CPU (declared)");

    let before = folder.read("a.json");
    let said = folder
        .sh("export pytorch -o a.json --python ./python --device NPU")
        .refusal();
    assert_has(&said, "cannot get data to `npu`");
    assert_eq!(folder.read("a.json"), before);
}
