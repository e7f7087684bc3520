//! Bounds the work on an op whose kernels overlap in more ways than anyone could read.

use crate::diagnostic::Diagnostic;

/// A fraction of a second.
const BASE_WORK: usize = 4_000_000;
/// More data earns more work, so that mere size is never refused.
const WORK_PER_RULE: usize = 256;

/// The work that may still be done, counted in rules looked at.
pub struct Budget(usize);

/// The budget ran out.
#[derive(Debug)]
pub struct TooComplex;

impl Budget {
    /// The budget for work on so many rules.
    pub fn for_rules(count: usize) -> Self {
        Self(BASE_WORK + count * WORK_PER_RULE)
    }

    /// Once this has failed, it always does.
    pub fn spend(&mut self, work: usize) -> Result<(), TooComplex> {
        self.0 = self.0.saturating_sub(work);
        if self.0 == 0 { Err(TooComplex) } else { Ok(()) }
    }
}

impl TooComplex {
    /// The message for the op or function `id`.
    pub fn about(self, id: &str) -> Diagnostic {
        let message =
            format!("the kernels of `{id}` overlap in too many ways to be listed as rows");
        Diagnostic::error(message)
            .help("narrow a table with `dtypes=`, `devices=` or `history=false`")
            .help("`query` still answers for one combination")
    }
}
