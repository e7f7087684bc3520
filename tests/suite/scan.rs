//! `scan`, with the system's preprocessor and no TensorFlow headers.

use snapbox::{assert_data_eq, str};

use crate::harness::*;

const OP: &str = r#"
#include "tensorflow/core/framework/op_kernel.h"
#include <missing/header.h>
REGISTER_OP("Op").Input("x: T").Output("y: T").Attr("T: {half, float, int32, string}")
    .SetShapeFn([](Context* c) { return c->Done(";"); }).Doc(R"doc(One ) "two")doc");
#define KERNEL(device, T) Name("Op").Device(device).TypeConstraint<T>("T")
"#;

fn scanned(code: &str, flags: &str) -> Folder {
    let folder = Folder::empty().file("ops/a.cc", format!("{OP}{code}"));
    folder.sh(format!("scan ops -o a.json {flags}").trim()).ok();
    folder
}

#[test]
fn flags_choose_the_build_and_a_missing_kernel_is_unknown_unless_vouched_for() {
    let code = "REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), K);\n#if GOOGLE_CUDA\nREGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, Eigen::half), K);\n#endif";
    assert_eq!(
        scanned(code, "").status("a.json", "Op CPU T=float16"),
        "unknown"
    );
    assert_eq!(
        scanned(code, "--complete").status("a.json", "Op CPU T=float16"),
        "no"
    );
    assert_eq!(
        scanned(code, "-D GOOGLE_CUDA=1").status("a.json", "Op CPU T=float16"),
        "yes"
    );
}

#[test]
fn tensorflows_matching_and_host_rules_apply() {
    let code = r#"
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_DEFAULT, int32).HostMemory("x").HostMemory("y"), K);
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_GPU, float), K<CPUDevice, float>);
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_GPU, float).Priority(1).HostMemory("x"), K);
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_GPU, tstring), K);
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_GPU, Eigen::half).Label("fast"), K);
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), A);
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), B);
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, Eigen::half).Label(kJitKernelLabel), K);
        REGISTER_KERNEL_BUILDER(KERNEL("NPU_JIT", float), K);"#;
    let folder = scanned(code, "--complete");
    let cases = [
        ("GPU T=int32", "host"),
        ("CPU T=int32", "yes"),
        ("NPU_JIT T=int32", "no"),
        ("GPU T=float32", "yes"),
        ("GPU T=string", "host"),
        ("GPU T=float16", "no"),
        ("CPU T=float32", "no"),
        ("CPU T=float16", "yes"),
    ];
    for (question, status) in cases {
        assert_eq!(
            folder.status("a.json", &format!("Op {question}")),
            status,
            "{question}"
        );
    }
}

#[test]
fn names_are_resolved_through_headers_constants_and_aliases() {
    let header = "constexpr char kName[] =\n \"Op\";\nusing Real = float;\n#define EACH(m) m(Real) m(EnumToDataType<DT_INT32>::Type)\n";
    let code = "#include \"lib/names.h\"\n#define ONE(T) REGISTER_KERNEL_BUILDER(Name(ns::kName).Device(DEVICE_CPU).TypeConstraint<T>(\"T\"), K);\nEACH(ONE)\n";
    let folder = Folder::empty().file("include/lib/names.h", header).file(
        "a.cu.cc",
        format!("\u{feff}{OP}{code}").replace('\n', "\r\n"),
    );
    assert_has(
        &folder.sh("scan a.cu.cc -I include -o a.json").stderr,
        "Found 2 registrations and 1 op definition",
    );
    assert_has(
        &folder.read("a.json"),
        r#""types":{"T":["float32","int32"]},"locations":[{"file":"a.cu.cc","line":9}]"#,
    );
}

#[test]
fn what_cannot_be_resolved_is_reported_at_its_line_and_never_guessed() {
    let code = "REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), K);\nREGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, MyHalf), K);\n\
        TF_CALL_FLOAT_TYPES(ONE);\nREGISTER_XLA_OP(Name(\"Op\"), K);\nREGISTER_XLA_OP(Name(\"Other\"), K);";
    let folder = Folder::empty().file("a.cc", format!("{OP}{code}"));
    assert_data_eq!(
        folder.sh("scan a.cc -o a.json --complete").stderr,
        str![[r#"
  Scanning 1 file
     Found 1 registration and 1 op definition
warning: `REGISTER_XLA_OP` is not scanned
--> a.cc:10
 = also at a.cc:11
 = help: its types are computed at run time, so only `export tensorflow` knows them

warning: cannot resolve the macro `TF_CALL_FLOAT_TYPES`
--> a.cc:9
 = help: pass `-I` for the headers that define it; a wheel has them under `include/`

warning: cannot resolve the type `MyHalf`
--> a.cc:8
 = help: pass `-I` for the headers that define it; a wheel has them under `include/`

     Wrote a.json: TensorFlow dev, 1 op

"#]]
    );
    assert_eq!(folder.status("a.json", "Op CPU T=float16"), "unknown");
}

#[test]
fn without_a_definition_nothing_that_needs_one_is_claimed() {
    let code = "REGISTER_KERNEL_BUILDER(Name(\"CopyHost\").Device(DEVICE_SYCL).HostMemory(\"input\").HostMemory(\"output\"), K);";
    let folder = Folder::empty().file("a.cc", code);
    folder.sh("scan a.cc -o a.json").ok();
    assert_eq!(folder.status("a.json", "CopyHost SYCL T=float32"), "yes");
    assert_has(
        &folder.sh("show CopyHost --artifact a.json").ok(),
        "definition was not captured",
    );
    folder
        .run(&[
            "scan",
            "a.cc",
            "-o",
            "a.json",
            "--ops-from",
            &data("tensorflow-2.22.1.json"),
        ])
        .ok();
    assert_eq!(folder.status("a.json", "CopyHost SYCL T=float32"), "host");
}

#[test]
fn a_table_links_to_its_registrations() {
    let folder = scanned(
        "REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), K);",
        "--version 3",
    );
    let book =
        Folder::book("<<#kernel-support Op>>").file("kernel-support.json", folder.read("a.json"));
    assert_has(
        &book
            .config("source-url = \"https://example.org/v{version}/{path}#L{line}\"")
            .markdown("a.md"),
        "[a.cc:7](https://example.org/v3/ops/a.cc#L7)",
    );
}

#[test]
fn a_scan_that_finds_nothing_fails_and_keeps_the_old_file() {
    let folder = Folder::empty()
        .file(
            "a.cc",
            "// No line breaks REGISTER_KERNEL_BUILDER(Name(\"Op\").Device(DEVICE_CPU), K);",
        )
        .file("a.json", "old");
    assert_has(
        &folder.sh("scan a.cc -o a.json").refusal(),
        "without its line breaks",
    );
    assert_has(
        &folder.sh("scan missing -o a.json").refusal(),
        "cannot read `missing`",
    );
    assert_has(
        &folder
            .sh("scan a.cc -o a.json --cc no-such-compiler")
            .refusal(),
        "needs GCC or Clang",
    );
    assert_eq!(folder.read("a.json"), "old");
}

#[test]
fn a_macro_without_its_header_leaves_its_files_ops_incomplete() {
    let code = "REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), K);\nTF_CALL_int32(ONE);";
    assert_eq!(
        scanned(code, "--complete").status("a.json", "Op CPU T=int32"),
        "unknown"
    );
}
