//! Which of the built-in artifacts answers, with nothing set up.

use crate::harness::*;

#[test]
fn the_name_or_the_option_picks_the_framework() {
    for (line, framework) in [
        ("show Add", "TensorFlow"),
        ("show *", "TensorFlow"),
        ("show Conv*", "TensorFlow"),
        ("show tf.math.erf", "TensorFlow"),
        ("show torch.matmul", "PyTorch"),
        ("show torch.linalg.*", "PyTorch"),
        ("show F.conv2d", "PyTorch"),
        ("show conv2d", "PyTorch"),
        ("show aten::add.Tensor", "PyTorch"),
        ("show aten.add.Tensor", "PyTorch"),
        ("show * framework=pytorch", "PyTorch"),
        ("query matmul --device CPU dtype=Long", "PyTorch"),
        ("show Gemm", "ONNX Runtime"),
        ("show com.microsoft::Gelu", "ONNX Runtime"),
        (
            "query Add --device CPU T=float --framework ONNXRuntime",
            "ONNX Runtime",
        ),
        (
            "query Add --device CPU T=float framework=onnxruntime",
            "ONNX Runtime",
        ),
    ] {
        let output = Folder::empty().sh(line);
        assert_has(
            &output.stderr,
            &format!("bundled artifact of {framework}\n"),
        );
        assert_eq!(output.code, 0, "{line}: {}", output.stderr);
    }
}

#[test]
fn a_slip_is_corrected_by_the_framework_that_it_looks_like() {
    for (name, meant) in [
        ("torch.matmull", "`torch.matmul`"),
        ("aten::linalg_eigg", "`aten::linalg_eig`"),
        ("aten::add", "`aten::add.Tensor`"),
        ("Conv2d", "`Conv2D`"),
        ("Add framework=jax", "`pytorch`"),
    ] {
        assert_has(
            &Folder::empty().sh(&format!("show {name}")).refusal(),
            meant,
        );
    }
}

#[test]
fn each_sample_starts_a_book_with_the_directive_that_install_suggests() {
    for (flag, framework) in [
        ("--sample", "TensorFlow"),
        ("--sample=pytorch", "PyTorch"),
        ("--sample=ONNXRuntime", "ONNX Runtime"),
    ] {
        let book = Folder::book("");
        std::fs::remove_file(book.path("kernel-support.json")).unwrap();
        let said = book.sh(&format!("install {flag} .")).ok();
        let book = book.file("src/a.md", between(&said, "Try `", "`"));
        assert_has(&book.build(Series::V05).main("a.html"), framework);
    }
    let said = Folder::book("").sh("install --sample pytorch").refusal();
    assert_has(&said, "write `--sample=pytorch`");
}
