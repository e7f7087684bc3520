//! The line that leads from an internal op to the public ones that use it.

use smallvec::smallvec;

use super::document::{Line, Links, code, joined, text};
use crate::catalog::Scope;
use crate::text::distinct;

/// An op such as a view has hundreds, and the most direct come first.
const MAX_NAMED: usize = 8;

/// "Used by `torch.add`, `torch.mean` and 80 more."
pub fn used_by<'a>(id: &str, scope: &Scope<'a>, links: &Links) -> Option<Line<'a>> {
    let users = distinct(scope.ops(id).flat_map(|op| &op.used_by));
    if users.is_empty() {
        return None;
    }
    let named = users.iter().take(MAX_NAMED);
    let named = named.map(|user| links.to_op(user, code(user.as_str())));
    let mut line: Line = smallvec![text("Used by ")];
    line.extend(joined(named, ", "));
    if users.len() > MAX_NAMED {
        line.push(text(format!(" and {} more", users.len() - MAX_NAMED)));
    }
    line.push(text("."));
    Some(line)
}
