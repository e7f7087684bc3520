//! Reads opsets: `13+`, `7-12, 14` or `ai.onnx(7-12, 13+); com.microsoft(1+)`.

use std::sync::LazyLock;

use regex::Regex;

use super::dtypes::split_outside_brackets;
use crate::artifact::{MAX_ENTRIES, Opsets};

static DOMAIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\w+(?:\.[\w-]+)+)\s*\((.*)\)$").expect("it is valid"));
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i)^(?:opsets? ?)?(?<open>>=|≥)? ?(?<from>\d+) ?(?:(?<plus>\+)|[-–] ?(?<to>\d+))?$";
    Regex::new(pattern).expect("it is valid")
});

/// One range, and the domain that it is of if that is named.
#[derive(Clone, Copy)]
pub struct DomainRange<'t> {
    pub domain: Option<&'t str>,
    pub opsets: Opsets,
}

/// The ranges, if `text` has nothing else in it. Never empty.
pub fn ranges(text: &str) -> Option<Vec<DomainRange<'_>>> {
    let mut ranges = Vec::new();
    for part in split_outside_brackets(text, ",;") {
        let (domain, list) = match DOMAIN.captures(part).map(|found| found.extract()) {
            Some((_, [domain, list])) => (Some(domain), list),
            None => (None, part),
        };
        for written in list.split([',', ';']) {
            let opsets = range(written.trim())?;
            ranges.push(DomainRange { domain, opsets });
        }
    }
    (1..=MAX_ENTRIES).contains(&ranges.len()).then_some(ranges)
}

/// Whether it is opsets and can be nothing else, as a bare number can.
pub fn is_plainly_opsets(text: &str) -> bool {
    text.contains(|c: char| !c.is_ascii_digit() && c != ',') && ranges(text).is_some()
}

fn range(text: &str) -> Option<Opsets> {
    let found = RANGE.captures(text)?;
    let from = found["from"].parse().ok()?;
    let to = match found.name("to") {
        Some(to) => to.as_str().parse().ok()?,
        None if found.name("open").or(found.name("plus")).is_some() => Opsets::ENDLESS,
        None => from,
    };
    (1..=to).contains(&from).then_some(Opsets { from, to })
}
