//! What the runs of a function's samples mean for one dtype on one device.

use std::collections::BTreeSet;

use super::devices::TorchDevice;
use super::failures;
use super::probe::SeenCell;
use crate::artifact::{Kernel, Name, Status};
use crate::sources::probe::SampleRun;
use crate::text::listed;

/// A fall-back's footnote names no more ops than this.
const OPS_NAMED: usize = 3;

/// The kernel for the cell, without a device or types.
pub fn kernel(cell: &SeenCell, device: &TorchDevice, dtype: &str) -> Kernel {
    let reason = match cell {
        SeenCell::Runs(runs) => return of_runs(runs, device, dtype),
        // The other samples may well run.
        SeenCell::Crashed => "One of PyTorch’s samples crashes the process.",
        SeenCell::NotRun => "None of PyTorch’s samples could be tried.",
    };
    Kernel {
        status: Status::Unknown,
        note: Some(reason.into()),
        ..Kernel::default()
    }
}

fn of_runs(runs: &[SampleRun], device: &TorchDevice, dtype: &str) -> Kernel {
    let (ran, failed): (Vec<&SampleRun>, Vec<&SampleRun>) =
        runs.iter().partition(|run| run.has_run());
    let fallback = fallback(&ran);
    let mut kernel = Kernel {
        probed: true,
        ..Kernel::default()
    };
    let mut notes = Vec::new();
    if ran.is_empty() {
        kernel.status = Status::No;
        // On the CPU the reason is the dtype. Elsewhere it may be anything, and its vendor must know.
        if device.name != "cpu" {
            notes.push(failures::reason(&failed, dtype));
        }
    } else if !failed.is_empty() {
        kernel.status = Status::Conditional;
        kernel.failing = ids(failed.iter().copied());
        kernel.running = ids(ran.iter().copied());
        notes.push(failures::explain(&ran, &failed, dtype));
    } else if fallback.is_some() {
        kernel.status = Status::Host;
    }
    if fallback.is_none() && ran.iter().any(|run| run.backward_fell_back) {
        notes.push("The backward pass falls back to the CPU.".to_owned());
    }
    notes.extend(fallback);
    notes.extend(failures::backward(&ran));
    kernel.note = (!notes.is_empty()).then(|| notes.join(" ").into());
    kernel
}

/// The ids of the samples, sorted and each once.
pub fn ids<'a>(runs: impl Iterator<Item = &'a SampleRun>) -> Vec<Name> {
    let ids: BTreeSet<&Name> = runs.map(|run| &run.id).collect();
    ids.into_iter().cloned().collect()
}

fn fallback(ran: &[&SampleRun]) -> Option<String> {
    let ops = ran.iter().find_map(|run| run.fell_back.as_deref())?;
    Some(match ops.len() {
        0 => "It falls back to the CPU.".to_owned(),
        1..=OPS_NAMED => format!("It falls back to the CPU for {}.", listed(ops, "and")),
        _ => {
            let first = ops[..OPS_NAMED].join(", ");
            format!("It falls back to the CPU for {first} and other ops.")
        }
    })
}
