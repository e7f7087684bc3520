//! Rows, queries and diffs against a plain reading of the format's one rule.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;
use crate::artifact::{Artifact, Device, Kernel, Name, Op, Param, Scalar, Source, Status};
use crate::catalog::*;
use crate::compare::diff::{Diff, Filter, Transition};
use crate::compare::{Change, diff};
use crate::lookup::query::{self, Question};

const DTYPES: [&str; 5] = ["float16", "float32", "int32", "int64", "string"];
const DEVICES: [&str; 3] = ["CPU", "GPU", "NPU"];

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(2502),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn dtypes() -> impl Strategy<Value = Vec<Name>> {
    subsequence(DTYPES.map(Name::from).to_vec(), 1..=DTYPES.len())
}

fn artifact(params: usize) -> impl Strategy<Value = Artifact> {
    let name = |index| Name::from(format!("T{index}"));
    let constraints = move || prop::collection::vec(prop::option::weighted(0.7, dtypes()), params);
    let kernel = (
        select(&DEVICES),
        constraints(),
        select(&Status::ALL),
        prop::option::weighted(0.1, select(&["NHWC", "NCHW"])),
    );
    let kernel = kernel.prop_map(move |(device, types, status, format)| Kernel {
        device: device.into(),
        types: types
            .into_iter()
            .enumerate()
            .filter_map(|(index, types)| Some((name(index), types?)))
            .collect(),
        when: format
            .map(|format| ("format".into(), vec![Scalar::Text(format.into())]))
            .into_iter()
            .collect(),
        status,
        ..Kernel::default()
    });
    (constraints(), prop::collection::vec(kernel, 0..14)).prop_map(move |(allowed, kernels)| {
        let params = allowed.into_iter().enumerate().map(|(index, types)| Param {
            name: name(index),
            types,
            ..Param::default()
        });
        let devices = DEVICES.map(|id| Device {
            complete: id != "NPU",
            ..Device::new(id)
        });
        Artifact {
            dtypes: DTYPES.map(Name::from).into(),
            ops: vec![Op {
                name: "Op".into(),
                params: params.collect(),
                kernels,
                ..Op::default()
            }],
            ..Artifact::new(
                Source {
                    framework: "Acme".into(),
                    version: "1".into(),
                    ..Source::default()
                },
                devices.into(),
            )
        }
    })
}

fn any_artifact() -> impl Strategy<Value = Artifact> {
    (0..=3_usize).prop_flat_map(artifact)
}

fn two_artifacts() -> impl Strategy<Value = (Artifact, Artifact)> {
    (0..=3_usize).prop_flat_map(|params| (artifact(params), artifact(params)))
}

/// The design's rule, with nothing shared with the code under test. `None` if another attribute matters.
fn first_match(artifact: &Artifact, op: &Op, device: &str, dtypes: &[&Name]) -> Option<Status> {
    let fits = |(param, dtype): (&Param, &&Name), kernel: &Kernel| {
        kernel
            .types
            .get(&param.name)
            .is_none_or(|types| types.contains(dtype))
    };
    let allowed = op
        .params
        .iter()
        .zip(dtypes)
        .all(|(param, dtype)| artifact.allowed(param).contains(dtype));
    match op.kernels.iter().find(|kernel| {
        allowed
            && kernel.device == device
            && op.params.iter().zip(dtypes).all(|pair| fits(pair, kernel))
    }) {
        Some(kernel) => kernel.when.is_empty().then_some(kernel.status),
        None => Some(if artifact.device(device).unwrap().complete {
            Status::No
        } else {
            Status::Unknown
        }),
    }
}

fn product<'a>(choices: impl Iterator<Item = Vec<&'a Name>>) -> Vec<Vec<&'a Name>> {
    choices.fold(vec![vec![]], |all, next| {
        all.iter()
            .flat_map(|start| next.iter().map(move |item| [&start[..], &[*item]].concat()))
            .collect()
    })
}

fn contains(region: &[DtypeSet], combination: &[&Name], dtypes: &Dtypes) -> bool {
    region
        .iter()
        .zip(combination)
        .all(|(set, &dtype)| set.overlaps(dtypes.set([dtype])))
}

/// The dtypes of an axis, or one of each class that no kernel and no row tells apart, which proves as much.
fn representatives<'a>(axis: usize, table: &Table, op: &Op, dtypes: &'a Dtypes) -> Vec<&'a Name> {
    let signature = |dtype: &Name| {
        let in_kernels = op.kernels.iter().map(|kernel| {
            kernel
                .types
                .get(table.axes[axis].name)
                .is_none_or(|types| types.contains(dtype))
        });
        in_kernels
            .chain(
                table
                    .grid
                    .rows
                    .iter()
                    .map(|row| row.region[axis].overlaps(dtypes.set([dtype]))),
            )
            .collect::<Vec<_>>()
    };
    let mut seen = std::collections::HashSet::new();
    dtypes
        .names(table.axes[axis].dtypes)
        .filter(|dtype| seen.insert(signature(dtype)))
        .collect()
}

fn assert_rows_are_exact(scope: &Scope, id: &Name) {
    let (release, op) = scope.definitions(id).next().unwrap();
    let dtypes = &scope.framework.dtypes;
    let table = Table::new(scope, id).unwrap();
    let by_device = table.by_device().unwrap_or_default();
    for combination in
        product((0..table.axes.len()).map(|axis| representatives(axis, &table, op, dtypes)))
    {
        let attrs: Vec<_> = op
            .params
            .iter()
            .zip(&combination)
            .map(|(param, &dtype)| (param.name.clone(), [dtype.clone()].into()))
            .collect();
        for grid in by_device.iter().chain([&table.grid]) {
            let rows: Vec<_> = grid
                .rows
                .iter()
                .filter(|row| contains(&row.region, &combination, dtypes))
                .collect();
            assert!(
                rows.len() <= 1,
                "{id} {combination:?} is in {} rows",
                rows.len()
            );
            let outcome = rows
                .first()
                .map(|row| row.outcome)
                .or(grid.rest)
                .expect("a row or the rest covers it");
            for (column, cell) in grid.columns.iter().zip(&grid.cells[outcome]) {
                let question = Question {
                    name: id,
                    device: &column.device.id,
                    attrs: &attrs,
                    opset: scope.opset,
                };
                assert_eq!(
                    query::answer(scope, &question).unwrap().1.status(),
                    Some(cell.status),
                    "{id} {combination:?}"
                );
                let expected = first_match(&release.artifact, op, &column.device.id, &combination);
                assert!(
                    expected.is_none_or(|status| status == cell.status),
                    "{id} {combination:?}: {expected:?}, {cell:?}"
                );
            }
        }
    }
}

fn catalog(artifacts: impl IntoIterator<Item = Artifact>) -> Catalog {
    Catalog::new(
        artifacts
            .into_iter()
            .map(|artifact| ArtifactFile {
                artifact,
                path: "test".into(),
            })
            .collect(),
        &[],
    )
    .unwrap()
}

fn real(file: &str) -> Catalog {
    catalog([Artifact::load(
        &std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("book/data")
            .join(file),
        file,
    )
    .unwrap()])
}

/// Every combination's change, by device.
fn changes(old: &Artifact, new: &Artifact) -> Vec<(&'static str, Vec<Name>, Transition)> {
    let files = [old, new].map(|artifact| ArtifactFile {
        artifact: artifact.clone(),
        path: "test".into(),
    });
    let [old, new] = Release::comparable(files).unwrap();
    let dtypes = new.dtypes.clone();
    let diff = Diff::new(&old, &new, &dtypes, &Filter::ALL).unwrap();
    let mut changes = Vec::new();
    for combination in product(
        new.artifact.ops[0]
            .params
            .iter()
            .map(|_| dtypes.all().iter().collect()),
    ) {
        for device in DEVICES {
            let covers = |entry: &&diff::Entry| {
                entry.devices.iter().any(|own| own.id == device)
                    && contains(&entry.region, &combination, &dtypes)
            };
            assert!(diff.entries.iter().filter(covers).count() <= 1);
            changes.extend(diff.entries.iter().find(covers).map(|entry| {
                (
                    device,
                    combination.iter().copied().cloned().collect(),
                    entry.transition,
                )
            }));
        }
    }
    changes
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn rows_are_disjoint_and_give_the_lookups_answers(artifact in any_artifact()) {
        assert_rows_are_exact(&Scope::new(&catalog([artifact]).frameworks[0]), &"Op".into());
    }

    #[test]
    fn history_splits_rows_but_changes_no_status((old, mut new) in two_artifacts()) {
        new.source.version = "2".into();
        assert_rows_are_exact(&Scope::new(&catalog([new, old]).frameworks[0]), &"Op".into());
    }

    #[test]
    fn an_artifact_reads_back_as_it_was_written(artifact in any_artifact()) {
        let file = crate::diagnostic::SourceFile { path: "test", text: &artifact.to_json() };
        prop_assert_eq!(Artifact::parse(file).unwrap(), artifact);
    }

    #[test]
    fn a_reshuffle_with_the_same_meaning_has_no_changes(artifact in any_artifact()) {
        let mut reshuffled = artifact.clone();
        let one_dtype_each = |kernel: &Kernel| match kernel.types.0.first() {
            Some((name, types)) => types.iter().rev().map(|dtype| {
                let mut single = kernel.clone();
                single.types.0[0] = (name.clone(), vec![dtype.clone()]);
                single
            }).collect(),
            None => vec![kernel.clone()],
        };
        let op = &mut reshuffled.ops[0];
        op.kernels = op.kernels.iter().chain(&op.kernels).flat_map(one_dtype_each).collect();
        op.kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.device.clone()));
        op.params.reverse();
        reshuffled.dtypes.reverse();
        prop_assert_eq!(changes(&artifact, &artifact), []);
        prop_assert_eq!(changes(&artifact, &reshuffled), []);
    }

    #[test]
    fn swapping_the_sides_swaps_gains_and_losses((old, new) in two_artifacts()) {
        let (forward, backward) = (changes(&old, &new), changes(&new, &old));
        prop_assert_eq!(forward.len(), backward.len());
        for ((device, dtypes, there), (same_device, same_dtypes, back)) in forward.into_iter().zip(backward) {
            prop_assert_eq!((device, dtypes, there.from, there.to), (same_device, same_dtypes, back.to, back.from));
            // A changed condition can lose some values and gain others, which is a loss both ways.
            let is_conditional = [there.from, there.to].contains(&Status::Conditional);
            let opposite = match there.change {
                Change::Gained => Change::Lost,
                Change::Lost if !(is_conditional && back.change == Change::Lost) => Change::Gained,
                other => other,
            };
            prop_assert_eq!(back.change, opposite);
        }
    }

    #[test]
    fn a_kernel_that_appears_or_disappears_is_always_reported((old, new) in two_artifacts()) {
        let reported = changes(&old, &new);
        for combination in product(new.ops[0].params.iter().map(|_| new.dtypes.iter().collect())) {
            for device in DEVICES {
                let expected = match [&old, &new].map(|side| first_match(side, &side.ops[0], device, &combination)) {
                    [Some(Status::No), Some(now)] if now.is_usable() => Some(Change::Gained),
                    [Some(then), Some(Status::No)] if then.is_usable() => Some(Change::Lost),
                    [Some(then), Some(now)] if then == now || then == Status::Unknown || now == Status::Unknown => None,
                    _ => continue,
                };
                let found = reported.iter().find(|(own, dtypes, _)| *own == device && dtypes.iter().eq(combination.iter().copied()));
                prop_assert_eq!(found.map(|(.., transition)| transition.change), expected);
            }
        }
    }
}

#[test]
fn the_rows_of_every_real_op_are_exact() {
    for catalog in [
        real("tensorflow-2.22.1.json"),
        real("onnxruntime-1.32.0.json"),
    ] {
        let framework = &catalog.frameworks[0];
        framework
            .newest()
            .flat_map(Release::op_ids)
            .for_each(|id| assert_rows_are_exact(&Scope::new(framework), id));
    }
}

#[test]
fn nineteen_in_twenty_tensorflow_tables_have_at_most_four_rows() {
    let catalog = real("tensorflow-2.22.1.json");
    let scope = Scope::new(&catalog.frameworks[0]);
    let ops = scope
        .releases()
        .flat_map(|release| &release.artifact.ops)
        .filter(|op| op.kernels.iter().any(|kernel| kernel.status.has_kernel()));
    let mut rows: Vec<usize> = ops
        .map(|op| Table::new(&scope, &op.name).unwrap().grid.rows.len())
        .collect();
    rows.sort_unstable();
    assert!(rows.len() > 1400);
    assert!(
        rows[rows.len() * 95 / 100] <= 4,
        "{:?}",
        &rows[rows.len() * 9 / 10..]
    );
}
