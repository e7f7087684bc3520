//! Collects the statements on every op and device, and makes the artifact of them.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::statement::{self, Statement};
use crate::artifact::{Artifact, Device, Name, Op, Opsets, Param, Source, Status, dtype};
use crate::artifact::{MAX_DEVICES, MAX_DTYPES, MAX_ENTRIES, MAX_PARAMS};
use crate::catalog::Dtypes;
use crate::diagnostic::{Diagnostic, Result};
use crate::lookup::Axis;

/// Its ops go by their bare names.
const ONNX_DOMAIN: &str = "ai.onnx";

/// All that has been read so far.
#[derive(Default)]
pub struct Ledger {
    /// The first spelling of each, by its name in lower case.
    devices: IndexMap<String, Name>,
    /// The first spelling of each, by its meaning.
    dtypes: IndexMap<Name, Name>,
    /// By id.
    ops: IndexMap<Name, Listing>,
    default_namespace: Option<Name>,
}

/// One op, and what is said of it.
pub struct Listing {
    /// Without params or kernels.
    pub op: Op,
    statements: BTreeMap<DeviceNumber, IndexSet<Statement>>,
}

/// A device's place among the columns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeviceNumber(usize);

impl Ledger {
    /// The device of this name in any letter case, which is added if it is new.
    pub fn device(&mut self, name: &str) -> Result<DeviceNumber> {
        let entry = self.devices.entry(name.to_lowercase());
        let number = entry.index();
        if number >= MAX_DEVICES {
            return Err(over_limit("devices", MAX_DEVICES));
        }
        entry.or_insert_with(|| name.into());
        Ok(DeviceNumber(number))
    }

    /// The artifact's spelling of a dtype, which is added if it is new.
    pub fn dtype(&mut self, written: &str) -> Result<Name> {
        let meaning = dtype::meaning_of_typed(written);
        let is_respelt = !meaning.eq_ignore_ascii_case(written) || dtype::is_familiar(&meaning);
        let spelling = if is_respelt { &meaning } else { written }.into();
        let entry = self.dtypes.entry(meaning);
        if entry.index() >= MAX_DTYPES {
            return Err(over_limit("dtypes", MAX_DTYPES));
        }
        Ok(entry.or_insert(spelling).clone())
    }

    /// The op of this name, which is added if it is new.
    pub fn listing(&mut self, mut namespace: Option<&str>, name: &str) -> &mut Listing {
        if namespace == Some(ONNX_DOMAIN) {
            self.default_namespace = namespace.take().map(Name::from);
        }
        let id = match namespace {
            Some(namespace) => format!("{namespace}::{name}").into(),
            None => name.into(),
        };
        self.ops.entry(id).or_insert_with(|| Listing {
            op: Op {
                name: name.into(),
                namespace: namespace.map(Name::from),
                ..Op::default()
            },
            statements: BTreeMap::new(),
        })
    }

    /// An artifact in which all that nothing was said of is `unknown`.
    pub fn into_artifact(self, source: Source) -> Result<Artifact> {
        let devices = self.devices.into_values().map(|id| Device {
            complete: false,
            imported: true,
            ..Device::new(id)
        });
        let mut artifact = Artifact::new(source, devices.collect());
        artifact.default_namespace = self.default_namespace;
        artifact.dtypes = self.dtypes.into_values().collect();
        dtype::sort(&mut artifact.dtypes);
        let dtypes = Dtypes::new(&artifact.dtypes)?;
        for listing in self.ops.values() {
            for opsets in listing.stretches()? {
                let entry = listing.entry(opsets, &artifact.devices, &dtypes)?;
                artifact.ops.push(entry);
            }
        }
        Ok(artifact)
    }
}

impl Listing {
    /// Adds a statement, unless the same was made before.
    pub fn add(&mut self, device: DeviceNumber, statement: Statement) {
        self.statements.entry(device).or_default().insert(statement);
    }

    /// The ranges of opsets that each get an entry. `None` stands for all opsets.
    fn stretches(&self) -> Result<Vec<Option<Opsets>>> {
        let statements = self.statements.values().flatten();
        let bounds: IndexSet<Option<Opsets>> = statements.map(|each| each.opsets).collect();
        if bounds.iter().all(Option::is_none) {
            return Ok(vec![None]);
        }
        let what = format!("ranges of opsets for `{}`", self.op.name);
        if bounds.len() > MAX_ENTRIES {
            return Err(over_limit(&what, MAX_ENTRIES));
        }
        let bounds: Vec<Opsets> = bounds
            .iter()
            .map(|it| it.unwrap_or(Opsets::EVERY))
            .collect();
        let stretches = Opsets::stretches(&bounds);
        if stretches.len() > MAX_ENTRIES {
            return Err(over_limit(&what, MAX_ENTRIES));
        }
        Ok(stretches.into_iter().map(Some).collect())
    }

    fn entry(&self, opsets: Option<Opsets>, devices: &[Device], dtypes: &Dtypes) -> Result<Op> {
        let all = self.statements.values().flatten();
        let axes = axes(all.filter(|each| holds_in(each, opsets)), dtypes);
        if axes.len() > MAX_PARAMS {
            let what = format!("params for `{}`", self.op.name);
            return Err(over_limit(&what, MAX_PARAMS));
        }
        let mut op = Op {
            opsets,
            params: axes.iter().map(|axis| param(axis, dtypes)).collect(),
            ..self.op.clone()
        };
        for (&DeviceNumber(number), statements) in &self.statements {
            let holding = statements.iter().filter(|each| holds_in(each, opsets));
            let kernels = statement::kernels(&Vec::from_iter(holding), &axes, dtypes);
            for mut kernel in kernels.map_err(|error| error.about(&op.name))? {
                kernel.device = devices[number].id.clone();
                op.kernels.push(kernel);
            }
        }
        Ok(op)
    }
}

fn holds_in(statement: &Statement, stretch: Option<Opsets>) -> bool {
    let both = statement.opsets.zip(stretch);
    both.is_none_or(|(own, stretch)| own.contains(stretch.from))
}

/// Each param that is named, with the dtypes that something is said of.
fn axes<'s>(statements: impl Iterator<Item = &'s Statement>, dtypes: &Dtypes) -> Vec<Axis<'s>> {
    let mut named = Vec::new();
    let mut is_about_all = false;
    for statement in statements {
        is_about_all |= statement.types.is_empty() && statement.status != Status::Unknown;
        let types = statement.types.iter();
        named.extend(types.map(|(name, own)| Axis::plain(name, dtypes.set(own))));
    }
    let mut axes = Axis::union(named);
    // A list, by leaving them out, and a plain status speak of the table's other dtypes too.
    if is_about_all && let [only] = &mut axes[..] {
        only.dtypes = dtypes.set(dtypes.all());
    }
    axes
}

fn param(axis: &Axis, dtypes: &Dtypes) -> Param {
    let types: Vec<Name> = dtypes.names(axis.dtypes).cloned().collect();
    Param {
        name: axis.name.into(),
        default: types.iter().find(|name| *name == dtype::UNSTATED).cloned(),
        types: Some(types),
        list: false,
    }
}

fn over_limit(what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(format!("there are more {what} than the limit of {limit}"))
}
