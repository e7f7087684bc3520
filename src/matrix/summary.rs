//! How much of an op each device supports, counted in the dtypes of its main param.

use super::cell::Remark;
use super::sheet::Sheet;
use crate::artifact::{Name, Status};
use crate::catalog::DtypeSet;
use crate::catalog::{Column, Scope};
use crate::diagnostic::Result;
use crate::lookup::overlay::Axis;

pub struct Summary<'a> {
    pub id: &'a Name,
    pub is_function: bool,
    /// The param that is counted. An op without one counts as a single nameless dtype.
    pub param: Option<&'a str>,
    /// One for each column.
    pub coverage: Vec<Coverage>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Coverage {
    /// The dtypes under the best status that any combination with them has, best first.
    pub dtypes: Vec<(Status, DtypeSet)>,
    /// The usable dtypes that are not usable with every dtype of the other params.
    pub partly: DtypeSet,
}

/// The param that readers mean by "the dtype": the first of those that allow the most.
pub fn main_axis(axes: &[Axis]) -> Option<usize> {
    (0..axes.len())
        .rev()
        .max_by_key(|&axis| axes[axis].dtypes.len())
}

impl<'a> Summary<'a> {
    /// Whether the op's main param takes any of the scope's dtypes.
    pub fn is_possible(scope: &Scope, id: &str) -> bool {
        scope.dtypes.is_none_or(|wanted| {
            let axes = Sheet::axes(scope, id);
            main_axis(&axes).is_some_and(|main| axes[main].dtypes.overlaps(wanted))
        })
    }

    pub fn new(scope: &Scope<'a>, columns: &[Column<'a>], id: &'a Name) -> Result<Self> {
        let axes = Sheet::axes(scope, id);
        let main = main_axis(&axes);
        let Sheet {
            axes,
            cells,
            is_function,
        } = Sheet::new(scope, columns, id, Sheet::narrowed(scope, id, axes)?)?;
        let coverage = (0..columns.len()).map(|column| {
            let mut reached = [DtypeSet::default(); Status::ALL.len()];
            // A dtype that a function does not trace with is no more one of its dtypes than one that an op forbids.
            for piece in cells.pieces.iter().filter(|piece| {
                !cells.outcomes[piece.outcome][column]
                    .remarks
                    .contains(&Remark::Untraced)
            }) {
                reached[cells.outcomes[piece.outcome][column].status as usize] |=
                    main.map_or(DtypeSet::single(0), |main| piece.region[main]);
            }
            Coverage::new(Status::ALL.into_iter().zip(reached))
        });
        Ok(Self {
            id,
            is_function,
            param: main.map(|main| axes[main].name),
            coverage: coverage.collect(),
        })
    }
}

impl Coverage {
    fn new(reached: impl Iterator<Item = (Status, DtypeSet)>) -> Self {
        let mut coverage = Self::default();
        let mut placed = DtypeSet::default();
        for (status, dtypes) in reached {
            if !status.is_usable() {
                coverage.partly |= dtypes & coverage.usable();
            }
            coverage
                .dtypes
                .extend(Some((status, dtypes - placed)).filter(|(_, new)| !new.is_empty()));
            placed |= dtypes;
        }
        coverage
    }

    pub fn all(&self) -> DtypeSet {
        self.dtypes.iter().map(|(_, dtypes)| *dtypes).collect()
    }

    pub fn usable(&self) -> DtypeSet {
        self.dtypes
            .iter()
            .filter(|(status, _)| status.is_usable())
            .map(|(_, dtypes)| *dtypes)
            .collect()
    }

    pub fn best(&self) -> Status {
        self.dtypes
            .first()
            .map_or(Status::Unknown, |(status, _)| *status)
    }
}
