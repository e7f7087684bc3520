//! Recognises the start of a directive in any spelling, so that a misspelt one is not left as text.

use crate::text::is_invisible;

/// The keyword's letters.
const KEYWORD: &str = "kernelsupport";
/// How many letters may be wrong.
const MAX_TYPOS: usize = 2;
/// In characters. Leaves room for what stands between the letters.
const MAX_KEYWORD_LENGTH: usize = 2 * KEYWORD.len();

/// The offset of each character that looks like an opening bracket, in order.
pub fn opening_brackets(markdown: &str) -> Vec<usize> {
    // The numbers are the first bytes of the look-alikes in UTF-8.
    let bytes = markdown.as_bytes();
    let candidates = memchr::memchr3_iter(b'<', b'{', 0xC2, bytes)
        .chain(memchr::memchr3_iter(0xE2, 0xE3, 0xEF, bytes));
    let mut offsets: Vec<usize> = candidates
        .filter(|&at| markdown[at..].starts_with(|c| matches!(plain(c), '<' | '{' | '«')))
        .collect();
    offsets.sort();
    offsets
}

/// What people, editors and other plugins put where `<<#` belongs.
pub struct Brackets {
    /// In plain characters.
    pub signs: String,
    /// The bytes that it takes in the chapter.
    pub length: usize,
}

impl Brackets {
    /// Reads them from the start of `text`.
    pub fn read(text: &str) -> Self {
        let mut brackets = Self {
            signs: String::new(),
            length: text.len(),
        };
        for (at, c) in plain_chars(text) {
            if !matches!(c, '<' | '{' | '«' | '#' | '\\' | '!' | ' ') {
                brackets.length = at;
                break;
            }
            brackets.signs.push(c);
        }
        brackets
    }

    /// Whether there are two brackets, which prose and HTML seldom have.
    pub fn are_doubled(&self) -> bool {
        let signs = self.signs.replace(' ', "");
        signs.contains("<<") || signs.contains("{{") || signs.contains('«')
    }

    /// The length of what resembles the keyword at the start of `text`, which follows them.
    pub fn keyword_length(&self, text: &str) -> Option<usize> {
        let mut letters = String::new();
        for (at, c) in plain_chars(text)
            .chain([(text.len(), ' ')])
            .take(MAX_KEYWORD_LENGTH)
        {
            if c.is_alphabetic() {
                letters.push(c.to_ascii_lowercase());
            } else if resembles_keyword(&letters) {
                return Some(at);
            } else if !self.allow_in_keyword(c) {
                break;
            }
        }
        None
    }

    fn allow_in_keyword(&self, c: char) -> bool {
        // After `<<#` nothing else can be meant, but `<< [Kernel support](a.md)` is a link.
        matches!(c, '-' | '_' | ' ' | '\\') || (self.signs.contains('#') && self.are_doubled())
    }
}

fn resembles_keyword(letters: &str) -> bool {
    letters.chars().count().abs_diff(KEYWORD.len()) <= MAX_TYPOS
        && strsim::osa_distance(letters, KEYWORD) <= MAX_TYPOS
}

/// The characters that a reader sees in `text`, with their offsets.
fn plain_chars(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices()
        .filter(|&(_, c)| !is_invisible(c))
        .map(|(at, c)| (at, plain(c)))
}

/// The common character that `c` looks like, or else `c`.
fn plain(c: char) -> char {
    match c {
        '\n' | '\r' => c,
        '‹' | '⟨' | '〈' | '﹤' | '❮' => '<',
        '≪' | '⟪' | '《' => '«',
        '♯' | '﹟' => '#',
        '‐'..='―' | '−' | '﹣' => '-',
        // The full-width forms of ASCII, in its order.
        '！'..='～' => char::from(b'!' + (u32::from(c) - u32::from('！')) as u8),
        c if c.is_whitespace() => ' ',
        c => c,
    }
}
