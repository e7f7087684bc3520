//! Versions: "since", `diff` and `view=changes`.

use serde_json::{Value, json};
use snapbox::{assert_data_eq, str};

use crate::harness::*;

fn gpu(dtypes: &[&str]) -> Value {
    json!({ "device": "GPU", "types": { "T": dtypes } })
}

/// In 2.10 the GPU gains float16. In 2.10.post1 its int32 moves to the host, `Old` goes and `New` comes.
fn three_versions(chapter: &str) -> Folder {
    let old = op("Old", json!([{ "device": "CPU" }]));
    let last = json!([{ "device": "GPU", "types": { "T": ["int32"] }, "status": "host" }, gpu(&["float32", "float16"])]);
    Folder::book(chapter)
        .config("artifacts = \"v/*.json\"")
        .file(
            "v/c.json",
            artifact(
                "2.9",
                json!([op("Add", json!([gpu(&["float32", "int32"])])), old]),
            ),
        )
        .file(
            "v/b.json",
            artifact(
                "2.10",
                json!([op("Add", json!([{ "device": "GPU" }])), old]),
            ),
        )
        .file(
            "v/a.json",
            artifact(
                "2.10.post1",
                json!([op("Add", last), op("New", json!([{ "device": "CPU" }]))]),
            ),
        )
}

#[test]
fn a_cell_says_since_when_it_holds_and_marks_a_loss() {
    assert_data_eq!(
        three_versions("<<#kernel-support Add devices=GPU>>").markdown("a.md"),
        str![[r#"
`Add` in Acme 2.10.post1; as registered, not run

| `T` | GPU |
|---|---|
| float16 | ✓ Yes (since 2.10) |
| float32 | ✓ Yes |
| int32 | ◐ Host (since 2.10.post1) (▼ lost, was Yes) |

◐ Host: registered for this device, but all its data stays in host memory, or it runs CPU code.

“Since” compares 2.9, 2.10 and 2.10.post1 only, so a change may date from a release in between.
"#]]
    );
}

#[test]
fn a_dtype_that_the_framework_gained_is_dated_like_those_beside_it() {
    let version = |name: &str, dtypes: &[&str], indices: &[&str]| {
        let params = json!([{ "name": "T" }, { "name": "I", "types": ["int32", "int64"] }]);
        let kernels = json!([{ "device": "GPU", "types": { "I": indices } }]);
        let mut artifact = artifact(
            name,
            json!([{ "name": "G", "params": params, "kernels": kernels }]),
        );
        artifact["dtypes"] = json!(dtypes);
        artifact
    };
    let book = Folder::book("<<#kernel-support G devices=GPU>>")
        .config("artifacts = \"v/*.json\"")
        .file("v/a.json", version("2.0", &["int32", "int64"], &["int32"]))
        .file(
            "v/b.json",
            version("3.0", &["int32", "int64", "int4"], &["int32", "int64"]),
        );
    let table = book.markdown("a.md");
    assert_has(
        &table,
        "| int32 | ✓ Yes |\n| int64 | ✓ Yes (since 3.0) |\n\n",
    );
    assert_has(&table, "int4 in 3.0");
}

#[test]
fn the_oldest_version_has_no_since() {
    let table = three_versions("<<#kernel-support Add version=2.9>>").markdown("a.md");
    assert!(
        table.starts_with("`Add` in Acme 2.9; as registered, not run\n")
            && !table.contains("since"),
        "{table}"
    );
    assert_has(
        &three_versions("<<#kernel-support Old>>").errors(),
        "Acme 2.10 has it",
    );
}

#[test]
fn float16_range_on_the_cpu_came_after_2_16() {
    let book =
        Folder::book("").config(&format!("artifacts = {}", json!(data("tensorflow-*.json"))));
    let table = book
        .sh("show Range devices=CPU dtypes=float16 --format json")
        .json()
        .remove(0);
    assert_eq!(
        table["rows"],
        json!([{ "types": { "Tidx": ["float16"] }, "status": ["yes"], "since": ["2.18.1"] }])
    );
}

#[test]
fn a_diff_lists_losses_first_and_exits_with_1() {
    let output = three_versions("").sh("diff v/c.json v/a.json --format markdown");
    assert_eq!(output.code, 1);
    assert_data_eq!(
        output.stdout.clone(),
        str![[r#"
**Acme 2.9 → Acme 2.10.post1**: 1 op lost support, 1 op removed, 1 op gained support, 1 op added.

▼ **Ops removed**: `Old`

**Ops added**: `New`

Support lost

| Ops | Dtypes | Devices | Change |
|---|---|---|---|
| `Add` | `T`: int32 | GPU | ▼ Yes → Host |

Support gained

| Ops | Dtypes | Devices | Change |
|---|---|---|---|
| `Add` | `T`: float16 | GPU | No → Yes |

◐ Host: registered for this device, but all its data stays in host memory, or it runs CPU code.

"#]]
    );
    assert_eq!(
        three_versions("<<#kernel-support * view=changes from=2.9>>\n").markdown("a.md"),
        output.stdout
    );
}

#[test]
fn gains_alone_exit_with_0() {
    let output = three_versions("").sh("diff v/c.json v/b.json --format json");
    let change = json!({ "op": "Add", "change": "gained", "from": "no", "to": "yes", "devices": ["GPU"], "types": { "T": ["float16"] } });
    assert_eq!(
        (output.code, &output.json()[0]["changes"]),
        (0, &json!([change]))
    );
}

#[test]
fn a_new_param_with_a_default_loses_nothing() {
    let mut new = op(
        "Add",
        json!([{ "device": "CPU", "types": { "Tidx": ["int32"] } }]),
    );
    new["params"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "name": "Tidx", "default": "int32" }));
    let folder = Folder::empty()
        .file(
            "a",
            artifact("1", json!([op("Add", json!([{ "device": "CPU" }]))])),
        )
        .file("b", artifact("2", json!([new])));
    assert_has(&folder.sh("diff a b").ok(), "no changes");
}

#[test]
fn a_missing_empty_or_unrelated_file_is_never_no_changes() {
    let folder = Folder::empty()
        .file("good.json", ACME)
        .file("empty.json", "")
        .file("package.json", "{\"name\": \"x\"}")
        .file("page.json", "<html>")
        .file("other.json", ACME.replace("\"Acme\"", "\"Other\""))
        .file("opless.json", artifact("2", json!([])));
    for name in [
        "missing.json",
        "empty.json",
        "package.json",
        "page.json",
        "other.json",
        "opless.json",
    ] {
        assert_has(&folder.run(&["diff", "good.json", name]).refusal(), name);
    }
}

#[test]
fn a_large_diff_fits_in_a_comment_and_says_what_was_cut() {
    let side = |version: &str, step: usize| {
        let ops = (0..3000).map(|index| {
            json!({ "name": format!("Op{index}"), "params": [{ "name": format!("T{index}") }], "kernels": [
            { "device": "CPU", "types": { format!("T{index}"): [(["int32", "float32"][step])] } }
        ] })
        });
        artifact(version, ops.collect())
    };
    let comment = Folder::empty()
        .file("a", side("1", 0))
        .file("b", side("2", 1))
        .sh("diff a b --format markdown")
        .stdout;
    assert!(comment.len() < 65_536);
    assert_has(&comment, "Support gained: 3000 more rows did not fit.");
}

#[test]
fn a_condition_on_a_new_attribute_loses_nothing_but_one_on_an_old_attribute_does() {
    let with_mode = |mut op: Value| {
        op["attrs"] = json!({ "mode": "a" });
        op
    };
    let plain = op("Add", json!([{ "device": "CPU" }]));
    let conditional = with_mode(op(
        "Add",
        json!([{ "device": "CPU", "when": { "mode": ["a"] } }]),
    ));
    for (old, code) in [(plain.clone(), 0), (with_mode(plain), 1)] {
        let folder = Folder::empty()
            .file("a", artifact("1", json!([old])))
            .file("b", artifact("2", json!([conditional])));
        assert_eq!(folder.sh("diff a b").code, code);
    }
}

#[test]
fn history_and_diff_compare_like_opsets() {
    let entry = |from: u32, to: u32, kernels: Value| json!({ "name": "Op", "opsets": { "from": from, "to": to }, "kernels": kernels });
    let old = artifact("1", json!([entry(1, 21, json!([{ "device": "CPU" }]))]));
    let new = artifact(
        "2",
        json!([
            entry(1, 21, json!([{ "device": "CPU" }, { "device": "GPU" }])),
            entry(22, 22, json!([]))
        ]),
    );
    let folder = Folder::empty().file("a", old).file("b", new);
    assert!(
        !folder
            .sh("show Op --artifact a --artifact b")
            .ok()
            .contains("since")
    );
    assert_has(
        &folder.sh("show Op opset=9 --artifact a --artifact b").ok(),
        "since 2",
    );
    assert_has(
        &folder.sh("diff a b").ok(),
        "1 op gained support. Only one side has opset 22",
    );
}

#[test]
fn filtered_changes_name_their_dtypes() {
    assert_has(
        &three_versions("")
            .sh("show Add view=changes from=2.9 dtypes=float16 --format markdown")
            .ok(),
        "| `Add` | `T`: float16 | GPU |",
    );
}
