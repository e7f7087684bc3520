//! Keeps text from a file from giving orders to the CI runner that reads our output.
//!
//! GitHub obeys a line that starts with `::`, and `##[` anywhere. Azure obeys `##vso[`. A command
//! can form from several pieces of text, so each output is searched once it is whole.

use std::borrow::Cow;

use super::printable::{is_invisible, printable};

const ESCAPE: char = '\u{1b}';

/// How a format writes the `:` or `[` of a command so that no runner sees it.
#[derive(Clone, Copy)]
pub enum Disguise {
    /// For a terminal: another character of the same width.
    LookAlike,
    /// For HTML and Markdown.
    CharacterReference,
    /// For JSON, where a command can only be within a string.
    UnicodeEscape,
}

impl Disguise {
    fn of(self, sign: u8) -> String {
        match self {
            Self::LookAlike if sign == b':' => "\u{2236}".into(),
            Self::LookAlike => "\u{27e6}".into(),
            Self::CharacterReference => format!("&#{sign};"),
            Self::UnicodeEscape => format!("\\u{sign:04x}"),
        }
    }
}

/// `text` with one character of each workflow command disguised. It may hold colour codes.
pub fn defuse<'a>(text: impl Into<Cow<'a, str>>, disguise: Disguise) -> Cow<'a, str> {
    let text = text.into();
    let signs = command_signs(&text);
    if signs.is_empty() {
        return text;
    }
    let mut defused = String::new();
    let mut copied = 0;
    for at in signs {
        defused.extend([&text[copied..at], &disguise.of(text.as_bytes()[at])]);
        copied = at + 1;
    }
    defused.push_str(&text[copied..]);
    defused.into()
}

/// `text` as one line that neither a terminal nor a runner acts on.
pub fn loggable(text: &str) -> Cow<'_, str> {
    defuse(printable(text), Disguise::LookAlike)
}

/// Whether `text` would be a workflow command even in the middle of a line.
pub fn holds_command(text: &str) -> bool {
    text.match_indices('#')
        .any(|(at, _)| bracket_of_command(text, at + 1).is_some())
}

/// The offset of each command's first `:`, or of its `[`, in order.
fn command_signs(text: &str) -> Vec<usize> {
    let mut signs = Vec::from_iter(colon_of_command(text, 0));
    for at in memchr::memchr3_iter(b'\n', b'\r', b'#', text.as_bytes()) {
        signs.extend(match text.as_bytes()[at] {
            b'#' => bracket_of_command(text, at + 1),
            _ => colon_of_command(text, at + 1),
        });
    }
    signs
}

/// The first colon, if the line starts with `::` after any white space.
fn colon_of_command(text: &str, line_start: usize) -> Option<usize> {
    let mut line = Shown::new(text, line_start).skip_while(|(_, c)| c.is_whitespace());
    match (line.next()?, line.next()?) {
        ((at, ':'), (_, ':')) => Some(at),
        _ => None,
    }
}

/// The bracket, if a `#` is followed by another, any letters and `[`.
fn bracket_of_command(text: &str, after_hash: usize) -> Option<usize> {
    let mut rest = Shown::new(text, after_hash);
    let (_, '#') = rest.next()? else {
        return None;
    };
    let (at, c) = rest.find(|(_, c)| !c.is_ascii_alphabetic())?;
    (c == '[').then_some(at)
}

/// The characters to the end of a line, with their offsets, less those that may be stripped or
/// ignored on the way to a runner: colour codes and invisible characters.
struct Shown<'a> {
    chars: std::str::CharIndices<'a>,
    start: usize,
}

impl<'a> Shown<'a> {
    fn new(text: &'a str, start: usize) -> Self {
        let chars = text[start..].char_indices();
        Self { chars, start }
    }
}

impl Iterator for Shown<'_> {
    type Item = (usize, char);

    fn next(&mut self) -> Option<Self::Item> {
        let mut in_colour_code = false;
        for (at, c) in &mut self.chars {
            match c {
                '\n' | '\r' => return None,
                _ if in_colour_code => in_colour_code = !c.is_ascii_alphabetic(),
                ESCAPE => in_colour_code = true,
                _ if is_invisible(c) => {}
                _ => return Some((self.start + at, c)),
            }
        }
        None
    }
}
