//! The view of many ops by devices, and of one op within a sentence.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use smallvec::smallvec;

use super::document::{Block, Document, Grid, GridCell, GridKind, Line, Links, Span, text};
use super::words;
use crate::artifact::Status;
use crate::catalog::{Column, DtypeSet, Scope};
use crate::matrix::{Coverage, Summary};
use crate::text::counted;

pub fn overview<'a>(summaries: &[Summary<'a>], scope: &Scope<'a>, links: &Links) -> Document<'a> {
    let columns = &scope.columns();
    let noun = if summaries.iter().all(|summary| summary.is_function) {
        "function"
    } else {
        "op"
    };
    let devices = columns.iter().enumerate().map(|(index, column)| {
        let total = summaries
            .iter()
            .filter(|summary| summary.coverage[index].best().is_usable())
            .count();
        words::heading(column, scope)
            .into_iter()
            .chain([Span::Detail(counted(total, noun).into())])
            .collect()
    });
    let head = [smallvec![text(if noun == "op" {
        "Op"
    } else {
        "Function"
    })]]
    .into_iter()
    .chain(devices)
    .collect();
    let row = |summary: &Summary<'a>| {
        let name = links.to_op(summary.id, text(summary.id.as_str())).into();
        [name]
            .into_iter()
            .chain(
                summary
                    .coverage
                    .iter()
                    .map(|coverage| cell(coverage, summary)),
            )
            .collect()
    };
    let caption = format!(
        "{} in {}",
        counted(summaries.len(), noun),
        words::provenance(
            scope,
            scope.opset.map(|opset| crate::artifact::Opsets {
                from: opset,
                to: opset
            })
        )
    );
    let kind = GridKind::Overview(filter_data(summaries, columns, scope));
    let mut blocks = vec![Block::Grid(Grid {
        kind,
        caption: smallvec![text(caption)],
        head,
        row_headers: 1,
        rows: summaries.iter().map(row).collect(),
    })];

    let counts = "Counts are of the dtypes that the main param allows, and that have a usable kernel with at least one choice of the other params.";
    blocks.push(Block::Aside(smallvec![text(counts)]));
    let coverages = summaries.iter().flat_map(|summary| &summary.coverage);
    blocks.extend(words::legend(
        coverages
            .flat_map(|coverage| &coverage.dtypes)
            .map(|(status, _)| *status),
    ));
    blocks.into()
}

/// "CPU: ✓ All 12 dtypes; GPU: 11 of 12 dtypes (1 host)".
pub fn summary_line(summary: &Summary, scope: &Scope) -> String {
    let columns = &scope.columns();
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for (coverage, column) in summary.coverage.iter().zip(columns) {
        let Amount {
            mut main,
            is_count,
            detail,
        } = amount(coverage, summary);
        main.extend(is_count.then_some(" dtypes"));
        main.extend(detail.map(|detail| format!(" ({detail})")));
        match groups.iter_mut().find(|(said, _)| *said == main) {
            Some((_, names)) => names.push(words::column_name(column, scope)),
            None => groups.push((main, vec![words::column_name(column, scope)])),
        }
    }
    groups
        .iter()
        .map(|(said, names)| format!("{}: {said}", names.join(", ")))
        .collect::<Vec<_>>()
        .join("; ")
}

/// How much one device supports, in words.
struct Amount {
    main: String,
    is_count: bool,
    detail: Option<String>,
}

fn amount(coverage: &Coverage, summary: &Summary) -> Amount {
    let (usable, all, best) = (
        coverage.usable().len(),
        coverage.all().len(),
        coverage.best(),
    );
    let whole = usable == all && coverage.partly.is_empty();
    let uniform = coverage.dtypes.len() == 1;
    if summary.is_function && best == Status::No {
        Amount {
            main: words::HELD_BACK.into(),
            is_count: false,
            detail: None,
        }
    } else if usable == 0 || (whole && uniform && (all == 1 || best != Status::Yes)) {
        Amount {
            main: words::label(best).into(),
            is_count: false,
            detail: None,
        }
    } else {
        let unusual = coverage
            .dtypes
            .iter()
            .filter(|(status, _)| *status != Status::Yes && *status <= Status::Unknown);
        let mut details: Vec<String> = unusual
            .map(|(status, dtypes)| format!("{} {}", dtypes.len(), status.name()))
            .collect();
        details.extend((usable == all && !whole).then(|| "not in every mix".into()));
        let main = if whole && uniform {
            format!("✓ All {all}")
        } else {
            format!("{usable} of {all}")
        };
        Amount {
            main,
            is_count: true,
            detail: (!details.is_empty()).then(|| details.join(", ")),
        }
    }
}

fn cell<'a>(coverage: &Coverage, summary: &Summary) -> GridCell<'a> {
    let Amount { main, detail, .. } = amount(coverage, summary);
    let (usable, all) = (coverage.usable().len(), coverage.all().len());
    let line: Line = [text(main)]
        .into_iter()
        .chain(detail.map(|detail| Span::Detail(detail.into())))
        .collect();
    GridCell {
        line,
        tone: Some(coverage.best()),
        share: (usable > 0 && usable < all).then(|| (usable * 10 / all).max(1)),
    }
}

/// `[dtypes, devices, states, coverages, rows]`, as `overview.js` reads it. Most ops share their coverages with others.
fn filter_data(summaries: &[Summary], columns: &[Column], scope: &Scope) -> Value {
    let mut positions: FxHashMap<&Coverage, usize> = FxHashMap::default();
    let mut coverages = Vec::new();
    let indices = |set: DtypeSet| set.indices().collect::<Vec<_>>();
    let mut rows = Vec::new();
    for summary in summaries {
        let own = summary.coverage.iter().map(|coverage| {
            *positions.entry(coverage).or_insert_with(|| {
                let by_state: Vec<_> = coverage
                    .dtypes
                    .iter()
                    .map(|&(status, set)| (status as usize, indices(set)))
                    .collect();
                coverages.push(json!([by_state, indices(coverage.partly)]));
                coverages.len() - 1
            })
        });
        rows.push(json!([
            summary.param.unwrap_or_default(),
            own.collect::<Vec<_>>()
        ]));
    }
    let devices: Vec<String> = columns
        .iter()
        .map(|column| words::column_name(column, scope))
        .collect();
    let states =
        Status::ALL.map(|status| (status.name(), words::label(status), status.is_usable()));
    json!([
        scope.framework.dtypes.all(),
        devices,
        states,
        coverages,
        rows
    ])
}
