//! Splits a directive's arguments, or one of `show`'s, into words, `=` and `,`.

use std::ops::Range;

use crate::diagnostic::Diagnostic;
use crate::word::{Flaw, Word};

const DOUBLE_QUOTES: [char; 3] = ['"', '“', '”'];
const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];

/// A piece of the arguments.
#[derive(Debug)]
pub enum Token {
    Word(Word),
    Equals(Range<usize>),
    Comma(Range<usize>),
}

/// What a space outside quotes does.
#[derive(Clone, Copy, PartialEq)]
pub enum Spaces {
    /// It ends a word, as in a directive.
    Separate,
    /// It is part of the word, since a shell has done the splitting.
    Belong,
}

/// The tokens of `text`, which starts at `offset` of the text that spans refer to.
pub fn tokenize(text: &str, offset: usize, spaces: Spaces) -> Result<Vec<Token>, Flaw> {
    let mut tokens = Vec::new();
    let end = offset + text.len();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = end - rest.len();
        let (token, after) = match first {
            '=' => (Token::Equals(start..start + 1), &rest[1..]),
            ',' => (Token::Comma(start..start + 1), &rest[1..]),
            _ => {
                let (word, after) = split_word(rest, spaces).ok_or_else(|| Flaw {
                    span: start..end,
                    problem: Diagnostic::error("this quote is never closed"),
                })?;
                let (text, span) = (unescaped(word), start..end - after.len());
                (Token::Word(Word { text, span }), after)
            }
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    Ok(tokens)
}

/// The word at the start of `text`, less its quotes, and what follows. `None` if a quote is open.
fn split_word(text: &str, spaces: Spaces) -> Option<(&str, &str)> {
    for quotes in [DOUBLE_QUOTES, SINGLE_QUOTES] {
        if let Some(quoted) = text.strip_prefix(quotes) {
            return quoted.split_once(quotes);
        }
    }
    // A comma belongs to the word in a glob's `{a,b}` and in a dtype such as `map(int64,string)`.
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            '{' | '(' => depth += 1,
            '}' | ')' => depth -= 1,
            _ => {}
        }
        let is_separator = c == '=' || (c == ',' && depth <= 0);
        if is_separator || (c.is_whitespace() && spaces == Spaces::Separate) {
            return Some((text[..at].trim_end(), &text[at..]));
        }
    }
    Some((text.trim_end(), ""))
}

/// Markdown formatters escape `*` and `_`.
fn unescaped(word: &str) -> String {
    if word.contains('\\') {
        word.replace("\\*", "*").replace("\\_", "_")
    } else {
        word.to_owned()
    }
}
