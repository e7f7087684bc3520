//! A name means one thing everywhere: dtypes, devices, builds, frameworks and namespaces.

use serde_json::{Value, json};

use crate::harness::*;

fn op_of(name: &str, dtypes: &[&str]) -> Value {
    let params = json!([{ "name": "T", "types": dtypes }]);
    json!({ "name": name, "params": params, "kernels": [{ "device": "CPU" }] })
}

/// An artifact that does not declare its dtypes at the top.
fn undeclared(version: &str, ops: Value) -> Value {
    let mut artifact = artifact(version, ops);
    artifact.as_object_mut().unwrap().remove("dtypes");
    artifact
}

fn build(label: &str, kernels: Value) -> Value {
    let mut artifact = artifact("1", json!([op("A", kernels)]));
    artifact["source"]["build"] = label.into();
    artifact
}

#[test]
fn the_spellings_of_a_dtype_are_one_dtype_throughout_an_artifact() {
    let mut mixed = op_of("C", &["F32", "float32", "half"]);
    mixed["kernels"][0]["types"] = json!({ "T": ["DT_FLOAT"] });
    let mut data = undeclared(
        "1",
        json!([op_of("A", &["float32"]), op_of("B", &["float"]), mixed]),
    );
    data["functions"] = json!([{ "name": "f", "dtypes": ["fp32"], "uses": [
        { "op": "A", "types": { "T": ["float"] } },
        { "op": "C", "types": { "T": ["f16"] }, "only": ["tensor(float)"] },
    ] }]);
    let folder = Folder::empty().file("a.json", data);
    let tables = folder
        .sh("show * dtypes=f32 --artifact a.json --format json")
        .json();
    assert_eq!(tables.len(), 3);
    for table in tables {
        assert_eq!(
            table["rows"],
            json!([{ "types": { "T": ["float32"] }, "status": ["yes", "no"] }])
        );
    }
    let question = r#"{"op": "f", "device": "CPU", "attrs": {"dtype": "float32"}}"#;
    assert_eq!(
        folder.batch("a.json", question)[0]["held_back_by"],
        json!(["C"])
    );
}

#[test]
fn an_unfamiliar_dtype_is_one_in_any_case_unless_a_list_has_both() {
    let folder = Folder::empty()
        .file(
            "old",
            undeclared("1", json!([op_of("A", &["q4_k", "DT_QINT8"])])),
        )
        .file(
            "new",
            undeclared("2", json!([op_of("A", &["Q4_K", "qint8"])])),
        );
    assert_has(&folder.sh("diff old new").ok(), "no changes");

    let mut codes = op_of("A", &["f", "F"]);
    codes["kernels"][0]["types"] = json!({ "T": ["f"] });
    let folder = folder.file("codes", undeclared("1", json!([codes])));
    assert_eq!(folder.status("codes", "A CPU T=f"), "yes");
    assert_eq!(folder.status("codes", "A CPU T=F"), "no");
}

#[test]
fn a_device_is_one_across_artifacts_in_any_letter_case() {
    let upper = build("CUDA", json!([{ "device": "GPU" }]));
    let lower = build("ROCm", json!([{ "device": "GPU" }]))
        .to_string()
        .replace("GPU", "gpu");
    let folder = Folder::empty().file("a", upper).file("b", lower);
    let table = &folder
        .sh("show A devices=GPU --artifact a --artifact b --format json")
        .json()[0];
    assert_eq!(table["devices"], json!(["GPU", "GPU"]));
    assert_eq!(table["builds"], json!(["CUDA", "ROCm"]));
    assert_has(&folder.sh("diff a b").ok(), "no changes");
}

#[test]
fn two_devices_of_one_artifact_stay_apart_and_a_name_for_both_is_refused() {
    let mut data = build("x", json!([{ "device": "gpu" }]));
    data["devices"] = json!([{ "id": "gpu" }, { "id": "GPU" }]);
    let folder = Folder::empty()
        .file("a", data)
        .file("b", build("y", json!([])));
    let ask = "query A T=int32 --build x --artifact b --artifact a --device";
    assert_eq!(folder.sh(&format!("{ask} gpu")).stdout, "yes\n");
    assert_eq!(folder.sh(&format!("{ask} GPU")).stdout, "no\n");
    assert_has(
        &folder.sh(&format!("{ask} Gpu")).refusal(),
        "could mean `gpu` or `GPU`",
    );
}

#[test]
fn every_digit_and_symbol_of_a_build_counts_wherever_it_is_named() {
    let note = "[[note]]\nop = 'A'\nbuilds = 'cuda_11.2'\ntext = 'Noted'";
    let book = Folder::book("<<#kernel-support A devices=GPU builds=cuda-1.12>>")
        .config("artifacts = '*.json'\nnotes = 'notes.toml'")
        .file(
            "kernel-support.json",
            build("CUDA 11.2", json!([{ "device": "GPU" }])),
        )
        .file("other.json", build("CUDA 1.12", json!([])))
        .file("notes.toml", note);
    for way in ["builds=cuda-1.12", "build=CUDA1.12", "--build cuda-1.12"] {
        assert_eq!(
            book.sh(&format!("query A --device GPU T=int32 {way}"))
                .stdout,
            "no\n"
        );
    }
    assert_eq!(
        book.sh("query A --device GPU T=int32 --build cuda11.2")
            .ok(),
        "yes\nNoted\n"
    );
    assert_has(
        &book.sh("query A --device GPU --build cuda112").refusal(),
        "no build named",
    );
    assert_has(
        &book.sh("query A --device GPU --build x builds=y").refusal(),
        "given twice",
    );
    let table = book.markdown("a.md");
    assert!(table.starts_with("`A` in Acme 1, CUDA 1.12 build") && !table.contains("Noted"));
}

#[test]
fn query_picks_a_framework_and_a_version_as_show_does() {
    let release = |framework: &str, version: &str, status: &str| {
        let kernels = json!([{ "device": "CPU", "status": status }]);
        artifact(version, json!([op("A", kernels)]))
            .to_string()
            .replace("Acme", framework)
    };
    let book = Folder::book("")
        .config("artifacts = 'k/*.json'")
        .file("k/0.json", release("Acme C", "1.0.3", "host"))
        .file("k/1.json", release("acme-c", "1.1.0", "yes"))
        .file("k/2.json", release("Acme C++", "2.0", "no"));
    let cases = [
        ("opset", None),
        ("--framework acmec", Some("yes")),
        ("--framework acme-c++", Some("no")),
        ("framework=AcmeC++", Some("no")),
        ("--version 1.0", Some("host")),
        ("version=v1.0.3", Some("host")),
        ("--version 2.0", None),
        ("--opset 3", None),
    ];
    for (option, status) in cases {
        let output = book.sh(&format!("query A --device CPU T=int32 {option}"));
        assert_eq!(output.stdout.lines().next(), status, "{option}");
    }
    assert!(!book.sh("show A").ok().contains("lost"));
    assert_has(
        &book.sh("diff k/1.json k/2.json").refusal(),
        "describes Acme C++",
    );
}

#[test]
fn an_op_is_the_same_whichever_namespace_is_the_default() {
    let side = |version: &str, default: Value, ids: [&str; 2]| {
        let mut ops = [op_of("A", &["int32"]), op_of("B", &["int32"])];
        (ops[0]["namespace"], ops[1]["namespace"]) = ("x".into(), "y".into());
        let mut data = artifact(version, json!(ops));
        data["default_namespace"] = default;
        let uses = ids.map(|id| json!({ "op": id, "types": { "T": ["$"] } }));
        data["functions"] = json!([{ "name": "f", "dtypes": ["int32"], "uses": uses }]);
        data
    };
    let folder = Folder::empty()
        .file("none", side("1", Value::Null, ["x::A", "y::B"]))
        .file("x", side("2", "x".into(), ["A", "y::B"]))
        .file("y", side("3", "y".into(), ["x::A", "B"]));
    for pair in ["none x", "x none", "x y", "y none"] {
        assert_has(&folder.sh(&format!("diff {pair}")).ok(), "no changes");
    }
    let history = folder
        .sh("show A f view=table --artifact none --artifact x --artifact y")
        .ok();
    assert!(!history.contains("since"), "{history}");
}

#[test]
fn a_bare_name_that_two_builds_have_in_different_namespaces_is_refused() {
    let in_namespace = |name: &str| {
        let mut data = build(name, json!([]));
        data["ops"][0]["namespace"] = name.into();
        data
    };
    let folder = Folder::empty()
        .file("a", in_namespace("x"))
        .file("b", in_namespace("y"));
    let said = folder.sh("show A --artifact a --artifact b").refusal();
    assert_has(&said, "did you mean `x::A` or `y::A`?");
}

#[test]
fn show_takes_each_argument_as_the_shell_split_it() {
    let folder = Folder::book("");
    for devices in [
        "devices=Acme NPU, cpu",
        "devices=\"Acme NPU\",CPU",
        "devices = acme npu,CPU",
    ] {
        let table = &folder
            .run(&["show", "Add", devices, "--format", "json"])
            .json()[0];
        assert_eq!(table["devices"], json!(["NPU", "CPU"]), "{devices}");
    }
    let folder = folder.file(
        "kernel-support.json",
        ACME.replace("\"Add\"", r#""a \"b\" c""#),
    );
    assert_has(&folder.run(&["show", "a \"b\" c"]).ok(), "◐ Host");
}

#[test]
fn an_op_from_before_namespaces_is_in_the_first_default_that_came_after_it() {
    let side = |version, default: Value, ops| {
        let mut data = artifact(version, ops);
        data["default_namespace"] = default;
        data
    };
    let mut moved = op("A", json!([]));
    moved["namespace"] = "x".into();
    let book = Folder::book("")
        .config("artifacts = 'k/*'")
        .file(
            "k/1",
            side("1", Value::Null, json!([op_of("A", &["int32"])])),
        )
        .file(
            "k/2",
            side("2", "x".into(), json!([op_of("A", &["int32"])])),
        )
        .file(
            "k/3",
            side("3", "y".into(), json!([op_of("A", &["int32"]), moved])),
        );
    assert_has(
        &book.sh("show * view=changes from=1").ok(),
        "1 op lost support, 1 op added",
    );
}
