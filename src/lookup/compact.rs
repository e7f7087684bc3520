//! Covers the same combinations with fewer pieces, since each becomes a row.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::diagram::{self, Rule};
use super::region::{Piece, Region, varies};
use crate::catalog::DtypeSet;

/// How many params get their turn at being the first.
const MAX_FIRST_PARAMS: usize = 4;

/// As few disjoint pieces as a few orders of the params can find.
pub fn compact(space: &[DtypeSet], pieces: Vec<Piece>) -> Vec<Piece> {
    if pieces.len() < 2 {
        return pieces;
    }
    let start = join_neighbours(pieces);
    let outcomes: FxHashSet<usize> = start.iter().map(|piece| piece.outcome).collect();
    if start.len() == outcomes.len() {
        return start;
    }
    let mut best: Option<Vec<Piece>> = None;
    for order in orders_to_try(space.len(), &start) {
        let Some(candidate) = split_again(space, &start, &order) else {
            break;
        };
        if candidate.len() < best.as_ref().unwrap_or(&start).len() {
            best = Some(candidate);
        }
        // No cover has fewer pieces than outcomes.
        if best
            .as_ref()
            .is_some_and(|best| best.len() == outcomes.len())
        {
            break;
        }
    }
    best.unwrap_or(start)
}

fn orders_to_try(params: usize, pieces: &[Piece]) -> Vec<Vec<usize>> {
    let (varying, fixed): (Vec<usize>, Vec<usize>) =
        (0..params).partition(|&param| varies(pieces, param));
    let mut orders = Vec::new();
    for first in 0..varying.len().min(MAX_FIRST_PARAMS) {
        let mut order = varying.clone();
        order.rotate_left(first);
        orders.push([&order[..], &fixed].concat());
        if order.len() > 2 {
            order[1..].reverse();
            orders.push([&order[..], &fixed].concat());
        }
    }
    orders
}

/// The pieces that come of taking the params in `order`, unless that is too much work.
fn split_again(space: &[DtypeSet], pieces: &[Piece], order: &[usize]) -> Option<Vec<Piece>> {
    let rules = pieces.iter().map(|piece| Rule {
        region: Region::from_slice(&piece.region),
        is_final: true,
    });
    let rules: Vec<Rule> = rules.collect();
    let split = diagram::pieces(space, &rules, order, &mut |matched, _| {
        matched.first().map(|&rule| pieces[rule].outcome)
    });
    split.ok().map(join_neighbours)
}

/// Joins pieces that differ in one param only, until none do.
fn join_neighbours(mut pieces: Vec<Piece>) -> Vec<Piece> {
    let params = pieces.first().map_or(0, |piece| piece.region.len());
    let varying: Vec<usize> = (0..params)
        .filter(|&param| varies(&pieces, param))
        .collect();
    let mut params_settled = 0;
    for &param in varying.iter().cycle() {
        if params_settled == varying.len() || pieces.len() < 2 {
            break;
        }
        let before = pieces.len();
        pieces = join_along(param, pieces);
        params_settled = if pieces.len() == before {
            params_settled + 1
        } else {
            1
        };
    }
    pieces
}

fn join_along(param: usize, pieces: Vec<Piece>) -> Vec<Piece> {
    let mut by_rest = IndexMap::with_capacity_and_hasher(pieces.len(), FxBuildHasher);
    for piece in pieces {
        let dtypes = piece.region[param];
        let mut other_params = Region::from_slice(&piece.region);
        other_params[param] = DtypeSet::default();
        by_rest
            .entry((piece.outcome, other_params))
            .or_insert(piece)
            .region[param] |= dtypes;
    }
    by_rest.into_values().collect()
}
