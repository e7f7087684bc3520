//! Splits an op's combinations of dtypes into a few disjoint regions with one outcome each.
//!
//! The combinations are never listed, since there may be 10^10. The params are taken in turn, and
//! dtypes that leave the same rules in play share a branch of a decision diagram.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::catalog::DtypeSet;

/// The most steps spent on one diagram: a fraction of a second.
const MAX_STEPS: usize = 4_000_000;

/// A set of dtypes for each param, and so all their combinations.
pub type Region = SmallVec<[DtypeSet; 2]>;

/// An entry of an ordered list, such as a device's kernels.
#[derive(Debug)]
pub struct Rule {
    pub region: Region,
    /// Which list it is in. A list's rules are adjacent.
    pub list: usize,
    /// Whether a match hides the rest of its list.
    pub decides: bool,
}

/// A region in which every combination has the same outcome.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    pub region: Region,
    /// An index into [`Partition::outcomes`].
    pub outcome: usize,
}

#[derive(Debug)]
pub struct Partition<T> {
    pub outcomes: Vec<T>,
    /// Disjoint, and together the whole space.
    pub pieces: Vec<Piece>,
}

/// The rules overlap in so many ways that no table could show them.
#[derive(Debug)]
pub struct TooComplex;

/// Splits `space` by `outcome`, which is given the rules that match and are not hidden,
/// and takes about `cost` steps.
pub fn split<T: PartialEq + Hash>(
    space: &[DtypeSet],
    rules: &[Rule],
    cost: usize,
    mut outcome: impl FnMut(&[u32]) -> T,
) -> Result<Partition<T>, TooComplex> {
    let mut outcomes = Vec::new();
    let mut by_hash: FxHashMap<u64, SmallVec<[usize; 1]>> = FxHashMap::default();
    let order: SmallVec<[usize; 8]> = (0..space.len()).collect();
    let pieces = Diagram::pieces(space, rules, &order, cost, &mut |matched| {
        let value = outcome(matched);
        let candidates = by_hash
            .entry(std::hash::BuildHasher::hash_one(
                &rustc_hash::FxBuildHasher,
                &value,
            ))
            .or_default();
        Some(
            candidates
                .iter()
                .copied()
                .find(|&known| outcomes[known] == value)
                .unwrap_or_else(|| {
                    candidates.push(outcomes.len());
                    outcomes.push(value);
                    outcomes.len() - 1
                }),
        )
    })?;
    Ok(Partition { outcomes, pieces })
}

/// Covers the same combinations with as few disjoint pieces as a few orders of the params can find.
pub fn compact(space: &[DtypeSet], pieces: Vec<Piece>) -> Vec<Piece> {
    let mut best = merge(pieces);
    let mut outcomes: SmallVec<[usize; 8]> = best.iter().map(|piece| piece.outcome).collect();
    outcomes.sort_unstable();
    outcomes.dedup();
    if best.len() == outcomes.len() {
        return best;
    }
    let start = best.clone();
    let rules: Vec<Rule> = start
        .iter()
        .map(|piece| Rule {
            region: piece.region.clone(),
            list: 0,
            decides: true,
        })
        .collect();
    let (varying, fixed): (Vec<usize>, Vec<usize>) =
        (0..space.len()).partition(|&param| varies(&start, param));
    for turn in 0..varying.len().min(4) * 2 {
        let mut order = varying.clone();
        order.rotate_left(turn / 2);
        if turn % 2 == 1 {
            if order.len() < 3 {
                continue;
            }
            order[1..].reverse();
        }
        order.extend(&fixed);
        let outcome =
            &mut |matched: &[u32]| matched.first().map(|&rule| start[rule as usize].outcome);
        let Ok(candidate) = Diagram::pieces(space, &rules, &order, 0, outcome).map(merge) else {
            break;
        };
        if candidate.len() < best.len() {
            best = candidate;
        }
    }
    best
}

/// Whether the pieces differ in a param.
pub fn varies(pieces: &[Piece], param: usize) -> bool {
    pieces
        .windows(2)
        .any(|pair| pair[0].region[param] != pair[1].region[param])
}

/// Joins pieces that differ in one param only, until none do.
fn merge(mut pieces: Vec<Piece>) -> Vec<Piece> {
    let params = pieces.first().map_or(0, |piece| piece.region.len());
    let mut unchanged = 0;
    for param in (0..params).cycle() {
        if unchanged == params || pieces.len() < 2 {
            break;
        }
        let before = pieces.len();
        let mut positions: FxHashMap<(usize, Region), usize> = FxHashMap::default();
        let mut merged: Vec<Piece> = Vec::with_capacity(before);
        for piece in pieces {
            let mut others = piece.region.clone();
            others[param] = DtypeSet::default();
            let position = *positions
                .entry((piece.outcome, others))
                .or_insert(merged.len());
            match merged.get_mut(position) {
                Some(earlier) => earlier.region[param] |= piece.region[param],
                None => merged.push(piece),
            }
        }
        pieces = merged;
        unchanged = if pieces.len() == before {
            unchanged + 1
        } else {
            1
        };
    }
    pieces
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Nothing,
    Outcome(usize),
    Branch(usize),
}

type Edges = SmallVec<[(DtypeSet, Node); 4]>;
type Live = SmallVec<[u32; 16]>;

struct Diagram<'a> {
    space: &'a [DtypeSet],
    rules: &'a [Rule],
    order: &'a [usize],
    outcome_cost: usize,
    outcome: &'a mut dyn FnMut(&[u32]) -> Option<usize>,
    /// For each rule, the depth from which it matches whatever follows.
    settled_at: Vec<usize>,
    branches: Vec<Edges>,
    equal_branches: FxHashMap<Edges, usize>,
    visited: FxHashMap<(usize, Live), Node>,
    steps: usize,
}

impl Diagram<'_> {
    fn pieces(
        space: &[DtypeSet],
        rules: &[Rule],
        order: &[usize],
        outcome_cost: usize,
        outcome: &mut dyn FnMut(&[u32]) -> Option<usize>,
    ) -> Result<Vec<Piece>, TooComplex> {
        let settled = |rule: &Rule| {
            order
                .iter()
                .rposition(|&param| !(space[param] - rule.region[param]).is_empty())
                .map_or(0, |depth| depth + 1)
        };
        let mut diagram = Diagram {
            space,
            rules,
            order,
            outcome_cost,
            outcome,
            settled_at: rules.iter().map(settled).collect(),
            branches: Vec::new(),
            equal_branches: FxHashMap::default(),
            visited: FxHashMap::default(),
            steps: 0,
        };
        let root = diagram.build(0, (0..rules.len() as u32).collect())?;
        let mut pieces = Vec::new();
        diagram.collect(root, 0, &mut space.into(), &mut pieces)?;
        Ok(pieces)
    }

    fn spend(&mut self, steps: usize) -> Result<(), TooComplex> {
        self.steps += steps;
        if self.steps > MAX_STEPS {
            Err(TooComplex)
        } else {
            Ok(())
        }
    }

    /// The node for the params from `depth` on, given the rules that matched so far.
    fn build(&mut self, depth: usize, mut live: Live) -> Result<Node, TooComplex> {
        let mut decided_list = None;
        live.retain(|&mut index| {
            let rule = &self.rules[index as usize];
            let hidden = decided_list == Some(rule.list);
            if rule.decides && self.settled_at[index as usize] <= depth {
                decided_list = Some(rule.list);
            }
            !hidden
        });
        let key = (depth, live);
        if let Some(&node) = self.visited.get(&key) {
            return Ok(node);
        }
        let node = match self.order.get(depth) {
            Some(&param) => self.branch(depth, param, &key.1)?,
            None => {
                self.spend(self.outcome_cost)?;
                (self.outcome)(&key.1).map_or(Node::Nothing, Node::Outcome)
            }
        };
        self.visited.insert(key, node);
        Ok(node)
    }

    fn branch(&mut self, depth: usize, param: usize, live: &[u32]) -> Result<Node, TooComplex> {
        let rules = self.rules;
        let dtypes = |rule: u32| rules[rule as usize].region[param];
        let mut edges = Edges::new();
        let mut remaining = self.space[param];
        while let Some(first) = remaining.indices().next() {
            // The dtypes that every rule treats as it treats `first`.
            let (mut alike, mut matching) = (remaining, Live::new());
            for &rule in live {
                if dtypes(rule).overlaps(DtypeSet::single(first)) {
                    alike = alike & dtypes(rule);
                    matching.push(rule);
                } else {
                    alike = alike - dtypes(rule);
                }
            }
            remaining = remaining - alike;
            self.spend(live.len() + 20)?;
            let child = self.build(depth + 1, matching)?;
            match edges.iter_mut().find(|(_, other)| *other == child) {
                Some((set, _)) => *set |= alike,
                None if child == Node::Nothing => {}
                None => edges.push((alike, child)),
            }
        }
        if edges.is_empty() {
            return Ok(Node::Nothing);
        }
        let index = *self
            .equal_branches
            .entry(edges.clone())
            .or_insert(self.branches.len());
        if index == self.branches.len() {
            self.branches.push(edges);
        }
        Ok(Node::Branch(index))
    }

    fn collect(
        &mut self,
        node: Node,
        depth: usize,
        region: &mut Region,
        pieces: &mut Vec<Piece>,
    ) -> Result<(), TooComplex> {
        match node {
            Node::Nothing => {}
            Node::Outcome(outcome) => {
                // Weighted by what merging it will cost.
                self.spend(20 + 4 * depth * depth)?;
                pieces.push(Piece {
                    region: region.clone(),
                    outcome,
                });
            }
            Node::Branch(index) => {
                for edge in 0..self.branches[index].len() {
                    let (dtypes, child) = self.branches[index][edge];
                    region[self.order[depth]] = dtypes;
                    self.collect(child, depth + 1, region, pieces)?;
                }
            }
        }
        Ok(())
    }
}
