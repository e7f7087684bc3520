//! When an accelerator's kernel does not really use the accelerator.

use super::registry::{OpDef, Registration};
use crate::artifact::{Map, Name, Op};
use crate::text::distinct;

/// These stand for data that lives elsewhere, so their place is evidence of nothing.
const HANDLES: [&str; 2] = ["resource", "variant"];

/// A kernel's class names one of these if it runs CPU code.
const CPU_CLASSES: [&str; 2] = ["CPUDevice", "ThreadPoolDevice"];

/// What decides where an argument's tensor is kept.
#[derive(Clone, Copy)]
enum MemoryRule {
    /// The registration names the argument in `HostMemory`.
    Pinned,
    /// The op only passes it to a function, and then ignores the registration's wishes.
    PassedOn,
    Usual,
}

impl MemoryRule {
    fn keeps_on_host(self, dtype: &str) -> bool {
        match self {
            Self::Pinned => !HANDLES.contains(&dtype),
            Self::PassedOn => matches!(dtype, "string" | "int32"),
            Self::Usual => dtype == "string",
        }
    }
}

/// The arguments that the registration keeps on the host, in the op's order.
pub fn arguments(op: &Op, registration: &Registration) -> Vec<Name> {
    let all = op.inputs.keys().chain(op.outputs.keys());
    let in_order = all.filter(|name| registration.host_memory.contains(name));
    distinct(in_order.chain(&registration.host_memory).cloned())
}

/// The part of `types` for which the kernel runs CPU code, or has all its tensors on the host.
pub fn all_on_host(
    op: &Op,
    def: Option<&OpDef>,
    registration: &Registration,
    types: &Map<Vec<Name>>,
    dtypes: &[Name],
) -> Option<Map<Vec<Name>>> {
    if CPU_CLASSES
        .iter()
        .any(|class| registration.class.contains(class))
    {
        return Some(types.clone());
    }
    if op.inputs.is_empty() || op.outputs.is_empty() {
        return None;
    }

    let is_call = only_calls_a_function(op, def);
    let mut narrowed = types.clone();
    for (name, type_name) in op.inputs.iter().chain(op.outputs.iter()) {
        let rule = if is_call {
            MemoryRule::PassedOn
        } else if registration.host_memory.contains(name) {
            MemoryRule::Pinned
        } else {
            MemoryRule::Usual
        };
        let possible = match op.param(type_name) {
            Some(param) => {
                let constraint = narrowed.get(type_name).or(param.types.as_ref());
                constraint.map_or(dtypes, Vec::as_slice)
            }
            None => std::slice::from_ref(type_name),
        };
        let mut kept = possible.to_vec();
        kept.retain(|dtype| rule.keeps_on_host(dtype));
        if kept.is_empty() {
            return None;
        }
        if kept.len() < possible.len() {
            narrowed.0.retain(|(param, _)| param != type_name);
            narrowed.0.push((type_name.clone(), kept));
        }
    }
    Some(narrowed)
}

/// Whether all that the op does is to pass lists of tensors to a function and back.
fn only_calls_a_function(op: &Op, def: Option<&OpDef>) -> bool {
    let mut arguments = op.inputs.iter().chain(op.outputs.iter());
    def.is_some_and(OpDef::takes_function)
        && !op.internal
        && arguments.all(|(_, type_name)| op.param(type_name).is_some_and(|param| param.list))
}
