//! The rules that the types alone cannot state. Each guards against a silently wrong table.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dtype;
use super::format::Artifact;
use super::function::{Function, Use};
use super::name::Name;
use super::op::{Kernel, Op, Opsets};
use super::path::JsonPath;
use crate::diagnostic::{Diagnostic, closest};

/// The most dtypes that a framework may have. ONNX Runtime has about 130.
pub const MAX_DTYPES: usize = 256;
/// The most type params that an op may have. TensorFlow's largest has nine.
const MAX_PARAMS: usize = 32;
const MAX_DEVICES: usize = 64;
/// The most ranges of opsets for one op.
const MAX_ENTRIES: usize = 256;

type Checked = Result<(), (JsonPath, Diagnostic)>;

fn fail(path: JsonPath, message: String) -> Checked {
    Err((path, Diagnostic::error(message)))
}

impl Artifact {
    pub(super) fn validate(&self) -> Checked {
        let source = &self.source;
        for (key, name) in [
            ("framework", Some(&source.framework)),
            ("version", Some(&source.version)),
            ("build", source.build.as_ref()),
        ] {
            name.map_or(Ok(()), |name| {
                check_name(name, || JsonPath::root("source").key(key))
            })?;
        }
        self.check_devices()?;
        check_distinct(self.dtypes.iter(), "dtype", |at| {
            JsonPath::root("dtypes").index(at)
        })?;
        let validator = Validator {
            artifact: self,
            dtypes: self.all_dtypes().map(Name::as_str).collect(),
        };
        if validator.dtypes.len() > MAX_DTYPES {
            return fail(
                JsonPath::root("dtypes"),
                format!(
                    "{} dtypes are more than the limit of {MAX_DTYPES}",
                    validator.dtypes.len()
                ),
            );
        }

        let mut entries: FxHashMap<Name, Vec<&Op>> = FxHashMap::default();
        for (index, op) in self.ops.iter().enumerate() {
            let path = || JsonPath::root("ops").index(index);
            validator.check_op(op, &path)?;
            let earlier = entries.entry(self.id_of(op)).or_default();
            if earlier.iter().any(|other| overlap(other.opsets, op.opsets)) {
                let problem = Diagnostic::error(format!("the op `{}` is listed twice", op.name));
                return Err((
                    path().key("name"),
                    problem.help("give it one entry, or entries whose `opsets` do not overlap"),
                ));
            }
            if earlier.len() == MAX_ENTRIES {
                return fail(
                    path().key("name"),
                    format!(
                        "`{}` has more than the limit of {MAX_ENTRIES} entries",
                        op.name
                    ),
                );
            }
            earlier.push(op);
        }
        let path = |at| JsonPath::root("functions").index(at);
        check_distinct(
            self.functions.iter().map(|function| &function.name),
            "function",
            |at| path(at).key("name"),
        )?;
        self.functions
            .iter()
            .enumerate()
            .try_for_each(|(at, function)| {
                validator.check_function(function, &entries, &|| path(at))
            })
    }

    fn check_devices(&self) -> Checked {
        if !(1..=MAX_DEVICES).contains(&self.devices.len()) {
            return fail(
                JsonPath::root("devices"),
                format!("an artifact needs from 1 to {MAX_DEVICES} devices"),
            );
        }
        let path = |at| JsonPath::root("devices").index(at);
        check_distinct(
            self.devices.iter().map(|device| &device.id),
            "device",
            |at| path(at).key("id"),
        )?;
        for (at, device) in self.devices.iter().enumerate() {
            device
                .fallback
                .iter()
                .try_for_each(|id| self.check_device(id, || path(at).key("fallback")))?;
        }
        let mut probed = self.source.probed.iter().enumerate();
        probed.try_for_each(|(at, id)| {
            self.check_device(id, || JsonPath::root("source").key("probed").index(at))
        })
    }

    fn check_device(&self, id: &str, path: impl Fn() -> JsonPath) -> Checked {
        if self.device(id).is_some() {
            return Ok(());
        }
        let problem = Diagnostic::error(format!("the device `{id}` is not in `devices`"));
        Err((
            path(),
            problem.suggest(id, self.devices.iter().map(|device| device.id.as_str())),
        ))
    }
}

struct Validator<'a> {
    artifact: &'a Artifact,
    dtypes: FxHashSet<&'a str>,
}

impl Validator<'_> {
    fn check_op(&self, op: &Op, path: &dyn Fn() -> JsonPath) -> Checked {
        check_name(&op.name, || path().key("name"))?;
        if op.opsets.is_some_and(|range| range.from > range.to) {
            return fail(path().key("opsets"), "`from` is greater than `to`".into());
        }
        if op.params.len() > MAX_PARAMS {
            return fail(
                path().key("params"),
                format!(
                    "`{}` has {} params, more than the limit of {MAX_PARAMS}",
                    op.name,
                    op.params.len()
                ),
            );
        }
        for (index, param) in op.params.iter().enumerate() {
            let path = || path().key("params").index(index);
            check_name(&param.name, || path().key("name"))?;
            if op.params[..index]
                .iter()
                .any(|earlier| earlier.name == param.name)
            {
                return fail(
                    path().key("name"),
                    format!("the param `{}` is listed twice", param.name),
                );
            }
            let allowed = self.artifact.allowed(param);
            if allowed.is_empty() {
                let problem =
                    Diagnostic::error(format!("the param `{}` allows no dtype", param.name));
                return Err((
                    path(),
                    problem.help("list its `types`, or leave them out and list the framework's `dtypes` at the top"),
                ));
            }
            self.check_dtypes(param.types.as_deref().unwrap_or_default(), || {
                path().key("types")
            })?;
            if let Some(default) = param
                .default
                .as_ref()
                .filter(|default| !allowed.contains(default))
            {
                return fail(
                    path().key("default"),
                    format!("the default `{default}` is not among the param's types"),
                );
            }
        }
        op.kernels.iter().enumerate().try_for_each(|(at, kernel)| {
            self.check_kernel(op, kernel, &|| path().key("kernels").index(at))
        })
    }

    fn check_kernel(&self, op: &Op, kernel: &Kernel, path: &dyn Fn() -> JsonPath) -> Checked {
        self.artifact
            .check_device(&kernel.device, || path().key("device"))?;
        for (name, dtypes) in kernel.types.iter() {
            let path = || path().key("types").key(name);
            let Some(param) = op.param(name) else {
                return Err((path(), no_such_param(op, name)));
            };
            // For a list, this is the kernel of the empty list.
            if dtypes.is_empty() && !param.list {
                let problem = Diagnostic::error("an empty list of dtypes matches nothing");
                return Err((
                    path(),
                    problem.help(format!("to match any dtype, leave `{name}` out")),
                ));
            }
            if self.artifact.dtypes.is_empty() {
                check_spelling(dtypes, self.artifact.allowed(param), path)?;
            } else {
                self.check_dtypes(dtypes, path)?;
            }
        }
        for (name, values) in kernel.when.iter() {
            if op.param(name).is_some() {
                return fail(
                    path().key("when").key(name),
                    format!("`{name}` is a type param, so it belongs in `types`"),
                );
            } else if values.is_empty() {
                return fail(
                    path().key("when").key(name),
                    "an empty list of values matches nothing".into(),
                );
            }
        }
        Ok(())
    }

    fn check_dtypes(&self, dtypes: &[Name], path: impl Fn() -> JsonPath) -> Checked {
        for (at, name) in dtypes.iter().enumerate() {
            check_name(name, || path().index(at))?;
            if !self.dtypes.contains(name.as_str()) {
                let problem = Diagnostic::error(format!("the dtype `{name}` is not in `dtypes`"));
                return Err((
                    path().index(at),
                    problem.suggest(
                        &dtype::normalize(name),
                        self.artifact.dtypes.iter().map(Name::as_str),
                    ),
                ));
            }
        }
        Ok(())
    }

    fn check_function(
        &self,
        function: &Function,
        ops: &FxHashMap<Name, Vec<&Op>>,
        path: &dyn Fn() -> JsonPath,
    ) -> Checked {
        if ops.contains_key(&function.name) {
            return fail(
                path().key("name"),
                format!(
                    "`{}` is the name of both an op and a function",
                    function.name
                ),
            );
        }
        self.check_dtypes(&function.dtypes, || path().key("dtypes"))?;
        self.check_dtypes(&function.untraced, || path().key("untraced"))?;
        for (at, Use { op, types, .. }) in function.uses.iter().enumerate() {
            let path = || path().key("uses").index(at);
            let Some(entries) = ops.get(op) else {
                let problem = Diagnostic::error(format!("the op `{op}` is not in `ops`"));
                return Err((
                    path().key("op"),
                    problem.suggest(op, self.artifact.ops.iter().map(|op| op.name.as_str())),
                ));
            };
            if let Some(name) = types
                .keys()
                .find(|name| entries.iter().all(|entry| entry.param(name).is_none()))
            {
                return Err((
                    path().key("types").key(name),
                    no_such_param(entries[0], name),
                ));
            }
        }
        Ok(())
    }
}

/// A kernel may name a dtype that its op forbids, as real registries do, but not misspell one that it allows.
fn check_spelling(dtypes: &[Name], allowed: &[Name], path: impl Fn() -> JsonPath) -> Checked {
    let digits = |name: &str| {
        name.matches(|c: char| c.is_ascii_digit())
            .collect::<String>()
    };
    for (at, name) in dtypes
        .iter()
        .enumerate()
        .filter(|(_, name)| !allowed.contains(name))
    {
        let familiar = dtype::normalize(name);
        let synonym = allowed
            .iter()
            .find(|other| dtype::normalize(other) == familiar)
            .map(Name::as_str);
        let lookalike = || {
            let near = closest(name, allowed.iter().map(Name::as_str))?;
            // `qint8` and `int4` are dtypes of their own, not misspellings of `int8`.
            let other_dtype = dtype::is_familiar(&familiar)
                || name.ends_with(near)
                || digits(name) != digits(near);
            (!other_dtype).then_some(near)
        };
        if let Some(meant) = synonym.or_else(lookalike) {
            let problem = Diagnostic::error(format!("the param has no dtype `{name}`"))
                .help(format!("did you mean `{meant}`?"));
            return Err((
                path().index(at),
                problem.help(
                    "if it is a dtype of its own, list all of the framework's `dtypes` at the top",
                ),
            ));
        }
    }
    Ok(())
}

fn no_such_param(op: &Op, name: &str) -> Diagnostic {
    let problem = Diagnostic::error(format!("`{}` has no param `{name}`", op.name));
    if op.params.is_empty() {
        problem.help("declare it in the op's `params`")
    } else {
        problem.suggest(name, op.params.iter().map(|param| param.name.as_str()))
    }
}

fn check_name(name: &str, path: impl Fn() -> JsonPath) -> Checked {
    if name.is_empty() {
        fail(path(), "a name cannot be empty".into())
    } else if name.trim().len() != name.len() {
        fail(path(), format!("`{name}` starts or ends with a space"))
    } else {
        Ok(())
    }
}

fn check_distinct<'a>(
    names: impl Iterator<Item = &'a Name>,
    noun: &str,
    path: impl Fn(usize) -> JsonPath,
) -> Checked {
    let mut seen = FxHashSet::default();
    names.enumerate().try_for_each(|(at, name)| {
        check_name(name, || path(at))?;
        if seen.insert(name) {
            Ok(())
        } else {
            fail(path(at), format!("the {noun} `{name}` is listed twice"))
        }
    })
}

/// An entry without opsets holds in all of them.
fn overlap(a: Option<Opsets>, b: Option<Opsets>) -> bool {
    a.zip(b)
        .is_none_or(|(a, b)| a.from <= b.to && b.from <= a.to)
}
