//! What the probe engine makes of runs, with a shell script in TensorFlow's place.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::harness::*;
use crate::stand_in::*;

/// Answers `run` with a result for each dtype, from the arms of a `case` on `$dtype $request`.
/// An arm sets `result`, and may use `crash`. A batch with a failure in it gets no answer, as from XLA.
fn running(arms: &str) -> String {
    format!(
        r#"'["start"'*) mode=$request; echo '{{"ok": null}}';;
        '["run"'*)
            crash() {{ kill -KILL $$; }}
            failed='{{"failed": "some words"}}'
            results=
            for dtype in $(echo "$request" | grep -o '"T":"[a-z0-9]*"' | cut -d'"' -f4); do
                result='"ran"'
                case "$dtype $request" in {arms} esac
                results="$results,$result"
            done
            case $results in
                ,*,*failed*|,*failed*,*) echo '{{"ok": null}}';;
                *) echo "{{\"ok\": [${{results#,}}]}}";;
            esac;;"#
    )
}

/// A TensorFlow with float32, int32 and bool, and a generic CPU kernel for each op.
fn tensorflow(ops: &[Value], arms: &str) -> Folder {
    let mut registry = tensorflow_registry(ops);
    registry["dtypes"] = json!(["float32", "int32", "bool"]);
    with_registry(&registry, &running(arms))
}

fn plain_op() -> Value {
    tensorflow_op("Op", &[])
}

/// Its `format` is `A` by default, or `B` or `C`.
fn op_with_format() -> Value {
    let mut format = tensorflow_attr("format", "string", json!(["A"]));
    format["allowed"] = json!(["A", "B", "C"]);
    tensorflow_op("Op", &[format])
}

fn export(folder: &Folder, flags: &str) -> Output {
    folder.sh(format!("export tensorflow -o a.json --python ./python {flags}").trim_end())
}

/// The status of `Op` for each dtype, with a star if it rests on a run.
fn statuses(folder: &Folder, attrs: Value) -> String {
    let mut words = Vec::new();
    for dtype in ["float32", "int32", "bool"] {
        let mut question = json!({ "op": "Op", "device": "CPU", "attrs": attrs });
        question["attrs"]["T"] = json!(dtype);
        let reply = folder.batch("a.json", &question.to_string()).remove(0);
        let star = if reply["probed"] == true { "*" } else { "" };
        words.push(format!("{}{star}", reply["status"].as_str().unwrap()));
    }
    words.join(" ")
}

#[test]
fn a_failure_counts_only_if_the_call_runs_with_another_dtype() {
    for (arms, expected) in [
        ("", "yes* yes* yes*"),
        ("bool*) result=$failed;;", "yes* yes* refused*"),
        ("float32*) result=$failed;;", "refused* yes* yes*"),
        ("*) result=$failed;;", "generic generic generic"),
        (
            r#"bool*) result='{"unbuilt": "lossy"}';;"#,
            "yes* yes* generic",
        ),
    ] {
        let folder = tensorflow(&[plain_op()], arms);
        export(&folder, "").ok();
        assert_eq!(statuses(&folder, json!({})), expected, "{arms}");
    }
}

#[test]
fn a_crash_is_a_refusal_only_if_it_repeats() {
    let once = r#"bool*) echo >> crashes; [ $(wc -l < crashes) -le 1 ] && crash;;"#;
    for (arms, expected) in [
        ("bool*) crash;;", "yes* yes* refused*"),
        // Not in the fresh process.
        (once, "yes* yes* yes*"),
        // A guess may be at fault.
        ("*) crash;;", "generic generic generic"),
    ] {
        let folder = tensorflow(&[plain_op()], arms);
        export(&folder, "").ok();
        assert_eq!(statuses(&folder, json!({})), expected, "{arms}");
    }
}

#[test]
fn what_the_quick_worker_is_unsure_of_the_careful_one_decides() {
    let arms = r#"int32*|bool*) case "$dtype $mode" in
        *'"quick":true'*) result='"unsure"';;
        bool*) result=$failed;;
    esac;;"#;
    let folder = tensorflow(&[plain_op()], arms);
    export(&folder, "").ok();
    assert_eq!(statuses(&folder, json!({})), "yes* yes* refused*");
}

#[test]
fn a_value_of_an_attribute_that_fails_for_one_dtype_makes_that_cell_conditional() {
    let arms = r#"int32*'"format":"B"'*|*'"format":"C"'*) result=$failed;;"#;
    let folder = tensorflow(&[op_with_format()], arms);
    assert_has(&export(&folder, "").stderr, "Op with format=C");
    assert_eq!(statuses(&folder, json!({})), "yes* conditional* yes*");
    assert_eq!(
        statuses(&folder, json!({ "format": "B" })),
        "yes* refused* yes*"
    );
    // With `C` it never ran, so the call itself may be invalid.
    assert_eq!(statuses(&folder, json!({ "format": "C" })), "yes yes yes");
    let table = folder.sh("show Op --artifact a.json").ok();
    assert_has(
        &table,
        "Fails if format is B; otherwise yes. The default, A, is supported.",
    );

    let folder = folder.file("calls.toml", "[[call]]\nops = ['Op']\nwith.format.C = {}");
    export(&folder, "--calls calls.toml").ok();
    assert_eq!(
        statuses(&folder, json!({ "format": "C" })),
        "refused* refused* refused*"
    );
}

#[test]
fn a_dtype_that_runs_only_with_another_value_is_conditional() {
    let arms = r#"bool*'"format":"B"'*) ;; bool*) result=$failed;;"#;
    let folder = tensorflow(&[op_with_format()], arms);
    export(&folder, "").ok();
    assert_eq!(statuses(&folder, json!({})), "yes* yes* conditional*");
    assert_eq!(
        statuses(&folder, json!({ "format": "A" })),
        "yes* yes* refused*"
    );
}

#[test]
fn what_runs_only_with_onednn_is_conditional_whatever_the_users_setting() {
    let ops = [plain_op(), tensorflow_op("_MklOp", &[])];
    let arms = r#"int32*) [ $TF_ENABLE_ONEDNN_OPTS = 1 ] || result=$failed;;"#;
    let folder = tensorflow(&ops, arms);
    let mut exports = Vec::new();
    for setting in ["0", "1"] {
        let command = folder.command(&[
            "export",
            "tensorflow",
            "-o",
            "a.json",
            "--python",
            "./python",
        ]);
        finish(command.env("TF_ENABLE_ONEDNN_OPTS", setting)).ok();
        exports.push(folder.read("a.json"));
    }
    assert_eq!(exports[0], exports[1]);
    assert_eq!(statuses(&folder, json!({})), "yes* conditional* yes*");
    assert_has(&exports[0], "\"per_processor\":\"enables\"");
    assert_has(&exports[0], "\"processor\":");
}

#[test]
fn a_crash_that_comes_only_without_onednn_is_reported() {
    let ops = [plain_op(), tensorflow_op("_MklOp", &[])];
    let folder = tensorflow(&ops, "int32*) [ $TF_ENABLE_ONEDNN_OPTS = 1 ] || crash;;");
    assert_has(&export(&folder, "--only Op").stderr, "calls of Op crashed");
}

#[test]
fn an_op_with_effects_is_run_only_from_a_written_call_and_the_export_says_so() {
    let mut stateful = plain_op();
    stateful["stateful"] = json!(true);
    let folder = tensorflow(&[stateful], r#"*'"shape":[7]'*) ;; *) touch guessed;;"#);
    let said = export(&folder, "").stderr;
    assert_has(&said, "1 op could not be run on CPU");
    assert_has(&said, "Op: no call is written for it");
    assert_eq!(statuses(&folder, json!({})), "generic generic generic");

    let folder = folder.file("calls.toml", "[[call]]\nops = ['O*']\nshapes = { x = [7] }");
    export(&folder, "--calls calls.toml").ok();
    assert_eq!(statuses(&folder, json!({})), "yes* yes* yes*");
    assert!(!folder.path("guessed").exists());
}

#[test]
fn a_kernel_is_refused_only_if_every_written_call_fails() {
    let calls = "[[call]]\nops = ['Op']\nshapes.x = [1]\n[[call]]\nops = ['Op']\nshapes.x = [2]";
    let arms = r#"int32*'"shape":[1]'*|bool*) result=$failed;;"#;
    let folder = tensorflow(&[plain_op()], arms).file("calls.toml", calls);
    export(&folder, "--calls calls.toml").ok();
    assert_eq!(statuses(&folder, json!({})), "yes* yes* refused*");
}

#[test]
fn a_check_that_lets_a_bad_call_pass_gets_a_footnote() {
    let calls = "[[call]]\nops = ['Op']\nmust_fail.values = { x = 0 }";
    for (arms, is_noted) in [("", true), (r#"*'"value":0'*) result=$failed;;"#, false)] {
        let folder = tensorflow(&[plain_op()], arms).file("calls.toml", calls);
        export(&folder, "--calls calls.toml").ok();
        let table = folder.sh("show Op --artifact a.json").ok();
        assert_eq!(table.contains("checks nothing"), is_noted, "{table}");
    }
}

#[test]
fn a_stub_is_conditional_and_never_run() {
    let mut registry = tensorflow_registry(&[plain_op()]);
    registry["kernels"][0]["class"] = json!("NoOp");
    let folder = with_registry(&registry, &running("*) crash;;"));
    export(&folder, "").ok();
    let reply = folder.sh("query Op --device CPU --artifact a.json").ok();
    assert_has(&reply, "conditional\nThe kernel is a stub.");
}

#[test]
fn a_slip_in_the_calls_is_an_error_at_its_place_and_leaves_the_artifact() {
    for (body, expected) in [
        ("ops = ['Opp']", "did you mean `Op`?"),
        ("ops = ['[Op']", "is not a valid glob"),
        (
            "ops = ['Op']\nshape = { x = [1] }",
            "did you mean `shapes`?",
        ),
        (
            "ops = ['Op']\nshapes = { y = [1] }",
            "`y` is no input or attribute",
        ),
        (
            "ops = ['Op']\nfrom = { x = 'Nope' }",
            "`Nope` matches no op",
        ),
        (
            "ops = ['Op']\nvalues = { T = 'flaot32' }",
            "did you mean `float32`?",
        ),
        (
            "ops = ['Op']\nvalues = { format = [1] }",
            "takes a value of kind string",
        ),
        (
            "ops = ['Op']\nvalues = { x = [[1], [1, 2]] }",
            "this is no tensor",
        ),
        (
            "ops = ['Op']\nshapes = { x = [9999, 9999] }",
            "more than the limit",
        ),
        (
            "ops = ['Op']\nvariables = { x = 'int23' }",
            "no dtype `int23`",
        ),
        ("ops = ['Op']\nwith.format.D = {}", "`D` is not a value"),
    ] {
        let folder = tensorflow(&[op_with_format()], "")
            .file("calls.toml", format!("[[call]]\n{body}"))
            .file("a.json", "earlier");
        let said = export(&folder, "--calls calls.toml").refusal();
        assert_has(&said, expected);
        assert_has(&said, "--> calls.toml:");
        assert_eq!(folder.read("a.json"), "earlier");
    }
}

#[test]
fn a_written_call_that_always_crashes_is_refused() {
    let folder =
        tensorflow(&[plain_op()], "*) crash;;").file("calls.toml", "[[call]]\nops = ['Op']");
    export(&folder, "--calls calls.toml").ok();
    assert_eq!(statuses(&folder, json!({})), "refused* refused* refused*");
}

#[test]
fn an_exception_in_the_script_costs_only_its_own_combination() {
    let raises = r#"*'"T":"bool"'*) echo '{"error": "TypeError"}';;"#;
    let mut registry = tensorflow_registry(&[plain_op()]);
    registry["dtypes"] = json!(["float32", "int32", "bool"]);
    let folder = with_registry(&registry, &format!("{raises}\n{}", running("")))
        .file("calls.toml", "[[call]]\nops = ['Op']");
    export(&folder, "--calls calls.toml").ok();
    assert_eq!(statuses(&folder, json!({})), "yes* yes* generic");
}

#[test]
fn two_attributes_that_were_varied_apart_are_not_claimed_to_have_run_together() {
    let mut op = op_with_format();
    let mut mode = tensorflow_attr("mode", "string", json!(["X"]));
    mode["allowed"] = json!(["X", "Y"]);
    op["attrs"].as_array_mut().unwrap().push(mode);
    let folder = tensorflow(&[op], "");
    export(&folder, "").ok();
    assert_eq!(
        statuses(&folder, json!({ "format": "B", "mode": "X" })),
        "yes* yes* yes*"
    );
    assert_eq!(
        statuses(&folder, json!({ "format": "B", "mode": "Y" })),
        "yes yes yes"
    );
}

#[test]
fn a_failure_is_not_claimed_to_have_been_seen_with_values_that_were_not_tried() {
    let mut op = op_with_format();
    let mut mode = tensorflow_attr("mode", "string", json!(["X"]));
    mode["allowed"] = json!(["X", "Y"]);
    op["attrs"].as_array_mut().unwrap().push(mode);
    let folder = tensorflow(&[op], r#"bool*|int32*'"format":"B"'*) result=$failed;;"#);
    export(&folder, "").ok();
    assert_eq!(
        statuses(&folder, json!({ "format": "B", "mode": "Y" })),
        "yes refused refused"
    );
    assert_eq!(
        statuses(&folder, json!({ "format": "A", "mode": "X" })),
        "yes* yes* refused*"
    );
}

#[test]
fn a_built_in_glob_does_not_vouch_for_a_custom_op() {
    let mut op = tensorflow_op("ApplyPatchToFile", &[]);
    op["stateful"] = json!(true);
    op["custom"] = json!(true);
    let folder = tensorflow(&[op], "*) touch ran;;");
    export(&folder, "").ok();
    assert!(!folder.path("ran").exists());
}

#[test]
fn a_failure_with_another_value_is_not_held_against_a_default_that_showed_nothing() {
    let arms = r#"float32*'"format":"B"'*) ;; *) result=$failed;;"#;
    let calls = "[[call]]\nops = ['Op']\nvalues = { format = 'B' }";
    let folder = tensorflow(&[op_with_format()], arms).file("calls.toml", calls);
    export(&folder, "--calls calls.toml").ok();
    assert_eq!(
        statuses(&folder, json!({ "format": "B" })),
        "yes* refused* refused*"
    );
    assert_eq!(
        statuses(&folder, json!({ "format": "A" })),
        "yes generic generic"
    );
}

#[test]
fn a_flag_is_tried_for_a_custom_op_and_otherwise_not_claimed_to_be() {
    for (custom, expected) in [(true, "yes* yes* refused*"), (false, "yes yes yes")] {
        let mut op = tensorflow_op("Op", &[tensorflow_attr("fast", "bool", json!([false]))]);
        op["custom"] = json!(custom);
        let folder = tensorflow(&[op], r#"bool*'"fast":true'*) result=$failed;;"#);
        export(&folder, "").ok();
        assert_eq!(statuses(&folder, json!({ "fast": true })), expected);
        assert_eq!(
            statuses(&folder, json!({ "fast": false })),
            "yes* yes* yes*"
        );
    }
}
