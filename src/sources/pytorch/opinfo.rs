//! What OpInfo, the list of functions in PyTorch's tests, says of each.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::json;

use super::devices::DECLARED_DEVICES;
use crate::artifact::Name;
use crate::diagnostic::Result;
use crate::sources::worker::Worker;

/// Those that PyTorch's tests try with every function, so that a list's silence on one means no.
pub const TESTED_DTYPES: [&str; 12] = [
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "complex64",
    "complex128",
    "bool",
];

/// Those that many functions run without declaring it.
const OTHER_DTYPES: [&str; 6] = [
    "uint16",
    "uint32",
    "uint64",
    "complex32",
    "float8_e4m3fn",
    "float8_e5m2",
];

/// A public function.
#[derive(Deserialize)]
pub struct PublicFunction {
    pub name: Name,
    /// Its other full names.
    pub aliases: Vec<Name>,
    pub is_documented: bool,
    /// False for a property, such as `torch.Tensor.mT`.
    pub is_callable: bool,
    pub kind: FunctionKind,
    /// Empty if OpInfo leaves it out.
    pub forms: Vec<TestedForm>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FunctionKind {
    Elementwise,
    Reduction,
    Other,
}

/// One entry of OpInfo: a mode of the function, or only another set-up for its tests.
#[derive(Deserialize)]
pub struct TestedForm {
    /// Empty for the usual one.
    pub name: Name,
    pub has_backward: bool,
    /// For each of [`DECLARED_DEVICES`].
    pub devices: BTreeMap<Name, DtypeLists>,
}

/// What one form declares for one device.
#[derive(Deserialize)]
pub struct DtypeLists {
    pub forward: BTreeSet<Name>,
    pub backward: BTreeSet<Name>,
    /// Those of `forward` for which the tests on this device are skipped, or expected to fail.
    pub doubted: BTreeSet<Name>,
    /// Whether a test makes sure that the other dtypes fail.
    pub is_tested: bool,
}

/// Every public function. Those that OpInfo leaves out come last.
pub fn read(worker: &mut Worker) -> Result<Vec<PublicFunction>> {
    worker.call(
        "describe_functions",
        &json!({ "devices": DECLARED_DEVICES }),
    )
}

/// The dtypes of every function's table, in order.
pub fn dtypes() -> impl Iterator<Item = Name> {
    let names = TESTED_DTYPES.into_iter().chain(OTHER_DTYPES);
    names.map(Name::new_static)
}
