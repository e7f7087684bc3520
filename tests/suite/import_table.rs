//! `import table`, on small tables of every shape.

use crate::harness::*;

const WIDE: &str = "\
Op,Category,Description,Link,CPU,GPU,Notes
Add,Math,Adds two tensors.,https://example.org/add,yes,✅,
Conv,Layers,,,\"f16, f32\",partial,No groups; see https://example.org/7.
Erf,Math,,,no,,
";

pub fn try_import(name: &str, table: &str, flags: &[&str]) -> (Folder, Output) {
    let folder = Folder::book("<<#kernel-support * view=pages>>").file(name, table);
    let import = ["import", "table", name, "-o", "kernel-support.json"];
    let source = ["--framework", "Acme", "--version", "1"];
    let output = folder.run(&[&import[..], &source, flags].concat());
    (folder, output)
}

#[track_caller]
pub fn imported(name: &str, table: &str, flags: &[&str]) -> Folder {
    let (folder, output) = try_import(name, table, flags);
    output.ok();
    folder
}

#[track_caller]
pub fn assert_statuses(folder: &Folder, cases: &[(&str, &str)]) {
    for (question, expected) in cases {
        let status = folder.status("kernel-support.json", question);
        assert_eq!(status, *expected, "{question}");
    }
}

#[test]
fn a_column_for_each_device_gives_statuses_and_says_how_it_was_read() {
    let (folder, output) = try_import("a.csv", WIDE, &[]);
    for part in ["`GPU`: the device `GPU`", "`Link`: links", "`✅`: yes"] {
        assert_has(&output.stderr, part);
    }
    assert_statuses(
        &folder,
        &[
            ("Add GPU", "yes"),
            ("Conv CPU dtype=half", "yes"),
            ("Conv GPU dtype=half", "conditional"),
            ("Conv CPU dtype=int8", "unknown"),
            ("Erf CPU", "no"),
            ("Erf GPU", "unknown"),
        ],
    );
}

#[test]
fn a_sheet_as_people_save_it_gives_the_same_artifact() {
    let clean = imported("a.csv", WIDE, &[]).read("kernel-support.json");
    let with = |delimiter: &str| {
        WIDE.replace(", f32", "/f32")
            .replace("; see", "§")
            .replace(',', delimiter)
    };
    let quoted_note = "\"No groups; see https://example.org/7.\"";
    let with =
        |delimiter| with(delimiter).replace("No groups§ https://example.org/7.", quoted_note);
    for saved in [
        format!("\u{feff}{}", WIDE.replace('\n', "\r\n")),
        WIDE.replace('\n', "\r"),
        with(";"),
        with("\t"),
        format!("sep=;\n{}", with(";")),
        format!(
            "Our ops, by device,,,,,\n,,,,,,\n\n{}",
            WIDE.replace("\nErf", "\n,,,,,,\n\nErf")
        ),
        WIDE.replace("Op,Category", "OPERATOR,category")
            .replace("CPU,GPU", "cpu,Gpu"),
        WIDE.replace("yes", " YES\u{a0}")
            .replace("f16", "FP16")
            .replace('✅', "✔️"),
        WIDE.replace('\n', ",,\n"),
        WIDE.lines().map(|line| format!(",{line}\n")).collect(),
        format!("{WIDE}{WIDE}"),
    ] {
        let artifact = imported("a.csv", &saved, &[]).read("kernel-support.json");
        assert_eq!(artifact, clean, "{saved}");
    }
}

#[test]
fn a_list_of_dtypes_is_all_that_a_device_has_and_a_plain_yes_beside_it_names_none() {
    let table = "Op,CPU,GPU,NPU\nAdd,yes,fp16/fp32,✅ int8 (per tensor)\nMul,q4_K,,no\n";
    assert_statuses(
        &imported("a.csv", table, &[]),
        &[
            ("Add GPU dtype=float32", "yes"),
            ("Add GPU dtype=int8", "no"),
            ("Add GPU dtype=q4_k", "no"),
            ("Add NPU dtype=int8", "yes"),
            ("Add NPU dtype=float16", "no"),
            ("Add CPU dtype=float16", "generic"),
            ("Mul GPU dtype=q4_K", "unknown"),
        ],
    );
}

#[test]
fn results_that_partly_pass_are_conditional_and_what_was_not_tested_is_unknown() {
    let table = "op\tbackend\tdtype\tresult\terror\n\
        Add\thost\tf32\tPASS\nAdd\tHOST\tfloat\tpass\nAdd\tnpu\tf32\tpass\n\
        Add\tnpu\tf32\tFAIL\ttoo wide\nAdd\tnpu\tf16\tfail\nAdd\tnpu\tf16\tskipped\nMul\tnpu\ti8\t1\n";
    let folder = imported("a.tsv", table, &[]);
    assert_statuses(
        &folder,
        &[
            ("Add host dtype=float32", "yes"),
            ("Add NPU dtype=float32", "conditional"),
            ("Add NPU dtype=float16", "no"),
            ("Add host dtype=float16", "unknown"),
            ("Add NPU dtype=int8", "unknown"),
            ("Mul host dtype=int8", "unknown"),
        ],
    );
    assert_has(
        &folder.sh("query Add --device NPU dtype=f32").ok(),
        "too wide",
    );
}

#[test]
fn a_table_of_one_device_may_have_a_column_for_each_dtype_or_only_list_what_runs() {
    let by_dtype = imported("a.csv", ",FP32,BF16\nAdd,Y,N\n", &["--device", "HPU"]);
    assert_statuses(
        &by_dtype,
        &[("Add HPU dtype=f32", "yes"), ("Add HPU dtype=bf16", "no")],
    );
    let table = "Op,Supported dtypes\nAdd,\"f32, posit8\"\nMul,f16\nErf,\nAbs,none\n";
    assert_statuses(
        &imported("a.csv", table, &["--device", "DSP"]),
        &[
            ("Add DSP dtype=posit8", "yes"),
            ("Add DSP dtype=f16", "no"),
            ("Erf DSP", "unknown"),
            ("Abs DSP", "no"),
        ],
    );
}

#[test]
fn opsets_hold_as_listed_in_each_domain_and_the_last_may_have_no_end() {
    let table = "| Operator | Opset | Maps to |\n|---|---|---|\n\
        | Conv | ai.onnx(7-10, 13+); com.acme(1+) | conv2d |\n| Old | ai.onnx(7-9) | |\n";
    let folder = imported(
        "a.md",
        table,
        &["--device", "Web", "--column", "maps to=note"],
    );
    assert_statuses(
        &folder,
        &[
            ("Conv Web", "yes"),
            ("Conv Web --opset 6", "no"),
            ("Conv Web --opset 10", "yes"),
            ("Conv Web --opset 12", "no"),
            ("ai.onnx::Conv Web --opset 999", "yes"),
            ("com.acme::Conv Web --opset 1", "yes"),
            ("Old Web", "yes"),
            ("Old Web --opset 10", "no"),
        ],
    );
    assert_has(
        &folder.read("kernel-support.json"),
        r#""opsets":{"from":13},"#,
    );
    let page = folder.markdown("a/Conv.md");
    for part in [
        "| 7–10 | ✓ Yes ¹ |",
        "| 11–12 | ✕ No |",
        "| 13+ | ✓ Yes ¹ |",
        "¹ Maps to: conv2d",
    ] {
        assert_has(&page, part);
    }
}

#[test]
fn markdown_keeps_its_links_footnotes_and_headings_and_says_what_it_leaves_out() {
    let text = "Some prose.\n\n| Mark | Meaning |\n|---|---|\n| ✅ | runs |\n\n".to_owned()
        + include_str!("../../fuzz/regressions/table/tables.md");
    let (folder, output) = try_import("a.md", &text, &[]);
    assert_has(&output.stderr, "line 1: Some prose.");
    assert_has(
        &output.stderr,
        "this table of 1 row does not seem to be about ops",
    );
    let artifact = folder.read("kernel-support.json");
    for part in [
        r#""name":"Add","url":"https://example.org/add","category":"Math""#,
        r#""note":"Since 1.2.""#,
        r#""status":"no","note":"https://example.org/1""#,
        r#""note":"slow; a | b""#,
    ] {
        assert_has(&artifact, part);
    }
}

#[test]
fn a_link_that_is_no_web_address_stays_text() {
    let table = "| Op | CPU |\n|-|-|\n| [Add](javascript:alert(1)) | yes (<img src=x>) |\n";
    let (folder, output) = try_import("a.md", table, &[]);
    assert_has(&output.stderr, "a link is not a web address");
    let page = folder.build(Series::V05).main("a/Add.html");
    assert_has(&page, "javascript:alert(1)");
    assert!(!page.contains("href=\"javascript") && !page.contains("<img"));
}

#[test]
fn flags_name_the_marks_dtypes_and_columns_that_are_not_the_usual_ones() {
    let table = "#,Thing,Type,Spec,NPU\n1,Add,Math,x,fix8\n";
    let flags = [
        "--column=1=ignore",
        "--column=thing=op",
        "--column=Type=category",
        "--column=Spec=device",
        "--mark=X=yes",
        "--dtype=fix8",
    ];
    let folder = imported("a.csv", table, &flags);
    assert_statuses(
        &folder,
        &[("Add NPU dtype=fix8", "yes"), ("Add Spec", "generic")],
    );
    let said = try_import("a.csv", WIDE, &["--column", "Nots=note"])
        .1
        .refusal();
    assert_has(&said, "did you mean `Notes`?");
}

#[test]
fn what_cannot_be_read_is_an_error_with_its_row_and_column_and_nothing_is_written() {
    for (name, table, expected) in [
        (
            "a.csv",
            "Op,CPU\n\nAdd,maybe",
            "row 3, column 2 (`CPU`): `maybe` is not a status",
        ),
        ("a.csv", "Op,CPU\n\nAdd,maybe", "a.csv:3:5"),
        (
            "a.csv",
            "Op,Notes,CPU\nAbs,\"a\nb\",y\nAdd,,x",
            "row 3, column 3 (`CPU`): `x` means yes in",
        ),
        ("a.csv", "Op,CPU\nAdd,no bias", "`no bias` is not a status"),
        ("a.csv", "Op,CPU\nAdd,13", "`13` is not a status"),
        ("a.csv", "Op,CPU\nAdd,✅ ❌", "disagree"),
        ("a.csv", "Op,CPU\nAdd,✅ f32 ❌ f16", "disagree"),
        ("a.csv", "Op,CPU\nAdd,\"yes: f32, no: f16\"", "disagree"),
        ("a.csv", "Op,CPU\nAdd,f16 (not supported)", "disagree"),
        ("a.csv", "Op,CPU\nAdd,❌ f16", "list the dtypes that do run"),
        (
            "a.csv",
            "Op,CPU\n\"Add, Sub\",yes",
            "looks like several ops",
        ),
        (
            "a.csv",
            "Op,Device,Result\nAdd,all,fail",
            "looks like several devices",
        ),
        (
            "a.csv",
            "Op,Dtype,CPU\nAdd,f16->f32,y",
            "is not a known dtype",
        ),
        (
            "a.csv",
            "Op,Dtype,Dtype,CPU\nCast,f16,i8,y",
            "is named twice",
        ),
        (
            "a.md",
            "| Op | CPU |\n|-|-|\n| Or<sup>1</sup> | yes |",
            "has markup",
        ),
        (
            "a.csv",
            "Op,CPU\nAdd,f16/flaot32",
            "did you mean `float32`?",
        ),
        (
            "a.csv",
            "Op,CPU\nAdd,f16, f32",
            "row 2, column 3: this cell is under no heading",
        ),
        (
            "a.csv",
            "Op,CPU\nAdd,yes\n,no",
            "row 3, column 1 (`Op`): the op's name is missing",
        ),
        (
            "a.csv",
            "Op,CPU\nAdd,yes\nAdd,no",
            "this says `no`, and row 2 `yes`",
        ),
        (
            "a.csv",
            "Op,CPU,cpu\nAdd,yes,no",
            "column 2 has the device `CPU` already",
        ),
        (
            "a.csv",
            "Op,CPU,Notes\nAdd,y,\"a\nMul,y,",
            "row 2: a quote is never closed",
        ),
        (
            "a.csv",
            "Add,yes\nMul,no",
            "this is a status, where a heading should be",
        ),
        ("a.csv", "Op,Status\nAdd,yes", "pass `--device NAME`"),
        (
            "a.csv",
            "Op,Device,Status,Shape\nAdd,CPU,y,1",
            "--column 'Shape=note'",
        ),
        ("a.csv", "Op,Device,Status\nAdd,,y", "the device is missing"),
        (
            "a.csv",
            "Op,Opset,CPU\nAdd,12-Jul,y",
            "turns `7-12` into a date",
        ),
        (
            "a.csv",
            "Op,CPU,Group\nAdd,y,A\nAdd,y,B",
            "column 3 (`Group`): this row has `B`",
        ),
        ("a.csv", "Op,CPU\n", "has no table with rows"),
        ("a.xlsx", "PK", "save the sheet as CSV"),
        (
            "a.md",
            "| Op | CPU |\n|-|-|\n| Or | yes (a|b) |",
            "row 3, column 3: the header has no",
        ),
        (
            "a.md",
            "| Op | CPU |\n|-|-|\n| [Or][9] | yes |",
            "the link `[Or][9]` is not defined",
        ),
    ] {
        let (folder, output) = try_import(name, table, &[]);
        assert_has(&output.refusal(), expected);
        assert_eq!(folder.read("kernel-support.json"), ACME);
    }
}

#[test]
fn the_artifact_never_replaces_its_table() {
    let folder = Folder::empty().file("ops.txt", WIDE);
    let line = "import table ops.txt -o ./ops.txt --framework A --version 1";
    assert_has(&folder.sh(line).refusal(), "it is one of the tables");
    assert_eq!(folder.read("ops.txt"), WIDE);
}

#[test]
fn merge_joins_tables_of_other_devices_each_with_its_own_opsets_and_dtypes() {
    let folder = Folder::empty()
        .file("gpu.csv", "Op,GPU\nAdd,6+\nErf,9-12\nAbs,1+\n")
        .file("npu.csv", "Op,NPU\nAdd,\"7-12,14+\"\nErf,yes\n")
        .file("dsp.csv", "Op,DSP\nAbs,int8\n");
    for name in ["gpu", "npu", "dsp"] {
        let line = format!("import table {name}.csv -o {name}.json --framework A --version 1");
        folder.sh(&line).ok();
    }
    folder
        .sh("merge gpu.json npu.json dsp.json -o kernel-support.json")
        .ok();
    assert_statuses(
        &folder,
        &[
            ("Add GPU --opset 6", "yes"),
            ("Add NPU --opset 6", "no"),
            ("Add NPU --opset 13", "no"),
            ("Add NPU --opset 40", "yes"),
            ("Add DSP", "unknown"),
            ("Erf GPU --opset 13", "no"),
            ("Erf NPU --opset 13", "yes"),
            ("Abs DSP dtype=int8", "yes"),
            ("Abs GPU dtype=int8", "unknown"),
        ],
    );
    let overview = folder
        .sh("show * --format markdown --artifact kernel-support.json")
        .ok();
    assert_has(&overview, "✓ Yes (opsets 7–12, 14+)");
    assert_has(&overview, "✓ Yes (opsets 9–12)");
}

#[test]
fn data_without_dtypes_gets_no_word_about_them_or_about_registrations() {
    let folder = imported("a.csv", "Op,CPU,GPU\nAdd,yes,no\nMul,no,no\n", &[]);
    let shown = folder.sh("show * view=pages --format markdown").ok();
    assert_has(&shown, "2 ops in Acme 1; imported from a table");
    for word in ["dtype", "aram", "registered"] {
        assert!(!shown.contains(word), "{word} in {shown}");
    }
}

#[test]
fn a_cell_or_a_row_that_says_two_things_keeps_both() {
    for (table, question, expected) in [
        (
            "Op,GPU\nA,\"f32 (2-D only), f16 (slow)\"",
            "A GPU dtype=f16",
            "yes",
        ),
        ("Op,GPU\nA,✅ 13+", "A GPU --opset 12", "no"),
        ("Op,GPU\nA,\"yes, except f16\"", "A GPU", "conditional"),
        ("Op,GPU\nA,13+\nB,0", "B GPU", "no"),
        ("Op,Device,Dtype\nA,GPU,f32\nB,GPU,❌", "B GPU", "no"),
        (
            "Op,Device,Dtype,Result\nA,GPU,f32,pass\nA,GPU,,fail",
            "A GPU dtype=f32",
            "conditional",
        ),
        (
            "Op,Dtype,GPU\nA,all,yes\nA,f16,no\nB,f32,yes",
            "A GPU dtype=f16",
            "no",
        ),
        (
            "Op,Dtype,GPU\nA,all,yes\nA,f16,no\nB,f32,yes",
            "A GPU dtype=f32",
            "generic",
        ),
        ("Op,CPU fp32,GPU (fp32)\nA,yes,no", "A GPU dtype=f32", "no"),
    ] {
        assert_statuses(&imported("a.csv", table, &[]), &[(question, expected)]);
    }
}

#[test]
fn markdown_keeps_what_its_markup_means() {
    let text = "## Supported\n\n| Op | Notes |\n|-|-|\n| __mul__ | up to 2<sup>31</sup> |\n\
        | <a href=\"https://example.org/or\">Or</a> | |\n\n\
        ## Not supported\n\n| Primitive | Notes |\n|-|-|\n| Loop | |\n\n[^1]: Unused.\n";
    let (folder, output) = try_import("a.md", text, &["--device", "GPU"]);
    assert_has(&output.stderr, "[^1]: Unused.");
    assert_statuses(&folder, &[("__mul__ GPU", "yes"), ("Loop GPU", "no")]);
    for part in [
        "up to 2^31",
        r#""name":"Or","url":"https://example.org/or""#,
    ] {
        assert_has(&folder.read("kernel-support.json"), part);
    }
    let table = "Op,FP16,FP16 notes\nA,yes (1),slow\n";
    let artifact = imported("a.csv", table, &["--device", "GPU"]).read("kernel-support.json");
    assert_has(&artifact, "1; FP16 notes: slow");
}

#[test]
fn merge_keeps_a_yes_for_every_opset_and_warns_of_a_description_that_it_drops() {
    let folder = Folder::empty()
        .file("a.csv", "Op,Summary,CPU\nAdd,,yes\nMul,One.,yes\n")
        .file(
            "b.csv",
            "Op,Summary,Opset,GPU\nAdd,,13+,yes\nMul,Two.,,yes\n",
        );
    for name in ["a", "b"] {
        let line = format!("import table {name}.csv -o {name}.json --framework A --version 1");
        folder.sh(&line).ok();
    }
    let said = folder
        .sh("merge a.json b.json -o kernel-support.json")
        .stderr;
    assert_has(&said, "the description of Mul");
    assert_statuses(
        &folder,
        &[
            ("Add CPU --opset 7", "yes"),
            ("Add GPU --opset 7", "unknown"),
        ],
    );
}
