//! `query` says no more than the data knows, and agrees with the table.

use serde_json::{Value, json};

use crate::harness::*;

fn build(label: &str, op: Value) -> Value {
    let mut data = artifact("1", json!([op]));
    data["source"]["build"] = label.into();
    data
}

fn builds(first: Value, second: Value) -> Folder {
    let book = Folder::book("").config("artifacts = ['a', 'b']");
    book.file("a", first).file("b", second)
}

#[test]
fn builds_that_disagree_need_a_choice() {
    let on_gpu = |kernel: Value| op("A", json!([{ "device": "CPU" }, kernel]));
    let when = |format: &str| on_gpu(json!({ "device": "GPU", "when": { "format": [format] } }));
    let pairs = [
        (
            on_gpu(json!({ "device": "GPU" })),
            on_gpu(json!({ "device": "GPU", "status": "refused" })),
        ),
        (on_gpu(json!({ "device": "GPU" })), op("B", json!([]))),
        (when("NHWC"), when("NCHW")),
    ];
    for (first, second) in pairs {
        let book = builds(build("One", first), build("Two", second));
        assert_has(
            &book.sh("query A --device GPU T=int32").refusal(),
            "the builds disagree",
        );
        assert_eq!(book.sh("query A --device GPU T=int32 --build one").code, 0);
        let line = r#"{"op": "A", "device": "GPU", "attrs": {"T": "int32"}}"#;
        let batch = finish(book.command(&["query", "--batch"]).stdin(line));
        assert_has(
            batch.json()[0]["error"].as_str().unwrap(),
            "the builds disagree",
        );
    }
    let agreed =
        builds(build("One", when("NHWC")), build("Two", when("NCHW"))).sh("query A --device CPU");
    assert_has(&agreed.stderr, "Acme 1, One build; Acme 1, Two build");
    assert_eq!(agreed.ok(), "yes\n");
}

#[test]
fn a_build_that_names_no_dtypes_claims_none_beside_one_that_does() {
    let mut typed = op("A", json!([{ "device": "CPU" }]));
    typed["params"][0]["default"] = "float32".into();
    let mut untyped = build(
        "Web",
        json!({ "name": "A", "kernels": [{ "device": "Web" }] }),
    );
    (untyped["devices"], untyped["dtypes"]) = (json!([{ "id": "Web" }]), json!([]));
    let book = builds(build("Native", typed), untyped);
    let table = book.sh("show A devices=Web --format json").json().remove(0);
    assert_eq!(table["rows"][0]["status"], json!(["unknown"]));
    for dtype in ["float32", "int32"] {
        assert_eq!(
            book.sh(&format!("query A --device Web T={dtype}")).stdout,
            "unknown\nThis build has a kernel, but does not say for which dtypes.\n"
        );
    }
    assert_eq!(book.sh("query A --device Web").ok(), "yes\n");
}

#[test]
fn conditions_that_cover_every_value_are_no_condition() {
    let kernel =
        |when: Value, status: &str| json!({ "device": "CPU", "when": when, "status": status });
    let reply = |kernels: Value| {
        let folder = Folder::empty().file("a", build("x", op("A", kernels)));
        folder.sh("query A --device CPU --artifact a").stdout
    };
    let quarters = [(true, true), (true, false), (false, false), (false, true)]
        .map(|(a, b)| kernel(json!({ "a": [a], "b": [b] }), "yes"));
    assert_eq!(reply(json!(quarters)), "yes\n");
    assert_eq!(
        reply(json!([kernel(json!({ "a": [false, true] }), "yes")])),
        "yes\n"
    );
    assert!(reply(json!(quarters[..3])).starts_with("conditional"));
    assert!(reply(json!([kernel(json!({ "a": [0, 1] }), "yes")])).starts_with("conditional"));
    let halves = [
        kernel(json!({ "a": [true] }), "yes"),
        kernel(json!({ "a": [false] }), "host"),
    ];
    assert_eq!(
        reply(json!(halves)),
        "conditional\nYes if a is true; otherwise host.\n"
    );
}

#[test]
fn an_attribute_or_a_value_that_the_op_cannot_have_is_refused() {
    let mut strict = op(
        "A",
        json!([{ "device": "CPU", "when": { "flag": [true], "rank": [4] } }]),
    );
    strict["attrs"] = json!({ "strides": null });
    let folder = Folder::empty().file("a", build("x", strict));
    let ask = |attrs: &str| folder.sh(&format!("query A --device CPU --artifact a {attrs}"));
    assert_eq!(ask("strides=1,2 flag=true rank=04").ok(), "yes\n");
    let cases = [
        (
            "data_format=NCHW",
            "`A` has no param or attribute `data_format`",
        ),
        ("stride=1", "did you mean `strides`?"),
        ("flag=1", "`flag` takes `true` or `false`"),
        ("flag=True", "did you mean `true`?"),
        ("rank=four", "`rank` takes a whole number"),
        ("rank=4,5", "takes one value"),
    ];
    for (attrs, advice) in cases {
        assert_has(&ask(attrs).refusal(), advice);
    }
    assert_has(
        &Folder::empty()
            .sh("query tf.gather --device CPU T=int32")
            .refusal(),
        "`dtype=float32`",
    );
}

#[test]
fn devices_too_many_for_one_table_get_one_each() {
    let dtypes: Vec<String> = (0..16).map(|index| format!("d{index}")).collect();
    let half = |bit: usize| -> Vec<&String> {
        dtypes
            .iter()
            .enumerate()
            .filter(|(index, _)| index >> (bit % 4) & 1 == 1)
            .map(|(_, name)| name)
            .collect()
    };
    let devices: Vec<String> = (0..12).map(|index| format!("D{index}")).collect();
    let kernels = devices.iter().enumerate().map(|(index, device)| {
        json!({ "device": device, "types": { (["P", "Q", "R"][index / 4]): half(index) } })
    });
    let params = ["P", "Q", "R"].map(|name| json!({ "name": name }));
    let mut data = build(
        "x",
        json!({ "name": "A", "params": params, "kernels": kernels.collect::<Vec<_>>() }),
    );
    data["dtypes"] = json!(dtypes);
    data["devices"] = devices.iter().map(|id| json!({ "id": id })).collect();
    let folder = Folder::empty().file("a", data);
    let html = folder.sh("show A --artifact a --format html").ok();
    assert_eq!(html.matches("<table").count(), 12);
    assert_has(&html, "<caption><code>A</code> on D11</caption>");
    let lines = folder.sh("show A --artifact a --format json").json();
    assert_eq!(lines[5]["devices"], json!(["D5"]));
    assert_eq!(lines[5]["rows"][0]["types"]["Q"], json!(half(1)));
}

#[test]
fn an_attribute_of_the_op_goes_before_an_option_of_the_same_name() {
    let kernels = json!([{ "device": "CPU", "when": { "version": [7] } }]);
    let folder = Folder::empty().file("a", build("x", op("A", kernels)));
    assert_eq!(folder.status("a", "A CPU version=7 --version 1"), "yes");
    assert_eq!(folder.status("a", "A CPU version=1"), "no");
}

#[test]
fn builds_agree_where_the_table_shows_one_status_and_keep_their_notes() {
    let mut narrow = op("A", json!([{ "device": "CPU", "note": "Slow." }]));
    narrow["params"][0]["types"] = json!(["int32"]);
    let wide = op(
        "A",
        json!([{ "device": "CPU", "types": { "T": ["int32"] } }]),
    );
    for book in [
        builds(build("One", narrow.clone()), build("Two", wide.clone())),
        builds(build("One", wide), build("Two", narrow)),
    ] {
        assert_eq!(book.sh("query A --device CPU T=float32").stdout, "no\n");
        assert_eq!(book.sh("query A --device CPU T=int32").ok(), "yes\nSlow.\n");
    }
}

#[test]
fn host_memory_is_named_only_if_it_holds_for_every_kernel_in_question() {
    let special = json!({ "device": "GPU", "when": { "mode": ["a"] }, "host_memory": ["x"] });
    let folder = Folder::empty().file(
        "a",
        build("x", op("A", json!([special, { "device": "GPU" }]))),
    );
    let ask = "query A --device GPU --artifact a T=int32";
    assert_eq!(folder.sh(ask).ok(), "yes\n");
    assert_has(
        &folder.sh(&format!("{ask} mode=a")).ok(),
        "In host memory: x.",
    );
}

#[test]
fn a_table_says_where_it_does_not_hold_for_mixed_lists() {
    let kernels =
        ["float32", "int32"].map(|dtype| json!({ "device": "CPU", "types": { "L": [dtype] } }));
    let params = json!([{ "name": "L", "list": true, "types": ["float32", "int32"] }]);
    let folder = Folder::empty().file(
        "a",
        build(
            "x",
            json!({ "name": "A", "params": params, "kernels": kernels }),
        ),
    );
    assert_has(
        &folder.sh("show A --artifact a").ok(),
        "rows are about lists of one dtype",
    );
}

#[test]
fn builds_at_different_opsets_say_so_and_claim_nothing_beyond_theirs() {
    let at = |from: u32, to: u32| {
        let mut entry = op("A", json!([{ "device": "CPU" }]));
        entry["opsets"] = json!({ "from": from, "to": to });
        entry
    };
    let book = builds(build("One", at(1, 12)), build("Two", at(13, 14)));
    assert_has(
        &book.sh("show A").ok(),
        "One at opsets 1–12 and Two at opsets 13–14",
    );
    let table = book
        .sh("show A opset=13 devices=CPU --format json")
        .json()
        .remove(0);
    assert_eq!(table["rows"][0]["status"], json!(["unknown", "yes"]));
}
