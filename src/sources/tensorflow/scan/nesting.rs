//! Which namespace, class or block each token of a preprocessed file lies in.

use rustc_hash::FxHashMap;

use super::tokens::is_word;

/// An index into [`Nesting::levels`].
pub type LevelId = usize;
/// The global namespace.
pub const GLOBAL: LevelId = 0;

/// A namespace, a class or a block. A namespace that is opened twice is one level.
pub struct Level<'a> {
    pub parent: Option<LevelId>,
    pub is_namespace: bool,
    /// The name of the namespace or class.
    pub name: Option<&'a str>,
    /// What comes before the brace of a class or block, with the parameters that it declares.
    pub head: &'a [&'a str],
}

/// The levels of one file.
pub struct Nesting<'a> {
    pub levels: Vec<Level<'a>>,
    /// The level of each token.
    pub level_of: Vec<LevelId>,
    namespaces: FxHashMap<(LevelId, &'a str), LevelId>,
}

impl<'a> Nesting<'a> {
    /// Follows the braces in `tokens`.
    pub fn of(tokens: &'a [&'a str]) -> Self {
        let mut nesting = Self {
            levels: vec![Level::namespace(None, None)],
            level_of: Vec::with_capacity(tokens.len()),
            namespaces: FxHashMap::default(),
        };
        let mut outer = Vec::new();
        let mut current = GLOBAL;
        let mut statement_start = 0;
        for (at, &token) in tokens.iter().enumerate() {
            nesting.level_of.push(current);
            match token {
                "{" => {
                    outer.push(current);
                    current = nesting.open(current, &tokens[statement_start..at]);
                }
                "}" => current = outer.pop().unwrap_or(GLOBAL),
                ";" => {}
                _ => continue,
            }
            statement_start = at + 1;
        }
        nesting
    }

    /// Whether the token at `index` is outside every function and class.
    pub fn is_at_top_level(&self, index: usize) -> bool {
        self.levels[self.level_of[index]].is_namespace
    }

    /// The level that a brace opens after `head`.
    fn open(&mut self, parent: LevelId, head: &'a [&'a str]) -> LevelId {
        if let [.., "extern", _] = head {
            return parent;
        }
        let Some(keyword) = head.iter().rposition(|&token| token == "namespace") else {
            return self.add(Level {
                parent: Some(parent),
                is_namespace: false,
                name: class_name(head),
                head,
            });
        };
        // An unnamed namespace is part of its parent, as far as names go.
        let mut level = parent;
        for part in head[keyword + 1..].split(|&token| token == "::") {
            if let [name, ..] = part {
                level = self.open_namespace(level, name);
            }
        }
        level
    }

    fn open_namespace(&mut self, parent: LevelId, name: &'a str) -> LevelId {
        if let Some(&known) = self.namespaces.get(&(parent, name)) {
            return known;
        }
        let level = self.add(Level::namespace(Some(parent), Some(name)));
        self.namespaces.insert((parent, name), level);
        level
    }

    fn add(&mut self, level: Level<'a>) -> LevelId {
        self.levels.push(level);
        self.levels.len() - 1
    }
}

impl<'a> Level<'a> {
    fn namespace(parent: Option<LevelId>, name: Option<&'a str>) -> Self {
        Self {
            parent,
            is_namespace: true,
            name,
            head: &[],
        }
    }
}

/// The name in `class Name : Base` or `struct Name`.
fn class_name<'a>(head: &[&'a str]) -> Option<&'a str> {
    let keyword = head
        .iter()
        .rposition(|&token| token == "class" || token == "struct")?;
    match head[keyword + 1..] {
        [name] | [name, ":" | "final", ..] if is_word(name) => Some(name),
        _ => None,
    }
}
