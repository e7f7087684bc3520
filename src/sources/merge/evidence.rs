//! What to believe where the files say different things of the same calls.

use crate::artifact::{Kernel, Name, ProcessorEffect, Status};
use crate::text::{distinct, listed, one_note};

/// What a kernel's status rests on, from weakest to strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    NoData,
    Declaration,
    Registration,
    Run,
}

/// The ruling on calls that match all of `kernels`. It has no device and no constraints.
pub fn weigh(kernels: &[&Kernel], processors_differ: bool) -> Kernel {
    let strongest = kernels.iter().map(|kernel| Evidence::of(kernel)).max();
    let mut deciding = kernels.to_vec();
    deciding.retain(|kernel| Some(Evidence::of(kernel)) == strongest);
    deciding.sort_by_key(|kernel| kernel.status);
    let (Some(best), Some(worst)) = (deciding.first(), deciding.last()) else {
        return Kernel {
            status: Status::Unknown,
            ..Kernel::default()
        };
    };

    let mut status = worst.status;
    let mut notes = distinct(deciding.iter().filter_map(|kernel| kernel.note.as_deref()));
    let disagreement = disagreement(&deciding, best.probed);
    let mut per_processor = deciding
        .iter()
        .filter_map(|kernel| kernel.per_processor)
        .max();
    if worst.status.is_worse_than(best.status) {
        if best.probed && processors_differ {
            per_processor = Some(ProcessorEffect::Decides);
        }
        status = Status::Conditional;
        // A file that was merged before may say so already.
        if !notes.iter().any(|note| note.contains(&disagreement)) {
            notes.insert(0, &disagreement);
        }
    }
    Kernel {
        status,
        probed: deciding.iter().all(|kernel| kernel.probed),
        note: one_note(notes).map(Name::from),
        failing: distinct(deciding.iter().flat_map(|kernel| kernel.failing.clone())),
        running: distinct(deciding.iter().flat_map(|kernel| kernel.running.clone())),
        declared: deciding.iter().filter_map(|kernel| kernel.declared).max(),
        per_processor,
        constants: distinct(kernels.iter().flat_map(|kernel| kernel.constants.clone())),
        host_memory: best.host_memory.clone(),
        locations: distinct(kernels.iter().flat_map(|kernel| kernel.locations.clone())),
        ..Kernel::default()
    }
}

fn disagreement(kernels: &[&Kernel], were_run: bool) -> String {
    let statuses = distinct(kernels.iter().map(|kernel| kernel.status.name()));
    let statuses = listed(statuses.iter().map(|name| format!("“{name}”")), "and");
    if were_run {
        format!("It depends on the machine or the build: runs gave {statuses}.")
    } else {
        format!("It depends on the build: registrations give {statuses}.")
    }
}

impl Evidence {
    fn of(kernel: &Kernel) -> Self {
        match kernel.status {
            Status::Unknown => Self::NoData,
            _ if kernel.probed => Self::Run,
            _ if kernel.declared.is_some() => Self::Declaration,
            _ => Self::Registration,
        }
    }
}
