//! The constants and type aliases of a preprocessed file, and which of them a name refers to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::nesting::{GLOBAL, LevelId, Nesting};
use super::tokens::{bracketed, is_word, last_name};

/// The most tokens in a value. Bounds the work on a statement that never ends.
const MAX_VALUE: usize = 400;

/// How much of the headers' code a preprocessed file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Headers {
    /// Little of that in libraries, so declarations may be missing.
    Digested,
    Whole,
}

/// A name and what it stands for.
pub struct Declaration<'a> {
    name: &'a str,
    /// The class or namespace in `Owner::name = ...`.
    qualifier: Option<&'a str>,
    pub level: LevelId,
    pub value: &'a [&'a str],
}

/// The declarations of one file.
pub struct Declarations<'a> {
    nesting: &'a Nesting<'a>,
    headers: Headers,
    by_name: FxHashMap<&'a str, Vec<Declaration<'a>>>,
    /// The names that are assigned to, and so are no constants.
    variables: FxHashSet<&'a str>,
}

impl<'a> Declarations<'a> {
    /// Collects every declaration in `tokens`.
    pub fn of(tokens: &'a [&'a str], nesting: &'a Nesting<'a>, headers: Headers) -> Self {
        let mut declarations = Self {
            nesting,
            headers,
            by_name: FxHashMap::default(),
            variables: FxHashSet::default(),
        };
        let mut parentheses = 0_usize;
        for at in 0..tokens.len() {
            let (before, after) = tokens.split_at(at);
            let after = &after[..after.len().min(MAX_VALUE)];
            if let Some(name) = assigned_name(before, after) {
                declarations.variables.insert(name);
            } else if parentheses == 0
                && let Some(found) = declaration(before, after, nesting.level_of[at])
            {
                declarations
                    .by_name
                    .entry(found.name)
                    .or_default()
                    .push(found);
            }
            match tokens[at] {
                "(" => parentheses += 1,
                ")" => parentheses = parentheses.saturating_sub(1),
                "{" | "}" => parentheses = 0,
                _ => {}
            }
        }
        declarations
    }

    /// What `path`, such as `ns::kName`, may refer to when it is used at `level`.
    pub fn lookup(&self, path: &[&'a str], level: LevelId) -> Vec<&Declaration<'a>> {
        let name = last_name(path).filter(|name| !self.variables.contains(name));
        let Some(all) = name.and_then(|name| self.by_name.get(name)) else {
            return Vec::new();
        };
        let found = match path {
            [.., owner, "::", _] => self.members(all, owner),
            ["::", _] => self.visible(all, GLOBAL),
            _ if self.is_parameter(path[0], level) => return Vec::new(),
            _ => self.visible(all, level),
        };
        if !found.is_empty() || self.headers == Headers::Digested {
            return found;
        }
        // `using namespace` is not followed, so the name may come from any namespace.
        all.iter()
            .filter(|each| self.nesting.levels[each.level].is_namespace)
            .filter(|each| each.qualifier.is_none() && last_name(each.value) != name)
            .collect()
    }

    /// Those of `all` that belong to a class or namespace named `owner`.
    fn members<'d>(&self, all: &'d [Declaration<'a>], owner: &str) -> Vec<&'d Declaration<'a>> {
        all.iter()
            .filter(|each| each.qualifier.or(self.nesting.levels[each.level].name) == Some(owner))
            .collect()
    }

    /// Those of `all` in the nearest level around `level` that has any.
    fn visible<'d>(&self, all: &'d [Declaration<'a>], level: LevelId) -> Vec<&'d Declaration<'a>> {
        for level in self.outwards(level) {
            let found: Vec<_> = all
                .iter()
                .filter(|each| each.level == level && each.qualifier.is_none())
                .collect();
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// Whether a function, template or loop around `level` may declare `name`.
    fn is_parameter(&self, name: &'a str, level: LevelId) -> bool {
        self.outwards(level)
            .any(|level| self.nesting.levels[level].head.contains(&name))
    }

    fn outwards(&self, level: LevelId) -> impl Iterator<Item = LevelId> {
        std::iter::successors(Some(level), |&inner| self.nesting.levels[inner].parent)
    }
}

/// The name in a statement such as `name = ...` or `name += ...`, if `after` starts at its sign.
fn assigned_name<'a>(before: &[&'a str], after: &[&str]) -> Option<&'a str> {
    match (before, after) {
        (_, ["=", "=", ..]) => None,
        ([.., ";" | "{" | "}" | ")" | "else", name], ["=", ..] | ["+", "=", ..]) => Some(name),
        _ => None,
    }
}

/// The declaration, if any, whose keyword or initializer `after` starts with.
fn declaration<'a>(
    before: &'a [&'a str],
    after: &'a [&'a str],
    level: LevelId,
) -> Option<Declaration<'a>> {
    let (named, value) = match after {
        ["=", "=", ..] => return None,
        ["=", rest @ ..] => (before, statement(rest)?),
        ["typedef", rest @ ..] => {
            let (name, value) = statement(rest)?.split_last()?;
            (std::slice::from_ref(name), value)
        }
        // `using ns::name;`
        ["using", rest @ ..] => {
            let path = statement(rest).filter(|path| last_name(path).is_some())?;
            (&path[path.len() - 1..], path)
        }
        // A function that only returns a value.
        ["(", ")", "{", "return", rest @ ..] => (before, statement(rest)?),
        // `const string name("...")`, or the same in braces.
        ["(" | "{", literal, ..] if literal.starts_with('"') && is_declarator(before) => {
            (before, bracketed(after)?.inside)
        }
        _ => return None,
    };
    let named = match named {
        [start @ .., "[", "]"] | [start @ .., "[", _, "]"] => start,
        _ => named,
    };
    let (qualifier, name) = match named {
        // The default of a template's parameter.
        [.., "typename" | "class", _] => return None,
        [.., owner, "::", name] => (Some(*owner), *name),
        _ => (None, *named.last()?),
    };
    Some(Declaration {
        name,
        qualifier,
        level,
        value,
    })
}

/// Whether `tokens` end in a type and a name, and so not in a function that is being called.
fn is_declarator(tokens: &[&str]) -> bool {
    matches!(tokens, [.., kind, name] if is_word(kind) && *kind != "return" && is_word(name))
}

/// The tokens up to the first semicolon.
fn statement<'a>(tokens: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let end = tokens.iter().position(|&token| token == ";")?;
    Some(&tokens[..end])
}
