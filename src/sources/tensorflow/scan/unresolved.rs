//! What a scan could not read, what that leaves unknown, and how the user is told.

use std::collections::{BTreeMap, BTreeSet};

use crate::artifact::{Name, SourceLine};
use crate::diagnostic::{Diagnostic, Location, Severity};

/// Something that may register a kernel or define an op, and that the scan could not read.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unresolved {
    pub at: SourceLine,
    pub obstacle: Obstacle,
    pub owner: Owner,
}

/// Whose kernel an unresolved registration may be. What is not known may be any op or device.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    pub op: Option<Name>,
    pub device: Option<Name>,
}

/// Why something is unresolved.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// A part of a registration, such as "the type `Real`".
    KernelPart(String),
    /// A part of an op's definition.
    DefinitionPart(String),
    /// A call of a macro that nothing defines.
    UndefinedMacro(Name),
    /// An included file that was not found, and that may hold registrations.
    MissingHeader(String),
    /// An `#if` that decides on registrations by a macro which a missing header may define.
    UndecidedCondition,
    /// An error of the preprocessor's, in its own words.
    Complaint(String),
    /// A registration in a function or template, which counts only if that runs.
    InFunction,
    /// A call of a function that registers a kernel.
    RunTimeCall(Name),
    /// `REGISTER_XLA_OP`.
    Xla,
    /// An op with different definitions.
    SeveralDefinitions(Name),
    /// An op's removal, in a GraphDef version that the build may or may not have reached.
    Removal(u32),
}

impl Unresolved {
    /// Whether reading the headers' code might tell more.
    pub fn may_need_headers(&self) -> bool {
        match self.obstacle {
            Obstacle::MissingHeader(_) | Obstacle::UndecidedCondition | Obstacle::Xla => false,
            Obstacle::InFunction | Obstacle::RunTimeCall(_) => {
                self.owner.op.is_none() || self.owner.device.is_none()
            }
            _ => true,
        }
    }

    /// The line, for a diagnostic.
    pub fn location(&self) -> Location {
        Location::line_of(&self.at.file, self.at.line as usize)
    }
}

impl Obstacle {
    /// Whether a kernel may be missing from the scan because of it.
    pub fn hides_kernels(&self) -> bool {
        !matches!(
            self,
            Self::DefinitionPart(_) | Self::SeveralDefinitions(_) | Self::Removal(_)
        )
    }

    /// What is wrong.
    pub fn message(&self) -> String {
        match self {
            Self::KernelPart(part) | Self::DefinitionPart(part) => format!("cannot resolve {part}"),
            Self::UndefinedMacro(name) => format!("cannot resolve the macro `{name}`"),
            Self::MissingHeader(name) => {
                format!("cannot find `{name}`, which may register kernels")
            }
            Self::UndecidedCondition => {
                "this `#if` compares a macro that a missing header may define".to_owned()
            }
            Self::Complaint(text) => format!("the preprocessor says: {text}"),
            Self::InFunction => {
                "a registration in a function or template is not scanned".to_owned()
            }
            Self::RunTimeCall(name) => format!("`{name}` is not scanned"),
            Self::Xla => "`REGISTER_XLA_OP` is not scanned".to_owned(),
            Self::SeveralDefinitions(op) => format!("`{op}` has several definitions"),
            Self::Removal(version) => {
                format!("cannot tell whether GraphDef version {version} has been reached")
            }
        }
    }

    /// What to do about it.
    pub fn help(&self) -> &'static str {
        match self {
            Self::KernelPart(_) | Self::DefinitionPart(_) | Self::UndefinedMacro(_) => {
                "pass `-I` for the headers that define it; a wheel has them under `include/`"
            }
            Self::MissingHeader(_) => "pass `-I` for its folder, or generate it before the scan",
            Self::UndecidedCondition => "pass `-I` for the header, or `-D` with the macro's value",
            Self::Complaint(_) => {
                "a `-D` or `-I` flag may be missing, and kernels near here with it"
            }
            Self::InFunction => {
                "it counts only if that code runs, which `export tensorflow` can tell"
            }
            Self::RunTimeCall(_) | Self::Xla => {
                "its types are computed at run time, so only `export tensorflow` knows them"
            }
            Self::SeveralDefinitions(_) => "scan only the folders that go into one build",
            Self::Removal(_) => {
                "pass `-I` for TensorFlow's headers; a wheel has them under `include/`"
            }
        }
    }
}

/// One warning for each message, with every line that has it.
pub fn warnings(unresolved: &BTreeSet<Unresolved>) -> Vec<Diagnostic> {
    let mut by_message: BTreeMap<String, Vec<&Unresolved>> = BTreeMap::new();
    for each in unresolved {
        by_message
            .entry(each.obstacle.message())
            .or_default()
            .push(each);
    }
    let mut warnings = Vec::new();
    for (message, mut all) in by_message {
        all.dedup_by_key(|each| &each.at);
        let others = all[1..]
            .iter()
            .map(|each| format!("also at {}:{}", each.at.file, each.at.line));
        let warning = Diagnostic::new(Severity::Warning, message)
            .at(all[0].location())
            .listing(others.collect())
            .help(all[0].obstacle.help());
        warnings.push(warning);
    }
    warnings
}
