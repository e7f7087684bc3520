//! When an accelerator's kernel does not really use the accelerator.

use super::registry::{OpDef, Registration};
use crate::artifact::{Map, Name, Op};
use crate::text::distinct;

/// These stand for data that lives elsewhere, so their place is evidence of nothing.
const HANDLES: [&str; 2] = ["resource", "variant"];

/// The arguments that the registration keeps on the host, in the op's order.
pub fn arguments(op: &Op, registration: &Registration) -> Vec<Name> {
    let in_order = op
        .inputs
        .keys()
        .chain(op.outputs.keys())
        .filter(|name| registration.host_memory.contains(name));
    distinct(in_order.chain(&registration.host_memory).cloned())
}

/// The part of `types` for which the kernel is `host`: it runs CPU code, or has all its tensors on the host.
pub fn all_on_host(
    op: &Op,
    def: Option<&OpDef>,
    registration: &Registration,
    types: &Map<Vec<Name>>,
    dtypes: &[Name],
) -> Option<Map<Vec<Name>>> {
    if ["CPUDevice", "ThreadPoolDevice"]
        .iter()
        .any(|class| registration.class.contains(class))
    {
        return Some(types.clone());
    } else if op.inputs.is_empty() || op.outputs.is_empty() {
        return None;
    }
    // An op that only passes lists of tensors to a function ignores its kernel's wishes, and keeps int32 on the host.
    let passes_lists = || {
        op.inputs
            .iter()
            .chain(op.outputs.iter())
            .all(|(_, dtype)| op.param(dtype).is_some_and(|param| param.list))
    };
    let is_call = def.is_some_and(OpDef::takes_function) && !op.internal && passes_lists();
    let mut narrowed = types.clone();
    for (name, type_name) in op.inputs.iter().chain(op.outputs.iter()) {
        let pinned = !is_call && registration.host_memory.contains(name);
        let on_host = |dtype: &Name| {
            (pinned && !HANDLES.contains(&dtype.as_str()))
                || dtype == "string"
                || (is_call && dtype == "int32")
        };
        let Some(param) = op.param(type_name) else {
            on_host(type_name).then_some(())?;
            continue;
        };
        let possible = narrowed
            .get(type_name)
            .or(param.types.as_ref())
            .map_or(dtypes, Vec::as_slice);
        let kept: Vec<Name> = possible
            .iter()
            .filter(|dtype| on_host(dtype))
            .cloned()
            .collect();
        if kept.is_empty() {
            return None;
        } else if kept.len() < possible.len() {
            narrowed.0.retain(|(name, _)| name != type_name);
            narrowed.0.push((type_name.clone(), kept));
        }
    }
    Some(narrowed)
}
