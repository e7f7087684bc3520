//! One spelling for each dtype and each device, so that the rest of the code compares names as is.

use rustc_hash::FxHashMap;

use super::dtype;
use super::format::Artifact;
use super::function::Function;
use super::name::Name;
use super::op::Op;
use crate::text::distinct;

/// Maps the spellings of a name to one of them: the familiar one, or else the first declared.
pub struct Spellings {
    /// What all the spellings of a name have in common.
    meaning: fn(&str) -> Name,
    by_meaning: FxHashMap<Name, Name>,
    by_spelling: FxHashMap<Name, Name>,
}

impl Spellings {
    /// Spellings of dtypes: `float`, `f32` and `float32` are one.
    pub fn of_dtypes() -> Self {
        let mut spellings = Self::new(dtype::normalize);
        for name in dtype::familiar_names() {
            spellings.by_meaning.insert(name.into(), name.into());
        }
        spellings
    }

    /// Spellings of devices: `gpu` and `GPU` are one.
    pub fn of_devices() -> Self {
        Self::new(|id| id.to_lowercase().into())
    }

    fn new(meaning: fn(&str) -> Name) -> Self {
        Self {
            meaning,
            by_meaning: FxHashMap::default(),
            by_spelling: FxHashMap::default(),
        }
    }

    /// Learns the names of one list. Two that it has side by side stay apart, unless they are
    /// familiar: to a framework that lists both `f` and `F`, they are different dtypes.
    pub fn declare(&mut self, list: &[Name]) {
        let mut in_list: FxHashMap<Name, &Name> = FxHashMap::default();
        for name in list.iter().filter(|name| !dtype::is_familiar(name)) {
            let meaning = (self.meaning)(name);
            let chosen = self
                .by_meaning
                .entry(meaning.clone())
                .or_insert(name.clone());
            self.by_spelling
                .entry(name.clone())
                .or_insert(chosen.clone());
            if dtype::is_familiar(&meaning) {
                continue;
            }
            if let Some(twin) = in_list.insert(meaning, name).filter(|twin| *twin != name) {
                self.by_spelling.insert(twin.clone(), twin.clone());
                self.by_spelling.insert(name.clone(), name.clone());
            }
        }
    }

    /// The spelling to use for `name`, if that is another one.
    fn replacement(&self, name: &str) -> Option<Name> {
        if dtype::is_familiar(name) {
            return None;
        }
        let chosen = match self.by_spelling.get(name) {
            Some(chosen) => chosen,
            None => self.by_meaning.get(&(self.meaning)(name))?,
        };
        (chosen != name).then(|| chosen.clone())
    }

    /// Whether any of `names` would be spelt otherwise.
    pub fn changes_any<'a>(&self, names: impl IntoIterator<Item = &'a Name>) -> bool {
        names
            .into_iter()
            .any(|name| self.replacement(name).is_some())
    }

    fn respell(&self, name: &mut Name) {
        if let Some(replacement) = self.replacement(name) {
            *name = replacement;
        }
    }

    fn respell_all(&self, names: &mut Vec<Name>) {
        if self.changes_any(names.iter()) {
            names.iter_mut().for_each(|name| self.respell(name));
            *names = distinct(names.drain(..));
        }
    }
}

impl Artifact {
    /// Gives each dtype one spelling throughout this artifact.
    pub(super) fn unify_dtypes(&mut self) {
        let mut spellings = Spellings::of_dtypes();
        self.dtype_lists().for_each(|list| spellings.declare(list));
        self.respell_dtypes(&spellings);
    }

    /// Spells every dtype as `spellings` does.
    pub fn respell_dtypes(&mut self, spellings: &Spellings) {
        spellings.respell_all(&mut self.dtypes);
        for op in &mut self.ops {
            respell_op(op, spellings);
        }
        for function in &mut self.functions {
            respell_function(function, spellings);
        }
    }

    /// Spells every device's id as `spellings` does.
    pub fn respell_devices(&mut self, spellings: &Spellings) {
        spellings.respell_all(&mut self.source.probed);
        for device in &mut self.devices {
            spellings.respell(&mut device.id);
            device
                .fallback
                .iter_mut()
                .for_each(|id| spellings.respell(id));
        }
        for kernel in self.ops.iter_mut().flat_map(|op| &mut op.kernels) {
            spellings.respell(&mut kernel.device);
        }
    }
}

fn respell_op(op: &mut Op, spellings: &Spellings) {
    for param in &mut op.params {
        param
            .types
            .iter_mut()
            .for_each(|types| spellings.respell_all(types));
        param
            .default
            .iter_mut()
            .for_each(|name| spellings.respell(name));
    }
    for types in op
        .kernels
        .iter_mut()
        .flat_map(|kernel| kernel.types.values_mut())
    {
        spellings.respell_all(types);
    }
    for type_name in op.inputs.values_mut().chain(op.outputs.values_mut()) {
        if op.params.iter().all(|param| param.name != *type_name) {
            spellings.respell(type_name);
        }
    }
}

fn respell_function(function: &mut Function, spellings: &Spellings) {
    spellings.respell_all(&mut function.dtypes);
    spellings.respell_all(&mut function.untraced);
    for used in &mut function.uses {
        for names in used.types.values_mut().chain(&mut used.only) {
            spellings.respell_all(names);
        }
    }
}
