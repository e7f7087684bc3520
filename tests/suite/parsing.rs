//! Errors in JSON and TOML come from what the types expect, whatever words the input holds.

use serde_json::json;

use crate::harness::*;

fn refusal(artifact: impl ToString) -> String {
    let folder = Folder::empty().file("a.json", artifact);
    folder.sh("show Add --artifact a.json").refusal()
}

#[test]
fn a_key_that_reads_like_a_parser_message_is_quoted_whole() {
    for key in ["x at line 1 column 2", "a sequence", "missing field `y`"] {
        let mut artifact = artifact("1", json!([]));
        artifact[key] = json!(1);
        assert_has(&refusal(artifact), &format!("unknown key `{key}`\n"));

        let book = Folder::book("<<#kernel-support Add>>")
            .config("notes = \"notes.toml\"")
            .file("notes.toml", format!("[[note]]\n'{key}' = 1"));
        assert_has(&book.errors(), &format!("unknown key `{key}`\n"));
    }
}

#[test]
fn a_wrong_value_is_underlined_whole_in_any_minor_version() {
    let cases = [
        (
            json!({ "device": "CPU", "host_memory": "a sequence" }),
            "invalid type: string \"a sequence\", expected a list",
            "\"a sequence\"",
        ),
        (
            json!({ "device": "CPU", "status": 1234 }),
            "invalid type: integer `1234`, expected one of `yes`, ",
            "1234",
        ),
        (
            json!({ "device": ["CPU"] }),
            "invalid type: list, expected a string",
            "[\"CPU\"]",
        ),
        (json!({}), "missing key `device`", "{}"),
    ];
    for (kernel, message, value) in cases {
        for version in ["1.0.0", "1.99.0"] {
            let mut artifact = artifact("1", json!([op("Add", json!([kernel]))]));
            artifact["schema_version"] = json!(version);
            let said = refusal(artifact);
            assert_has(&said, message);
            assert_has(&said, &format!(" {}\n", "^".repeat(value.len())));
            assert_has(&said, "the key is `ops[0].kernels[0]");
        }
    }
}

#[test]
fn only_an_outermost_key_makes_a_file_look_like_an_artifact() {
    assert_has(&refusal(json!({ "tags": ["ops"] })), "is not an artifact");
    assert_has(
        &refusal(json!({ "ops": [] })),
        "missing key `schema_version`",
    );
}

#[test]
fn a_batch_names_the_key_that_a_line_lacks() {
    let answers = Folder::book("").batch("kernel-support.json", r#"{"op": "Add"}"#);
    assert_eq!(answers, [json!({ "error": "missing key `device`" })]);
}
