//! What an overview and an op's page say of the real data.

use serde_json::json;

use crate::harness::*;

fn show(arguments: &str) -> String {
    let line = format!("show {arguments} --format markdown");
    Folder::empty().sh(&line).ok()
}

fn with_history(arguments: &str) -> String {
    let book = Folder::book("").config(&format!("artifacts = [{:?}]", data("tensorflow-*.json")));
    book.sh(&format!("show {arguments} --format markdown")).ok()
}

fn rows(markdown: &str) -> usize {
    let lines = markdown.lines().filter(|line| line.starts_with("| "));
    lines.count() - markdown.matches("\n|---").count()
}

#[test]
fn a_dtype_goes_to_the_first_param_that_is_about_data() {
    let onnx = |rest: &str| {
        show(&format!(
            "{rest} view=overview framework=onnxruntime devices=CPU"
        ))
    };
    // Its exponent may be any int, and its base may not.
    assert!(!onnx("Pow").contains("ints"));
    // Its condition is always a bool, and there is no kernel for bools as its data.
    assert_has(&onnx("Where dtypes=bool"), "| ✕ No |");
    assert_has(&onnx("RoiAlign dtypes=int64"), "| ✓ int64 (as T2)");
    assert_has(
        &show("Dequant* dtypes=bfloat16 devices=CPU"),
        "Conditional (bfloat16) (as dtype)",
    );
    // The kernel wants float32 for its other param.
    assert_has(
        &show("FusedBatchNormV* dtypes=bfloat16 devices=GPU"),
        "| ✓ bfloat16 |",
    );
}

#[test]
fn an_argument_of_a_fixed_dtype_counts_and_an_index_does_not() {
    let cpu = |rest: &str| show(&format!("{rest} view=overview devices=CPU"));
    assert_has(&cpu("All"), "| ✓ bool |");
    assert_has(
        &cpu("Quantize* dtypes=float32"),
        "| ✓ float32 (as another argument) |",
    );
    assert_has(&cpu("String* dtypes=string"), "StringJoin");
    assert_has(&cpu("DecodeJpeg dtypes=bfloat16"), "| ✕ No |");
    assert!(!show("DecodeJpeg dtypes=bfloat16").contains("bfloat16"));
    let one_hot = show("OneHot view=overview framework=onnxruntime devices=CUDA dtypes=float32");
    assert_has(&one_hot, "| ✓ float32");
}

#[test]
fn a_dtype_that_only_older_opsets_take_is_found() {
    let onnx = |rest: &str| {
        show(&format!(
            "{rest} framework=onnxruntime devices=CPU dtypes=int32"
        ))
    };
    assert_has(&onnx("ReduceL*"), "ReduceLogSumExp");
    assert_has(&onnx("ReduceLogSum view=overview"), "✓ int32 (opsets ");
    assert_has(&onnx("ReduceLogSum view=pages"), "| int32 | ✓ Yes");
}

#[test]
fn a_note_on_one_opset_of_a_range_splits_it() {
    let note = "[[note]]\nop = 'Abs'\ndevice = 'CPU'\nopsets = '14'\ntypes = { T = ['float32'] }\nstatus = 'no'\ntext = 'Wrong.'";
    let book = Folder::book("").file("notes.toml", note).config(&format!(
        "artifacts = [{:?}]\nnotes = 'notes.toml'",
        data("onnxruntime-1.32.0.json")
    ));
    let show = |rest: &str| book.sh(&format!("show Abs devices=CPU {rest}")).ok();
    assert_has(
        &show("view=pages dtypes=float32 --format markdown"),
        "at opset 14\n\n| `T` (of X and Y) | CPU (run) |\n|---|---|\n| float32 | ✕ No ¹ |",
    );
    assert_has(&show("dtypes=float32 --format csv"), "Wrong.");
    assert!(!show("view=overview dtypes=int32 --format markdown").contains("Wrong."));
}

#[test]
fn an_op_without_a_kernel_at_its_newest_opset_shows_where_it_has_one() {
    let shown = show("QuantizeLinear view=pages devices=CPU framework=onnxruntime");
    let (overview, page) = shown.split_once("`QuantizeLinear(").unwrap();
    assert_has(overview, "| ✓ float16, float32 (opsets 25–27) |");
    for range in [
        "build, opset 28",
        "at opsets 25–27",
        "at opsets 23–24",
        "at opsets 10–18",
    ] {
        assert_has(page, range);
    }
}

#[test]
fn a_family_stands_for_exactly_its_members_and_is_spelt_out_once() {
    let page = show("If view=pages framework=onnxruntime devices=CPU opset=25");
    let (_, page) = page.split_once("`If(").unwrap();
    assert_has(page, "optional(seq(**floats**, **ints**, bool, string))");
    assert_eq!(
        page.matches("**floats**: float16, bfloat16, float32, float64.")
            .count(),
        1
    );
    assert_has(page, "| `V` (of outputs) |");
    // The GPU has no uint16 kernel for it, so it has no family of ints.
    let row = show("Mul Add view=overview devices=GPU");
    assert_has(
        &row,
        "| ✓ **floats**, int8, int16, int64, uint8, **complex** (host: int32) |",
    );
}

#[test]
fn a_dtype_that_the_framework_gained_splits_no_row_and_is_told_once() {
    for op in ["_FusedConv2D", "GeneratorDataset"] {
        let table = with_history(&format!("{op} devices=CPU,GPU"));
        assert_eq!(rows(&table), 1, "{table}");
        assert_has(&table, "float4_e2m1fn in 2.22.1.");
    }
    // The XLA kernels took this one later than the framework did.
    assert_has(&with_history("GatherV2 dtypes=int4"), "since 2.20.0");
}

#[test]
fn no_table_is_a_header_alone() {
    for tables in [
        with_history("* view=table"),
        show("* view=pages framework=onnxruntime"),
    ] {
        assert!(!tables.contains("---|\n\n"));
    }
}

#[test]
fn a_page_has_the_words_that_search_needs_and_only_what_the_rows_do_not_show() {
    assert_has(&show("tf.nn.nce_loss view=pages"), "`nce_loss`");
    let conv = show("Conv2D view=pages");
    assert_has(&conv, "`tf.raw_ops.Conv2D`");
    assert!(!conv.contains("allows"), "{conv}");
    assert_has(
        &show("Dequantize view=pages"),
        "`dtype` is float32 by default.",
    );
}

#[test]
fn the_marks_of_a_cell_are_in_order_and_lead_to_their_own_tables_notes() {
    let notes =
        "[[note]]\nop = 'Add'\ndevice = 'GPU'\ntext = 'One.'\n[[note]]\nop = 'Add'\ntext = 'Two.'";
    for series in BOTH {
        let book = Folder::book("<<#kernel-support Add>>\n\n<<#kernel-support *>>")
            .file("notes.toml", notes)
            .config("notes = \"notes.toml\"");
        assert_has(
            &book.sh("show Add --format markdown").ok(),
            "| ✓ Yes ¹ | ✓ Yes ¹ ² |",
        );
        let page = book.build(series).main("a.html");
        for id in ["-1-2", "-2-2"] {
            assert_has(&page, &format!("{id}\">2</a></sup>"));
        }
        assert_eq!(broken_links(&book.path("book")), [""; 0]);
    }
}

#[test]
fn many_devices_get_symbols_that_keep_their_words() {
    let mut many = artifact(
        "1",
        json!([op(
            "A",
            json!([
                { "device": "D0" },
                { "device": "D1", "types": { "T": ["int32"] } },
                { "device": "D2", "status": "refused" },
            ])
        )]),
    );
    many["devices"] = (0..8)
        .map(|index| json!({ "id": format!("D{index}") }))
        .collect();
    let book = Folder::book("<<#kernel-support * view=pages>>").file("kernel-support.json", many);
    let terminal = book.sh("show *").ok().replace(' ', "");
    assert_has(&terminal, "│A│✓│±│⊗│✕│");
    assert_has(
        &book.build(Series::V05).main("a.html"),
        "±<span class=\"ks-unseen\"> int32</span>",
    );
    assert_has(&book.main("a/A.html"), "✓ Yes · ⊗ Fails · ✕ No");
}

#[test]
fn release_notes_mark_a_loss_and_name_the_internal_ops_that_they_leave_out() {
    let notes = with_history("* view=changes");
    assert_has(&notes, "| ▼ Yes → No |");
    assert_has(&notes, " internal ops.");
}
