//! Stands between a parser and a Rust type, so that the type complains through [`Mismatch`].
//!
//! The parser's own error type would flatten a complaint into English.

use std::cell::OnceCell;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_path_to_error::{Path, Track};

use super::mismatch::Mismatch;
use super::shapes::{ListVisitor, VariantVisitor};
use crate::diagnostic::Diagnostic;

/// Why a text could not be read as a type.
pub struct Misfit<E> {
    /// What the type objected to. `None` if the parser objected first, to the syntax.
    pub problem: Option<Diagnostic>,
    /// The keys that lead there.
    pub path: Path,
    /// The parser's error, which knows the place in the text.
    pub error: E,
}

/// Reads a `T`, more slowly than the parser alone would, but with an account of any failure.
pub fn read_explained<'de, T, D>(parser: D) -> Result<T, Box<Misfit<D::Error>>>
where
    T: Deserialize<'de>,
    D: Deserializer<'de>,
{
    let mut track = Track::new();
    let problem = OnceCell::new();
    let witness = Witness(&problem);
    let tracked = serde_path_to_error::Deserializer::new(parser, &mut track);
    witness
        .settle(T::deserialize(witness.adapt(tracked)))
        .map_err(|error| {
            Box::new(Misfit {
                problem: problem.into_inner(),
                path: track.path(),
                error,
            })
        })
}

/// Keeps the type's complaint while the parser unwinds with an error of its own.
#[derive(Clone, Copy)]
struct Witness<'w>(&'w OnceCell<Diagnostic>);

impl<'w> Witness<'w> {
    fn adapt<T>(self, inner: T) -> Adaptor<'w, T> {
        Adaptor {
            inner,
            witness: self,
        }
    }

    /// Turns the type's result into one that the parser takes.
    fn settle<T, E: de::Error>(self, result: Result<T, Mismatch<E>>) -> Result<T, E> {
        result.map_err(|mismatch| match mismatch {
            Mismatch::Found(problem) => E::custom(&self.0.get_or_init(|| problem).message),
            Mismatch::Passing(error) => error,
        })
    }
}

/// Wraps each thing that the parser and the type hand to one another.
struct Adaptor<'w, T> {
    inner: T,
    witness: Witness<'w>,
}

/// Methods of `Deserializer` that go to the parser's own.
macro_rules! ask_parser {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            let visitor = self.witness.adapt(visitor);
            self.inner.$method($($argument,)* visitor).map_err(Mismatch::Passing)
        }
    )*};
}

/// Asks the parser for whatever is there, which leaves it to the type to object.
impl<'de, D: Deserializer<'de>> Deserializer<'de> for Adaptor<'_, D> {
    type Error = Mismatch<D::Error>;

    ask_parser! {
        deserialize_any();
        deserialize_option();
        deserialize_ignored_any();
        deserialize_newtype_struct(name: &'static str);
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct tuple tuple_struct map identifier
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        self.deserialize_any(ListVisitor(visitor))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.deserialize_any(VariantVisitor { visitor, variants })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        // Such a name asks the parser for something special, as `toml::Spanned` does.
        if !name.starts_with('$') {
            return self.deserialize_any(visitor);
        }
        self.inner
            .deserialize_struct(name, fields, self.witness.adapt(visitor))
            .map_err(Mismatch::Passing)
    }
}

/// Methods of `Visitor` that take a plain value, or none.
macro_rules! tell_type {
    ($($method:ident($($value:ident: $type:ty)?);)*) => {$(
        fn $method<E: de::Error>(self, $($value: $type)?) -> Result<V::Value, E> {
            self.witness.settle(self.inner.$method($($value)?))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Adaptor<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(f)
    }

    tell_type! {
        visit_bool(value: bool);
        visit_i64(value: i64);
        visit_u64(value: u64);
        visit_f64(value: f64);
        visit_str(value: &str);
        visit_borrowed_str(value: &'de str);
        visit_none();
        visit_unit();
    }

    fn visit_some<D: Deserializer<'de>>(self, parser: D) -> Result<V::Value, D::Error> {
        let Self { inner, witness } = self;
        witness.settle(inner.visit_some(witness.adapt(parser)))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, parser: D) -> Result<V::Value, D::Error> {
        let Self { inner, witness } = self;
        witness.settle(inner.visit_newtype_struct(witness.adapt(parser)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        let Self { inner, witness } = self;
        witness.settle(inner.visit_seq(witness.adapt(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let Self { inner, witness } = self;
        witness.settle(inner.visit_map(witness.adapt(entries)))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Adaptor<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<S::Value, D::Error> {
        let Self { inner, witness } = self;
        witness.settle(inner.deserialize(witness.adapt(parser)))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Adaptor<'_, A> {
    type Error = Mismatch<A::Error>;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Self::Error> {
        let seed = self.witness.adapt(seed);
        self.inner
            .next_element_seed(seed)
            .map_err(Mismatch::Passing)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Adaptor<'_, A> {
    type Error = Mismatch<A::Error>;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Self::Error> {
        let seed = self.witness.adapt(seed);
        self.inner.next_key_seed(seed).map_err(Mismatch::Passing)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, Self::Error> {
        let seed = self.witness.adapt(seed);
        self.inner.next_value_seed(seed).map_err(Mismatch::Passing)
    }
}
