//! `show`, `query`, and what all commands share.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::json;
use snapbox::{assert_data_eq, str};

use crate::harness::*;

#[test]
fn show_works_with_nothing_set_up_and_says_which_data_it_used() {
    let output = Folder::empty().sh("show Add devices=CPU,GPU dtypes=int32,string");
    assert_eq!(output.stderr, "Using the bundled artifact of TensorFlow\n");
    assert_data_eq!(
        output.ok(),
        str![[r#"
Add in TensorFlow 2.22.1, CUDA build; int32 and string only
╭───────────────┬───────┬─────────────────╮
│ T             │ CPU   │ GPU             │
│ of x, y and z │ run   │ registered only │
╞═══════════════╪═══════╪═════════════════╡
│ int32         │ ✓ Yes │ ◐ Host          │
├───────────────┼───────┼─────────────────┤
│ string        │ ✓ Yes │ ✕ No            │
╰───────────────┴───────┴─────────────────╯
◐ Host: registered for this device, but all its data stays in host memory, or it runs CPU code.

"#]]
    );
}

#[test]
fn inside_a_book_its_own_data_is_used() {
    let book = Folder::book("");
    let output = finish(
        book.command(&["show", "Add", "--format", "json"])
            .current_dir(book.path("src")),
    );
    assert_has(&output.stderr, "book.toml");
    assert_eq!(output.json()[0]["devices"], json!(["CPU", "GPU", "NPU"]));
    assert_eq!(
        output.json()[0]["rows"][1],
        json!({ "types": { "T": ["int32"] }, "status": ["yes", "host", "unknown"] })
    );
}

#[test]
fn a_long_table_is_split_by_device_and_its_diagonal_is_one_row() {
    assert_data_eq!(
        Folder::empty()
            .sh("show BatchMatMulV3 --format markdown")
            .ok(),
        str![[r#"
`BatchMatMulV3` on CPU in TensorFlow 2.22.1, CUDA build

| `Ta` (of x) | `Tb` (of y) | `Tout` (of output) | CPU (run) |
|---|---|---|---|
| bfloat16 | bfloat16, int8, uint8 | bfloat16 | ✓ Yes |
| float32, float64, int16, int32, int64, **complex** | *same as Ta* | *same as Ta* | ✓ Yes |
| int8, uint8 | bfloat16 | bfloat16 | ✓ Yes |
| int8, uint8 | int8, uint8 | int32 | ✓ Yes |

Other combinations have no kernel.

`BatchMatMulV3` on GPU

| `Ta` (of x) | `Tb` (of y) | `Tout` (of output) | GPU (registered only) |
|---|---|---|---|
| **floats**, **complex** | *same as Ta* | *same as Ta* | ✓ Yes |

Other combinations have no kernel.

`BatchMatMulV3` on XLA CPU and XLA GPU

| `Ta` (of x) | `Tb` (of y) | `Tout` (of output) | XLA CPU (run) | XLA GPU (registered only) |
|---|---|---|---|---|
| **floats**, **signed ints**, uint8, **complex** | **floats**, **signed ints**, uint8, **complex** | **floats**, int16, int32, int64, **complex** | ✓ Yes | ✓ Yes |

**floats**: float16, bfloat16, float32, float64. **signed ints**: int8, int16, int32, int64. **complex**: complex64, complex128.

"#]]
    );
}

#[test]
fn the_many_pairs_that_cast_refuses_take_one_line() {
    let table = Folder::empty().sh("show Cast --format markdown").ok();
    assert_has(
        between(&table, "on CPU in", "on GPU"),
        "Other combinations fail when run.",
    );
}

#[test]
fn an_overview_lists_dtypes_and_totals_each_device() {
    assert_data_eq!(
        Folder::empty()
            .sh("show Add Qr NoOp GatherV2 devices=CPU,GPU --format markdown")
            .ok(),
        str![[r#"
4 ops in TensorFlow 2.22.1, CUDA build

| Op | CPU (4 ops) (4 run) | GPU (4 ops) (registered only) |
|---|---|---|
| [Add](https://www.tensorflow.org/api_docs/python/tf/raw_ops/Add) | ✓ **floats**, **signed ints**, uint8, **complex**, string | ✓ **floats**, int8, int16, int64, uint8, **complex** (host: int32) |
| [Qr](https://www.tensorflow.org/api_docs/python/tf/raw_ops/Qr) (tf.linalg.qr) | ✓ float16, float32, float64, **complex** | ◐ Host (float16, float32, float64, complex128) |
| [NoOp](https://www.tensorflow.org/api_docs/python/tf/raw_ops/NoOp) (tf.no_op) | ✓ Yes | ✓ Yes |
| [GatherV2](https://www.tensorflow.org/api_docs/python/tf/raw_ops/GatherV2) | ✓ **floats**, **ints**, **complex**, bool, string, float8_e4m3fn +8 | ✓ **floats**, int32, int64, **complex**, bool, float8_e4m3fn, float8_e5m2 |

A cell lists the dtypes that the op’s data can have on that device. If the op has other params, they may need particular dtypes: see its page.

**floats**: float16, bfloat16, float32, float64. **ints**: int8, int16, int32, int64, uint8, uint16, uint32, uint64. **signed ints**: int8, int16, int32, int64. **complex**: complex64, complex128.

◐ Host: registered for this device, but all its data stays in host memory, or it runs CPU code.

"#]]
    );
}

#[test]
fn query_exits_by_whether_the_op_can_run() {
    let code = |line: &str| Folder::book("").sh(line).code;
    assert_eq!(code("query Add --device gpu T=f16"), 0);
    assert_eq!(code("query Add --device CPU T=f16"), 1);
    assert_eq!(code("query Add --device NPU T=f16"), 1);
    assert_eq!(code("query Add --device CPU T=int64"), 1);
    assert_eq!(code("query Add --device CPU T=flaot"), 2);
}

#[test]
fn query_asks_for_a_param_only_where_it_matters() {
    assert_has(
        &Folder::empty()
            .sh("query GatherV2 --device GPU Tparams=float32")
            .refusal(),
        "depends on `Tindices`",
    );
    assert_has(
        &Folder::empty()
            .sh("query GatherV2 --device GPU Tparam=float32")
            .refusal(),
        "did you mean `Tparams`?",
    );
    assert_has(
        &Folder::empty().sh("query Range --device GPU").ok(),
        "With the default Tidx=int32.",
    );
}

#[test]
fn a_list_needs_one_kernel_that_allows_all_its_items() {
    let kernels = json!([{ "device": "CPU", "types": { "L": ["float32"] } }, { "device": "CPU", "types": { "L": ["int32"] } }]);
    let folder = Folder::empty().file(
        "a.json",
        artifact("1", json!([{ "name": "Op", "params": [{ "name": "L", "list": true }], "kernels": kernels }])),
    );
    for (list, status) in [
        ("L=int32,int32", "yes"),
        ("L=int32,float32", "no"),
        ("L=[]", "yes"),
    ] {
        assert_eq!(folder.status("a.json", &format!("Op CPU {list}")), status);
    }
}

#[test]
fn a_batch_answers_every_line_in_order_bad_ones_too() {
    let good = r#"{"op": "Add", "device": "GPU", "attrs": {"T": "int32"}, "other": 1}"#;
    let answers = Folder::book("").batch(
        "kernel-support.json",
        &format!(
            "\u{feff}{good}\r\nnonsense\n\n{}\n{good}",
            good.replace("Add", "Ad")
        ),
    );
    assert_eq!(
        answers
            .iter()
            .map(|answer| answer["status"].as_str())
            .collect::<Vec<_>>(),
        [Some("host"), None, None, None, Some("host")]
    );
    assert_eq!(
        answers[3]["error"],
        "Acme 1.2.0 has no op named `Ad`; did you mean `Add`?"
    );
}

fn spawn(arguments: &[&str], folder: &Folder) -> std::process::Child {
    Command::new(BINARY)
        .args(arguments)
        .current_dir(folder.root())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn a_batch_answers_before_its_input_ends() {
    let folder = Folder::empty();
    let mut child = spawn(&["query", "--batch"], &folder);
    writeln!(
        child.stdin.as_mut().unwrap(),
        r#"{{"op": "NoOp", "device": "CPU"}}"#
    )
    .unwrap();
    let answer = BufReader::new(child.stdout.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(answer, r#"{"status": "yes", "probed": true}"#);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::empty();
    let mut child = spawn(&["show", "*"], &folder);
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b"Using the bundled artifact of TensorFlow\n"[..])
    );
}

#[test]
fn colour_is_off_in_a_pipe_and_with_no_color() {
    let coloured = |variables: &[(&str, &str)]| {
        finish(
            Folder::book("")
                .command(&["show", "Add"])
                .current_dir(std::env::temp_dir())
                .env_remove("NO_COLOR")
                .envs(variables.iter().copied()),
        )
        .ok()
        .contains('\u{1b}')
    };
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn every_command_has_an_example_and_completions() {
    let completions = Folder::empty().sh("completions bash").ok();
    for command in [
        "install",
        "show",
        "query",
        "check",
        "diff",
        "export",
        "export tensorflow",
        "export onnxruntime",
        "scan",
        "schema",
        "completions",
        "supports",
    ] {
        assert_has(
            &Folder::empty().sh(&format!("{command} --help")).ok(),
            "Example",
        );
        assert_has(&completions, command.rsplit(' ').next().unwrap());
    }
}
