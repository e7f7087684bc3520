//! Orders frameworks' versions, which are often not semver: `2.15.0.post1`, `2.14.0.600`, `2.16.0rc1`.

/// A version's place in the order of releases.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VersionKey {
    /// The leading numbers, less trailing zeros. A version without any, such as `nightly`, is the newest.
    numbers: Vec<u64>,
    suffix: Vec<Part>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Development,
    PreRelease(String),
    End,
    PostRelease,
    Number(u64),
}

impl VersionKey {
    pub fn new(version: &str) -> Self {
        let (mut numbers, suffix) = split(version);
        if numbers.is_empty() {
            numbers.push(u64::MAX);
        }
        while numbers.last() == Some(&0) {
            numbers.pop();
        }
        let runs = suffix.as_bytes().chunk_by(|a, b| {
            (a.is_ascii_digit(), a.is_ascii_alphabetic())
                == (b.is_ascii_digit(), b.is_ascii_alphabetic())
        });
        let parts = runs.filter_map(|run| {
            let word = String::from_utf8_lossy(run).to_lowercase();
            Some(match word.as_str() {
                "dev" | "nightly" | "snapshot" => Part::Development,
                "post" | "p" | "patch" | "rev" | "+" => Part::PostRelease,
                _ if run[0].is_ascii_digit() => Part::Number(word.parse().unwrap_or(u64::MAX)),
                _ if run[0].is_ascii_alphabetic() => Part::PreRelease(word),
                _ => return None,
            })
        });
        Self {
            numbers,
            suffix: parts.chain([Part::End]).collect(),
        }
    }
}

/// The version as a semver requirement sees it: its first three numbers.
pub fn as_semver(version: &str) -> semver::Version {
    let (numbers, _) = split(version);
    let number = |at: usize| numbers.get(at).copied().unwrap_or(0);
    semver::Version::new(number(0), number(1), number(2))
}

fn split(version: &str) -> (Vec<u64>, &str) {
    let version = version
        .strip_prefix(['v', 'V', 'r'])
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(version);
    let (numbers, suffix) = version.split_at(
        version
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(version.len()),
    );
    (
        numbers
            .split('.')
            .filter_map(|number| number.parse().ok())
            .collect(),
        suffix,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_as_they_were_released() {
        let released = [
            "2.9.3",
            "2.14.0",
            "2.14.0.600",
            "2.14.1",
            "2.15.0.dev20230901",
            "2.15.0a1",
            "2.15.0-rc0",
            "2.15.0rc2",
            "2.15.0rc10",
            "2.15",
            "2.15.0.post1",
            "2.15.0.post10",
            "v2.15.1",
            "2.15.1+cpu",
            "10.0",
            "nightly",
        ];
        for pair in released.windows(2) {
            assert!(
                VersionKey::new(pair[0]) < VersionKey::new(pair[1]),
                "{pair:?}"
            );
        }
    }
}
