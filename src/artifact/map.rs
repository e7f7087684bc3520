//! A small JSON object that keeps its order and rejects repeated keys.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::name::Name;

/// Bounds the quadratic search for repeats.
const MAX_KEYS: usize = 1024;

/// Most have one or two keys, for which a vector beats a hash table.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Map<V>(pub Vec<(Name, V)>);

impl<V> Map<V> {
    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&V> {
        self.iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    /// Puts `key` last, in place of any earlier value for it.
    pub fn set(&mut self, key: Name, value: V) {
        self.0.retain(|(name, _)| *name != key);
        self.0.push((key, value));
    }

    /// The keys and their values, in order.
    pub fn iter(&self) -> std::slice::Iter<'_, (Name, V)> {
        self.0.iter()
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &Name> {
        self.iter().map(|(name, _)| name)
    }

    /// The values, to be changed in place.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    /// Whether it has no key.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<V> Default for Map<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V> FromIterator<(Name, V)> for Map<V> {
    fn from_iter<I: IntoIterator<Item = (Name, V)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<V: Serialize> Serialize for Map<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Map<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

struct Entries<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Visitor<'de> for Entries<V> {
    type Value = Map<V>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object whose keys are names")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Map<V>, A::Error> {
        let mut map = Map(Vec::with_capacity(2));
        while let Some(key) = entries.next_key::<Name>()? {
            if map.get(&key).is_some() {
                return Err(A::Error::custom(format_args!("duplicate key `{key}`")));
            }
            if map.0.len() == MAX_KEYS {
                return Err(A::Error::custom(format_args!(
                    "more than the limit of {MAX_KEYS} keys"
                )));
            }
            map.0.push((key, entries.next_value()?));
        }
        Ok(map)
    }
}

impl<V: JsonSchema> JsonSchema for Map<V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        BTreeMap::<String, V>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<String, V>::json_schema(generator)
    }
}
