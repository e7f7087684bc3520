//! When two verdicts differ in meaning. History and `diff` both ask this.

use std::cmp::Ordering;

use serde::Serialize;

use crate::artifact::{Name, Op, Scalar, Status};
use crate::lookup::verdict::{Attrs, Verdict};
use crate::text::distinct;

/// The most combinations of attribute values by which two conditions are compared.
pub const MAX_ASSIGNMENTS: usize = 256;

/// Ordered by how much a reader needs to know of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Lost,
    Gained,
    /// Another state that is neither better nor worse.
    Changed,
}

impl Change {
    /// `settled` are attributes whose values are not in question: see [`settled_attrs`].
    pub fn between(old: &Verdict, new: &Verdict, settled: &Attrs) -> Option<Self> {
        if old.cases.is_empty() && new.cases.is_empty() {
            return Self::between_states(old, new);
        }

        let (old, new) = (&old.given(settled), &new.given(settled));
        match assignments(old, new) {
            Some(all) => all
                .iter()
                .filter_map(|attrs| Self::between_states(&old.given(attrs), &new.given(attrs)))
                .min(),
            None => Self::between_states(old, new).or_else(|| {
                let conditions = |verdict: &Verdict| {
                    verdict
                        .cases
                        .iter()
                        .map(|case| (case.when.clone(), case.status))
                        .collect::<Vec<_>>()
                };
                (conditions(old) != conditions(new)).then_some(Self::Changed)
            }),
        }
    }

    fn between_states(old: &Verdict, new: &Verdict) -> Option<Self> {
        let only_more_evidence = |tried: &Verdict, other: &Verdict| {
            tried.status() == Status::Refused
                && tried.probed
                && other.status().has_kernel()
                && !other.probed
        };
        if only_more_evidence(old, new) || only_more_evidence(new, old) {
            return None;
        }
        let (old, new) = (old.status(), new.status());
        match rank(old)?.cmp(&rank(new)?) {
            Ordering::Less => Some(Self::Gained),
            Ordering::Greater => Some(Self::Lost),
            Ordering::Equal => (old != new && old != Status::Generic && new != Status::Generic)
                .then_some(Self::Changed),
        }
    }
}

/// The attributes that only one of two definitions has, at their defaults. Before an op had an
/// attribute, it behaved as the default does, so a condition on it takes nothing away.
pub fn settled_attrs(a: Option<&Op>, b: Option<&Op>) -> Vec<(Name, Name)> {
    let Some((a, b)) = a.zip(b) else {
        return Vec::new();
    };
    let unshared = a
        .attrs
        .iter()
        .chain(b.attrs.iter())
        .filter(|(name, _)| a.attrs.get(name).is_none() || b.attrs.get(name).is_none());
    unshared
        .filter_map(|(name, default)| Some((name.clone(), default.as_ref()?.text())))
        .collect()
}

/// `generic` is `yes` that has not been probed, and `unknown` compares with nothing.
fn rank(status: Status) -> Option<u8> {
    match status {
        Status::Yes | Status::Generic => Some(3),
        Status::Conditional => Some(2),
        Status::Host | Status::Indirect => Some(1),
        Status::Refused | Status::No => Some(0),
        Status::Unknown => None,
    }
}

/// Every combination of the values that the conditions name, and one that they do not.
fn assignments(old: &Verdict, new: &Verdict) -> Option<Vec<Vec<(Name, Name)>>> {
    let conditions = || {
        old.cases
            .iter()
            .chain(&new.cases)
            .flat_map(|case| case.when.iter())
    };
    if conditions().map(|(_, values)| values.len()).sum::<usize>() > 4 * MAX_ASSIGNMENTS {
        return None;
    }
    let mut all = vec![Vec::new()];
    for name in distinct(conditions().map(|(name, _)| name)) {
        let named = || {
            conditions()
                .filter(|(other, _)| other == name)
                .flat_map(|(_, values)| values)
        };
        let others: &[&str] = if named().all(|value| matches!(value, Scalar::Boolean(_))) {
            &["true", "false"]
        } else {
            &["\0other"]
        };
        let values = distinct(
            named()
                .map(Scalar::text)
                .chain(others.iter().map(|&other| other.into())),
        );
        if all.len() * values.len() > MAX_ASSIGNMENTS {
            return None;
        }
        all = all
            .iter()
            .flat_map(|attrs| {
                values
                    .iter()
                    .map(move |value| [&attrs[..], &[(name.clone(), value.clone())]].concat())
            })
            .collect();
    }
    Some(all)
}
