//! Dtypes as bits, so that comparing and combining sets of them is nearly free.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use rustc_hash::FxHashMap;

use crate::artifact::{MAX_DTYPES, Name, dtype};
use crate::diagnostic::{Diagnostic, Result};
use crate::text::quoted_list;

/// A set of one framework's dtypes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct DtypeSet([u64; MAX_DTYPES / 64]);

impl DtypeSet {
    /// The set of the dtype with this number.
    pub fn single(index: usize) -> Self {
        let mut set = Self::default();
        set.0[index / 64] = 1 << (index % 64);
        set
    }

    /// Whether it has no dtype.
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// How many dtypes it has.
    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether the two have a dtype in common.
    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// Whether it has every dtype of `other`.
    pub fn includes(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    /// Whether it has the dtype with this number.
    pub fn has(self, index: usize) -> bool {
        self.0[index / 64] & (1 << (index % 64)) != 0
    }

    /// The lowest number of any of its dtypes.
    pub fn first(self) -> Option<usize> {
        self.indices().next()
    }

    /// The numbers of its dtypes, rising.
    pub fn indices(self) -> impl Iterator<Item = usize> {
        let mut words = self.0;
        std::iter::from_fn(move || {
            let at = words.iter().position(|&word| word != 0)?;
            let bit = words[at].trailing_zeros() as usize;
            words[at] &= words[at] - 1;
            Some(at * 64 + bit)
        })
    }

    /// As a hexadecimal number, in which each dtype is the bit of its index.
    pub fn to_hex(self) -> String {
        let digits = self.0.iter().rev().map(|word| format!("{word:016x}"));
        digits
            .collect::<String>()
            .trim_start_matches('0')
            .to_owned()
    }

    fn combine(self, other: Self, words: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|at| words(self.0[at], other.0[at])))
    }
}

impl BitAnd for DtypeSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl BitOr for DtypeSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl Sub for DtypeSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}

impl BitOrAssign for DtypeSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl FromIterator<DtypeSet> for DtypeSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), BitOr::bitor)
    }
}

/// The dtypes of one framework, over all its builds and versions, in display order.
#[derive(Debug, Default)]
pub struct Dtypes {
    names: Vec<Name>,
    indices: FxHashMap<Name, usize>,
}

impl Dtypes {
    /// Numbers the dtypes in order of first appearance.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a Name>) -> Result<Self> {
        let mut dtypes = Self::default();
        for name in names {
            if !dtypes.indices.contains_key(name) {
                dtypes.indices.insert(name.clone(), dtypes.names.len());
                dtypes.names.push(name.clone());
            }
        }
        match dtypes.names.len() {
            0..=MAX_DTYPES => Ok(dtypes),
            count => Err(Diagnostic::error(format!(
                "together the artifacts have {count} dtypes, more than the limit of {MAX_DTYPES}"
            ))),
        }
    }

    /// The set of those `names` that the framework has.
    pub fn set<'a>(&self, names: impl IntoIterator<Item = &'a Name>) -> DtypeSet {
        names
            .into_iter()
            .filter_map(|name| self.indices.get(name))
            .map(|&index| DtypeSet::single(index))
            .collect()
    }

    /// The names of the dtypes in `set`, in display order.
    pub fn names(&self, set: DtypeSet) -> impl Iterator<Item = &Name> {
        set.indices().map(|index| &self.names[index])
    }

    /// Every name, in display order.
    pub fn all(&self) -> &[Name] {
        &self.names
    }

    /// The dtype that a person means by `typed`, which may be another spelling.
    pub fn resolve(&self, typed: &str) -> Result<&Name> {
        if let Some((name, _)) = self.indices.get_key_value(typed) {
            return Ok(name);
        }
        let mut meaning = dtype::normalize(typed);
        if self
            .names
            .iter()
            .all(|name| dtype::normalize(name) != meaning)
        {
            meaning = dtype::meaning_of_typed(typed);
        }
        let alike = self
            .names
            .iter()
            .filter(|name| dtype::normalize(name) == meaning);
        let mut widths: Vec<&Name> = self.names.iter().collect();
        widths.retain(|name| name.trim_end_matches(char::is_numeric) == meaning);
        match alike.collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] if !widths.is_empty() => {
                let problem = Diagnostic::error(format!("unknown dtype `{typed}`"));
                Err(problem.help(format!("give its width: {}", quoted_list(widths, "or"))))
            }
            [] => {
                let problem = Diagnostic::error(format!("unknown dtype `{typed}`"));
                Err(problem.suggest(&meaning, self.names.iter().map(Name::as_str)))
            }
            ref several => {
                let message = format!("`{typed}` could mean {}", quoted_list(several, "or"));
                Err(Diagnostic::error(message))
            }
        }
    }
}
