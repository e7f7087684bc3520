//! `export`, with a shell script in Python's place.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::harness::*;
use crate::stand_in::*;

#[test]
fn a_failed_export_says_why_once_and_leaves_the_old_file() {
    let cases = [
        (Folder::empty(), "cannot run `./python`"),
        (
            with_python(r#"echo '{"missing_module": "tensorflow"}'; exit 1"#),
            "run `./python -m pip install tensorflow`",
        ),
        (
            with_python("echo 'ModuleNotFoundError: No module named x' >&2; exit 1"),
            "crashed while asking TensorFlow (exit status: 1)",
        ),
        (
            // What the script started still holds its output open.
            with_python("sleep 3600 & echo 'no luck' >&2; exit 3"),
            "no luck",
        ),
        (
            with_python("kill -SEGV $$"),
            "crashed while asking TensorFlow (signal: 11 (SIGSEGV)",
        ),
    ];
    for (folder, advice) in cases {
        let folder = folder.file("a.json", "old");
        let said = folder
            .sh("export tensorflow -o a.json --python ./python")
            .refusal();
        assert_has(&said, advice);
        assert_eq!(
            (said.matches("error:").count(), folder.read("a.json")),
            (1, "old".into())
        );
    }
}

#[test]
fn a_source_file_is_never_the_output() {
    let folder = Folder::empty().file("a.cc", "");
    let said = folder.sh("scan a.cc -o a.cc").refusal();
    assert_has(&said, "is not an artifact");
}

/// The reply of an ONNX Runtime that loads any model.
const LOADS: &str = r#"'["run"'*) echo '{"ok": ["loaded"]}';;"#;

/// An ONNX op with one param, `T`, and no function body.
fn onnx_schema(name: &str, since: u32) -> Value {
    json!({
        "domain": "", "name": name, "since": since, "deprecated": false, "has_body": false,
        "params": [["T", ["tensor(float)", "tensor(double)"]]], "attrs": {},
        "inputs": [{ "name": "x", "type": "T", "optional": false }], "outputs": [],
    })
}

/// A kernel for float32, from opset 1 on.
fn onnx_kernel(device: &str, op: &str) -> Value {
    json!({
        "domain": "", "op": op, "provider": format!("{device}ExecutionProvider"),
        "versions": [1, i32::MAX], "types": { "T": ["tensor(float)"] },
    })
}

#[test]
fn every_provider_is_a_device_and_claims_only_what_its_kernels_show() {
    let mut swish = onnx_schema("Swish", 1);
    swish["has_body"] = json!(true);
    let providers = ["Tensorrt", "CUDA", "CPU", "Azure"].map(|id| format!("{id}ExecutionProvider"));
    let registry = json!({
        "version": "1.0",
        "providers": providers,
        "schemas": [
            onnx_schema("Abs", 1),
            onnx_schema("Abs", 5),
            swish,
            onnx_schema("MemcpyToHost", 1),
        ],
        "kernels": [
            onnx_kernel("CPU", "Abs"),
            onnx_kernel("CUDA", "Abs"),
            onnx_kernel("Tensorrt", "MemcpyToHost"),
        ],
    });
    let folder = with_registry(&registry, LOADS);
    folder
        .sh("export onnxruntime -o a.json --python ./python --no-probe")
        .ok();

    let tables = folder.sh("show Abs --artifact a.json --format json").json();
    assert_eq!(tables[0]["devices"], json!(["CPU", "CUDA", "Tensorrt"]));
    assert_eq!(tables[0]["builds"][0], "CUDA");
    let cases = [
        ("Abs CUDA T=float32 opset=4", "yes"),
        ("Abs CUDA T=float32 opset=5", "no"),
        ("Abs CUDA T=float64 opset=4", "no"),
        ("Abs CPU T=float64 opset=4", "unknown"),
        ("Swish CUDA T=float32", "unknown"),
        ("Abs Tensorrt T=float32", "unknown"),
        ("Abs Azure T=float32", "unknown"),
    ];
    for (question, status) in cases {
        assert_eq!(folder.status("a.json", question), status, "{question}");
    }
}

/// A TensorFlow with four ops, of which a library added `AcmeCos`. `Boom` must not be run.
fn with_a_library() -> Folder {
    let ops = ["Abs", "AcmeCos", "Boom", "Cos"].map(|name| tensorflow_op(name, &[]));
    let mut registry = tensorflow_registry(&ops);
    registry["loaded_ops"] = json!(["AcmeCos"]);
    let node = json!({ "name": "n", "op": "Abs", "attrs": { "T": ["float32"] } });
    let graphs = json!([{ "dtype": "float32", "nodes": [node] }]);
    let traced = json!({ "ok": [{ "name": "acme.f", "graphs": graphs, "failures": [] }] });
    let replies = format!(
        r#"
        '["trace"'*) echo '{traced}';;
        *Boom*) kill -KILL $$;;
        '["run"'*) echo '{{"ok": ["ran"]}}';;"#
    );
    with_registry(&registry, &replies).file("acme.so", "")
}

fn export_with(folder: &Folder, flags: &str) -> Output {
    folder.sh(&format!(
        "export tensorflow -o a.json --python ./python {flags}"
    ))
}

#[test]
fn only_the_ops_asked_for_are_probed_and_exported() {
    let folder = with_a_library();
    for (flags, expected) in [
        ("--only Abs --only *Cos", "Abs AcmeCos Cos"),
        ("--only {Cos,Abs}", "Abs Cos"),
        ("--load acme.so --only-loaded", "AcmeCos"),
        ("--load acme.so --only-loaded --only *Cos", "AcmeCos"),
    ] {
        let export = export_with(&folder, flags);
        assert!(!export.stderr.contains("Boom"), "{}", export.stderr);
        export.ok();
        assert_eq!(folder.op_names("a.json").join(" "), expected);
    }
    assert_eq!(folder.status("a.json", "AcmeCos CPU T=float32"), "yes");
}

#[test]
fn a_choice_of_no_op_is_an_error_and_leaves_the_artifact() {
    let folder = with_a_library().file("a.json", "earlier");
    for (flags, expected) in [
        ("--only Abs --only acmecos", "did you mean `AcmeCos`"),
        ("--only [A", "unclosed character class"),
        ("--load acme.so --only-loaded --only Abs", "matches none"),
        ("--only-loaded", "--load"),
        ("--version=", "it is empty"),
    ] {
        assert_has(&export_with(&folder, flags).refusal(), expected);
    }
    assert_eq!(folder.read("a.json"), "earlier");

    let idle = with_registry(&tensorflow_registry(&[]), "").file("acme.so", "");
    let said = export_with(&idle, "--load acme.so --only-loaded").refusal();
    assert_has(&said, "register no op or kernel");
}

#[test]
fn a_library_has_its_own_name_and_never_the_frameworks_version() {
    let folder = with_a_library();
    for (flags, expected) in [
        ("--framework Acme --version 0.3", "Acme 0.3,"),
        ("--framework Acme", "Acme dev,"),
        ("--framework TensorFlow", "TensorFlow 1.0,"),
        ("--version nightly", "TensorFlow nightly,"),
    ] {
        export_with(&folder, &format!("--only Abs {flags}")).ok();
        assert_has(&folder.sh("show Abs --artifact a.json").ok(), expected);
    }
}

#[test]
fn an_op_that_only_a_function_needs_is_probed_and_kept_out_of_overviews() {
    let folder = with_a_library().file("f.py", "");
    export_with(&folder, "--load acme.so --only-loaded --functions f.py").ok();
    assert_eq!(folder.status("a.json", "acme.f CPU dtype=float32"), "yes");
    let overview = folder.sh("show * --artifact a.json").ok();
    assert_has(&overview, "AcmeCos");
    assert!(!overview.contains("Abs"), "{overview}");
}

#[test]
fn an_export_in_which_nothing_ran_claims_no_probe() {
    let folder = with_a_library();
    export_with(&folder, "--only Boom").ok();
    assert!(!folder.read("a.json").contains("probed"));
    export_with(&folder, "--only Abs").ok();
    assert_has(&folder.sh("show Abs --artifact a.json").ok(), "│ run ");
}

#[test]
fn what_a_start_up_hook_prints_is_no_reply() {
    let folder = with_registry(&tensorflow_registry(&[tensorflow_op("Abs", &[])]), "");
    let hook = r"printf 'not UTF-8: \377\n'; while read";
    let script = folder.read("python").replace("while read", hook);
    folder
        .file("python", script)
        .sh("export tensorflow -o a.json --python ./python --no-probe")
        .ok();
}

/// The `attrs` of the first op in `a.json`.
fn first_attrs(folder: &Folder) -> Value {
    let artifact: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    artifact["ops"][0]["attrs"].clone()
}

#[test]
fn a_tensorflow_export_lists_every_attribute_that_is_no_param() {
    let attrs = [
        tensorflow_attr("mode", "string", json!(["fast"])),
        tensorflow_attr("axis", "int", json!([-1])),
        tensorflow_attr("exact", "bool", json!(null)),
        tensorflow_attr("strides", "list(int)", json!([1, 1])),
        tensorflow_attr("epsilon", "float", json!([])),
        tensorflow_attr("size", "shape", json!(null)),
        tensorflow_attr("body", "func", json!(null)),
        tensorflow_attr("Targs", "list(type)", json!(null)),
    ];
    let folder = with_registry(&tensorflow_registry(&[tensorflow_op("Pool", &attrs)]), "");
    folder
        .sh("export tensorflow -o a.json --python ./python --no-probe")
        .ok();
    let expected = json!({
        "mode": "fast", "axis": -1, "exact": null,
        "strides": null, "epsilon": null, "size": null, "body": null,
    });
    assert_eq!(first_attrs(&folder), expected);
}

#[test]
fn a_scan_lists_every_attribute_that_is_no_param() {
    let source = r#"
        REGISTER_OP("Pool").Attr("T: type").Attr("strides: list(int) = [1, 1]")
            .Attr("epsilon: float = 0.1").Attr("body: func").Attr(GetPaddingAttrString());
        REGISTER_KERNEL_BUILDER(Name("Pool").Device("CPU"), PoolOp);"#;
    let folder = Folder::empty().file("a.cc", source);
    folder.sh("scan a.cc -o a.json").ok();
    let expected = json!({ "strides": null, "epsilon": null, "body": null, "padding": null });
    assert_eq!(first_attrs(&folder), expected);
}

#[test]
fn an_onnx_runtime_export_lists_every_attribute() {
    let mut schema = onnx_schema("Pool", 1);
    schema["attrs"] = json!({
        "alpha": { "kind": "FLOAT", "required": false },
        "pads": { "kind": "INTS", "required": true },
    });
    let registry = json!({
        "version": "1.0", "providers": ["CPUExecutionProvider"],
        "schemas": [schema], "kernels": [onnx_kernel("CPU", "Pool")],
    });
    let folder = with_registry(&registry, LOADS);
    folder
        .sh("export onnxruntime -o a.json --python ./python --no-probe")
        .ok();
    assert_eq!(first_attrs(&folder), json!({ "alpha": null, "pads": null }));
}
