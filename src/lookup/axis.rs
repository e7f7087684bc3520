//! A param, as one dimension of an op's combinations.

use super::region::Region;
use crate::artifact::{Function, Map, Name, Op};
use crate::catalog::{DtypeSet, Dtypes, Release};

/// A param and the dtypes that it ranges over.
#[derive(Debug, Clone, PartialEq)]
pub struct Axis<'a> {
    pub name: &'a str,
    pub dtypes: DtypeSet,
    /// Whether `dtypes` is all that the framework has.
    pub any: bool,
    pub list: bool,
    pub default: Option<&'a Name>,
    /// If not empty, the axis ranges over these lists, and its sets hold indices into them.
    /// Otherwise a list param ranges over the lists of one dtype.
    pub mixed_lists: Vec<DtypeSet>,
}

impl<'a> Axis<'a> {
    /// The params of an op.
    pub fn of_op(release: &Release, op: &'a Op) -> Vec<Self> {
        let axes = op.params.iter().map(|param| Self {
            name: &param.name,
            dtypes: release.allowed(param),
            any: param.types.is_none(),
            list: param.list,
            default: param.default.as_ref(),
            mixed_lists: Vec::new(),
        });
        axes.collect()
    }

    /// A function's one param, with the dtypes that were tried.
    pub fn of_function(release: &Release, function: &Function) -> Self {
        let tried = function.dtypes.iter().chain(&function.untraced);
        Self::plain(Function::PARAM, release.dtypes.set(tried))
    }

    /// A param that takes one of `dtypes`, and has no default.
    pub fn plain(name: &'a str, dtypes: DtypeSet) -> Self {
        Self {
            name,
            dtypes,
            any: false,
            list: false,
            default: None,
            mixed_lists: Vec::new(),
        }
    }

    /// Each param of any of the `axes`, with every dtype that one of them allows.
    pub fn union(axes: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut union: Vec<Self> = Vec::new();
        for axis in axes {
            match union.iter_mut().find(|known| known.name == axis.name) {
                Some(known) => {
                    known.dtypes |= axis.dtypes;
                    known.any |= axis.any;
                    known.list |= axis.list;
                }
                None => union.push(axis),
            }
        }
        union
    }

    /// Keeps the wanted dtypes of each param that has any: `float32` says nothing about an index
    /// type. Returns whether any param has.
    pub fn narrow(axes: &mut [Self], wanted: DtypeSet) -> bool {
        let mut is_narrowed = false;
        for axis in axes.iter_mut().filter(|axis| axis.dtypes.overlaps(wanted)) {
            axis.dtypes = axis.dtypes & wanted;
            axis.any = false;
            is_narrowed = true;
        }
        is_narrowed
    }

    /// All the combinations.
    pub fn space(axes: &[Self]) -> Region {
        axes.iter().map(|axis| axis.dtypes).collect()
    }

    /// The part of `region` that the `types` of a kernel or a note match, if there is any.
    pub fn constrain(
        axes: &[Self],
        region: &Region,
        types: &Map<Vec<Name>>,
        dtypes: &Dtypes,
    ) -> Option<Region> {
        let mut region = Region::from_slice(region);
        for (set, axis) in region.iter_mut().zip(axes) {
            if let Some(names) = types.get(axis.name) {
                *set = *set & axis.values_within(dtypes.set(names));
            }
        }
        region.iter().all(|set| !set.is_empty()).then_some(region)
    }

    /// The values on this axis that have only `allowed` dtypes.
    pub fn values_within(&self, allowed: DtypeSet) -> DtypeSet {
        if self.mixed_lists.is_empty() {
            return self.dtypes & allowed;
        }
        let indices = self.dtypes.indices();
        let within = indices.filter(|&index| allowed.includes(self.mixed_lists[index]));
        within.map(DtypeSet::single).collect()
    }

    /// The first combination in `region`, as in ` T=float32 Tidx=int32`.
    pub fn example(axes: &[Self], region: &Region, dtypes: &Dtypes) -> String {
        let mut example = String::new();
        for (axis, &set) in axes.iter().zip(region) {
            if let Some(dtype) = dtypes.names(set).next() {
                example.extend([" ", axis.name, "=", dtype]);
            }
        }
        example
    }

    /// The first of the params that allow the most dtypes.
    pub fn widest(axes: &[Self]) -> Option<usize> {
        (0..axes.len())
            .rev()
            .max_by_key(|&index| axes[index].dtypes.len())
    }
}
