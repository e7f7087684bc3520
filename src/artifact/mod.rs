//! The JSON format: one file describes one build of one version of one framework.
//!
//! The doc comments on these types are also the descriptions in the published JSON Schema.

pub mod dtype;
mod load;
mod map;
mod path;
mod status;
mod validate;
mod write;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use map::Map;
pub use status::Status;
pub use validate::MAX_DTYPES;

/// A short string. Most are stored inline, which keeps loading free of allocations.
pub type Name = smol_str::SmolStr;

/// The format version that this release writes.
pub const SCHEMA_VERSION: semver::Version = semver::Version::new(1, 0, 0);

/// The kernels of one build of one version of one framework.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an artifact: an object with `schema_version`, `source`, `devices` and `ops`"
)]
#[schemars(title = "mdbook-kernel-support artifact")]
pub struct Artifact {
    /// Where an editor finds this schema. Ignored.
    #[serde(rename = "$schema", default, skip_serializing_if = "is_default")]
    pub schema_url: Option<String>,
    /// The version of this format, in semver.
    pub schema_version: Name,
    pub source: Source,
    /// The devices, in the order of their columns.
    pub devices: Vec<Device>,
    /// Every dtype of the framework, in the order to show them. Needed by params without `types`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dtypes: Vec<Name>,
    /// The namespace whose ops go by their bare names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default_namespace: Option<Name>,
    pub ops: Vec<Op>,
    /// Functions that are made of ops.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<Function>,
}

/// What the artifact describes, and how the data was captured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with `framework` and `version`"
)]
pub struct Source {
    /// The framework's name, as readers know it.
    pub framework: Name,
    /// The framework's version. It need not be semver.
    pub version: Name,
    /// What tells this build from others of the same version, such as `CUDA`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub build: Option<Name>,
    /// True if the data was read from source code and not from a running framework.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scanned: bool,
    /// The devices on which kernels were really tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probed: Vec<Name>,
}

/// A device: one column of a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a device, such as {\"id\": \"CPU\"}")]
pub struct Device {
    /// The name by which kernels refer to it.
    pub id: Name,
    /// The column's heading, if not the id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<Name>,
    /// False if the artifact may lack some of its kernels: no match then reads `unknown`, not `no`.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub complete: bool,
    /// True if it gets a column only when asked for by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// The device on which the framework may place an op of a function that has no kernel on this one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallback: Option<Name>,
}

/// An op's definition and kernels.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an op: an object with `name` and `kernels`"
)]
pub struct Op {
    /// The op's name.
    pub name: Name,
    /// Its namespace, if not the default one. Directives then call it `namespace::name`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace: Option<Name>,
    /// The opsets in which this entry holds. An op has one entry for each range.
    #[serde(default, skip_serializing_if = "is_default")]
    pub opsets: Option<Opsets>,
    /// True if overviews leave it out unless asked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub internal: bool,
    /// True if the op's definition was not captured, so that `params` may be incomplete.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial: bool,
    /// The type params.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub params: Vec<Param>,
    /// The attributes that `when` could name, each with its default or `null`. They show when one is new.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub attrs: Map<Option<Scalar>>,
    /// Each input's name and its param or dtype.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub inputs: Map<Name>,
    /// Each output's name and its param or dtype.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub outputs: Map<Name>,
    /// Registrations that the framework can never pick, each with the reason, for `check` to report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreachable: Vec<String>,
    /// For a device and a type for each param, the first kernel that matches decides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kernels: Vec<Kernel>,
}

/// A range of opsets, both ends included.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Opsets {
    /// The first opset.
    pub from: u32,
    /// The last opset.
    pub to: u32,
}

/// A type param of an op.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a param, such as {\"name\": \"T\", \"types\": [\"float32\"]}"
)]
pub struct Param {
    /// The param's name.
    pub name: Name,
    /// The dtypes that the op's definition allows. Without it, all of the artifact's `dtypes`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub types: Option<Vec<Name>>,
    /// True if it takes a list of dtypes. A kernel must allow every item.
    #[serde(default, skip_serializing_if = "is_default")]
    pub list: bool,
    /// The dtype that it has when none is given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<Name>,
}

/// The answer for some combinations of dtypes on one device.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a kernel, such as {\"device\": \"CPU\"}"
)]
pub struct Kernel {
    /// A device's id.
    pub device: Name,
    /// The dtypes that match, for each param named. A param left out matches any dtype.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub types: Map<Vec<Name>>,
    /// The values that match, for attributes that are not types.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub when: Map<Vec<Scalar>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: Status,
    /// True if the status comes from really trying these combinations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub probed: bool,
    /// The inputs and outputs that stay in host memory.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub host_memory: Vec<Name>,
    /// Plain text, shown as a footnote.
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Option<Name>,
    /// Where it is registered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locations: Vec<SourceLine>,
}

/// The value of an attribute that is not a type.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(untagged, expecting = "expected a string, an integer or a boolean")]
pub enum Scalar {
    Text(Name),
    Integer(i64),
    Boolean(bool),
}

/// A line of the framework's source code.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct SourceLine {
    /// The path from the repository's root, with forward slashes.
    pub file: Name,
    /// The line, from 1.
    pub line: u32,
}

/// A function, as the ops that it uses.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Function {
    /// The name that users call.
    pub name: Name,
    /// The dtypes for which the example call traced.
    pub dtypes: Vec<Name>,
    /// The dtypes for which it did not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untraced: Vec<Name>,
    /// The ops in its traces.
    pub uses: Vec<Use>,
}

/// One use of an op by a function.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Use {
    /// The op's name.
    pub op: Name,
    /// The dtype of each param, or several for a list. `$` stands for the function's dtype.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub types: Map<Vec<Name>>,
    /// The values of the attributes that the op's kernels depend on.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub attrs: Map<Scalar>,
    /// The function's dtypes whose traces have this use. Without it, all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only: Option<Vec<Name>>,
    /// True if it only computes shapes or indices, or calls other ops. It then never makes the function `host` or `generic`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub auxiliary: bool,
}

impl Use {
    /// What stands for the function's dtype in [`Use::types`].
    pub const TRACED_DTYPE: &str = "$";
}

impl Artifact {
    /// An artifact of the current format with no ops yet.
    pub fn new(source: Source, devices: Vec<Device>) -> Self {
        Self {
            schema_version: SCHEMA_VERSION.to_string().into(),
            source,
            devices,
            ..Self::default()
        }
    }

    /// The format's JSON Schema.
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(Self).to_value()
    }

    pub fn device(&self, id: &str) -> Option<&Device> {
        self.devices.iter().find(|device| device.id == id)
    }

    /// The name that tells `op` from the ops of other namespaces.
    pub fn id_of(&self, op: &Op) -> Name {
        match &op.namespace {
            Some(namespace) if op.namespace != self.default_namespace => {
                smol_str::format_smolstr!("{namespace}::{}", op.name)
            }
            _ => op.name.clone(),
        }
    }

    /// An op counts once, however many entries it has.
    pub fn op_count(&self) -> usize {
        self.ops
            .iter()
            .map(|op| self.id_of(op))
            .collect::<std::collections::HashSet<_>>()
            .len()
    }

    /// The dtypes that `param` may take.
    pub fn allowed<'a>(&'a self, param: &'a Param) -> &'a [Name] {
        param.types.as_deref().unwrap_or(&self.dtypes)
    }

    /// Every dtype that the framework has, with repeats, the declared ones first.
    pub fn all_dtypes(&self) -> impl Iterator<Item = &Name> {
        // Validation has made sure that a declared list covers the rest.
        let (ops, functions) = if self.dtypes.is_empty() {
            (&self.ops[..], &self.functions[..])
        } else {
            (&[][..], &[][..])
        };
        let of_params = ops
            .iter()
            .flat_map(|op| &op.params)
            .flat_map(|param| param.types.iter().flatten());
        let of_functions = functions
            .iter()
            .flat_map(|function| function.dtypes.iter().chain(&function.untraced));
        self.dtypes.iter().chain(of_params).chain(of_functions)
    }
}

impl Device {
    pub fn new(id: impl Into<Name>) -> Self {
        Self {
            id: id.into(),
            label: None,
            complete: true,
            hidden: false,
            fallback: None,
        }
    }

    pub fn label(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.id)
    }

    /// The answer when no kernel matches.
    pub fn unmatched(&self) -> Status {
        if self.complete {
            Status::No
        } else {
            Status::Unknown
        }
    }
}

impl Op {
    /// The opset that was asked for, or else this entry's newest, if the op has opsets at all.
    pub fn opset_shown(&self, asked: Option<u32>) -> Option<u32> {
        self.opsets.map(|range| asked.unwrap_or(range.to))
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.params.iter().find(|param| param.name == name)
    }
}

impl Opsets {
    pub fn contains(self, opset: u32) -> bool {
        (self.from..=self.to).contains(&opset)
    }
}

impl fmt::Display for Opsets {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.from == self.to {
            write!(f, "opset {}", self.from)
        } else {
            write!(f, "opsets {}–{}", self.from, self.to)
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.framework, self.version)?;
        self.build
            .iter()
            .try_for_each(|build| write!(f, ", {build} build"))
    }
}

impl Scalar {
    /// The value as it is typed on a command line, which is how values are compared.
    pub fn text(&self) -> Name {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(number) => smol_str::format_smolstr!("{number}"),
            Self::Boolean(flag) => smol_str::format_smolstr!("{flag}"),
        }
    }
}

fn yes() -> bool {
    true
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
