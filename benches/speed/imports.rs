//! `import`, on made-up results of two sizes, and against llama.cpp's own script.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::corpus::{BINARY, Corpus};
use crate::timing::{Job, in_turn, print_ratio, print_ratio_header};

const BACKENDS: usize = 14;
const OPS: usize = 120;
const DTYPES: [&str; 7] = ["f32", "f16", "bf16", "q4_0", "q8_0", "q4_K", "iq2_xs"];
/// For each backend, about as many as llama.cpp has.
const RESULTS: usize = 20_000;
const OPS_IN_SHEET: usize = 1_000;

/// The table of ratios.
pub fn imports(corpus: &Corpus) {
    print_ratio_header();
    let root = corpus.root();
    for times in [1, 10] {
        write_results(&root.join(format!("results-{times}")), RESULTS * times);
        fs::write(
            root.join(format!("sheet-{times}.csv")),
            sheet(OPS_IN_SHEET * times),
        )
        .unwrap();
    }
    for (what, large, small) in [
        (
            "`import llama.cpp`, 2.8 million rows",
            "llama.cpp results-10",
            "llama.cpp results-1",
        ),
        (
            "`import table`, 10,000 ops on 14 devices",
            "table sheet-10.csv",
            "table sheet-1.csv",
        ),
    ] {
        let jobs = [large, small].map(|input| {
            corpus.job(&format!(
                "import {input} -o imported.json --framework A --version 1"
            ))
        });
        print_ratio(
            what,
            "A tenth of that",
            in_turn(5, jobs.each_ref(), Job::run),
        );
    }
    match std::env::var("KERNEL_SUPPORT_LLAMA_CPP") {
        Ok(checkout) => against_their_script(&checkout, root),
        Err(_) => println!("Left out: KERNEL_SUPPORT_LLAMA_CPP is not set."),
    }
}

fn against_their_script(checkout: &str, root: &Path) {
    let results = format!("{checkout}/docs/ops");
    let arguments = [
        "import",
        "llama.cpp",
        &results,
        "-o",
        "imported.json",
        "--version",
        "1",
    ];
    let ours = Job::new(BINARY, arguments, root);
    let script = format!("{checkout}/scripts/create_ops_docs.py");
    let table = root.join("theirs.md");
    let theirs = Job::new(
        crate::python(),
        [&script, table.to_str().unwrap()],
        Path::new(checkout),
    );
    let samples = in_turn(15, [&ours, &theirs], Job::run);
    print_ratio("`import llama.cpp`", "Their `create_ops_docs.py`", samples);
}

fn write_results(folder: &Path, count: usize) {
    fs::create_dir(folder).unwrap();
    for backend in 0..BACKENDS {
        let mut text = String::from(
            "backend_name,op_name,op_params,test_mode,supported,error_message,backend_reg_name\n",
        );
        for case in 0..count {
            let op = case * OPS / count;
            let (first, second) = (DTYPES[case % 7], DTYPES[case / 7 % 2]);
            let is_supported = (op + backend + case % 7) % 3 < 2 && case % 401 < 400;
            let verdict = if is_supported {
                r#""1","yes""#
            } else {
                r#""0","no""#
            };
            let shapes =
                "n=16,k=256,bs=[3,2],nr=[1,1],per=[0,1,2,3],k_v=0,o=1,stride=[1,1],pad=[0,0]";
            let params = format!("type_a={first},type_b={second},m={case},{shapes}");
            let backend = format!("B{backend}");
            writeln!(
                text,
                r#""{backend}0","OP_{op}","{params}","support",{verdict},"{backend}""#
            )
            .unwrap();
        }
        fs::write(folder.join(format!("{backend}.csv")), text).unwrap();
    }
}

fn sheet(ops: usize) -> String {
    let cells = ["✅", "no", "", "partial: 2-D only", "f16/f32", "int8"];
    let mut text: String = (0..BACKENDS)
        .map(|device| format!(",Device{device}"))
        .collect();
    for op in 0..ops {
        write!(text, "\nOp{op}").unwrap();
        text.extend(
            (0..BACKENDS).flat_map(|device| [",", cells[(op * 5 + device) % (3 + op % 4)]]),
        );
    }
    text
}
