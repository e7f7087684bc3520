//! Finds a value in JSON text by its keys, so that an error can point at it.

use std::fmt;
use std::ops::Range;

use serde_json::value::RawValue;

use super::map::Map;
use super::name::Name;

/// The keys and indices that lead to a value.
#[derive(Debug, Clone, Default)]
pub struct JsonPath(Vec<Step>);

#[derive(Debug, Clone)]
enum Step {
    Key(Name),
    Index(usize),
}

impl JsonPath {
    pub fn root(key: &str) -> Self {
        Self::default().key(key)
    }

    pub fn key(mut self, key: &str) -> Self {
        self.0.push(Step::Key(key.into()));
        self
    }

    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Step::Index(index));
        self
    }

    /// This path, and then `rest`.
    pub fn join(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    /// The bytes of the value, or of its nearest parent that exists.
    pub fn span_in(&self, json: &str) -> Range<usize> {
        let mut value = json;
        for step in &self.0 {
            let child = match step {
                Step::Key(key) => serde_json::from_str::<Map<&RawValue>>(value)
                    .ok()
                    .and_then(|map| map.get(key).copied()),
                Step::Index(at) => serde_json::from_str::<Vec<&RawValue>>(value)
                    .ok()
                    .and_then(|list| list.get(*at).copied()),
            };
            let Some(child) = child else { break };
            value = child.get();
        }
        let start = value.as_ptr().addr() - json.as_ptr().addr();
        start..start + value.len()
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(depth, step)| match step {
                Step::Key(key) if depth == 0 => write!(f, "{key}"),
                Step::Key(key) => write!(f, ".{key}"),
                Step::Index(index) => write!(f, "[{index}]"),
            })
    }
}
