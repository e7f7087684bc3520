//! Looks up a function: each op in its trace.

use super::answer::{Answer, Gap, Step, Trace};
use super::axis::Axis;
use super::combination::Combination;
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
            dtype: dtype.clone(),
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
        let op = self.release.op(&used.op, None)?;
        let lookup = OpLookup {
            release: self.release,
            op,
            device: self.device,
        };
        let verdict = match &used.only {
            Some(only) if !only.contains(dtype) => {
                // A misspelt dtype there may have been meant as this one.
                only.iter().find(|name| !self.release.knows_dtype(name))?;
                None
            }
            _ => verdict_of(&lookup, Combination::of_use(op, used, dtype)),
        };
        Some(Step {
            used,
            verdict: verdict.unwrap_or(Verdict::plain(Status::Unknown)),
            is_source: op.inputs.is_empty() && !op.outputs.is_empty(),
        })
    }
}

/// `None` if the use has a misspelt dtype, or leaves out a param that matters.
fn verdict_of<'a>(lookup: &OpLookup<'a>, given: Combination<'a>) -> Option<Verdict<'a>> {
    let mut dtypes = given.bindings.iter().flat_map(|binding| &binding.dtypes);
    if !dtypes.all(|dtype| lookup.release.knows_dtype(dtype)) {
        return None;
    }
    if given.bindings.len() == lookup.op.params.len() {
        return Some(as_verdict(lookup.answer(&given)));
    }
    let settled = settle_omitted(lookup.release, lookup.op, given, |axes, given| {
        Ok(lookup
            .answers(axes, given)?
            .map(|answer| as_verdict(answer).outline()))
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
