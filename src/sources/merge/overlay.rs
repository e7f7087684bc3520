//! Lays several lists of kernels over each other, without listing any combination.
//!
//! Each kernel of one list is cut by each of the next, in order. The first overlap that matches a
//! call is then that of each list's own first match, for mixed lists and conditions too.

use super::evidence::weigh;
use crate::artifact::{Device, Kernel, Map, Name, Op, Param, Status};
use crate::sources::constraints::Constraints;
use crate::text::distinct;

/// For one op on one device.
pub const MAX_KERNELS: usize = 10_000;

/// What one file says of an op on a device. Its last kernel matches every call.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KernelList(Vec<Kernel>);

/// The calls that match one kernel of each list so far, and those kernels.
struct Overlap<'a> {
    calls: Constraints,
    kernels: Vec<&'a Kernel>,
}

impl KernelList {
    /// The op's kernels for `device`. Of dtypes outside `covered` the file knows nothing.
    pub fn new(op: &Op, device: &Device, covered: Map<Vec<Name>>) -> Self {
        let covered = Constraints {
            types: covered,
            when: Map::default(),
        };
        let unmatched = catch_all(device.unmatched());
        let mut kernels = Vec::new();
        for kernel in op.kernels_on(&device.id).chain([&unmatched]) {
            if let Some(Constraints { types, when }) = covered.and(kernel, &op.params) {
                kernels.push(Kernel {
                    types,
                    when,
                    ..kernel.clone()
                });
            }
        }
        if !covered.types.is_empty() {
            kernels.push(catch_all(Status::Unknown));
        }
        Self(kernels)
    }

    /// What a list that names no dtypes says of particular ones.
    pub fn without_claim_on_dtypes(mut self) -> Self {
        for kernel in self.0.iter_mut().filter(|it| it.status.is_usable()) {
            let status = kernel.status.name();
            let own_note = kernel.note.as_deref().unwrap_or_default();
            let note = format!("Its source says “{status}”, but not for which dtypes. {own_note}");
            kernel.note = Some(note.trim_end().into());
            kernel.status = Status::Unknown;
        }
        self
    }
}

/// The kernels of the merged `device`, or `None` if there would be over [`MAX_KERNELS`].
pub fn overlay(
    lists: Vec<KernelList>,
    device: &Device,
    params: &[Param],
    processors_differ: bool,
) -> Option<Vec<Kernel>> {
    let lists = distinct(lists);
    let mut overlaps = vec![Overlap {
        calls: Constraints::default(),
        kernels: Vec::new(),
    }];
    for list in &lists {
        overlaps = cut(&overlaps, list, params)?;
    }
    let mut kernels = Vec::new();
    for Overlap {
        calls,
        kernels: matched,
    } in overlaps
    {
        kernels.push(Kernel {
            device: device.id.clone(),
            types: calls.types,
            when: calls.when,
            ..weigh(&matched, processors_differ)
        });
    }
    let implied = Kernel {
        device: device.id.clone(),
        ..catch_all(device.unmatched())
    };
    kernels.pop_if(|last| *last == implied);
    Some(kernels)
}

fn cut<'a>(
    overlaps: &[Overlap<'a>],
    list: &'a KernelList,
    params: &[Param],
) -> Option<Vec<Overlap<'a>>> {
    let mut parts: Vec<Overlap> = Vec::new();
    for overlap in overlaps {
        for kernel in &list.0 {
            if let Some(calls) = overlap.calls.and(kernel, params)
                && !parts.iter().any(|earlier| earlier.calls.include(&calls))
            {
                let kernels = [overlap.kernels.as_slice(), &[kernel]].concat();
                parts.push(Overlap { calls, kernels });
            }
            if parts.len() > MAX_KERNELS {
                return None;
            }
        }
    }
    Some(parts)
}

fn catch_all(status: Status) -> Kernel {
    Kernel {
        status,
        ..Kernel::default()
    }
}
