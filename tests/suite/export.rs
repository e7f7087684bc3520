//! `export`, with a shell script in Python's place.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::*;

fn with_python(script: &str) -> Folder {
    let folder = Folder::empty().file("python", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(folder.path("python"), PermissionsExt::from_mode(0o755)).unwrap();
    folder
}

#[test]
fn a_failed_export_says_why_once_and_leaves_the_old_file() {
    let cases = [
        (Folder::empty(), "cannot run `./python`"),
        (
            with_python("echo \"ModuleNotFoundError: No module named 'tensorflow'\" >&2; exit 1"),
            "run `./python -m pip install tensorflow`",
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
    assert_has(
        &Folder::empty()
            .file("a.cc", "")
            .sh("scan a.cc -o a.cc")
            .refusal(),
        "is not an artifact",
    );
}

#[test]
fn every_provider_is_a_device_and_claims_only_what_its_kernels_show() {
    let schema = |name: &str, since: u32, has_body: bool| {
        json!({
            "domain": "", "name": name, "since": since, "deprecated": false, "has_body": has_body, "attrs": {},
            "params": [["T", ["tensor(float)", "tensor(double)"]]],
            "inputs": [{ "name": "x", "type": "T", "optional": false }], "outputs": [],
        })
    };
    let kernel = |provider: &str, op: &str| {
        json!({
            "domain": "", "op": op, "provider": format!("{provider}ExecutionProvider"), "versions": [1, i32::MAX], "types": { "T": ["tensor(float)"] },
        })
    };
    let registry = json!({ "ok": {
        "version": "1.0",
        "providers": ["TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider", "AzureExecutionProvider"],
        "schemas": [schema("Abs", 1, false), schema("Abs", 5, false), schema("Swish", 1, true), schema("MemcpyToHost", 1, false)],
        "kernels": [kernel("CPU", "Abs"), kernel("CUDA", "Abs"), kernel("Tensorrt", "MemcpyToHost")],
    } });
    let script = r#"while read -r line; do case $line in *registry*) cat registry.json;; *) echo '{"ok": null}';; esac; done"#;
    let folder = with_python(script).file("registry.json", format!("{registry}\n"));
    folder
        .sh("export onnxruntime -o a.json --python ./python --no-probe")
        .ok();

    let table = folder
        .sh("show Abs --artifact a.json --format json")
        .json()
        .remove(0);
    assert_eq!(
        (&table["devices"], &table["builds"][0]),
        (&json!(["CPU", "CUDA", "Tensorrt"]), &json!("CUDA"))
    );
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
