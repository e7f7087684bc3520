//! Reads what a person typed as a combination, and refuses what the op does not have.

use smallvec::SmallVec;

use super::combination::{Binding, Combination, Words};
use super::conditions::holds;
use super::definition::Subject;
use crate::artifact::{Function, Name, Op, Param, Scalar, dtype};
use crate::catalog::{Dtypes, Scope};
use crate::diagnostic::{Diagnostic, Result, closest};
use crate::text::distinct;

/// Whether an op runs on a device with some dtypes, as typed.
pub struct Question<'q> {
    pub name: &'q str,
    pub device: &'q str,
    pub attrs: &'q [(Name, Words)],
    pub opset: Option<u32>,
}

impl Question<'_> {
    /// Sorts the attributes into params and others. Each must be known to one of the builds.
    pub fn combination<'a>(&self, scope: &Scope<'a>, subject: Subject) -> Result<Combination<'a>> {
        let dtypes = &scope.framework.dtypes;
        if subject.is_function {
            return self.function_call(subject.id, dtypes);
        }
        let ops = scope
            .releases()
            .filter_map(|release| release.op(subject.id, subject.opset));
        let ops: SmallVec<[&Op; 2]> = ops.collect();
        let mut combination = Combination::default();
        for (index, (name, words)) in self.attrs.iter().enumerate() {
            if self.attrs[..index]
                .iter()
                .any(|(earlier, _)| earlier == name)
            {
                return Err(Diagnostic::error(format!("`{name}` is given twice")));
            }
            if let Some(param) = ops.iter().find_map(|op| param_called(op, name)) {
                if combination.dtypes_of(&param.name).is_some() {
                    return Err(Diagnostic::error(format!(
                        "`{}` is given twice",
                        param.name
                    )));
                }
                if !param.list && words.len() != 1 {
                    return Err(Diagnostic::error(format!(
                        "`{name}` takes one dtype, not a list"
                    )));
                }
                let mut resolved = Words::new();
                for typed in words {
                    resolved.push(resolve_dtype(dtypes, typed)?);
                }
                combination.bind(param, resolved);
                continue;
            }
            let named = values_named(&ops, name);
            if !named.is_empty() {
                combination
                    .attrs
                    .0
                    .push((name.clone(), attr_value(name, words, &named)?));
            } else if ops.iter().all(|op| op.attrs.get(name).is_none()) {
                self.check_unlisted(subject.id, &ops, name)?;
            }
        }
        Ok(combination)
    }

    /// Whether a probe had the values that it takes off their defaults. A kernel that leaves an
    /// attribute out was run with the default only. `given` is its own combination.
    pub fn has_values_tried(&self, op: &Op, device: &str, given: &Combination) -> bool {
        let mut changed: SmallVec<[&Name; 2]> = SmallVec::new();
        for (name, words) in self.attrs {
            let default = op.attrs.get(name).and_then(Option::as_ref);
            if default.is_some_and(|default| words[..] != [default.text()]) {
                changed.push(name);
            }
        }
        changed.is_empty()
            || given.kernels(op, device).any(|kernel| {
                let names_all = changed.iter().all(|name| kernel.when.get(name).is_some());
                kernel.probed && names_all && holds(&kernel.when, &given.attrs) != Some(false)
            })
    }

    fn function_call<'a>(&self, id: &str, dtypes: &Dtypes) -> Result<Combination<'a>> {
        let typed = match self.attrs {
            [(name, words)] if name == Function::PARAM && words.len() == 1 => &words[0],
            _ => {
                let problem =
                    Diagnostic::error(format!("`{id}` is a function, which takes one dtype"));
                return Err(
                    problem.help(format!("write `{}=float32`, for example", Function::PARAM))
                );
            }
        };
        let mut combination = Combination::default();
        combination.bindings.push(Binding {
            param: Function::PARAM,
            dtypes: [resolve_dtype(dtypes, typed)?].into(),
            default: None,
        });
        Ok(combination)
    }

    /// Only an op whose definition was not captured may have an attribute that it does not list.
    fn check_unlisted(&self, id: &str, ops: &[&Op], name: &str) -> Result<()> {
        let mut known = distinct(
            ops.iter()
                .flat_map(|op| op.attribute_names())
                .map(Name::as_str),
        );
        known.retain(|known| self.attrs.iter().all(|(given, _)| given != known));
        if ops.iter().any(|op| op.partial) && closest(name, known.iter().copied()).is_none() {
            return Ok(());
        }
        let problem = Diagnostic::error(format!("`{id}` has no param or attribute `{name}`"));
        if known.is_empty() {
            return Err(problem.help("leave it out"));
        }
        Err(problem.suggest(name, known))
    }
}

/// Who asks by an alias cannot tell an op from a function, so `dtype` means an op's only param.
fn param_called<'a>(op: &'a Op, typed: &str) -> Option<&'a Param> {
    match &op.params[..] {
        [only] if typed == Function::PARAM && op.attrs.get(typed).is_none() => Some(only),
        _ => op.param(typed),
    }
}

/// A familiar dtype that the framework lacks is a fair question, whose answer is `invalid`.
fn resolve_dtype(dtypes: &Dtypes, typed: &str) -> Result<Name> {
    dtypes.resolve(typed).cloned().or_else(|unknown| {
        let name = dtype::meaning_of_typed(typed);
        if dtype::is_familiar(&name) {
            Ok(name)
        } else {
            Err(unknown)
        }
    })
}

/// The values of an attribute that any kernel's condition names.
fn values_named<'a>(ops: &[&'a Op], attr: &str) -> Vec<&'a Scalar> {
    let kernels = ops.iter().flat_map(|op| &op.kernels);
    kernels
        .filter_map(|kernel| kernel.when.get(attr))
        .flatten()
        .collect()
}

/// The value of an attribute that kernels depend on. A slip must not read as "some other value".
fn attr_value(attr: &str, words: &[Name], named: &[&Scalar]) -> Result<Name> {
    let [typed] = words else {
        return Err(Diagnostic::error(format!(
            "`{attr}` takes one value, not a list"
        )));
    };
    if named.iter().any(|value| value.text() == *typed) {
        return Ok(typed.clone());
    }
    if let Some(meant) = named
        .iter()
        .find(|value| value.text().eq_ignore_ascii_case(typed))
    {
        let problem = Diagnostic::error(format!("no kernel has {attr}={typed}"));
        return Err(problem.help(format!("did you mean `{}`?", meant.text())));
    }
    let value = if named
        .iter()
        .all(|value| value.text().parse::<bool>().is_ok())
    {
        typed
            .parse()
            .map(Scalar::Boolean)
            .map_err(|_| "`true` or `false`")
    } else if named
        .iter()
        .all(|value| matches!(value, Scalar::Integer(_)))
    {
        typed
            .parse()
            .map(Scalar::Integer)
            .map_err(|_| "a whole number")
    } else {
        Ok(Scalar::Text(typed.clone()))
    };
    match value {
        Ok(value) => Ok(value.text()),
        Err(kind) => Err(Diagnostic::error(format!(
            "`{attr}` takes {kind}, not `{typed}`"
        ))),
    }
}
