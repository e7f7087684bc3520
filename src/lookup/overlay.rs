//! Lays several lists of kernels over one op's combinations: devices, builds, versions and notes.

use std::hash::Hash;

use super::partition::{self, Partition, Region, Rule};
use super::verdict::{Attrs, Verdict, holds};
use crate::artifact::{Device, Kernel, Map, Name, Op, Status};
use crate::catalog::Release;
use crate::catalog::{DtypeSet, Dtypes};
use crate::compare::change::MAX_ASSIGNMENTS;
use crate::diagnostic::{Diagnostic, Result};
use crate::matrix::notes::Note;

/// A param, as a dimension of a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Axis<'a> {
    pub name: &'a str,
    pub dtypes: DtypeSet,
    /// Whether `dtypes` is all that the framework has.
    pub any: bool,
    pub list: bool,
    pub default: Option<&'a Name>,
}

impl<'a> Axis<'a> {
    /// The params of all the definitions, each with every dtype that one of them allows.
    pub fn union(
        definitions: impl Iterator<Item = (&'a Release, &'a Op)>,
        _: &Dtypes,
    ) -> Vec<Self> {
        let mut axes: Vec<Self> = Vec::new();
        for (release, param) in definitions
            .flat_map(|(release, op)| op.params.iter().map(move |param| (release, param)))
        {
            let (allowed, any) = (release.allowed(param), param.types.is_none());
            match axes.iter_mut().find(|axis| axis.name == param.name) {
                Some(axis) => {
                    axis.dtypes |= allowed;
                    axis.any |= any;
                }
                None => axes.push(Self {
                    name: &param.name,
                    dtypes: allowed,
                    any,
                    list: param.list,
                    default: param.default.as_ref(),
                }),
            }
        }
        axes
    }

    /// Keeps the wanted dtypes of each param that has any: `float32` says nothing about an index type.
    /// If no param has any, fails with the dtypes that there are.
    pub fn narrow(axes: &mut [Self], wanted: DtypeSet) -> Result<(), DtypeSet> {
        let allowed: DtypeSet = axes.iter().map(|axis| axis.dtypes).collect();
        for axis in axes.iter_mut().filter(|axis| axis.dtypes.overlaps(wanted)) {
            (axis.dtypes, axis.any) = (axis.dtypes & wanted, false);
        }
        if axes.is_empty() || allowed.overlaps(wanted) {
            Ok(())
        } else {
            Err(allowed)
        }
    }

    pub fn space(axes: &[Self]) -> Region {
        axes.iter().map(|axis| axis.dtypes).collect()
    }
}

pub struct Overlay<'a, 'o> {
    id: &'o str,
    axes: &'o [Axis<'a>],
    dtypes: &'a Dtypes,
    attrs: &'o Attrs,
    rules: Vec<Rule>,
    /// What each rule stands for.
    sources: Vec<RuleOrigin<'a>>,
    /// Each layer's answer when no kernel matches.
    unmatched: Vec<Status>,
}

#[derive(Clone, Copy)]
enum RuleOrigin<'a> {
    Kernel(&'a Kernel),
    Note(&'a Note),
}

impl<'a, 'o> Overlay<'a, 'o> {
    pub fn new(id: &'o str, axes: &'o [Axis<'a>], dtypes: &'a Dtypes) -> Self {
        Self {
            id,
            axes,
            dtypes,
            attrs: &[],
            rules: Vec::new(),
            sources: Vec::new(),
            unmatched: Vec::new(),
        }
    }

    pub fn given(self, attrs: &'o Attrs) -> Self {
        Self { attrs, ..self }
    }

    /// Adds a layer that will be compared with the definition `other`. It is unknown where the two
    /// differ in a param that matters, since no combination of one is then a combination of the other.
    pub fn add_compared(
        &mut self,
        release: &'a Release,
        op: Option<&'a Op>,
        other: Option<&Op>,
        device: &str,
    ) {
        if op
            .zip(other)
            .is_some_and(|(op, other)| is_reshaped(op, other))
        {
            self.add_unknown()
        } else {
            self.add_device(release, op, device)
        }
    }

    pub fn add_unknown(&mut self) {
        self.unmatched.push(Status::Unknown);
    }

    /// Adds a layer for one device of one release, which may lack the device or the op.
    pub fn add_device(&mut self, release: &'a Release, op: Option<&'a Op>, device: &str) {
        let unmatched = release
            .artifact
            .device(device)
            .map_or(Status::Unknown, Device::unmatched);
        let Some(op) = op else {
            return self.unmatched.push(unmatched);
        };
        // A param that this release has and the table has not was fixed at its default, if it had one.
        let retired = op
            .params
            .iter()
            .filter(|param| self.axes.iter().all(|axis| axis.name != param.name));
        let defaults: Vec<_> = retired
            .filter_map(|param| Some((&param.name, param.default.as_ref()?)))
            .collect();
        let kernels = op.kernels.iter().filter(|kernel| kernel.device == device);
        let takes_defaults = |kernel: &&Kernel| {
            defaults.iter().all(|(name, default)| {
                kernel
                    .types
                    .get(name)
                    .is_none_or(|types| types.contains(default))
            })
        };
        // Likewise, before a param was added the op behaved as its default does.
        let allowed = |axis: &Axis| match (op.param(axis.name), axis.default) {
            (Some(param), _) => release.allowed(param) & axis.dtypes,
            (None, Some(default)) => self.dtypes.set([default]),
            (None, None) => axis.dtypes,
        };
        let allowed: Region = self.axes.iter().map(allowed).collect();
        self.add_kernels(kernels.filter(takes_defaults), &allowed, unmatched);
    }

    /// Adds a layer. The kernels' constraints on params that are not axes are taken to hold.
    pub fn add_kernels(
        &mut self,
        kernels: impl Iterator<Item = &'a Kernel>,
        allowed: &Region,
        unmatched: Status,
    ) {
        for kernel in kernels {
            let decides = holds(&kernel.when, self.attrs) == Some(true);
            self.add(
                RuleOrigin::Kernel(kernel),
                &kernel.types,
                allowed.clone(),
                self.unmatched.len(),
                decides,
            );
        }
        self.unmatched.push(unmatched);
    }

    /// Adds a note. Notes go after all the layers.
    pub fn add_note(&mut self, note: &'a Note) {
        self.add(
            RuleOrigin::Note(note),
            &note.types,
            Axis::space(self.axes),
            usize::MAX,
            false,
        );
    }

    fn add(
        &mut self,
        source: RuleOrigin<'a>,
        types: &Map<Vec<Name>>,
        mut region: Region,
        list: usize,
        decides: bool,
    ) {
        for (set, axis) in region.iter_mut().zip(self.axes) {
            *set = types
                .get(axis.name)
                .map_or(*set, |names| *set & self.dtypes.set(names));
        }
        if region.iter().all(|set| !set.is_empty()) {
            self.rules.push(Rule {
                region,
                list,
                decides,
            });
            self.sources.push(source);
        }
    }

    /// Splits the combinations by `outcome`, which is given each layer's verdict and the notes that match.
    pub fn split<T: PartialEq + Hash>(
        &self,
        mut outcome: impl FnMut(&[Verdict<'a>], &[&'a Note]) -> T,
    ) -> Result<Partition<T>> {
        let (mut verdicts, mut notes) = (Vec::with_capacity(self.unmatched.len()), Vec::new());
        let has_conditions = self
            .rules
            .iter()
            .any(|rule| !rule.decides && rule.list != usize::MAX);
        let cost = self.unmatched.len() * if has_conditions { MAX_ASSIGNMENTS } else { 16 };
        let partition =
            partition::split(&Axis::space(self.axes), &self.rules, cost, |mut matched| {
                verdicts.clear();
                for (layer, &unmatched) in self.unmatched.iter().enumerate() {
                    let own;
                    (own, matched) = matched.split_at(
                        matched
                            .iter()
                            .take_while(|&&rule| self.rules[rule as usize].list == layer)
                            .count(),
                    );
                    let kernels = own.iter().filter_map(|&rule| {
                        if let RuleOrigin::Kernel(kernel) = self.sources[rule as usize] {
                            Some(kernel)
                        } else {
                            None
                        }
                    });
                    verdicts.push(Verdict::decide(kernels, self.attrs, unmatched));
                }
                notes.clear();
                notes.extend(matched.iter().filter_map(|&rule| {
                    if let RuleOrigin::Note(note) = self.sources[rule as usize] {
                        Some(note)
                    } else {
                        None
                    }
                }));
                outcome(&verdicts, &notes)
            });
        partition.map_err(|_| too_complex(self.id))
    }
}

/// Whether one definition has a param that the other lacks, that has no default, and that a kernel depends on.
pub fn is_reshaped(a: &Op, b: &Op) -> bool {
    let has_extra = |op: &Op, other: &Op| {
        let mut extra = op.params.iter().filter(|param| {
            param.default.is_none() && !other.partial && other.param(&param.name).is_none()
        });
        extra.any(|param| {
            op.kernels
                .iter()
                .any(|kernel| kernel.types.get(&param.name).is_some())
        })
    };
    has_extra(a, b) || has_extra(b, a)
}

pub fn too_complex(id: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "the kernels of `{id}` overlap in too many ways to be listed as rows"
    ))
    .help("narrow a table with `dtypes=` or `devices=`, or ask `query` about one combination")
}
