//! The top of the file: what it describes, and its devices.
//!
//! The doc comments on these types are also the descriptions in the published JSON Schema.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::{is_default, yes};
use super::function::Function;
use super::name::Name;
use super::op::{Op, Param};
use super::status::Status;

/// The format version that this release writes.
pub const SCHEMA_VERSION: semver::Version = semver::Version::new(1, 1, 0);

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
    /// The kind of processor on which they were tried, if some results depend on that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub processor: Option<Name>,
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
    /// The device on which the framework may place a function's op that has no kernel here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallback: Option<Name>,
    /// The hardware that what is declared of it holds for, such as `compute capability 9.0`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub assumes: Option<Name>,
    /// True if its kernels come from a table. That defines no op, so a dtype or an opset that an op
    /// does not list is `unknown` here, and not invalid.
    #[serde(default, skip_serializing_if = "is_default")]
    pub imported: bool,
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

    /// The device with exactly this id.
    pub fn device(&self, id: &str) -> Option<&Device> {
        self.devices.iter().find(|device| device.id == id)
    }

    /// The name that tells `op` from the ops of other namespaces.
    pub fn id_of(&self, op: &Op) -> Name {
        match self.prefix_of(op) {
            Some(namespace) => smol_str::format_smolstr!("{namespace}::{}", op.name),
            None => op.name.clone(),
        }
    }

    /// The namespace that `op` is in, which may be the default one.
    pub fn namespace_of<'a>(&'a self, op: &'a Op) -> Option<&'a Name> {
        op.namespace.as_ref().or(self.default_namespace.as_ref())
    }

    /// The namespace in the id of `op`: any but the default one.
    pub fn prefix_of<'a>(&self, op: &'a Op) -> Option<&'a Name> {
        op.namespace
            .as_ref()
            .filter(|_| op.namespace != self.default_namespace)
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
        self.dtype_lists().flatten()
    }

    /// The lists that say which dtypes there are: `dtypes`, or else those of params and functions.
    pub fn dtype_lists(&self) -> impl Iterator<Item = &[Name]> {
        let mut lists = vec![self.dtypes.as_slice()];
        // Validation makes sure that a declared list covers the rest.
        if self.dtypes.is_empty() {
            let params = self.ops.iter().flat_map(|op| &op.params);
            lists.extend(params.filter_map(|param| param.types.as_deref()));
            for function in &self.functions {
                lists.extend([function.dtypes.as_slice(), &function.untraced]);
            }
        }
        lists.into_iter()
    }
}

impl Source {
    /// The build's name in tables and filters.
    pub fn build_name(&self) -> &str {
        self.build.as_deref().unwrap_or("default")
    }
}

impl Device {
    /// A complete device that is shown under its id.
    pub fn new(id: impl Into<Name>) -> Self {
        Self {
            id: id.into(),
            label: None,
            complete: true,
            hidden: false,
            fallback: None,
            assumes: None,
            imported: false,
        }
    }

    /// The column's heading.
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

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.framework, self.version)?;
        self.build
            .iter()
            .try_for_each(|build| write!(f, ", {build} build"))
    }
}
