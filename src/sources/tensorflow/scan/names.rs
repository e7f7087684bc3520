//! Works out the expressions in a registration: strings, numbers and types. Nothing is guessed.

use super::declarations::Declarations;
use super::dtypes;
use super::nesting::LevelId;
use super::tokens::{bracketed, enclosed, is_word, last_name, split_at, string_literal};
use crate::artifact::{Name, Scalar};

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

/// The attributes that TensorFlow's helper functions spell out, also in source files of its own.
const ATTR_HELPERS: [(&str, &str); 9] = [
    ("GetPaddingAttrString", "padding: {'SAME', 'VALID'}"),
    (
        "GetPaddingAttrStringWithExplicit",
        "padding: {'SAME', 'VALID', 'EXPLICIT'}",
    ),
    (
        "GetExplicitPaddingsAttrString",
        "explicit_paddings: list(int) = []",
    ),
    (
        "GetMirrorPadModeAttrString",
        "mode: {'REFLECT', 'SYMMETRIC'}",
    ),
    (
        "GetConvnetDataFormatAttrString",
        "data_format: {'NHWC', 'NCHW'} = 'NHWC'",
    ),
    (
        "GetConvnet3dDataFormatAttrString",
        "data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'",
    ),
    (
        "GetConvnetDataFormat2D3DAttrString",
        "data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'",
    ),
    (
        "GetConvnetFilterFormatAttrString",
        "filter_format: {'HWIO', 'OIHW'} = 'HWIO'",
    ),
    (
        "GetConvnet3dFilterFormatAttrString",
        "filter_format: {'DHWIO', 'OIDHW'} = 'DHWIO'",
    ),
];

/// The types whose constructors keep the value that they are given.
const WRAPPERS: [&str; 7] = [
    "string",
    "tstring",
    "string_view",
    "StringPiece",
    "DeviceType",
    "int",
    "int64_t",
];

/// How deeply expressions and aliases may nest. Ends aliases that lead to each other.
const MAX_DEPTH: usize = 8;
/// A name with more declarations than this is some template's, and resolves to nothing.
const MAX_DECLARATIONS: usize = 4;

/// The names that can be used at one place in a file.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    declarations: &'a Declarations<'a>,
    level: LevelId,
    depth: usize,
}

impl<'a> Names<'a> {
    /// The names that can be used at `level`.
    pub fn new(declarations: &'a Declarations<'a>, level: LevelId) -> Self {
        Self {
            declarations,
            level,
            depth: 0,
        }
    }

    /// The dtype of a C++ type.
    pub fn dtype(self, tokens: &[&'a str]) -> Option<Name> {
        if let [.., "EnumToDataType", "<", constant, ">", "::", "Type"]
        | [
            ..,
            "EnumToDataType",
            "<",
            "tensorflow",
            "::",
            constant,
            ">",
            "::",
            "Type",
        ] = tokens
        {
            return self.deeper()?.dtype_constant(&[constant]);
        }
        dtypes::of_cpp_type(tokens).or_else(|| self.declared(tokens, Self::dtype))
    }

    /// `DT_FLOAT`, or a list of such in braces.
    pub fn dtype_list(self, tokens: &[&'a str]) -> Option<Vec<Name>> {
        match list_items(tokens) {
            Some(items) => items.iter().map(|item| self.dtype_constant(item)).collect(),
            None => match self.dtype_constant(tokens) {
                Some(dtype) => Some(vec![dtype]),
                None => self.declared(tokens, Self::dtype_list),
            },
        }
    }

    /// `DT_FLOAT`, or `DataTypeToEnum<float>::value`.
    fn dtype_constant(self, tokens: &[&'a str]) -> Option<Name> {
        let tokens = unwrapped(tokens);
        if let Some(at) = tokens.iter().position(|&token| token == "DataTypeToEnum") {
            let template = bracketed(&tokens[at + 1..])?;
            let is_all = last_name(&tokens[..=at]).is_some()
                && matches!(template.after, ["::", "value"] | ["::", "v", "(", ")"]);
            return self.deeper().filter(|_| is_all)?.dtype(template.inside);
        }
        match last_name(tokens)? {
            name if name.starts_with("DT_") => dtypes::named(name),
            _ => self.declared(tokens, Self::dtype_constant),
        }
    }

    /// A string, from literals, constants and sums of those.
    pub fn string(self, tokens: &[&'a str]) -> Option<Name> {
        let tokens = unwrapped(tokens);
        if let Some(literal) = string_literal(tokens) {
            return Some(literal.into());
        }
        if let Some(parts) = concatenated(tokens) {
            let names = self.deeper()?;
            let parts: Option<Vec<Name>> = parts.iter().map(|part| names.string(part)).collect();
            return Some(parts?.concat().into());
        }
        let path = tokens.strip_suffix(&["(", ")"]).unwrap_or(tokens);
        let name = last_name(path)?;
        let mut known = CONSTANTS.iter().chain(&ATTR_HELPERS);
        match known.find(|(known, _)| *known == name) {
            Some((_, value)) => Some(Name::from(*value)),
            None => self.declared(path, Self::string),
        }
    }

    /// An integer, from a literal or a constant.
    pub fn integer(self, tokens: &[&'a str]) -> Option<i64> {
        match unwrapped(tokens) {
            ["-", rest @ ..] => self.deeper()?.integer(rest)?.checked_neg(),
            [literal] if !is_word(literal) => integer_literal(literal),
            path => self.declared(path, Self::integer),
        }
    }

    /// A string, integer or boolean, or a list of such in braces.
    pub fn scalars(self, tokens: &[&'a str]) -> Option<Vec<Scalar>> {
        let items = list_items(tokens).unwrap_or_else(|| vec![tokens]);
        items.iter().map(|item| self.scalar(item)).collect()
    }

    fn scalar(self, tokens: &[&'a str]) -> Option<Scalar> {
        match unwrapped(tokens) {
            ["true"] => Some(Scalar::Boolean(true)),
            ["false"] => Some(Scalar::Boolean(false)),
            _ => match self.integer(tokens) {
                Some(number) => Some(Scalar::Integer(number)),
                None => self.string(tokens).map(Scalar::Text),
            },
        }
    }

    /// The value of the name `path`, if all that it may refer to have the same one.
    fn declared<T: PartialEq>(
        self,
        path: &[&'a str],
        evaluate: fn(Self, &[&'a str]) -> Option<T>,
    ) -> Option<T> {
        let deeper = self.deeper()?;
        let candidates = self.declarations.lookup(path, self.level);
        if candidates.len() > MAX_DECLARATIONS {
            return None;
        }
        let mut agreed = None;
        for candidate in candidates {
            let level = candidate.level;
            let value = evaluate(Self { level, ..deeper }, candidate.value)?;
            if agreed.is_some_and(|earlier| earlier != value) {
                return None;
            }
            agreed = Some(value);
        }
        agreed
    }

    fn deeper(self) -> Option<Self> {
        let depth = self.depth + 1;
        (depth <= MAX_DEPTH).then_some(Self { depth, ..self })
    }
}

/// An expression less the parentheses, casts and conversions that leave its value as it is.
fn unwrapped<'t, 'a>(mut tokens: &'t [&'a str]) -> &'t [&'a str] {
    while let Some(inner) = unwrap_once(tokens) {
        tokens = inner;
    }
    tokens
}

fn unwrap_once<'t, 'a>(tokens: &'t [&'a str]) -> Option<&'t [&'a str]> {
    match tokens {
        [inner @ .., ".", "c_str" | "data", "(", ")"]
        | ["(", "const", "char", "*", ")", inner @ ..]
        | ["(", "char", "const", "*", ")", inner @ ..]
        | ["(", "char", "*", ")", inner @ ..]
        | ["(", "int", ")", inner @ ..] => Some(inner),
        ["static_cast" | "const_cast", rest @ ..] => enclosed(bracketed(rest)?.after),
        ["(", ..] => enclosed(tokens),
        _ => {
            let open = tokens
                .iter()
                .position(|&token| token == "(" || token == "{")?;
            let is_wrapper = WRAPPERS.contains(&last_name(&tokens[..open])?);
            enclosed(&tokens[open..]).filter(|_| is_wrapper)
        }
    }
}

/// The parts of `a + b` or of `StrCat(a, b)`.
fn concatenated<'t, 'a>(tokens: &'t [&'a str]) -> Option<Vec<&'t [&'a str]>> {
    let terms = split_at(tokens, "+");
    if terms.len() > 1 {
        return Some(terms);
    }
    let open = tokens.iter().position(|&token| token == "(")?;
    if last_name(&tokens[..open])? != "StrCat" {
        return None;
    }
    Some(split_at(enclosed(&tokens[open..])?, ","))
}

/// The items of `{a, b}`, `Type{a, b}` or an array's `{{a, b}}`.
fn list_items<'t, 'a>(tokens: &'t [&'a str]) -> Option<Vec<&'t [&'a str]>> {
    let open = tokens.iter().position(|&token| token == "{")?;
    let inside = enclosed(&tokens[open..])?;
    Some(split_at(enclosed(inside).unwrap_or(inside), ","))
}

fn integer_literal(token: &str) -> Option<i64> {
    let token = token.to_lowercase().replace('\'', "");
    let digits = token.trim_end_matches(['u', 'l']);
    match digits.strip_prefix("0x") {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok(),
        None if digits.starts_with('0') => i64::from_str_radix(digits, 8).ok(),
        None => digits.parse().ok(),
    }
}
