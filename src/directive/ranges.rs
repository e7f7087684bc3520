//! A set of places in a chapter.

use std::ops::Range;

/// Ranges of bytes, in order and apart.
#[derive(Default)]
pub struct Ranges(Vec<Range<usize>>);

impl Ranges {
    /// Whether `place` is in any of the ranges.
    pub fn contains(&self, place: usize) -> bool {
        let next = self.0.partition_point(|range| range.end <= place);
        self.0.get(next).is_some_and(|range| range.start <= place)
    }
}

impl From<Vec<Range<usize>>> for Ranges {
    /// The ranges may overlap, and come in any order.
    fn from(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.sort_by_key(|range| range.start);
        let mut merged: Vec<Range<usize>> = Vec::new();
        for range in ranges {
            match merged.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => merged.push(range),
            }
        }
        Self(merged)
    }
}
