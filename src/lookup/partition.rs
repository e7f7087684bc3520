//! An outcome for every combination of an op's dtypes, held as a few disjoint pieces.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::budget::{Budget, TooComplex};
use super::diagram::{self, Rule};
use super::region::{Piece, Region};
use crate::catalog::DtypeSet;

/// A `T` for each combination of a space.
#[derive(Debug, Clone)]
pub struct Partition<T> {
    pub outcomes: Vec<T>,
    /// Disjoint, and together the whole space.
    pub pieces: Vec<Piece>,
}

impl<T> Partition<T> {
    /// One outcome for all of `space`.
    pub fn uniform(space: &[DtypeSet], outcome: T) -> Self {
        let region = space.into();
        Self {
            outcomes: vec![outcome],
            pieces: vec![Piece { region, outcome: 0 }],
        }
    }

    /// Each piece's region, with its outcome.
    pub fn iter(&self) -> impl Iterator<Item = (&Region, &T)> {
        self.pieces
            .iter()
            .map(|piece| (&piece.region, &self.outcomes[piece.outcome]))
    }

    /// The same pieces with other outcomes, of which some may now be equal.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Partition<U> {
        Partition {
            outcomes: self.outcomes.into_iter().map(convert).collect(),
            pieces: self.pieces,
        }
    }

    /// A rule for each piece, in order.
    pub fn rules(&self) -> impl Iterator<Item = Rule> {
        self.pieces.iter().map(|piece| Rule {
            region: piece.region.clone(),
            is_final: false,
        })
    }

    /// The outcome of the piece with this index.
    pub fn outcome_of(&self, piece: usize) -> &T {
        &self.outcomes[self.pieces[piece].outcome]
    }
}

impl<T: Eq + Hash> Partition<T> {
    /// Splits `space` by what `judge` makes of the indices of the rules that match.
    pub fn split(
        space: &[DtypeSet],
        rules: &[Rule],
        mut judge: impl FnMut(&[usize], &mut Budget) -> T,
    ) -> Result<Self, TooComplex> {
        let mut outcomes: IndexSet<T, FxBuildHasher> = IndexSet::default();
        let order: SmallVec<[usize; 8]> = (0..space.len()).collect();
        let pieces = diagram::pieces(space, rules, &order, &mut |matched, budget| {
            Some(outcomes.insert_full(judge(matched, budget)).0)
        })?;
        let outcomes = outcomes.into_iter().collect();
        Ok(Self { outcomes, pieces })
    }

    /// Lays partitions of `space` over each other. `combine` gets one outcome of each, in order.
    pub fn overlay<'l, L>(
        space: &[DtypeSet],
        layers: &[&'l Partition<L>],
        mut combine: impl FnMut(&[&'l L], &mut Budget) -> T,
    ) -> Result<Self, TooComplex> {
        let rules: Vec<Rule> = layers.iter().flat_map(|layer| layer.rules()).collect();
        let of_rule: Vec<&L> = layers
            .iter()
            .flat_map(|layer| layer.iter())
            .map(|(_, outcome)| outcome)
            .collect();
        Self::split(space, &rules, |matched, budget| {
            let outcomes: SmallVec<[&L; 8]> = matched.iter().map(|&rule| of_rule[rule]).collect();
            combine(&outcomes, budget)
        })
    }

    /// The same outcomes, each once, with the pieces of equal ones joined.
    pub fn joined(&self, space: &[DtypeSet]) -> Result<Self, TooComplex>
    where
        T: Clone,
    {
        Self::overlay(space, &[self], |outcomes, _| outcomes[0].clone())
    }
}
