//! Questions from public bug reports, with the answers that the frameworks give.

use serde_json::json;

use crate::harness::*;

#[test]
fn tensorflow_questions_get_the_right_answers() {
    let cases = [
        ("tensorflow#2502", "Add GPU T=int32", "host"),
        (
            "tensorflow#2502",
            "GatherV2 GPU Tparams=float32 Tindices=int32",
            "yes",
        ),
        ("tensorflow#2502", "LogUniformCandidateSampler CPU", "yes"),
        ("tensorflow#2502", "LogUniformCandidateSampler GPU", "no"),
        (
            "tensorflow#2502",
            "LogUniformCandidateSampler XLA_GPU_JIT",
            "no",
        ),
        ("tensorflow#78107", "MatrixSolve CPU T=float16", "no"),
        ("tensorflow#78107", "MatrixSolve GPU T=float16", "no"),
        (
            "tensorflow#78107",
            "MatrixSolve XLA_CPU_JIT T=float16",
            "yes",
        ),
        (
            "tensorflow#58697",
            "GatherV2 CPU Tparams=float64 Tindices=int16",
            "yes",
        ),
        (
            "tensorflow#58697",
            "GatherV2 GPU Tparams=float64 Tindices=int16",
            "no",
        ),
        (
            "tensorflow#17069",
            "Cast CPU SrcT=string DstT=float32",
            "refused",
        ),
        (
            "tensorflow#2660",
            "MaxPool CPU T=float16 data_format=NCHW",
            "refused",
        ),
        (
            "tensorflow#2660",
            "MaxPool CPU T=float16 data_format=NHWC padding=SAME",
            "yes",
        ),
        ("tensorflow#2660", "MaxPool CPU T=float16", "conditional"),
        (
            "tensorflow#46623",
            "Conv2D CPU T=float64 data_format=NCHW",
            "refused",
        ),
        ("tensorflow#62070", "tf.truncatemod CPU T=float16", "no"),
        (
            "it does not compile",
            "Round XLA_CPU_JIT T=int32",
            "refused",
        ),
        (
            "it crashes",
            "TensorScatterSub XLA_CPU_JIT T=bool Tindices=int32",
            "refused",
        ),
        (
            "only a graph runs it",
            "AccumulateNV2 CPU T=float32",
            "indirect",
        ),
        (
            "a stub",
            "QuantizedConv2DAndRelu CPU Tinput=quint8 Tfilter=qint8",
            "conditional",
        ),
        ("tensorflow#34071", "Const GPU dtype=int32", "yes"),
        ("tensorflow#72365", "Range CPU Tidx=float16", "yes"),
        (
            "all its tensors are on the host",
            "Qr GPU T=float32",
            "host",
        ),
        ("only its class shows it", "ZerosLike GPU T=int32", "host"),
        ("only its axes are on the host", "Sum GPU T=float32", "yes"),
        ("it has no tensors", "NoOp GPU", "yes"),
        (
            "a call keeps int32 on the host",
            "While GPU T=int32",
            "host",
        ),
        (
            "the op was removed",
            "BatchCholesky CPU T=float32",
            "refused",
        ),
        ("the definition forbids it", "Acos CPU T=int32", "invalid"),
        ("a faulty registration", "TopK CPU T=float32", "no"),
        (
            "it depends on an attribute",
            "DepthToSpace CPU T=float32",
            "conditional",
        ),
        (
            "the attribute fits",
            "DepthToSpace CPU T=float32 data_format=NHWC",
            "yes",
        ),
        (
            "the attribute does not",
            "DepthToSpace CPU T=float32 data_format=NCHW",
            "no",
        ),
        ("a probe saw it", "Tile CPU T=uint16", "refused"),
    ];
    for (source, question, status) in cases {
        assert_eq!(
            Folder::empty().status(&data("tensorflow-2.22.1.json"), question),
            status,
            "{source}: {question}"
        );
    }
}

#[test]
fn a_function_names_the_ops_that_hold_it_back() {
    let ask = |name: &str, dtype: &str| {
        let question = json!({ "op": name, "device": "GPU", "attrs": { "dtype": dtype } });
        Folder::empty()
            .batch(&data("tensorflow-2.22.1.json"), &question.to_string())
            .remove(0)
    };
    assert_eq!(
        ask("tf.nn.nce_loss", "float32")["held_back_by"],
        json!(["LogUniformCandidateSampler"])
    );
    assert_eq!(
        ask("tf.nn.embedding_lookup", "float32"),
        json!({ "status": "yes" })
    );
    assert_eq!(
        ask("tf.gather", "int8")["held_back_by"],
        json!(["GatherV2"])
    );
    let untraced = ask("tf.nn.nce_loss", "float16")["notes"].to_string();
    assert_has(&untraced, "raises an error before any op runs");
    assert_eq!(ask("tf.linalg.qr", "float32")["status"], "host");
    // Its shapes are int32, and stay on the host.
    assert_eq!(
        ask("tf.nn.softmax_cross_entropy_with_logits", "float32")["status"],
        "yes"
    );
}

#[test]
fn onnx_runtime_questions_get_the_right_answers() {
    let cases = [
        ("CastLike CPU T1=float32 T2=float32", "indirect"),
        ("Add CPU T=float16", "indirect"),
        ("HardSwish CPU T=float32", "indirect"),
        ("Add CPU T=tensor(float)", "yes"),
        ("GlobalLpPool CPU T=float32 opset=21", "yes"),
        ("GlobalLpPool CPU T=float32 opset=22", "no"),
        ("HardSwish CPU T=float32 opset=13", "invalid"),
        ("If CPU V=complex64", "no"),
        ("Loop CPU V=seq(int32)", "yes"),
        ("GRU CPU T=float64", "refused"),
        ("LSTM CPU T=float32 layout=1", "refused"),
        ("Clip CPU T=int16", "no"),
        ("Gelu CPU T=float64 approximate=tanh", "indirect"),
        ("Gelu CPU T=float64", "conditional"),
        ("Mod CPU T=float32 fmod=0 opset=13", "refused"),
        ("CausalConvWithState CPU T=float32", "indirect"),
        // onnxruntime#13781
        ("ArgMax CUDA T=float32 opset=12", "yes"),
        ("com.microsoft::Gelu CPU T=float32", "yes"),
    ];
    for (question, status) in cases {
        assert_eq!(
            Folder::empty().status(&data("onnxruntime-1.32.0.json"), question),
            status,
            "{question}"
        );
    }
}

#[test]
fn one_hot_has_eleven_combinations_with_a_kernel() {
    let table = Folder::empty()
        .run(&[
            "show",
            "OneHot",
            "opset=11",
            "--format",
            "json",
            "--artifact",
            &data("onnxruntime-1.32.0.json"),
        ])
        .json()
        .remove(0);
    let rows = table["rows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["status"][0] == "yes");
    let size = |row: &serde_json::Value| {
        row["types"]
            .as_object()
            .unwrap()
            .values()
            .map(|dtypes| dtypes.as_array().unwrap().len())
            .product::<usize>()
    };
    assert_eq!(rows.map(size).sum::<usize>(), 11);
}

#[test]
fn a_page_says_on_what_terms_its_yes_holds() {
    for (source, name, expected) in [
        ("tensorflow#108660", "tf.image.resize", "method='bilinear'"),
        (
            "tensorflow#122057",
            "Range",
            "XLA GPU, start, limit, delta must be compile-time",
        ),
        (
            "it checks nothing under XLA",
            "CheckNumerics",
            "checks nothing",
        ),
    ] {
        let table = Folder::empty().sh(&format!("show {name}")).ok();
        assert!(table.contains(expected), "{source}: {table}");
    }
}

#[test]
fn the_bundled_artifact_is_small_mostly_run_and_knows_the_names_that_people_use() {
    let text = std::fs::read_to_string(data("tensorflow-2.22.1.json")).unwrap();
    assert!(text.len() < 2_000_000);
    let all: serde_json::Value = serde_json::from_str(&text).unwrap();
    let [ops, functions] = ["ops", "functions"].map(|key| all[key].as_array().unwrap());
    for (device, enough) in [("CPU", 650), ("XLA_CPU_JIT", 400)] {
        let run = ops.iter().filter(|op| {
            let mut kernels = op["kernels"].as_array().into_iter().flatten();
            kernels.any(|kernel| kernel["device"] == device && kernel["probed"] == true)
        });
        assert!(run.count() >= enough, "{device}");
    }

    let entries = ops.iter().chain(functions);
    let aliases = entries.flat_map(|entry| entry["aliases"].as_array().into_iter().flatten());
    let names = aliases.chain(functions.iter().map(|function| &function["name"]));
    let mut show = vec!["show"];
    show.extend(names.filter_map(|name| name.as_str()));
    show.retain(|name| !name.starts_with("tf.raw_ops."));
    assert!(show.len() > 400);
    Folder::empty().run(&show).ok();
}
