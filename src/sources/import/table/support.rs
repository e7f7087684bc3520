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
        if let Some(support) = self.listed(text) {
            return Ok(support);
        }
        for (mark, rest) in splits(text) {
            if let Some(support) = self.marked(mark, rest)? {
                return Ok(support);
            }
        }
        Err(self.unreadable(text))
    }

    /// `f16, f32`, perhaps with a remark in brackets after it.
    fn listed<'t>(&self, text: &'t str) -> Option<Support<'t>> {
        let (list, remark) = match text.split_once(" (") {
            Some((list, remark)) => (list, Some(remark.strip_suffix(')')?)),
            None => (text, None),
        };
        Some(Support {
            dtypes: dtypes::list(list, self.dtypes)?,
            remark,
            ..Support::default()
        })
    }

    /// `None` if `mark` is none.
    fn marked<'t>(&self, mark: &'t str, rest: &'t str) -> Result<Option<Support<'t>>> {
        let Some(status) = marks::status_of(mark, self.marks) else {
            return Ok(None);
        };
        let mut support = Support::plain(status);
        let rest = bare(rest);
        match marks::status_of(rest, self.marks) {
            _ if rest.is_empty() => {}
            Some(same) if same == status => {}
            // A number after a mark is a footnote's.
            Some(_) if !rest.starts_with(char::is_alphanumeric) => {
                let problem = Diagnostic::error(format!("`{mark}` and `{rest}` disagree"));
                return Err(problem.help("keep one mark, or give each a column"));
            }
            // After any other mark, a list could be of what works or of what does not.
            _ => match self.listed(rest).filter(|_| status == Status::Yes) {
                Some(listed) => support = listed,
                None => support.remark = Some(rest),
            },
        }
        support.mark = Some(mark.trim());
        Ok(Some(support))
    }

    fn unreadable(&self, text: &str) -> Diagnostic {
        let (known, other): (Vec<&str>, Vec<&str>) = dtypes::words(text)
            .into_iter()
            .partition(|word| dtypes::is_dtype(word, self.dtypes));
        if let [word] = other[..]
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
            "write yes, no or partial, or say what it means: `--mark '{text}=yes'`"
        ))
    }
}

impl Support<'_> {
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
        let is_set_off = ["(", ":", ", ", "; ", ". ", "*", "- ", "– ", "— "]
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
