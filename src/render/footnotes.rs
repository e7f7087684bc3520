//! Numbers a table's remarks and puts them into words.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::smallvec;

use super::document::{Block, Document, Line, Links, Span, code, joined, text};
use super::{note, words};
use crate::artifact::{Name, Scalar, Status};
use crate::lookup::{Case, Verdict};
use crate::matrix::{Cell, Defaults, Fallback, Remark};

/// The remarks of one table, in order of first use.
#[derive(Default)]
pub struct Footnotes<'t, 'a>(IndexSet<&'t Remark<'a>, FxBuildHasher>);

impl<'t, 'a> Footnotes<'t, 'a> {
    /// The markers for some remarks, in order. A remark has the same one wherever it is.
    pub fn markers(&mut self, remarks: impl IntoIterator<Item = &'t Remark<'a>>) -> Vec<Span<'a>> {
        let numbers = remarks.into_iter().map(|it| self.0.insert_full(it).0 + 1);
        let numbers: BTreeSet<usize> = numbers.collect();
        numbers.into_iter().map(Span::Footnote).collect()
    }

    /// The number of a remark that has a marker.
    pub fn number(&self, remark: &'t Remark<'a>) -> Option<usize> {
        self.0.get_index_of(&remark).map(|index| index + 1)
    }

    /// The list under the table, if any marker was asked for.
    pub fn block(&self, links: &Links) -> Option<Block<'a>> {
        let sentences = self.0.iter().map(|remark| sentence(remark, links));
        (!self.0.is_empty()).then(|| Block::Footnotes(sentences.collect()))
    }
}

/// A cell's remarks, or else what its status means, for a reply that has no table around it.
pub fn explain<'a>(cell: &Cell<'a>) -> Document<'a> {
    if cell.remarks.is_empty() {
        return words::legend([cell.status]).into();
    }
    let sentences = cell
        .remarks
        .iter()
        .map(|remark| sentence(remark, &Links::NONE));
    sentences.map(Block::Paragraph).collect::<Vec<_>>().into()
}

/// A remark in words.
pub fn sentence<'a>(remark: &Remark<'a>, links: &Links) -> Line<'a> {
    let words = match remark {
        Remark::Note(markdown) => return note::spans(markdown, links.root),
        Remark::Condition(verdict, defaults) => {
            let mut line = conditions(verdict);
            line.extend(defaults.iter().flat_map(by_default));
            return line;
        }
        Remark::Ops {
            status,
            ids,
            fallback,
        } => return ops(*status, ids, *fallback, links),
        Remark::Kernel(plain) => return note::with_links(plain),
        Remark::Absent => "This build does not have it.",
        Remark::NoLongerAllowed => "The op’s definition no longer allows this.",
        Remark::DtypesUnstated => "This build has a kernel, but does not say for which dtypes.",
        Remark::Untraced => words::UNTRACED_MEANING,
    };
    smallvec![text(words)]
}

/// "Yes if `data_format` is `NHWC`; otherwise no."
fn conditions<'a>(verdict: &Verdict<'a>) -> Line<'a> {
    let mut line = Line::new();
    for Case { when, ruling } in &verdict.cases {
        let word = words::word(ruling.status);
        line.push(if line.is_empty() {
            text(word)
        } else {
            text(word.to_lowercase())
        });
        for (index, (name, values)) in when.iter().enumerate() {
            let joint = if index == 0 { " if " } else { " and " };
            line.extend([text(joint), code(name.as_str()), text(" is ")]);
            line.extend(joined(values.iter().map(value), " or "));
        }
        line.push(text("; "));
    }
    let otherwise = words::word(verdict.otherwise.status).to_lowercase();
    line.push(text(format!("otherwise {otherwise}.")));
    line
}

/// " The default, `NHWC`, is supported."
fn by_default<'a>(defaults: &Defaults) -> Line<'a> {
    let not = if defaults.status.is_usable() {
        ""
    } else {
        " not"
    };
    match defaults.values[..] {
        [only] => smallvec![
            text(" The default, "),
            value(only),
            text(format!(", is{not} supported.")),
        ],
        _ => smallvec![text(format!(" The defaults are{not} supported."))],
    }
}

fn value<'a>(value: &Scalar) -> Span<'a> {
    match value.text().as_str() {
        "" => code("\"\""),
        written => code(written.to_owned()),
    }
}

/// "No kernel for `Qr`."
fn ops<'a>(
    status: Status,
    ids: &[&'a Name],
    fallback: Option<Fallback>,
    links: &Links,
) -> Line<'a> {
    let mut line: Line = smallvec![text(match status {
        Status::No => "No kernel for ",
        Status::Refused => "The kernel fails for ",
        Status::Unknown => "The data does not cover ",
        Status::Host => "The data stays in host memory in ",
        Status::Indirect => "It runs through a cast or a decomposition in ",
        Status::Conditional => "A condition applies to ",
        Status::Generic | Status::Yes => {
            "A kernel for any dtype, which may still refuse this one, serves "
        }
    })];
    line.extend(joined(
        ids.iter().map(|id| links.to_op(id, code(id.as_str()))),
        ", ",
    ));
    line.push(text("."));
    if let Some(Fallback { framework, device }) = fallback {
        let them = if ids.len() == 1 { "it" } else { "them" };
        let placed =
            format!(" {framework} may place {them} on {device} and still run the function.");
        line.push(text(placed));
    }
    line
}
