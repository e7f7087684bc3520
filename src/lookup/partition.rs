//! An outcome for every combination of an op's dtypes, held as a few disjoint pieces.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::budget::{Budget, TooComplex};
use super::diagram::{self, Rule};
use super::region::{Piece, Region};
use crate::catalog::DtypeSet;

/// Room for so many outcomes spares nearly every partition a second allocation.
const USUAL_OUTCOMES: usize = 7;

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
        let region = Region::from_slice(space);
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
            region: Region::from_slice(&piece.region),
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
        // Most devices treat all of an op's dtypes alike, which needs no diagram.
        if let Some(matched) = diagram::matching_everywhere(space, rules) {
            let mut budget = Budget::for_rules(rules.len());
            let outcome = judge(&matched, &mut budget);
            return budget.spend(0).map(|()| Self::uniform(space, outcome));
        }
        let mut outcomes = IndexSet::with_capacity_and_hasher(USUAL_OUTCOMES, FxBuildHasher);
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
        let count = layers.iter().map(|layer| layer.pieces.len()).sum();
        let mut rules = Vec::with_capacity(count);
        let mut of_rule = Vec::with_capacity(count);
        for layer in layers {
            rules.extend(layer.rules());
            of_rule.extend(layer.iter().map(|(_, outcome)| outcome));
        }
        let mut outcomes = Vec::with_capacity(layers.len());
        Self::split(space, &rules, |matched, budget| {
            outcomes.clear();
            outcomes.extend(matched.iter().map(|&rule| of_rule[rule]));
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
