//! `merge` against brute force: every call is put to each file, and to what they are merged into.

use proptest::prelude::*;
use proptest::sample::subsequence;

use super::merge;
use crate::artifact::arbitrary::{self, DEVICES, Truth, first_match, product};
use crate::artifact::{Artifact, Map, Name, Op, Status};
use crate::catalog::ArtifactFile;
use crate::diagnostic::SourceFile;

/// Files whose op has the same params. They differ in devices, allowed dtypes and kernels.
fn files() -> impl Strategy<Value = Vec<Artifact>> {
    let params = prop::collection::vec(arbitrary::param(), 0..3);
    let kernels = prop::collection::vec(arbitrary::kernel(), 0..10);
    let devices = subsequence(DEVICES.to_vec(), 1..=DEVICES.len());
    let first_types = prop::option::weighted(0.3, arbitrary::dtypes());
    let sides = prop::collection::vec((kernels, devices, first_types), 1..4);
    (params, sides).prop_map(|(params, sides)| {
        let mut files = Vec::new();
        for (kernels, devices, first_types) in sides {
            let mut params = params.clone();
            if let Some(param) = params.first_mut().filter(|param| param.default.is_none()) {
                param.types = first_types;
            }
            let op = Op {
                name: "Op".into(),
                params,
                kernels,
                ..Op::default()
            };
            let mut artifact = arbitrary::with_ops(vec![op]);
            artifact
                .devices
                .retain(|device| devices.contains(&device.id.as_str()));
            files.push(arbitrary::tidy(artifact));
        }
        files
    })
}

fn merged(artifacts: impl Iterator<Item = Artifact>) -> Artifact {
    let files = artifacts.map(|artifact| ArtifactFile {
        artifact,
        path: String::new(),
    });
    let artifact = merge(files.collect(), None).unwrap().artifact;
    let text = &artifact.to_json();
    Artifact::parse(SourceFile { path: "", text }).unwrap()
}

/// Each allowed dtype for each param; for a list also none, and each two neighbours.
fn calls(artifact: &Artifact) -> Vec<Map<Vec<Name>>> {
    product(artifact.ops[0].params.iter().map(|param| {
        let allowed = artifact.allowed(param);
        let mut values: Vec<Vec<Name>> = allowed.chunks(1).map(Vec::from).collect();
        if param.list {
            values.push(Vec::new());
            values.extend(allowed.windows(2).map(Vec::from));
        }
        (param.name.clone(), values)
    }))
}

fn covers(artifact: &Artifact, device: &str, types: &Map<Vec<Name>>) -> bool {
    let mut params = artifact.ops[0].params.iter();
    artifact.device(device).is_some()
        && params.all(|param| {
            let mut dtypes = types.get(&param.name).unwrap().iter();
            dtypes.all(|dtype| artifact.allowed(param).contains(dtype))
        })
}

fn expected(mut truths: Vec<Truth>) -> Truth {
    truths.retain(|truth| truth.status != Status::Unknown);
    let probed = truths.iter().any(|truth| truth.probed);
    truths.retain(|truth| truth.probed == probed);
    let statuses = || truths.iter().map(|truth| truth.status);
    let disagree = statuses().any(|one| statuses().any(|other| one.is_worse_than(other)));
    let status = match statuses().max() {
        _ if disagree => Status::Conditional,
        worst => worst.unwrap_or(Status::Unknown),
    };
    Truth { status, probed }
}

proptest! {
    #![proptest_config(arbitrary::seeded(400))]

    #[test]
    fn each_call_gets_the_answer_of_the_strongest_evidence(files in files()) {
        let all = merged(files.iter().cloned());
        for device in all.devices.iter().map(|device| &device.id) {
            for types in calls(&all) {
                for attrs in arbitrary::all_attrs() {
                    let ask = |file: &Artifact| {
                        first_match(file, &file.ops[0], device, &types, &attrs)
                    };
                    let knowing = files.iter().filter(|file| covers(file, device, &types));
                    let mut found = ask(&all);
                    found.probed &= found.status != Status::Unknown;
                    prop_assert_eq!(found, expected(knowing.map(ask).collect()));
                }
            }
        }
    }

    #[test]
    fn the_order_of_the_files_changes_no_byte(files in files()) {
        let forwards = merged(files.iter().cloned());
        prop_assert_eq!(forwards.to_json(), merged(files.into_iter().rev()).to_json());
    }
}
