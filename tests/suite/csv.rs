//! `show --format csv`, and the way back in.

use std::collections::BTreeMap;

use serde_json::json;

use crate::harness::*;

const IMPORT: &str = "import table a.csv -o b.json --framework A --version 1";

#[test]
fn text_that_a_spreadsheet_would_compute_stays_text_and_comes_back_as_it_was() {
    let notes = [
        "=1+1",
        "+A1",
        "-2",
        "@SUM(A1)",
        "7-12",
        "TRUE",
        "'=1",
        "'axis' is é",
    ];
    let ops = notes.iter().enumerate().map(|(index, note)| {
        json!({ "name": format!("Op{index}"), "kernels": [{ "device": "CPU", "note": note }] })
    });
    let folder = Folder::empty().file("a.json", artifact("1", ops.collect()));
    let csv = folder
        .sh("show * devices=CPU --format csv --artifact a.json")
        .ok();
    assert!(
        csv.starts_with("\u{feff}op,device,status,note\nOp0,CPU,yes,'=1+1\n"),
        "{csv}"
    );
    assert!(
        csv.lines().skip(1).all(|row| row.contains(",yes,'")),
        "{csv}"
    );

    let folder = folder.file("a.csv", csv);
    folder.sh(IMPORT).ok();
    for note in notes {
        assert_has(&folder.read("b.json"), &format!("\"note\":\"{note}\""));
    }
}

/// For each op, device and range of opsets, the statuses with how many combinations have each.
fn sizes(csv: &str) -> BTreeMap<Vec<String>, usize> {
    let mut reader = ::csv::Reader::from_reader(csv.as_bytes());
    let mut sizes = BTreeMap::new();
    for row in reader.deserialize::<BTreeMap<String, String>>() {
        let mut row = row.unwrap();
        let params = row.remove("dtype").unwrap_or_default();
        let counts = params.split(';').map(|param| param.split(", ").count());
        *sizes.entry(row.into_values().collect()).or_default() += counts.product::<usize>();
    }
    sizes
}

#[test]
fn the_real_artifacts_read_back_with_every_status_note_and_detail() {
    for name in ["tensorflow-2.22.1", "onnxruntime-1.32.0", "pytorch-2.16.0"] {
        let folder = Folder::empty();
        let show = |artifact: &str| {
            folder
                .run(&["show", "*", "--format", "csv", "--artifact", artifact])
                .ok()
        };
        let first = show(&data(&format!("{name}.json")));
        std::fs::write(folder.path("a.csv"), &first).unwrap();
        folder.sh(IMPORT).ok();
        let (before, after) = (sizes(&first), sizes(&show("b.json")));
        let differing = before
            .iter()
            .find(|(row, size)| after.get(*row) != Some(size));
        assert_eq!(differing, None, "{name}");
        assert!(before.len() > 1000 && before.len() == after.len(), "{name}");
    }
}
