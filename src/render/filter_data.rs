//! What `overview.js` filters by. It is small, since the largest overview has thousands of rows.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value, json};

use super::amount::{Amount, SOME};
use super::footnotes::Footnotes;
use super::{captions, markup, words};
use crate::artifact::{Name, Status, dtype};
use crate::catalog::{Column, Scope};
use crate::matrix::{AtOpsets, Coverage, Summary, SummaryCell};

/// The coverages so far, each once: most ops share theirs with others.
#[derive(Default)]
struct Coverages<'s, 'a>(IndexSet<&'s Coverage<'a>, FxBuildHasher>);

impl<'s, 'a> Coverages<'s, 'a> {
    fn indices(&mut self, cells: &'s [SummaryCell<'a>]) -> Vec<usize> {
        let coverages = cells.iter().map(|cell| &cell.coverage);
        coverages.map(|it| self.0.insert_full(it).0).collect()
    }
}

/// `bases` has the words under each column's heading that hold whatever the filter, if it has any.
pub fn filter_data<'s, 'a>(
    summaries: &'s [Summary<'a>],
    bases: &[&str],
    footnotes: &Footnotes<'s, 'a>,
    scope: &Scope,
) -> Value {
    let mut coverages = Coverages::default();
    let rows = summaries
        .iter()
        .map(|it| row(it, &mut coverages, footnotes, scope));
    let rows: Vec<Value> = rows.collect();
    let has_opsets = summaries.iter().any(|it| !it.by_opsets.is_empty());
    let coverages = coverages.0.into_iter();
    let columns = scope.columns().into_iter().enumerate();
    json!({
        "dtypes": scope.framework.dtypes.all().iter().map(spellings).collect::<Value>(),
        "prefixes": dtype::PREFIXES,
        "devices": columns.map(|(at, it)| device(&it, bases.get(at), scope)).collect::<Value>(),
        "states": Status::ALL.map(state),
        "some": SOME,
        "heldBack": words::HELD_BACK,
        "coverages": coverages.map(|it| coverage(it, has_opsets, scope)).collect::<Value>(),
        "rows": rows,
    })
}

/// The dtype's name, and then the others that a link may have for it.
fn spellings(name: &Name) -> Value {
    let others = dtype::other_spellings(name).map(Value::from);
    [name.as_str().into()].into_iter().chain(others).collect()
}

fn device(column: &Column, basis: Option<&&str>, scope: &Scope) -> Value {
    let name = captions::column_name(column, scope);
    json!({
        "names": [name.as_str(), &column.device.id, column.device.label()],
        "basis": basis,
        "isImported": column.device.imported,
    })
}

fn state(status: Status) -> Value {
    let label = words::label(status);
    json!({
        "name": status.name(),
        "label": label,
        "symbol": words::symbol(label),
        "isUsable": status.is_usable(),
    })
}

/// `[best, shares, partly, otherwise]`, and the cell itself if choosing an opset may bring it up.
fn coverage(coverage: &Coverage, has_opsets: bool, scope: &Scope) -> Value {
    let mut shares = Vec::new();
    for share in &coverage.shares {
        let asked_for = scope.dtypes.map_or(share.dtypes, |it| it & share.dtypes);
        let mut parts = vec![json!(share.status as usize), json!(asked_for.to_hex())];
        parts.extend(share.param.map(Value::from));
        shares.push(parts);
    }
    let mut parts = vec![
        json!(coverage.best as usize),
        json!(shares),
        json!(coverage.partly.to_hex()),
        json!(coverage.otherwise.map(|status| status as usize)),
    ];
    if has_opsets {
        let amount = Amount {
            coverage,
            is_function: false,
            dtypes: &scope.framework.dtypes,
        };
        let html = markup::of_spans(&amount.in_a_cell(Vec::new()));
        parts.push(json!({ "html": html, "symbol": amount.symbol() }));
    }
    parts.into()
}

/// `[coverages, aliases]`, and what else only some rows have.
fn row<'s, 'a>(
    summary: &'s Summary<'a>,
    coverages: &mut Coverages<'s, 'a>,
    footnotes: &Footnotes<'s, 'a>,
    scope: &Scope,
) -> Value {
    let id = summary.subject.id;
    let mut parts = vec![json!(coverages.indices(&summary.cells)), aliases(id, scope)];
    let mut more = Map::new();
    if summary.subject.is_function {
        more.insert("isFunction".into(), true.into());
    }
    if summary.by_opsets.is_empty() {
        more.extend(marks(&summary.cells, footnotes).map(|it| ("marks".into(), it)));
    } else {
        let ranges = summary.by_opsets.iter().map(|AtOpsets { opsets, cells }| {
            let mut range = vec![json!(opsets.from), json!(opsets.to)];
            range.push(json!(coverages.indices(cells)));
            range.extend(marks(cells, footnotes));
            Value::from(range)
        });
        more.insert("ranges".into(), ranges.collect());
        // Each namespace counts its own opsets, and the filter is for the default one.
        if id.contains("::") {
            more.insert("hasOwnOpsets".into(), true.into());
        }
    }
    parts.extend((!more.is_empty()).then(|| more.into()));
    parts.into()
}

/// For each column, the dtypes that each footnote is about. `None` if there is no footnote.
fn marks<'s, 'a>(cells: &'s [SummaryCell<'a>], footnotes: &Footnotes<'s, 'a>) -> Option<Value> {
    let of_cell = |cell: &'s SummaryCell<'a>| -> Value {
        let remarks = cell.remarks.iter();
        let marks = remarks.map(|(it, dtypes)| json!([footnotes.number(it), dtypes.to_hex()]));
        marks.collect()
    };
    let has_any = cells.iter().any(|cell| !cell.remarks.is_empty());
    has_any.then(|| cells.iter().map(of_cell).collect())
}

/// Where an alias ends in the op's name after a dot, the script puts that back.
fn aliases(id: &str, scope: &Scope) -> Value {
    let aliases = scope.aliases(id).into_iter();
    let short = aliases.map(|alias| {
        let start = alias.strip_suffix(id).filter(|start| start.ends_with('.'));
        start.unwrap_or(alias)
    });
    short.collect()
}
