//! Many combinations of dtypes at once. An op may have 10^10, so they are never listed.

use smallvec::SmallVec;

use crate::catalog::DtypeSet;

/// A set of dtypes for each param, and so all their combinations.
pub type Region = SmallVec<[DtypeSet; 2]>;

/// A region in which every combination has the same outcome.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    pub region: Region,
    /// An index into a list of outcomes.
    pub outcome: usize,
}

/// Whether the pieces differ in a param.
pub fn varies(pieces: &[Piece], param: usize) -> bool {
    pieces
        .windows(2)
        .any(|pair| pair[0].region[param] != pair[1].region[param])
}
