//! All that tables are made from.

use super::notes::note::Notes;
use crate::catalog::Catalog;

/// The artifacts, and the notes on them.
#[derive(Debug)]
pub struct SupportData {
    pub catalog: Catalog,
    pub notes: Notes,
}

impl From<Catalog> for SupportData {
    fn from(catalog: Catalog) -> Self {
        let notes = Notes::default();
        Self { catalog, notes }
    }
}
