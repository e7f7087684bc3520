//! Turns answers into cells, and puts the notes on them. Nothing before this step sees a note.

use super::cell::{Cell, Contribution, Remark};
use super::notes::note::{Note, Notes};
use crate::artifact::{Op, Status};
use crate::catalog::Column;
use crate::compare::DatedAnswer;
use crate::lookup::{
    Answer, Axis, Combination, Definition, Gap, Omitted, Partition, Rule, Step, Subject,
    TooComplex, Trace, settle_omitted,
};

/// Makes the cells of one op or function in one column.
pub struct Annotator<'a> {
    notes: &'a Notes,
    column: Column<'a>,
    subject: Subject<'a>,
    pub definition: Definition<'a>,
}

impl<'a> Annotator<'a> {
    /// The annotator for `subject`, as the column's release defines it.
    pub fn new(notes: &'a Notes, column: Column<'a>, subject: Subject<'a>) -> Self {
        let definition = subject.definition(column.release);
        Self {
            notes,
            column,
            subject,
            definition,
        }
    }

    /// The cell for one combination that has all the params.
    pub fn cell(&self, answer: Answer<'a>, given: &Combination) -> Cell<'a> {
        let dated = DatedAnswer {
            answer,
            since: None,
        };
        self.annotated(
            &dated,
            given,
            self.is_silent(&[], given),
            self.own_notes(given),
        )
    }

    /// The cells for all the combinations of `axes`, with the other params as `given`.
    pub fn cells(
        &self,
        answers: Partition<DatedAnswer<'a>>,
        axes: &[Axis],
        given: &Combination,
    ) -> Result<Partition<Cell<'a>>, TooComplex> {
        let is_silent = self.is_silent(axes, given);
        if self.own_notes(given).next().is_none() {
            return Ok(answers.map(|dated| self.annotated(&dated, given, is_silent, [])));
        }
        // The answers' pieces come first among the rules, and exactly one of them matches.
        let space = Axis::space(axes);
        let mut rules: Vec<Rule> = answers.rules().collect();
        let mut notes = Vec::new();
        for note in self.own_notes(given) {
            if let Some(region) =
                Axis::constrain(axes, &space, &note.types, &self.column.release.dtypes)
            {
                rules.push(Rule {
                    region,
                    is_final: false,
                });
                notes.push(note);
            }
        }
        Partition::split(&space, &rules, |matched, _| {
            let matching = matched[1..]
                .iter()
                .map(|rule| notes[rule - answers.pieces.len()]);
            self.annotated(answers.outcome_of(matched[0]), given, is_silent, matching)
        })
    }

    /// The cell of `op` for a combination that may leave params out.
    pub fn settled_cell(
        &self,
        op: &'a Op,
        given: Combination<'a>,
    ) -> Result<Omitted<'a, Cell<'a>>, TooComplex> {
        settle_omitted(self.column.release, op, given, |axes, given| {
            let answers = self
                .definition
                .answers(&self.column.device.id, axes, given)?;
            self.cells(
                answers.map(|answer| DatedAnswer {
                    answer,
                    since: None,
                }),
                axes,
                given,
            )
        })
    }

    /// Whether some param in question is one that this build says nothing about.
    fn is_silent(&self, axes: &[Axis], given: &Combination) -> bool {
        let open = axes.iter().map(|axis| (axis.name, axis.default));
        let bound = given
            .bindings
            .iter()
            .map(|binding| (binding.param, binding.default));
        open.chain(bound)
            .any(|(param, default)| self.definition.is_silent_on(param, default))
    }

    fn own_notes(&self, given: &Combination) -> impl Iterator<Item = &'a Note> {
        let opset = self
            .definition
            .op()
            .and_then(|op| op.opset_shown(self.subject.opset));
        let notes = self.notes.on(self.subject.id).iter();
        notes.filter(move |note| note.applies_to(&self.column, opset) && note.is_about(given))
    }

    fn annotated(
        &self,
        dated: &DatedAnswer<'a>,
        given: &Combination,
        is_silent: bool,
        notes: impl IntoIterator<Item = &'a Note>,
    ) -> Cell<'a> {
        let mut cell = match &dated.answer {
            answer if is_silent && answer.status().is_usable() => Cell::of_gap(Gap::DtypesUnstated),
            Answer::Op(verdict) => Cell::of_verdict(verdict, self.definition.op(), &given.attrs),
            Answer::Function(trace) => self.function_cell(trace),
            Answer::Gap(gap) => Cell::of_gap(*gap),
        };
        let before_notes = cell.status;
        let mut noted_status = None;
        for note in notes {
            if note.covers(before_notes) && !note.is_belied_by(before_notes) {
                // Only a list of mixed dtypes can get two statuses. The worse one holds.
                noted_status = noted_status.max(note.status);
                cell.remarks.push(Remark::Note(&note.text));
            }
        }
        if let Some(status) = noted_status.filter(|&status| status != before_notes) {
            cell.status = status;
            cell.remarks
                .retain(|remark| !matches!(remark, Remark::Condition(..)));
        }
        // History is about the artifacts' status, and says nothing of one that replaced it.
        cell.since = dated.since.filter(|_| cell.status == dated.answer.status());
        if cell.lost().is_some() && dated.answer == Answer::Gap(Gap::Forbidden) {
            cell.remarks.push(Remark::NoLongerAllowed);
        }
        cell
    }

    fn function_cell(&self, trace: &Trace<'a>) -> Cell<'a> {
        let ops = trace.steps.iter().map(|step| Contribution {
            op: step.call.op,
            status: self.noted_status(step).unwrap_or(step.status()),
        });
        Cell::of_function(&ops.collect::<Vec<_>>(), &self.column)
    }

    /// What a step means for its function, if the op has notes that may change that.
    fn noted_status(&self, step: &Step<'a>) -> Option<Status> {
        let id = step.call.op;
        if step.status() == Status::Unknown || self.notes.on(id).is_empty() {
            return None;
        }
        let subject = Subject {
            id,
            is_function: false,
            opset: self.subject.opset,
        };
        let annotator = Self::new(self.notes, self.column, subject);
        let op = annotator.definition.op()?;
        match annotator.settled_cell(op, step.call.combination()) {
            Ok(Omitted::Settled { outcome, .. }) => Some(step.weigh(outcome.status)),
            Ok(Omitted::DependsOn(_)) | Err(TooComplex) => Some(Status::Unknown),
        }
    }
}
