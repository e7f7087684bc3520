//! The view of a diff. Ops that changed in the same way share a row.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::document::{Block, Document, GridCell, Line, Links, Span, code, joined, text};
use super::{markdown, page, words};
use crate::artifact::Name;
use crate::compare::Change;
use crate::compare::diff::{Diff, Entry};
use crate::text::{counted, listed};

/// GitHub allows 65,536 characters, and a workflow may want to add some.
const COMMENT_BYTES: usize = 60_000;

pub fn changes<'a>(diff: &Diff<'a>, links: &Links) -> Document<'a> {
    abridged(diff, links, usize::MAX)
}

/// Markdown that fits in a pull request comment. What is cut is counted, and losses are cut last.
pub fn changes_for_comment(diff: &Diff) -> String {
    let limits = [usize::MAX, 400, 200, 100, 50, 25, 12, 6, 3, 1, 0];
    let mut attempts = limits
        .into_iter()
        .map(|limit| markdown::write(&abridged(diff, &Links::NONE, limit)));
    attempts
        .find(|comment| comment.len() <= COMMENT_BYTES)
        .unwrap_or_default()
}

/// Has at most `limit` rows, and as many names in one list.
fn abridged<'a>(diff: &Diff<'a>, links: &Links, limit: usize) -> Document<'a> {
    let names = |ids: &[&'a Name]| {
        let more = (ids.len() > limit).then(|| text(format!("and {} more", ids.len() - limit)));
        joined(
            ids.iter()
                .take(limit)
                .map(|id| links.to_op(id, code(id.as_str())))
                .chain(more),
            ", ",
        )
        .collect::<Line>()
    };
    let mut blocks = vec![Block::Paragraph(headline(diff))];
    for (title, ids) in [
        ("Ops removed", &diff.removed),
        ("Ops added", &diff.added),
        ("Not compared, as their params changed", &diff.reshaped),
    ]
    .into_iter()
    .filter(|(_, ids)| !ids.is_empty())
    {
        blocks.push(Block::Paragraph(
            [Span::Strong(vec![text(title)]), text(": ")]
                .into_iter()
                .chain(names(ids))
                .collect(),
        ));
    }
    let mut room = limit;
    for (change, caption) in [
        (Change::Lost, "Support lost"),
        (Change::Gained, "Support gained"),
        (Change::Changed, "Other changes"),
    ] {
        let groups = groups(diff, change);
        let row = |(entry, ids): &(&Entry<'a>, Vec<&'a Name>)| -> Vec<GridCell> {
            let (from, to) = (entry.transition.from, entry.transition.to);
            let states = smallvec![
                Span::Toned(from, words::word(from)),
                text(" → "),
                Span::Toned(to, words::word(to))
            ];
            let devices = entry
                .devices
                .iter()
                .map(|device| device.label())
                .collect::<Vec<_>>()
                .join(", ");
            let mut dtypes = words::region(&entry.region, &entry.axes, diff.dtypes);
            dtypes.extend(
                entry
                    .opsets
                    .map(|opsets| Span::Detail(opsets.to_string().into())),
            );
            [names(ids), dtypes, smallvec![text(devices)], states]
                .map(GridCell::from)
                .into()
        };
        let shown = groups.len().min(room);
        blocks.extend((shown > 0).then(|| {
            page::prose(
                caption,
                &["Ops", "Dtypes", "Devices", "Change"],
                groups[..shown].iter().map(row).collect(),
            )
        }));
        if shown < groups.len() {
            let cut = format!(
                "{caption}: {} did not fit. The text and JSON formats have them all.",
                counted(groups.len() - shown, "more row")
            );
            blocks.push(Block::Aside(smallvec![text(cut)]));
        }
        room -= shown;
    }
    blocks.extend(words::legend(
        of_kept_ops(diff).flat_map(|entry| [entry.transition.from, entry.transition.to]),
    ));
    blocks.into()
}

/// Added and removed ops are only named.
fn of_kept_ops<'d, 'a>(diff: &'d Diff<'a>) -> impl Iterator<Item = &'d Entry<'a>> {
    diff.entries.iter().filter(|entry| {
        diff.added.binary_search(&entry.id).is_err()
            && diff.removed.binary_search(&entry.id).is_err()
    })
}

fn headline<'a>(diff: &Diff<'a>) -> Line<'a> {
    let ops = |change| {
        let mut ids: Vec<_> = of_kept_ops(diff)
            .filter(|entry| entry.transition.change == change)
            .map(|entry| entry.id)
            .collect();
        ids.dedup();
        ids.len()
    };
    let counts = [
        (ops(Change::Lost), "lost support"),
        (diff.removed.len(), "removed"),
        (ops(Change::Gained), "gained support"),
        (diff.added.len(), "added"),
        (ops(Change::Changed), "changed otherwise"),
    ];
    let said: Vec<String> = counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{} {what}", counted(count, "op")))
        .collect();
    let summary = if said.is_empty() {
        "no changes".into()
    } else {
        said.join(", ")
    };
    let mut line: Line = smallvec![
        Span::Strong(vec![text(format!(
            "{} → {}",
            diff.old.source(),
            diff.new.source()
        ))]),
        text(format!(": {summary}."))
    ];
    let one_sided = diff
        .uncompared
        .iter()
        .map(|device| device.label().to_owned())
        .chain(diff.uncompared_opsets.iter().map(ToString::to_string));
    let one_sided = listed(one_sided, "and");
    line.extend((!one_sided.is_empty()).then(|| {
        text(format!(
            " Only one side has {one_sided}, which could not be compared."
        ))
    }));
    line
}

/// Each distinct change, as its first entry, and the ops that it happened to.
fn groups<'d, 'a>(diff: &'d Diff<'a>, change: Change) -> Vec<(&'d Entry<'a>, Vec<&'a Name>)> {
    let mut positions = FxHashMap::default();
    let mut groups: Vec<(&Entry, Vec<&Name>)> = Vec::new();
    for entry in of_kept_ops(diff).filter(|entry| entry.transition.change == change) {
        let narrowed: Vec<_> = entry
            .axes
            .iter()
            .zip(&entry.region)
            .filter(|(axis, set)| axis.dtypes != **set)
            .map(|(axis, set)| (axis.name, *set))
            .collect();
        let devices = entry
            .devices
            .iter()
            .map(|device| &device.id)
            .collect::<Vec<_>>();
        let position = *positions
            .entry((narrowed, devices, entry.opsets, entry.transition))
            .or_insert(groups.len());
        match groups.get_mut(position) {
            Some((_, ids)) => ids.push(entry.id),
            None => groups.push((entry, vec![entry.id])),
        }
    }
    groups
}
