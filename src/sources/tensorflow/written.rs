//! Calls that somebody wrote for an op: the built-in ones, and those of `--calls`.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::call_values::{check_attr, check_shape, check_tensor};
use super::registry::OpDef;
use crate::artifact::{Name, Scalar};
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::parse::parse_toml;
use crate::text::distinct;

const BUILT_IN: SourceFile = SourceFile {
    path: "(the built-in calls)",
    text: concat!(
        include_str!("calls/arrays.toml"),
        include_str!("calls/control.toml"),
        include_str!("calls/images.toml"),
        include_str!("calls/math.toml"),
        include_str!("calls/networks.toml"),
        include_str!("calls/quantized.toml"),
        include_str!("calls/random.toml"),
        include_str!("calls/sparse.toml"),
        include_str!("calls/text.toml"),
        include_str!("calls/variables.toml"),
    ),
};

/// Something for each of some inputs or attributes.
pub type ByArgument<T> = BTreeMap<Spanned<Name>, T>;

/// The whole file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CallsFile {
    #[serde(default)]
    call: Vec<WrittenCall>,
}

/// One `[[call]]`. The manual describes its keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a call, under a `[[call]]` line")]
pub struct WrittenCall {
    ops: Vec<Spanned<String>>,
    #[serde(default)]
    pub shapes: ByArgument<Vec<usize>>,
    #[serde(default)]
    pub values: ByArgument<Value>,
    #[serde(default)]
    pub variables: ByArgument<Name>,
    #[serde(default)]
    pub from: ByArgument<Spanned<Name>>,
    /// By attribute and value.
    #[serde(default)]
    pub with: ByArgument<BTreeMap<Spanned<Name>, CallChange>>,
    pub must_fail: Option<CallChange>,
}

/// What differs in another form of a call.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallChange {
    #[serde(default)]
    pub shapes: ByArgument<Vec<usize>>,
    #[serde(default)]
    pub values: ByArgument<Value>,
}

/// The calls of one file, with their globs compiled.
#[derive(Default)]
pub struct WrittenCalls(Vec<CallEntry>);

struct CallEntry {
    globs: Vec<GlobMatcher>,
    call: WrittenCall,
}

impl WrittenCalls {
    /// Those that come with the tool. They serve many versions, so a name may match nothing.
    pub fn built_in() -> Self {
        Self::parse(BUILT_IN).expect("the built-in calls are valid")
    }

    /// Reads a file of calls.
    pub fn parse(file: SourceFile) -> Result<Self> {
        let written: CallsFile = parse_toml(file)?;
        let mut entries = Vec::new();
        for call in written.call {
            let globs = call.ops.iter().map(|typed| compile(typed, file));
            let globs = globs.collect::<Result<_>>()?;
            entries.push(CallEntry { globs, call });
        }
        Ok(Self(entries))
    }

    /// The calls for one op, in the file's order.
    pub fn of(&self, op: &str) -> Vec<&WrittenCall> {
        let matching = self.0.iter().filter(|entry| entry.is_for(op));
        matching.map(|entry| &entry.call).collect()
    }

    /// Fails at the first name or value in `file` that TensorFlow would not take.
    pub fn check(&self, file: SourceFile, defs: &[OpDef], dtypes: &[Name]) -> Result<()> {
        for entry in &self.0 {
            for (typed, glob) in entry.call.ops.iter().zip(&entry.globs) {
                if !defs.iter().any(|def| glob.is_match(def.name.as_str())) {
                    return Err(no_such_op(typed.get_ref(), defs).at(file.locate(typed.span())));
                }
            }
            let own: Vec<&OpDef> = defs.iter().filter(|def| entry.is_for(&def.name)).collect();
            entry.call.check_names(file, &own)?;
            entry.call.check_values(file, &own, dtypes)?;
            for producer in entry.call.from.values() {
                if defs.iter().all(|def| def.name != *producer.get_ref()) {
                    let problem = no_such_op(producer.get_ref(), defs);
                    return Err(problem.at(file.locate(producer.span())));
                }
            }
        }
        Ok(())
    }
}

impl CallEntry {
    fn is_for(&self, op: &str) -> bool {
        self.globs.iter().any(|glob| glob.is_match(op))
    }
}

impl WrittenCall {
    /// Each name must mean something to at least one of the call's ops.
    fn check_names(&self, file: SourceFile, defs: &[&OpDef]) -> Result<()> {
        let inputs = defs.iter().flat_map(|def| &def.inputs);
        let attrs = defs.iter().flat_map(|def| &def.attrs);
        let inputs = inputs.map(|input| input.name.as_str());
        let known: Vec<&str> = inputs
            .chain(attrs.clone().map(|attr| &*attr.name))
            .collect();
        for name in self.argument_names() {
            if !known.contains(&name.get_ref().as_str()) {
                let message = format!("`{name}` is no input or attribute of this call's ops");
                let problem = Diagnostic::error(message).suggest(name.get_ref(), known);
                return Err(problem.at(file.locate(name.span())));
            }
        }
        for (name, changes) in &self.with {
            for value in changes.keys() {
                let own = attrs.clone().filter(|attr| attr.name == *name.get_ref());
                if own
                    .clone()
                    .all(|attr| attr.value_written(value.get_ref()).is_none())
                {
                    let message = format!("`{value}` is not a value of an attribute `{name}`");
                    let allowed = own.flat_map(|attr| &attr.allowed).map(Scalar::text);
                    let allowed = distinct(allowed);
                    let problem = Diagnostic::error(message)
                        .suggest(value.get_ref(), allowed.iter().map(Name::as_str));
                    return Err(problem.at(file.locate(value.span())));
                }
            }
        }
        Ok(())
    }

    /// Each value must suit at least one of the call's ops.
    fn check_values(&self, file: SourceFile, defs: &[&OpDef], dtypes: &[Name]) -> Result<()> {
        let changed_shapes = self.changes().flat_map(|change| &change.shapes);
        for (name, shape) in self.shapes.iter().chain(changed_shapes) {
            check_shape(shape).map_err(|problem| problem.at(file.locate(name.span())))?;
        }
        let changed_values = self.changes().flat_map(|change| &change.values);
        for (name, value) in self.values.iter().chain(changed_values) {
            let mut verdicts = Vec::new();
            for def in defs {
                if let Some(attr) = def.attr(name.get_ref()) {
                    verdicts.push(check_attr(attr, value, dtypes));
                } else if def.inputs.iter().any(|input| input.name == *name.get_ref()) {
                    verdicts.push(check_tensor(value));
                }
            }
            let best = verdicts.into_iter().reduce(Result::or).unwrap_or(Ok(()));
            best.map_err(|problem| problem.at(file.locate(name.span())))?;
        }
        let mut variables = self.variables.iter();
        if let Some((name, dtype)) = variables.find(|(_, dtype)| !dtypes.contains(dtype)) {
            let problem = Diagnostic::error(format!("TensorFlow has no dtype `{dtype}`"));
            let problem = problem.suggest(dtype, dtypes.iter().map(Name::as_str));
            return Err(problem.at(file.locate(name.span())));
        }
        Ok(())
    }

    fn changes(&self) -> impl Iterator<Item = &CallChange> {
        let of_attrs = self.with.values().flat_map(BTreeMap::values);
        of_attrs.chain(&self.must_fail)
    }

    fn argument_names(&self) -> Vec<&Spanned<Name>> {
        let mut names: Vec<_> = self.shapes.keys().chain(self.values.keys()).collect();
        names.extend(self.variables.keys().chain(self.from.keys()));
        names.extend(self.with.keys());
        for change in self.changes() {
            names.extend(change.shapes.keys().chain(change.values.keys()));
        }
        names
    }
}

/// What `table` has under `name`.
pub fn named<'t, T>(table: &'t BTreeMap<Spanned<Name>, T>, name: &str) -> Option<&'t T> {
    let mut entries = table.iter();
    let (_, found) = entries.find(|(key, _)| key.get_ref() == name)?;
    Some(found)
}

fn compile(typed: &Spanned<String>, file: SourceFile) -> Result<GlobMatcher> {
    let mut builder = GlobBuilder::new(typed.get_ref().trim());
    match builder.empty_alternates(true).build() {
        Ok(glob) => Ok(glob.compile_matcher()),
        Err(error) => {
            let message = format!("`{typed}` is not a valid glob: {}", error.kind());
            Err(Diagnostic::error(message).at(file.locate(typed.span())))
        }
    }
}

fn no_such_op(typed: &str, defs: &[OpDef]) -> Diagnostic {
    Diagnostic::error(format!("`{typed}` matches no op"))
        .suggest(typed, defs.iter().map(|def| def.name.as_str()))
        .help("a custom op needs its library, with `--load`")
}
