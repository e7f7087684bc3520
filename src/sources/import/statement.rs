//! What a table says of an op on a device, and the kernels that several such statements make.

use indexmap::IndexSet;

use crate::artifact::{Kernel, Map, Name, Opsets, Status};
use crate::catalog::Dtypes;
use crate::lookup::{Axis, Partition, Rule, TooComplex, compact};
use crate::text::one_note;

const NAMES_NO_DTYPES: &str = "The table does not say for which dtypes.";

/// A status for some calls. Statements may overlap, and their order does not matter.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Statement {
    /// A param that is left out matches any dtype.
    pub types: Map<Vec<Name>>,
    /// Without it, every opset.
    pub opsets: Option<Opsets>,
    pub status: Status,
    pub note: Option<Name>,
    /// Whether it only follows from what a list leaves out.
    pub is_implied: bool,
}

/// Of the statements on one call, only the strongest count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Silent,
    Implied,
    ForAnyDtype,
    ForTheseDtypes,
}

impl Statement {
    /// The no for what a list of dtypes or opsets leaves out.
    pub fn on_the_rest(opsets: Option<Opsets>) -> Self {
        Self {
            opsets,
            status: Status::No,
            is_implied: true,
            ..Self::default()
        }
    }

    fn strength(&self) -> Strength {
        match self.status {
            Status::Unknown => Strength::Silent,
            _ if self.is_implied => Strength::Implied,
            _ if self.types.is_empty() => Strength::ForAnyDtype,
            _ => Strength::ForTheseDtypes,
        }
    }
}

/// Disjoint kernels without a device. What nothing is said of gets none.
pub fn kernels(
    statements: &[&Statement],
    axes: &[Axis],
    dtypes: &Dtypes,
) -> Result<Vec<Kernel>, TooComplex> {
    let space = Axis::space(axes);
    let mut rules = Vec::new();
    for statement in statements {
        let region = Axis::constrain(axes, &space, &statement.types, dtypes);
        rules.push(Rule {
            region: region.expect("the axes have every dtype that is named"),
            is_final: false,
        });
    }
    let Partition {
        outcomes,
        mut pieces,
    } = Partition::split(&space, &rules, |matched, _| {
        let matching: Vec<&Statement> = matched.iter().map(|&index| statements[index]).collect();
        weigh(&matching, !axes.is_empty())
    })?;
    pieces.retain(|piece| {
        let kernel = &outcomes[piece.outcome];
        kernel.status != Status::Unknown || kernel.note.is_some()
    });

    let mut kernels = Vec::new();
    for piece in compact(&space, pieces) {
        let mut kernel = outcomes[piece.outcome].clone();
        for (axis, set) in axes.iter().zip(piece.region) {
            if set != axis.dtypes {
                let names = dtypes.names(set).cloned().collect();
                kernel.types.set(axis.name.into(), names);
            }
        }
        kernels.push(kernel);
    }
    Ok(kernels)
}

/// The status and the note for calls that all of `statements` are about.
fn weigh(statements: &[&Statement], op_has_params: bool) -> Kernel {
    let strongest = statements.iter().map(|each| each.strength()).max();
    // A dtype may be an exception to a yes for all, but a failure is never overruled.
    let deciding = statements.iter().filter(|each| {
        let is_doubt = each.strength() == Strength::ForAnyDtype && each.status != Status::Yes;
        is_doubt || Some(each.strength()) == strongest
    });
    let statuses = deciding.map(|each| each.status);
    let mut status = match (statuses.clone().min(), statuses.max()) {
        (Some(best), Some(worst)) if worst.is_worse_than(best) => Status::Conditional,
        (_, worst) => worst.unwrap_or(Status::Unknown),
    };
    let notes = statements.iter().filter_map(|each| each.note.as_deref());
    let mut notes: IndexSet<&str> = notes.collect();
    if op_has_params && status.is_usable() && strongest == Some(Strength::ForAnyDtype) {
        status = status.max(Status::Generic);
        notes.insert(NAMES_NO_DTYPES);
    }
    Kernel {
        status,
        note: one_note(notes).map(Name::from),
        ..Kernel::default()
    }
}
