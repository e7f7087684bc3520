//! A shell script in Python's place, and registries for it to report.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::*;

pub fn with_python(script: &str) -> Folder {
    let folder = Folder::empty().file("python", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(folder.path("python"), PermissionsExt::from_mode(0o755)).unwrap();
    folder
}

/// A Python that reports `registry`. The arms of a shell `case` in `others` handle other requests.
pub fn with_registry(registry: &Value, others: &str) -> Folder {
    let script = format!(
        r#"while read -r request; do
            case $request in
                '["registry"'*) cat registry.json;;
                {others}
                *) echo '{{"ok": null}}';;
            esac
        done"#
    );
    with_python(&script).file("registry.json", format!("{}\n", json!({ "ok": registry })))
}

/// A TensorFlow op with a param `T` for float32, and these other attributes.
pub fn tensorflow_op(name: &str, others: &[Value]) -> Value {
    let argument = json!({ "name": "x", "dtype": "T", "count": null, "reference": false });
    let param = tensorflow_attr("T", "type", json!(["float32"]));
    let attrs = [&[param], others].concat();
    json!({
        "name": name, "public": true, "stateful": false, "removed_in": null,
        "inputs": [argument], "outputs": [argument], "attrs": attrs,
    })
}

pub fn tensorflow_attr(name: &str, kind: &str, default: Value) -> Value {
    json!({ "name": name, "kind": kind, "allowed": [], "default": default, "minimum": 0 })
}

/// A TensorFlow in which each op has one CPU kernel, for any dtype.
pub fn tensorflow_registry(ops: &[Value]) -> Value {
    let mut kernels = Vec::new();
    for op in ops {
        kernels.push(json!({
            "op": op["name"], "device": "CPU", "label": "", "priority": 0,
            "constraints": [], "host_memory": [], "class": "",
        }));
    }
    json!({
        "version": "1.0", "build_flags": [], "dtypes": ["float32"],
        "present_devices": ["CPU"], "loaded_devices": [], "loaded_ops": [],
        "ops": ops, "kernels": kernels,
    })
}
