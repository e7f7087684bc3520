//! An import against brute force: every call is put to the rows, and to the artifact made of them.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::table::{Hints, TableImport};
use crate::artifact::arbitrary::{first_match, seeded};
use crate::artifact::{Map, Name, Source, Status};
use crate::diagnostic::SourceFile;

const DTYPES: [&str; 3] = ["float16", "float32", "int8"];
const DEVICES: [&str; 2] = ["CPU", "NPU"];

/// One result of a test, for each pair of these dtypes.
#[derive(Debug)]
struct TestRow {
    device: &'static str,
    inputs: Vec<&'static str>,
    outputs: Vec<&'static str>,
    passes: bool,
}

fn row() -> impl Strategy<Value = TestRow> {
    let dtypes = subsequence(DTYPES.to_vec(), 1..=DTYPES.len());
    (
        select(DEVICES.to_vec()),
        dtypes.clone(),
        dtypes,
        any::<bool>(),
    )
        .prop_map(|(device, inputs, outputs, passes)| TestRow {
            device,
            inputs,
            outputs,
            passes,
        })
}

fn sheet(rows: &[TestRow]) -> String {
    let mut text = "op\tdevice\tdtype\tresult\n".to_owned();
    for row in rows {
        let (inputs, outputs) = (row.inputs.join(", "), row.outputs.join(", "));
        let result = if row.passes { "pass" } else { "fail" };
        text += &format!("Op\t{}\tT: {inputs}; U: {outputs}\t{result}\n", row.device);
    }
    text
}

fn by_the_rows(rows: &[TestRow], device: &str, [input, output]: [&str; 2]) -> Status {
    let mut about = Vec::from_iter(rows);
    about.retain(|row| row.device == device);
    about.retain(|row| row.inputs.contains(&input) && row.outputs.contains(&output));
    match about.iter().filter(|row| row.passes).count() {
        _ if about.is_empty() => Status::Unknown,
        0 => Status::No,
        passing if passing == about.len() => Status::Yes,
        _ => Status::Conditional,
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_cell_is_yes_if_all_its_results_pass_and_unknown_if_it_has_none(
        rows in prop::collection::vec(row(), 1..8),
    ) {
        let mut import = TableImport::new(Hints::default());
        import.add(SourceFile { path: "a.tsv", text: &sheet(&rows) });
        let artifact = import.finish(Source::default()).unwrap().artifact;
        let op = &artifact.ops[0];
        let [inputs, outputs] = [0, 1].map(|index| artifact.allowed(&op.params[index]));
        for device in &artifact.devices {
            for (input, output) in inputs.iter().flat_map(|it| outputs.iter().map(move |o| (it, o))) {
                let call = [("T", input), ("U", output)];
                let types: Map<Vec<Name>> =
                    call.into_iter().map(|(param, it)| (param.into(), vec![it.clone()])).collect();
                let found = first_match(&artifact, op, &device.id, &types, &Map::default());
                let expected = by_the_rows(&rows, &device.id, [input, output]);
                prop_assert_eq!(found.status, expected);
            }
        }
    }
}
