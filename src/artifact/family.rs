//! The families of dtypes that shorten a long list, such as `floats`.

/// A family's name, and who is in it.
pub struct FamilyRule {
    pub name: &'static str,
    /// With fewer members in a framework, the name would promise too much.
    pub fewest: usize,
    pub has: fn(&str) -> bool,
}

const SIGNED: [&str; 4] = ["int8", "int16", "int32", "int64"];
const UNSIGNED: [&str; 4] = ["uint8", "uint16", "uint32", "uint64"];

/// One that takes in others comes before them.
#[rustfmt::skip]
pub const FAMILY_RULES: [FamilyRule; 10] = [
    rule("floats", 4, |it| matches!(it, "float16" | "bfloat16" | "float32" | "float64")),
    rule("ints", 8, |it| SIGNED.contains(&it) || UNSIGNED.contains(&it)),
    rule("signed ints", 4, |it| SIGNED.contains(&it)),
    rule("unsigned ints", 4, |it| UNSIGNED.contains(&it)),
    rule("complex", 2, |it| matches!(it, "complex64" | "complex128")),
    rule("float8s", 2, |it| it.starts_with("float8")),
    rule("narrow ints", 4, |it| matches!(it, "int2" | "int4" | "uint2" | "uint4")),
    rule("quantized", 3, |it| it.starts_with("qint") || it.starts_with("quint")),
    rule("k-quants", 3, |it| it.starts_with('q') && (it.ends_with("_K") || it.ends_with("_k"))),
    rule("i-quants", 3, |it| it.starts_with("iq")),
];

const fn rule(name: &'static str, fewest: usize, has: fn(&str) -> bool) -> FamilyRule {
    FamilyRule { name, fewest, has }
}

/// `seq(` for `seq(int8)`, and nothing for a dtype that is in no container.
pub fn container_of(dtype: &str) -> &str {
    // The commas of a map would be taken for those of the list.
    let open = dtype
        .rfind('(')
        .filter(|_| dtype.ends_with(')') && !dtype.contains(','));
    open.map_or("", |at| &dtype[..=at])
}

/// `int8` for `seq(int8)`.
pub fn element_of(dtype: &str) -> &str {
    match container_of(dtype) {
        "" => dtype,
        container => dtype[container.len()..].trim_end_matches(')'),
    }
}

/// Whether it is of the kind that indices, sizes and conditions have.
pub fn may_be_index(dtype: &str) -> bool {
    SIGNED.contains(&dtype) || UNSIGNED.contains(&dtype) || dtype == "bool"
}
