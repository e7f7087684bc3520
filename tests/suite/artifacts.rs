//! The format: its version rules, its errors and its limits.

use serde_json::json;
use snapbox::{assert_data_eq, str};

use crate::harness::*;

fn show(text: impl ToString) -> Output {
    Folder::empty()
        .file("a.json", text)
        .sh("show Add --artifact a.json --format json")
}

#[test]
fn an_unknown_key_is_an_error_at_its_place() {
    assert_data_eq!(
        show(ACME.replace("\"CPU\", \"types\"", "\"CPU\", \"type\"")).refusal(),
        str![[r#"
error: unknown key `type`
  --> a.json:10:28
   |
10 |         { "device": "CPU", "type": { "T": ["float32", "int32", "string"] } },
   |                            ^^^^^^
   |
   = help: did you mean `types`?
   = help: the key is `ops[0].kernels[0].type`


"#]]
    );
}

#[test]
fn a_mistake_that_would_make_a_wrong_table_is_refused() {
    let cases = [
        (
            "\"device\": \"CPU\"",
            "\"device\": \"cpu\"",
            "did you mean `CPU`?",
        ),
        (
            "{ \"T\": [\"int32\"] }",
            "{ \"U\": [\"int32\"] }",
            "`Add` has no param `U`",
        ),
        ("[\"int32\"]", "[\"itn32\"]", "did you mean `int32`?"),
        ("[\"int32\"]", "[]", "matches nothing"),
        ("[\"int32\"]", "\"int32\"", "expected a list"),
        (
            "[\"int32\"] }",
            "[\"int32\"], \"T\": [\"string\"] }",
            "duplicate key `T`",
        ),
        ("\"host\"", "\"Host\"", "did you mean `host`?"),
        ("\"Add\"", "\"Add \"", "starts or ends with a space"),
        ("\"Add\"", "“Add”", "straight quotes"),
        (
            "\"ops\": [",
            "\"ops\": [{ \"name\": \"Add\" },",
            "listed twice",
        ),
        ("\"1.0.0\"", "\"1.0\"", "must be a semver version"),
    ];
    for (from, to, advice) in cases {
        let said = show(ACME.replace(from, to)).refusal();
        assert_has(&said, advice);
        assert_has(&said, "--> a.json:");
    }
}

#[test]
fn a_newer_minor_version_loads_and_a_newer_major_one_is_refused_by_name() {
    let with_new_keys = ACME
        .replace("\"status\"", "\"later\": { \"a\": 1 }, \"status\"")
        .replace("\"ops\"", "\"more\": [], \"ops\"");
    assert_eq!(
        show(with_new_keys.replace("1.0.0", "1.7.0")).ok(),
        show(ACME).ok()
    );
    assert_has(
        &show(with_new_keys.replace("1.0.0", "1.0.9")).refusal(),
        "unknown key `more`",
    );
    assert_has(
        &show(with_new_keys.replace("1.0.0", "2.0.0")).refusal(),
        "the artifact has format 2.0.0",
    );
}

#[test]
fn two_artifacts_of_one_version_and_build_are_refused() {
    let folder = Folder::empty().file("a.json", ACME).file("b.json", ACME);
    assert_has(
        &folder
            .sh("show Add --artifact a.json --artifact b.json")
            .refusal(),
        "`a.json` and `b.json` both describe Acme 1.2.0, CUDA build",
    );
}

#[test]
fn the_published_schema_is_the_generated_one() {
    assert_eq!(
        Folder::empty().sh("schema").ok(),
        std::fs::read_to_string(data("schema.json")).unwrap()
    );
}

#[test]
fn each_limit_is_refused_by_name() {
    let params: Vec<_> = (0..33)
        .map(|index| json!({ "name": format!("T{index}") }))
        .collect();
    assert_has(
        &show(artifact("1", json!([{ "name": "Add", "params": params }]))).refusal(),
        "limit of 32",
    );
    let mut many_dtypes = artifact("1", json!([]));
    many_dtypes["dtypes"] = (0..257).map(|index| format!("d{index}")).collect();
    assert_has(&show(many_dtypes).refusal(), "limit of 256");
    assert_has(
        &show(format!(
            "{{\"schema_version\": \"1.1.0\", \"x\": {}",
            "[".repeat(100_000)
        ))
        .refusal(),
        "a.json",
    );

    let folder = Folder::empty();
    std::fs::File::create(folder.path("huge.json"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    assert_has(
        &folder.sh("show Add --artifact huge.json").refusal(),
        "limit of 64 MiB",
    );
}

#[test]
fn an_op_whose_rows_would_explode_is_refused_but_can_still_be_queried() {
    let dtypes = ["float16", "float32", "int32"];
    let mut state = 1_u64;
    let mut next = |below: u64| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        ((state >> 33) % below) as usize
    };
    let mut kernels = vec![json!({ "device": "GPU", "status": "host" })];
    for _ in 0..2000 {
        let types: serde_json::Map<_, _> = (0..12)
            .map(|_| {
                (
                    format!("T{}", next(20)),
                    json!([dtypes[next(3)], dtypes[next(3)]]),
                )
            })
            .collect();
        kernels.push(
            json!({ "device": "CPU", "types": types, "status": (["yes", "no", "host"][next(3)]) }),
        );
    }
    let params: Vec<_> = (0..20)
        .map(|index| json!({ "name": format!("T{index}") }))
        .collect();
    let folder = Folder::empty().file(
        "a.json",
        artifact(
            "1",
            json!([{ "name": "Add", "params": params, "kernels": kernels }]),
        ),
    );
    assert_has(
        &folder.sh("show Add --artifact a.json").refusal(),
        "overlap in too many ways",
    );
    assert_has(
        &folder.sh("show Add devices=GPU --artifact a.json").ok(),
        "◐ Host",
    );
    assert_eq!(folder.status("a.json", "Add GPU"), "host");
}
