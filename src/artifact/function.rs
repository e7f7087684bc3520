//! A function: the ops in the traces of an example call.
//!
//! The doc comments on these types are also the descriptions in the published JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::map::Map;
use super::name::Name;
use super::scalar::Scalar;

/// A function, as the ops that it uses.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Function {
    /// The name that users call.
    pub name: Name,
    /// Other names, which work wherever the name does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Name>,
    /// What it does, in a sentence of plain text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The address of its own documentation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// The group that it is in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<Name>,
    /// The call that was traced, as code.
    #[serde(default, skip_serializing_if = "is_default")]
    pub example: Option<String>,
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
    /// True if it only computes shapes or indices, or calls other ops. It then never makes the
    /// function `host` or `generic`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub auxiliary: bool,
}

impl Function {
    /// The name of a function's one param.
    pub const PARAM: &str = "dtype";
}

impl Use {
    /// What stands for the function's dtype in [`Use::types`].
    pub const TRACED_DTYPE: &str = "$";
}
