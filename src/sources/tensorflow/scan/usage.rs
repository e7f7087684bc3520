//! Finds the lines of a file's code that may register, before it is preprocessed.

use super::libraries::is_library_macro;
use super::lines::{LogicalLine, LogicalLines};
use super::macros::MacroIndex;
use super::markers::{RUN_TIME_CALLS, run_time_call};
use super::tokens::is_word;
use super::tree::TreeFile;
use crate::artifact::Name;

/// Where a file may register.
#[derive(Default)]
pub struct Usage {
    pub lines: Vec<u32>,
    /// The words of the statements that start on those lines.
    pub words: Vec<Name>,
}

impl Usage {
    /// Reads the code of `file`, in every branch of every `#if`.
    pub fn of(file: &TreeFile, macros: &MacroIndex) -> Self {
        let mut usage = Self::default();
        let mut in_registration = false;
        let mut previous_token = ";";
        let mut lines = LogicalLines::of(&file.text).peekable();
        while let Some(line) = lines.next() {
            if line.tokens[0] == "#" {
                continue;
            }
            let starts_statement = matches!(previous_token, ";" | "{" | "}" | ")");
            let may_register = line.tokens.iter().any(|token| macros.may_register(token))
                || has_run_time_call(&line, lines.peek())
                || (file.may_include_kernels()
                    && starts_statement
                    && is_stray_call(&line, &file.text, macros));
            if may_register {
                usage.lines.push(line.number);
                in_registration = true;
            }
            previous_token = line.tokens[line.tokens.len() - 1];
            if in_registration {
                let words = line.tokens.iter().filter(|token| is_word(token));
                usage.words.extend(words.map(|&word| Name::from(word)));
                in_registration = !matches!(previous_token, ";" | "{" | "}");
            }
        }
        usage
    }
}

/// The arguments, which tell a call from a declaration, may start on the `next` line.
fn has_run_time_call(line: &LogicalLine, next: Option<&LogicalLine>) -> bool {
    let mut tokens = line.tokens.iter();
    let Some(start) = tokens.position(|token| RUN_TIME_CALLS.contains(token)) else {
        return false;
    };
    let next = next.map_or(&[][..], |next| &next.tokens);
    run_time_call(&[&line.tokens[start..], next].concat()).is_some()
}

/// Whether the line calls, outside any function, what may be a macro of a missing header.
/// Braces cannot be counted before the `#if`s are decided, so this goes by the indentation.
fn is_stray_call(line: &LogicalLine, text: &str, macros: &MacroIndex) -> bool {
    let [name, "(", ..] = line.tokens[..] else {
        return false;
    };
    let before = &text[..line.span.start];
    let is_unindented = before.is_empty() || before.ends_with('\n');
    is_unindented
        && is_word(name)
        && name != "static_assert"
        && !is_library_macro(name)
        && !macros.is_defined(name)
}
