//! Finds where directives start, and where something that was meant as one does.

use std::ops::Range;

use super::OPEN;
use crate::diagnostic::Diagnostic;

const KEYWORD: &str = "kernelsupport";
/// The characters that people, editors and other plugins put where `<<#` belongs.
const PUNCTUATION: [char; 8] = ['<', '{', '#', '\\', ' ', '\u{a0}', '«', '!'];

pub struct Opening {
    /// From the first bracket to the end of the keyword.
    pub span: Range<usize>,
    kind: Kind,
}

enum Kind {
    Exact,
    Misspelt,
    /// Escaped by a plugin that rewrote the Markdown before us.
    Mangled,
}

pub fn find(markdown: &str) -> Vec<Opening> {
    let mut openings = Vec::new();
    let mut end = 0;
    // 0xC2 starts `«`.
    for start in memchr::memchr3_iter(b'<', b'{', 0xC2, markdown.as_bytes()) {
        if start >= end && markdown[start..].starts_with(['<', '{', '«']) {
            let run = markdown[start..]
                .find(|c| !PUNCTUATION.contains(&c))
                .unwrap_or(markdown.len() - start);
            end = start + run;
            openings.extend(opening(markdown, start..end));
        }
    }
    openings
}

fn opening(markdown: &str, brackets: Range<usize>) -> Option<Opening> {
    let keyword = keyword_length(&markdown[brackets.end..])?;
    let end = brackets.end + keyword;
    if markdown[..end].ends_with(OPEN) {
        let start = end - OPEN.len();
        let backslashes = markdown[..start]
            .bytes()
            .rev()
            .take_while(|&byte| byte == b'\\')
            .count();
        return (backslashes % 2 == 0).then_some(Opening {
            span: start..end,
            kind: Kind::Exact,
        });
    }
    let (before, run, after) = (
        &markdown[..brackets.start],
        &markdown[brackets.clone()],
        &markdown[end..],
    );
    let kind = if run.contains("<\\<") {
        Kind::Mangled
    } else {
        Kind::Misspelt
    };
    let escaped = before.ends_with('\\') && matches!(kind, Kind::Misspelt);
    // One bracket is also a link's target or a heading's id, a comparison, or a tag without arguments.
    let doubled = run.contains("<<")
        || run.contains("{{")
        || run.contains('«')
        || matches!(kind, Kind::Mangled);
    let single = matches!(run, "<" | "<#" | "{#")
        && after.starts_with(' ')
        && !after.trim_start().starts_with(['}', '.'])
        && !before.ends_with('(');
    (!escaped && (doubled || single)).then_some(Opening {
        span: brackets.start..end,
        kind,
    })
}

/// The length of the word, or two words, at the start of `text` that resemble the keyword.
fn keyword_length(text: &str) -> Option<usize> {
    let is_word = |c: char| c.is_ascii_alphabetic() || matches!(c, '-' | '_' | '‐' | '‑' | '–');
    let word_end = |from: usize| {
        text[from..]
            .find(|c| !is_word(c))
            .map_or(text.len(), |at| from + at)
    };
    let first = word_end(0);
    if text[..first] == OPEN[3..] {
        return Some(first);
    }
    let second = text[first..].starts_with(' ').then(|| word_end(first + 1));
    [first]
        .into_iter()
        .chain(second)
        .filter(|end| (KEYWORD.len() - 2..KEYWORD.len() + 6).contains(end))
        .find(|&end| {
            let letters: String = text[..end]
                .chars()
                .filter(char::is_ascii_alphabetic)
                .map(|c| c.to_ascii_lowercase())
                .collect();
            strsim::osa_distance(&letters, KEYWORD) <= 2
        })
        // The space after the keyword may have been left out.
        .or_else(|| text.starts_with(&OPEN[3..]).then_some(OPEN.len() - 3))
}

impl Opening {
    /// What is wrong with the opening. `rest` is the line after it.
    pub fn problem(&self, rest: &str) -> Option<Diagnostic> {
        match self.kind {
            Kind::Exact if rest.is_empty() || rest.starts_with(|c: char| c.is_whitespace() || c == '>') => None,
            Kind::Exact | Kind::Misspelt => {
                let arguments = rest.split(['}', '»']).next().unwrap_or(rest);
                let arguments = arguments.split_once(">>").or(arguments.split_once('>')).map_or(arguments, |(inside, _)| inside);
                let arguments = Some(arguments.trim_start_matches(':').trim()).filter(|arguments| !arguments.is_empty()).unwrap_or("OpName");
                let problem = Diagnostic::error("this looks like a misspelt directive").help(format!("write `{OPEN} {arguments}>>`"));
                Some(problem.help("to show it as text, put it in backticks"))
            }
            Kind::Mangled => Some(
                Diagnostic::error("this directive was escaped, probably by a preprocessor that ran earlier and rewrote the Markdown")
                    .help("in book.toml, list that preprocessor under `[preprocessor.kernel-support]`, as in `before = [\"gettext\"]`")
                    .help("to show a directive as text, put it in backticks"),
            ),
        }
    }
}
