//! A directive's arguments, which `show` takes too: names, then `key=value` options.

use std::ops::Range;

use super::tokens::{Spaces, Token, tokenize};
use crate::catalog::Filter;
use crate::diagnostic::{Diagnostic, Result};
use crate::word::{Flaw, Word};

/// Each option's key, and the function that applies it.
const OPTIONS: [(&str, Apply); 13] = [
    ("devices", |request, option| {
        option.all(&mut request.filter.devices)
    }),
    ("dtypes", |request, option| {
        option.all(&mut request.filter.dtypes)
    }),
    ("view", |request, option| option.view(&mut request.view)),
    ("framework", |request, option| {
        option.one(&mut request.filter.framework)
    }),
    ("builds", |request, option| {
        option.all(&mut request.filter.builds)
    }),
    ("version", |request, option| {
        option.one(&mut request.filter.version)
    }),
    ("from", |request, option| option.one(&mut request.from)),
    ("opset", |request, option| {
        option.one(&mut request.filter.opset)
    }),
    ("category", |request, option| {
        option.all(&mut request.categories)
    }),
    ("group", |request, option| option.flag(&mut request.group)),
    ("internal", |request, option| {
        option.flag(&mut request.internal)
    }),
    ("history", |request, option| {
        option.flag(&mut request.history)
    }),
    ("example", |request, option| {
        option.flag(&mut request.example)
    }),
];

type Apply = fn(&mut Request, WrittenOption) -> Result<(), Flaw>;

/// What a directive asks for, as typed.
#[derive(Debug)]
pub struct Request {
    /// Names of ops or functions, or globs. Never empty.
    pub names: Vec<Word>,
    pub filter: Filter,
    /// Without it, the names decide.
    pub view: Option<View>,
    /// The version that `view=changes` starts from.
    pub from: Option<Word>,
    /// If there are any, globs match only the ops in these.
    pub categories: Vec<Word>,
    /// Whether the ops of a glob are grouped by their categories.
    pub group: bool,
    /// Whether globs match internal ops.
    pub internal: bool,
    /// Whether cells say "since".
    pub history: bool,
    /// Whether the table is only an example, and so does not make its page the op's own.
    pub example: bool,
}

/// What a directive becomes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    Table,
    Overview,
    Pages,
    Changes,
}

/// `key=value,value`.
struct WrittenOption {
    key: Word,
    /// Never empty.
    values: Vec<Word>,
}

impl Request {
    /// Parses `text`, which starts at `offset` of the text that spans refer to.
    pub fn parse(text: &str, offset: usize) -> Result<Self, Flaw> {
        Self::from_tokens(&tokenize(text, offset, Spaces::Separate)?, offset)
    }

    /// Parses arguments that a shell has split.
    pub fn from_arguments(arguments: &[String]) -> Result<Self, Flaw> {
        let mut tokens = Vec::new();
        for argument in arguments {
            tokens.extend(tokenize(argument, 0, Spaces::Belong)?);
        }
        Self::from_tokens(&tokens, 0)
    }

    fn from_tokens(mut tokens: &[Token], offset: usize) -> Result<Self, Flaw> {
        let mut request = Self {
            names: Vec::new(),
            filter: Filter::default(),
            view: None,
            from: None,
            categories: Vec::new(),
            group: true,
            internal: false,
            history: true,
            example: false,
        };
        let mut keys = Vec::new();
        loop {
            tokens = match tokens {
                [] => return request.checked(offset),
                [Token::Word(key), Token::Equals(_), rest @ ..] => {
                    let (option, rest) = WrittenOption::read(key, rest)?;
                    request.add_option(option, &mut keys)?;
                    rest
                }
                [Token::Word(name), Token::Comma(_), rest @ ..]
                | [Token::Word(name), rest @ ..] => {
                    request.add_name(name, &keys)?;
                    rest
                }
                [Token::Equals(span), ..] => return Err(missing_before(span, '=')),
                [Token::Comma(span), ..] => return Err(missing_before(span, ',')),
            };
        }
    }

    fn add_name(&mut self, name: &Word, keys_so_far: &[&str]) -> Result<(), Flaw> {
        // Most likely a list whose comma is missing.
        if !keys_so_far.is_empty() && !self.names.is_empty() {
            let problem = Diagnostic::error(format!("`{}` is not an option", name.text));
            let help = "names go first, options are `key=value`, and a list is separated by commas";
            return Err(name.flaw(problem.help(help)));
        }
        self.names.push(name.clone());
        Ok(())
    }

    fn add_option(
        &mut self,
        option: WrittenOption,
        keys_so_far: &mut Vec<&str>,
    ) -> Result<(), Flaw> {
        let typed = &option.key.text;
        let Some(&(key, apply)) = OPTIONS
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(typed))
        else {
            let problem = Diagnostic::error(format!("unknown option `{typed}`"));
            return Err(option
                .key
                .flaw(problem.suggest(typed, OPTIONS.map(|(key, _)| key))));
        };
        if keys_so_far.contains(&key) {
            let problem = Diagnostic::error(format!("`{key}` is given twice"));
            return Err(option
                .key
                .flaw(problem.help("list several values with commas")));
        }
        keys_so_far.push(key);
        apply(self, option)
    }

    fn checked(self, offset: usize) -> Result<Self, Flaw> {
        if let Some(from) = self
            .from
            .as_ref()
            .filter(|_| self.view != Some(View::Changes))
        {
            let problem = Diagnostic::error("`from` needs `view=changes`");
            return Err(from.flaw(problem.help("for an older version's table, use `version=`")));
        }
        if self.names.is_empty() {
            let problem = Diagnostic::error("no op is named")
                .help("give an op's name, a glob such as `Conv*`, or `*` for every op");
            let span = offset..offset;
            return Err(Flaw { span, problem });
        }
        Ok(self)
    }
}

impl WrittenOption {
    /// Reads the values after `key=`, and returns the tokens that follow them too.
    fn read<'t>(key: &Word, mut tokens: &'t [Token]) -> Result<(Self, &'t [Token]), Flaw> {
        let mut values = Vec::new();
        while let [Token::Word(value), rest @ ..] = tokens {
            if let [Token::Equals(_), ..] = rest {
                // This is the next option's key.
                break;
            }
            values.extend(split_quoted_list(value));
            tokens = rest;
            let [Token::Comma(_), rest @ ..] = tokens else {
                break;
            };
            tokens = rest;
        }
        if values.is_empty() {
            return Err(key.flaw(Diagnostic::error(format!("`{}` has no value", key.text))));
        }
        let key = key.clone();
        Ok((Self { key, values }, tokens))
    }

    fn all(self, field: &mut Vec<Word>) -> Result<(), Flaw> {
        *field = self.values;
        Ok(())
    }

    fn one(self, field: &mut Option<Word>) -> Result<(), Flaw> {
        *field = Some(self.only_value()?.clone());
        Ok(())
    }

    fn flag(self, field: &mut bool) -> Result<(), Flaw> {
        *field = self.choose(&[("false", false), ("true", true)])?;
        Ok(())
    }

    fn view(self, field: &mut Option<View>) -> Result<(), Flaw> {
        *field = Some(self.choose(&[
            ("table", View::Table),
            ("overview", View::Overview),
            ("pages", View::Pages),
            ("changes", View::Changes),
        ])?);
        Ok(())
    }

    fn choose<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Flaw> {
        let value = self.only_value()?;
        let typed = &value.text;
        if let Some((_, chosen)) = choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(typed))
        {
            return Ok(*chosen);
        }
        let problem = Diagnostic::error(format!("`{}` cannot be `{typed}`", self.key.text));
        Err(value.flaw(problem.suggest(typed, choices.iter().map(|(name, _)| *name))))
    }

    fn only_value(&self) -> Result<&Word, Flaw> {
        match self.values.get(1) {
            Some(second) => {
                let message = format!("`{}` takes one value", self.key.text);
                Err(second.flaw(Diagnostic::error(message)))
            }
            None => Ok(&self.values[0]),
        }
    }
}

/// `"CPU, XLA CPU"` is two values, and `map(int64,string)` is one.
fn split_quoted_list(value: &Word) -> Vec<Word> {
    if value.text.contains('(') {
        return vec![value.clone()];
    }
    let parts = value.text.split(',').map(|part| Word {
        text: part.trim().to_owned(),
        span: value.span.clone(),
    });
    parts.collect()
}

fn missing_before(span: &Range<usize>, sign: char) -> Flaw {
    Flaw {
        span: span.clone(),
        problem: Diagnostic::error(format!("a name or value is missing before this `{sign}`")),
    }
}
