//! Reads a cell that says what a device supports.

use super::dtypes;
use super::marks::{self, OwnMark};
use super::opsets::{self, DomainRange};
use crate::artifact::{Name, Status};
use crate::diagnostic::{Diagnostic, Result};

/// The most characters in a mark that a remark follows.
const MAX_MARK_CHARS: usize = 32;

/// The words that the user adds to the usual ones.
#[derive(Clone, Copy, Default)]
pub struct Vocabulary<'o> {
    pub marks: &'o [OwnMark],
    pub dtypes: &'o [Name],
}

/// What one cell says.
#[derive(Default)]
pub struct Support<'t> {
    pub status: Status,
    /// The word or symbol that gave the status, if one did.
    pub mark: Option<&'t str>,
    /// If there are any, the others are not supported.
    pub dtypes: Vec<&'t str>,
    /// If there are any, the others are not supported.
    pub opsets: Vec<DomainRange<'t>>,
    /// The rest of its text.
    pub remark: Option<&'t str>,
}

impl Vocabulary<'_> {
    /// In a column that has opsets, a bare number is one too.
    pub fn read<'t>(&self, text: &'t str, column_has_opsets: bool) -> Result<Support<'t>> {
        if text.is_empty() {
            return Ok(Support::plain(Status::Unknown));
        }
        if column_has_opsets && let Some(opsets) = opsets::ranges(text) {
            return Ok(Support {
                opsets,
                ..Support::default()
            });
        }
        if let Some(support) = self.marked(text, "")? {
            return Ok(support);
        }
        if let Some(support) = self.listed(text)? {
            return Ok(support);
        }
        for (mark, rest) in splits(text) {
            if let Some(support) = self.marked(mark, rest)? {
                return Ok(support);
            }
        }
        Err(self.unreadable(text))
    }

    /// `f16, f32`, perhaps with remarks in brackets.
    fn listed<'t>(&self, text: &'t str) -> Result<Option<Support<'t>>> {
        let mut support = Support::default();
        let mut remarks = Vec::new();
        for part in dtypes::split_outside_brackets(text.trim_matches(['[', ']', '{', '}']), ",;") {
            let (list, remark) = part.split_once(" (").unwrap_or((part, ")"));
            let (Some(list), Some(remark)) =
                (dtypes::list(list, self.dtypes), remark.strip_suffix(')'))
            else {
                return Ok(None);
            };
            support.dtypes.extend(list);
            remarks.extend(Some(remark).filter(|it| !it.is_empty()));
        }
        support.remark = match (&support.dtypes[..], &remarks[..]) {
            ([], _) => return Ok(None),
            (_, []) => None,
            ([_], &[remark]) => Some(remark),
            // Only the whole text says which dtype a remark is about.
            _ => Some(text),
        };
        for remark in remarks {
            self.require_agreement(text, Status::Yes, remark)?;
        }
        Ok(Some(support))
    }

    /// `None` if `mark` is none.
    fn marked<'t>(&self, mark: &'t str, rest: &'t str) -> Result<Option<Support<'t>>> {
        let Some(status) = marks::status_of(mark, self.marks) else {
            return Ok(None);
        };
        let rest = bare(rest);
        self.require_agreement(mark, status, rest)?;
        let mut support = match (status, self.listed(rest)?) {
            _ if rest.is_empty() || self.status_in_words(rest).is_some() => Support::plain(status),
            (Status::Yes, Some(listed)) => listed,
            (Status::No, Some(_)) => {
                let problem = Diagnostic::error(format!(
                    "`{mark}` says nothing of other dtypes than `{rest}`"
                ));
                return Err(problem.help("list the dtypes that do run"));
            }
            _ => Support::with_remark(status, rest),
        };
        support.mark = Some(mark.trim());
        Ok(Some(support))
    }

    /// A number after a mark is a footnote's, and no status.
    fn status_in_words(&self, text: &str) -> Option<Status> {
        marks::status_of(text, self.marks).filter(|_| !text.starts_with(char::is_numeric))
    }

    /// Fails if a remark is another status, or has one: `✅ f32 ❌ f16`, `yes: f32, no: f16`.
    fn require_agreement(&self, first: &str, status: Status, remark: &str) -> Result<()> {
        let symbols = remark.matches(|c: char| !c.is_ascii() && !"×√–—".contains(c));
        let labels = remark.split(' ').filter_map(|word| word.strip_suffix(':'));
        let labels = labels.filter(|word| ["yes", "no"].contains(&word.to_lowercase().as_str()));
        for part in [remark].into_iter().chain(symbols).chain(labels) {
            if self.status_in_words(part).is_some_and(|own| own != status) {
                let problem = Diagnostic::error(format!("`{first}` and `{part}` disagree"));
                return Err(problem.help("keep one status, or list only the dtypes that run"));
            }
        }
        Ok(())
    }

    fn unreadable(&self, text: &str) -> Diagnostic {
        let (known, other): (Vec<&str>, Vec<&str>) = dtypes::words(text)
            .into_iter()
            .partition(|word| dtypes::is_dtype(word, self.dtypes));
        if let [word] = other[..]
            && self.status_in_words(word).is_none()
            && (!known.is_empty() || dtypes::meant_by(word).is_some())
        {
            return dtypes::not_a_dtype(word);
        }
        let problem = if text.eq_ignore_ascii_case("x") {
            Diagnostic::error(format!(
                "`{text}` means yes in some tables and no in others"
            ))
        } else {
            Diagnostic::error(format!("`{text}` is not a status, dtypes or opsets"))
        };
        problem.help(format!(
            "write yes, no or partial, or say what it means: `--mark '{text}=STATUS'`"
        ))
    }
}

impl<'t> Support<'t> {
    /// After a yes, a remark may name opsets or make an exception.
    fn with_remark(status: Status, remark: &'t str) -> Self {
        let lower = remark.to_lowercase();
        let names_opsets = lower.ends_with(['+', ')']) || lower.starts_with("opset");
        let is_exception = lower.starts_with("except") || lower.starts_with("but ");
        match (status, opsets::ranges(remark)) {
            (Status::Yes, Some(opsets)) if names_opsets => Self {
                opsets,
                ..Self::default()
            },
            _ => Self {
                remark: Some(remark),
                ..Self::plain(status.max(if is_exception {
                    Status::Conditional
                } else {
                    status
                }))
            },
        }
    }

    fn plain(status: Status) -> Self {
        Self {
            status,
            ..Self::default()
        }
    }
}

/// The ways to take `text` for a mark and a remark, the longest mark first.
///
/// A word needs punctuation after it, since "no bias" is not a no. Nor is "-5" a dash.
fn splits(text: &str) -> Vec<(&str, &str)> {
    let mut splits = Vec::new();
    for (at, _) in text.char_indices().skip(1).take(MAX_MARK_CHARS) {
        let (mark, rest) = text.split_at(at);
        let is_symbol = !mark.is_ascii() && !mark.contains(char::is_alphanumeric);
        let is_shortcode = mark.starts_with(':');
        let is_set_off = ["(", ":", ", ", "; ", ". ", "*", "^", "- ", "– ", "— "]
            .iter()
            .any(|start| rest.trim_start().starts_with(start));
        if is_symbol || is_shortcode || is_set_off {
            splits.push((mark, rest));
        }
    }
    splits.reverse();
    splits
}

/// A remark less the punctuation that sets it off.
fn bare(rest: &str) -> &str {
    let rest = rest.trim_start_matches([' ', ':', ',', ';', '.', '-', '–', '—', '/']);
    let inner = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    inner.filter(|it| !it.contains(')')).unwrap_or(rest).trim()
}
