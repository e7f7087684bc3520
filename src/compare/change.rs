//! How a new answer stands to an old one.
//!
//! The rule fails closed: what was usable and is no longer shown to be as usable is lost.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::artifact::{Declared, Map, Name, ProcessorEffect, Status};
use crate::lookup::{Answer, Budget, Call, Ruling, Step, Trace, Verdict};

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

/// What must be known of the two sides to compare their answers fairly.
#[derive(Default, PartialEq)]
pub struct Footing<'a> {
    /// The attributes whose values are not in question.
    pub settled_attrs: Map<Name>,
    /// Whether the sides are known to have been probed on different kinds of processor.
    pub processors_differ: bool,
    /// The ids of the samples that each side was tried with.
    pub old_samples: &'a [Name],
    pub new_samples: &'a [Name],
}

impl StatusChange {
    /// `None` if nothing changed.
    pub fn between(
        old: &Answer,
        new: &Answer,
        footing: &Footing,
        budget: &mut Budget,
    ) -> Option<Self> {
        let (from, to) = (old.status(), new.status());
        let kind = match (old, new) {
            (Answer::Op(old), Answer::Op(new)) => between_verdicts(old, new, footing, budget),
            (Answer::Op(old), _) => between_verdicts(old, &Verdict::plain(to), footing, budget),
            (_, Answer::Op(new)) => between_verdicts(&Verdict::plain(from), new, footing, budget),
            (Answer::Function(old), Answer::Function(new)) => {
                between_traces(old, new, footing, budget)
            }
            _ => between_rulings(Ruling::plain(from), Ruling::plain(to)),
        };
        kind.map(|kind| Self { kind, from, to })
    }
}

/// Of two runs, only the samples that both had can be compared. On different processors, only what
/// the portable code did can.
fn on_footing(old: Ruling, new: Ruling, footing: &Footing) -> Option<ChangeKind> {
    if breaks_a_sample(old, new, footing) {
        return Some(ChangeKind::Lost);
    }
    let kind = between_rulings(old, new)?;
    match kind {
        ChangeKind::Lost if fails_only_beyond(new, footing.old_samples) => {
            return Some(ChangeKind::NewlyKnown);
        }
        // Dropping a sample has not mended it.
        ChangeKind::Gained if fails_only_beyond(old, footing.new_samples) => return None,
        _ => {}
    }
    if !(footing.processors_differ && old.probed && new.probed) {
        return Some(kind);
    }
    let portable = on_any_processor(old).zip(on_any_processor(new));
    let kind = portable.and_then(|(old, new)| between_rulings(old, new));
    kind.or(Some(ChangeKind::Changed))
}

/// Whether a sample fails that ran before, in a cell that was only partly usable then too.
fn breaks_a_sample(old: Ruling, new: Ruling, footing: &Footing) -> bool {
    let mut failing = new.failing.iter();
    !footing.processors_differ
        && failing.any(|id| old.running.contains(id) && !old.failing.contains(id))
}

/// Whether some samples failed, but none of those that the other side `tried`.
fn fails_only_beyond(ruling: Ruling, tried: &[Name]) -> bool {
    let is_partial = ruling.status == Status::Conditional && !ruling.failing.is_empty();
    is_partial && !tried.is_empty() && ruling.failing.iter().all(|id| !tried.contains(id))
}

/// The ruling without the code for particular processors, if that is known.
fn on_any_processor(ruling: Ruling) -> Option<Ruling> {
    let status = match ruling.per_processor {
        None => ruling.status,
        Some(ProcessorEffect::Enables) => Status::Refused,
        Some(ProcessorEffect::Breaks) => Status::Yes,
        Some(ProcessorEffect::Decides) => return None,
    };
    Some(Ruling { status, ..ruling })
}

/// The rule itself.
fn between_rulings(old: Ruling, new: Ruling) -> Option<ChangeKind> {
    if is_first_refusal(old, new) {
        return Some(ChangeKind::NewlyKnown);
    }
    match (old.status, new.status) {
        (from, to) if from.is_usable() && to.is_worse_than(from) => {
            if only_tests_differ(old, new) {
                Some(ChangeKind::Changed)
            } else {
                Some(ChangeKind::Lost)
            }
        }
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
    // Where there is no registry of dtypes, a run says `no` or `conditional` instead.
    let falls_short = earlier.declared.is_some() && later.status.is_worse_than(earlier.status);
    let fails = later.status == Status::Refused || falls_short;
    earlier.status.is_usable() && !earlier.probed && fails && later.probed
}

/// Whether all that changed is what the framework's tests say, which shows nothing of a kernel.
fn only_tests_differ(old: Ruling, new: Ruling) -> bool {
    new.declared == Some(Declared::Absent) || (old.declared.is_some() && new.declared.is_some())
}

/// The gravest change that any values of the other attributes get.
fn between_verdicts(
    old: &Verdict,
    new: &Verdict,
    footing: &Footing,
    budget: &mut Budget,
) -> Option<ChangeKind> {
    if old.cases.is_empty() && new.cases.is_empty() {
        return on_footing(old.otherwise, new.otherwise, footing);
    }
    if old == new {
        return None;
    }
    // With the budget spent, the whole comparison ends in an error whatever is said here.
    let Ok(pairs) = old.beside(new, &footing.settled_attrs, budget) else {
        return Some(ChangeKind::Lost);
    };
    pairs
        .into_iter()
        .filter_map(|[old, new]| on_footing(old, new, footing))
        .min()
}

/// A function is as good as its worst step, for every value of that step's attributes.
fn between_traces(
    old: &Trace,
    new: &Trace,
    footing: &Footing,
    budget: &mut Budget,
) -> Option<ChangeKind> {
    let by_status = between_rulings(Ruling::plain(old.status()), Ruling::plain(new.status()));
    if old.status() == Status::Unknown {
        return by_status;
    }
    match (
        worst_setback(old, new, footing, budget),
        worst_setback(new, old, footing, budget),
    ) {
        (Some(ChangeKind::Lost), _) => Some(ChangeKind::Lost),
        (_, Some(ChangeKind::Lost)) => Some(ChangeKind::Gained),
        (Some(newly_known), _) => Some(newly_known),
        // Not trying again has not mended it.
        (None, Some(_)) => None,
        (None, None) => by_status.filter(|&kind| kind == ChangeKind::Changed),
    }
}

/// Whether some step of `new` drags the function below what `old` could do: `Lost`, or
/// `NewlyKnown` if only by a first refusal.
fn worst_setback(
    old: &Trace,
    new: &Trace,
    footing: &Footing,
    budget: &mut Budget,
) -> Option<ChangeKind> {
    if !old.status().is_usable() {
        return None;
    }
    let best_before = Status::worst(old.steps.iter().map(|step| step.weigh(step.verdict.best())));
    let twins: FxHashMap<&Call, &Step> = old.steps.iter().map(|step| (&step.call, step)).collect();
    // Not needing an op is as good as having seen it run.
    let mut not_needed = Verdict::plain(Status::Yes);
    not_needed.otherwise.probed = true;

    let mut setbacks = Vec::new();
    for step in &new.steps {
        let twin = twins.get(&step.call);
        let before = twin.map_or(&not_needed, |twin| &twin.verdict);
        let Ok(pairs) = before.beside(&step.verdict, &Map::default(), budget) else {
            return Some(ChangeKind::Lost);
        };
        for [mut then, mut now] in pairs {
            then.status = twin.map_or(then.status, |twin| twin.weigh(then.status));
            now.status = step.weigh(now.status);
            // One more condition narrows a function that had one already.
            let adds_condition = [now.status, best_before] == [Status::Conditional; 2];
            let drags_down = now.status.is_worse_than(best_before) || adds_condition;
            if drags_down && now.status.is_worse_than(then.status) {
                setbacks.extend(on_footing(then, now, footing));
            }
        }
    }
    setbacks
        .into_iter()
        .filter(|&kind| kind != ChangeKind::Changed)
        .min()
}
