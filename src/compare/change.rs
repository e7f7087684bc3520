//! How a new answer stands to an old one.
//!
//! The rule fails closed: what was usable and is no longer shown to be as usable is lost.

use serde::Serialize;

use crate::artifact::{Map, Name, Status};
use crate::lookup::{Answer, Budget, Ruling, Step, Trace, Verdict};

/// Ordered by how much a reader needs to know of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Lost,
    Gained,
    /// The new side knows what the old one did not, so the support itself may be as it was.
    NewlyKnown,
    /// Neither better nor worse.
    Changed,
}

/// A change, and the statuses on its two sides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StatusChange {
    pub kind: ChangeKind,
    pub from: Status,
    pub to: Status,
}

impl StatusChange {
    /// `None` if nothing changed. `settled` has the attributes whose values are not in question.
    pub fn between(
        old: &Answer,
        new: &Answer,
        settled: &Map<Name>,
        budget: &mut Budget,
    ) -> Option<Self> {
        let (from, to) = (old.status(), new.status());
        let kind = match (old, new) {
            (Answer::Op(old), Answer::Op(new)) => between_verdicts(old, new, settled, budget),
            (Answer::Op(old), _) => between_verdicts(old, &Verdict::plain(to), settled, budget),
            (_, Answer::Op(new)) => between_verdicts(&Verdict::plain(from), new, settled, budget),
            (Answer::Function(old), Answer::Function(new)) => between_traces(old, new, budget),
            _ => between_rulings(Ruling::plain(from), Ruling::plain(to)),
        };
        kind.map(|kind| Self { kind, from, to })
    }
}

/// The rule itself.
fn between_rulings(old: Ruling, new: Ruling) -> Option<ChangeKind> {
    if is_first_refusal(old, new) {
        return Some(ChangeKind::NewlyKnown);
    }
    match (old.status, new.status) {
        (from, to) if from.is_usable() && to.is_worse_than(from) => Some(ChangeKind::Lost),
        (Status::Unknown, to) if to.is_usable() => Some(ChangeKind::NewlyKnown),
        (Status::Unknown, _) | (_, Status::Unknown) => None,
        // Not trying again has not mended it.
        _ if is_first_refusal(new, old) => None,
        (from, to) if from.is_worse_than(to) => Some(ChangeKind::Gained),
        // `generic` is a `yes` that nothing has run.
        (Status::Yes | Status::Generic, _) => None,
        // A condition in words may have been narrowed or only reworded.
        (Status::Conditional, _) if old.note != new.note => Some(ChangeKind::Changed),
        (from, to) => (from != to).then_some(ChangeKind::Changed),
    }
}

/// Whether a probe saw `later` fail where `earlier` was taken to be usable without being run.
fn is_first_refusal(earlier: Ruling, later: Ruling) -> bool {
    earlier.status.is_usable() && !earlier.probed && later.status == Status::Refused && later.probed
}

/// The gravest change that any values of the other attributes get.
fn between_verdicts(
    old: &Verdict,
    new: &Verdict,
    settled: &Map<Name>,
    budget: &mut Budget,
) -> Option<ChangeKind> {
    if old.cases.is_empty() && new.cases.is_empty() {
        return between_rulings(old.otherwise, new.otherwise);
    }
    if old == new {
        return None;
    }
    let Ok(pairs) = old.beside(new, settled, budget) else {
        return Some(ChangeKind::Lost);
    };
    pairs
        .into_iter()
        .filter_map(|[old, new]| between_rulings(old, new))
        .min()
}

/// A function is as good as its worst step, leaving aside steps that only one side has run.
fn between_traces(old: &Trace, new: &Trace, budget: &mut Budget) -> Option<ChangeKind> {
    let (old_status, new_status) = (old.status(), new.status());
    let change = between_rulings(Ruling::plain(old_status), Ruling::plain(new_status));
    match change {
        Some(ChangeKind::Lost) if is_explained_by_probes(old, new, budget) => {
            Some(ChangeKind::NewlyKnown)
        }
        Some(ChangeKind::Gained) if is_explained_by_probes(new, old, budget) => None,
        None if new_status == Status::Conditional => between_conditions(old, new, budget),
        _ => change,
    }
}

/// Whether every step that makes `worse` so is in `better` too, where it was never run.
fn is_explained_by_probes(better: &Trace, worse: &Trace, budget: &mut Budget) -> bool {
    let before = better.status();
    let mut culprits = worse
        .steps
        .iter()
        .filter(|step| step.status().is_worse_than(before));
    before.is_usable()
        && culprits.all(|step| between_steps(better, step, budget) == Some(ChangeKind::NewlyKnown))
}

/// Compares two traces that are both conditional. A further or narrower condition is a loss.
fn between_conditions(old: &Trace, new: &Trace, budget: &mut Budget) -> Option<ChangeKind> {
    let conditional = new
        .steps
        .iter()
        .filter(|step| step.status() == Status::Conditional);
    conditional
        .filter_map(|step| between_steps(old, step, budget))
        .min()
}

/// Compares `step` with the same use of the same op in `old`, or else with not needing the op.
fn between_steps(old: &Trace, step: &Step, budget: &mut Budget) -> Option<ChangeKind> {
    let Some(twin) = old
        .steps
        .iter()
        .find(|twin| twin.used.is_same_call(step.used, &old.dtype))
    else {
        return Some(ChangeKind::Lost);
    };
    between_verdicts(&twin.verdict, &step.verdict, &Map::default(), budget)
}
