//! One question, one reply: the cell that a table would have for it.

use super::annotate::Annotator;
use super::cell::{Cell, Remark};
use super::notes::note::Notes;
use crate::artifact::{Declared, Device, Name, Param, Status};
use crate::catalog::{Column, Scope};
use crate::diagnostic::{Diagnostic, Result};
use crate::lookup::{Answer, Combination, Definition, Gap, Omitted, Question, Subject};
use crate::text::{distinct, quoted_list};

/// What `query` says.
#[derive(Debug)]
pub enum Reply<'a> {
    /// The op's definition forbids what was asked, for this reason.
    Invalid(String),
    Valid {
        cell: Cell<'a>,
        /// Whether the status rests on a real run of this combination.
        probed: bool,
        /// Set if it rests on the framework's tests.
        declared: Option<Declared>,
        /// What stays in host memory, if the question singles out a kernel.
        host_memory: &'a [Name],
        /// The params that were not given, and whose defaults the reply rests on.
        assumed: Vec<&'a Param>,
    },
}

/// The reply of every build in the scope that has the device. Fails if they disagree.
pub fn reply<'a>(scope: &Scope<'a>, notes: &'a Notes, question: &Question) -> Result<Reply<'a>> {
    let subject = Subject::new(scope, scope.resolve(question.name)?).at(question.opset);
    let device = scope.device(question.device)?;
    if let Some(opset) = question.opset.filter(|_| !subject.is_function)
        && scope
            .releases()
            .all(|release| release.op(subject.id, Some(opset)).is_none())
    {
        return Ok(Reply::not_at_opset(subject.id, opset, device));
    }
    let given = question.combination(scope, subject)?;

    let mut columns = scope.columns_of(&device.id);
    let first = columns.next().expect("the device is one of the scope's");
    let mut agreed = Reply::in_column(notes, first, subject, &given)?;
    for column in columns {
        let other = Reply::in_column(notes, column, subject, &given)?;
        if !agreed.agrees_with(&other) {
            return Err(disagreement([(first, &agreed), (column, &other)]));
        }
        agreed.take_in(other);
    }
    if let Reply::Valid { probed, .. } = &mut agreed
        && *probed
    {
        let op = first.release.op(subject.id, subject.opset);
        *probed = op.is_none_or(|op| question.has_values_tried(op, &device.id, &given));
    }
    Ok(agreed)
}

impl<'a> Reply<'a> {
    fn in_column(
        notes: &'a Notes,
        column: Column<'a>,
        subject: Subject<'a>,
        given: &Combination<'a>,
    ) -> Result<Self> {
        let id = subject.id;
        let annotator = Annotator::new(notes, column, subject);
        let definition = annotator.definition;
        if let Some(op) = definition.op()
            && op
                .params
                .iter()
                .any(|param| given.dtypes_of(&param.name).is_none())
            && definition.forbidden_in(given).is_none()
        {
            let settled = annotator.settled_cell(op, given.clone());
            return match settled.map_err(|error| error.about(id))? {
                Omitted::Settled {
                    outcome: cell,
                    assumed,
                } => Ok(Self::Valid {
                    probed: all_ran(&definition, &column, given, &assumed, cell.status),
                    declared: None,
                    cell,
                    host_memory: &[],
                    assumed,
                }),
                Omitted::DependsOn(params) => Err(depends_on(id, &params, &column)),
            };
        }
        let answer = definition.answer(column.device, given);
        let host_memory = match &answer {
            Answer::Op(verdict) => verdict.host_memory().unwrap_or_default(),
            _ if column.device.imported => &[],
            _ => match definition.forbidden_in(given) {
                Some(what) => {
                    return Ok(Self::Invalid(format!(
                        "the definition of `{id}` does not allow {what}"
                    )));
                }
                None => &[],
            },
        };
        let probed_status = answer.is_probed().then(|| answer.status());
        let declared = match &answer {
            Answer::Op(verdict) => verdict.otherwise.declared,
            _ => None,
        };
        let cell = annotator.cell(answer, given);
        Ok(Self::Valid {
            // A note may have replaced what the run showed.
            probed: probed_status == Some(cell.status),
            declared,
            cell,
            host_memory,
            assumed: Vec::new(),
        })
    }

    fn not_at_opset(id: &str, opset: u32, device: &Device) -> Self {
        if !device.imported {
            return Self::Invalid(format!("`{id}` does not exist at opset {opset}"));
        }
        Self::Valid {
            cell: Cell::of_gap(Gap::Uncovered),
            probed: false,
            declared: None,
            host_memory: &[],
            assumed: Vec::new(),
        }
    }

    /// The status, or `None` for an invalid question.
    pub fn status(&self) -> Option<Status> {
        match self {
            Self::Invalid(_) => None,
            Self::Valid { cell, .. } => Some(cell.status),
        }
    }

    /// The status's name, or `invalid`.
    pub fn word(&self) -> &'static str {
        self.status().map_or("invalid", Status::name)
    }

    /// Whether both have one status, under the same conditions and because of the same ops.
    /// What one build forbids and another lacks, a table shows as `no` in both.
    fn agrees_with(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|reply| reply.status().unwrap_or(Status::No));
        own == others && self.reasons() == other.reasons()
    }

    fn reasons(&self) -> Vec<Remark<'a>> {
        let Self::Valid { cell, .. } = self else {
            return Vec::new();
        };
        let reasons = cell.remarks.iter().filter_map(|remark| match remark {
            // One build may not list the defaults.
            Remark::Condition(verdict, _) => Some(Remark::Condition(verdict.clone(), None)),
            Remark::Ops { .. } => Some(remark.clone()),
            _ => (cell.status == Status::Conditional).then(|| remark.clone()),
        });
        reasons.collect()
    }

    /// Keeps the notes of both, and of the other details what holds for both.
    fn take_in(&mut self, other: Self) {
        if matches!(self, Self::Invalid(_)) {
            *self = other;
        } else if let Self::Valid {
            cell,
            probed,
            declared,
            host_memory,
            assumed,
        } = self
            && let Self::Valid {
                cell: its_cell,
                probed: its_probed,
                declared: its_declared,
                host_memory: its_memory,
                assumed: its_assumed,
            } = other
        {
            let is_absent_from_both = its_cell.remarks.contains(&Remark::Absent)
                && cell.remarks.contains(&Remark::Absent);
            cell.remarks = distinct(cell.remarks.drain(..).chain(its_cell.remarks));
            cell.remarks
                .retain(|remark| is_absent_from_both || *remark != Remark::Absent);
            *probed &= its_probed;
            *declared = its_declared.max(*declared);
            if *host_memory != its_memory {
                *host_memory = &[];
            }
            *assumed = distinct(assumed.drain(..).chain(its_assumed));
        }
    }
}

/// Whether a run gave `status` for every dtype of the params that are neither given nor assumed.
fn all_ran<'a>(
    definition: &Definition<'a>,
    column: &Column,
    given: &Combination<'a>,
    assumed: &[&'a Param],
    status: Status,
) -> bool {
    let mut given = given.clone();
    assumed.iter().for_each(|param| given.bind_default(param));
    let mut open = definition.axes();
    open.retain(|axis| given.dtypes_of(axis.name).is_none());
    let Ok(answers) = definition.answers(&column.device.id, &open, &given) else {
        return false;
    };
    let mut answers = answers.iter();
    answers.all(|(_, answer)| answer.is_probed() && answer.status() == status)
}

fn depends_on(id: &str, params: &[&Param], column: &Column) -> Diagnostic {
    let names = quoted_list(params.iter().map(|param| &param.name), "and");
    let problem = Diagnostic::error(format!("the answer for `{id}` depends on {names}"));
    let Some(param) = params.first() else {
        return problem;
    };
    let example = format!(
        "{}={}",
        param.name,
        column.release.artifact.allowed(param)[0]
    );
    problem.help(format!(
        "add `{example}`, for example, or see every answer with `show`"
    ))
}

fn disagreement(replies: [(Column, &Reply); 2]) -> Diagnostic {
    let [first, second] =
        replies.map(|(column, reply)| format!("`{}` in {}", reply.word(), column.release.build()));
    let how = if replies[0].1.status() == replies[1].1.status() {
        ", for other reasons"
    } else {
        ""
    };
    Diagnostic::error(format!(
        "the builds disagree: it is {first}, and {second}{how}"
    ))
    .help("choose one with `--build`, or see them side by side with `show`")
}
