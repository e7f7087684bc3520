//! `import llama.cpp`, on small files in the form of its test results.

use crate::harness::*;
use crate::import_table::assert_statuses;

const HEADER: &str =
    "backend_name,op_name,op_params,test_mode,supported,error_message,backend_reg_name\n";
const IMPORT: &str = "import llama.cpp ops -o kernel-support.json --version b1";

/// Each case is an op, its params and whether it is supported.
fn results(backend: &str, cases: &[(&str, &str, bool)]) -> String {
    let mut text = HEADER.to_owned();
    for (op, params, is_supported) in cases {
        let verdict = if *is_supported { "1,yes" } else { "0,no" };
        text += &format!("{backend}0,{op},\"{params}\",support,{verdict},{backend}\n");
    }
    text
}

#[test]
fn each_combination_of_dtypes_gets_its_own_cell_and_missing_rows_are_unknown() {
    let cuda = [
        ("MUL_MAT", "type_a=q4_K,type_b=f32,m=16,bs=[1,1]", true),
        ("MUL_MAT", "type_a=q4_K,type_b=f32,m=17,bs=[1,1]", true),
        ("MUL_MAT", "type_a=f16,type_b=f16,m=16", true),
        ("MUL_MAT", "type_a=f16,type_b=f16,m=1", false),
        ("MUL_MAT", "type_a=q4_K,type_b=f16,m=1", false),
        ("POOL_2D", "pool_type=avg,type_input=f32,tri_type=2", true),
        ("ROLL", "shift=3", true),
    ];
    let folder = Folder::empty()
        .file("ops/a.csv", results("CUDA", &cuda))
        .file("ops/b.csv", results("CPU", &cuda[..1]));
    folder.sh(IMPORT).ok();
    assert_statuses(
        &folder,
        &[
            ("MUL_MAT CUDA type_a=q4_k type_b=f32", "yes"),
            ("MUL_MAT CUDA type_a=f16 type_b=f16", "conditional"),
            ("MUL_MAT CUDA type_a=q4_K type_b=f16", "no"),
            ("MUL_MAT CUDA type_a=f16 type_b=f32", "unknown"),
            ("MUL_MAT CUDA type_a=bf16 type_b=f32", "unknown"),
            ("POOL_2D CUDA dtype=f32", "yes"),
            ("ROLL CUDA", "yes"),
            ("ROLL CPU", "unknown"),
        ],
    );
    let table = folder.sh("show ROLL --format json --artifact kernel-support.json");
    assert_eq!(
        table.json()[0]["devices"],
        serde_json::json!(["CPU", "CUDA"])
    );
}

#[test]
fn a_test_from_before_a_param_was_added_claims_nothing_about_it() {
    let folder = Folder::empty()
        .file("ops/a.csv", results("Old", &[("ADD", "type=f32", true)]))
        .file(
            "ops/b.csv",
            results("New", &[("ADD", "type=f32,type_b=f16", false)]),
        );
    folder.sh(IMPORT).ok();
    assert_statuses(
        &folder,
        &[
            ("ADD Old type=f32", "yes"),
            ("ADD Old type=f32 type_b=f16", "unknown"),
            ("ADD New type=f32 type_b=f16", "no"),
        ],
    );
}

#[test]
fn only_tests_of_support_count_and_the_other_rows_are_reported() {
    let text = format!(
        "\u{feff}ggml_init: found 1 device, named x\n{}\
         X0,ABS,type=f32,test,0,no,X\nX0,BUILD_ERROR,,support,0,no,X\nX0,NEG,type=f32,support,1,no,\n",
        results("X", &[("ABS", "type=f32", true)])
    );
    let folder = Folder::empty().file("ops/a.CSV", text.replace('\n', "\r\n"));
    let said = folder.sh(IMPORT).stderr;
    assert_has(&said, "3 rows without a `support` test");
    assert_has(&said, "1 row in which `supported` contradicts");
    assert_statuses(
        &folder,
        &[("ABS X type=f32", "yes"), ("NEG X0 type=f32", "no")],
    );
}

#[test]
fn a_damaged_or_foreign_file_is_refused_with_its_place() {
    let whole = results("X", &[("ABS", "type=f32", true)]);
    for (text, expected) in [
        (format!("{whole}X0,NEG,\"type=f"), "a.csv:3"),
        (
            whole.replace("1,yes", "2,so-so"),
            "`supported` is neither 1 nor 0",
        ),
        (whole.replace(",support,", ",perf,"), "no row has `support`"),
        ("Op,CPU\nAdd,yes\n".to_owned(), "it has no header with"),
        (whole.clone() + &"x".repeat(2 << 20), "the limit of 1 MiB"),
    ] {
        let folder = Folder::empty().file("ops/a.csv", text);
        assert_has(&folder.sh(IMPORT).refusal(), expected);
    }
    let folder = Folder::empty().file("ops/README", "");
    assert_has(&folder.sh(IMPORT).refusal(), "has no CSV file");
    let huge = std::fs::File::create(folder.path("ops/a.csv")).unwrap();
    huge.set_len((1 << 30) + 1).unwrap();
    assert_has(&folder.sh(IMPORT).refusal(), "the limit of 1 GiB");
}
