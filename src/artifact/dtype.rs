//! The familiar dtype names that exporters write, and the other spellings that people type.

use super::name::Name;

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

/// The familiar name for a spelling such as `half`, `F16`, `DT_HALF` or `tensor(float16)`.
/// A dtype with no familiar name comes back in lower case, less those decorations.
pub fn normalize(spelling: &str) -> Name {
    let lower = spelling.trim().to_lowercase();
    let bare = lower
        .strip_prefix("tensor(")
        .and_then(|inner| inner.strip_suffix(')'))
        .unwrap_or(&lower);
    let bare = bare.strip_prefix("dt_").unwrap_or(bare);
    FAMILIAR
        .iter()
        .find(|(_, others)| others.contains(&bare))
        .map_or(bare, |(name, _)| name)
        .into()
}

pub fn is_familiar(name: &str) -> bool {
    FAMILIAR.iter().any(|(familiar, _)| *familiar == name)
}

/// Sorts familiar dtypes first, then the rest by family and width, then containers such as `seq(int8)`.
pub fn sort(dtypes: &mut [Name]) {
    dtypes.sort_by_cached_key(|name| {
        let innermost = name
            .rsplit('(')
            .next()
            .unwrap_or(name)
            .trim_end_matches(')');
        let wrapper = name.rfind('(').map(|at| Name::from(&name[..at]));
        let rank = FAMILIAR
            .iter()
            .position(|(familiar, _)| *familiar == innermost)
            .unwrap_or(FAMILIAR.len());
        let family = Name::from(innermost.trim_end_matches(|c: char| c.is_ascii_digit()));
        (
            wrapper,
            rank,
            Name::from(family.replace("uint", "int")),
            family,
            name.len(),
            name.clone(),
        )
    });
}
