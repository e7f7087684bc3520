//! A note whose names have been resolved, and the cells that it is about.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use semver::VersionReq;

use crate::artifact::{Map, Name, Opsets, Source, Status};
use crate::catalog::{Column, Scope};
use crate::lookup::Combination;

/// A book's notes, by the id of their op or function.
#[derive(Debug, Default)]
pub struct Notes(pub(super) IndexMap<Name, Vec<Note>, FxBuildHasher>);

/// A footnote, and perhaps a status, for some cells of one op or function.
#[derive(Debug)]
pub struct Note {
    pub releases: Vec<Source>,
    pub device: Option<Name>,
    pub types: Map<Vec<Name>>,
    pub opsets: Option<VersionReq>,
    pub status: Option<Status>,
    pub expect: Option<Status>,
    /// Markdown.
    pub text: String,
    /// The bytes of the notes file to blame if it does not fit the artifacts.
    pub span: Range<usize>,
}

impl Notes {
    /// The notes on an id, in any framework.
    pub fn on(&self, id: &str) -> &[Note] {
        self.0.get(id).map_or(&[], Vec::as_slice)
    }

    /// The rising ranges of opsets in which neither an op's entries nor its notes change.
    pub fn stretches(&self, scope: &Scope, id: &str) -> Vec<Opsets> {
        let of_entries = scope.stretches(id);
        let mut bounds = of_entries.clone();
        for from in self.on(id).iter().flat_map(Note::turning_opsets) {
            let around = of_entries.iter().filter(|range| range.contains(from));
            bounds.extend(around.map(|range| Opsets { from, ..*range }));
        }
        Opsets::stretches(&bounds)
    }
}

impl Note {
    /// Whether it is about this column. `opset` is the one that is shown, if the op has opsets.
    pub fn applies_to(&self, column: &Column, opset: Option<u32>) -> bool {
        self.device
            .as_ref()
            .is_none_or(|id| *id == column.device.id)
            && self.releases.contains(column.release.source())
            && opset.is_none_or(|opset| self.holds_at(opset))
    }

    /// Whether it is about this opset.
    pub fn holds_at(&self, opset: u32) -> bool {
        let opset = semver::Version::new(opset.into(), 0, 0);
        self.opsets
            .as_ref()
            .is_none_or(|opsets| opsets.matches(&opset))
    }

    /// The opsets at which it starts or ceases to hold.
    fn turning_opsets(&self) -> impl Iterator<Item = u32> {
        let comparators = self.opsets.iter().flat_map(|it| &it.comparators);
        let named = comparators.filter_map(|it| u32::try_from(it.major).ok());
        let candidates = named.flat_map(|opset| [opset, opset.saturating_add(1)]);
        candidates.filter(|&it| self.holds_at(it) != self.holds_at(it.saturating_sub(1)))
    }

    /// Whether it is about these dtypes. One item brings a list down, but all are needed to lift it.
    pub fn is_about(&self, given: &Combination) -> bool {
        let lifts = self
            .status
            .is_some_and(|status| !status.is_worse_than(Status::Yes));
        self.types
            .iter()
            .all(|(param, named)| match given.dtypes_of(param) {
                Some([]) => false,
                Some(dtypes) if lifts => dtypes.iter().all(|dtype| named.contains(dtype)),
                Some(dtypes) => dtypes.iter().any(|dtype| named.contains(dtype)),
                None => true,
            })
    }

    /// Whether it is about a cell with this status. A note about kernels skips those without one.
    pub fn covers(&self, status: Status) -> bool {
        let is_about_kernels = self.status.is_some() || self.expect.is_some_and(has_answer);
        has_answer(status) || !is_about_kernels
    }

    /// Whether it records a gap that a cell with this status, of some older version, does not have.
    pub fn is_belied_by(&self, status: Status) -> bool {
        self.expect.is_some_and(|expected| !has_answer(expected)) && has_answer(status)
    }
}

fn has_answer(status: Status) -> bool {
    !matches!(status, Status::No | Status::Unknown)
}
