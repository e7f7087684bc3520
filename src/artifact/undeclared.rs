//! Finds the dtypes in functions that the artifact has nowhere else.
//!
//! Format 1.0.0 lets them through, so they are no reason to refuse a file.

use super::format::Artifact;
use super::function::Use;
use super::name::Name;
use super::violation::Violation;
use crate::diagnostic::Diagnostic;
use crate::text::distinct;

impl Artifact {
    /// Each dtype in a function's uses that fails `is_known`.
    pub fn undeclared_dtypes(&self, is_known: impl Fn(&Name) -> bool) -> Vec<Violation> {
        let mut violations = Vec::new();
        for (function_index, function) in self.functions.iter().enumerate() {
            for (use_index, used) in function.uses.iter().enumerate() {
                for violation in self.undeclared_in(used, &is_known) {
                    let in_function = violation.in_item("uses", use_index);
                    violations.push(in_function.in_item("functions", function_index));
                }
            }
        }
        violations
    }

    fn undeclared_in(&self, used: &Use, is_known: impl Fn(&Name) -> bool) -> Vec<Violation> {
        let mut violations = Vec::new();
        for (param, names) in used.types.iter() {
            for (index, name) in names.iter().enumerate() {
                if name != Use::TRACED_DTYPE && !is_known(name) {
                    violations.push(self.undeclared(name).in_item(param, index).in_key("types"));
                }
            }
        }
        for (index, name) in used.only.iter().flatten().enumerate() {
            if !is_known(name) {
                violations.push(self.undeclared(name).in_item("only", index));
            }
        }
        violations
    }

    fn undeclared(&self, name: &str) -> Violation {
        let message =
            format!("the artifact has no dtype `{name}`, so this function reads `unknown`");
        let known = distinct(self.all_dtypes().map(Name::as_str));
        Diagnostic::error(message).suggest(name, known).into()
    }
}
