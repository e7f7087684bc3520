//! What one device does with each dtype of an op, however many params the op has.
//!
//! A dtype goes to the first param that takes it, and the others take whatever suits them best.
//! Params for indices and conditions come last: `Where` with bool is about its data.
//! Arguments of a fixed dtype come after all the params.

use super::cell::{Cell, Remark};
use crate::artifact::dtype::UNSTATED;
use crate::artifact::family::may_be_index;
use crate::artifact::{Name, Op, Status};
use crate::catalog::{Column, DtypeSet, Dtypes, Scope};
use crate::lookup::{Axis, Partition, Subject};

/// Stands in for a param's name, where a dtype is that of an argument which no param types.
const FIXED_ARGUMENT: &str = "another argument";
/// Arguments that are never an op's data, even where their param allows floats.
const INDEX_ARGUMENTS: [&str; 2] = ["indices", "depth"];

/// One cell of an overview.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Coverage<'a> {
    /// The status of the op as a whole: that of its best dtype.
    pub best: Status,
    /// Every dtype that the op takes, under the best status that any combination with it has.
    pub shares: Vec<Share<'a>>,
    /// Those that a cell lists: the first param's, or those that were asked for.
    pub shown: DtypeSet,
    /// Whether those are all of the framework's dtypes.
    pub is_any: bool,
    /// Those whose status does not hold with every dtype of the other params.
    pub partly: DtypeSet,
    /// The status of any other dtype. `None` if the op does not take it.
    pub otherwise: Option<Status>,
}

/// The dtypes that have one status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Share<'a> {
    pub status: Status,
    pub dtypes: DtypeSet,
    /// The param that takes them, if that is not the first.
    pub param: Option<&'a str>,
}

/// For each status, the dtypes of one param that have it in some combination.
type Reached = [DtypeSet; Status::ALL.len()];

/// A param, or the arguments that have none.
struct Taker<'a> {
    /// `None` for the first.
    param: Option<&'a str>,
    reached: Reached,
}

impl<'a> Taker<'a> {
    /// Every combination has these dtypes.
    fn fixed(param: Option<&'a str>, dtypes: DtypeSet, cells: &Partition<Cell>) -> Self {
        let reached = reached(cells, |_| dtypes);
        Self { param, reached }
    }
}

impl<'a> Coverage<'a> {
    /// That of a column's cells, for the dtypes that the scope asks for.
    pub fn new(
        cells: &Partition<Cell>,
        axes: &[Axis<'a>],
        column: &Column,
        subject: Subject,
        scope: &Scope,
    ) -> Self {
        let dtypes = &scope.framework.dtypes;
        let is_open = column.device.imported || subject.is_function;
        let mut coverage = Self {
            best: Status::Unknown,
            shares: Vec::new(),
            shown: DtypeSet::default(),
            is_any: false,
            partly: DtypeSet::default(),
            otherwise: is_open.then_some(Status::Unknown),
        };
        let op = column.release.op(subject.id, subject.opset);
        let fixed = subject.fixed_dtypes(column.release);
        let order = by_importance(axes, op, dtypes);
        let Some(&first) = order.first() else {
            coverage.fill_without_params(cells.outcomes[0].status, fixed, column, scope);
            return coverage;
        };
        let fixed_data = op.and_then(|op| fixed_data(op, &axes[first], dtypes));
        let mut takers = Vec::from_iter(fixed_data.map(|data| Taker::fixed(None, data, cells)));
        for &index in &order {
            takers.push(Taker {
                param: (!takers.is_empty()).then_some(axes[index].name),
                reached: reached(cells, |region| region[index]),
            });
        }
        takers.push(Taker::fixed(Some(FIXED_ARGUMENT), fixed, cells));
        coverage.share_out(&takers, column);
        let listed = scope.dtypes.or(fixed_data).unwrap_or(axes[first].dtypes);
        coverage.shown = coverage.all() & listed;
        coverage.is_any = axes[first].any && coverage.shown == axes[first].dtypes;
        // It is worth a word only where the data has nothing better.
        let stated = coverage.shown - dtypes.set([&Name::new_static(UNSTATED)]);
        if !(stated - coverage.with(Status::Unknown)).is_empty() {
            coverage.shown = stated;
        }
        let mut statuses = ranking(column).into_iter();
        let best = statuses.find(|&status| !coverage.with(status).is_empty());
        coverage.best = best.or(coverage.otherwise).unwrap_or(Status::No);
        coverage
    }

    /// Such an op takes the dtypes that its arguments have, if the data says which.
    fn fill_without_params(
        &mut self,
        status: Status,
        fixed: DtypeSet,
        column: &Column,
        scope: &Scope,
    ) {
        if column.device.imported || !column.release.names_dtypes() {
            self.otherwise = Some(status.max(Status::Unknown));
        }
        self.add(status, fixed, None);
        self.best = match scope.dtypes {
            Some(wanted) if !wanted.overlaps(fixed) => self.otherwise.unwrap_or(Status::No),
            _ => status,
        };
    }

    fn share_out(&mut self, takers: &[Taker<'a>], column: &Column) {
        let mut uncovered = DtypeSet::default();
        for &Taker { param, reached } in takers {
            let mut own: DtypeSet = reached.iter().copied().collect();
            // Of some dtypes a table says something only for a later param.
            if column.device.imported {
                uncovered |= reached[Status::Unknown as usize];
                let known = Status::ALL.into_iter().filter(|&it| it != Status::Unknown);
                own = known.map(|status| reached[status as usize]).collect();
            }
            own = own - self.all();
            for status in ranking(column) {
                let dtypes = reached[status as usize] & own;
                self.add(status, dtypes - self.all(), param);
                self.partly |= dtypes & self.belied_by(status);
            }
        }
        self.add(Status::Unknown, uncovered - self.all(), None);
    }

    fn add(&mut self, status: Status, dtypes: DtypeSet, param: Option<&'a str>) {
        if !dtypes.is_empty() {
            self.shares.push(Share {
                status,
                dtypes,
                param,
            });
        }
    }

    /// The dtypes whose status would mislead about a combination that has `status`.
    fn belied_by(&self, status: Status) -> DtypeSet {
        let shares = self.shares.iter().filter(|share| match status {
            Status::Unknown => share.status != status,
            _ => share.status.is_usable() && !status.is_usable(),
        });
        shares.map(|share| share.dtypes).collect()
    }

    fn all(&self) -> DtypeSet {
        self.shares.iter().map(|share| share.dtypes).collect()
    }

    /// The dtypes that are shown, and have this status.
    pub fn with(&self, status: Status) -> DtypeSet {
        let shares = self.shares.iter().filter(|share| share.status == status);
        shares.map(|share| share.dtypes).collect::<DtypeSet>() & self.shown
    }

    /// Whether some of the dtypes that are shown are known not to be as good as the best.
    pub fn is_partial(&self) -> bool {
        let worse = self.shown - self.with(self.best) - self.with(Status::Unknown);
        self.best.is_usable() && !worse.is_empty()
    }
}

/// The indices of the axes, with those that can only be indices or conditions last.
fn by_importance(axes: &[Axis], op: Option<&Op>, dtypes: &Dtypes) -> Vec<usize> {
    let mut order: Vec<usize> = (0..axes.len()).collect();
    order.sort_by_key(|&index| {
        let axis = &axes[index];
        allows_only_indices(axis, dtypes) || op.is_some_and(|op| types_indices(axis, op))
    });
    order
}

/// The dtype of the first input, if that is fixed and even the `first` param is for indices.
fn fixed_data(op: &Op, first: &Axis, dtypes: &Dtypes) -> Option<DtypeSet> {
    let (_, dtype) = op.inputs.iter().next()?;
    let is_result = op.outputs.iter().any(|(_, param)| *param == first.name);
    let is_aside = allows_only_indices(first, dtypes) && !is_result;
    Some(dtypes.set([dtype])).filter(|data| is_aside && !data.is_empty())
}

fn allows_only_indices(axis: &Axis, dtypes: &Dtypes) -> bool {
    dtypes.names(axis.dtypes).all(|name| may_be_index(name))
}

/// Whether the param types some arguments, and all of them are indices.
fn types_indices(axis: &Axis, op: &Op) -> bool {
    let arguments = op.inputs.iter().chain(op.outputs.iter());
    let mut typed = arguments
        .filter(|(_, param)| *param == axis.name)
        .peekable();
    typed.peek().is_some() && typed.all(|(name, _)| INDEX_ARGUMENTS.contains(&name.as_str()))
}

fn reached(cells: &Partition<Cell>, dtypes_in: impl Fn(&[DtypeSet]) -> DtypeSet) -> Reached {
    let mut reached = Reached::default();
    for (region, cell) in cells.iter() {
        // A dtype that a function does not trace with is not one of its own.
        if !cell.remarks.contains(&Remark::Untraced) {
            reached[cell.status as usize] |= dtypes_in(region);
        }
    }
    reached
}

/// The statuses, best first. Tests try few of all the combinations, so in a table of their results
/// a no says more than the gaps around it.
fn ranking(column: &Column) -> [Status; Status::ALL.len()] {
    let mut ranking = Status::ALL;
    if column.device.imported {
        ranking.sort_by_key(|&status| status == Status::Unknown);
    }
    ranking
}

/// The dtypes whose answer may come from `region`: those that go to a param that has them there.
pub fn resting_on(
    region: &[DtypeSet],
    axes: &[Axis],
    op: Option<&Op>,
    dtypes: &Dtypes,
) -> DtypeSet {
    let (mut taken, mut elsewhere) = (DtypeSet::default(), DtypeSet::default());
    for index in by_importance(axes, op, dtypes) {
        elsewhere |= axes[index].dtypes - taken - region[index];
        taken |= axes[index].dtypes;
    }
    dtypes.set(dtypes.all()) - elsewhere
}
