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
    let code = "REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), K);\n\
        #if GOOGLE_CUDA\nREGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, Eigen::half), K);\n#endif";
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
    let header = "constexpr char kName[] =\n \"Op\";\nusing Real = float;\n\
        #define EACH(m) m(Real) m(EnumToDataType<DT_INT32>::Type)\n";
    let code = "#include \"lib/names.h\"\n\
        #define ONE(T) REGISTER_KERNEL_BUILDER(Name(ns::kName).Device(DEVICE_CPU)\
        .TypeConstraint<T>(\"T\"), K);\nEACH(ONE)\n";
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
    let code = "REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), K);\n\
        REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, MyHalf), K);\n\
        TF_CALL_FLOAT_TYPES(ONE);\n\
        REGISTER_XLA_OP(Name(\"Op\"), K);\nREGISTER_XLA_OP(Name(\"Other\"), K);";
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
    let code = "REGISTER_KERNEL_BUILDER(Name(\"CopyHost\").Device(DEVICE_SYCL)\
        .HostMemory(\"input\").HostMemory(\"output\"), K);";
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
fn a_macro_without_its_header_leaves_ops_incomplete() {
    let code = "REGISTER_KERNEL_BUILDER(KERNEL(DEVICE_CPU, float), K);\nTF_CALL_int32(ONE);";
    assert_eq!(
        scanned(code, "--complete").status("a.json", "Op CPU T=int32"),
        "unknown"
    );
}

/// Defines `CPU(T)` and `GPU(T)`, which register a kernel of `Op`.
const SHORTHAND: &str = r#"
#define ON(d, T) REGISTER_KERNEL_BUILDER(Name("Op").Device(d).TypeConstraint<T>("T"), K);
#define CPU(T) ON(DEVICE_CPU, T)
#define GPU(T) ON(DEVICE_GPU, T)
"#;

/// `Op` and `Other` with float32 kernels on the CPU and the GPU, and `code` in `b.cc`.
fn library(code: &str) -> Folder {
    let base = r#"#include "shorthand.h"
        REGISTER_OP("Op").Input("x: T").Attr("T: {half, float, int32}");
        REGISTER_OP("Other").Input("x: T").Attr("T: {half, float, int32}");
        REGISTER_KERNEL_BUILDER(Name("Other").Device("CPU").TypeConstraint<float>("T"), K);
        CPU(float) GPU(float)"#;
    Folder::empty()
        .file("shorthand.h", SHORTHAND)
        .file("a.cc", base)
        .file("b.cc", format!("#include \"shorthand.h\"\n{code}\n"))
}

/// Scans with `--complete`, and returns what was said on standard error.
#[track_caller]
fn scan_all(folder: &Folder) -> String {
    let output = folder.sh("scan . --complete -o a.json");
    assert_eq!(output.code, 0, "{}", output.stderr);
    output.stderr
}

/// The int32 statuses of `Op` on the CPU, `Op` on the GPU, and `Other` on the CPU.
fn int32_statuses(folder: &Folder) -> String {
    let questions = ["Op CPU T=int32", "Op GPU T=int32", "Other CPU T=int32"];
    questions
        .map(|question| folder.status("a.json", question))
        .join(" ")
}

/// Asserts that the scan finds an int32 kernel for `Op` on the CPU alone, with no warning.
#[track_caller]
fn assert_cpu_only(folder: Folder) {
    let said = scan_all(&folder);
    let code = folder.read("b.cc");
    assert!(!said.contains("warning"), "{code}\n{said}");
    assert_eq!(int32_statuses(&folder), "yes no no", "{code}");
}

/// Asserts the [`int32_statuses`], and a warning at `line`.
#[track_caller]
fn assert_warns(folder: Folder, line: &str, statuses: &str) {
    assert_has(&scan_all(&folder), &format!("--> {line}\n"));
    assert_eq!(int32_statuses(&folder), statuses, "{}", folder.read("b.cc"));
}

#[test]
fn has_include_answers_as_it_does_for_the_compiler() {
    let conditions = [
        "#if !__has_include(<absent.h>)",
        "#if __has_include(<stdio.h>)",
        "#if __has_include(\"beside.h\")",
        "#define HEADER <absent.h>\n#if !__has_include(HEADER)",
        "#define HAS(name) __has_include(name)\n#if HAS(<stdio.h>) && !HAS(<absent.h>)",
        "#include \"config.h\"\n#if HAVE_STDIO && !HAVE_ABSENT",
    ];
    let config = "#if __has_include(<absent.h>)\n#define HAVE_ABSENT 1\n#endif\n\
        #if __has_include(<stdio.h>)\n#define HAVE_STDIO 1\n#endif";
    for condition in conditions {
        let code = format!("{condition}\nCPU(int)\n#else\n#include <absent.h>\nGPU(int)\n#endif");
        let other = "#include <absent.h>\n#include \"shorthand.h\"\nCPU(Eigen::half)";
        let folder = library(&code).file("config.h", config).file("beside.h", "");
        assert_cpu_only(folder.file("c.cc", other));
    }
}

#[test]
fn the_systems_macros_decide_an_if() {
    let choice = "\nCPU(int)\n#else\nGPU(int)\n#endif";
    assert_cpu_only(library(&format!(
        "#include <limits.h>\n#if INT_MAX > 40000{choice}"
    )));
    assert_cpu_only(library(&format!("#include <stdio.h>\n#ifdef EOF{choice}")));
    let types = "#include <limits.h>\n#if CHAR_BIT == 8\n#define EACH(m) m(int)\n#else\n\
        #define EACH(m)\n#endif";
    assert_cpu_only(library("#include \"types.h\"\nEACH(CPU)").file("types.h", types));
}

#[test]
fn registrations_are_found_through_any_headers() {
    for name in [
        "k.h",
        "k.hpp",
        "k.cuh",
        "k.inc",
        "k",
        "xla/k.h",
        "third_party/k.h",
    ] {
        let outer = format!("#pragma once\n#include \"{name}\"");
        let folder = library("#include \"sub/outer.h\"\n#include \"sub/../sub/outer.h\"");
        assert_cpu_only(folder.file("sub/outer.h", outer).file(name, "CPU(int)"));
    }
    assert_cpu_only(library("#define FILE \"k.h\"\n#include FILE").file("k.h", "CPU(int)"));
    let list = library("#define x(T) CPU(T)\n#include \"xla/list.h\"");
    assert_cpu_only(list.file("xla/list.h", "x(int)"));
}

#[test]
fn macros_of_any_spelling_lead_to_registrations() {
    let header = "#define add(T) CPU(T)\n#define AddCpu(T) add(T)\n#define all_kernels add(int)\n\
        #define ADD_ON(d) Add##d(int)\n/* */ # /* */ define \\\n spaced add(int)";
    for code in [
        "add(int)",
        "  AddCpu(int);",
        "all_kernels",
        " ADD_ON(Cpu)",
        "spaced",
    ] {
        assert_cpu_only(library(&format!("#include \"m.h\"\n{code}")).file("m.h", header));
    }
}

#[test]
fn comments_strings_and_dead_branches_register_nothing() {
    let code = r##"CPU(int)
        // GPU(int) \
        GPU(int)
        /* GPU(int) */
        const char* a = "GPU(int) TF_NewKernelBuilder(a, b)";
        const char* b = u8R"x(
#include "absent.inc"
# 1 "other.cc"
        kernel_support_kernel(Name("Op").Device("GPU"), K) )x";
        #if 0
        #include "absent.inc"
        GPU(int)
        #endif"##;
    assert_cpu_only(library(code));
}

#[test]
fn a_librarys_directives_are_told_from_its_code() {
    let header = "char* s = \"/*\"; int n = 1'000;\n#define A /* one\ntwo */ 1\n\
        /* no\n#define B 1\n*/\nauto r = R\"(\n#define B 1\n)\"; // /*\n  # define C \\\n 1\n";
    let code = "#include \"xla/h.h\"\n#if A && C && !B\nCPU(int)\n#endif";
    assert_cpu_only(library(code).file("xla/h.h", header));
}

#[test]
fn a_registration_in_a_function_or_template_is_unknown() {
    for code in [
        "void NeverCalled() { CPU(int) }",
        "template <typename T = int> void Add() { CPU(T) }",
        "namespace a { struct S { S() { if (false) { CPU(int) } } }; }",
    ] {
        assert_warns(library(code), "b.cc:2", "unknown no no");
    }
    assert_cpu_only(library(
        "void f() {} namespace a::b { namespace { extern \"C\" { CPU(int) }}}",
    ));
}

#[test]
fn a_run_time_registration_leaves_unknown_all_that_it_may_be() {
    let cases = [
        (
            r#"TF_NewKernelBuilder("Op", "CPU", 0, 0, 0);"#,
            "unknown no no",
        ),
        (
            r#"TF_NewAsyncKernelBuilder(kOp, DEVICE_GPU, 0, 0, 0);"#,
            "no unknown no",
        ),
        (
            r#"TF_NewKernelBuilder(kOp, device, 0, 0, 0);"#,
            "unknown unknown no",
        ),
        (
            r#"TF_NewKernelBuilder(kOp, "DEFAULT", 0, 0, 0);"#,
            "unknown unknown no",
        ),
        (
            r#"TF_NewKernelBuilder(name, "CPU", 0, 0, 0);"#,
            "unknown no unknown",
        ),
        (
            r#"OpKernelRegistrar r(Name(kOp).Device("GPU").Build(), "K", f);"#,
            "no unknown no",
        ),
    ];
    for (call, statuses) in cases {
        let constants = r#"const char kOp[] = "Op"; const char name[] = "Op";"#;
        let code =
            format!("{constants}\nvoid f(const char* name, const char* device) {{ {call} }}");
        assert_warns(library(&code), "b.cc:3", statuses);
    }
    let declaration = "CPU(int)\nB* TF_NewKernelBuilder(\n const char* op, const char* device);";
    assert_cpu_only(library(declaration));
}

#[test]
fn a_device_that_only_the_c_api_names_gets_a_column() {
    let call = r#"void f() { TF_NewKernelBuilder("Op", "NPU", 0, 0, 0); }"#;
    let folder = library("").file("plugin.c", call);
    scan_all(&folder);
    assert_eq!(folder.status("a.json", "Op NPU T=int32"), "unknown");
    assert_eq!(folder.status("a.json", "Other NPU T=int32"), "no");
}

#[test]
fn a_labelled_kernel_does_not_make_an_unknown_one_a_no() {
    let code = r#"REGISTER_KERNEL_BUILDER(Name("Op").Device("CPU").Label("x"), K); CPU(Mystery)"#;
    assert_warns(library(code), "b.cc:2", "unknown no no");
}

#[test]
fn an_xla_registration_leaves_only_xlas_devices_unknown() {
    let folder = library("REGISTER_XLA_OP(Name(\"Op\"), K);\nON(\"XLA_CPU_JIT\", float)");
    assert_has(&scan_all(&folder), "--> b.cc:2");
    assert_eq!(int32_statuses(&folder), "no no no");
    assert_eq!(folder.status("a.json", "Op XLA_CPU_JIT T=int32"), "unknown");
    assert_eq!(folder.status("a.json", "Other XLA_CPU_JIT T=int32"), "no");
}

#[test]
fn what_may_register_any_op_leaves_every_op_unknown() {
    for code in [
        "#include \"generated/kernels.h\"",
        "#include <generated/kernels.inc>",
        "#define HEADER \"not there.h\"\n#include HEADER",
        "#include <acme/register.h>\nAddKernels(int);",
        "REGISTER_EVERYTHING;",
        "REGISTER_KERNEL_BUILDER(Name(Unknown()).Device(device), K);",
        "#if BROKEN(1)\nCPU(int)\n#endif",
    ] {
        let line = if code.ends_with("#endif") {
            2
        } else {
            1 + code.lines().count()
        };
        assert_warns(
            library(code),
            &format!("b.cc:{line}"),
            "unknown unknown unknown",
        );
    }
    let harmless = "#include \"absl/strings/str_cat.h\"\n#include \"math.h\"\n#include <zzz.h>";
    assert_cpu_only(library(&format!("{harmless}\nCPU(int)")));
}

#[test]
fn neither_branch_counts_where_a_missing_header_may_have_the_version() {
    let choice = "#if ACME_VERSION >= 8\nGPU(int)\n#else\nCPU(int)\n#endif";
    let code = format!("#include <acme.h>\n{choice}");
    assert_warns(library(&code), "b.cc:3", "unknown unknown unknown");
    assert_cpu_only(library(&code).file("acme.h", "#define ACME_VERSION 7"));
    assert_cpu_only(library(choice));
    let unreached = format!("#include <acme.h>\nCPU(int)\n#if USE_ACME\n{choice}\n#endif");
    assert_cpu_only(library(&unreached));
    let skipped = code.replace("#if ", "#if USE_ACME && ");
    assert_cpu_only(library(&skipped));
    let guarded = code.replace("#if ", "#if defined(ACME_VERSION) && ");
    assert_warns(library(&guarded), "b.cc:3", "unknown unknown unknown");
    let flag = code
        .replace("<acme.h>", "<tensorflow/a.h>")
        .replace("_VERSION", "_LEVEL");
    assert_cpu_only(library(&flag));
}

#[test]
fn a_name_may_be_any_constant_expression_of_strings() {
    let constants = r#"constexpr char kO[] = "O"; const std::string kOp("Op");
        struct A { static constexpr auto kName = "Op"; };
        struct B { static constexpr auto kName = "Other"; };
        inline const char* OpName() { return "Op"; }"#;
    for name in [
        r#"(("O" "p"))"#,
        r#"R"x(Op)x""#,
        r#"(const char*)"Op""#,
        r#"static_cast<const char*>("Op")"#,
        r#"(std::string(kO) + "p").c_str()"#,
        r#"absl::StrCat(kO, "p").c_str()"#,
        "kOp.c_str()",
        "A::kName",
        "OpName()",
    ] {
        let builder = format!("Name({name}).Device((DEVICE_CPU)).Priority((0x1))");
        assert_cpu_only(library(&format!(
            "{constants}\nREGISTER_KERNEL_BUILDER({builder}, K);"
        )));
    }
}

#[test]
fn a_name_means_what_it_does_where_it_is_used() {
    let header = "using Index = int; namespace lib { using Count = int; }";
    for code in [
        "void f() { using Index = Eigen::half; }\nCPU(Index)",
        "template <class Index = Eigen::half> struct S;\nCPU(Index)",
        "using Count = Eigen::half;\nCPU(lib::Count)",
        "using Count = Eigen::half;\nnamespace n { using lib::Count; CPU(Count) }",
        "using namespace lib;\nCPU(Count)",
    ] {
        assert_cpu_only(library(&format!("#include \"xla/h.h\"\n{code}")).file("xla/h.h", header));
    }
    let variable = "const char* device = \"GPU\"; void f() { device = \"CPU\"; }\nON(device, int)";
    assert_warns(library(variable), "b.cc:3", "unknown unknown no");
}

/// An op that is deprecated from `version` on, with a kernel.
fn deprecated(version: u32) -> Folder {
    library(&format!(
        "REGISTER_OP(\"Old\").Deprecated({version}, \"why\");\n\
         REGISTER_KERNEL_BUILDER(Name(\"Old\").Device(DEVICE_CPU), K);"
    ))
}

#[test]
fn an_op_is_removed_once_the_graph_def_version_is_reached() {
    let header =
        "#define TF_GRAPH_DEF_VERSION_MIN_CONSUMER 0\n#define TF_GRAPH_DEF_VERSION 50 // x";
    for (version, status) in [(49, "refused"), (50, "refused"), (51, "yes")] {
        let folder = deprecated(version).file("tensorflow/core/public/version.h", header);
        scan_all(&folder);
        assert_eq!(folder.status("a.json", "Old CPU"), status, "{version}");
    }
}

#[test]
fn without_the_graph_def_version_only_a_clear_case_is_decided() {
    for (version, status) in [(26, "refused"), (2000, "unknown"), (50_000, "yes")] {
        let folder = deprecated(version);
        assert_eq!(
            scan_all(&folder).contains("--> b.cc:2"),
            status == "unknown"
        );
        assert_eq!(folder.status("a.json", "Old CPU"), status, "{version}");
    }
}

#[test]
fn attributes_from_helper_functions_are_listed_with_their_defaults() {
    let code = r#"std::string Mode() { return "mode: {'a', 'b'} = 'b'"; }
        REGISTER_OP("Pool").Attr(GetConvnetDataFormatAttrString()).Attr(Mode())
            .Attr(::tensorflow::GetPaddingAttrString()).Attr("size: int >= 1 = 2");"#;
    let folder = library(code);
    scan_all(&folder);
    assert_has(
        &folder.read("a.json"),
        r#""attrs":{"data_format":"NHWC","mode":"b","padding":null,"size":2}"#,
    );
}
