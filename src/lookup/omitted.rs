//! Answers for a combination that leaves params out, which is fine where they make no difference.

use std::hash::Hash;

use super::axis::Axis;
use super::budget::TooComplex;
use super::combination::Combination;
use super::partition::Partition;
use super::region::varies;
use crate::artifact::{Op, Param};
use crate::catalog::Release;

/// What comes of leaving params out.
pub enum Omitted<'a, T> {
    /// One outcome, which rests on the defaults of the `assumed` params.
    Settled { outcome: T, assumed: Vec<&'a Param> },
    /// The outcome depends on these params, which have no default.
    DependsOn(Vec<&'a Param>),
}

/// Looks for the one outcome that `outcomes` gives over all the params that `given` leaves out.
/// Those that make a difference take their defaults.
pub fn settle_omitted<'a, T: Clone + Eq + Hash>(
    release: &Release,
    op: &'a Op,
    mut given: Combination<'a>,
    outcomes: impl Fn(&[Axis], &Combination) -> Result<Partition<T>, TooComplex>,
) -> Result<Omitted<'a, T>, TooComplex> {
    let mut assumed = Vec::new();
    loop {
        let mut axes = Axis::of_op(release, op);
        axes.retain(|axis| given.dtypes_of(axis.name).is_none());
        let mut open = outcomes(&axes, &given)?.joined(&Axis::space(&axes))?;
        if open.outcomes.len() == 1 {
            let outcome = open.outcomes.remove(0);
            return Ok(Omitted::Settled { outcome, assumed });
        }
        let deciding = (0..axes.len()).filter(|&index| varies(&open.pieces, index));
        let mut deciding: Vec<&Param> = deciding
            .filter_map(|index| op.param(axes[index].name))
            .collect();
        if deciding.iter().all(|param| param.default.is_none()) {
            return Ok(Omitted::DependsOn(deciding));
        }
        deciding.retain(|param| param.default.is_some());
        deciding.iter().for_each(|param| given.bind_default(param));
        assumed.extend(deciding);
    }
}
