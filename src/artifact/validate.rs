//! The rules that the types alone cannot state. Each guards against a silently wrong table.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dtype;
use super::format::{Artifact, Source};
use super::function::{Function, Use};
use super::name::Name;
use super::op::{Kernel, Op, Param};
use super::scalar::Scalar;
use super::violation::{Validity, Within};
use crate::diagnostic::Diagnostic;

/// The most dtypes that a framework may have. ONNX Runtime has about 130.
pub const MAX_DTYPES: usize = 256;
/// The most type params that an op may have. TensorFlow's largest has nine.
pub const MAX_PARAMS: usize = 32;
/// The most devices in an artifact.
pub const MAX_DEVICES: usize = 64;
/// The most ranges of opsets for one op.
pub const MAX_ENTRIES: usize = 256;

impl Artifact {
    /// Fails at the first value that breaks a rule.
    pub(super) fn validate(&self) -> Validity {
        let mut validator = Validator {
            artifact: self,
            dtypes: self.all_dtypes().map(Name::as_str).collect(),
            entries: FxHashMap::default(),
        };
        validator.check_source(&self.source).in_key("source")?;
        validator.check_devices()?;
        validator.check_declared_dtypes()?;
        for (index, op) in self.ops.iter().enumerate() {
            validator.check_op(op).in_item("ops", index)?;
            validator
                .add_entry(op)
                .in_key("name")
                .in_item("ops", index)?;
        }
        let mut names = FxHashSet::default();
        for (index, function) in self.functions.iter().enumerate() {
            let name = check_new(&mut names, "function", &function.name);
            name.in_key("name").in_item("functions", index)?;
            validator
                .check_function(function)
                .in_item("functions", index)?;
        }
        Ok(())
    }
}

struct Validator<'a> {
    artifact: &'a Artifact,
    dtypes: FxHashSet<&'a str>,
    /// The entries seen so far, by their op's id.
    entries: FxHashMap<Name, Vec<&'a Op>>,
}

impl<'a> Validator<'a> {
    fn check_source(&self, source: &Source) -> Validity {
        check_name(&source.framework).in_key("framework")?;
        check_name(&source.version).in_key("version")?;
        check_optional_name(source.build.as_ref()).in_key("build")
    }

    fn check_devices(&self) -> Validity {
        let devices = &self.artifact.devices;
        if !(1..=MAX_DEVICES).contains(&devices.len()) {
            let message = format!("an artifact needs from 1 to {MAX_DEVICES} devices");
            return invalid(message).in_key("devices");
        }
        let mut ids = FxHashSet::default();
        for (index, device) in devices.iter().enumerate() {
            let id = check_new(&mut ids, "device", &device.id);
            id.in_key("id").in_item("devices", index)?;
            if let Some(fallback) = &device.fallback {
                let fallback = self.check_device(fallback);
                fallback.in_key("fallback").in_item("devices", index)?;
            }
        }
        for (index, id) in self.artifact.source.probed.iter().enumerate() {
            self.check_device(id)
                .in_item("probed", index)
                .in_key("source")?;
        }
        Ok(())
    }

    fn check_device(&self, id: &str) -> Validity {
        if self.artifact.device(id).is_some() {
            return Ok(());
        }
        let known = self.artifact.devices.iter().map(|known| known.id.as_str());
        let problem = Diagnostic::error(format!("the device `{id}` is not in `devices`"));
        Err(problem.suggest(id, known).into())
    }

    fn check_declared_dtypes(&self) -> Validity {
        let mut names = FxHashSet::default();
        for (index, name) in self.artifact.dtypes.iter().enumerate() {
            check_new(&mut names, "dtype", name).in_item("dtypes", index)?;
        }
        let count = self.dtypes.len();
        if count > MAX_DTYPES {
            let message = format!("{count} dtypes are more than the limit of {MAX_DTYPES}");
            return invalid(message).in_key("dtypes");
        }
        Ok(())
    }

    fn add_entry(&mut self, op: &'a Op) -> Validity {
        let name = &op.name;
        let earlier = self.entries.entry(self.artifact.id_of(op)).or_default();
        if earlier.iter().any(|other| share_an_opset(other, op)) {
            let problem = Diagnostic::error(format!("the op `{name}` is listed twice"));
            let help = "give it one entry, or entries whose `opsets` do not overlap";
            return Err(problem.help(help).into());
        }
        if earlier.len() == MAX_ENTRIES {
            return invalid(format!(
                "`{name}` has more than the limit of {MAX_ENTRIES} entries"
            ));
        }
        earlier.push(op);
        Ok(())
    }

    fn check_op(&self, op: &Op) -> Validity {
        check_name(&op.name).in_key("name")?;
        check_aliases(&op.aliases)?;
        check_url(op.url.as_deref()).in_key("url")?;
        check_optional_name(op.category.as_ref()).in_key("category")?;
        if op.opsets.is_some_and(|range| range.from > range.to) {
            return invalid("`from` is greater than `to`").in_key("opsets");
        }
        if op.params.len() > MAX_PARAMS {
            let (name, count) = (&op.name, op.params.len());
            let message =
                format!("`{name}` has {count} params, more than the limit of {MAX_PARAMS}");
            return invalid(message).in_key("params");
        }
        for (index, param) in op.params.iter().enumerate() {
            self.check_param(param, &op.params[..index])
                .in_item("params", index)?;
        }
        for (index, kernel) in op.kernels.iter().enumerate() {
            self.check_kernel(op, kernel).in_item("kernels", index)?;
        }
        Ok(())
    }

    fn check_param(&self, param: &Param, earlier: &[Param]) -> Validity {
        let name = &param.name;
        check_name(name).in_key("name")?;
        if earlier.iter().any(|other| other.name == *name) {
            return invalid(format!("the param `{name}` is listed twice")).in_key("name");
        }
        let allowed = self.artifact.allowed(param);
        if allowed.is_empty() {
            let problem = Diagnostic::error(format!("the param `{name}` allows no dtype"));
            let help =
                "list its `types`, or leave them out and list the framework's `dtypes` at the top";
            return Err(problem.help(help).into());
        }
        self.check_dtypes("types", param.types.as_deref().unwrap_or_default())?;
        match &param.default {
            Some(default) if !allowed.contains(default) => {
                let message = format!("the default `{default}` is not among the param's types");
                invalid(message).in_key("default")
            }
            _ => Ok(()),
        }
    }

    fn check_kernel(&self, op: &Op, kernel: &Kernel) -> Validity {
        self.check_device(&kernel.device).in_key("device")?;
        for (name, dtypes) in kernel.types.iter() {
            self.check_constraint(op, name, dtypes).in_key("types")?;
        }
        for (name, values) in kernel.when.iter() {
            check_condition(op, name, values)
                .in_key(name)
                .in_key("when")?;
        }
        Ok(())
    }

    fn check_constraint(&self, op: &Op, name: &str, dtypes: &[Name]) -> Validity {
        let Some(param) = op.param(name) else {
            return no_such_param(op, name).in_key(name);
        };
        // For a list, this is the kernel of the empty list.
        if dtypes.is_empty() && !param.list {
            let problem = Diagnostic::error("an empty list of dtypes matches nothing");
            let help = format!("to match any dtype, leave `{name}` out");
            return Err(problem.help(help).into()).in_key(name);
        }
        if !self.artifact.dtypes.is_empty() {
            return self.check_dtypes(name, dtypes);
        }
        for (index, dtype) in dtypes.iter().enumerate() {
            check_spelling(dtype, self.artifact.allowed(param)).in_item(name, index)?;
        }
        Ok(())
    }

    /// Checks the list of dtypes under `key`.
    fn check_dtypes(&self, key: &str, dtypes: &[Name]) -> Validity {
        for (index, name) in dtypes.iter().enumerate() {
            self.check_dtype(name).in_item(key, index)?;
        }
        Ok(())
    }

    fn check_dtype(&self, name: &str) -> Validity {
        if self.artifact.dtypes.is_empty() {
            return check_name(name);
        }
        if self.dtypes.contains(name) {
            return Ok(());
        }
        let known = self.artifact.dtypes.iter().map(Name::as_str);
        let problem = Diagnostic::error(format!("the dtype `{name}` is not in `dtypes`"));
        Err(problem.suggest(&dtype::normalize(name), known).into())
    }

    fn check_function(&self, function: &Function) -> Validity {
        let name = &function.name;
        if self.entries.contains_key(name) {
            let message = format!("`{name}` is the name of both an op and a function");
            return invalid(message).in_key("name");
        }
        check_aliases(&function.aliases)?;
        check_url(function.url.as_deref()).in_key("url")?;
        check_optional_name(function.category.as_ref()).in_key("category")?;
        self.check_dtypes("dtypes", &function.dtypes)?;
        self.check_dtypes("untraced", &function.untraced)?;
        for (index, used) in function.uses.iter().enumerate() {
            self.check_use(used).in_item("uses", index)?;
        }
        Ok(())
    }

    fn check_use(&self, used: &Use) -> Validity {
        let Some(entries) = self.entries.get(&used.op) else {
            let known = self.artifact.ops.iter().map(|op| op.name.as_str());
            let problem = Diagnostic::error(format!("the op `{}` is not in `ops`", used.op));
            return Err(problem.suggest(&used.op, known).into()).in_key("op");
        };
        for name in used.types.keys() {
            if entries.iter().all(|entry| entry.param(name).is_none()) {
                return no_such_param(entries[0], name).in_key(name).in_key("types");
            }
        }
        Ok(())
    }
}

fn invalid(message: impl Into<String>) -> Validity {
    Err(Diagnostic::error(message).into())
}

fn check_condition(op: &Op, name: &str, values: &[Scalar]) -> Validity {
    if op.param(name).is_some() {
        invalid(format!(
            "`{name}` is a type param, so it belongs in `types`"
        ))
    } else if values.is_empty() {
        invalid("an empty list of values matches nothing")
    } else {
        Ok(())
    }
}

/// A kernel may name a dtype that its op forbids, as real registries do, but it may not misspell
/// one that the op allows.
fn check_spelling(name: &Name, allowed: &[Name]) -> Validity {
    if allowed.contains(name) {
        return Ok(());
    }
    let Some(meant) = dtype::misspelt(name, allowed) else {
        return Ok(());
    };
    let problem = Diagnostic::error(format!("the param has no dtype `{name}`"))
        .help(format!("did you mean `{meant}`?"))
        .help("if it is a dtype of its own, list all of the framework's `dtypes` at the top");
    Err(problem.into())
}

fn no_such_param(op: &Op, name: &str) -> Validity {
    let problem = Diagnostic::error(format!("`{}` has no param `{name}`", op.name));
    if op.params.is_empty() {
        return Err(problem.help("declare it in the op's `params`").into());
    }
    let known = op.params.iter().map(|param| param.name.as_str());
    Err(problem.suggest(name, known).into())
}

fn check_name(name: &str) -> Validity {
    if name.is_empty() {
        invalid("a name cannot be empty")
    } else if name.trim().len() != name.len() {
        invalid(format!("`{name}` starts or ends with a space"))
    } else {
        Ok(())
    }
}

fn check_optional_name(name: Option<&Name>) -> Validity {
    name.map_or(Ok(()), |name| check_name(name))
}

fn check_aliases(aliases: &[Name]) -> Validity {
    for (index, alias) in aliases.iter().enumerate() {
        check_name(alias).in_item("aliases", index)?;
    }
    Ok(())
}

fn check_url(url: Option<&str>) -> Validity {
    Ok(url.map_or(Ok(()), require_web_address)?)
}

/// An artifact does not know the book that shows it, and another scheme could run code.
pub fn require_web_address(url: &str) -> Result<(), Diagnostic> {
    if url.starts_with("https://") || url.starts_with("http://") {
        return Ok(());
    }
    let problem = Diagnostic::error(format!("`{url}` is not a web address"));
    Err(problem.help("start it with `https://`"))
}

/// Checks a name that must not be among those `seen`, and adds it to them.
fn check_new<'a>(seen: &mut FxHashSet<&'a str>, noun: &str, name: &'a str) -> Validity {
    check_name(name)?;
    if !seen.insert(name) {
        return invalid(format!("the {noun} `{name}` is listed twice"));
    }
    Ok(())
}

/// An entry without opsets holds in all of them.
fn share_an_opset(a: &Op, b: &Op) -> bool {
    match (a.opsets, b.opsets) {
        (Some(a), Some(b)) => a.from <= b.to && b.from <= a.to,
        _ => true,
    }
}
