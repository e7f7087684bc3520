//! One question, one answer: does this op run on this device with these dtypes?

use smallvec::SmallVec;

use super::function;
use super::overlay::{Axis, Overlay};
use super::partition::varies;
use super::verdict::Verdict;
use crate::artifact::{Device, Kernel, Map, Name, Op, Param, Scalar, Status, dtype};
use crate::catalog::Scope;
use crate::catalog::{Framework, Release};
use crate::diagnostic::{Diagnostic, Result, closest};
use crate::matrix::cell::{Cell, Remark};
use crate::matrix::notes::Note;
use crate::text::listed;

/// An attribute's value as it was typed: one word, or any number for a list.
pub type Words = SmallVec<[Name; 1]>;

pub struct Question<'q> {
    pub name: &'q str,
    pub device: &'q str,
    pub attrs: &'q [(Name, Words)],
    pub opset: Option<u32>,
}

#[derive(Debug)]
pub enum Answer<'a> {
    /// The op's definition forbids what was asked, for this reason.
    Invalid(String),
    Valid {
        cell: Cell<'a>,
        /// The kernel that decides, if the question singles one out.
        kernel: Option<&'a Kernel>,
        /// The params that were not given, and whose defaults the answer rests on.
        assumed: Vec<&'a Param>,
    },
}

/// A question's attributes, sorted into type params and others.
#[derive(Default)]
pub struct Given<'a> {
    pub types: SmallVec<[(&'a Param, Words); 4]>,
    pub attrs: Vec<(Name, Name)>,
    pub opset: Option<u32>,
}

impl Given<'_> {
    /// Whether the given dtypes are among those that a kernel or note names.
    pub fn matches(&self, types: &Map<Vec<Name>>) -> bool {
        self.types.iter().all(|(param, given)| {
            types
                .get(&param.name)
                .is_none_or(|allowed| given.iter().all(|dtype| allowed.contains(dtype)))
        })
    }

    fn has(&self, param: &str) -> bool {
        self.types.iter().any(|(given, _)| given.name == param)
    }
}

/// Answers from the first build in scope that has the device, and returns that release too.
pub fn answer<'a>(scope: &Scope<'a>, question: &Question) -> Result<(&'a Release, Answer<'a>)> {
    let id = scope.resolve(question.name)?;
    let locate = |id: &str| {
        scope
            .releases()
            .find_map(|release| Some((release, release.artifact.device(id)?)))
    };
    let (release, device) = match locate(question.device) {
        Some(found) => found,
        None => {
            locate(&scope.device(question.device)?.id).expect("the device is one of the scope's")
        }
    };
    let framework = scope.framework;
    let answer = if let Some(op) = release.op(id, question.opset) {
        answer_op(
            framework,
            release,
            device,
            id,
            op,
            Given {
                opset: question.opset,
                ..sort_attrs(framework, op, question.attrs)?
            },
        )?
    } else if release.function(id).is_some() {
        let [(_, words)] = question.attrs else {
            return Err(function_usage(id));
        };
        let [typed] = &words[..] else {
            return Err(function_usage(id));
        };
        let cell = function::cell(
            framework,
            release,
            &device.id,
            id,
            &resolve_dtype(framework, typed)?,
        )?;
        Answer::Valid {
            cell,
            kernel: None,
            assumed: Vec::new(),
        }
    } else if let Some(opset) = question.opset.filter(|_| release.op(id, None).is_some()) {
        Answer::Invalid(format!("`{id}` does not exist at opset {opset}"))
    } else {
        Answer::Valid {
            cell: Cell::remarking(device.unmatched(), Remark::Absent),
            kernel: None,
            assumed: Vec::new(),
        }
    };
    Ok((release, answer))
}

fn function_usage(id: &str) -> Diagnostic {
    Diagnostic::error(format!("`{id}` is a function, which takes one dtype"))
        .help(format!("add `{}=float32`, for example", function::PARAM))
}

fn sort_attrs<'a>(framework: &Framework, op: &'a Op, attrs: &[(Name, Words)]) -> Result<Given<'a>> {
    let mut given = Given::default();
    for (index, (name, words)) in attrs.iter().enumerate() {
        if attrs[..index].iter().any(|(earlier, _)| earlier == name) {
            return Err(Diagnostic::error(format!("`{name}` is given twice")));
        }
        let param = op.param(name);
        let conditions = || {
            op.kernels
                .iter()
                .flat_map(|kernel| kernel.when.keys())
                .map(Name::as_str)
        };
        match (param, &words[..]) {
            (Some(param), _) if param.list || words.len() == 1 => {
                given.types.push((
                    param,
                    words
                        .iter()
                        .map(|typed| resolve_dtype(framework, typed))
                        .collect::<Result<_>>()?,
                ));
            }
            (Some(_), _) => {
                return Err(Diagnostic::error(format!(
                    "`{name}` takes one dtype, not a list"
                )));
            }
            (None, [value]) if conditions().any(|known| known == name) => {
                let named = || {
                    op.kernels
                        .iter()
                        .filter_map(|kernel| kernel.when.get(name))
                        .flatten()
                        .map(Scalar::text)
                };
                if let Some(meant) = named()
                    .find(|known| known.eq_ignore_ascii_case(value))
                    .filter(|_| named().all(|known| known != *value))
                {
                    return Err(Diagnostic::error(format!("no kernel has {name}={value}"))
                        .help(format!("did you mean `{meant}`?")));
                }
                given.attrs.push((name.clone(), value.clone()));
            }
            (None, _) if op.attrs.get(name).is_some() => {}
            // No kernel depends on it, so it is harmless, unless it was meant for something that matters.
            (None, _) => {
                let known = || {
                    op.params
                        .iter()
                        .map(|param| param.name.as_str())
                        .chain(conditions())
                };
                let is_dtype = words
                    .first()
                    .is_some_and(|word| resolve_dtype(framework, word).is_ok());
                if (is_dtype && !op.partial)
                    || closest(
                        name,
                        known().filter(|known| attrs.iter().all(|(given, _)| given != known)),
                    )
                    .is_some()
                {
                    return Err(
                        Diagnostic::error(format!("`{}` has no param `{name}`", op.name))
                            .suggest(name, crate::text::distinct(known())),
                    );
                }
            }
        }
    }
    Ok(given)
}

/// A familiar dtype that the framework lacks is a fair question, whose answer is `invalid`.
fn resolve_dtype(framework: &Framework, typed: &str) -> Result<Name> {
    framework.dtypes.resolve(typed).cloned().or_else(|unknown| {
        Some(dtype::normalize(typed))
            .filter(|name| dtype::is_familiar(name))
            .ok_or(unknown)
    })
}

pub(super) fn answer_op<'a>(
    framework: &'a Framework,
    release: &'a Release,
    device: &Device,
    id: &str,
    op: &'a Op,
    mut given: Given<'a>,
) -> Result<Answer<'a>> {
    for (param, dtypes) in &given.types {
        if let Some(forbidden) = dtypes
            .iter()
            .find(|dtype| !release.artifact.allowed(param).contains(dtype))
        {
            return Ok(Answer::Invalid(format!(
                "the definition of `{id}` does not allow {}={forbidden}",
                param.name
            )));
        }
    }
    let notes = framework.notes_on(id).iter().filter(|note| {
        note.applies_to(release, device, op.opset_shown(given.opset)) && given.matches(&note.types)
    });
    let kernels = op
        .kernels
        .iter()
        .filter(|kernel| kernel.device == device.id && given.matches(&kernel.types));
    let cell = |verdict: &Verdict<'a>, notes: &mut dyn Iterator<Item = &'a Note>| {
        let mut cell = Cell::new(verdict);
        cell.annotate(notes);
        cell
    };
    if given.types.len() == op.params.len() {
        let verdict = Verdict::decide(kernels, &given.attrs, device.unmatched());
        let cell = cell(&verdict, &mut { notes });
        return Ok(Answer::Valid {
            cell,
            kernel: verdict.cases.first().copied().or(verdict.kernel),
            assumed: Vec::new(),
        });
    }

    // Some params are left out, which is fine where they make no difference.
    let mut axes = Axis::union([(release, op)].into_iter(), &framework.dtypes);
    axes.retain(|axis| !given.has(axis.name));
    let mut overlay = Overlay::new(id, &axes, &framework.dtypes).given(&given.attrs);
    overlay.add_kernels(kernels, &Axis::space(&axes), device.unmatched());
    notes.for_each(|note| overlay.add_note(note));
    let mut open =
        overlay.split(|verdicts, notes| cell(&verdicts[0], &mut notes.iter().copied()))?;
    if open.outcomes.len() == 1 {
        return Ok(Answer::Valid {
            cell: open.outcomes.remove(0),
            kernel: None,
            assumed: Vec::new(),
        });
    }
    let deciding = (0..axes.len())
        .filter(|&axis| varies(&open.pieces, axis))
        .filter_map(|axis| op.param(axes[axis].name));
    let (defaults, missing): (Vec<&Param>, Vec<&Param>) =
        deciding.partition(|param| param.default.is_some());
    if defaults.is_empty() {
        let names = listed(
            missing.iter().map(|param| format!("`{}`", param.name)),
            "and",
        );
        let example = missing
            .first()
            .map(|param| format!("{}={}", param.name, release.artifact.allowed(param)[0]))
            .unwrap_or_default();
        return Err(
            Diagnostic::error(format!("the answer for `{id}` depends on {names}")).help(format!(
                "add `{example}`, for example, or see every answer with `show`"
            )),
        );
    }
    given.types.extend(
        defaults
            .iter()
            .map(|&param| (param, param.default.iter().cloned().collect())),
    );
    let mut answer = answer_op(framework, release, device, id, op, given)?;
    if let Answer::Valid { assumed, .. } = &mut answer {
        assumed.extend(defaults);
    }
    Ok(answer)
}

impl Answer<'_> {
    /// The status, or `None` for an invalid question.
    pub fn status(&self) -> Option<Status> {
        match self {
            Self::Invalid(_) => None,
            Self::Valid { cell, .. } => Some(cell.status),
        }
    }
}
