//! The gate fails closed, in `diff`, in "since" and in release notes alike.

use serde_json::{Value, json};
use snapbox::{assert_data_eq, str};

use crate::harness::*;

/// A book whose two versions have these ops, beside one that never changes.
fn upgrade(old: Value, new: Value) -> Folder {
    let keep = op("Keep", json!([{ "device": "CPU" }]));
    let side = |version: &str, mut ops: Value| {
        ops.as_array_mut().unwrap().push(keep.clone());
        artifact(version, ops)
    };
    of_artifacts(side("1", old), side("2", new))
}

fn of_artifacts(old: Value, new: Value) -> Folder {
    let book = Folder::book("").config("artifacts = ['old', 'new']");
    book.file("old", old).file("new", new)
}

fn a(kernels: Value) -> Value {
    op("A", kernels)
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

/// Asserts that all three tell of a loss, and that the diff has `words`.
#[track_caller]
fn assert_lost(book: &Folder, words: &str) {
    let diff = book.sh("diff old new --format markdown");
    assert_eq!(diff.code, 1, "{}{}", diff.stdout, diff.stderr);
    assert_has(&diff.stdout, words);
    assert_eq!(
        book.sh("show * view=changes --format markdown").ok(),
        diff.stdout
    );
    assert_has(&book.sh("show A --format markdown").ok(), "▼");
}

#[test]
fn each_step_between_statuses_counts_as_the_rule_says() {
    let cases = [
        ("yes", "unknown", "lost"),
        ("indirect", "unknown", "lost"),
        ("yes", "refused", "lost"),
        ("yes", "no run", "lost"),
        ("yes run", "refused run", "lost"),
        ("generic", "conditional", "lost"),
        ("conditional", "host", "lost"),
        ("yes", "refused run", "newly_known"),
        ("generic", "refused run", "newly_known"),
        ("unknown", "yes", "newly_known"),
        ("refused run", "yes run", "gained"),
        ("host", "indirect", "changed"),
        ("generic", "yes run", ""),
        ("yes run", "generic", ""),
        ("refused run", "yes", ""),
        ("no", "unknown", ""),
    ];
    for (old, new, expected) in cases {
        let [before, after] = [old, new].map(|state| {
            let status = state.trim_end_matches(" run");
            json!([a(
                json!([{ "device": "CPU", "status": status, "probed": status != state }])
            )])
        });
        let book = upgrade(before, after);
        let diff = book.sh("diff old new --format json");
        let change = diff.json()[0]["changes"][0]["change"].clone();
        assert_eq!(change.as_str().unwrap_or(""), expected, "{old} to {new}");
        assert_eq!(diff.code, i32::from(expected == "lost"));
        let table = book.sh("show A").ok();
        assert_eq!(table.contains('▼'), expected == "lost", "{table}");
        assert_eq!(
            table.contains("since 2"),
            ["lost", "gained"].contains(&expected)
        );
    }
}

#[test]
fn a_removed_device_is_a_loss_even_if_it_was_the_only_one() {
    let old = artifact("1", json!([a(json!([{ "device": "GPU" }]))]));
    for device in ["CPU", "NPU"] {
        let new = with(
            artifact("2", json!([a(json!([]))])),
            "devices",
            json!([{ "id": device }]),
        );
        let book = of_artifacts(old.clone(), new);
        assert_lost(&book, "| `A` | all dtypes | GPU | ▼ Yes → Unknown |");
        assert_has(
            &book.sh("show A view=changes devices=GPU").ok(),
            "Devices removed: GPU",
        );
        assert_has(
            &book.sh("show A").ok(),
            "▼ Support lost since 2: on GPU, which is no longer",
        );
    }
}

#[test]
fn tensorflow_without_its_gpu_fails_the_gate() {
    let path = data("tensorflow-2.22.1.json");
    let mut new: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
    new["devices"]
        .as_array_mut()
        .unwrap()
        .retain(|device| device["id"] != "GPU");
    for op in new["ops"].as_array_mut().unwrap() {
        if let Some(kernels) = op.get_mut("kernels").and_then(Value::as_array_mut) {
            kernels.retain(|kernel| kernel["device"] != "GPU");
        }
    }
    let diff = Folder::empty()
        .file("new", new)
        .run(&["diff", &path, "new", "--format", "json"]);
    assert_eq!(
        (diff.code, &diff.json()[0]["removed_devices"]),
        (1, &json!(["GPU"]))
    );
}

#[test]
fn what_an_incomplete_device_no_longer_lists_is_lost() {
    let devices = json!([{ "id": "CPU", "complete": false }]);
    let side = |version, ops| with(artifact(version, ops), "devices", devices.clone());
    let on_cpu = json!([{ "device": "CPU" }]);
    let old = side("1", json!([a(on_cpu.clone()), op("B", on_cpu)]));
    let book = of_artifacts(old, side("2", json!([a(json!([]))])));
    assert_lost(&book, "**Ops removed**: `B`");
}

#[test]
fn support_goes_with_a_param_unless_only_its_default_was_usable() {
    let old = a(json!([{ "device": "CPU", "types": { "T": ["int32"] } }]));
    let renamed: Value = serde_json::from_str(&old.to_string().replace("\"T\"", "\"U\"")).unwrap();
    let bare = json!({ "name": "A", "kernels": [{ "device": "CPU" }] });
    for new in [renamed, bare.clone()] {
        assert_lost(
            &upgrade(json!([old]), json!([new])),
            "**Ops that lost a param**: `A`",
        );
    }
    let defaulted = with(old, "params", json!([{ "name": "T", "default": "int32" }]));
    assert_has(
        &upgrade(json!([defaulted]), json!([bare]))
            .sh("diff old new")
            .ok(),
        "no changes",
    );
}

#[test]
fn a_new_param_without_a_default_must_work_with_all_its_dtypes() {
    let params = json!([{ "name": "T" }, { "name": "U" }]);
    let old = json!([a(json!([{ "device": "CPU" }]))]);
    let picky = a(json!([{ "device": "CPU", "types": { "U": ["int32"] } }]));
    let book = upgrade(old.clone(), json!([with(picky, "params", params.clone())]));
    assert_lost(&book, "| `U`: float16, float32 | CPU | ▼ Yes → No |");
    let easy = with(a(json!([{ "device": "CPU" }])), "params", params);
    assert_has(
        &upgrade(old, json!([easy])).sh("diff old new").ok(),
        "no changes",
    );
}

#[test]
fn a_list_loses_when_its_dtypes_can_no_longer_be_mixed() {
    let kernel = |dtypes: &[&str]| json!({ "device": "CPU", "types": { "T": dtypes } });
    let list = |kernels| {
        json!([with(
            a(kernels),
            "params",
            json!([{ "name": "T", "list": true }])
        )])
    };
    let pairs = [
        ["float16", "float32"],
        ["float16", "int32"],
        ["float32", "int32"],
    ];
    let book = upgrade(
        list(json!([{ "device": "CPU" }])),
        list(json!(pairs.map(|pair| kernel(&pair)))),
    );
    assert_lost(
        &book,
        "| `T`: lists such as &#91;float16, float32, int32&#93; | CPU | ▼ Yes → No |",
    );
}

#[test]
fn a_condition_narrowed_by_one_value_among_thousands_is_lost() {
    let condition = |first: u32| {
        let values: Vec<u32> = (0..2000).collect();
        let when = json!({ "a": values, "b": values[first as usize..], "c": values });
        json!([a(json!([{ "device": "CPU", "when": when }]))])
    };
    assert_lost(
        &upgrade(condition(0), condition(1)),
        "Conditional → Conditional",
    );
    assert_has(
        &upgrade(condition(1), condition(0)).sh("diff old new").ok(),
        "1 op gained",
    );
}

#[test]
fn an_attribute_that_a_kernel_named_is_not_new_because_it_is_now_listed() {
    let when = |formats: &[&str]| a(json!([{ "device": "CPU", "when": { "format": formats } }]));
    let listed = |op| with(op, "attrs", json!({ "format": "NHWC" }));
    let book = upgrade(
        json!([when(&["NHWC", "NCHW"])]),
        json!([listed(when(&["NHWC"]))]),
    );
    assert_lost(&book, "1 op lost support");
    assert_lost(
        &upgrade(json!([listed(when(&["NCHW"]))]), json!([a(json!([]))])),
        "Conditional → No",
    );
}

#[test]
fn support_goes_with_its_opsets_the_newest_too() {
    let range = |from: u32, to: u32| {
        json!([with(
            a(json!([{ "device": "CPU" }])),
            "opsets",
            json!({ "from": from, "to": to })
        )])
    };
    assert_lost(
        &upgrade(range(1, 21), range(7, 21)),
        "(opsets 1–6) | CPU | ▼ Yes → No |",
    );
    assert_lost(
        &upgrade(range(1, 21), range(1, 19)),
        "(opsets 20–21) | CPU | ▼ Yes → Unknown |",
    );
    assert_eq!(upgrade(range(1, 21), json!([])).sh("diff old new").code, 1);
}

#[test]
fn a_dtype_that_an_op_no_longer_takes_keeps_a_row_if_it_was_usable() {
    let old = a(json!([{ "device": "CPU", "types": { "T": ["float32", "int32"] } }]));
    let new = with(
        a(json!([{ "device": "CPU" }])),
        "params",
        json!([{ "name": "T", "types": ["float32"] }]),
    );
    let book = upgrade(json!([old]), json!([new]));
    assert_data_eq!(
        book.sh("show A devices=CPU --format markdown").ok(),
        str![[r#"
`A` in Acme 2; as registered, not run

| `T` | CPU |
|---|---|
| float32 | ✓ Yes |
| int32 | ✕ No ¹ (since 2) (▼ lost, was Yes) |

¹ The op’s definition no longer allows this.

“Since” compares 1 and 2 only, so a change may date from a release in between.

"#]]
    );
    assert_has(
        &book.sh("show A view=pages --format markdown").ok(),
        "| A | ✓ float32 |",
    );
}

#[test]
fn a_loss_shows_across_a_version_that_left_it_open() {
    let status = |status: &str| json!([a(json!([{ "device": "CPU", "status": status }]))]);
    let book = upgrade(status("yes"), status("no")).config("artifacts = ['old', 'mid', 'new']");
    let book = book.file("mid", artifact("1.5", status("unknown")));
    assert_has(
        &book.sh("show A --format markdown").ok(),
        "✕ No (since 2) (▼ lost, was Yes)",
    );
}

#[test]
fn many_versions_of_an_op_with_many_kernels_are_still_one_row() {
    let dtypes: Vec<String> = (0..30).map(|index| format!("d{index}")).collect();
    let devices = ["A", "B", "C", "D"];
    let mut kernels = Vec::new();
    for (device, from) in devices
        .iter()
        .flat_map(|device| dtypes.iter().map(move |from| (device, from)))
    {
        kernels.extend(
            dtypes
                .iter()
                .map(|to| json!({ "device": device, "types": { "F": [from], "T": [to] } })),
        );
    }
    let mut book = Folder::book("").config("artifacts = 'v/*'");
    for version in 1..=15 {
        kernels.rotate_left(1);
        let params = json!([{ "name": "F" }, { "name": "T" }]);
        let mut data = artifact(
            &version.to_string(),
            json!([{ "name": "Cast", "params": params, "kernels": kernels }]),
        );
        (data["dtypes"], data["devices"]) =
            (json!(dtypes), json!(devices.map(|id| json!({ "id": id }))));
        book = book.file(&format!("v/{version}"), data);
    }
    let rows = book.sh("show Cast --format json").json()[0]["rows"].clone();
    assert_eq!(rows.as_array().unwrap().len(), 1);
    assert_eq!(rows[0]["status"], json!(["yes", "yes", "yes", "yes"]));
}

#[test]
fn a_call_that_relies_on_a_default_is_lost_if_the_new_default_does_not_work() {
    let kernels =
        json!([{ "device": "CPU", "types": { "T": ["int32"] }, "when": { "mode": ["a"] } }]);
    let side = |dtype: &str, mode: &str| {
        let op = with(
            a(kernels.clone()),
            "params",
            json!([{ "name": "T", "default": dtype }]),
        );
        json!([with(op, "attrs", json!({ "mode": mode }))])
    };
    assert_lost(
        &upgrade(side("int32", "a"), side("float32", "a")),
        "by the default of T, which changed",
    );
    assert_lost(
        &upgrade(side("int32", "a"), side("int32", "b")),
        "by the default of mode, which changed",
    );
    upgrade(side("float32", "b"), side("int32", "a"))
        .sh("diff old new")
        .ok();
}

#[test]
fn a_param_that_takes_the_place_of_another_does_not_stand_for_its_default() {
    let only = |param: &str, dtype: &str| {
        let op = a(json!([{ "device": "CPU", "types": { param: [dtype] } }]));
        json!([with(
            op,
            "params",
            json!([{ "name": param, "default": dtype }])
        )])
    };
    assert_lost(
        &upgrade(only("T", "float32"), only("U", "int32")),
        "**Ops that lost a param**: `A`",
    );
}

#[test]
fn an_argument_that_gains_a_param_must_keep_the_dtype_that_it_had() {
    let fixed =
        json!([{ "name": "A", "inputs": { "x": "float32" }, "kernels": [{ "device": "CPU" }] }]);
    let typed = |dtype: &str| {
        let op = a(json!([{ "device": "CPU", "types": { "T": [dtype] } }]));
        json!([with(op, "inputs", json!({ "x": "T" }))])
    };
    assert_lost(
        &upgrade(fixed.clone(), typed("int32")),
        "| `T`: float32 | CPU | ▼ Yes → No |",
    );
    assert_has(
        &upgrade(fixed.clone(), typed("float32"))
            .sh("diff old new")
            .ok(),
        "no changes",
    );
    assert_has(
        &upgrade(typed("float32"), fixed).sh("diff old new").ok(),
        "no changes",
    );
}

#[test]
fn release_notes_say_what_they_leave_out() {
    let book = upgrade(
        json!([a(json!([{ "device": "GPU" }]))]),
        json!([a(json!([]))]),
    );
    let notes = book.sh("show A view=changes devices=CPU dtypes=int32").ok();
    assert_has(
        &notes,
        "no changes. This leaves out GPU, 1 other op and other dtypes.",
    );
}

#[test]
fn release_notes_cover_a_build_that_skipped_the_version_they_start_from() {
    let mut book = Folder::book("").config("artifacts = 'k/*'");
    for (build, version) in [
        ("A", 1),
        ("A", 2),
        ("A", 3),
        ("B", 1),
        ("B", 3),
        ("C", 1),
        ("D", 3),
        ("D", 4),
    ] {
        let mut data = artifact(&version.to_string(), json!([a(json!([]))]));
        data["source"]["build"] = build.into();
        book = book.file(&format!("k/{build}{version}"), data);
    }
    let diffs = book.sh("show A view=changes from=2 --format json").json();
    let starts: Vec<Value> = diffs
        .iter()
        .map(|diff| json!([diff["old"]["build"], diff["old"]["version"]]))
        .collect();
    assert_eq!(json!(starts), json!([["A", "2"], ["B", "1"], ["D", "3"]]));
}

#[test]
fn another_processor_excuses_only_what_depends_on_the_processor() {
    let export = |processor: &str, kernel: &serde_json::Value| {
        let mut all = artifact("1", json!([op("Pool", json!([kernel]))]));
        all["source"]["processor"] = json!(processor);
        all["functions"] = json!([{
            "name": "pool", "dtypes": ["float32"], "uses": [{ "op": "Pool", "types": { "T": ["$"] } }],
        }]);
        all
    };
    let portable = json!({ "device": "CPU", "probed": true });
    let [special, fragile] = ["enables", "breaks"].map(|effect| {
        json!({ "device": "CPU", "probed": true, "status": "conditional", "per_processor": effect })
    });
    let refused = json!({ "device": "CPU", "probed": true, "status": "refused" });
    let removed = json!({ "device": "CPU", "status": "no" });
    for (old, new, processor, code) in [
        (&special, &refused, "narrow", 0),
        (&special, &refused, "wide", 1),
        (&portable, &refused, "narrow", 1),
        (&portable, &fragile, "narrow", 0),
        // In these two the portable code broke.
        (&portable, &special, "narrow", 1),
        (&fragile, &refused, "narrow", 1),
        (&special, &removed, "narrow", 1),
    ] {
        let folder = Folder::empty()
            .file("old.json", export("wide", old))
            .file("new.json", export(processor, new));
        let diff = folder.sh("diff old.json new.json");
        assert_eq!(diff.code, code, "{old} to {new} on {processor}");
    }
}
