//! What one row says of one device, and the statements that this makes.

use super::opsets::DomainRange;
use crate::artifact::{Map, Name, Status};
use crate::sources::import::ledger::DeviceNumber;
use crate::sources::import::statement::Statement;
use crate::text::one_note;

/// What a row says of one device.
pub struct Entry<'a> {
    pub device: DeviceNumber,
    pub status: Status,
    pub types: Map<Vec<Name>>,
    pub opsets: Vec<DomainRange<'a>>,
    /// Whether the dtypes, or the opsets, are all that is supported.
    pub lists_dtypes: bool,
    pub lists_opsets: bool,
    pub notes: Vec<String>,
}

impl<'a> Entry<'a> {
    /// A plain yes.
    pub fn new(device: DeviceNumber, types: Map<Vec<Name>>, opsets: Vec<DomainRange<'a>>) -> Self {
        Self {
            device,
            status: Status::Yes,
            types,
            opsets,
            lists_dtypes: false,
            lists_opsets: false,
            notes: Vec::new(),
        }
    }

    /// What it says of the op in one domain.
    pub fn statements(&self, domain: Option<&str>, row_notes: &[String]) -> Vec<Statement> {
        let in_domain = self.opsets.iter().filter(|range| range.domain == domain);
        let mut ranges: Vec<_> = in_domain.map(|range| Some(range.opsets)).collect();
        if self.opsets.is_empty() {
            ranges.push(None);
        }
        let note = one_note(self.notes.iter().chain(row_notes)).map(Name::from);
        let mut statements = Vec::new();
        for opsets in ranges {
            statements.push(Statement {
                types: self.types.clone(),
                opsets,
                status: self.status,
                note: note.clone(),
                is_implied: false,
            });
            statements.extend(self.lists_dtypes.then(|| Statement::on_the_rest(opsets)));
        }
        statements.extend(self.lists_opsets.then(|| Statement::on_the_rest(None)));
        statements
    }
}
