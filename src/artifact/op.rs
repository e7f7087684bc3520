//! An op: its params and its kernels.
//!
//! The doc comments on these types are also the descriptions in the published JSON Schema.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::map::Map;
use super::name::Name;
use super::scalar::Scalar;
use super::status::Status;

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
    /// Other names, which work wherever the name does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Name>,
    /// What it does, in a sentence of plain text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The address of its own documentation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// The group that it is in, such as `Linear algebra`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<Name>,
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
    /// The attributes that are not type params, each with its default or `null`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub attrs: Map<Option<Scalar>>,
    /// Each input's name and its param or dtype.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub inputs: Map<Name>,
    /// Each output's name and its param or dtype.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub outputs: Map<Name>,
    /// Registrations that the framework can never pick, each with the reason, for `check`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreachable: Vec<String>,
    /// The ids of the ops that were seen to call this one, the most direct first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub used_by: Vec<Name>,
    /// An id for each of the framework's sample calls that was tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Name>,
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
    /// The last opset. Without it, the range has no end.
    #[serde(default = "endless", skip_serializing_if = "is_endless")]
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
    /// The ids of the op's `samples` that fail, if others run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<Name>,
    /// The ids of those others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub running: Vec<Name>,
    /// Set if the status comes from a list of dtypes in the framework's tests.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declared: Option<Declared>,
    /// Set if trying them on another kind of processor may give another status.
    #[serde(default, skip_serializing_if = "is_default")]
    pub per_processor: Option<ProcessorEffect>,
    /// The inputs whose values must be known when the op is compiled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constants: Vec<Name>,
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

/// Whose list of dtypes a status comes from.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Declared {
    /// The device has a list of its own.
    Own,
    /// It has none, and inherits the default one.
    Inherited,
    /// The tests leave the op out.
    Absent,
}

/// What the processor has to do with a status.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum ProcessorEffect {
    /// The portable code fails, and that for some processors runs.
    Enables,
    /// The portable code runs, and that for some processors fails.
    Breaks,
    /// Runs on several kinds of processor disagreed.
    Decides,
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

impl Op {
    /// The opset that was asked for, or else this entry's newest, if the op has opsets at all.
    pub fn opset_shown(&self, asked: Option<u32>) -> Option<u32> {
        self.opsets.map(|range| asked.unwrap_or(range.to))
    }

    /// Whether this entry is the op at `opset`. One without opsets is that at all of them.
    pub fn holds_at(&self, opset: u32) -> bool {
        self.opsets.is_none_or(|range| range.contains(opset))
    }

    /// Whether this entry only says that from some opset on, nothing runs the op.
    pub fn only_ends_support(&self) -> bool {
        self.opsets.is_some_and(|range| is_endless(&range.to))
            && self.kernels.iter().all(|kernel| !kernel.status.is_usable())
    }

    /// The kernels of one device, in order.
    pub fn kernels_on<'a>(&'a self, device: &str) -> impl Iterator<Item = &'a Kernel> + Clone {
        self.kernels
            .iter()
            .filter(move |kernel| kernel.device == device)
    }

    /// Whether a list of several dtypes might match another kernel than its items do alone.
    pub fn may_tell_mixed_lists(&self, param: &str, device: &str) -> bool {
        let mut kernels = self.kernels_on(device);
        kernels.clone().count() > 1 && kernels.any(|kernel| kernel.types.get(param).is_some())
    }

    /// The params, the listed attributes and those that kernels depend on, with repeats.
    pub fn attribute_names(&self) -> impl Iterator<Item = &Name> {
        let params = self.params.iter().map(|param| &param.name);
        let conditions = self.kernels.iter().flat_map(|kernel| kernel.when.keys());
        params.chain(self.attrs.keys()).chain(conditions)
    }

    /// The param with this name.
    pub fn param(&self, name: &str) -> Option<&Param> {
        self.params.iter().find(|param| param.name == name)
    }
}

impl Opsets {
    /// Where a range ends that has no last opset.
    pub const ENDLESS: u32 = u32::MAX;
    /// Where an entry without opsets holds.
    pub const EVERY: Self = Self {
        from: 1,
        to: Self::ENDLESS,
    };

    /// The rising ranges in which none of the `bounds` starts or ends, and that one of them covers.
    pub fn stretches(bounds: &[Self]) -> Vec<Self> {
        let mut ends: Vec<u32> = bounds.iter().map(|range| range.to).collect();
        ends.extend(bounds.iter().filter_map(|range| range.from.checked_sub(1)));
        ends.sort_unstable();
        ends.dedup();
        let mut from = 0;
        let mut ranges = Vec::new();
        for to in ends {
            ranges.push(Self { from, to });
            from = to.saturating_add(1);
        }
        ranges.retain(|range| bounds.iter().any(|bound| bound.contains(range.from)));
        ranges
    }

    /// Rising `ranges`, with those that follow straight on each other as one.
    pub fn joined(ranges: &[Self]) -> Vec<Self> {
        let runs = ranges.chunk_by(|one, next| one.leads_to(*next));
        runs.map(|run| run[0].span(run[run.len() - 1])).collect()
    }

    /// Whether `next` starts straight after it.
    pub fn leads_to(self, next: Self) -> bool {
        self.to.checked_add(1) == Some(next.from)
    }

    /// `13`, `7–12` or `13+`.
    pub fn numbers(self) -> String {
        match self {
            Self { from, to } if is_endless(&to) => format!("{from}+"),
            Self { from, to } if from == to => from.to_string(),
            Self { from, to } => format!("{from}–{to}"),
        }
    }

    /// The range of one opset.
    pub fn only(opset: u32) -> Self {
        Self {
            from: opset,
            to: opset,
        }
    }

    /// The shortest range that has both.
    pub fn span(self, other: Self) -> Self {
        Self {
            from: self.from.min(other.from),
            to: self.to.max(other.to),
        }
    }

    /// Whether `opset` is in the range.
    pub fn contains(self, opset: u32) -> bool {
        (self.from..=self.to).contains(&opset)
    }
}

impl fmt::Display for Opsets {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let noun = if self.from == self.to {
            "opset"
        } else {
            "opsets"
        };
        write!(f, "{noun} {}", self.numbers())
    }
}

fn endless() -> u32 {
    Opsets::ENDLESS
}

fn is_endless(to: &u32) -> bool {
    *to == Opsets::ENDLESS
}
