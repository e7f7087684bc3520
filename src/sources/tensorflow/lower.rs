//! Lowers TensorFlow's matching rules to the artifact's one rule, that the first match decides.
//!
//! The rules are those of `FindKernelRegistration` and `KernelAttrsMatch` in TensorFlow's source.

use std::collections::{BTreeMap, BTreeSet};

use smol_str::format_smolstr;

use super::host_memory;
use super::registry::{FALLBACK_DEVICE, OpDef, Registration, is_compiled};
use crate::artifact::{Artifact, Device, Kernel, Map, Name, Op, Param, Scalar, Status};
use crate::diagnostic::{Diagnostic, Severity};
use crate::sources::kernels::merge;
use crate::text::{distinct, listed};

/// An op, and its definition if that came from TensorFlow and not from another artifact.
pub struct Defined<'a> {
    pub op: Op,
    pub def: Option<&'a OpDef>,
}

/// Fills `artifact.ops` from the definitions and registrations, for the artifact's devices.
pub fn lower(artifact: &mut Artifact, definitions: Vec<Defined>, registrations: &[Registration]) {
    let mut by_op: BTreeMap<&Name, Vec<&Registration>> = BTreeMap::new();
    registrations.iter().for_each(|registration| {
        by_op
            .entry(&registration.op)
            .or_default()
            .push(registration)
    });
    let mut ops: Vec<_> = definitions
        .into_iter()
        .map(|defined| (by_op.remove(&defined.op.name).unwrap_or_default(), defined))
        .collect();
    for (name, mut own) in by_op {
        own.sort();
        let op = super::definition::from_registrations(name, &own, &artifact.dtypes);
        ops.push((own, Defined { op, def: None }));
    }
    for (own, defined) in ops {
        let mut lowering = Lowering {
            defined: &defined,
            dtypes: &artifact.dtypes,
            kernels: Vec::new(),
            unreachable: BTreeSet::new(),
        };
        artifact
            .devices
            .iter()
            .for_each(|device| lowering.add_device(device, &own));
        let (kernels, unreachable) = (lowering.kernels, lowering.unreachable.into_iter().collect());
        artifact.ops.push(Op {
            kernels,
            unreachable,
            ..defined.op
        });
    }
}

/// Names the ops that have registrations which can never match, if there are any.
pub fn unreachable_remark(artifact: &Artifact) -> Option<Diagnostic> {
    let ops: Vec<&str> = artifact
        .ops
        .iter()
        .filter(|op| !op.unreachable.is_empty())
        .map(|op| op.name.as_str())
        .collect();
    let remark = Diagnostic::new(
        Severity::Note,
        format!(
            "some registrations can never match, in {}",
            listed(&ops, "and")
        ),
    );
    (!ops.is_empty()).then(|| remark.help("each op's `unreachable` key in the artifact says why"))
}

struct Lowering<'a> {
    defined: &'a Defined<'a>,
    dtypes: &'a [Name],
    kernels: Vec<Kernel>,
    unreachable: BTreeSet<String>,
}

impl Lowering<'_> {
    fn add_device(&mut self, device: &Device, registrations: &[&Registration]) {
        let on = |id: &'_ str| {
            registrations
                .iter()
                .copied()
                .filter(|each| each.device == id && each.label.is_empty())
                .collect::<Vec<_>>()
        };
        self.add_search(&device.id, &on(&device.id), |registration| {
            registration.priority
        });
        if !is_compiled(&device.id) {
            // Among fall-back kernels, priority counts for nothing.
            self.add_search(&device.id, &on(FALLBACK_DEVICE), |_| 0);
        }
        let labelled = registrations
            .iter()
            .filter(|each| each.device == device.id && !each.label.is_empty())
            .filter_map(|each| {
                let note = format_smolstr!(
                    "Registered under the label {}, which a node must ask for.",
                    each.label
                );
                Some(Kernel {
                    status: device.unmatched(),
                    note: Some(note),
                    when: Map::default(),
                    ..self.matcher(&device.id, each).ok()?
                })
            });
        self.add_unordered(labelled.collect());
    }

    /// Adds what one pass of the lookup over `registrations` finds.
    fn add_search(
        &mut self,
        device: &Name,
        registrations: &[&Registration],
        priority: impl Fn(&Registration) -> i64,
    ) {
        let mut levels: BTreeMap<i64, Vec<(Kernel, &Registration)>> = BTreeMap::new();
        let mut failures = Vec::new();
        for &registration in registrations {
            let op = &self.defined.op;
            let strays = registration.host_memory.iter().filter(|name| {
                !op.partial && op.inputs.get(name).or(op.outputs.get(name)).is_none()
            });
            self.unreachable.extend(strays.map(|name| {
                format!(
                    "{}: `HostMemory` names {name}, which is no argument of the op.",
                    registration.device
                )
            }));
            match self.matcher(device, registration) {
                Ok(kernel) => levels
                    .entry(priority(registration))
                    .or_default()
                    .push((kernel, registration)),
                Err(failure) => {
                    self.unreachable.extend(
                        failure
                            .note
                            .iter()
                            .map(|note| format!("{}: {note}", registration.device)),
                    );
                    failures.push(*failure);
                }
            }
        }
        self.add_unordered(failures);
        for level in levels.into_values().rev() {
            self.add_ties(&level);
            let (allowed, forbidden): (Vec<_>, Vec<_>) = level
                .into_iter()
                .partition(|(kernel, _)| self.is_allowed(kernel));
            let (exceptions, usual): (Vec<_>, Vec<_>) = allowed
                .into_iter()
                .map(|(kernel, registration)| self.states(kernel, registration))
                .unzip();
            self.add_unordered(exceptions.into_iter().flatten().collect());
            self.add_unordered(usual);
            // Kept, though nothing can use them, for `check` to report.
            self.add_unordered(forbidden.into_iter().map(|(kernel, _)| kernel).collect());
        }
    }

    fn add_unordered(&mut self, kernels: Vec<Kernel>) {
        self.kernels
            .extend(merge(kernels, &self.defined.op.params, self.dtypes));
    }

    /// What a registration matches, or else the nodes for which it makes the whole lookup fail.
    fn matcher(&self, device: &Name, registration: &Registration) -> Result<Kernel, Box<Kernel>> {
        let Defined { op, def } = self.defined;
        let mut kernel = Kernel {
            device: device.clone(),
            locations: registration.location.iter().cloned().collect(),
            ..Kernel::default()
        };
        for (name, values) in &registration.constraints {
            let names_dtypes = || {
                values
                    .iter()
                    .any(|value| self.dtypes.contains(&value.text()))
            };
            let lacking = def.map_or_else(
                || op.param(name).is_none() && names_dtypes(),
                |def| def.attr(name).is_none(),
            );
            let mut own = Kernel::default();
            if op.param(name).is_some() {
                own.types
                    .0
                    .push((name.clone(), values.iter().map(Scalar::text).collect()));
            } else {
                own.when.0.push((name.clone(), values.clone()));
            }
            let flaw = match self.intersection(&kernel, &own) {
                _ if lacking => format_smolstr!(
                    "A kernel constrains {name}, which the op does not have, so TensorFlow's lookup fails."
                ),
                Some(narrower) if !values.is_empty() => {
                    kernel = narrower;
                    continue;
                }
                _ => format_smolstr!(
                    "A kernel allows no value for {name}, so TensorFlow's lookup fails."
                ),
            };
            return Err(Box::new(Kernel {
                status: Status::No,
                note: Some(flaw),
                ..kernel
            }));
        }
        let allows_all = |name: &Name, values: &[Scalar]| {
            def.and_then(|def| def.attr(name)).is_some_and(|attr| {
                !attr.allowed.is_empty() && attr.allowed.iter().all(|value| values.contains(value))
            })
        };
        kernel
            .when
            .0
            .retain(|(name, values)| !allows_all(name, values));
        Ok(kernel)
    }

    /// Two matches of equal priority are an error, not a choice.
    fn add_ties(&mut self, level: &[(Kernel, &Registration)]) {
        let mut ties = Vec::new();
        for (index, (first, registration)) in level.iter().enumerate() {
            // A scan cannot tell whether two files are ever linked together.
            let file = |registration: &'_ Registration| {
                registration.location.as_ref().map(|at| at.file.clone())
            };
            let rivals = level[..index]
                .iter()
                .filter(|(_, other)| file(other) == file(registration));
            for tie in rivals
                .filter_map(|(second, _)| self.intersection(first, second))
                .filter(|tie| self.is_allowed(tie))
                .collect::<Vec<_>>()
            {
                let example: String = tie
                    .types
                    .iter()
                    .map(|(name, types)| {
                        format!(" {name}={}", types.first().map_or("[]", Name::as_str))
                    })
                    .collect();
                self.unreachable
                    .insert(format!("{}{example}: {TIE}", registration.device));
                ties.push(Kernel {
                    status: Status::No,
                    note: Some(TIE.into()),
                    ..tie
                });
            }
        }
        self.add_unordered(ties);
    }

    fn intersection(&self, a: &Kernel, b: &Kernel) -> Option<Kernel> {
        fn common<T: Clone + PartialEq>(
            a: &Map<Vec<T>>,
            b: &Map<Vec<T>>,
            may_be_empty: impl Fn(&str) -> bool,
        ) -> Option<Map<Vec<T>>> {
            let shared = |name: &Name, values: &[T]| {
                values
                    .iter()
                    .filter(|value| b.get(name).is_none_or(|other| other.contains(value)))
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let of_a = a.iter().map(|(name, values)| {
                Some((name.clone(), shared(name, values)))
                    .filter(|(_, values)| !values.is_empty() || may_be_empty(name))
            });
            of_a.chain(
                b.iter()
                    .filter(|(name, _)| a.get(name).is_none())
                    .cloned()
                    .map(Some),
            )
            .collect()
        }
        // Every kernel matches the empty list.
        let types = common(&a.types, &b.types, |name| {
            self.defined.op.param(name).is_some_and(|param| param.list)
        })?;
        let when = common(&a.when, &b.when, |_| false)?;
        Some(Kernel {
            device: a.device.clone(),
            types,
            when,
            locations: distinct(a.locations.iter().chain(&b.locations).cloned()),
            ..Kernel::default()
        })
    }

    fn is_allowed(&self, kernel: &Kernel) -> bool {
        self.defined.op.params.iter().all(|param| {
            let both = param.types.as_ref().zip(kernel.types.get(&param.name));
            param.list
                || both.is_none_or(|(allowed, own)| own.iter().any(|dtype| allowed.contains(dtype)))
        })
    }

    /// The kernel with its usual status, and before it the dtypes, if any, for which it is `host` instead.
    fn states(&self, mut kernel: Kernel, registration: &Registration) -> (Option<Kernel>, Kernel) {
        let Defined { op, def } = self.defined;
        if let Some(version) = def.and_then(|def| def.removed_in) {
            return (
                None,
                Kernel {
                    status: Status::Refused,
                    note: Some(format_smolstr!(
                        "The op was removed in GraphDef version {version}."
                    )),
                    ..kernel
                },
            );
        }
        // A kernel that picks its main types takes an open list only to pass along or to match them.
        let is_open =
            |param: &Param| param.types.is_none() && kernel.types.get(&param.name).is_none();
        if op
            .params
            .iter()
            .any(|param| is_open(param) && (!param.list || kernel.types.is_empty()))
        {
            kernel.status = Status::Generic;
        }
        if kernel.device == "CPU" || is_compiled(&kernel.device) {
            return (None, kernel);
        }
        kernel.host_memory = host_memory::arguments(op, registration);
        match host_memory::all_on_host(op, *def, registration, &kernel.types, self.dtypes) {
            Some(types) if types == kernel.types => (
                None,
                Kernel {
                    status: Status::Host,
                    ..kernel
                },
            ),
            types => (
                types.map(|types| Kernel {
                    types,
                    status: Status::Host,
                    ..kernel.clone()
                }),
                kernel,
            ),
        }
    }
}

const TIE: &str = "Two kernels match with equal priority, so TensorFlow's lookup fails.";
