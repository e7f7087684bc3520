//! A note whose names have been resolved, and the cells that it is about.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use semver::VersionReq;

use crate::artifact::{Map, Name, Source, Status};
use crate::catalog::Column;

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

    /// Whether it goes on a cell with this status. A note about kernels skips those without one.
    pub fn covers(&self, status: Status) -> bool {
        let is_about_kernels = self.status.is_some() || self.expect.is_some_and(has_answer);
        has_answer(status) || !is_about_kernels
    }
}

fn has_answer(status: Status) -> bool {
    !matches!(status, Status::No | Status::Unknown)
}
