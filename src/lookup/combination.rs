//! One call of an op: a dtype for each param, and values for other attributes.

use smallvec::SmallVec;

use crate::artifact::{Kernel, Map, Name, Op, Param, Use};

/// An attribute's value as it was typed: one word, or any number for a list.
pub type Words = SmallVec<[Name; 1]>;

/// What is known of a call. A param that it leaves out does not keep any kernel from matching.
#[derive(Debug, Clone, Default)]
pub struct Combination<'a> {
    pub bindings: SmallVec<[Binding<'a>; 4]>,
    /// The attributes that are not types.
    pub attrs: Map<Name>,
}

/// A param and its dtype, or its dtypes if it is a list.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Binding<'a> {
    pub param: &'a str,
    pub dtypes: Words,
    pub default: Option<&'a Name>,
}

/// An op, and all that a function passes to it. Equal calls compare equal across releases.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Call<'a> {
    pub op: &'a Name,
    /// Sorted, as `attrs` is.
    bindings: Vec<Binding<'a>>,
    attrs: Map<Name>,
}

impl<'a> Call<'a> {
    /// How a function that is called with `dtype` calls `op`. What it leaves out has its default.
    pub fn new(op: &'a Op, used: &'a Use, dtype: &Name) -> Self {
        let mut bindings = Vec::new();
        for param in &op.params {
            let written = used.types.get(&param.name).map(Vec::as_slice);
            let Some(names) = written.or(param.default.as_ref().map(std::slice::from_ref)) else {
                continue;
            };
            let names = names.iter().map(|name| {
                if name == Use::TRACED_DTYPE {
                    dtype
                } else {
                    name
                }
            });
            bindings.push(Binding {
                param: &param.name,
                dtypes: names.cloned().collect(),
                default: None,
            });
        }
        bindings.sort_by_key(|binding| binding.param);
        let mut attrs: Map<Name> = used
            .attrs
            .iter()
            .map(|(name, value)| (name.clone(), value.text()))
            .collect();
        attrs.0.sort();
        Self {
            op: &used.op,
            bindings,
            attrs,
        }
    }

    /// What to look the op up with.
    pub fn combination(&self) -> Combination<'a> {
        Combination {
            bindings: self.bindings.iter().cloned().collect(),
            attrs: self.attrs.clone(),
        }
    }
}

impl<'a> Combination<'a> {
    /// One dtype for each of the params, in order.
    pub fn of(params: &'a [Param], dtypes: &[&Name]) -> Self {
        let mut combination = Self::default();
        for (param, &dtype) in params.iter().zip(dtypes) {
            combination.bind(param, [dtype.clone()].into());
        }
        combination
    }

    /// Gives `param` its dtypes.
    pub fn bind(&mut self, param: &'a Param, dtypes: Words) {
        self.bindings.push(Binding {
            param: &param.name,
            dtypes,
            default: param.default.as_ref(),
        });
    }

    /// Gives `param` its default, if it has one.
    pub fn bind_default(&mut self, param: &'a Param) {
        if let Some(default) = &param.default {
            self.bind(param, [default.clone()].into());
        }
    }

    /// The dtypes of `param`, if they are given.
    pub fn dtypes_of(&self, param: &str) -> Option<&[Name]> {
        let binding = self
            .bindings
            .iter()
            .find(|binding| binding.param == param)?;
        Some(&binding.dtypes)
    }

    /// Whether the dtypes are among the `types` of a kernel.
    fn matches(&self, types: &Map<Vec<Name>>) -> bool {
        self.bindings
            .iter()
            .all(|binding| match types.get(binding.param) {
                Some(allowed) => binding.dtypes.iter().all(|dtype| allowed.contains(dtype)),
                None => true,
            })
    }

    /// The kernels of `device` that match the dtypes, in order.
    pub fn kernels<'k>(&self, op: &'k Op, device: &str) -> impl Iterator<Item = &'k Kernel> {
        op.kernels_on(device)
            .filter(|kernel| self.matches(&kernel.types))
    }
}
