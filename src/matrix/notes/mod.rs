//! Notes: what authors know and no registry holds.

mod file;

use semver::VersionReq;

pub use self::file::attach;
use crate::artifact::{Device, Map, Name, Status};
use crate::catalog::Release;

/// A note whose names have been resolved against the artifacts.
#[derive(Debug)]
pub struct Note {
    device: Option<Name>,
    pub types: Map<Vec<Name>>,
    releases: Vec<crate::artifact::Source>,
    opsets: Option<VersionReq>,
    pub status: Option<Status>,
    expect: Option<Status>,
    pub text: String,
}

impl Note {
    /// `opset` is the one that is shown, if the op has opsets.
    pub fn applies_to(&self, release: &Release, device: &Device, opset: Option<u32>) -> bool {
        self.device.as_ref().is_none_or(|id| *id == device.id)
            && self.is_about(release)
            && opset.is_none_or(|opset| self.holds_at(opset))
    }

    fn holds_at(&self, opset: u32) -> bool {
        self.opsets
            .as_ref()
            .is_none_or(|opsets| opsets.matches(&semver::Version::new(opset.into(), 0, 0)))
    }

    fn is_about(&self, release: &Release) -> bool {
        self.releases.contains(release.source())
    }

    /// Whether it goes on a cell. A note about kernels skips the cells that have none.
    pub fn covers(&self, status: Status) -> bool {
        let about_kernels = self.status.is_some() || self.expect.is_some_and(has_answer);
        has_answer(status) || !about_kernels
    }
}

fn has_answer(status: Status) -> bool {
    !matches!(status, Status::No | Status::Unknown)
}
