//! What tables and answers say about how far they can be trusted.

use serde_json::{Value, json};

use crate::harness::*;

fn ran(dtypes: &[&str]) -> Value {
    json!({ "device": "CPU", "types": { "T": dtypes }, "probed": true })
}

/// `Whole` was run on the CPU, `Part` but for int32, and `Never` not at all.
fn partly_probed() -> Folder {
    let [cpu, gpu] = ["CPU", "GPU"].map(|device| json!({ "device": device }));
    let ops = json!([
        op("Whole", json!([ran(&["float16", "float32", "int32"]), gpu])),
        op("Part", json!([ran(&["float16", "float32"]), cpu, gpu])),
        op("Never", json!([cpu, gpu])),
    ]);
    let mut all = artifact("1.0", ops);
    all["source"]["probed"] = json!(["CPU"]);
    all["functions"] = json!([{
        "name": "acme.f", "example": "acme.f(x, fast=True)", "dtypes": ["float32"],
        "uses": [{ "op": "Whole", "types": { "T": ["$"] } }],
    }]);
    Folder::book("").file("kernel-support.json", all)
}

fn markdown(folder: &Folder, names: &str) -> String {
    folder.sh(&format!("show {names} --format markdown")).ok()
}

fn ask(folder: &Folder, op: &str, attrs: Value) -> Value {
    let question = json!({ "op": op, "device": "CPU", "attrs": attrs });
    folder
        .batch("kernel-support.json", &question.to_string())
        .remove(0)
}

#[test]
fn each_column_says_whether_it_was_run_and_that_splits_no_row() {
    let folder = partly_probed();
    let whole = markdown(&folder, "Whole");
    assert_has(&whole, "| CPU (run) | GPU (registered only) |");
    let part = markdown(&folder, "Part");
    assert_has(&part, "| CPU (partly run) | GPU (registered only) |");
    assert_has(&part, "| float16, float32, int32 | ✓ Yes | ✓ Yes |");
    assert_has(&part, "Only registered on CPU: `T`: int32.");
    let never = markdown(&folder, "Never");
    assert_has(&never, "1.0; as registered, not run\n\n| `T` | CPU | GPU |");
    let overview = markdown(&folder, "*");
    assert_has(
        &overview,
        "| CPU (3 ops) (2 run) | GPU (3 ops) (registered only) |",
    );
    let as_json = folder.sh("show Part --format json").json();
    assert_eq!(as_json[0]["probed"], json!(["some", "none"]));
}

#[test]
fn an_answer_is_probed_only_if_that_combination_was_run() {
    let folder = partly_probed();
    for (op, attrs, probed) in [
        ("Part", json!({ "T": "float32" }), json!(true)),
        ("Part", json!({ "T": "int32" }), Value::Null),
        ("Part", json!({}), Value::Null),
        ("Whole", json!({}), json!(true)),
        ("Never", json!({ "T": "float32" }), Value::Null),
        ("acme.f", json!({ "dtype": "float32" }), Value::Null),
    ] {
        assert_eq!(ask(&folder, op, attrs)["probed"], probed, "{op}");
    }
    let query = |line| folder.sh(&format!("query Part --device CPU {line}")).stderr;
    assert_has(&query("T=float32"), "It was seen by running");
    assert_has(&query("T=int32"), "was not run");
}

#[test]
fn a_status_from_a_note_claims_no_run() {
    let note = "[[note]]\nop = 'Whole'\nstatus = 'refused'\ntext = 'Wrong results.'";
    let folder = partly_probed()
        .config("notes = 'notes.toml'")
        .file("notes.toml", note);
    let reply = folder.sh("query Whole --device CPU T=int32");
    assert_has(&reply.stdout, "refused");
    assert!(!reply.stderr.contains("running"), "{}", reply.stderr);
}

#[test]
fn a_function_names_its_call_and_claims_runs_only_of_its_ops() {
    let folder = partly_probed();
    let table = markdown(&folder, "acme.f");
    assert_has(&table, "| CPU (ops run) |");
    assert_has(&table, "This holds for the call `acme.f(x, fast=True)`.");
    let reply = folder.sh("query acme.f --device GPU dtype=float32").ok();
    assert_has(&reply, "acme.f(x, fast=True)");
}

#[test]
fn a_condition_says_what_the_default_gets() {
    let fails = json!({ "device": "CPU", "when": { "format": ["B"] }, "status": "refused" });
    for (default, expected) in [
        (
            "A",
            "Fails if `format` is `B`; otherwise yes. The default, `A`, is supported.",
        ),
        ("B", "The default, `B`, is not supported."),
    ] {
        let mut pool = op("Pool", json!([fails, { "device": "CPU" }]));
        pool["attrs"] = json!({ "format": default });
        let folder = Folder::book("").file("kernel-support.json", artifact("1", json!([pool])));
        assert_has(&markdown(&folder, "Pool"), expected);
    }
}

#[test]
fn compile_time_constants_are_named_for_the_devices_that_need_them() {
    let kernels = json!([{ "device": "CPU" }, { "device": "GPU", "constants": ["limit"] }]);
    let all = artifact("1", json!([op("Range", kernels)]));
    let folder = Folder::book("").file("kernel-support.json", all);
    let sentence = "On GPU, `limit` must be a compile-time constant";
    assert_has(&markdown(&folder, "Range"), sentence);
    assert!(!markdown(&folder, "Range devices=CPU").contains("constant"));
    assert_has(&folder.sh("query Range --device GPU").ok(), "limit must be");
}

#[test]
fn a_long_table_says_under_it_what_was_left_generic() {
    let table = markdown(&Folder::empty(), "Squeeze");
    assert_eq!(table.matches("\n| ").count(), 1 + 4, "{table}");
    assert_has(
        &table,
        "Other dtypes have a kernel for any dtype that was not run with them on CPU",
    );
}
