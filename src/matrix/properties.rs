//! Rows and replies against a plain reading of the format's one rule.

use std::collections::HashSet;
use std::path::Path;

use proptest::prelude::*;

use super::data::SupportData;
use super::query::reply;
use super::section::Section;
use super::table::Table;
use crate::artifact::arbitrary::{self, first_match, product};
use crate::artifact::{Artifact, Map, Name, Op, Status};
use crate::catalog::{ArtifactFile, Catalog, Column, Scope};
use crate::diagnostic::SourceFile;
use crate::lookup::{Piece, Question};

type Types = Map<Vec<Name>>;

fn data(artifacts: impl IntoIterator<Item = Artifact>) -> SupportData {
    let files = artifacts.into_iter().map(|artifact| ArtifactFile {
        artifact,
        path: "test".into(),
    });
    Catalog::new(files.collect(), &[]).unwrap().into()
}

fn real(file: &str) -> SupportData {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("book/data")
        .join(file);
    data([Artifact::load(&path, file).unwrap()])
}

/// One dtype of each class that no kernel and no row tells apart, which proves as much as all.
fn representatives(index: usize, table: &Table, scope: &Scope) -> (Name, Vec<Vec<Name>>) {
    let (axis, dtypes) = (&table.axes[index], &scope.framework.dtypes);
    let mut signatures = HashSet::new();
    let mut values = Vec::new();
    for dtype in dtypes.names(axis.dtypes) {
        let kernels = scope.ops(table.subject.id).flat_map(|op| &op.kernels);
        let in_kernels = kernels.map(|kernel| {
            kernel
                .types
                .get(axis.name)
                .is_none_or(|types| types.contains(dtype))
        });
        let rows = table
            .fewest_sections()
            .iter()
            .flat_map(|section| &section.rows);
        let in_rows = rows.map(|row| row.region[index].overlaps(dtypes.set([dtype])));
        if signatures.insert(in_kernels.chain(in_rows).collect::<Vec<bool>>()) {
            values.push(vec![dtype.clone()]);
        }
    }
    (axis.name.into(), values)
}

/// The outcome of the one row that has the combination, or else of the rest.
fn outcome(section: &Section, types: &Types, scope: &Scope) -> usize {
    let dtypes = &scope.framework.dtypes;
    let mut rows: Vec<&Piece> = section.rows.iter().collect();
    rows.retain(|row| {
        row.region
            .iter()
            .zip(types.iter())
            .all(|(set, (_, own))| set.overlaps(dtypes.set(own)))
    });
    assert!(rows.len() <= 1, "{types:?} is in {} rows", rows.len());
    let outcome = rows.first().map(|row| row.outcome).or(section.rest);
    outcome.expect("a row or the rest covers it")
}

/// The status over all values of the generated attributes. `None` if the op depends on others.
fn expected_status(column: &Column, op: &Op, types: &Types) -> Option<Status> {
    let mut attrs = arbitrary::all_attrs();
    let conditions: Vec<&Name> = op
        .kernels
        .iter()
        .flat_map(|kernel| kernel.when.keys())
        .collect();
    if conditions.iter().any(|name| attrs[0].get(name).is_none()) {
        return None;
    } else if conditions.is_empty() {
        attrs.truncate(1);
    }
    let artifact = &column.release.artifact;
    let truths = attrs
        .iter()
        .map(|attrs| first_match(artifact, op, &column.device.id, types, attrs));
    let statuses: Vec<Status> = truths.map(|truth| truth.status).collect();
    let best = *statuses.iter().min()?;
    let is_mixed = statuses.iter().any(|&status| status != best);
    Some(if is_mixed && best.is_usable() {
        Status::Conditional
    } else {
        best
    })
}

/// Each cell is what `query` replies, and what the format's rule gives.
fn assert_rows_are_exact(data: &SupportData, id: &Name) {
    let scope = Scope::new(&data.catalog.frameworks[0]);
    let table = Table::new(&scope, &data.notes, id).unwrap();
    let axes = (0..table.axes.len()).map(|index| representatives(index, &table, &scope));
    for types in product(axes) {
        let attrs: Vec<_> = types
            .iter()
            .map(|(name, dtypes)| (name.clone(), dtypes[..].into()))
            .collect();
        for section in table.sections().iter().chain(table.fewest_sections()) {
            let cells = &section.cells[outcome(section, &types, &scope)];
            for (column, cell) in section.columns.iter().zip(cells) {
                let question = Question {
                    name: id,
                    device: &column.device.id,
                    attrs: &attrs,
                    opset: None,
                };
                // What `query` calls invalid has a row only where support for it was lost.
                let replied = reply(&scope, &data.notes, &question).unwrap().status();
                assert_eq!(replied.unwrap_or(Status::No), cell.status, "{id} {types:?}");
                let expected =
                    expected_status(column, column.release.op(id, None).unwrap(), &types);
                assert_eq!(
                    expected.unwrap_or(cell.status),
                    cell.status,
                    "{id} {types:?}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded(400))]

    #[test]
    fn rows_are_disjoint_and_give_the_lookups_answers(artifact in arbitrary::artifact()) {
        assert_rows_are_exact(&data([artifact]), &"Op".into());
    }

    #[test]
    fn history_splits_rows_but_changes_no_status(
        old in arbitrary::artifact(),
        mut new in arbitrary::artifact(),
    ) {
        new.source.version = "2".into();
        assert_rows_are_exact(&data([new, old]), &"Op".into());
    }

    #[test]
    fn an_artifact_reads_back_as_it_was_written(artifact in arbitrary::artifact()) {
        let file = SourceFile { path: "test", text: &artifact.to_json() };
        prop_assert_eq!(Artifact::parse(file).unwrap(), artifact);
    }
}

#[test]
fn the_rows_of_every_real_op_are_exact() {
    for data in [
        real("tensorflow-2.22.1.json"),
        real("onnxruntime-1.32.0.json"),
    ] {
        for id in data.catalog.frameworks[0].builds[0][0].op_ids() {
            assert_rows_are_exact(&data, id);
        }
    }
}

#[test]
fn nineteen_in_twenty_tensorflow_tables_have_at_most_four_rows() {
    let data = real("tensorflow-2.22.1.json");
    let scope = Scope::new(&data.catalog.frameworks[0]);
    let mut rows = Vec::new();
    for op in scope.releases().flat_map(|release| &release.artifact.ops) {
        if op.kernels.iter().any(|kernel| kernel.status.has_kernel()) {
            let table = Table::new(&scope, &data.notes, &op.name).unwrap();
            rows.push(table.fewest_sections()[0].rows.len());
        }
    }
    rows.sort_unstable();
    assert!(rows.len() > 1400);
    assert!(
        rows[rows.len() * 95 / 100] <= 4,
        "{:?}",
        &rows[rows.len() * 9 / 10..]
    );
}
