//! The value of an attribute that is not a type.

use std::fmt;

use schemars::JsonSchema;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::name::Name;

/// The value of an attribute that is not a type.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Scalar {
    Text(Name),
    Integer(i64),
    Boolean(bool),
}

impl Scalar {
    /// The value as it is typed on a command line, which is how values are compared.
    pub fn text(&self) -> Name {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(number) => smol_str::format_smolstr!("{number}"),
            Self::Boolean(flag) => smol_str::format_smolstr!("{flag}"),
        }
    }
}

// The derived reader makes an error for each variant that it tries, a tenth of an artifact's load.
impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl Visitor<'_> for ScalarVisitor {
    type Value = Scalar;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string, an integer or a boolean")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Scalar, E> {
        Ok(Scalar::Text(text.into()))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Scalar, E> {
        Ok(Scalar::Integer(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Scalar, E> {
        number.try_into().map(Scalar::Integer).map_err(E::custom)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Scalar, E> {
        Ok(Scalar::Boolean(flag))
    }
}
