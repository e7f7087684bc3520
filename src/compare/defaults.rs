//! The calls that mean something else now, because they rely on a default that changed.

use super::pair::{Given, Pair};
use crate::artifact::{Name, Op};

/// The calls that leave out one of the params or attributes whose default changed, and the call
/// that leaves out all of them.
pub fn calls_on_changed_defaults<'a>(pair: &Pair<'a>) -> Vec<Given<'a>> {
    let (Some(old), Some(new)) = (pair.old.op(), pair.new.op()) else {
        return Vec::new();
    };
    let names = changed_defaults(old, new);
    let mut calls: Vec<Given> = names
        .chunks(1)
        .map(|one| leaving_out(one, old, new))
        .collect();
    if names.len() > 1 {
        calls.push(leaving_out(&names, old, new));
    }
    calls
}

/// The params and attributes that have a default on both sides, but not the same one.
pub fn changed_defaults<'a>(old: &'a Op, new: &Op) -> Vec<&'a Name> {
    // Nearly every op is declared alike in both, and this is asked for each device and release.
    if old.params == new.params && old.attrs == new.attrs {
        return Vec::new();
    }
    let params = old.params.iter().map(|param| &param.name);
    let mut names: Vec<&Name> = params.chain(old.attrs.keys()).collect();
    names.retain(|name| {
        default_of(old, name)
            .zip(default_of(new, name))
            .is_some_and(|(then, now)| then != now)
    });
    names
}

fn default_of(op: &Op, name: &str) -> Option<Name> {
    match op.param(name) {
        Some(param) => param.default.clone(),
        None => op.attrs.get(name)?.as_ref().map(|value| value.text()),
    }
}

fn leaving_out<'a>(names: &[&Name], old: &'a Op, new: &'a Op) -> Given<'a> {
    let mut given = Given::default();
    for (op, call) in [(old, &mut given.old), (new, &mut given.new)] {
        for &name in names {
            match op.param(name) {
                Some(param) => call.bind_default(param),
                None => call
                    .attrs
                    .0
                    .extend(default_of(op, name).map(|value| (name.clone(), value))),
            }
        }
    }
    given
}
