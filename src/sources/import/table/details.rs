//! Reads what a row says of its op, apart from what is supported: description, link and so on.

use indexmap::IndexSet;

use super::layout::Layout;
use super::raw::{RawRow, RawTable};
use super::roles::Role;
use crate::artifact::{Name, Op, require_web_address};
use crate::diagnostic::{Diagnostic, Result};

/// What one row has besides statuses.
#[derive(Default)]
pub struct RowDetails {
    description: Option<String>,
    url: Option<String>,
    category: Option<Name>,
    aliases: Vec<Name>,
    /// For the footnote of each of its cells.
    pub notes: Vec<String>,
    /// Whether a link is only among the notes, because it is not a web address.
    pub has_local_link: bool,
}

/// A detail on which two rows of an op disagree.
pub struct Contradiction {
    pub role: Role,
    pub problem: Diagnostic,
}

impl RowDetails {
    /// Whatever has no key of its own in an op goes to the notes, so that no text is lost.
    pub fn read(table: &RawTable, layout: &Layout, row: &RawRow) -> Self {
        let cells = |role| layout.columns(role).filter_map(|column| row.cell(column));
        let mut details = Self {
            description: cells(Role::Description).next().map(|cell| cell.prose()),
            category: table.section.clone(),
            ..Self::default()
        };
        for cell in cells(Role::Op) {
            cell.urls().iter().for_each(|url| details.add_link(url));
            details.notes.extend_from_slice(cell.footnotes());
        }
        for cell in cells(Role::Url) {
            match cell.urls() {
                [] => details.add_link(&cell.prose()),
                [only] if cell.footnotes().is_empty() => details.add_link(only),
                _ => details.notes.push(cell.prose()),
            }
        }
        for cell in cells(Role::Category) {
            details.category = Some(cell.text.clone()).filter(|text| !text.is_empty());
        }
        for cell in cells(Role::Aliases) {
            let aliases = cell.text.split([',', ';']).map(str::trim);
            let aliases = aliases.filter(|alias| !alias.is_empty());
            details.aliases.extend(aliases.map(Name::from));
        }
        for cell in cells(Role::Note) {
            let heading = table.heading(cell.column);
            let says_enough = heading.is_empty() || Role::of_heading(heading) == Some(Role::Note);
            details.notes.push(match cell.prose() {
                note if says_enough => note,
                note => format!("{heading}: {note}"),
            });
        }
        let roles = [Role::Namespace, Role::Device, Role::Dtype, Role::Opsets];
        for cell in roles
            .into_iter()
            .chain([Role::Category, Role::Aliases])
            .flat_map(cells)
        {
            details
                .notes
                .extend(cell.markup.is_some().then(|| cell.prose()));
        }
        details
    }

    fn add_link(&mut self, url: &str) {
        let is_web_address = require_web_address(url).is_ok() && !url.contains(' ');
        self.has_local_link |= !is_web_address;
        if is_web_address && self.url.as_ref().is_none_or(|own| own == url) {
            self.url = Some(url.to_owned());
        } else {
            self.notes.push(url.to_owned());
        }
    }

    /// Gives the details to `op`, unless an earlier row gave it others.
    pub fn apply_to(&self, op: &mut Op) -> Result<(), Contradiction> {
        if !self.aliases.is_empty() && op.aliases != self.aliases {
            let all: IndexSet<Name> = op.aliases.drain(..).chain(self.aliases.clone()).collect();
            op.aliases.extend(all);
        }
        agree(&mut op.description, &self.description, Role::Description)?;
        agree(&mut op.url, &self.url, Role::Url)?;
        agree(&mut op.category, &self.category, Role::Category)
    }
}

fn agree<T>(known: &mut Option<T>, new: &Option<T>, role: Role) -> Result<(), Contradiction>
where
    T: Clone + PartialEq + std::fmt::Display,
{
    match (&known, new) {
        (Some(known), Some(new)) if known != new => {
            let message = format!("this row has `{new}`, and an earlier one of the op `{known}`");
            let problem = Diagnostic::error(message).help("make them the same, or empty one");
            return Err(Contradiction { role, problem });
        }
        (None, _) => known.clone_from(new),
        _ => {}
    }
    Ok(())
}
