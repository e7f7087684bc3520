//! How a command ended, which decides the exit code.

/// How a command that could run ended.
#[derive(Clone, Copy)]
pub enum Outcome {
    Fine,
    /// It found something wrong, such as lost support.
    Finding,
}

impl Outcome {
    /// Fine if `condition` holds, and otherwise a finding.
    pub fn fine_if(condition: bool) -> Self {
        if condition { Self::Fine } else { Self::Finding }
    }
}
