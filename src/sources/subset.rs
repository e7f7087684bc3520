//! Which of a framework's ops an export keeps.

use std::collections::BTreeSet;

use globset::Glob;

use crate::artifact::{Artifact, Name};
use crate::diagnostic::{Diagnostic, Result};

/// The ids of the ops that were asked for.
pub struct Subset(BTreeSet<Name>);

impl Subset {
    /// The `candidates` that match one of the `globs`, or all of them if there is no glob.
    pub fn choose(candidates: BTreeSet<Name>, globs: &[Glob]) -> Result<Self> {
        if globs.is_empty() {
            return Ok(Self(candidates));
        }
        let mut chosen = BTreeSet::new();
        for glob in globs {
            let matcher = glob.compile_matcher();
            let matching = candidates.iter().filter(|id| matcher.is_match(id.as_str()));
            if matching.clone().next().is_none() {
                return Err(matches_nothing(glob, &candidates));
            }
            chosen.extend(matching.cloned());
        }
        Ok(Self(chosen))
    }

    /// Whether the op with this id was asked for.
    pub fn has(&self, id: &str) -> bool {
        self.0.contains(id)
    }

    /// Drops the other ops, but for those on which a function's answers rest.
    pub fn drop_others(&self, artifact: &mut Artifact) {
        let uses = artifact.functions.iter().flat_map(|each| &each.uses);
        let used: BTreeSet<Name> = uses.map(|each| each.op.clone()).collect();
        for op in std::mem::take(&mut artifact.ops) {
            let id = artifact.id_of(&op);
            if self.has(&id) || used.contains(&id) {
                artifact.ops.push(op);
            }
        }
    }

    /// Keeps out of overviews the ops that only functions need. Internal ops are never probed, so
    /// this comes after the probes.
    pub fn hide_others(&self, artifact: &mut Artifact) {
        for index in 0..artifact.ops.len() {
            let id = artifact.id_of(&artifact.ops[index]);
            artifact.ops[index].internal |= !self.has(&id);
        }
    }
}

fn matches_nothing(glob: &Glob, candidates: &BTreeSet<Name>) -> Diagnostic {
    Diagnostic::error(format!("`--only {glob}` matches none of the ops to export"))
        .suggest(glob.glob(), candidates.iter().map(Name::as_str))
        .help("globs are case-sensitive; for several, repeat `--only`")
}
