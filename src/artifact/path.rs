//! Finds a value in JSON text by its keys, so that an error can point at it.

use std::fmt;
use std::ops::Range;

use serde_json::value::RawValue;
use serde_path_to_error::Segment;

use super::map::Map;
use super::name::Name;

/// The keys and indices that lead to a value.
#[derive(Debug, Clone, Default)]
pub struct JsonPath(Vec<PathPart>);

#[derive(Debug, Clone)]
enum PathPart {
    Key(Name),
    Index(usize),
}

impl JsonPath {
    /// The path to a key of the outermost object.
    pub fn root(key: &str) -> Self {
        Self::default().key(key)
    }

    /// This path, and then a key of the object there.
    pub fn key(mut self, key: &str) -> Self {
        self.0.push(PathPart::Key(key.into()));
        self
    }

    /// This path, and then an item of the list there.
    pub fn index(mut self, index: usize) -> Self {
        self.0.push(PathPart::Index(index));
        self
    }

    /// This path, and then `rest`.
    pub fn join(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    /// Whether the path leads to the whole file.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The bytes of the value, or of its nearest parent that exists.
    pub fn span_in(&self, json: &str) -> Range<usize> {
        let mut value = json.trim_start();
        for part in &self.0 {
            match part.find_in(value) {
                Some(child) => value = child.get(),
                None => break,
            }
        }
        let start = value.as_ptr().addr() - json.as_ptr().addr();
        start..start + value.len()
    }
}

impl PathPart {
    /// The text of the child of `json` that this part leads to.
    fn find_in<'j>(&self, json: &'j str) -> Option<&'j RawValue> {
        match self {
            Self::Key(key) => {
                let object: Map<&RawValue> = serde_json::from_str(json).ok()?;
                object.get(key).copied()
            }
            Self::Index(index) => {
                let list: Vec<&RawValue> = serde_json::from_str(json).ok()?;
                list.get(*index).copied()
            }
        }
    }
}

impl From<&serde_path_to_error::Path> for JsonPath {
    fn from(tracked: &serde_path_to_error::Path) -> Self {
        let mut path = Self::default();
        for segment in tracked {
            path = match segment {
                Segment::Seq { index } => path.index(*index),
                key => path.key(&key.to_string()),
            };
        }
        path
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (depth, part) in self.0.iter().enumerate() {
            match part {
                PathPart::Key(key) if depth == 0 => write!(f, "{key}")?,
                PathPart::Key(key) => write!(f, ".{key}")?,
                PathPart::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
