//! Small random artifacts for property tests, and a plain reading of the format to judge them by.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::format::{Artifact, Device, Source};
use super::map::Map;
use super::name::Name;
use super::op::{Kernel, Op, Param};
use super::scalar::Scalar;
use super::status::Status;

/// The dtypes of every generated artifact.
pub const DTYPES: [&str; 4] = ["float16", "float32", "int32", "string"];
/// Its devices. The last is not complete.
pub const DEVICES: [&str; 3] = ["CPU", "GPU", "NPU"];
const PARAMS: [&str; 3] = ["T", "U", "V"];

/// So many cases, the same on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2502),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// At least one dtype.
pub fn dtypes() -> impl Strategy<Value = Vec<Name>> {
    subsequence(DTYPES.map(Name::from).to_vec(), 1..=DTYPES.len())
}

fn when() -> impl Strategy<Value = Map<Vec<Scalar>>> {
    let formats = ["NHWC", "NCHW"].map(|format| Scalar::Text(format.into()));
    let format = prop::option::weighted(0.15, subsequence(formats.to_vec(), 1..=2));
    let flags = [true, false].map(Scalar::Boolean);
    let flag = prop::option::weighted(0.15, subsequence(flags.to_vec(), 1..=2));
    (format, flag).prop_map(|(format, flag)| {
        let conditions = [("format", format), ("flag", flag)].into_iter();
        conditions
            .filter_map(|(name, values)| Some((name.into(), values?)))
            .collect()
    })
}

/// Every way to set the attributes that generated kernels depend on.
pub fn all_attrs() -> Vec<Map<Name>> {
    let mut all = Vec::new();
    for format in ["NHWC", "NCHW", "other"] {
        for flag in ["true", "false"] {
            all.push(Map(vec![
                ("format".into(), format.into()),
                ("flag".into(), flag.into()),
            ]));
        }
    }
    all
}

/// A kernel that may constrain any param. [`tidy`] drops those that its op lacks.
pub fn kernel() -> impl Strategy<Value = Kernel> {
    let types = prop::collection::vec(prop::option::weighted(0.6, dtypes()), PARAMS.len());
    let status = prop_oneof![Just(Status::Yes), select(&Status::ALL)];
    (select(&DEVICES), types, when(), status, any::<bool>()).prop_map(
        |(device, types, when, status, probed)| {
            let types = PARAMS.into_iter().zip(types);
            Kernel {
                device: device.into(),
                types: types
                    .filter_map(|(name, types)| Some((name.into(), types?)))
                    .collect(),
                when,
                status,
                probed,
                ..Kernel::default()
            }
        },
    )
}

/// A param, which may be a list or have a default.
pub fn param() -> impl Strategy<Value = Param> {
    let flags = (prop::bool::weighted(0.25), prop::bool::weighted(0.3));
    (select(&PARAMS), prop::option::of(dtypes()), flags).prop_map(
        |(name, types, (list, has_default))| {
            let first = types
                .as_ref()
                .map_or(DTYPES[0].into(), |types| types[0].clone());
            let default = (has_default && !list).then_some(first);
            Param {
                name: name.into(),
                types,
                list,
                default,
            }
        },
    )
}

/// An artifact with one op, named `Op`.
pub fn artifact() -> impl Strategy<Value = Artifact> {
    let params = prop::collection::vec(param(), 0..4);
    (params, prop::collection::vec(kernel(), 0..12)).prop_map(|(params, kernels)| {
        with_ops(vec![Op {
            name: "Op".into(),
            params,
            kernels,
            ..Op::default()
        }])
    })
}

/// Version 1 of Acme.
pub fn with_ops(ops: Vec<Op>) -> Artifact {
    let source = Source {
        framework: "Acme".into(),
        version: "1".into(),
        ..Source::default()
    };
    let devices = DEVICES.map(|id| Device {
        complete: id != "NPU",
        ..Device::new(id)
    });
    tidy(Artifact {
        dtypes: DTYPES.map(Name::from).into(),
        ops,
        ..Artifact::new(source, devices.into())
    })
}

/// Drops repeated params, and what refers to a param or a device that is not there.
pub fn tidy(mut artifact: Artifact) -> Artifact {
    for Op {
        params, kernels, ..
    } in &mut artifact.ops
    {
        params.sort_by(|a, b| a.name.cmp(&b.name));
        params.dedup_by(|a, b| a.name == b.name);
        kernels.retain(|kernel| {
            artifact
                .devices
                .iter()
                .any(|device| device.id == kernel.device)
        });
        for kernel in kernels {
            kernel
                .types
                .0
                .retain(|(name, _)| params.iter().any(|param| param.name == *name));
        }
    }
    artifact.validate().expect("it is valid");
    artifact
}

/// A status, and whether it was seen by running.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Truth {
    pub status: Status,
    pub probed: bool,
}

/// The format's rule, with nothing shared with the code under test.
pub fn first_match(
    artifact: &Artifact,
    op: &Op,
    device: &str,
    types: &Map<Vec<Name>>,
    attrs: &Map<Name>,
) -> Truth {
    let mut truth = Truth {
        status: Status::No,
        probed: false,
    };
    for param in &op.params {
        let allowed = param.types.as_ref().unwrap_or(&artifact.dtypes);
        if !types
            .get(&param.name)
            .unwrap()
            .iter()
            .all(|dtype| allowed.contains(dtype))
        {
            return truth;
        }
    }
    for kernel in op.kernels.iter().filter(|kernel| kernel.device == device) {
        let has_types = kernel.types.iter().all(|(param, allowed)| {
            types
                .get(param)
                .unwrap()
                .iter()
                .all(|dtype| allowed.contains(dtype))
        });
        let has_attrs = kernel.when.iter().all(|(name, values)| {
            values
                .iter()
                .any(|value| Some(&value.text()) == attrs.get(name))
        });
        if has_types && has_attrs {
            return Truth {
                status: kernel.status,
                probed: kernel.probed,
            };
        }
    }
    if !artifact.device(device).unwrap().complete {
        truth.status = Status::Unknown;
    }
    truth
}

/// Every way to take one of each param's values.
pub fn product(params: impl IntoIterator<Item = (Name, Vec<Vec<Name>>)>) -> Vec<Map<Vec<Name>>> {
    let mut all = vec![Map::default()];
    for (name, values) in params {
        for start in std::mem::take(&mut all) {
            for value in &values {
                let mut longer: Map<Vec<Name>> = start.clone();
                longer.0.push((name.clone(), value.clone()));
                all.push(longer);
            }
        }
    }
    all
}
