//! Says which dtypes of an op a device supports: in a cell, as a symbol, or in a sentence.

use smallvec::smallvec;

use super::document::{Line, Span, detail, text};
use super::dtype_lists::Wording;
use super::text::plain;
use super::words;
use crate::artifact::Status;
use crate::catalog::{DtypeSet, Dtypes};
use crate::matrix::Coverage;
use crate::text::distinct;

/// The symbol for some dtypes but not all. It must look like no status's.
pub const SOME: &str = "±";
/// What the symbols of a compact overview mean, besides those of the statuses.
pub const KEY_TO_SYMBOLS: &str = "✓ every dtype that the data covers · ± only some, or some with a caveat · ✕ none · ? no data. An op’s page has the dtypes.";

/// More terms than this would make a cell too tall to scan.
const MOST_TERMS: usize = 6;
/// Of dtypes that do not run, or may not, a cell names only a few.
const MOST_UNUSABLE_TERMS: usize = 2;

/// One cell of an overview, to be put into words.
pub struct Amount<'c> {
    pub coverage: &'c Coverage<'c>,
    pub is_function: bool,
    pub dtypes: &'c Dtypes,
}

impl Amount<'_> {
    /// That of the best status.
    fn label(&self) -> &'static str {
        match self.coverage.best {
            Status::No if self.is_function => words::HELD_BACK,
            status => words::label(status),
        }
    }

    /// For an overview of many devices.
    pub fn symbol(&self) -> &'static str {
        if self.coverage.is_partial() {
            SOME
        } else {
            words::symbol(self.label())
        }
    }

    /// "✓ floats, int64", and below it "host: int32". `markers` go after the first line.
    pub fn in_a_cell<'a>(&self, markers: Vec<Span<'a>>) -> Line<'a> {
        let Coverage { best, shown, .. } = *self.coverage;
        let mut line: Line = smallvec![text(self.label())];
        let mut details = Vec::new();
        if best == Status::Yes && !shown.is_empty() {
            line = smallvec![text("✓ ")];
            line.extend(self.list(best, self.wording()));
        } else if best.is_usable() && !shown.is_empty() {
            details.push(Span::Detail(self.list(best, self.wording()).into_vec()));
        }
        for status in Status::ALL.into_iter().filter(|&status| status != best) {
            details.extend(self.on_other(status));
        }
        details.extend(self.on_other_params());
        line.extend(markers);
        line.extend(details);
        line
    }

    /// "as `T1`", where the dtypes that are listed are not all those of the op's data.
    fn on_other_params<'a>(&self) -> Option<Span<'a>> {
        let Coverage { shares, shown, .. } = self.coverage;
        let listed = shares
            .iter()
            .filter(|it| it.status.is_usable() && it.dtypes.overlaps(*shown));
        let params = distinct(listed.filter_map(|share| share.param));
        (!params.is_empty()).then(|| detail(format!("as {}", params.join(" or "))))
    }

    /// What a cell leaves out is a no, so that needs a word only where the cell is no plain answer.
    fn on_other<'a>(&self, status: Status) -> Option<Span<'a>> {
        let set = self.coverage.with(status);
        let is_told = status <= Status::Unknown || self.coverage.best == Status::Unknown;
        if set.is_empty() || !is_told {
            return None;
        }
        let name = words::word(status).to_lowercase();
        let terms = self.wording().term_count(set, self.dtypes);
        if !status.is_usable() && terms > MOST_UNUSABLE_TERMS {
            return Some(detail(format!("{name}: {} others", set.len())));
        }
        let mut spans = vec![text(format!("{name}: "))];
        spans.extend(self.list(status, self.wording()));
        Some(Span::Detail(spans))
    }

    /// "float16, float32 (host: int32)". A sentence has no legend, so it has no families.
    pub fn in_a_sentence(&self) -> String {
        let wording = Wording {
            longest_plain: usize::MAX,
            most_terms: usize::MAX,
            ..self.wording()
        };
        let mut sentence = self.label().to_owned();
        let mut others = Vec::new();
        for status in Status::ALL.into_iter().filter(|status| status.is_usable()) {
            let (name, list) = (status.name(), plain(&self.list(status, wording)));
            match status {
                _ if self.coverage.with(status).is_empty() => {}
                Status::Yes => sentence = list,
                _ if status == self.coverage.best => sentence.extend([" for ", &list]),
                _ => others.push(format!("{name}: {list}")),
            }
        }
        if !others.is_empty() {
            sentence.extend([" (", &others.join("; "), ")"]);
        }
        sentence
    }

    fn wording(&self) -> Wording {
        let all: DtypeSet = self.coverage.shown;
        Wording {
            any: self.coverage.is_any.then_some(all),
            longest_plain: 0,
            most_terms: MOST_TERMS,
        }
    }

    fn list<'a>(&self, status: Status, wording: Wording) -> Line<'a> {
        wording.of(self.coverage.with(status), self.dtypes)
    }
}
