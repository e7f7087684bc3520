//! The directives of one file, read with no regard for which `#if`s hold.

use std::ops::{Range, RangeInclusive};

use super::libraries::HeaderName;
use super::lines::{LogicalLine, LogicalLines};
use super::tokens::is_word;
use crate::artifact::Name;

/// What a file's directives say.
#[derive(Default)]
pub struct Outline {
    pub directives: Vec<DirectiveLine>,
    pub includes: Vec<Inclusion>,
    pub macros: Vec<MacroLine>,
    pub conditionals: Vec<Conditional>,
}

/// One directive, and where it is in the text.
pub struct DirectiveLine {
    pub span: Range<usize>,
    pub role: DirectiveRole,
}

/// What a directive does.
pub enum DirectiveRole {
    /// The index is into [`Outline::includes`].
    Include(usize),
    /// The index is into [`Outline::macros`].
    Macro(usize),
    Other,
}

/// An `#include`.
pub struct Inclusion {
    pub line: u32,
    /// `None` if only the compiler can tell, as when a macro gives the name.
    pub header: Option<HeaderName>,
}

/// A `#define` or an `#undef`.
pub struct MacroLine {
    pub line: u32,
    pub name: Name,
    /// The words that it expands to, less its parameters. `None` for an `#undef`.
    pub body: Option<Vec<Name>>,
}

/// An `#if` with all its branches.
pub struct Conditional {
    pub lines: RangeInclusive<u32>,
    /// The words in its conditions.
    pub words: Vec<Name>,
    /// Those among them that are compared with something, as a version is.
    pub compared: Vec<Name>,
    /// The lines of each condition.
    conditions: Vec<RangeInclusive<u32>>,
}

impl Outline {
    /// Reads the directives in `text`.
    pub fn of(text: &str) -> Self {
        let mut outline = Self::default();
        let mut open = Vec::new();
        for line in LogicalLines::of(text) {
            let ["#", keyword, operands @ ..] = &line.tokens[..] else {
                continue;
            };
            let mut role = DirectiveRole::Other;
            match (*keyword, operands) {
                ("include" | "include_next" | "import", _) => {
                    role = DirectiveRole::Include(outline.includes.len());
                    outline.includes.push(Inclusion::read(&line, text));
                }
                ("define" | "undef", [_, ..]) => {
                    role = DirectiveRole::Macro(outline.macros.len());
                    outline.macros.push(MacroLine::read(&line, text));
                }
                ("if" | "ifdef" | "ifndef", _) => open.push(Conditional::open(&line)),
                ("elif" | "elifdef" | "elifndef", _) => {
                    if let Some(conditional) = open.last_mut() {
                        conditional.add_condition(&line);
                    }
                }
                ("endif", _) => outline
                    .conditionals
                    .extend(open.pop().map(|c| c.close(&line))),
                _ => {}
            }
            let span = line.span;
            outline.directives.push(DirectiveLine { span, role });
        }
        outline
    }

    /// The indices of the conditionals that `line` is inside.
    pub fn conditionals_around(&self, line: u32) -> impl Iterator<Item = usize> {
        (0..self.conditionals.len()).filter(move |&at| self.conditionals[at].lines.contains(&line))
    }
}

impl Inclusion {
    fn read(line: &LogicalLine, text: &str) -> Self {
        let operand = match line.tokens[1..] {
            ["include", "<", ..] => {
                let written = &text[line.span.clone()];
                written.find('<').map(|open| &written[open..])
            }
            ["include", quoted, ..] => Some(quoted),
            _ => None,
        };
        Self {
            line: line.number,
            header: operand.and_then(HeaderName::parse),
        }
    }
}

impl MacroLine {
    fn read(line: &LogicalLine, text: &str) -> Self {
        let (name, rest) = (line.tokens[2], &line.tokens[3..]);
        // With a space before it, the parenthesis would be part of the body.
        let has_parameters =
            rest.first() == Some(&"(") && text[line.span.clone()].contains(&format!("{name}("));
        let (parameters, body) = match rest.iter().position(|&token| token == ")") {
            Some(close) if has_parameters => rest.split_at(close),
            _ => rest.split_at(0),
        };
        let words = body
            .iter()
            .filter(|token| is_word(token) && !parameters.contains(token))
            .map(|&word| Name::from(word));
        Self {
            line: line.number,
            name: name.into(),
            body: (line.tokens[1] == "define").then(|| words.collect()),
        }
    }
}

impl Conditional {
    /// Whether `line` is part of one of its conditions.
    pub fn has_condition_at(&self, line: u32) -> bool {
        self.conditions.iter().any(|lines| lines.contains(&line))
    }

    fn open(line: &LogicalLine) -> Self {
        let mut conditional = Self {
            lines: line.number..=line.number,
            words: Vec::new(),
            compared: Vec::new(),
            conditions: Vec::new(),
        };
        conditional.add_condition(line);
        conditional
    }

    fn add_condition(&mut self, line: &LogicalLine) {
        self.conditions.push(line.number..=line.last_number);
        for operand in line.tokens[2..].split(|&token| token == "&" || token == "|") {
            let words = operand
                .iter()
                .filter(|&&word| is_word(word) && word != "defined");
            let words = words.map(|&word| Name::from(word));
            self.words.extend(words.clone());
            let compares = operand
                .iter()
                .any(|&token| matches!(token, "<" | ">" | "="));
            // The angle brackets of `__has_include(<name>)` compare nothing.
            if compares && !operand.windows(2).any(|pair| pair == ["(", "<"]) {
                self.compared.extend(words);
            }
        }
    }

    fn close(self, endif: &LogicalLine) -> Self {
        Self {
            lines: *self.lines.start()..=endif.number,
            ..self
        }
    }
}
