//! The gate against brute force: every call that the old artifact allows is put to the new one.

use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

use super::change::ChangeKind;
use super::diff::Diff;
use crate::artifact::arbitrary::{self, DEVICES, DTYPES, Truth, first_match, product};
use crate::artifact::{
    Artifact, Function, Kernel, Map, Name, Op, Opsets, Param, Scalar, Status, Use,
};
use crate::catalog::{ArtifactFile, Release};

const NEWEST_OPSET: u32 = 3;

/// One edit of an artifact. A small edit is more likely than a new artifact to lose just one thing.
#[derive(Debug, Clone)]
enum Edit {
    InsertKernel(Index, Kernel),
    RemoveKernel(Index),
    SwapKernels(Index, Index),
    SetStatus(Index, Status, bool),
    SplitKernel(Index),
    SetParam(Param),
    RemoveParam(Index),
    RemoveDevice(Index),
    ToggleComplete(Index),
    ListFormatAttr,
    SetOpsets(u32, u32),
    RenameOp,
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        3 => (any::<Index>(), arbitrary::kernel())
            .prop_map(|(at, kernel)| Edit::InsertKernel(at, kernel)),
        2 => any::<Index>().prop_map(Edit::RemoveKernel),
        2 => any::<(Index, Index)>().prop_map(|(a, b)| Edit::SwapKernels(a, b)),
        4 => (any::<Index>(), select(&Status::ALL), any::<bool>())
            .prop_map(|(at, status, probed)| Edit::SetStatus(at, status, probed)),
        2 => any::<Index>().prop_map(|at| Edit::SetStatus(at, Status::Refused, true)),
        3 => any::<Index>().prop_map(Edit::SplitKernel),
        3 => arbitrary::param().prop_map(Edit::SetParam),
        1 => any::<Index>().prop_map(Edit::RemoveParam),
        1 => any::<Index>().prop_map(Edit::RemoveDevice),
        1 => any::<Index>().prop_map(Edit::ToggleComplete),
        2 => Just(Edit::ListFormatAttr),
        2 => (1..=NEWEST_OPSET, 1..=NEWEST_OPSET).prop_map(|(a, b)| Edit::SetOpsets(a, b)),
        1 => Just(Edit::RenameOp),
    ]
}

fn edited(mut artifact: Artifact, edits: &[Edit]) -> Artifact {
    for edit in edits {
        let (op, devices) = (&mut artifact.ops[0], &mut artifact.devices);
        let (kernels, params, device_count) = (op.kernels.len(), op.params.len(), devices.len());
        match edit.clone() {
            Edit::InsertKernel(at, kernel) => op.kernels.insert(at.index(kernels + 1), kernel),
            Edit::SetParam(param) => op.params.insert(0, param),
            Edit::RemoveParam(at) if params > 0 => _ = op.params.remove(at.index(params)),
            Edit::RemoveDevice(at) if device_count > 1 => {
                _ = devices.remove(at.index(device_count))
            }
            Edit::ToggleComplete(at) => devices[at.index(device_count)].complete ^= true,
            Edit::ListFormatAttr => {
                op.attrs = Map(vec![("format".into(), Some(Scalar::Text("NHWC".into())))]);
            }
            Edit::SetOpsets(a, b) => {
                op.opsets = Some(Opsets {
                    from: a.min(b),
                    to: a.max(b),
                })
            }
            Edit::RenameOp => op.name = "Other".into(),
            _ if kernels == 0 => {}
            Edit::RemoveKernel(at) => _ = op.kernels.remove(at.index(kernels)),
            Edit::SwapKernels(a, b) => op.kernels.swap(a.index(kernels), b.index(kernels)),
            Edit::SetStatus(at, status, probed) => {
                let kernel = &mut op.kernels[at.index(kernels)];
                (kernel.status, kernel.probed) = (status, probed);
            }
            Edit::SplitKernel(at) => {
                let at = at.index(kernels);
                op.kernels.splice(at..=at, one_dtype_each(&op.kernels[at]));
            }
            Edit::RemoveParam(_) | Edit::RemoveDevice(_) => {}
        }
    }
    arbitrary::tidy(artifact)
}

/// Kernels that match the same single dtypes as `kernel`, but not the same lists.
fn one_dtype_each(kernel: &Kernel) -> Vec<Kernel> {
    let Some((_, types)) = kernel.types.0.first() else {
        return vec![kernel.clone()];
    };
    let singles = types.iter().rev().map(|dtype| {
        let mut single = kernel.clone();
        single.types.0[0].1 = vec![dtype.clone()];
        single
    });
    singles.collect()
}

fn old_and_new() -> impl Strategy<Value = [Artifact; 2]> {
    let [earlier, later] = [0..3, 1..4].map(|count| prop::collection::vec(edit(), count));
    (arbitrary::artifact(), earlier, later).prop_map(|(start, earlier, later)| {
        let old = edited(start, &earlier);
        let new = edited(old.clone(), &later);
        [old, new]
    })
}

/// Every value that a param can take: each dtype, or each set of them for a list.
fn values(artifact: &Artifact, param: &Param) -> (Name, Vec<Vec<Name>>) {
    let mut values = if param.list {
        vec![Vec::new()]
    } else {
        Vec::new()
    };
    for dtype in artifact.allowed(param) {
        let starts = if param.list {
            values.clone()
        } else {
            vec![Vec::new()]
        };
        values.extend(
            starts
                .into_iter()
                .map(|start| [start, vec![dtype.clone()]].concat()),
        );
    }
    (param.name.clone(), values)
}

fn grade(status: Status) -> u8 {
    match status {
        Status::Yes | Status::Generic => 3,
        Status::Conditional => 2,
        Status::Host | Status::Indirect => 1,
        Status::Unknown | Status::Refused | Status::No => 0,
    }
}

fn is_newly_known(then: Truth, now: Truth) -> bool {
    now.status == Status::Refused && now.probed && !then.probed
}

/// Whether the new op can be called as the old one was. Otherwise the call went with a param.
fn takes_call(old: &Op, new: &Op, types: &Map<Vec<Name>>) -> bool {
    let gains_param = new
        .params
        .iter()
        .any(|param| old.param(&param.name).is_none());
    old.params.iter().all(|param| match new.param(&param.name) {
        Some(kept) => kept.list || !param.list,
        None => param.default.as_slice() == types.get(&param.name).unwrap() && !gains_param,
    })
}

/// What a call means to the new op: it may have named each dtype, or have relied on defaults.
fn same_calls(old: &Op, new: &Op, types: &Map<Vec<Name>>) -> Vec<Map<Vec<Name>>> {
    product(types.iter().map(|(name, dtypes)| {
        let mut values = vec![dtypes.clone()];
        if old
            .param(name)
            .is_some_and(|param| param.default.is_some() && param.default.as_slice() == dtypes)
        {
            values.extend(
                new.param(name)
                    .and_then(|param| param.default.clone())
                    .map(|default| vec![default]),
            );
        }
        (name.clone(), values)
    }))
}

fn keeps_opsets(old: &Op, new: &Op) -> bool {
    let Some(now) = new.opsets else {
        return true;
    };
    let then = old.opsets.unwrap_or(Opsets {
        from: 1,
        to: now.to,
    });
    now.from <= then.from && then.to <= now.to
}

/// The design's rule, call by call.
fn loses_a_call(old: &Artifact, new: &Artifact) -> bool {
    let (old_op, new_op) = (&old.ops[0], &new.ops[0]);
    let mut params: Vec<_> = old_op
        .params
        .iter()
        .map(|param| values(old, param))
        .collect();
    for gained in new_op
        .params
        .iter()
        .filter(|param| old_op.param(&param.name).is_none())
    {
        params.push(match &gained.default {
            Some(default) => (gained.name.clone(), vec![vec![default.clone()]]),
            None => values(new, gained),
        });
    }
    let mut attrs = arbitrary::all_attrs();
    let had_format = old_op.attrs.get("format").is_some()
        || old_op
            .kernels
            .iter()
            .any(|kernel| kernel.when.get("format").is_some());
    if !had_format && new_op.attrs.get("format").is_some() {
        attrs.retain(|attrs| attrs.get("format").unwrap() == "NHWC");
    }
    let keeps_op = old_op.name == new_op.name && keeps_opsets(old_op, new_op);

    for types in product(params) {
        for (device, attrs) in old
            .devices
            .iter()
            .flat_map(|device| attrs.iter().map(move |attrs| (device, attrs)))
        {
            let then = first_match(old, old_op, &device.id, &types, attrs);
            if grade(then.status) == 0 {
                continue;
            }
            if !keeps_op || new.device(&device.id).is_none() {
                return true;
            }
            for new_types in same_calls(old_op, new_op, &types) {
                let now = first_match(new, new_op, &device.id, &new_types, attrs);
                let is_worse = grade(now.status) < grade(then.status) && !is_newly_known(then, now);
                if is_worse || !takes_call(old_op, new_op, &types) {
                    return true;
                }
            }
        }
    }
    false
}

fn releases(artifacts: [&Artifact; 2]) -> [Release; 2] {
    let files = artifacts.map(|artifact| ArtifactFile {
        artifact: artifact.clone(),
        path: "test".into(),
    });
    Release::comparable(files).unwrap()
}

/// Three ops, and a function `f` that uses some of them.
fn with_function() -> impl Strategy<Value = Artifact> {
    let kernels = prop::collection::vec(prop::collection::vec(arbitrary::kernel(), 0..3), 3);
    let ids = vec!["A", "B", "C"];
    (
        kernels,
        subsequence(ids.clone(), 0..=3),
        arbitrary::dtypes(),
    )
        .prop_map(move |(kernels, used, dtypes)| {
            let ops = ids.iter().zip(kernels).map(|(&name, mut kernels)| {
                kernels.extend(DEVICES.map(|id| Kernel {
                    device: id.into(),
                    ..Kernel::default()
                }));
                let params = vec![Param {
                    name: "T".into(),
                    ..Param::default()
                }];
                Op {
                    name: name.into(),
                    params,
                    kernels,
                    ..Op::default()
                }
            });
            let uses = used.into_iter().map(|op| Use {
                op: op.into(),
                types: Map(vec![("T".into(), vec![Use::TRACED_DTYPE.into()])]),
                attrs: Map::default(),
                only: None,
                auxiliary: false,
            });
            let function = Function {
                description: None,
                category: None,
                aliases: Vec::new(),
                url: None,
                example: None,
                name: "f".into(),
                dtypes,
                untraced: Vec::new(),
                uses: uses.collect(),
            };
            Artifact {
                functions: vec![function],
                ..arbitrary::with_ops(ops.collect())
            }
        })
}

/// What each op of `f` does with one dtype on one device, for each way to set its attributes.
fn steps(artifact: &Artifact, device: &str, dtype: &Name) -> Map<Vec<Truth>> {
    let types = Map(vec![("T".into(), vec![dtype.clone()])]);
    let mut steps = Map::default();
    for used in &artifact.functions[0].uses {
        let op = artifact.ops.iter().find(|op| op.name == used.op).unwrap();
        let all_attrs = arbitrary::all_attrs().into_iter();
        let truths = all_attrs.map(|attrs| first_match(artifact, op, device, &types, &attrs));
        steps.0.push((op.name.clone(), truths.collect()));
    }
    steps
}

/// Whether the function got worse for some choice of attributes for each of its ops.
fn function_loses(old: &Artifact, new: &Artifact, device: &str, dtype: &Name) -> bool {
    let (before, after) = (steps(old, device, dtype), steps(new, device, dtype));
    let best_grades = before
        .iter()
        .flat_map(|(_, all)| all.iter().map(|then| grade(then.status)).max());
    let best_before = best_grades.min().unwrap_or(3);
    let mut is_lost = !new.functions[0].dtypes.contains(dtype);
    for (op, truths) in after.iter() {
        for (choice, &now) in truths.iter().enumerate() {
            let then = before.get(op).map(|truths| truths[choice]);
            let step_grade = then.map_or(3, |then| grade(then.status));
            let is_worse = grade(now.status) < best_before.min(step_grade);
            let adds_condition = grade(now.status) == 2 && best_before == 2 && step_grade == 3;
            is_lost |=
                (is_worse || adds_condition) && !then.is_some_and(|then| is_newly_known(then, now));
        }
    }
    best_before > 0 && is_lost
}

proptest! {
    #![proptest_config(arbitrary::seeded(3000))]

    #[test]
    fn the_gate_fails_exactly_when_some_call_is_lost([old, new] in old_and_new()) {
        let [before, after] = releases([&old, &new]);
        let diff = Diff::whole(&before, &after).unwrap();
        prop_assert_eq!(diff.lost_support(), loses_a_call(&old, &new));
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded(500))]

    #[test]
    fn a_function_is_lost_for_exactly_the_dtypes_that_got_worse(
        old in with_function(),
        new in with_function(),
    ) {
        let [before, after] = releases([&old, &new]);
        let mut losses = Diff::whole(&before, &after).unwrap().entries;
        losses.retain(|entry| entry.id == "f" && entry.change.kind == ChangeKind::Lost);
        for device in DEVICES {
            for dtype in &DTYPES.map(Name::from) {
                let is_listed = losses.iter().any(|entry| {
                    entry.devices.iter().any(|own| own.id == device)
                        && entry.region[0].overlaps(after.dtypes.set([dtype]))
                });
                let was_traced = old.functions[0].dtypes.contains(dtype);
                let is_lost = was_traced && function_loses(&old, &new, device, dtype);
                prop_assert_eq!(is_listed, is_lost, "{} {}", device, dtype);
            }
        }
    }

    #[test]
    fn a_function_is_the_same_as_itself(artifact in with_function()) {
        let [before, after] = releases([&artifact, &artifact]);
        prop_assert_eq!(Diff::whole(&before, &after).unwrap().entries.len(), 0);
    }

    #[test]
    fn a_reshuffle_with_the_same_meaning_has_no_changes(mut old in arbitrary::artifact()) {
        old.ops[0].params.iter_mut().for_each(|param| param.list = false);
        let mut new = old.clone();
        let op = &mut new.ops[0];
        op.kernels = op.kernels.iter().chain(&op.kernels).flat_map(one_dtype_each).collect();
        op.kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.device.clone()));
        op.params.reverse();
        new.dtypes.reverse();
        let [before, after] = releases([&old, &new]);
        prop_assert_eq!(Diff::whole(&before, &after).unwrap().entries.len(), 0);
    }

    #[test]
    fn a_gain_is_a_loss_the_other_way_round([old, new] in old_and_new()) {
        let [before, after] = releases([&old, &new]);
        let forward = Diff::whole(&before, &after).unwrap();
        let mut changes = forward.entries.iter().map(|entry| entry.change.kind);
        if changes.any(|change| change == ChangeKind::Gained) {
            prop_assert!(Diff::whole(&after, &before).unwrap().lost_support());
        }
    }
}
