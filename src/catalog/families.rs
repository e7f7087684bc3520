//! Which families of dtypes a framework has, on their own and within containers such as `seq`.

use indexmap::IndexMap;

use super::dtype_set::DtypeSet;
use crate::artifact::Name;
use crate::artifact::family::{FAMILY_RULES, container_of, element_of};

/// The dtypes that have one container.
#[derive(Debug)]
pub struct Shelf {
    /// Such as `optional(seq(`. Empty for the plain dtypes.
    pub container: Name,
    pub dtypes: DtypeSet,
    pub families: Vec<Family>,
}

/// A family's members on one shelf.
#[derive(Debug)]
pub struct Family {
    pub name: &'static str,
    pub members: DtypeSet,
}

/// A container has a family only if it has every one of the plain members.
pub fn shelves(names: &[Name]) -> Vec<Shelf> {
    let mut by_container: IndexMap<&str, IndexMap<&str, usize>> = IndexMap::new();
    by_container.entry("").or_default();
    for (index, name) in names.iter().enumerate() {
        let elements = by_container.entry(container_of(name)).or_default();
        elements.insert(element_of(name), index);
    }
    let mut shelves = Vec::new();
    for (&container, elements) in &by_container {
        let mut families = Vec::new();
        for rule in &FAMILY_RULES {
            let plain = by_container[0].keys().filter(|name| (rule.has)(name));
            let members = plain.map(|name| elements.get(name).copied().map(DtypeSet::single));
            let members: Option<DtypeSet> = members.collect();
            if let Some(members) = members.filter(|members| members.len() >= rule.fewest) {
                let name = rule.name;
                families.push(Family { name, members });
            }
        }
        shelves.push(Shelf {
            container: container.into(),
            dtypes: elements.values().copied().map(DtypeSet::single).collect(),
            families,
        });
    }
    shelves
}
