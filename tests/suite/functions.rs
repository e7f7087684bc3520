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

#[test]
fn a_condition_counts_even_where_a_worse_status_hides_it() {
    let with_picky = |version, mut uses: Vec<Value>| {
        uses.push(self::uses("Cpu", "int32"));
        let mut data = with_function(version, json!(uses));
        let kernels = json!([{ "device": "CPU" }, { "device": "GPU", "when": { "mode": ["a"] } }]);
        data["ops"]
            .as_array_mut()
            .unwrap()
            .push(op("Picky", kernels));
        data
    };
    let picky = |mode: &str| json!({ "op": "Picky", "attrs": { "mode": mode } });
    let cases = [
        (vec![], vec![uses("Picky", "$")], 1),
        (vec![picky("a")], vec![picky("b")], 1),
        (
            vec![uses("Picky", "$"), picky("a")],
            vec![picky("a"), uses("Picky", "$")],
            0,
        ),
    ];
    for (old, new, code) in cases {
        assert_eq!(
            two_versions(with_picky("1", old), with_picky("2", new))
                .sh("diff old new")
                .code,
            code
        );
    }
}

#[test]
fn a_first_refusal_is_no_loss_for_a_function_unless_it_makes_another_call() {
    let side = |version, used: Value, kernel: Value| {
        let mut data = with_function(version, json!([used]));
        data["ops"][0]["kernels"] = json!([kernel, { "device": "CPU" }]);
        data
    };
    let refused = json!({ "device": "CPU", "status": "refused", "probed": true });
    for used in [uses("Both", "$"), json!({ "op": "Both" })] {
        let old = side("1", used.clone(), json!({ "device": "CPU" }));
        let book = two_versions(old, side("2", used, refused.clone()));
        assert_has(&book.sh("diff old new").ok(), "1 function newly known");
    }
    let mut for_int32 = refused;
    for_int32["types"] = json!({ "T": ["int32"] });
    let [old, new] = [("1", "float32"), ("2", "int32")]
        .map(|(version, dtype)| side(version, uses("Both", dtype), for_int32.clone()));
    assert_eq!(two_versions(old, new).sh("diff old new").code, 1);
}

#[test]
fn a_function_takes_its_ops_at_the_opset_that_is_asked_for() {
    let mut data = with_function("1", json!([uses("Both", "$")]));
    data["ops"][0]["opsets"] = json!({ "from": 2, "to": 3 });
    data["ops"][1]["opsets"] = json!({ "from": 4, "to": 5 });
    data["ops"][1]["name"] = "Both".into();
    let folder = Folder::empty().file("a", data);
    for (opset, status) in [(1, "unknown"), (3, "yes"), (5, "no")] {
        assert_eq!(
            folder.status("a", &format!("f GPU dtype=float32 opset={opset}")),
            status
        );
    }
}
