//! Sorts the ops of a long reference by their categories.

use indexmap::IndexMap;

use crate::artifact::Name;
use crate::catalog::{NameKey, Scope};

/// The title of the ops that have no category.
const OTHERS: &str = "Other";

/// The ops of one category.
pub struct Group<'a> {
    pub title: &'a str,
    /// In the order in which they were given.
    pub ids: Vec<&'a Name>,
}

/// The groups by their titles, with the ops that have no category last. None if there is only one.
pub fn groups<'a>(scope: &Scope<'a>, ids: &[&'a Name]) -> Vec<Group<'a>> {
    let mut by_title: IndexMap<NameKey, Group> = IndexMap::new();
    for &id in ids {
        let title = scope.category(id).map_or(OTHERS, Name::as_str);
        let group = by_title.entry(NameKey::new(title)).or_insert(Group {
            title,
            ids: Vec::new(),
        });
        group.ids.push(id);
    }
    if by_title.len() < 2 {
        return Vec::new();
    }
    let mut groups: Vec<Group> = by_title.into_values().collect();
    groups
        .sort_by_cached_key(|group| (group.title.starts_with(OTHERS), group.title.to_lowercase()));
    groups
}
