//! Resolves the C++ names in a registration: types, devices and constants. Nothing is guessed.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::tokens::{arguments, group, is_word, string_literal, tokenize};
use crate::artifact::{Name, Scalar, dtype};

/// TensorFlow's dtypes. All but a few have the same name in C++.
pub const DTYPES: [&str; 33] = [
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "complex64",
    "complex128",
    "bool",
    "string",
    "resource",
    "variant",
    "qint8",
    "qint16",
    "qint32",
    "quint8",
    "quint16",
    "int2",
    "int4",
    "uint2",
    "uint4",
    "float4_e2m1fn",
    "float8_e4m3b11fnuz",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
];

/// Constants that TensorFlow defines in a source file of its own, where no header shows the value.
const CONSTANTS: [(&str, &str); 10] = [
    ("DEVICE_CPU", "CPU"),
    ("DEVICE_GPU", "GPU"),
    ("DEVICE_SYCL", "SYCL"),
    ("DEVICE_DEFAULT", "DEFAULT"),
    ("DEVICE_TPU", "TPU"),
    ("DEVICE_TPU_NODE", "TPU"),
    ("DEVICE_TPU_SYSTEM", "TPU_SYSTEM"),
    ("DEVICE_XLA_CPU", "XLA_CPU"),
    ("DEVICE_XLA_GPU", "XLA_GPU"),
    // TensorFlow removes this label at start-up.
    ("kJitKernelLabel", ""),
];

/// How many aliases may lead to one another.
const MAX_DEPTH: usize = 4;
const MAX_DEFINITIONS: usize = 4;
/// How far from a name its definition may reach, in bytes.
const REACH: usize = 400;

/// A dtype as op definitions and the `DT_` constants spell it.
pub fn dtype_named(spelling: &str) -> Option<Name> {
    Some(dtype::normalize(spelling)).filter(|name| DTYPES.contains(&name.as_str()))
}

/// The names that one preprocessed file defines.
pub struct Names<'a> {
    /// The file's own text, whose definitions hide those of its headers, and all the text.
    own: Vec<&'a str>,
    all: &'a str,
    definitions: RefCell<FxHashMap<&'a str, Vec<Vec<&'a str>>>>,
}

impl<'a> Names<'a> {
    pub fn new(own: Vec<&'a str>, all: &'a str) -> Self {
        Self {
            own,
            all,
            definitions: RefCell::default(),
        }
    }

    pub fn dtype(&self, tokens: &[&'a str]) -> Option<Name> {
        self.dtype_at(tokens, 0)
    }

    fn dtype_at(&self, tokens: &[&'a str], depth: usize) -> Option<Name> {
        let named = match tokens {
            [.., "EnumToDataType", "<", _, ">", "::", "Type"] => {
                return dtype_named(tokens[tokens.len() - 4]);
            }
            [.., "complex", "<", "float", ">"] => "complex64",
            [.., "complex", "<", "double", ">"] => "complex128",
            ["int"] => "int32",
            ["long", "long"] => "int64",
            _ => match last_name(tokens)? {
                "tstring" => "string",
                "ResourceHandle" => "resource",
                "Variant" => "variant",
                name @ ("half" | "float" | "double") => name,
                name => match name.strip_suffix("_t").unwrap_or(name) {
                    known if DTYPES.contains(&known) => known,
                    _ => {
                        return self.agreed(name, depth, |tokens| self.dtype_at(tokens, depth + 1));
                    }
                },
            },
        };
        dtype_named(named)
    }

    /// `DT_FLOAT`, or a list of such in braces.
    pub fn dtype_list(&self, tokens: &[&'a str]) -> Option<Vec<Name>> {
        list_items(tokens)
            .into_iter()
            .map(|item| {
                last_name(item)
                    .filter(|name| name.starts_with("DT_"))
                    .and_then(dtype_named)
            })
            .collect()
    }

    pub fn string(&self, tokens: &[&'a str]) -> Option<Name> {
        self.string_at(tokens, 0)
    }

    fn string_at(&self, tokens: &[&'a str], depth: usize) -> Option<Name> {
        string_literal(tokens).map(Name::from).or_else(|| {
            let name = last_name(tokens)?;
            let known = CONSTANTS
                .iter()
                .find(|(constant, _)| *constant == name)
                .map(|(_, value)| Name::from(*value));
            known.or_else(|| self.agreed(name, depth, |tokens| self.string_at(tokens, depth + 1)))
        })
    }

    /// A string, integer or boolean, or a list of such in braces.
    pub fn scalars(&self, tokens: &[&'a str]) -> Option<Vec<Scalar>> {
        let scalar = |item: &[&'a str]| match item {
            ["true"] | ["false"] => Some(Scalar::Boolean(item == ["true"])),
            [.., "string", "(", literal, ")"] => self.string(&[literal]).map(Scalar::Text),
            _ => item
                .concat()
                .parse()
                .ok()
                .map(Scalar::Integer)
                .or_else(|| self.string(item).map(Scalar::Text)),
        };
        list_items(tokens).into_iter().map(scalar).collect()
    }

    /// The value that every definition of `name` in the file gives it. Scopes are not tracked, so they must agree.
    fn agreed(
        &self,
        name: &'a str,
        depth: usize,
        value: impl Fn(&[&'a str]) -> Option<Name>,
    ) -> Option<Name> {
        if depth == MAX_DEPTH {
            return None;
        }
        let definitions = self
            .definitions
            .borrow_mut()
            .entry(name)
            .or_insert_with(|| self.find_definitions(name))
            .clone();
        // `using half = Eigen::half` only passes a name on.
        let mut values = definitions
            .iter()
            .filter(|tokens| last_name(tokens) != Some(name))
            .map(|tokens| value(tokens));
        let first = values.next()??;
        values
            .all(|other| other.as_ref() == Some(&first))
            .then_some(first)
    }

    /// The distinct right-hand sides of `name = ...;`, `name[] = ...;` and `typedef ... name;`.
    fn find_definitions(&self, name: &str) -> Vec<Vec<&'a str>> {
        let mut distinct: BTreeSet<Vec<&str>> = self
            .own
            .iter()
            .flat_map(|text| Self::definitions_in(text, name))
            .collect();
        distinct.retain(|tokens| last_name(tokens) != Some(name));
        if distinct.is_empty() {
            distinct.extend(Self::definitions_in(self.all, name));
        }
        // A name with many definitions, such as `T`, is a template's and resolves to nothing.
        if distinct.len() > MAX_DEFINITIONS {
            Vec::new()
        } else {
            distinct.into_iter().collect()
        }
    }

    fn definitions_in(text: &'a str, name: &str) -> Vec<Vec<&'a str>> {
        let whole_words = memchr::memmem::find_iter(text.as_bytes(), name).filter(|&at| {
            !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
        });
        let definitions = whole_words.filter_map(|at| {
            let rest = text[at + name.len()..].trim_start();
            let tokens = |text: &'a str| tokenize(text).map(|(_, token)| token).collect::<Vec<_>>();
            if let Some(value) = rest
                .trim_start_matches(['[', ']', ' '])
                .strip_prefix('=')
                .filter(|value| !value.starts_with('='))
            {
                Some(tokens(
                    &value[..value.bytes().take(REACH).position(|byte| byte == b';')?],
                ))
            } else if rest.starts_with(';') {
                let start = at
                    - text[..at]
                        .bytes()
                        .rev()
                        .take(REACH)
                        .position(|byte| matches!(byte, b';' | b'{' | b'}' | b'\n'))
                        .unwrap_or(0);
                text[start..at]
                    .trim_start()
                    .strip_prefix("typedef ")
                    .map(tokens)
            } else {
                None
            }
        });
        definitions.collect()
    }
}

/// The last part of `a::b::name`, if the tokens are no more than that.
fn last_name<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let tokens = tokens.strip_prefix(&["::"]).unwrap_or(tokens);
    let is_path = tokens.iter().enumerate().all(|(at, token)| {
        if at % 2 == 0 {
            token.starts_with(is_word)
        } else {
            *token == "::"
        }
    });
    tokens
        .last()
        .copied()
        .filter(|_| is_path && tokens.len() % 2 == 1)
}

/// The items of `{a, b}` or `Type{a, b}`, or else the one expression.
fn list_items<'t, 'a>(tokens: &'t [&'a str]) -> Vec<&'t [&'a str]> {
    match tokens
        .iter()
        .position(|&token| token == "{")
        .and_then(|open| group(&tokens[open..]))
    {
        Some((inside, [])) => arguments(inside),
        _ => vec![tokens],
    }
}
