//! The view of a diff. Ops that changed in the same way share a row.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::smallvec;

use super::document::{Block, Document, GridCell, Line, Links, Span, code, detail, joined, text};
use super::{dtype_lists, markdown, words};
use crate::artifact::{Device, Name, Opsets, Status};
use crate::catalog::DtypeSet;
use crate::compare::{Calls, ChangeKind, ChangedRegion, Diff, StatusChange};
use crate::text::{counted, listed};

/// GitHub allows 65,536 characters, and a workflow may want to add some.
const COMMENT_BYTES: usize = 60_000;
/// The numbers of rows that are tried, until a comment fits.
const COMMENT_ROWS: [usize; 11] = [usize::MAX, 400, 200, 100, 50, 25, 12, 6, 3, 1, 0];

/// The status whose colour a loss takes.
const LOSS: Status = Status::Refused;

/// The tables, in order, with their captions.
const TABLES: [(ChangeKind, &str); 4] = [
    (ChangeKind::Lost, "Support lost"),
    (ChangeKind::Gained, "Support gained"),
    (ChangeKind::NewlyKnown, "Newly known"),
    (ChangeKind::Changed, "Other changes"),
];

/// The whole diff.
pub fn changes<'a>(diff: &Diff<'a>, links: &Links) -> Document<'a> {
    DiffView {
        diff,
        links,
        limit: usize::MAX,
    }
    .document()
}

/// Markdown that fits in a pull request comment. What is cut is counted, and losses are cut last.
pub fn changes_for_comment(diff: &Diff) -> String {
    let views = COMMENT_ROWS.map(|limit| DiffView {
        diff,
        links: &Links::NONE,
        limit,
    });
    let mut comments = views.iter().map(|view| markdown::write(&view.document()));
    comments
        .find(|comment| comment.len() <= COMMENT_BYTES)
        .unwrap_or_default()
}

struct DiffView<'v, 'a> {
    diff: &'v Diff<'a>,
    links: &'v Links<'v>,
    /// The most rows in all, and the most names in one list.
    limit: usize,
}

/// What the entries of one row have in common.
#[derive(PartialEq, Eq, Hash)]
struct RowKey<'a> {
    /// The params that the row's text names.
    params: Vec<(&'a str, DtypeSet)>,
    calls: Calls,
    devices: Vec<&'a Name>,
    opsets: Option<Opsets>,
    change: StatusChange,
}

impl<'v, 'a> DiffView<'v, 'a> {
    fn document(&self) -> Document<'a> {
        let diff = self.diff;
        let mut blocks = vec![Block::Paragraph(self.headline())];
        let mut losses = Vec::from_iter(device_list("Devices removed", &diff.removed_devices));
        losses.extend(self.name_lists("removed", &diff.removed));
        losses.extend(self.name_lists("that lost a param", &diff.with_dropped_params));
        for mut loss in losses {
            loss.insert(0, Span::Toned(LOSS, "▼ "));
            blocks.push(Block::Paragraph(loss));
        }
        blocks.extend(device_list("Devices added", &diff.added_devices).map(Block::Paragraph));
        let added = self.name_lists("added", &diff.added);
        blocks.extend(added.into_iter().map(Block::Paragraph));

        let mut room = self.limit;
        for (kind, caption) in TABLES {
            let groups = self.groups(kind);
            let shown = groups.len().min(room);
            room -= shown;
            if shown > 0 {
                let rows = groups[..shown]
                    .iter()
                    .map(|entries| self.row(entries))
                    .collect();
                blocks.push(Block::prose(
                    caption,
                    &["Ops", "Dtypes", "Devices", "Change"],
                    rows,
                ));
            }
            if shown < groups.len() {
                let rows = counted(groups.len() - shown, "more row");
                let cut = format!(
                    "{caption}: {rows} did not fit. The text and JSON formats have them all."
                );
                blocks.push(Block::Aside(smallvec![text(cut)]));
            }
        }
        let changes = self.entries().map(|entry| entry.change);
        blocks.extend(words::legend(changes.flat_map(|each| [each.from, each.to])));
        blocks.extend(dtype_lists::legend(&blocks, &diff.new.dtypes));
        blocks.into()
    }

    /// Those of added and removed ops are left out, since such ops are only named.
    fn entries(&self) -> impl Iterator<Item = &'v ChangedRegion<'a>> {
        let Diff {
            entries,
            added,
            removed,
            ..
        } = self.diff;
        entries.iter().filter(|entry| {
            added.binary_search(&entry.id).is_err() && removed.binary_search(&entry.id).is_err()
        })
    }

    fn headline(&self) -> Line<'a> {
        let diff = self.diff;
        let mut counts = device_count(&diff.removed_devices, "removed");
        counts.extend(self.counts(&self.ids_with(ChangeKind::Lost), "lost support"));
        counts.extend(self.counts(&diff.removed, "removed"));
        counts.extend(self.counts(&self.ids_with(ChangeKind::Gained), "gained support"));
        counts.extend(device_count(&diff.added_devices, "added"));
        counts.extend(self.counts(&diff.added, "added"));
        counts.extend(self.counts(&self.ids_with(ChangeKind::NewlyKnown), "newly known"));
        counts.extend(self.counts(&self.ids_with(ChangeKind::Changed), "changed otherwise"));
        let summary = if counts.is_empty() {
            "no changes".into()
        } else {
            counts.join(", ")
        };

        let sides = format!("{} → {}", diff.old.source(), diff.new.source());
        let mut line: Line = smallvec![
            Span::Strong(vec![text(sides)]),
            text(format!(": {summary}."))
        ];
        if !diff.one_sided_opsets.is_empty() {
            let opsets = listed(diff.one_sided_opsets.iter().map(Opsets::to_string), "and");
            line.push(text(format!(" Only one side has {opsets}.")));
        }
        if !diff.left_out.is_empty() {
            line.push(text(format!(
                " This leaves out {}.",
                listed(&diff.left_out, "and")
            )));
        }
        line
    }

    fn ids_with(&self, kind: ChangeKind) -> Vec<&'a Name> {
        let changed = self.entries().filter(|entry| entry.change.kind == kind);
        let mut ids: Vec<&Name> = changed.map(|entry| entry.id).collect();
        ids.dedup();
        ids
    }

    fn ops_and_functions(&self, ids: &[&'a Name]) -> (Vec<&'a Name>, Vec<&'a Name>) {
        ids.iter().partition(|id| !self.diff.is_function(id))
    }

    /// "2 ops removed" and "1 function removed", as far as there are any.
    fn counts(&self, ids: &[&'a Name], what: &str) -> Vec<String> {
        let (ops, functions) = self.ops_and_functions(ids);
        let mut counts = Vec::new();
        for (noun, ids) in [("op", ops), ("function", functions)] {
            if !ids.is_empty() {
                counts.push(format!("{} {what}", counted(ids.len(), noun)));
            }
        }
        counts
    }

    /// "Ops removed: …" and "Functions removed: …", as far as there are any.
    fn name_lists(&self, what: &str, ids: &[&'a Name]) -> Vec<Line<'a>> {
        let (ops, functions) = self.ops_and_functions(ids);
        let mut lists = Vec::new();
        for (nouns, ids) in [("Ops", ops), ("Functions", functions)] {
            if !ids.is_empty() {
                lists.push(titled(format!("{nouns} {what}"), self.names(&ids)));
            }
        }
        lists
    }

    fn names(&self, ids: &[&'a Name]) -> Line<'a> {
        let shown = ids
            .iter()
            .take(self.limit)
            .map(|id| self.links.to_op(id, code(id.as_str())));
        let more =
            (ids.len() > self.limit).then(|| text(format!("and {} more", ids.len() - self.limit)));
        joined(shown.chain(more), ", ").collect()
    }

    /// The entries of each row.
    fn groups(&self, kind: ChangeKind) -> Vec<Vec<&'v ChangedRegion<'a>>> {
        let mut groups: IndexMap<RowKey, Vec<&ChangedRegion>, FxBuildHasher> = IndexMap::default();
        for entry in self.entries().filter(|entry| entry.change.kind == kind) {
            groups.entry(RowKey::of(entry)).or_default().push(entry);
        }
        groups.into_values().collect()
    }

    fn row(&self, entries: &[&ChangedRegion<'a>]) -> Vec<GridCell<'a>> {
        let entry = entries[0];
        let ids: Vec<&Name> = entries.iter().map(|entry| entry.id).collect();
        let describe = match entry.calls {
            Calls::MixedList => dtype_lists::mixed_region,
            Calls::Plain | Calls::OnDefaults(_) => dtype_lists::region,
        };
        let mut dtypes = describe(&entry.region, &entry.axes, &self.diff.new.dtypes);
        if let Calls::OnDefaults(names) = &entry.calls {
            let names = listed(names, "and");
            dtypes.push(detail(format!("by the default of {names}, which changed")));
        }
        dtypes.extend(entry.opsets.map(|opsets| detail(opsets.to_string())));
        [
            self.names(&ids),
            dtypes,
            labels(&entry.devices),
            statuses(entry.change),
        ]
        .map(GridCell::from)
        .into()
    }
}

impl<'a> RowKey<'a> {
    fn of(entry: &ChangedRegion<'a>) -> Self {
        let mut params = Vec::new();
        for (axis, &dtypes) in entry.axes.iter().zip(&entry.region) {
            if axis.dtypes != dtypes || (axis.list && entry.calls == Calls::MixedList) {
                params.push((axis.name, dtypes));
            }
        }
        Self {
            params,
            calls: entry.calls.clone(),
            devices: entry.devices.iter().map(|device| &device.id).collect(),
            opsets: entry.opsets,
            change: entry.change,
        }
    }
}

/// "▼ Yes → No". All of a loss has the colour of a failure, and none that of a plain no.
fn statuses<'a>(StatusChange { kind, from, to }: StatusChange) -> Line<'a> {
    let [from_word, to_word] = [from, to].map(words::word);
    if kind == ChangeKind::Lost {
        let spans = ["▼ ", from_word, " → ", to_word].map(|it| Span::Toned(LOSS, it));
        return spans.into_iter().collect();
    }
    smallvec![
        Span::Toned(from, from_word),
        text(" → "),
        Span::Toned(to, to_word)
    ]
}

fn device_count(devices: &[&Device], what: &str) -> Vec<String> {
    let count = format!("{} {what}", counted(devices.len(), "device"));
    if devices.is_empty() {
        Vec::new()
    } else {
        vec![count]
    }
}

fn device_list<'a>(title: &str, devices: &[&Device]) -> Option<Line<'a>> {
    (!devices.is_empty()).then(|| titled(title.to_owned(), labels(devices)))
}

fn labels<'a>(devices: &[&Device]) -> Line<'a> {
    let labels: Vec<&str> = devices.iter().map(|device| device.label()).collect();
    smallvec![text(labels.join(", "))]
}

fn titled<'a>(title: String, rest: Line<'a>) -> Line<'a> {
    let mut line: Line = smallvec![Span::Strong(vec![text(title)]), text(": ")];
    line.extend(rest);
    line
}
