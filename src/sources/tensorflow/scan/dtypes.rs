//! TensorFlow's dtypes, as op definitions and C++ spell them.

use super::tokens::last_name;
use crate::artifact::{Name, dtype};

/// Every dtype. All but a few have the same name in C++.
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

const REAL: [&str; 12] = [
    "float16", "bfloat16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8",
    "uint16", "uint32", "uint64",
];
const COMPLEX: [&str; 2] = ["complex64", "complex128"];
const QUANTIZED: [&str; 5] = ["qint8", "qint16", "qint32", "quint8", "quint16"];

/// A dtype as op definitions and the `DT_` constants spell it.
pub fn named(spelling: &str) -> Option<Name> {
    Some(dtype::normalize(spelling)).filter(|name| DTYPES.contains(&name.as_str()))
}

/// The dtypes that a word in an op's definition stands for: one, or a class of them.
pub fn in_class(word: &str) -> Option<Vec<Name>> {
    let class = match word {
        "realnumbertype" | "realnumerictype" => REAL.to_vec(),
        "numbertype" | "numerictype" => [&REAL[..], &COMPLEX, &QUANTIZED].concat(),
        "quantizedtype" => QUANTIZED.to_vec(),
        _ => return Some(vec![named(word)?]),
    };
    Some(class.into_iter().map(Name::from).collect())
}

/// The dtype of a type that C++, Eigen or TensorFlow defines.
pub fn of_cpp_type(tokens: &[&str]) -> Option<Name> {
    named(match tokens {
        [.., "complex", "<", "float", ">"] => "complex64",
        [.., "complex", "<", "double", ">"] => "complex128",
        ["signed", "char"] => "int8",
        ["unsigned", "char"] => "uint8",
        ["short"] | ["short", "int"] => "int16",
        ["unsigned", "short"] | ["unsigned", "short", "int"] => "uint16",
        ["int"] | ["signed", "int"] => "int32",
        ["unsigned"] | ["unsigned", "int"] => "uint32",
        // TensorFlow takes `long` only where it has 64 bits.
        ["long"] | ["long", "int" | "long"] | ["long", "long", "int"] => "int64",
        ["unsigned", "long"] | ["unsigned", "long", "int" | "long"] => "uint64",
        _ => match last_name(tokens)? {
            "tstring" => "string",
            "ResourceHandle" => "resource",
            "Variant" => "variant",
            name @ ("half" | "float" | "double") => name,
            name => {
                let bare = name.strip_suffix("_t").unwrap_or(name);
                DTYPES.contains(&bare).then_some(bare)?
            }
        },
    })
}
