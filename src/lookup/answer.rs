//! What one release says about one combination on one device, for an op or a function.

use super::combination::Call;
use super::verdict::Verdict;
use crate::artifact::Status;

/// The result of a lookup. It knows nothing of notes or of other releases.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Answer<'a> {
    Op(Verdict<'a>),
    Function(Trace<'a>),
    Gap(Gap),
}

/// Why there is no kernel to ask.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gap {
    /// The op's definition forbids the combination.
    Forbidden,
    /// The release lacks the op or function, which amounts to this status.
    Absent(Status),
    /// The op has a kernel, but the data does not say for which dtypes.
    DtypesUnstated,
    /// The function's example did not trace with this dtype.
    Untraced,
    /// The data says nothing, as on a device or at an opset that it does not have.
    Uncovered,
}

/// The ops that a function runs for one dtype.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Trace<'a> {
    pub steps: Vec<Step<'a>>,
}

/// One op of a trace, and its verdict.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Step<'a> {
    pub call: Call<'a>,
    pub verdict: Verdict<'a>,
    /// Whether the op only computes shapes or indices, or calls other ops.
    pub is_auxiliary: bool,
    /// Whether the op takes no input, as a constant does.
    pub is_source: bool,
}

impl Answer<'_> {
    /// The answer in one word.
    pub fn status(&self) -> Status {
        match self {
            Self::Op(verdict) => verdict.status(),
            Self::Function(trace) => trace.status(),
            Self::Gap(gap) => gap.status(),
        }
    }

    /// Whether it rests on a run of this very combination. Of a function, only the ops are run.
    pub fn is_probed(&self) -> bool {
        matches!(self, Self::Op(verdict) if verdict.is_probed())
    }

    /// The answer for particular dtypes, if this one comes from data that names none.
    pub fn without_claim_on_dtypes(self) -> Self {
        match self.status() {
            status if status.is_usable() => Self::Gap(Gap::DtypesUnstated),
            // Whatever a probe tried, it was not these dtypes.
            status => Self::Op(Verdict::plain(status)),
        }
    }
}

impl Gap {
    /// What the gap amounts to.
    pub fn status(self) -> Status {
        match self {
            Self::Forbidden => Status::No,
            Self::Absent(status) => status,
            Self::DtypesUnstated | Self::Untraced | Self::Uncovered => Status::Unknown,
        }
    }
}

impl Trace<'_> {
    /// That of its worst step.
    pub fn status(&self) -> Status {
        Status::worst(self.steps.iter().map(Step::status))
    }
}

impl Step<'_> {
    /// What the step means for its function.
    pub fn status(&self) -> Status {
        self.weigh(self.verdict.status())
    }

    /// What it means for the function if the op has this status.
    pub fn weigh(&self, status: Status) -> Status {
        match status {
            // Frameworks keep shapes on the host on purpose, and the data does not follow them.
            Status::Host if self.is_auxiliary => Status::Yes,
            // A constant has no data to refuse.
            Status::Generic if self.is_auxiliary || self.is_source => Status::Yes,
            status => status,
        }
    }
}
