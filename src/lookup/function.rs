//! Looks up a function: each op in its trace.

use super::answer::{Answer, Gap, Step, Trace};
use super::axis::Axis;
use super::combination::{Call, Combination};
use super::omitted::{Omitted, settle_omitted};
use super::op::OpLookup;
use super::partition::Partition;
use super::region::Piece;
use super::verdict::Verdict;
use crate::artifact::{Device, Function, Name, Status, Use};
use crate::catalog::{DtypeSet, Release};

/// A function on one device of one release.
pub struct FunctionLookup<'a> {
    pub release: &'a Release,
    pub function: &'a Function,
    pub device: &'a Device,
    /// Without it, each op's newest.
    pub opset: Option<u32>,
}

impl<'a> FunctionLookup<'a> {
    /// The answer for one dtype.
    pub fn answer(&self, dtype: &Name) -> Answer<'a> {
        if self.function.untraced.contains(dtype) {
            return Answer::Gap(Gap::Untraced);
        }
        if !self.function.dtypes.contains(dtype) {
            return Answer::Gap(Gap::Uncovered);
        }
        let steps = self
            .function
            .uses
            .iter()
            .filter_map(|used| self.step(used, dtype));
        Answer::Function(Trace {
            steps: steps.collect(),
        })
    }

    /// The answer for each dtype on the function's own axis.
    pub fn answers(&self, axes: &[Axis]) -> Partition<Answer<'a>> {
        let space = Axis::space(axes);
        let Some(own) = axes.iter().position(|axis| axis.name == Function::PARAM) else {
            return Partition::uniform(&space, Answer::Gap(Gap::Uncovered));
        };
        let (mut outcomes, mut pieces) = (Vec::new(), Vec::new());
        for (outcome, index) in space[own].indices().enumerate() {
            let mut region = space.clone();
            region[own] = DtypeSet::single(index);
            pieces.push(Piece { region, outcome });
            outcomes.push(self.answer(&self.release.dtypes.all()[index]));
        }
        Partition { outcomes, pieces }
    }

    /// `None` if the trace for `dtype` does not have this use.
    fn step(&self, used: &'a Use, dtype: &Name) -> Option<Step<'a>> {
        let may_skip = used.only.as_ref().filter(|only| !only.contains(dtype));
        if may_skip.is_some_and(|only| only.iter().all(|name| self.release.knows_dtype(name))) {
            return None;
        }
        let at_opset = self.release.op(&used.op, self.opset);
        let op = at_opset.or(self.release.op(&used.op, None))?;
        let call = Call::new(op, used, dtype);
        let verdict = match (at_opset, may_skip) {
            (Some(op), None) => {
                let (release, device) = (self.release, self.device);
                verdict_of(
                    &OpLookup {
                        release,
                        op,
                        device,
                    },
                    &call.combination(),
                )
            }
            // The op is not at this opset, or a misspelt dtype in `only` was meant as this one.
            _ => None,
        };
        Some(Step {
            call,
            verdict: verdict.unwrap_or(Verdict::plain(Status::Unknown)),
            is_auxiliary: used.auxiliary,
            is_source: op.inputs.is_empty() && !op.outputs.is_empty(),
        })
    }
}

/// `None` if the use has a misspelt dtype, or leaves out a param that matters.
fn verdict_of<'a>(lookup: &OpLookup<'a>, given: &Combination<'a>) -> Option<Verdict<'a>> {
    let mut dtypes = given.bindings.iter().flat_map(|binding| &binding.dtypes);
    if !dtypes.all(|dtype| lookup.release.knows_dtype(dtype)) {
        return None;
    }
    if given.bindings.len() == lookup.op.params.len() {
        return Some(as_verdict(lookup.answer(given)));
    }
    // If the kernels differ only in their evidence or their notes, the status is still known.
    only_verdict(lookup, given, Verdict::clone)
        .or_else(|| only_verdict(lookup, given, Verdict::outline))
}

/// The verdict, if `reduce` makes the same of it for every dtype of the params left out.
fn only_verdict<'a>(
    lookup: &OpLookup<'a>,
    given: &Combination<'a>,
    reduce: fn(&Verdict<'a>) -> Verdict<'a>,
) -> Option<Verdict<'a>> {
    let settled = settle_omitted(lookup.release, lookup.op, given.clone(), |axes, given| {
        Ok(lookup
            .answers(axes, given)?
            .map(|answer| reduce(&as_verdict(answer))))
    });
    match settled.ok()? {
        Omitted::Settled { outcome, .. } => Some(outcome),
        Omitted::DependsOn(_) => None,
    }
}

fn as_verdict(answer: Answer) -> Verdict {
    match answer {
        Answer::Op(verdict) => verdict,
        other => Verdict::plain(other.status()),
    }
}
