//! The states that a combination can be in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a device does with a combination of dtypes. Ordered from best to worst.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A kernel is registered.
    #[default]
    Yes,
    /// Neither the kernel nor the op restricts the type, and nothing has run it.
    Generic,
    /// Only under a stated condition.
    Conditional,
    /// Registered for an accelerator, but all its data stays in host memory, or it runs CPU code.
    Host,
    /// No kernel of its own, but it runs through a cast or a decomposition.
    Indirect,
    /// The artifact does not cover it.
    Unknown,
    /// Registered, but it fails when run.
    Refused,
    /// No kernel.
    No,
}

impl Status {
    /// Every status, from best to worst.
    pub const ALL: [Self; 8] = [
        Self::Yes,
        Self::Generic,
        Self::Conditional,
        Self::Host,
        Self::Indirect,
        Self::Unknown,
        Self::Refused,
        Self::No,
    ];

    /// The word in artifacts, notes and JSON output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::Generic => "generic",
            Self::Conditional => "conditional",
            Self::Host => "host",
            Self::Indirect => "indirect",
            Self::Unknown => "unknown",
            Self::Refused => "refused",
            Self::No => "no",
        }
    }

    /// The worst of `statuses`, or `yes` if there are none.
    pub fn worst(statuses: impl IntoIterator<Item = Self>) -> Self {
        statuses.into_iter().max().unwrap_or(Self::Yes)
    }

    /// Whether it comes later in the order, and is not merely another way to be as good.
    pub fn is_worse_than(self, other: Self) -> bool {
        let is_tie = matches!(
            (other, self),
            (Self::Yes, Self::Generic) | (Self::Host, Self::Indirect) | (Self::Refused, Self::No)
        );
        self > other && !is_tie
    }

    /// Whether the op can be expected to run.
    pub fn is_usable(self) -> bool {
        self < Self::Unknown
    }

    /// Whether the framework's own lookup finds a kernel.
    pub fn has_kernel(self) -> bool {
        !matches!(self, Self::Indirect | Self::Unknown | Self::No)
    }
}
