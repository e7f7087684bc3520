//! Which functions use each of the dispatcher's ops.

use std::collections::BTreeMap;

use super::overloads::Dispatcher;
use super::probe::SeenFunction;
use crate::artifact::{Artifact, Name, Op};
use crate::text::distinct;

/// Tells each of the artifact's ops which of the `functions` were seen to reach it.
pub fn link(
    artifact: &mut Artifact,
    dispatcher: &Dispatcher,
    functions: &[Op],
    seen: &[SeenFunction],
) {
    let mut users: BTreeMap<&Name, Vec<User>> = BTreeMap::new();
    for (function, seen) in functions.iter().zip(seen) {
        for (id, &depth) in &seen.trace.depths {
            let user = User {
                is_named_otherwise: !is_named_like(id, function),
                depth,
                name: &function.name,
            };
            // A missing kernel is reported under the name of the delegate.
            for id in [id].into_iter().chain(dispatcher.delegate(id)) {
                users.entry(id).or_default().push(user);
            }
        }
    }
    for index in 0..artifact.ops.len() {
        let id = artifact.id_of(&artifact.ops[index]);
        let mut users = users.remove(&id).unwrap_or_default();
        users.sort();
        artifact.ops[index].used_by = distinct(users.iter().map(|user| user.name.clone()));
    }
}

/// A function that reaches an op. The most direct sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct User<'a> {
    is_named_otherwise: bool,
    depth: usize,
    name: &'a Name,
}

/// `aten::add.Tensor` is named like `torch.add`, and `aten::linalg_eig` like `torch.linalg.eig`.
fn is_named_like(id: &str, function: &Op) -> bool {
    let name = id.split([':', '.']).nth(2).unwrap_or_default();
    let mut aliases = function.aliases.iter();
    aliases.any(|alias| alias.replace('.', "_") == name)
}
