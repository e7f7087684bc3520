//! Which versions a note is about: `2.18.1`, `2.18`, or `>=2.18, <2.21`.

use super::timeline::Timeline;
use super::version::Version;
use crate::diagnostic::{Diagnostic, Result};

/// Longer signs come first, so that `>=` is not read as `>`.
const SIGNS: [(&str, Relation); 7] = [
    (">=", Relation::From),
    ("<=", Relation::UpTo),
    (">", Relation::After),
    ("<", Relation::Before),
    ("=", Relation::Is),
    ("^", Relation::Compatible),
    ("~", Relation::SameSeries),
];

/// Bounds that a version must all meet.
#[derive(Debug)]
pub struct Requirement(Vec<Bound>);

#[derive(Debug)]
struct Bound {
    relation: Relation,
    version: Version,
}

#[derive(Debug, Clone, Copy)]
enum Relation {
    Is,
    From,
    After,
    UpTo,
    Before,
    /// From this version, with the same numbers up to the first that is not zero.
    Compatible,
    /// From this version, with the same first two numbers.
    SameSeries,
}

impl Requirement {
    /// Reads bounds that commas separate.
    pub fn parse(text: &str) -> Result<Self> {
        if matches!(text.trim(), "*" | "x" | "X") {
            return Ok(Self(Vec::new()));
        }
        let bounds: Result<Vec<Bound>> = text.split(',').map(Bound::parse).collect();
        bounds.map(Self)
    }

    /// Fails if it rests on an order that the timeline does not settle.
    pub fn is_met_by(&self, version: &Version, timeline: &Timeline) -> Result<bool> {
        let mut answer = Ok(true);
        for bound in &self.0 {
            match bound.is_met_by(version, timeline) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(unsettled) => answer = Err(unsettled),
            }
        }
        answer
    }
}

impl Bound {
    fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let signed = SIGNS.iter().find(|(sign, _)| text.starts_with(sign));
        let (sign, relation) = signed.copied().unwrap_or(("", Relation::Is));
        let mut version = text[sign.len()..].trim();
        // `2.*` is the series `2`.
        while let Some((series, "*" | "x" | "X")) = version.rsplit_once('.') {
            version = series;
        }
        if version.is_empty() || version.contains(['<', '>', '=', '^', '~', '*', '|']) {
            let problem = Diagnostic::error(format!("`{text}` is not a version requirement"));
            return Err(problem.help("write one like \"2.18.1\", \"2.18\" or \">=2.18, <2.21\""));
        }
        let version = Version::new(version);
        Ok(Self { relation, version })
    }

    fn is_met_by(&self, version: &Version, timeline: &Timeline) -> Result<bool> {
        let bound = &self.version;
        let is_named = timeline.is_named(version, bound);
        let shared_numbers = match self.relation {
            Relation::Is => return Ok(is_named),
            Relation::From => return Ok(timeline.compare(version, bound)?.is_ge()),
            Relation::Before => return Ok(timeline.compare(version, bound)?.is_lt()),
            Relation::UpTo => return Ok(is_named || timeline.compare(version, bound)?.is_le()),
            Relation::After => return Ok(!is_named && timeline.compare(version, bound)?.is_gt()),
            Relation::SameSeries => 2,
            Relation::Compatible => 1 + bound.numbers().iter().take_while(|&&n| n == 0).count(),
        };
        let shared_numbers = shared_numbers.min(bound.numbers().len());
        Ok(version.shares_numbers(bound, shared_numbers)
            && timeline.compare(version, bound)?.is_ge())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSIONS: &str = "1.9 2.0.0rc1 2.0.0 2.0.1 2.0.1.post1 2.1.0+cpu 3.0 nightly";

    fn meeting(requirement: &str) -> String {
        let versions: Vec<Version> = VERSIONS.split(' ').map(Version::new).collect();
        let timeline = Timeline::new(versions.clone(), &[]);
        let requirement = Requirement::parse(requirement).unwrap();
        let met = versions
            .iter()
            .filter(|version| requirement.is_met_by(version, &timeline).unwrap());
        met.map(Version::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_requirement_follows_the_order_of_history() {
        let cases = [
            ("*", VERSIONS),
            ("2.0.1", "2.0.1"),
            ("=2.1.0", "2.1.0+cpu"),
            ("2.0", "2.0.0rc1 2.0.0 2.0.1 2.0.1.post1"),
            ("3.*", "3.0"),
            ("nightly", "nightly"),
            ("<2.0", "1.9 2.0.0rc1"),
            (">=3", "3.0 nightly"),
            (">2.0", "2.1.0+cpu 3.0 nightly"),
            (">2.0.1, <= 2.1.0", "2.0.1.post1 2.1.0+cpu"),
            ("^2.0.1", "2.0.1 2.0.1.post1 2.1.0+cpu"),
            ("~2.0.1", "2.0.1 2.0.1.post1"),
        ];
        for (requirement, expected) in cases {
            assert_eq!(meeting(requirement), expected, "{requirement}");
        }
    }

    #[test]
    fn a_garbled_requirement_is_refused() {
        for text in ["", ">=", ">=2.18 <2.21", "=>2", "2,", "!=2", "1 || 2"] {
            assert!(Requirement::parse(text).is_err(), "{text}");
        }
    }
}
