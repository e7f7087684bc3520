//! Since when each answer holds.

use super::change::{ChangeKind, Footing, StatusChange};
use super::pair::Pair;
use crate::artifact::Status;
use crate::catalog::{Column, Release};
use crate::lookup::{
    Answer, Axis, Budget, Combination, Definition, Gap, Partition, Subject, TooComplex,
};

/// An answer, and its last change.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct DatedAnswer<'a> {
    pub answer: Answer<'a>,
    pub since: Option<Since<'a>>,
}

/// The last change that the artifacts show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Since<'a> {
    /// The first version that has the present answer.
    pub version: &'a str,
    /// The better answer of an earlier version, if support was lost.
    pub lost: Option<Status>,
}

/// The definitions of one op or function in one column's build.
pub struct History<'a> {
    device: &'a str,
    pub now: Definition<'a>,
    /// Newest first.
    earlier: Vec<Definition<'a>>,
}

/// An earlier release whose answers may differ from today's.
struct Predecessor<'a> {
    answers: Partition<Answer<'a>>,
    /// The oldest that is written alike.
    version: &'a str,
    footing: Footing<'a>,
}

impl<'a> History<'a> {
    /// The subject's definitions in the column's release and in those before it.
    pub fn new(column: &Column<'a>, subject: Subject<'a>) -> Self {
        let now = subject.definition(column.release);
        let earlier = column
            .earlier
            .iter()
            .rev()
            .map(|older| as_it_was(older, subject, now));
        Self {
            device: &column.device.id,
            now,
            earlier: earlier.collect(),
        }
    }

    /// The params of the earlier releases, with the dtypes that they allowed.
    pub fn earlier_axes(&self) -> impl Iterator<Item = Axis<'a>> {
        let differing = self
            .earlier
            .iter()
            .filter(|older| !older.has_params_of(&self.now));
        differing.flat_map(|&older| self.pair_with(older).axes())
    }

    /// Today's answers for all the combinations of `axes`, each with its last change.
    pub fn answers(&self, axes: &[Axis<'a>]) -> Result<Partition<DatedAnswer<'a>>, TooComplex> {
        let now = self
            .now
            .answers(self.device, axes, &Combination::default())?;
        let mut unchanged_since = self.now.release.version();
        let mut predecessors: Vec<Predecessor> = Vec::new();
        let mut later = self.now;
        for &old in &self.earlier {
            let version = old.release.version();
            let footing = self.pair_with(old).footing();
            // Most releases are as the next one is, and need no lookup of their own.
            let is_repeat = old.is_written_like(&later, self.device);
            match predecessors.last_mut() {
                None if is_repeat => unchanged_since = version,
                Some(last) if is_repeat && last.footing == footing => last.version = version,
                _ => predecessors.push(Predecessor {
                    answers: self.answers_then(old, axes)?,
                    version,
                    footing,
                }),
            }
            later = old;
        }
        if predecessors.is_empty() {
            return Ok(now.map(|answer| DatedAnswer {
                answer,
                since: None,
            }));
        }
        let mut layers = vec![&now];
        layers.extend(predecessors.iter().map(|predecessor| &predecessor.answers));
        Partition::overlay(&Axis::space(axes), &layers, |answers, budget| DatedAnswer {
            answer: answers[0].clone(),
            since: last_change(answers, &predecessors, unchanged_since, budget),
        })
    }

    fn pair_with(&self, old: Definition<'a>) -> Pair<'a> {
        Pair {
            old,
            new: self.now,
            opsets: None,
        }
    }

    /// An earlier release's answers on today's axes. A param that is gone takes its default.
    fn answers_then(
        &self,
        old: Definition<'a>,
        axes: &[Axis<'a>],
    ) -> Result<Partition<Answer<'a>>, TooComplex> {
        let mut given = Combination::default();
        let params = old.op().into_iter().flat_map(|op| &op.params);
        for param in params.filter(|param| axes.iter().all(|axis| axis.name != param.name)) {
            let mut kernels = old
                .op()
                .into_iter()
                .flat_map(|op| op.kernels_on(self.device));
            if param.default.is_none()
                && kernels.any(|kernel| kernel.types.get(&param.name).is_some())
            {
                // No cell stands for what it said then. The loss is told as a departure instead.
                return Ok(Partition::uniform(
                    &Axis::space(axes),
                    Answer::Gap(Gap::Uncovered),
                ));
            }
            given.bind_default(param);
        }
        let mut axes = axes.to_vec();
        self.pair_with(old).imply_fixed_dtypes(&mut axes);
        old.answers(self.device, &axes, &given)
    }
}

/// What `older` had at the opset that is shown `now`, or at the nearest one that it knew.
fn as_it_was<'a>(older: &'a Release, subject: Subject<'a>, now: Definition<'a>) -> Definition<'a> {
    let Some(op) = now.op() else {
        return subject.definition(older);
    };
    let (Some(shown), Some(newest_then)) = (op.opset_shown(subject.opset), older.newest_opset(op))
    else {
        return subject.definition(older);
    };
    let opset = shown.min(newest_then);
    if op.holds_at(opset) {
        subject.at(Some(opset)).definition(older)
    } else {
        Definition::uncovered(older)
    }
}

/// Walks back from today's answer, which is first in `answers`, to the last that was better or
/// worse. `version` is the oldest that is already known to answer as today.
fn last_change<'a>(
    answers: &[&Answer],
    predecessors: &[Predecessor<'a>],
    mut version: &'a str,
    budget: &mut Budget,
) -> Option<Since<'a>> {
    let now = answers[0];
    // Past a release that leaves it open, a gain has no date, but a loss is still a loss.
    let mut is_unbroken = true;
    for (then, predecessor) in answers[1..].iter().zip(predecessors) {
        let change = StatusChange::between(then, now, &predecessor.footing, budget);
        match change.map(|change| change.kind) {
            Some(ChangeKind::Lost) => {
                return Some(Since {
                    version,
                    lost: Some(then.status()),
                });
            }
            Some(ChangeKind::Gained) => {
                return is_unbroken.then_some(Since {
                    version,
                    lost: None,
                });
            }
            None if is_unbroken && is_alike(then.status(), now.status()) => {
                version = predecessor.version
            }
            _ => is_unbroken = false,
        }
    }
    None
}

/// Whether two statuses with no change between them are the same answer to a reader.
fn is_alike(then: Status, now: Status) -> bool {
    then == now || (then.is_usable() && now.is_usable())
}
