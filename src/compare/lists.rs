//! The lists of mixed dtypes that are worth comparing.
//!
//! A list matches a kernel if all its items do. So it behaves as the intersection of the sets that
//! hold it, and those few intersections stand for every list there is.

use indexmap::IndexSet;

use super::pair::Pair;
use crate::artifact::MAX_DTYPES;
use crate::catalog::DtypeSet;
use crate::lookup::{Axis, TooComplex};

/// `axes`, with each list param ranging over one list for each way that lists can fare on `device`.
pub fn with_mixed_lists<'a>(
    pair: &Pair<'a>,
    device: &str,
    axes: &[Axis<'a>],
) -> Result<Vec<Axis<'a>>, TooComplex> {
    let mut axes = axes.to_vec();
    for axis in axes.iter_mut().filter(|axis| axis.list) {
        axis.mixed_lists = intersections(axis.dtypes, &constraints(pair, device, axis))?;
        axis.dtypes = (0..axis.mixed_lists.len()).map(DtypeSet::single).collect();
    }
    Ok(axes)
}

/// Every set of dtypes that either side holds the list to.
fn constraints(pair: &Pair, device: &str, axis: &Axis) -> Vec<DtypeSet> {
    let dtypes = &pair.new.release.dtypes;
    let mut sets = Vec::from_iter(axis.default.map(|default| dtypes.set([default])));
    for side in [pair.old, pair.new] {
        let Some(op) = side.op() else {
            continue;
        };
        sets.extend(op.param(axis.name).map(|param| side.release.allowed(param)));
        let of_kernels = op
            .kernels_on(device)
            .filter_map(|kernel| kernel.types.get(axis.name));
        sets.extend(of_kernels.map(|names| dtypes.set(names)));
    }
    sets
}

/// `all`, and its intersection with any number of `sets`. Short lists come first, as examples.
fn intersections(all: DtypeSet, sets: &[DtypeSet]) -> Result<Vec<DtypeSet>, TooComplex> {
    let mut found = IndexSet::from([all]);
    for &set in sets {
        let narrower: Vec<DtypeSet> = found.iter().map(|&known| known & set).collect();
        found.extend(narrower);
        if found.len() > MAX_DTYPES {
            return Err(TooComplex);
        }
    }
    let mut lists: Vec<DtypeSet> = found.into_iter().collect();
    lists.sort_by_key(|list| (list.is_empty(), list.len()));
    Ok(lists)
}
