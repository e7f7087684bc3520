//! The calls that several kernels all match.

use crate::artifact::{Kernel, Map, Name, Param, Scalar};

/// What a call must be to match a kernel.
#[derive(Default)]
pub struct Constraints {
    pub types: Map<Vec<Name>>,
    pub when: Map<Vec<Scalar>>,
}

impl Constraints {
    /// Those of one kernel.
    pub fn of(kernel: &Kernel) -> Self {
        Self {
            types: kernel.types.clone(),
            when: kernel.when.clone(),
        }
    }

    /// The calls that also match `kernel`, or `None` if there are none.
    pub fn and(&self, kernel: &Kernel, params: &[Param]) -> Option<Self> {
        let types = in_both(&self.types, &kernel.types, Name::eq);
        let when = in_both(&self.when, &kernel.when, is_same_value);
        // An empty list matches any constraint, even one that allows no dtype.
        let mut single = params.iter().filter(|param| !param.list);
        let is_impossible = single.any(|param| types.get(&param.name).is_some_and(Vec::is_empty))
            || when.iter().any(|(_, values)| values.is_empty());
        (!is_impossible).then_some(Self { types, when })
    }

    /// Whether every call that matches `other` matches these too.
    pub fn include(&self, other: &Self) -> bool {
        includes(&self.types, &other.types, Name::eq)
            && includes(&self.when, &other.when, is_same_value)
    }
}

/// A lookup compares values as text, so `1` is `"1"`.
fn is_same_value(one: &Scalar, other: &Scalar) -> bool {
    one.text() == other.text()
}

type Sameness<T> = fn(&T, &T) -> bool;

fn in_both<T: Clone>(one: &Map<Vec<T>>, other: &Map<Vec<T>>, is_same: Sameness<T>) -> Map<Vec<T>> {
    let mut both = one.clone();
    for (name, allowed) in other.iter() {
        match both.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, values)) => values.retain(|value| has(allowed, value, is_same)),
            None => both.0.push((name.clone(), allowed.clone())),
        }
    }
    both
}

fn includes<T>(wide: &Map<Vec<T>>, narrow: &Map<Vec<T>>, is_same: Sameness<T>) -> bool {
    wide.iter().all(|(name, allowed)| {
        let values = narrow.get(name);
        values.is_some_and(|values| values.iter().all(|value| has(allowed, value, is_same)))
    })
}

fn has<T>(values: &[T], wanted: &T, is_same: Sameness<T>) -> bool {
    values.iter().any(|value| is_same(value, wanted))
}
