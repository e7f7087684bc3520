//! `export pytorch` against PyTorch itself.
//!
//! `KERNEL_SUPPORT_TORCH_PYTHON` is a Python with the manual's newest torch and torchvision, and
//! `KERNEL_SUPPORT_OLD_TORCH_PYTHON` one with a CPU build of its oldest torch.

use std::sync::LazyLock;

use serde_json::Value;

use crate::harness::*;
use crate::oracles::*;

static NEW: LazyLock<String> = LazyLock::new(|| python("KERNEL_SUPPORT_TORCH_PYTHON"));
static OLD: LazyLock<String> = LazyLock::new(|| python("KERNEL_SUPPORT_OLD_TORCH_PYTHON"));

fn assert_direct_calls_agree(folder: &Folder, python: &str) {
    let answers = answered(folder, &oracle(python, "torch_runs.py", &[], ""));
    assert_all(&answers, |each| match each.status.as_str() {
        "yes" => each.truth["runs"] == true,
        "no" => each.truth["runs"] == false,
        _ => true,
    });
    let is_plain = |each: &&Answered| ["yes", "no"].contains(&each.status.as_str());
    let (plain, all) = (answers.iter().filter(is_plain).count(), answers.len());
    println!("{plain} of {all} cells are a plain yes or no");
    assert!(all > 4000 && plain * 100 >= all * 95);

    // In the other dtypes, a backward pass often works for some shapes alone.
    let mut usual = answers;
    usual.retain(|each| each.truth["attrs"]["dtype"] == "float32" && each.status == "yes");
    usual.retain(|each| each.truth["backward"].is_boolean());
    assert!(usual.len() > 150);
    assert_all(&usual, |each| {
        let works = each.truth["backward"] == true;
        let says = |words| each.notes.contains(words);
        if works {
            !says("The backward pass fails.")
        } else {
            says("The backward pass fails")
        }
    });
}

#[test]
#[ignore = "needs PyTorch"]
fn pytorchs_export_repeats_and_direct_calls_never_contradict_it() {
    let fresh = export("pytorch", &NEW, &[]);
    let text = fresh.read("a.json");
    assert!(text.len() < 2_000_000);
    let committed = std::fs::read_to_string(data("pytorch-2.16.0.json")).unwrap();
    if parsed(&text)["source"] == parsed(&committed)["source"] {
        assert!(text == committed, "run scripts/regenerate-data");
    } else {
        // This is another kind of processor.
        assert!(text == export("pytorch", &NEW, &[]).read("a.json"));
    }
    assert_direct_calls_agree(&fresh, &NEW);
}

#[test]
#[ignore = "needs PyTorch"]
fn an_old_build_without_cuda_declares_what_the_one_with_it_does() {
    let fresh = export("pytorch", &OLD, &[]);
    assert_direct_calls_agree(&fresh, &OLD);
    let rows = |artifact: &str| -> Vec<Value> {
        let show = [
            "show",
            "*",
            "devices=CUDA,MPS,XPU",
            "--format",
            "json",
            "--artifact",
            artifact,
        ];
        let tables = fresh.run(&show).json();
        tables.iter().map(|table| table["rows"].clone()).collect()
    };
    let declared = rows("a.json");
    assert!(declared.len() >= 600);
    assert!(declared == rows(&data("pytorch-2.10.0.json")));
}

/// Exports with a module of `tests/oracles` imported.
fn export_with(folder: &Folder, python: &str, variable: &str, flags: &str) -> Output {
    let command = folder.command(&["export", "pytorch", "--python", python, "-o", "a.json"]);
    let command = command.env("PYTHONPATH", repository().join("tests/oracles"));
    finish(command.env(variable, "1").args(flags.split(' ')))
}

#[test]
#[ignore = "needs PyTorch"]
fn a_back_ends_fall_back_is_not_a_plain_yes_and_its_lack_of_a_kernel_is_a_no() {
    let flags =
        "--import toy_npu --device npu --only torch.{add,abs,mm,sin} --only aten::{add,sin}.*";
    for (python, variable, without_kernel) in [
        (
            &*NEW,
            "TOY_FALLBACK",
            "host\nIt falls back to the CPU for aten::sin.out.",
        ),
        (
            &*OLD,
            "TOY_FALLBACK",
            "host\nIt falls back to the CPU for aten::sin.out.",
        ),
        (&*NEW, "NO_FALLBACK", "no\naten::sin.out has no kernel."),
    ] {
        let folder = Folder::empty();
        export_with(&folder, python, variable, flags).ok();
        for (question, expected) in [
            ("add NPU dtype=float32", "yes"),
            ("add NPU dtype=float16", "conditional"),
            ("add NPU dtype=int32", "no"),
            ("add CPU dtype=int32", "yes"),
            // A composite, whose `out=` op has the kernel.
            ("abs NPU dtype=float32", "yes"),
            ("abs NPU dtype=float64", "no"),
            ("mm NPU dtype=float32", "yes"),
            ("mm NPU dtype=int32", "host"),
            ("aten::add.Tensor NPU", "generic"),
            ("aten::sin.out NPU", "no"),
        ] {
            assert_eq!(folder.status("a.json", question), expected, "{question}");
        }
        let sin = folder.sh("query sin --device npu dtype=float32 --artifact a.json");
        assert_has(&sin.stdout, without_kernel);
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn a_fault_of_the_machine_is_not_a_no_and_does_not_outlast_its_dtype() {
    let folder = Folder::empty();
    let flags = "--import toy_npu --device npu --only torch.{add,mm}";
    export_with(&folder, &NEW, "TOY_FAULTS", flags).ok();
    for (question, expected) in [
        ("add NPU dtype=float16", "unknown"),
        ("add NPU dtype=int16", "unknown"),
        ("mm NPU dtype=int64", "yes"),
    ] {
        assert_eq!(folder.status("a.json", question), expected, "{question}");
    }
}

#[test]
#[ignore = "needs PyTorch and torchvision"]
fn a_librarys_ops_are_listed_without_those_of_pytorch_that_it_draws_in() {
    let folder = Folder::empty();
    export_with(
        &folder,
        &NEW,
        "UNUSED",
        "--import toy_library --only-loaded",
    )
    .ok();
    assert_eq!(folder.op_names("a.json"), ["anywhere", "on_cpu"]);
    for (question, expected) in [
        ("toy::on_cpu CPU", "generic"),
        ("toy::on_cpu CUDA", "no"),
        ("toy::on_cpu MPS", "unknown"),
        ("toy::anywhere CUDA", "indirect"),
    ] {
        assert_eq!(folder.status("a.json", question), expected, "{question}");
    }

    let vision = export(
        "pytorch",
        &NEW,
        &["--import", "torchvision", "--only-loaded"],
    );
    let tables = vision.sh("show * --format json --artifact a.json").json();
    assert!(tables.len() > 10);
    assert_all(&tables, |table| {
        let op = table["op"].as_str().unwrap();
        op.starts_with("torchvision::") || op.starts_with("image::")
    });
    assert_eq!(vision.status("a.json", "torchvision::nms CUDA"), "generic");

    let said = export_with(&folder, &NEW, "UNUSED", "--import json --only-loaded").refusal();
    assert_has(&said, "importing `json` defines no op");
    let said = export_with(&folder, &NEW, "UNUSED", "--import torch_nup").refusal();
    assert_has(&said, "No module named 'torch_nup'");
}

#[test]
#[ignore = "needs PyTorch"]
fn a_missing_package_is_one_message_with_the_pip_line() {
    for module in ["expecttest", "yaml"] {
        let hide = format!("import sys\nsys.modules['{module}'] = None");
        let folder = Folder::empty().file("sitecustomize.py", hide);
        let command = folder.command(&["export", "pytorch", "--python", &NEW, "-o", "a"]);
        let said = finish(command.env("PYTHONPATH", folder.root())).refusal();
        assert_eq!(said.matches("error").count(), 1, "{said}");
        assert_has(&said, &format!("cannot import `{module}`"));
        assert_has(&said, "-m pip install torch numpy expecttest pyyaml");
    }
}
