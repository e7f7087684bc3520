//! Lowers TensorFlow's search for a kernel to the artifact's one rule: the first match decides.
//!
//! The search is `FindKernelRegistration` in TensorFlow's source.

use std::collections::{BTreeMap, BTreeSet};

use smol_str::format_smolstr;

use super::matching::{ConstraintReader, Reach};
use super::registry::{FALLBACK_DEVICE, OpDef, Registration, is_compiled};
use super::{definition, host_memory};
use crate::artifact::{Artifact, Device, Kernel, Map, Name, Op, Status};
use crate::diagnostic::{Diagnostic, Severity};
use crate::sources::kernels::merge;
use crate::text::listed;

const TIE: &str = "Two kernels match with equal priority, so TensorFlow's lookup fails.";

/// The classes of kernels that only hold a place: they fail, or leave their outputs empty.
const STUB_CLASSES: [&str; 4] = ["NoOp", "FailureKernel", "NcclStubKernel", "RaiseError"];
const STUB: &str = "The kernel is a stub. The op works only where TensorFlow rewrites it into \
    another, as in a graph or with oneDNN.";

/// An op, and its definition if that came from TensorFlow and not from another artifact.
pub struct Defined<'a> {
    pub op: Op,
    pub def: Option<&'a OpDef>,
}

/// Fills `artifact.ops` from the definitions and registrations, for the artifact's devices.
pub fn lower(artifact: &mut Artifact, definitions: Vec<Defined>, registrations: &[Registration]) {
    let mut by_op: BTreeMap<&Name, Vec<&Registration>> = BTreeMap::new();
    for registration in registrations {
        by_op
            .entry(&registration.op)
            .or_default()
            .push(registration);
    }
    for defined in definitions {
        let own = by_op.remove(&defined.op.name).unwrap_or_default();
        add_op(artifact, defined, &own);
    }
    // What is left has kernels but no definition.
    for (name, mut own) in by_op {
        own.sort();
        let op = definition::from_registrations(name, &own, &artifact.dtypes);
        add_op(artifact, Defined { op, def: None }, &own);
    }
}

/// Names the ops that have registrations which can never match, if there are any.
pub fn unreachable_remark(artifact: &Artifact) -> Option<Diagnostic> {
    let flawed = artifact.ops.iter().filter(|op| !op.unreachable.is_empty());
    let names: Vec<&Name> = flawed.map(|op| &op.name).collect();
    if names.is_empty() {
        return None;
    }
    let names = listed(names, "and");
    let message = format!("some registrations can never match, in {names}");
    let remark = Diagnostic::new(Severity::Note, message);
    Some(remark.help("each op's `unreachable` key in the artifact says why"))
}

fn add_op(artifact: &mut Artifact, defined: Defined, registrations: &[&Registration]) {
    let mut lowering = Lowering {
        reader: ConstraintReader {
            op: &defined.op,
            def: defined.def,
            dtypes: &artifact.dtypes,
        },
        registrations,
        kernels: Vec::new(),
        unreachable: BTreeSet::new(),
    };
    for device in &artifact.devices {
        lowering.add_search(&device.id, &device.id);
        if !is_compiled(&device.id) {
            lowering.add_search(&device.id, FALLBACK_DEVICE);
        }
        lowering.add_labelled(device);
    }
    artifact.ops.push(Op {
        kernels: lowering.kernels,
        unreachable: lowering.unreachable.into_iter().collect(),
        ..defined.op
    });
}

/// One op's kernels, as they are added in the order of the search.
struct Lowering<'a> {
    reader: ConstraintReader<'a>,
    registrations: &'a [&'a Registration],
    kernels: Vec<Kernel>,
    unreachable: BTreeSet<String>,
}

/// A registration, and the nodes that it matches.
struct KernelMatch<'a> {
    kernel: Kernel,
    registration: &'a Registration,
}

impl Lowering<'_> {
    /// Adds to `device` what the search finds among the kernels that are registered for `searched`.
    fn add_search(&mut self, device: &Name, searched: &str) {
        let mut by_priority: BTreeMap<i64, Vec<KernelMatch>> = BTreeMap::new();
        let mut failures = Vec::new();
        for &registration in self.registrations {
            if registration.device != searched || !registration.label.is_empty() {
                continue;
            }
            self.check_host_memory(registration);
            match self.reader.reach(device, registration) {
                Reach::Serves(kernel) => {
                    let peers = by_priority.entry(priority(registration)).or_default();
                    peers.push(KernelMatch {
                        kernel,
                        registration,
                    });
                }
                Reach::BreaksLookup(kernel) => {
                    if let Some(reason) = &kernel.note {
                        self.unreachable.insert(format!("{searched}: {reason}"));
                    }
                    failures.push(kernel);
                }
            }
        }
        self.add_unordered(failures);
        for peers in by_priority.into_values().rev() {
            self.add_ties(&peers);
            self.add_peers(peers);
        }
    }

    /// Adds the kernels that only a node with their label finds. They are there for their notes.
    fn add_labelled(&mut self, device: &Device) {
        let mut labelled = Vec::new();
        for &registration in self.registrations {
            let label = &registration.label;
            if registration.device != device.id || label.is_empty() {
                continue;
            }
            if let Reach::Serves(kernel) = self.reader.reach(&device.id, registration) {
                let note =
                    format!("Registered under the label {label}, which a node must ask for.");
                labelled.push(Kernel {
                    status: device.unmatched(),
                    note: Some(note.into()),
                    when: Map::default(),
                    ..kernel
                });
            }
        }
        self.add_unordered(labelled);
    }

    fn check_host_memory(&mut self, registration: &Registration) {
        let op = self.reader.op;
        for name in &registration.host_memory {
            if !op.partial && op.inputs.get(name).is_none() && op.outputs.get(name).is_none() {
                self.unreachable.insert(format!(
                    "{}: `HostMemory` names {name}, which is no argument of the op.",
                    registration.device
                ));
            }
        }
    }

    /// Two matches of equal priority are an error, not a choice.
    fn add_ties(&mut self, peers: &[KernelMatch]) {
        let mut ties = Vec::new();
        for (index, peer) in peers.iter().enumerate() {
            for rival in &peers[..index] {
                // A scan cannot tell whether two files are ever linked together.
                if file(peer.registration) == file(rival.registration)
                    && let Some(tie) = self.reader.intersection(&peer.kernel, &rival.kernel)
                    && self.reader.is_allowed(&tie)
                {
                    let example = example(&peer.registration.device, &tie);
                    self.unreachable.insert(format!("{example}: {TIE}"));
                    ties.push(Kernel {
                        status: Status::No,
                        note: Some(TIE.into()),
                        ..tie
                    });
                }
            }
        }
        self.add_unordered(ties);
    }

    /// Adds kernels of equal priority, each with its status.
    fn add_peers(&mut self, peers: Vec<KernelMatch>) {
        let ConstraintReader { op, def, dtypes } = self.reader;
        let mut host_parts = Vec::new();
        let mut usual = Vec::new();
        let mut forbidden = Vec::new();
        for KernelMatch {
            mut kernel,
            registration,
        } in peers
        {
            if !self.reader.is_allowed(&kernel) {
                forbidden.push(kernel);
                continue;
            }
            if let Some(version) = def.and_then(|def| def.removed_in) {
                usual.push(removed(kernel, version));
                continue;
            }
            if is_generic(op, &kernel) {
                kernel.status = Status::Generic;
            }
            if !op.outputs.is_empty() && STUB_CLASSES.contains(&registration.class.as_str()) {
                usual.push(stub(kernel));
                continue;
            }
            if kernel.device != "CPU" && !is_compiled(&kernel.device) {
                kernel.host_memory = host_memory::arguments(op, registration);
                match host_memory::all_on_host(op, def, registration, &kernel.types, dtypes) {
                    Some(types) if types == kernel.types => kernel.status = Status::Host,
                    Some(types) => host_parts.push(Kernel {
                        types,
                        status: Status::Host,
                        ..kernel.clone()
                    }),
                    None => {}
                }
            }
            usual.push(kernel);
        }
        self.add_unordered(host_parts);
        self.add_unordered(usual);
        // Kept, though nothing can use them, for `check` to report.
        self.add_unordered(forbidden);
    }

    fn add_unordered(&mut self, kernels: Vec<Kernel>) {
        let merged = merge(kernels, &self.reader.op.params, self.reader.dtypes);
        self.kernels.extend(merged);
    }
}

/// Among fall-back kernels, priority counts for nothing.
fn priority(registration: &Registration) -> i64 {
    if registration.device == FALLBACK_DEVICE {
        0
    } else {
        registration.priority
    }
}

fn file(registration: &Registration) -> Option<&Name> {
    registration
        .location
        .as_ref()
        .map(|location| &location.file)
}

/// One node that the kernel matches, such as "CPU T=float32".
fn example(device: &str, kernel: &Kernel) -> String {
    let mut words = vec![device.to_owned()];
    for (param, dtypes) in kernel.types.iter() {
        let dtype = dtypes.first().map_or("[]", Name::as_str);
        words.push(format!("{param}={dtype}"));
    }
    words.join(" ")
}

fn removed(kernel: Kernel, version: u32) -> Kernel {
    let note = format_smolstr!("The op was removed in GraphDef version {version}.");
    Kernel {
        status: Status::Refused,
        note: Some(note),
        ..kernel
    }
}

fn stub(kernel: Kernel) -> Kernel {
    Kernel {
        status: Status::Conditional,
        note: Some(STUB.into()),
        ..kernel
    }
}

/// Whether neither the op nor the kernel restricts some param.
fn is_generic(op: &Op, kernel: &Kernel) -> bool {
    op.params.iter().any(|param| {
        let is_open = param.types.is_none() && kernel.types.get(&param.name).is_none();
        // A kernel that picks its main types takes an open list only to pass along or match them.
        is_open && (!param.list || kernel.types.is_empty())
    })
}
