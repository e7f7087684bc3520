//! What a framework asks the engine to try.

use serde_json::Value;

use crate::artifact::{Kernel, Map, Name, Op, Scalar};
use crate::lookup::{Combination, holds};

/// One op on one device.
pub struct Experiment<'a> {
    /// With its registered kernels.
    pub op: &'a Op,
    pub device: &'a Name,
    /// Each has a dtype for each param.
    pub combinations: Vec<Vec<&'a Name>>,
    /// The most telling come first.
    pub calls: Vec<ProbeCall>,
}

/// A call of the op, with its dtypes left open.
#[derive(Clone)]
pub struct ProbeCall {
    /// What the script's `run` needs in order to make it.
    pub arguments: Value,
    pub origin: Origin,
    /// The values of its attributes, defaults included.
    pub attrs: Map<Scalar>,
    pub variations: Vec<Variation>,
}

/// Where a call comes from, which says how far it can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Somebody wrote it for this op. A kernel that fails gets another chance with the next one.
    Written,
    /// Its inputs are guessed. Only the first that runs counts: a more trivial one may skip the
    /// kernel's look at the dtype.
    Guessed,
    /// It shows less than the others, and is only for the combinations that they leave open.
    LastResort,
}

/// The same call with another value for one attribute.
#[derive(Clone)]
pub struct Variation {
    pub attr: Name,
    pub value: Scalar,
    /// Arguments for `run`. A combination fails only if it fails in all of them.
    pub candidates: Vec<Value>,
    /// Whether a candidate is known to be valid, so that it proves something if it never runs.
    pub is_valid: bool,
}

impl<'a> Experiment<'a> {
    /// The usable kernel that a call with these attributes reaches, for one of the combinations.
    pub fn registered(&self, combination: usize, attrs: &Map<Scalar>) -> Option<&'a Kernel> {
        let texts = attrs
            .iter()
            .map(|(name, value)| (name.clone(), value.text()));
        let attrs: Map<Name> = texts.collect();
        Combination::of(&self.op.params, &self.combinations[combination])
            .kernels(self.op, self.device)
            .find(|kernel| holds(&kernel.when, &attrs) != Some(false))
            .filter(|kernel| kernel.status.is_usable())
    }

    /// Whether one of the combinations has a usable kernel, for some values of the attributes.
    pub(super) fn has_kernel(&self, combination: usize) -> bool {
        self.registered(combination, &Map::default()).is_some()
    }

    /// Keeps the combinations that have a usable kernel of the wanted kind.
    pub fn keep_only(&mut self, is_wanted: fn(&Kernel) -> bool) {
        let any = Map::default();
        let all = 0..self.combinations.len();
        let kept = all.filter(|&index| self.registered(index, &any).is_some_and(is_wanted));
        self.combinations = kept.map(|index| self.combinations[index].clone()).collect();
    }

    /// The indices of the combinations, from the one that is most likely to run.
    pub(super) fn likeliest_first(&self) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..self.combinations.len()).collect();
        indices.sort_by_cached_key(|&index| {
            (
                !self.has_kernel(index),
                self.oddness(&self.combinations[index]),
            )
        });
        indices
    }

    /// How far the dtypes are from those that ops are usually called with.
    fn oddness(&self, dtypes: &[&Name]) -> usize {
        let mut total = 0;
        for (param, &dtype) in self.op.params.iter().zip(dtypes) {
            let default = param.default.as_deref().unwrap_or("float32");
            let ordinary = [default, "float32", "int32", "int64"];
            let rank = ordinary.iter().position(|name| name == dtype);
            total += rank.unwrap_or(ordinary.len());
        }
        total
    }
}

impl Variation {
    /// The attributes of `call`, with this one changed.
    pub(super) fn attrs(&self, call: &ProbeCall) -> Map<Scalar> {
        let mut attrs = call.attrs.clone();
        attrs.set(self.attr.clone(), self.value.clone());
        attrs
    }
}
