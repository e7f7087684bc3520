//! Splits combinations by the rules that match them.
//!
//! The params are taken in turn, and dtypes that leave the same rules in play share a branch of a
//! decision diagram. Its paths are disjoint regions.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::budget::{Budget, TooComplex};
use super::region::{Piece, Region};
use crate::catalog::DtypeSet;

/// What a branch or a piece costs beyond the rules that it looks at.
const OVERHEAD: usize = 20;

/// An entry of an ordered list, such as a device's kernels.
#[derive(Debug)]
pub struct Rule {
    pub region: Region,
    /// Whether the rules after it make no difference where it matches.
    pub is_final: bool,
}

/// Gives the outcome for the indices of the rules that match, or `None` to leave a hole.
pub type Judge<'j> = &'j mut dyn FnMut(&[usize], &mut Budget) -> Option<usize>;

/// The rules that count, if each of them matches all of `space`.
pub fn matching_everywhere(space: &[DtypeSet], rules: &[Rule]) -> Option<LiveRules> {
    let mut matched = LiveRules::new();
    for (index, rule) in rules.iter().enumerate() {
        if rule.region[..] != *space {
            return None;
        }
        matched.push(index);
        if rule.is_final {
            break;
        }
    }
    Some(matched)
}

/// Splits `space` into pieces with one outcome each, taking its one or more params in `order`.
pub fn pieces(
    space: &[DtypeSet],
    rules: &[Rule],
    order: &[usize],
    judge: Judge,
) -> Result<Vec<Piece>, TooComplex> {
    let mut diagram = Diagram {
        space,
        rules,
        order,
        judge,
        branches: IndexSet::default(),
        visited: FxHashMap::default(),
        budget: Budget::for_rules(rules.len()),
    };
    if order.len() > 1 {
        diagram.visited.reserve(rules.len() * order.len());
    }
    let mut pieces = Vec::with_capacity(rules.len());
    let all_rules = diagram.up_to_final(0, (0..rules.len()).collect());
    let edges = diagram.edges(0, &all_rules)?;
    diagram.collect_edges(&edges, 0, &mut Region::from_slice(space), &mut pieces)?;
    Ok(pieces)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Hole,
    Outcome(usize),
    /// An index into [`Diagram::branches`].
    Branch(usize),
}

/// Where some dtypes of a param lead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Edge {
    dtypes: DtypeSet,
    child: Node,
}

type Edges = SmallVec<[Edge; 4]>;
/// The indices of the rules that have matched every param so far.
pub type LiveRules = SmallVec<[usize; 8]>;

struct Diagram<'a> {
    space: &'a [DtypeSet],
    rules: &'a [Rule],
    order: &'a [usize],
    judge: Judge<'a>,
    /// Equal branches are stored once, so that the edges to them can be joined.
    branches: IndexSet<Edges, FxBuildHasher>,
    /// The node for each depth and set of live rules.
    visited: FxHashMap<(usize, LiveRules), Node>,
    budget: Budget,
}

impl Diagram<'_> {
    /// The node for the params from `depth` on.
    fn node(&mut self, depth: usize, live: LiveRules) -> Result<Node, TooComplex> {
        let live = self.up_to_final(depth, live);
        // With one param, as most ops have, no node is ever reached twice.
        if self.order.len() == 1 {
            return self.leaf(&live);
        }
        let key = (depth, live);
        if let Some(&node) = self.visited.get(&key) {
            return Ok(node);
        }
        let node = if depth == self.order.len() {
            self.leaf(&key.1)?
        } else {
            match self.edges(depth, &key.1)? {
                edges if edges.is_empty() => Node::Hole,
                edges => Node::Branch(self.branches.insert_full(edges).0),
            }
        };
        self.visited.insert(key, node);
        Ok(node)
    }

    /// Drops the rules after a final one that matches whatever the params from `depth` on are.
    fn up_to_final(&self, depth: usize, mut live: LiveRules) -> LiveRules {
        let last = live.iter().position(|&index| {
            let rule = &self.rules[index];
            let mut remaining = self.order[depth..].iter();
            rule.is_final && remaining.all(|&param| rule.region[param].includes(self.space[param]))
        });
        if let Some(last) = last {
            live.truncate(last + 1);
        }
        live
    }

    fn leaf(&mut self, matched: &[usize]) -> Result<Node, TooComplex> {
        let outcome = (self.judge)(matched, &mut self.budget);
        self.budget.spend(matched.len() + OVERHEAD)?;
        Ok(outcome.map_or(Node::Hole, Node::Outcome))
    }

    fn edges(&mut self, depth: usize, live: &[usize]) -> Result<Edges, TooComplex> {
        let param = self.order[depth];
        let mut edges = Edges::new();
        let mut remaining = self.space[param];
        while let Some(first) = remaining.first() {
            // The dtypes that every rule treats as it treats `first`.
            let mut alike = remaining;
            let mut matching = LiveRules::new();
            for &index in live {
                let dtypes = self.rules[index].region[param];
                if dtypes.has(first) {
                    alike = alike & dtypes;
                    matching.push(index);
                } else {
                    alike = alike - dtypes;
                }
            }
            remaining = remaining - alike;
            self.budget.spend(live.len() + OVERHEAD)?;
            let child = self.node(depth + 1, matching)?;
            match edges.iter_mut().find(|edge| edge.child == child) {
                Some(edge) => edge.dtypes |= alike,
                None if child == Node::Hole => {}
                None => edges.push(Edge {
                    dtypes: alike,
                    child,
                }),
            }
        }
        Ok(edges)
    }

    /// Adds a piece for each path from `node`. `region` holds the path so far.
    fn collect(
        &mut self,
        node: Node,
        depth: usize,
        region: &mut Region,
        pieces: &mut Vec<Piece>,
    ) -> Result<(), TooComplex> {
        match node {
            Node::Hole => Ok(()),
            Node::Outcome(outcome) => {
                let region = Region::from_slice(region);
                pieces.push(Piece { region, outcome });
                // Weighted by what joining it with others will cost.
                self.budget.spend(OVERHEAD + 4 * depth * depth)
            }
            Node::Branch(index) => {
                let edges = Edges::from_slice(&self.branches[index]);
                self.collect_edges(&edges, depth, region, pieces)
            }
        }
    }

    fn collect_edges(
        &mut self,
        edges: &[Edge],
        depth: usize,
        region: &mut Region,
        pieces: &mut Vec<Piece>,
    ) -> Result<(), TooComplex> {
        for edge in edges {
            region[self.order[depth]] = edge.dtypes;
            self.collect(edge.child, depth + 1, region, pieces)?;
        }
        Ok(())
    }
}
