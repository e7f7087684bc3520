//! Reads a framework's version, which is often not semver, and says what the text alone settles.

use std::cmp::Ordering;
use std::fmt;

use super::suffix::{Suffix, is_commit_hash};
use crate::artifact::Name;

/// Words for the state of a branch, which is newer than any release.
const TIPS: [&str; 11] = [
    "dev",
    "develop",
    "head",
    "latest",
    "main",
    "master",
    "next",
    "nightly",
    "snapshot",
    "trunk",
    "unreleased",
];
/// What people put before a number without meaning anything by it.
const EMPTY_PREFIXES: [&str; 5] = ["v", "r", "rel", "release", "version"];
const SEPARATORS: [char; 5] = ['.', '-', '_', '/', ' '];
const YEARS: std::ops::RangeInclusive<u64> = 1990..=2099;

/// A version, as it was written and as it was understood.
#[derive(Debug, Clone)]
pub struct Version {
    text: Name,
    form: Form,
}

#[derive(Debug, Clone)]
enum Form {
    Numbered(Numbered),
    /// `nightly` or `main`.
    Tip,
    /// A commit hash, a code name, or a date that starts with the day.
    Opaque,
}

/// `v2.15.0rc1+cpu`.
#[derive(Debug, Clone)]
struct Numbered {
    scheme: Scheme,
    numbers: Vec<u64>,
    suffix: Suffix,
    /// What follows a `+`.
    local: Option<String>,
}

/// Numbers of different schemes say nothing about each other.
#[derive(Debug, Clone, PartialEq)]
enum Scheme {
    /// With its prefix, such as the `b` of `b4567`.
    Counted(String),
    /// `2024-01-15`.
    Date,
    /// `20240115`, with its number of digits.
    Timestamp(usize),
}

impl Version {
    /// Any text is a version, though it may not be comparable with another.
    pub fn new(text: &str) -> Self {
        let lower = text.trim().to_lowercase();
        let form = if TIPS.contains(&lower.as_str()) {
            Form::Tip
        } else {
            Numbered::parse(&lower).map_or(Form::Opaque, Form::Numbered)
        };
        let text = text.trim().into();
        Self { text, form }
    }

    /// Whether the two are written alike, but for letter case.
    pub fn is_written_as(&self, other: &Self) -> bool {
        self.text.eq_ignore_ascii_case(&other.text)
    }

    /// Which came first, or `None` if the texts do not settle it.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (&self.form, &other.form) {
            _ if self.is_written_as(other) => Some(Ordering::Equal),
            (Form::Numbered(own), Form::Numbered(other)) => own.compare(other),
            (Form::Numbered(_), Form::Tip) => Some(Ordering::Less),
            (Form::Tip, Form::Numbered(_)) => Some(Ordering::Greater),
            _ => None,
        }
    }

    /// Whether a person means this version by `typed`. `2.18` stands for its whole series, and
    /// `2.1.0` for `2.1.0+cpu` too.
    pub fn is_named_by(&self, typed: &Self) -> bool {
        match (&self.form, &typed.form) {
            (Form::Numbered(own), Form::Numbered(typed)) if typed.is_series() => {
                own.shares_numbers(typed, typed.numbers.len())
            }
            (Form::Numbered(own), Form::Numbered(typed)) if typed.local.is_none() => {
                own.compare_less_local(typed) == Some(Ordering::Equal)
            }
            _ => self.compare(typed) == Some(Ordering::Equal),
        }
    }

    /// The leading numbers. Empty for a version without any.
    pub fn numbers(&self) -> &[u64] {
        match &self.form {
            Form::Numbered(numbered) => &numbered.numbers,
            Form::Tip | Form::Opaque => &[],
        }
    }

    /// Whether nothing follows its numbers.
    pub fn is_only_numbers(&self) -> bool {
        matches!(&self.form, Form::Numbered(numbered) if numbered.is_only_numbers())
    }

    /// Whether the two are numbered, and agree in their first `count` numbers.
    pub fn shares_numbers(&self, other: &Self, count: usize) -> bool {
        match (&self.form, &other.form) {
            (Form::Numbered(own), Form::Numbered(other)) => own.shares_numbers(other, count),
            _ => false,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Numbered {
    fn parse(text: &str) -> Option<Self> {
        let (public, local) = match text.split_once('+') {
            Some((public, local)) => (public, Some(local.to_owned())),
            None => (text, None),
        };
        // An epoch, as in `1!2.0`, outranks the numbers that follow it.
        if public.contains(['!', ':']) || starts_with_day_or_month(public) {
            return None;
        }
        let (prefix, rest) = public.split_at(public.find(|c: char| c.is_ascii_digit())?);
        let first_word_start = prefix.trim_end_matches(|c: char| c.is_alphanumeric()).len();
        if is_hash_alone(first_word(&public[first_word_start..])) {
            return None;
        }
        let (numbers, suffix) = leading_numbers(rest)?;
        Some(Self {
            scheme: Scheme::new(prefix, rest, &numbers),
            numbers,
            suffix: Suffix::parse(suffix),
            local,
        })
    }

    fn is_series(&self) -> bool {
        self.numbers.len() < 3 && self.is_only_numbers()
    }

    fn is_only_numbers(&self) -> bool {
        self.suffix.is_empty() && self.local.is_none()
    }

    /// `2.18` has as many zeros after it as it needs.
    fn number(&self, index: usize) -> u64 {
        self.numbers.get(index).copied().unwrap_or(0)
    }

    fn shares_numbers(&self, other: &Self, count: usize) -> bool {
        self.scheme == other.scheme && (0..count).all(|at| self.number(at) == other.number(at))
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self.compare_less_local(other)?, &self.local, &other.local) {
            (Ordering::Equal, Some(own), Some(other)) if own != other => None,
            (Ordering::Equal, own, other) => Some(own.is_some().cmp(&other.is_some())),
            (unequal, ..) => Some(unequal),
        }
    }

    fn compare_less_local(&self, other: &Self) -> Option<Ordering> {
        if self.scheme != other.scheme {
            return None;
        }
        for index in 0..self.numbers.len().max(other.numbers.len()) {
            if self.number(index) != other.number(index) {
                return Some(self.number(index).cmp(&other.number(index)));
            }
        }
        self.suffix.compare(&other.suffix)
    }
}

impl Scheme {
    fn new(prefix: &str, digits_on: &str, numbers: &[u64]) -> Self {
        let first = first_word(digits_on);
        let prefix = prefix.trim_end_matches(SEPARATORS);
        let prefix = if EMPTY_PREFIXES.contains(&prefix) {
            ""
        } else {
            prefix
        };
        let is_dashed = digits_on[first.len()..].starts_with(['-', '/']);
        if !prefix.is_empty() {
            Self::Counted(prefix.to_owned())
        } else if is_timestamp(first) {
            Self::Timestamp(first.len())
        } else if is_dashed && numbers.len() > 1 && YEARS.contains(&numbers[0]) {
            Self::Date
        } else {
            Self::Counted(String::new())
        }
    }
}

/// The numbers at the start of `text` that one kind of separator joins, and the rest.
fn leading_numbers(text: &str) -> Option<(Vec<u64>, &str)> {
    let separator = text.chars().find(|c| !c.is_ascii_digit());
    let separator = separator.filter(|c| SEPARATORS.contains(c));
    let mut numbers = Vec::new();
    let mut rest = text;
    loop {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        numbers.push(rest[..rest.len() - after.len()].parse().ok()?);
        match separator.and_then(|separator| after.strip_prefix(separator)) {
            Some(next) if starts_with_number(next) => rest = next,
            _ => return Some((numbers, after)),
        }
    }
}

fn starts_with_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit()) && !is_commit_hash(first_word(text))
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap_or(text)
}

/// Whether a version that starts with `word` may be a commit hash, even a short or all-digit one.
fn is_hash_alone(word: &str) -> bool {
    let word = word.trim_start_matches("git").trim_start_matches('g');
    if !word.chars().all(|c| c.is_ascii_hexdigit()) {
        return false;
    }
    let is_prefixed_number = word.chars().skip(1).all(|c| c.is_ascii_digit());
    match word.len() {
        0..4 => false,
        4..7 => !is_prefixed_number,
        _ => !is_timestamp(word),
    }
}

/// `20240115`, with or without a time after it.
fn is_timestamp(word: &str) -> bool {
    let Some(date) = word.get(..8).and_then(|date| date.parse::<u64>().ok()) else {
        return false;
    };
    let (year, month, day) = (date / 10_000, date / 100 % 100, date % 100);
    let is_date = YEARS.contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day);
    is_date && word.chars().all(|c| c.is_ascii_digit())
}

/// `15.01.2024` or `Q1 2024`, whose first number counts for least.
fn starts_with_day_or_month(text: &str) -> bool {
    let runs = text.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<u64> = runs.filter_map(|digits| digits.parse().ok()).collect();
    match numbers.split_last() {
        Some((year, before)) if YEARS.contains(year) && (1..=2).contains(&before.len()) => {
            before.iter().all(|number| (1..=31).contains(number))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(a: &str, b: &str) -> Option<Ordering> {
        Version::new(a).compare(&Version::new(b))
    }

    #[test]
    fn versions_are_ordered_as_they_were_released() {
        let histories = [
            "2.9.3 2.14.0 2.14.0.600 2.14.1 2.15.0.dev20230901 2.15.0a1 2.15.0a20230901 2.15.0b1",
            "2.15.0-beta.2 2.15.0-rc0 2.15.0rc2.dev1 2.15.0RC2 2.15.0rc10 2.15 2.15.0.post1",
            "2.15.0.post2 2.15.0.post10 v2.15.1 2.15.1+cpu r2.16 release-3 10.0 nightly",
            "1.0 1.0-hotfix 1.0-hotfix2 1.0.1 1.1-SNAPSHOT 1.1",
            "2.1.0 2.1.0-9-gf3a9c1e 2.1.0-14-g0b7d2aa 2.2.0a0+git0b7d2aa 2.2.0",
            "1.0-1 1.0-2 1.0-10 1.1-unheard-of 1.2.3f9a1c2 2_0_0",
            "b999 b1899 b4567 b10000 main",
            "2023-12-31 2024-01-15 2024-1-20 2024-10-01",
            "20231231 20240115",
            "23.12 24.01 2024.1 2024.10",
        ];
        for history in histories {
            let versions: Vec<&str> = history.split(' ').collect();
            for (index, older) in versions.iter().enumerate() {
                for newer in &versions[index + 1..] {
                    assert_eq!(
                        compare(older, newer),
                        Some(Ordering::Less),
                        "{older} {newer}"
                    );
                    assert_eq!(compare(newer, older), Some(Ordering::Greater));
                }
            }
        }
    }

    #[test]
    fn what_the_texts_do_not_settle_is_not_guessed() {
        let pairs = [
            ("0b7d2aa", "f3a9c1e"),
            ("1a23456", "3b45678"),
            ("1234567", "7654321"),
            ("1f2e", "3a9c"),
            ("git-3f9a1c2", "git-7b2e9d0"),
            ("3f9a1c2", "2.0"),
            ("1.0-3f9a1c2", "1.0-7b2e9d0"),
            ("1.0.3f9a1c2", "1.0.7b2e9d0"),
            ("1.0+cpu", "1.0+cu118"),
            ("1.0", "1.0-custom"),
            ("1.0", "1.0-1"),
            ("1.1.1", "1.1.1a"),
            ("1.0-dev", "1.0-nightly"),
            ("main", "nightly"),
            ("legacy", "2.0"),
            ("bookworm", "trixie"),
            ("b4567", "1.0"),
            ("20240115", "2.0"),
            ("2024-01-15", "2.0"),
            ("15.01.2024", "20.12.2023"),
            ("Q1 2024", "Q4 2023"),
            ("Jan 2024", "Feb 2024"),
            ("1!1.0", "2.0"),
        ];
        for (a, b) in pairs {
            assert_eq!((compare(a, b), compare(b, a)), (None, None), "{a} {b}");
        }
    }
}
