//! Works out which conditions on attributes can hold together, without listing every value.

use indexmap::{IndexMap, IndexSet};

use super::budget::{Budget, TooComplex};
use crate::artifact::{Map, Name, Scalar};

/// A kernel's `when`: the values that match, by attribute.
pub type When = Map<Vec<Scalar>>;

/// Whether a condition holds, or `None` if that depends on an attribute that is not given.
pub fn holds(when: &When, given: &Map<Name>) -> Option<bool> {
    let mut answer = Some(true);
    for (name, values) in when.iter() {
        match given.get(name) {
            Some(given) if values.iter().all(|value| value.text() != *given) => return Some(false),
            Some(_) => {}
            None => answer = None,
        }
    }
    answer
}

/// Every way in which a call with the `given` attributes can fare in several lists of conditions.
/// Each way has, for each list, the index of the first that holds, or `None`.
pub fn first_to_hold(
    lists: &[Vec<&When>],
    given: &Map<Name>,
    budget: &mut Budget,
) -> Result<Vec<Vec<Option<usize>>>, TooComplex> {
    let mut open_attrs: IndexSet<&Name> = IndexSet::new();
    let mut candidates = Vec::new();
    for (list, conditions) in lists.iter().enumerate() {
        let possible = conditions.iter().enumerate();
        for (index, &when) in possible.filter(|(_, when)| holds(when, given) != Some(false)) {
            let open = when.keys().filter(|name| given.get(name).is_none());
            let turns_needed = open.map(|name| open_attrs.insert_full(name).0 + 1).max();
            let turns_needed = turns_needed.unwrap_or(0);
            candidates.push(Candidate {
                list,
                index,
                when,
                turns_needed,
            });
        }
    }
    let all = Conditions { candidates };

    // The attributes take turns. Values that leave the same conditions in play need one visit.
    let mut states = IndexSet::from([(0..all.candidates.len()).collect::<InPlay>()]);
    for (turn, name) in open_attrs.into_iter().enumerate() {
        for state in std::mem::take(&mut states) {
            for next in all.by_value(name, &state, budget)? {
                states.insert(all.without_hidden(next, turn + 1));
            }
        }
    }
    let ways = states.iter().map(|state| all.firsts(state, lists.len()));
    Ok(ways.collect())
}

/// One condition of one list.
struct Candidate<'a> {
    list: usize,
    index: usize,
    when: &'a When,
    /// After so many attributes, it holds if it is still in play.
    turns_needed: usize,
}

/// The rising indices of the candidates that no value so far has ruled out.
type InPlay = Vec<usize>;

struct Conditions<'a> {
    candidates: Vec<Candidate<'a>>,
}

impl Conditions<'_> {
    /// What stays in play for each value of `attr` that is named, and for any other value.
    fn by_value(
        &self,
        attr: &str,
        state: &InPlay,
        budget: &mut Budget,
    ) -> Result<Vec<InPlay>, TooComplex> {
        let mut naming: IndexMap<Name, InPlay> = IndexMap::new();
        let mut indifferent = InPlay::new();
        for &index in state {
            let Some(values) = self.candidates[index].when.get(attr) else {
                indifferent.push(index);
                continue;
            };
            budget.spend(values.len())?;
            for value in values {
                naming.entry(value.text()).or_default().push(index);
            }
        }
        budget.spend((naming.len() + 1) * (indifferent.len() + 1))?;
        let has_other_values = naming.len() != 2
            || !["true", "false"]
                .iter()
                .all(|&value| naming.contains_key(value));
        let mut states: Vec<InPlay> = naming.into_values().collect();
        for state in &mut states {
            state.extend(&indifferent);
            state.sort_unstable();
            state.dedup();
        }
        if has_other_values {
            states.push(indifferent);
        }
        Ok(states)
    }

    /// Drops what comes after a condition of the same list that is by now sure to hold.
    fn without_hidden(&self, mut state: InPlay, turns_taken: usize) -> InPlay {
        let mut settled_list = None;
        state.retain(|&index| {
            let candidate = &self.candidates[index];
            let is_hidden = settled_list == Some(candidate.list);
            if candidate.turns_needed <= turns_taken {
                settled_list = Some(candidate.list);
            }
            !is_hidden
        });
        state
    }

    fn firsts(&self, state: &InPlay, list_count: usize) -> Vec<Option<usize>> {
        let mut firsts = vec![None; list_count];
        for candidate in state.iter().map(|&index| &self.candidates[index]) {
            firsts[candidate.list].get_or_insert(candidate.index);
        }
        firsts
    }
}
