//! Numbers a table's remarks and puts them into words.

use smallvec::smallvec;

use super::document::{Block, Document, Line, Links, Span, code, joined, text};
use super::{note, words};
use crate::artifact::{Map, Name, Scalar, Status};
use crate::matrix::{Cell, Remark};

#[derive(Default)]
pub struct Footnotes<'r, 'a>(Vec<&'r Remark<'a>>);

impl<'r, 'a> Footnotes<'r, 'a> {
    /// The marker for a remark, which is the same wherever the remark is.
    pub fn marker(&mut self, remark: &'r Remark<'a>) -> Span<'a> {
        let index = self
            .0
            .iter()
            .position(|known| *known == remark)
            .unwrap_or_else(|| {
                self.0.push(remark);
                self.0.len() - 1
            });
        Span::Footnote(index + 1)
    }

    pub fn block(&self, links: &Links) -> Option<Block<'a>> {
        (!self.0.is_empty()).then(|| {
            Block::Footnotes(
                self.0
                    .iter()
                    .map(|remark| sentence(remark, links))
                    .collect(),
            )
        })
    }
}

/// A cell's remarks, and what its status means, for an answer that has no table around it.
pub fn explain<'a>(cell: &Cell<'a>) -> Document<'a> {
    let remarks = cell
        .remarks
        .iter()
        .map(|remark| Block::Paragraph(sentence(remark, &Links::NONE)));
    words::legend(
        [cell.status]
            .into_iter()
            .filter(|_| cell.remarks.is_empty()),
    )
    .chain(remarks)
    .collect::<Vec<_>>()
    .into()
}

pub fn sentence<'a>(remark: &Remark<'a>, links: &Links) -> Line<'a> {
    match remark {
        Remark::Kernel(note) => smallvec![text(*note)],
        Remark::Note(markdown) => note::spans(markdown, links.root),
        Remark::Absent => smallvec![text("This build does not have it.")],
        Remark::Untraced => smallvec![text("The example call does not trace with this dtype.")],
        Remark::Condition { cases, otherwise } => {
            let mut line = Line::new();
            for (when, status) in cases {
                line.extend([text(words::word(*status)), text(" if ")]);
                line.extend(condition(when));
                line.push(text("; "));
            }
            line.push(text(format!(
                "otherwise {}.",
                words::word(*otherwise).to_lowercase()
            )));
            line
        }
        Remark::Ops {
            status,
            ids,
            fallback,
        } => ops_sentence(*status, ids, *fallback, links),
    }
}

fn condition(when: &Map<Vec<Scalar>>) -> impl Iterator<Item = Span<'_>> {
    let value = |value: &Scalar| {
        code(
            Some(value.text().to_string())
                .filter(|text| !text.is_empty())
                .unwrap_or_else(|| "\"\"".into()),
        )
    };
    when.iter()
        .flat_map(move |(name, values)| {
            [text(" and "), code(name.as_str()), text(" is ")]
                .into_iter()
                .chain(joined(values.iter().map(value), " or "))
        })
        .skip(1)
}

fn ops_sentence<'a>(
    status: Status,
    ids: &[&'a Name],
    fallback: Option<(&str, &str)>,
    links: &Links,
) -> Line<'a> {
    let (before, after) = match status {
        Status::No => ("No kernel for ", "."),
        Status::Refused => ("The kernel fails for ", "."),
        Status::Unknown => ("The data does not cover ", "."),
        Status::Host => ("The data stays in host memory in ", "."),
        Status::Indirect => ("It runs through a cast or a decomposition in ", "."),
        Status::Conditional => ("A condition applies to ", "."),
        Status::Generic | Status::Yes => (
            "A kernel for any dtype, which may still refuse this one, serves ",
            ".",
        ),
    };
    let names = joined(
        ids.iter().map(|id| links.to_op(id, code(id.as_str()))),
        ", ",
    );
    let them = if ids.len() == 1 { "it" } else { "them" };
    let placed = fallback.map(|(framework, device)| {
        text(format!(
            " {framework} may place {them} on {device} and still run the function."
        ))
    });
    [text(before)]
        .into_iter()
        .chain(names)
        .chain([text(after)])
        .chain(placed)
        .collect()
}
