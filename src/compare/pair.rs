//! The old and the new definition of an op or function, lined up for comparing.

use super::change::{Footing, StatusChange};
use crate::artifact::{Map, Name, Op, Opsets};
use crate::catalog::Release;
use crate::lookup::{Answer, Axis, Combination, Definition, Partition, Subject, TooComplex};

/// Two definitions that each hold throughout `opsets`.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub old: Definition<'a>,
    pub new: Definition<'a>,
    pub opsets: Option<Opsets>,
}

/// What is fixed of a call, on each side.
#[derive(Clone, Default)]
pub struct Given<'a> {
    pub old: Combination<'a>,
    pub new: Combination<'a>,
}

impl<'a> Pair<'a> {
    /// A pair for each range of opsets in which neither side changes. Opsets that came after the
    /// old release are left out, since it says nothing about them.
    pub fn all(old: &'a Release, new: &'a Release, id: &'a Name) -> Vec<Self> {
        let subject = Subject::among([old, new], id);
        let entries: Vec<&Op> = old.entries(id).chain(new.entries(id)).collect();
        let Some(op) = entries.iter().find(|op| op.opsets.is_some()) else {
            let (old, new) = (subject.definition(old), subject.definition(new));
            return vec![Self {
                old,
                new,
                opsets: None,
            }];
        };
        let (old_newest, new_newest) = (old.newest_opset(op), new.newest_opset(op));
        let held_at_every_opset = old.op(id, None).is_some_and(|op| op.opsets.is_none());
        let mut bounds: Vec<Opsets> = entries.iter().filter_map(|op| op.opsets).collect();
        bounds.extend(
            [old_newest, new_newest]
                .into_iter()
                .flatten()
                .map(|to| Opsets { from: 1, to }),
        );

        let mut pairs = Vec::new();
        for opsets in Opsets::stretches(&bounds) {
            let opset = Some(opsets.from);
            if old_newest.is_some() && opset > old_newest && !held_at_every_opset {
                break;
            }
            let mut pair = Self {
                old: subject.at(opset).definition(old),
                new: subject.at(opset).definition(new),
                opsets: Some(opsets),
            };
            if new_newest.is_some() && opset > new_newest && pair.new.op().is_none() {
                pair.new = Definition::uncovered(new);
            }
            if pair.old.op().is_some() || pair.new.op().is_some() {
                pairs.push(pair);
            }
        }
        pairs
    }

    /// The params of both sides.
    pub fn axes(&self) -> Vec<Axis<'a>> {
        let mut axes = Axis::union(self.new.axes().into_iter().chain(self.old.axes()));
        self.imply_fixed_dtypes(&mut axes);
        for axis in &mut axes {
            axis.dtypes |= self.new.release.dtypes.set(axis.default);
        }
        axes
    }

    /// Where an argument has a param on one side and a fixed dtype on the other, that dtype is what
    /// the side without the param stands for, whatever the default is.
    pub fn imply_fixed_dtypes(&self, axes: &mut [Axis<'a>]) {
        let (Some(old), Some(new)) = (self.old.op(), self.new.op()) else {
            return;
        };
        for axis in axes {
            let fixed = fixed_dtype(axis.name, old, new).or(fixed_dtype(axis.name, new, old));
            if let Some(dtype) =
                fixed.filter(|name| !self.new.release.dtypes.set([*name]).is_empty())
            {
                axis.default = Some(dtype);
            }
        }
    }

    /// Whether one param went and another came. Nothing says that their defaults mean the same.
    pub fn replaces_a_param(&self) -> bool {
        let gains_one = self.new.op().zip(self.old.op()).is_some_and(|(new, old)| {
            new.params
                .iter()
                .any(|param| old.param(&param.name).is_none())
        });
        gains_one && !self.dropped_params().is_empty()
    }

    /// The old side's params that the new op no longer has.
    pub fn dropped_params(&self) -> Vec<Axis<'a>> {
        let Some(new) = self.new.op().filter(|op| !op.partial) else {
            return Vec::new();
        };
        let mut params = self.old.axes();
        params.retain(|axis| new.param(axis.name).is_none());
        params
    }

    /// On what terms the two sides are compared.
    pub fn footing(&self) -> Footing<'a> {
        let [old, new] = [self.old, self.new].map(|side| &side.release.source().processor);
        Footing {
            settled_attrs: self.settled_attrs(),
            processors_differ: old.is_some() && new.is_some() && old != new,
            old_samples: self.old.op().map_or(&[], |op| &op.samples),
            new_samples: self.new.op().map_or(&[], |op| &op.samples),
        }
    }

    /// The attributes that the op gained, at their defaults. Before it had one it behaved as the
    /// default does, so a condition on it takes nothing away.
    fn settled_attrs(&self) -> Map<Name> {
        let (Some(old), Some(new)) = (self.old.op(), self.new.op()) else {
            return Map::default();
        };
        // Most ops have no condition, and a partial one may have had the attribute all along.
        if old.partial || new.kernels.iter().all(|kernel| kernel.when.is_empty()) {
            return Map::default();
        }
        let gained = new
            .attrs
            .iter()
            .filter(|(name, _)| old.attribute_names().all(|had| had != name));
        let defaults =
            gained.filter_map(|(name, default)| Some((name.clone(), default.as_ref()?.text())));
        defaults.collect()
    }

    /// How each combination of `axes` changed on `device`, with the other params as `given`.
    pub fn changes(
        &self,
        device: &str,
        axes: &[Axis],
        given: &Given,
    ) -> Result<Partition<Option<StatusChange>>, TooComplex> {
        let old = self.old.answers(device, axes, &given.old)?;
        let mut new = self.new.answers(device, axes, &given.new)?;
        // Nothing shows that the dtypes of a param that is gone still work.
        let is_silent = axes
            .iter()
            .any(|axis| self.new.is_silent_on(axis.name, axis.default));
        if is_silent || self.replaces_a_param() {
            new = new.map(Answer::without_claim_on_dtypes);
        }
        let footing = self.footing();
        Partition::overlay(&Axis::space(axes), &[&old, &new], |sides, budget| {
            StatusChange::between(sides[0], sides[1], &footing, budget)
        })
    }
}

/// The dtype in `without` of an argument that has `param` in `with`, if only `with` has the param.
fn fixed_dtype<'a>(param: &str, with: &Op, without: &'a Op) -> Option<&'a Name> {
    if without.param(param).is_some() {
        return None;
    }
    let mut arguments = with.inputs.iter().chain(with.outputs.iter());
    let (name, _) = arguments.find(|(_, type_name)| type_name == param)?;
    let dtype = without.inputs.get(name).or(without.outputs.get(name))?;
    without.param(dtype).is_none().then_some(dtype)
}
