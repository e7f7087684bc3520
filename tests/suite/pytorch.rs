//! What the manual's PyTorch artifacts answer, and how the gate treats samples and declarations.

use serde_json::{Value, json};

use crate::harness::*;

const NEW: &str = "pytorch-2.16.0.json";
const OLD: &str = "pytorch-2.10.0.json";

fn status(question: &str) -> String {
    Folder::empty().status(&data(NEW), question)
}

fn show(arguments: &str) -> String {
    let line = format!("show {arguments} --format markdown");
    Folder::empty().sh(&line).ok()
}

#[test]
fn public_reports_get_their_answers() {
    for (question, expected) in [
        ("conv2d CPU dtype=float16", "yes"),
        ("avg_pool3d CPU dtype=bfloat16", "no"),
        ("add CPU dtype=uint16", "no"),
        ("matmul CUDA dtype=int64", "no"),
        // The export had no GPU, and PyTorch declares this only for one that it sees.
        ("matmul CUDA dtype=bfloat16", "yes"),
        ("add MPS dtype=float64", "no"),
        ("add XPU dtype=float32", "unknown"),
        ("add CUDA dtype=uint16", "unknown"),
        ("softmax CPU dtype=int64", "no"),
        // PyTorch's tests keep the spectral norm from this dtype.
        ("linalg.matrix_norm CPU dtype=float16", "conditional"),
        // With `max_norm`.
        ("embedding CPU dtype=int64", "conditional"),
        ("torch.rand CPU dtype=float32", "unknown"),
    ] {
        assert_eq!(status(question), expected, "{question}");
    }
}

#[test]
fn the_names_that_people_type_find_the_function() {
    for (typed, op) in [
        ("F.conv2d", "torch.nn.functional.conv2d"),
        ("conv2d", "torch.nn.functional.conv2d"),
        ("torch.conv2d", "torch.nn.functional.conv2d"),
        ("nn.functional.conv2d", "torch.nn.functional.conv2d"),
        ("torch.relu", "torch.nn.functional.relu"),
        ("Tensor.add", "torch.add"),
        ("torch.Tensor.add", "torch.add"),
        ("torch.absolute", "torch.abs"),
        ("F.softmax", "torch.softmax"),
        ("norm", "torch.norm"),
        ("eigh", "torch.linalg.eigh"),
        ("maximum", "torch.maximum"),
        ("Tensor.unfold", "torch.Tensor.unfold"),
        ("Tensor.maximum", "torch.maximum"),
        ("torch.ops.aten.add.Tensor", "aten::add.Tensor"),
        ("aten.mm.default", "aten::mm"),
        ("linalg_eig", "aten::linalg_eig"),
    ] {
        let table = Folder::empty().sh(&format!("show {typed} --format json"));
        assert_eq!(table.json()[0]["op"], op, "{typed}");
    }
}

#[test]
fn dtypes_go_by_their_names_in_code_and_in_errors() {
    for (typed, dtype) in [
        ("torch.float16", "float16"),
        ("Half", "float16"),
        ("c10::BFloat16", "bfloat16"),
        ("Long", "int64"),
        ("torch.long", "int64"),
        ("Int", "int32"),
        ("Char", "int8"),
        ("Byte", "uint8"),
        ("ComplexDouble", "complex128"),
        ("torch.chalf", "complex32"),
        ("Float8_e4m3fn", "float8_e4m3fn"),
    ] {
        let table = Folder::empty().sh(&format!("show torch.add dtypes={typed} --format json"));
        let types = &table.json()[0]["rows"][0]["types"];
        assert_eq!(types["dtype"], json!([dtype]), "{typed}");
    }
}

#[test]
fn a_dtype_called_byte_or_long_in_an_artifact_stays_its_own() {
    let mut acme = artifact(
        "1",
        json!([{ "name": "A", "params": [{ "name": "T" }],
        "kernels": [{ "device": "CPU", "types": { "T": ["byte", "long"] } }] }]),
    );
    acme["dtypes"] = json!(["byte", "long", "uint8", "int64"]);
    let folder = Folder::empty().file("a.json", acme);
    for (typed, expected) in [
        ("Byte", "yes"),
        ("Long", "yes"),
        ("uint8", "no"),
        ("int64", "no"),
    ] {
        assert_eq!(
            folder.status("a.json", &format!("A CPU T={typed}")),
            expected
        );
    }
}

#[test]
fn each_column_says_what_it_rests_on() {
    let table = show("torch.matmul");
    assert_has(
        &table,
        "| CPU (run) | CUDA (declared) | MPS (declared by default) | XPU (not declared) |",
    );
    assert_has(&table, "It assumes compute capability 9.0 for CUDA");
    assert_has(&show("torch.add"), "CUDA (declared by default)");
    assert_has(
        &show("torch.linalg.norm devices=CUDA"),
        "where some calls fail",
    );
    assert_eq!(status("div CUDA dtype=complex64"), "conditional");
    // In 2.10, no test holds MPS to leaving out what the CPU does.
    let old = Folder::empty().status(&data(OLD), "avg_pool3d MPS dtype=float16");
    assert_eq!(old, "unknown");
    assert_has(&show("torch.linalg.*"), "run) | CUDA (");
    assert_has(
        &show("torch.linalg.*"),
        "Declared: listed in PyTorch’s tests",
    );

    let folder = Folder::empty();
    let said = folder.sh("query matmul --device CUDA dtype=int64").stderr;
    assert_has(&said, "declares, and was not run");
    let questions = r#"{"op": "matmul", "device": "CPU", "attrs": {"dtype": "half"}}
        {"op": "matmul", "device": "CUDA", "attrs": {"dtype": "half"}}"#;
    assert_eq!(
        folder.batch(&data(NEW), questions),
        [
            json!({ "status": "yes", "probed": true }),
            json!({ "status": "yes" })
        ]
    );
}

#[test]
fn footnotes_say_which_calls_and_which_backward_passes_fail() {
    let div = show("torch.div devices=CPU dtypes=complex64");
    assert_has(&div, "△ Conditional");
    assert_has(&div, "The samples with rounding_mode=");
    assert_has(
        &show("torch.floor_divide devices=CPU"),
        "The backward pass fails.",
    );
    assert!(!show("torch.argmax devices=CPU").contains("backward"));
}

#[test]
fn the_name_in_an_error_leads_to_devices_and_functions() {
    assert_eq!(status("aten::linalg_eig CUDA"), "generic");
    assert_eq!(status("aten::matmul MPS"), "indirect");
    // It looks like a composite, but its `out=` op has no kernel there.
    assert_eq!(status("aten::special_ndtri MPS"), "no");
    let old = |question| Folder::empty().status(&data(OLD), question);
    assert_eq!(old("aten::linalg_eig MPS"), "no");
    assert_eq!(old("aten::add.Tensor XPU"), "unknown");
    for id in ["aten::add.Tensor", "aten::add.out"] {
        assert_has(&show(id), "Used by `torch.add`, ");
    }
    assert_has(
        &show("aten::avg_pool3d_backward.grad_input"),
        "functional.avg_pool3d`",
    );

    let chapter =
        "<<#kernel-support aten::linalg_eig>>\n\n<<#kernel-support torch.linalg.* view=pages>>";
    let book = Folder::book(chapter).config(&format!("artifacts = [{:?}]", data(NEW)));
    assert_has(
        &book.build(Series::V05).main("a.html"),
        "Used by <a href=\"a/torch-linalg-eig.html\">",
    );
    let page = book.main("a/torch-linalg-eig.html");
    assert_has(&page, "docs/2.16/generated/torch.linalg.eig.html");
    assert_has(&page, "Category: Linear algebra.");
}

#[test]
fn a_star_is_the_public_functions_and_a_category_picks_among_them() {
    let names = |arguments: &[&str]| -> Vec<String> {
        let show = [
            &["show", "*", "framework=pytorch", "--format", "json"],
            arguments,
        ]
        .concat();
        let tables = Folder::empty().run(&show).json();
        tables
            .iter()
            .map(|table| table["op"].as_str().unwrap().to_owned())
            .collect()
    };
    let all = names(&[]);
    assert!(all.len() >= 600 && all.iter().all(|name| name.starts_with("torch.")));
    let mut linalg = all;
    linalg.retain(|name| name.starts_with("torch.linalg."));
    assert_eq!(names(&["category=linear-algebra"]), linalg);
    let said = Folder::empty()
        .sh("show torch.* category=algebra")
        .refusal();
    assert_has(&said, "`Linear algebra`");
}

#[test]
fn all_that_is_lost_between_the_two_versions_was_removed() {
    let diff = Folder::empty().run(&["diff", &data(OLD), &data(NEW), "--format", "json"]);
    let diff = diff.json().remove(0);
    let removed = diff["removed"].as_array().unwrap();
    assert!(removed.contains(&json!("torch.qr")) && removed.contains(&json!("aten::qr")));
    for change in diff["changes"].as_array().unwrap() {
        assert!(
            change["change"] != "lost" || removed.contains(&change["op"]),
            "{change}"
        );
    }
}

/// What `diff` calls the step between two CPU kernels, of ops that were tried with these samples.
fn change(old: (&Value, &[&str]), new: (&Value, &[&str])) -> String {
    let side = |version, (kernel, samples): (&Value, &[&str])| {
        let mut kernel = kernel.clone();
        kernel["device"] = json!("CPU");
        artifact(
            version,
            json!([{ "name": "A", "samples": samples, "kernels": [kernel] }]),
        )
    };
    let folder = Folder::empty()
        .file("old", side("1", old))
        .file("new", side("2", new));
    let diff = folder.sh("diff old new --format json");
    let change = diff.json()[0]["changes"][0]["change"]
        .as_str()
        .unwrap_or("none")
        .to_owned();
    assert_eq!(diff.code == 1, change == "lost");
    change
}

#[test]
fn a_failing_sample_is_a_loss_only_if_it_ran_before() {
    let runs = json!({ "probed": true });
    let b_fails = json!({ "status": "conditional", "probed": true, "failing": ["b"] });
    let (a, both): (&[&str], &[&str]) = (&["a"], &["a", "b"]);
    assert_eq!(change((&runs, a), (&b_fails, both)), "newly_known");
    assert_eq!(change((&runs, both), (&b_fails, both)), "lost");
    assert_eq!(change((&runs, &[]), (&b_fails, both)), "lost");
    let both_fail = json!({ "status": "conditional", "probed": true, "failing": ["a", "b"] });
    let mut a_runs = b_fails.clone();
    a_runs["running"] = json!(["a"]);
    assert_eq!(change((&a_runs, both), (&both_fail, both)), "lost");
    // It was tried only with another dtype.
    assert_eq!(change((&b_fails, both), (&both_fail, both)), "none");
    assert_eq!(change((&b_fails, both), (&runs, a)), "none");
    assert_eq!(change((&b_fails, both), (&runs, both)), "gained");
}

#[test]
fn a_declaration_alone_loses_nothing_but_cannot_stand_in_for_a_run() {
    let declared = |status: &str, whose: &str| json!({ "status": status, "declared": whose });
    let probed = |status: &str| json!({ "status": status, "probed": true });
    for (old, new, expected) in [
        (
            declared("yes", "inherited"),
            declared("no", "own"),
            "changed",
        ),
        (
            declared("yes", "own"),
            declared("unknown", "own"),
            "changed",
        ),
        (declared("no", "own"), declared("yes", "own"), "gained"),
        (declared("yes", "own"), probed("no"), "newly_known"),
        (probed("no"), declared("yes", "own"), "none"),
        (probed("yes"), declared("unknown", "absent"), "changed"),
        (probed("yes"), declared("unknown", "own"), "lost"),
        (probed("yes"), probed("no"), "lost"),
        (json!({}), declared("no", "own"), "lost"),
    ] {
        assert_eq!(change((&old, &[]), (&new, &[])), expected, "{old} {new}");
    }
}

#[test]
fn merge_believes_a_run_over_a_declaration_and_keeps_the_samples() {
    let side = |kernel: Value| {
        artifact(
            "1",
            json!([{ "name": "A", "category": "C", "samples": ["a", "b"], "kernels": [kernel] }]),
        )
    };
    let run = json!({ "device": "GPU", "status": "conditional", "probed": true, "failing": ["b"] });
    let folder = Folder::empty()
        .file("a", side(json!({ "device": "GPU", "declared": "own" })))
        .file("b", side(run));
    folder.sh("merge a b -o m").ok();
    folder.sh("merge b -o alone").ok();
    assert_eq!(folder.read("m"), folder.read("alone"));
    assert_has(&folder.read("m"), r#""failing":["b"]"#);
    assert_has(&folder.read("m"), r#""category":"C","samples":["a","b"]"#);
    folder.sh("merge a a -o m").ok();
    assert_has(&folder.read("m"), r#""declared":"own""#);
}
