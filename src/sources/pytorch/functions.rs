//! A public function's kernels: from its runs where a device was run, else from its declarations.

use indexmap::IndexMap;

use super::declared::DeclaredDtypes;
use super::devices::TorchDevice;
use super::opinfo::{self, PublicFunction};
use super::overloads::Dispatcher;
use super::probe::{SeenCell, SeenFunction};
use super::runs;
use crate::artifact::{Declared, Function, Kernel, Name, Op, Status};

/// Gives `op` its kernels, and the ids of the samples that were tried.
pub fn fill_in(
    op: &mut Op,
    function: &PublicFunction,
    seen: &SeenFunction,
    devices: &[TorchDevice],
    dispatcher: &Dispatcher,
) {
    for device in devices {
        let missing_op = dispatcher.first_missing(&seen.trace.always, device);
        let declarations = DeclaredDtypes::new(function, device, seen, missing_op);
        let mut dtypes_by_kernel: IndexMap<Kernel, Vec<Name>> = IndexMap::new();
        for dtype in opinfo::dtypes() {
            let kernel = match (seen.cells.get(&device.id), &declarations) {
                (Some(cells), _) => runs::kernel(&cells[&dtype], device, &dtype),
                (None, Some(declarations)) => declarations.kernel(&dtype),
                (None, None) => Kernel {
                    status: Status::Unknown,
                    ..Kernel::default()
                },
            };
            dtypes_by_kernel.entry(kernel).or_default().push(dtype);
        }
        op.kernels.extend(kernels(dtypes_by_kernel, &device.id));
    }
    let cells = seen.cells.values().flat_map(|cells| cells.values());
    op.samples = runs::ids(cells.flat_map(|cell| match cell {
        SeenCell::Runs(runs) => runs.as_slice(),
        SeenCell::Crashed | SeenCell::NotRun => &[],
    }));
}

/// The op of a function that OpInfo leaves out.
pub fn without_tests(mut op: Op, devices: &[TorchDevice]) -> Op {
    op.kernels.extend(devices.iter().map(|device| Kernel {
        device: device.id.clone(),
        status: Status::Unknown,
        declared: Some(Declared::Absent),
        note: Some("PyTorch’s tests have no samples for it.".into()),
        ..Kernel::default()
    }));
    op
}

/// The kernel for the most dtypes comes last, where it need not name them.
fn kernels(mut dtypes_by_kernel: IndexMap<Kernel, Vec<Name>>, device: &Name) -> Vec<Kernel> {
    dtypes_by_kernel.sort_by(|_, one, _, other| one.len().cmp(&other.len()));
    let mut kernels = Vec::new();
    for (mut kernel, dtypes) in dtypes_by_kernel {
        kernel.device = device.clone();
        kernel.types.set(Function::PARAM.into(), dtypes);
        kernels.push(kernel);
    }
    if let Some(last) = kernels.last_mut() {
        last.types.0.clear();
    }
    kernels
}
