//! Dtypes that the framework itself gained. A param that takes any type gains them with no change
//! to its op, so they are told once, and give no cell a "since" of its own.

use std::cmp::Reverse;

use super::history::{DatedAnswer, Since};
use crate::artifact::Status;
use crate::catalog::{Column, DtypeSet};
use crate::lookup::{Axis, Partition, Region, Rule, TooComplex};

/// The dtypes that one version was the first to have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Arrival<'a> {
    pub version: &'a str,
    pub dtypes: DtypeSet,
}

/// Those of the column's build that an axis of any type has, oldest first.
fn arrivals<'a>(column: &Column<'a>, axes: &[Axis]) -> Vec<Arrival<'a>> {
    let open: DtypeSet = axes
        .iter()
        .filter(|it| it.any)
        .map(|it| it.dtypes)
        .collect();
    let later = column.earlier.iter().skip(1).chain([column.release]);
    let steps = column.earlier.iter().zip(later);
    let steps = steps.filter(|(before, _)| before.names_dtypes());
    let arrivals = steps.map(|(before, release)| Arrival {
        version: release.version(),
        dtypes: (release.own_dtypes - before.own_dtypes) & open,
    });
    arrivals.filter(|it| !it.dtypes.is_empty()).collect()
}

/// Dates the combinations that only came with a dtype like the older ones of their status.
/// Returns the arrivals that this hides.
pub fn date_like_older_dtypes<'a>(
    answers: &mut Partition<DatedAnswer<'a>>,
    column: &Column<'a>,
    axes: &[Axis],
) -> Result<Vec<Arrival<'a>>, TooComplex> {
    let all = arrivals(column, axes);
    let mut hidden = all.clone();
    hidden.retain(|arrival| answers.outcomes.iter().any(|it| is_gain_of(it, arrival)));
    if hidden.is_empty() {
        return Ok(hidden);
    }
    let space = Axis::space(axes);
    let mut rules: Vec<Rule> = answers.rules().collect();
    let mut arrival_of_rule = Vec::new();
    for arrival in &hidden {
        for index in (0..axes.len()).filter(|&index| axes[index].any) {
            let mut region = space.clone();
            region[index] = region[index] & arrival.dtypes;
            let is_final = false;
            rules.push(Rule { region, is_final });
            arrival_of_rule.push(arrival);
        }
    }
    let first_precedent = rules.len();
    let precedents = precedents(answers, axes, all.iter().map(|it| it.dtypes).collect());
    rules.extend(precedents.iter().map(|precedent| Rule {
        region: precedent.region.clone(),
        is_final: false,
    }));
    *answers = Partition::split(&space, &rules, |matched, _| {
        let mut dated = answers.outcome_of(matched[0]).clone();
        let (of_arrivals, of_precedents) =
            matched.split_at(matched.partition_point(|&it| it < first_precedent));
        let mut arrivals = of_arrivals[1..]
            .iter()
            .map(|rule| arrival_of_rule[rule - answers.pieces.len()]);
        if arrivals.any(|arrival| is_gain_of(&dated, arrival)) {
            let mut beside = of_precedents
                .iter()
                .map(|rule| &precedents[rule - first_precedent]);
            let alike = beside.find(|precedent| precedent.status == dated.answer.status());
            dated.since = alike.and_then(|precedent| precedent.gain);
        }
        dated
    })?;
    Ok(hidden)
}

fn is_gain_of(dated: &DatedAnswer, arrival: &Arrival) -> bool {
    dated
        .since
        .is_some_and(|since| since.lost.is_none() && since.version == arrival.version)
}

/// A piece with older dtypes, whose date the new dtypes beside it may take.
struct Precedent<'a> {
    /// The piece, and those new dtypes.
    region: Region,
    /// How many combinations of older dtypes it has.
    size: usize,
    status: Status,
    gain: Option<Since<'a>>,
}

/// The largest first.
fn precedents<'a>(
    answers: &Partition<DatedAnswer<'a>>,
    axes: &[Axis],
    new: DtypeSet,
) -> Vec<Precedent<'a>> {
    let mut precedents = Vec::new();
    for (piece, dated) in answers.iter() {
        let mut region = Region::from(&piece[..]);
        for (dtypes, axis) in region.iter_mut().zip(axes).filter(|(_, axis)| axis.any) {
            *dtypes |= axis.dtypes & new;
        }
        let old = piece.iter().map(|&set| (set - new).len());
        precedents.push(Precedent {
            region,
            size: old.fold(1, usize::saturating_mul),
            status: dated.answer.status(),
            gain: dated.since.filter(|since| since.lost.is_none()),
        });
    }
    precedents.retain(|precedent| precedent.size > 0);
    precedents.sort_by_key(|precedent| Reverse(precedent.size));
    precedents
}
