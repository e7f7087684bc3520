//! Looks up an op's kernels, for one combination or for all.

use smallvec::SmallVec;

use super::answer::{Answer, Gap};
use super::axis::Axis;
use super::budget::{Budget, TooComplex};
use super::combination::{Binding, Combination};
use super::conditions::holds;
use super::diagram::Rule;
use super::partition::Partition;
use super::region::Region;
use super::verdict::Verdict;
use crate::artifact::{Device, Kernel, Name, Op};
use crate::catalog::{DtypeSet, Release};

/// An op on one device of one release.
pub struct OpLookup<'a> {
    pub release: &'a Release,
    pub op: &'a Op,
    pub device: &'a Device,
}

impl<'a> OpLookup<'a> {
    /// The answer for a combination that has all of the op's params.
    pub fn answer(&self, given: &Combination) -> Answer<'a> {
        if forbidden(self.release, self.op, given).is_some() {
            return self.undefined();
        }
        let kernels = given.kernels(self.op, &self.device.id);
        self.decide(kernels, given, &mut Budget::for_rules(0))
    }

    /// The answers for all the combinations of `axes`, with the other params as `given`.
    pub fn answers(
        &self,
        axes: &[Axis],
        given: &Combination,
    ) -> Result<Partition<Answer<'a>>, TooComplex> {
        let space = Axis::space(axes);
        let allowed: Region = axes.iter().map(|axis| self.allowed_on(axis)).collect();
        if forbidden(self.release, self.op, given).is_some()
            || allowed.iter().any(|set| set.is_empty())
        {
            return Ok(Partition::uniform(&space, self.undefined()));
        }
        // The first rule is the definition's, and each later one is a kernel's.
        let mut rules = Vec::with_capacity(self.op.kernels.len() + 1);
        rules.push(Rule {
            region: Region::from_slice(&allowed),
            is_final: false,
        });
        let mut kernels: SmallVec<[&Kernel; 8]> = SmallVec::new();
        for kernel in given.kernels(self.op, &self.device.id) {
            if let Some(region) =
                Axis::constrain(axes, &allowed, &kernel.types, &self.release.dtypes)
            {
                let is_final = holds(&kernel.when, &given.attrs) == Some(true);
                rules.push(Rule { region, is_final });
                kernels.push(kernel);
            }
        }
        Partition::split(&space, &rules, |matched, budget| match matched {
            [] => self.undefined(),
            [_, rest @ ..] => self.decide(rest.iter().map(|rule| kernels[rule - 1]), given, budget),
        })
    }

    /// The answer for a dtype that the op does not list. A table forbids none.
    fn undefined(&self) -> Answer<'a> {
        Answer::Gap(if self.device.imported {
            Gap::Uncovered
        } else {
            Gap::Forbidden
        })
    }

    fn decide(
        &self,
        kernels: impl Iterator<Item = &'a Kernel>,
        given: &Combination,
        budget: &mut Budget,
    ) -> Answer<'a> {
        let unmatched = self.device.unmatched();
        Answer::Op(Verdict::first_match(
            kernels,
            &given.attrs,
            unmatched,
            budget,
        ))
    }

    /// The values on `axis` that the op's definition allows.
    fn allowed_on(&self, axis: &Axis) -> DtypeSet {
        match self.op.param(axis.name) {
            Some(param) if !param.list && !axis.mixed_lists.is_empty() => DtypeSet::default(),
            Some(param) => axis.values_within(self.release.allowed(param)),
            None => match implied_dtype(self.release, self.op, axis.default) {
                Some(dtype) => axis.values_within(self.release.dtypes.set([dtype])),
                None => axis.dtypes,
            },
        }
    }
}

/// The one dtype that `op` has for a param that it lacks, and that another build or version has
/// with this `default`. Before an op gained a param, it behaved as the default does.
pub fn implied_dtype<'d>(
    release: &Release,
    op: &Op,
    default: Option<&'d Name>,
) -> Option<&'d Name> {
    default.filter(|_| release.names_dtypes() && !op.partial)
}

/// The first binding that the op's definition does not allow.
pub fn forbidden<'c, 'a>(
    release: &Release,
    op: &Op,
    given: &'c Combination<'a>,
) -> Option<&'c Binding<'a>> {
    given
        .bindings
        .iter()
        .find(|binding| !allows(release, op, binding))
}

fn allows(release: &Release, op: &Op, binding: &Binding) -> bool {
    let mut dtypes = binding.dtypes.iter();
    match op.param(binding.param) {
        Some(param) => {
            let allowed = release.artifact.allowed(param);
            (param.list || dtypes.len() == 1) && dtypes.all(|dtype| allowed.contains(dtype))
        }
        None => implied_dtype(release, op, binding.default)
            .is_none_or(|implied| dtypes.all(|dtype| dtype == implied)),
    }
}
