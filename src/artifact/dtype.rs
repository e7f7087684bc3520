//! The familiar dtype names that exporters write, and the other spellings that people type.

use super::name::Name;
use crate::diagnostic::closest;

/// Each familiar name and its other spellings, in the order that tables show them.
const FAMILIAR: &[(&str, &[&str])] = &[
    ("float16", &["half", "f16", "fp16"]),
    ("bfloat16", &["bf16"]),
    ("float32", &["float", "f32", "fp32"]),
    ("float64", &["double", "f64", "fp64"]),
    ("int8", &["i8"]),
    ("int16", &["i16"]),
    ("int32", &["i32"]),
    ("int64", &["i64"]),
    ("uint8", &["u8"]),
    ("uint16", &["u16"]),
    ("uint32", &["u32"]),
    ("uint64", &["u64"]),
    ("complex64", &["c64"]),
    ("complex128", &["c128"]),
    ("bool", &["boolean"]),
    ("string", &["str"]),
];

/// The dtype of a param that only some of an op's tests have, in those that lack it.
pub const UNSTATED: &str = "unstated";

/// What frameworks put before a dtype's name, in lower case.
pub const PREFIXES: [&str; 3] = ["dt_", "torch.", "c10::"];

/// What PyTorch calls dtypes in code and in errors. In an artifact, `int` or `byte` may well be a
/// dtype of its own, so these count only as typed by a person.
const PYTORCH: &[(&str, &[&str])] = &[
    ("int8", &["Char"]),
    ("int16", &["Short", "short", "torch.short"]),
    ("int32", &["Int", "torch.int"]),
    ("int64", &["Long", "long", "torch.long"]),
    ("uint8", &["Byte"]),
    ("complex32", &["ComplexHalf", "chalf", "torch.chalf"]),
    ("complex64", &["ComplexFloat", "cfloat", "torch.cfloat"]),
    ("complex128", &["ComplexDouble", "cdouble", "torch.cdouble"]),
];

/// Like [`normalize`], for what a person typed, which may also be `Long` or `torch.cfloat`.
pub fn meaning_of_typed(typed: &str) -> Name {
    match PYTORCH
        .iter()
        .find(|(_, others)| others.contains(&typed.trim()))
    {
        Some((name, _)) => Name::new(name),
        None => normalize(typed),
    }
}

/// The familiar name for a spelling such as `half`, `DT_HALF`, `torch.half` or `tensor(float16)`.
/// A dtype with no familiar name comes back in lower case, less those decorations.
pub fn normalize(spelling: &str) -> Name {
    let lower = spelling.trim().to_lowercase();
    let element = lower
        .strip_prefix("tensor(")
        .and_then(|rest| rest.strip_suffix(')'));
    let bare = element.unwrap_or(&lower);
    let mut unprefixed = PREFIXES
        .iter()
        .filter_map(|prefix| bare.strip_prefix(prefix));
    let bare = unprefixed.next().unwrap_or(bare);
    match FAMILIAR.iter().find(|(_, others)| others.contains(&bare)) {
        Some((name, _)) => Name::new(name),
        None => Name::new(bare),
    }
}

/// What else a person may type for a dtype, less any of the [`PREFIXES`].
pub fn other_spellings(name: &str) -> impl Iterator<Item = &'static str> {
    let entries = FAMILIAR.iter().chain(PYTORCH);
    let own = entries.filter(move |(meant, _)| *meant == name);
    let spellings = own.flat_map(|(_, others)| others.iter().copied());
    spellings.filter(|spelling| !spelling.contains('.'))
}

/// Whether `name` is exactly one of the familiar names.
pub fn is_familiar(name: &str) -> bool {
    familiar_rank(name).is_some()
}

/// The familiar names, in order.
pub fn familiar_names() -> impl Iterator<Item = &'static str> {
    FAMILIAR.iter().map(|(name, _)| *name)
}

fn familiar_rank(name: &str) -> Option<usize> {
    familiar_names().position(|familiar| familiar == name)
}

/// The allowed dtype that `name` was probably meant to be.
pub fn misspelt<'a>(name: &str, allowed: &'a [Name]) -> Option<&'a str> {
    let familiar = normalize(name);
    let near = closest(name, allowed.iter().map(Name::as_str))?;
    // `qint8` and `int4` are dtypes of their own, not misspellings of `int8`.
    let is_another_dtype =
        is_familiar(&familiar) || name.ends_with(near) || digits(name) != digits(near);
    (!is_another_dtype).then_some(near)
}

fn digits(name: &str) -> String {
    name.chars().filter(char::is_ascii_digit).collect()
}

/// Sorts familiar dtypes first, then the rest by family and width, then containers.
pub fn sort(dtypes: &mut [Name]) {
    dtypes.sort_by_cached_key(SortKey::new);
}

/// A dtype's place in a list. Earlier fields count first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    /// `seq` in `seq(int8)`.
    container: Option<Name>,
    familiar_rank: usize,
    /// Keeps `uint4` near `int4`.
    signed_family: Name,
    family: Name,
    /// Puts `qint8` before `qint16`.
    length: usize,
    name: Name,
}

impl SortKey {
    fn new(name: &Name) -> Self {
        let (container, element) = match name.rsplit_once('(') {
            Some((container, element)) => (Some(container.into()), element),
            None => (None, name.as_str()),
        };
        let element = element.trim_end_matches(')');
        let family = element.trim_end_matches(|c: char| c.is_ascii_digit());
        Self {
            container,
            familiar_rank: familiar_rank(element).unwrap_or(FAMILIAR.len()),
            signed_family: family.replace("uint", "int").into(),
            family: family.into(),
            length: name.len(),
            name: name.clone(),
        }
    }
}
