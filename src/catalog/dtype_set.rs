//! A set of a framework's dtypes, as bits.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::artifact::MAX_DTYPES;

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
