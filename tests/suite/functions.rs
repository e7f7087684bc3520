//! Functions that an author writes by hand.

use serde_json::{Value, json};

use crate::harness::*;

fn uses(op: &str, dtype: &str) -> Value {
    json!({ "op": op, "types": { "T": [dtype] } })
}

/// `Both` runs on both devices. `Cpu` runs on the CPU, and with int32 on the GPU's host.
fn with_function(version: &str, uses: Value) -> Value {
    let host = json!({ "device": "GPU", "types": { "T": ["int32"] }, "status": "host" });
    let ops = [
        op("Both", json!([{ "device": "CPU" }, { "device": "GPU" }])),
        op("Cpu", json!([{ "device": "CPU" }, host])),
    ];
    let mut data = artifact(version, json!(ops));
    data["functions"] = json!([{ "name": "f", "dtypes": ["float32", "int32"], "uses": uses }]);
    data
}

fn on_gpu(uses: Value) -> [String; 2] {
    let folder = Folder::empty().file("a", with_function("1", uses));
    ["float32", "int32"].map(|dtype| folder.status("a", &format!("f GPU dtype={dtype}")))
}

#[test]
fn a_function_has_the_status_of_its_worst_op() {
    assert_eq!(on_gpu(json!([uses("Both", "$")])), ["yes", "yes"]);
    assert_eq!(
        on_gpu(json!([uses("Both", "$"), uses("Cpu", "$")])),
        ["no", "host"]
    );
    let auxiliary = json!({ "op": "Cpu", "types": { "T": ["int32"] }, "auxiliary": true });
    assert_eq!(on_gpu(json!([auxiliary])), ["yes", "yes"]);
    let for_integers = json!({ "op": "Cpu", "types": { "T": ["$"] }, "only": ["i32"] });
    assert_eq!(on_gpu(json!([for_integers])), ["yes", "host"]);
}

#[test]
fn a_param_that_a_use_leaves_out_is_fine_only_where_it_makes_no_difference() {
    assert_eq!(on_gpu(json!([{ "op": "Both" }])), ["yes", "yes"]);
    assert_eq!(on_gpu(json!([{ "op": "Cpu" }])), ["unknown", "unknown"]);
}

#[test]
fn a_misspelt_dtype_makes_a_function_unknown() {
    assert_eq!(
        on_gpu(json!([uses("Both", "flaot32")])),
        ["unknown", "unknown"]
    );
    let misspelt = json!({ "op": "Cpu", "types": { "T": ["$"] }, "only": ["flaot32", "int32"] });
    assert_eq!(on_gpu(json!([misspelt])), ["unknown", "host"]);
}

#[test]
fn check_fails_at_a_misspelt_dtype_unless_that_is_allowed() {
    let data = with_function("1", json!([uses("Both", "$"), uses("Both", "flaot32")]));
    let book =
        Folder::book("<<#kernel-support f>>").file("kernel-support.json", format!("{data:#}"));
    let checked = book.sh("check");
    assert_eq!(checked.code, 1);
    assert_has(
        &checked.stderr,
        "error[undeclared-dtype]: the artifact has no dtype `flaot32`",
    );
    assert_has(&checked.stderr, "did you mean `float32`?");
    assert_has(
        &checked.stderr,
        "the key is `functions[0].uses[1].types.T[0]`",
    );
    book.sh("check --allow undeclared-dtype").ok();
    assert_has(&book.markdown("a.md"), "? Unknown");
}

fn two_versions(old: Value, new: Value) -> Folder {
    let book = Folder::book("").config("artifacts = ['old', 'new']\nnotes = 'notes.toml'");
    book.file("old", old)
        .file("new", new)
        .file("notes.toml", "")
}

#[test]
fn a_function_loses_support_although_no_op_does() {
    let old = with_function("1", json!([uses("Both", "$")]));
    let mut untraced = with_function("2", json!([uses("Both", "$")]));
    untraced["functions"][0]["dtypes"] = json!(["int32"]);
    let mut removed = untraced.clone();
    removed["functions"] = json!([]);
    let cases = [
        (
            with_function("2", json!([uses("Cpu", "$")])),
            "1 function lost support",
        ),
        (untraced, "1 function lost support"),
        (removed, "Functions removed: f"),
    ];
    for (new, words) in cases {
        let book = two_versions(old.clone(), new);
        let diff = book.sh("diff old new");
        assert_eq!(diff.code, 1);
        assert_has(&diff.stdout, words);
        assert_has(&book.sh("show * view=changes").ok(), words);
        assert_has(&book.sh("show f view=changes").ok(), words);
    }
}

#[test]
fn a_note_on_an_op_reaches_a_function_but_not_its_history() {
    let side = |version| with_function(version, json!([uses("Both", "$")]));
    let note = "[[note]]\nop = 'Both'\nversions = '>=2'\nstatus = 'refused'\ntext = 'x'";
    for versions in [">=2", "<2"] {
        let book =
            two_versions(side("1"), side("2")).file("notes.toml", note.replace(">=2", versions));
        let table = book.sh("show f").ok();
        assert_eq!(
            table.contains("The kernel fails for Both"),
            versions == ">=2"
        );
        assert!(!table.contains("since"), "{table}");
        assert_has(&book.sh("show * view=changes").ok(), "no changes");
    }
}
