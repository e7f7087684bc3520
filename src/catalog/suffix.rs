//! What follows a version's numbers, such as `rc1`, `.post2` or `-14-g0b7d2aa`.

use std::cmp::Ordering;

/// The length of the shortest hash that git prints by default.
const SHORT_HASH: usize = 7;

/// The parts of a suffix, in order.
#[derive(Debug, Clone)]
pub struct Suffix(Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
enum Part {
    /// A word with a known place, and the number after it.
    Staged {
        stage: Stage,
        number: u64,
    },
    Number(u64),
    Unknown(String),
}

/// Where a version stands beside the release with the same numbers.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// With its word, since nothing says whether `dev` comes before `nightly`.
    Development(String),
    Alpha,
    Beta,
    Candidate,
    Release,
    /// With its word, likewise.
    Fix(String),
}

/// What stands where a suffix has ended.
static END: Part = Part::Staged {
    stage: Stage::Release,
    number: 0,
};

impl Suffix {
    /// Reads a suffix in lower case.
    pub fn parse(text: &str) -> Self {
        let mut parts = Vec::new();
        let mut words = words(text).into_iter().peekable();
        while let Some(word) = words.next() {
            let number = words.peek().and_then(|next| next.parse::<u64>().ok());
            // A letter alone may as well be a fix, as in `1.1.1a`.
            let stage = Stage::named(word).filter(|_| word.len() > 1 || number.is_some());
            if let Some(stage) = stage {
                words.next_if(|_| number.is_some());
                let number = number.unwrap_or(0);
                parts.push(Part::Staged { stage, number });
            } else if let Ok(number) = word.parse() {
                if words.peek().is_some_and(|next| is_described_commit(next)) {
                    let stage = Stage::Fix("commits".to_owned());
                    parts.push(Part::Staged { stage, number });
                } else {
                    parts.push(Part::Number(number));
                }
            } else {
                parts.push(Part::Unknown(word.to_owned()));
            }
        }
        Self(parts)
    }

    /// Whether the version ends with its numbers.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Which of two versions with the same numbers came first, if that can be told.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        for index in 0..self.0.len().max(other.0.len()) {
            let own = self.0.get(index).unwrap_or(&END);
            let other = other.0.get(index).unwrap_or(&END);
            if own != other {
                return own.compare(other);
            }
        }
        Some(Ordering::Equal)
    }
}

impl Part {
    fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(own), Self::Number(other)) => Some(own.cmp(other)),
            (
                Self::Staged { stage, number },
                Self::Staged {
                    stage: other,
                    number: its,
                },
            ) => Some(stage.compare(other)?.then(number.cmp(its))),
            _ => None,
        }
    }
}

impl Stage {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "dev" | "nightly" | "snapshot" => Self::Development(word.to_owned()),
            "a" | "alpha" => Self::Alpha,
            "b" | "beta" => Self::Beta,
            "c" | "rc" | "pre" | "preview" => Self::Candidate,
            "post" | "p" | "patch" | "rev" | "fix" | "hotfix" | "sp" | "update" => {
                Self::Fix(word.to_owned())
            }
            _ => return None,
        })
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Development(a), Self::Development(b)) | (Self::Fix(a), Self::Fix(b)) => {
                (a == b).then_some(Ordering::Equal)
            }
            _ => Some(self.cmp(other)),
        }
    }
}

/// Splits at punctuation and between letters and digits, but keeps a commit hash whole.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut rest in text.split(|c: char| !c.is_alphanumeric()) {
        if is_commit_hash(rest) || is_described_commit(rest) {
            words.push(rest);
            continue;
        }
        while let Some(first) = rest.chars().next() {
            let end = rest.find(|c: char| c.is_ascii_digit() != first.is_ascii_digit());
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
            words.push(word);
            rest = after;
        }
    }
    words
}

/// Whether a word in the middle of a version is a commit hash.
pub fn is_commit_hash(word: &str) -> bool {
    // `0a20230901` is the end of an alpha's version, and `a20230901` its suffix.
    let is_dated_stage = word
        .split_once(['a', 'b', 'c'])
        .is_some_and(|(number, date)| {
            number.len() <= 2 && date.len() == 8 && date.parse::<u64>().is_ok()
        });
    is_long_hex(word) && word.parse::<u64>().is_err() && !is_dated_stage
}

/// The `g0b7d2aa` that `git describe` ends with.
fn is_described_commit(word: &str) -> bool {
    let hash = word.strip_prefix("git").or(word.strip_prefix('g'));
    hash.is_some_and(is_long_hex)
}

fn is_long_hex(word: &str) -> bool {
    word.len() >= SHORT_HASH && word.chars().all(|c| c.is_ascii_hexdigit())
}
