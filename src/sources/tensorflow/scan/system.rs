//! What the system's own headers offer. Digests leave them out, since they are slow to read.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::compiler::Compiler;
use super::tree::{FileId, SourceTree};
use crate::artifact::Name;
use crate::diagnostic::Result;

/// The headers with macros that code often gets by way of a library, and tests in an `#if`.
const ALWAYS_THERE: [&str; 5] = ["cfloat", "climits", "cstdint", "cstdlib", "version"];
/// How TensorFlow's build flags start, which the system need not be asked about.
const FLAG_PREFIXES: [&str; 2] = ["GOOGLE_", "TENSORFLOW_"];

/// The system's headers among those that a tree includes.
#[derive(Default)]
pub struct SystemHeaders<'a> {
    names: BTreeSet<&'a str>,
    /// Those that the project's own files include.
    included: BTreeSet<&'a str>,
    /// The macros of `included`, once asked for. `None` if they fail to preprocess together.
    macros: OnceLock<Option<FxHashSet<Name>>>,
}

impl<'a> SystemHeaders<'a> {
    /// Asks `compiler` about the headers of `sources` that the search path lacks.
    pub fn find(tree: &'a SourceTree, sources: &[FileId], compiler: &Compiler) -> Result<Self> {
        let mut system = Self::default();
        for id in tree.reachable(sources, |_| true) {
            let file = &tree.files[id];
            system.names.extend(file.unfound());
            if file.is_own {
                system.included.extend(file.unfound());
            } else {
                system.included.extend(ALWAYS_THERE);
            }
        }
        if system.names.is_empty() {
            return Ok(system);
        }
        let mut probe = String::new();
        for (index, name) in system.names.iter().enumerate() {
            probe += &format!("#if __has_include(<{name}>)\n#define HAS_{index}\n#endif\n");
        }
        let answers = compiler.macros_after(&probe)?;
        for (index, name) in std::mem::take(&mut system.names).into_iter().enumerate() {
            if answers.contains(format!("HAS_{index}").as_str()) {
                system.names.insert(name);
            }
        }
        Ok(system)
    }

    /// Whether the system has the header `name`.
    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Whether one of the system's headers may define the macro `name`.
    pub fn may_define(&self, name: &str, compiler: &Compiler) -> bool {
        if self.names.is_empty() || FLAG_PREFIXES.iter().any(|start| name.starts_with(start)) {
            return false;
        }
        let macros = self.macros.get_or_init(|| self.ask_for_macros(compiler));
        macros.as_ref().is_none_or(|all| all.contains(name))
    }

    fn ask_for_macros(&self, compiler: &Compiler) -> Option<FxHashSet<Name>> {
        let mut probe = String::new();
        for name in &self.included {
            probe += &format!("#if __has_include(<{name}>)\n#include <{name}>\n#endif\n");
        }
        let all = compiler.macros_after(&probe).ok()?;
        let predefined = compiler.macros_after("").ok()?;
        (!all.is_empty()).then(|| &all - &predefined)
    }
}
