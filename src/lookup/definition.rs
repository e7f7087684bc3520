//! An op or a function as one release defines it. This is where every lookup starts.

use super::answer::{Answer, Gap};
use super::axis::Axis;
use super::budget::TooComplex;
use super::combination::Combination;
use super::function::FunctionLookup;
use super::op::{OpLookup, forbidden, implied_dtype};
use super::partition::Partition;
use crate::artifact::{Device, Function, Name, Op, Status};
use crate::catalog::{DtypeSet, Release, Scope};

/// The op or function that is asked about, in whichever release.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    pub id: &'a Name,
    pub is_function: bool,
    /// Without it, each release's newest.
    pub opset: Option<u32>,
}

/// What one release has for a subject.
#[derive(Debug, Clone, Copy)]
pub struct Definition<'a> {
    pub release: &'a Release,
    body: Body<'a>,
}

#[derive(Debug, Clone, Copy)]
enum Body<'a> {
    Op(&'a Op),
    /// With the opset at which its ops are taken.
    Function(&'a Function, Option<u32>),
    MissingOp,
    /// That only means that nobody traced it.
    MissingFunction,
    /// The release does not reach as far as the opset.
    Uncovered,
}

impl<'a> Subject<'a> {
    /// The op or function `id`, at the scope's opset.
    pub fn new(scope: &Scope<'a>, id: &'a Name) -> Self {
        Self::among(scope.releases(), id).at(scope.opset)
    }

    /// The op or function `id` at each release's newest opset. It is an op if any release says so.
    pub fn among<'r>(releases: impl IntoIterator<Item = &'r Release>, id: &'a Name) -> Self {
        let is_function = releases
            .into_iter()
            .all(|release| release.op(id, None).is_none());
        Self {
            id,
            is_function,
            opset: None,
        }
    }

    /// The subject at another opset.
    pub fn at(self, opset: Option<u32>) -> Self {
        Self { opset, ..self }
    }

    /// What `release` has under this id.
    pub fn definition(&self, release: &'a Release) -> Definition<'a> {
        let body = if let Some(op) = release.op(self.id, self.opset) {
            Body::Op(op)
        } else if let Some(function) = release.function(self.id) {
            Body::Function(function, self.opset)
        } else if self.is_beyond(release) {
            Body::Uncovered
        } else if self.is_function {
            Body::MissingFunction
        } else {
            Body::MissingOp
        };
        Definition { release, body }
    }

    /// Whether the release has the op, but has not reached the opset.
    fn is_beyond(&self, release: &Release) -> bool {
        release
            .op(self.id, None)
            .is_some_and(|op| self.opset > release.newest_opset(op))
    }

    /// The params in any of the scope's releases, each with every dtype that one of them allows.
    pub fn axes(&self, scope: &Scope<'a>) -> Vec<Axis<'a>> {
        Axis::union(
            scope
                .releases()
                .flat_map(|release| self.definition(release).axes()),
        )
    }

    /// Every dtype that a param allows or an argument has, in any of the scope's releases.
    pub fn dtypes(&self, scope: &Scope<'a>) -> DtypeSet {
        let fixed = scope.releases().map(|it| self.fixed_dtypes(it));
        let of_params = self.axes(scope).into_iter().map(|axis| axis.dtypes);
        of_params.chain(fixed).collect()
    }

    /// The dtypes of the arguments that no param types.
    pub fn fixed_dtypes(&self, release: &Release) -> DtypeSet {
        let Some(op) = release.op(self.id, self.opset) else {
            return DtypeSet::default();
        };
        let arguments = op.inputs.iter().chain(op.outputs.iter());
        release.dtypes.set(arguments.map(|(_, dtype)| dtype))
    }
}

impl<'a> Definition<'a> {
    /// One entry of an op.
    pub fn of_op(release: &'a Release, op: &'a Op) -> Self {
        Self {
            release,
            body: Body::Op(op),
        }
    }

    /// A definition that answers `unknown` to everything.
    pub fn uncovered(release: &'a Release) -> Self {
        Self {
            release,
            body: Body::Uncovered,
        }
    }

    /// The op's entry, if the release has one.
    pub fn op(&self) -> Option<&'a Op> {
        match self.body {
            Body::Op(op) => Some(op),
            _ => None,
        }
    }

    /// The params.
    pub fn axes(&self) -> Vec<Axis<'a>> {
        match self.body {
            Body::Op(op) => Axis::of_op(self.release, op),
            Body::Function(function, _) => vec![Axis::of_function(self.release, function)],
            _ => Vec::new(),
        }
    }

    /// The answer for a combination that has all the params.
    pub fn answer(&self, device: &'a Device, given: &Combination) -> Answer<'a> {
        let release = self.release;
        match self.body {
            Body::Op(op) => OpLookup {
                release,
                op,
                device,
            }
            .answer(given),
            Body::Function(function, opset) => match given.dtypes_of(Function::PARAM) {
                Some([dtype]) => FunctionLookup {
                    release,
                    function,
                    device,
                    opset,
                }
                .answer(dtype),
                _ => Answer::Gap(Gap::Uncovered),
            },
            Body::MissingOp => Answer::Gap(Gap::Absent(device.unmatched())),
            Body::MissingFunction => Answer::Gap(Gap::Absent(Status::Unknown)),
            Body::Uncovered => Answer::Gap(Gap::Uncovered),
        }
    }

    /// The answers for all the combinations of `axes`, with the other params as `given`.
    /// The release need not have the device.
    pub fn answers(
        &self,
        device: &str,
        axes: &[Axis],
        given: &Combination,
    ) -> Result<Partition<Answer<'a>>, TooComplex> {
        let release = self.release;
        let answer = match (release.device(device), self.body) {
            (Some(device), Body::Op(op)) => {
                return OpLookup {
                    release,
                    op,
                    device,
                }
                .answers(axes, given);
            }
            (Some(device), Body::Function(function, opset)) => {
                return Ok(FunctionLookup {
                    release,
                    function,
                    device,
                    opset,
                }
                .answers(axes));
            }
            (Some(device), _) => self.answer(device, given),
            (None, _) => Answer::Gap(Gap::Uncovered),
        };
        Ok(Partition::uniform(&Axis::space(axes), answer))
    }

    /// Whether it says nothing about a param that another build or version has with this `default`.
    /// Its answers then hold for some dtypes, and nobody knows which.
    pub fn is_silent_on(&self, param: &str, default: Option<&Name>) -> bool {
        match self.body {
            // The kernels of a partial op match every dtype of the params that they leave out.
            Body::Op(op) if op.partial || op.param(param).is_some() => false,
            Body::Op(op) => implied_dtype(self.release, op, default).is_none(),
            Body::Function(..) => param != Function::PARAM,
            _ => false,
        }
    }

    /// What the definition forbids in a combination, as in `T=int32`.
    pub fn forbidden_in(&self, given: &Combination) -> Option<String> {
        let binding = forbidden(self.release, self.op()?, given)?;
        Some(format!("{}={}", binding.param, binding.dtypes.join(",")))
    }

    /// Whether both are ops whose params are written alike, and allow the same dtypes.
    pub fn has_params_of(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.op(), other.op()) else {
            return false;
        };
        let mut any_type = own.params.iter().filter(|param| param.types.is_none());
        (own.partial, &own.params) == (others.partial, &others.params)
            && any_type.all(|param| self.release.allowed(param) == other.release.allowed(param))
    }

    /// Whether both are ops that are written alike for `device`, so that no answer can differ.
    pub fn is_written_like(&self, other: &Self, device: &str) -> bool {
        let (Some(own), Some(others)) = (self.op(), other.op()) else {
            return false;
        };
        let [own_device, other_device] = [self, other].map(|side| side.release.device(device));
        own_device.map(Device::unmatched) == other_device.map(Device::unmatched)
            && own_device.map(|it| it.imported) == other_device.map(|it| it.imported)
            && own.kernels_on(device).eq(others.kernels_on(device))
            && self.has_params_of(other)
            && (own.kernels_on(device).all(|kernel| kernel.when.is_empty())
                || own.attrs == others.attrs)
    }
}
