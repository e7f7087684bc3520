//! A directive's arguments, which `show` takes too: names, then `key=value` options.

use crate::diagnostic::Diagnostic;
use crate::word::{Flaw, Word};

const OPTIONS: [&str; 11] = [
    "devices",
    "dtypes",
    "view",
    "framework",
    "builds",
    "version",
    "from",
    "opset",
    "internal",
    "history",
    "example",
];
const VIEWS: [(&str, View); 4] = [
    ("table", View::Table),
    ("overview", View::Overview),
    ("pages", View::Pages),
    ("changes", View::Changes),
];
const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

#[derive(Debug, Default)]
pub struct Request {
    /// Names of ops or functions, or globs. Never empty.
    pub names: Vec<Word>,
    pub view: Option<(View, Word)>,
    pub devices: Option<Vec<Word>>,
    pub dtypes: Option<Vec<Word>>,
    pub framework: Option<Word>,
    pub builds: Option<Vec<Word>>,
    pub version: Option<Word>,
    pub from: Option<Word>,
    pub opset: Option<(u32, Word)>,
    /// Whether globs match internal ops.
    pub internal: bool,
    pub without_history: bool,
    /// Whether the table is only an example, and so does not make its page the op's own.
    pub example: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    Table,
    Overview,
    Pages,
    Changes,
}

impl Request {
    /// Parses `text`, which starts at `offset` of the text that spans refer to.
    pub fn parse(text: &str, offset: usize) -> Result<Self, Flaw> {
        let mut reader = Reader {
            rest: text,
            end: offset + text.len(),
        };
        let mut request = Self::default();
        let mut keys: Vec<String> = Vec::new();
        while let Some(word) = reader.word()? {
            if !reader.take('=') {
                reader.take(',');
                request.add_name(word, !keys.is_empty())?;
                continue;
            }
            let key = word.text.to_lowercase();
            if keys.contains(&key) {
                return Err(word.flaw(
                    Diagnostic::error(format!("`{key}` is given twice"))
                        .help("list several values with commas"),
                ));
            }
            request.set(&key, &word, reader.values(&word)?)?;
            keys.push(key);
        }
        if let Some(from) = request
            .from
            .as_ref()
            .filter(|_| !matches!(request.view, Some((View::Changes, _))))
        {
            return Err(from.flaw(
                Diagnostic::error("`from` needs `view=changes`")
                    .help("for an older version's table, use `version=`"),
            ));
        }
        if request.names.is_empty() {
            let problem = Diagnostic::error("no op is named")
                .help("give an op's name, a glob such as `Conv*`, or `*` for every op");
            return Err(Flaw {
                span: offset..offset,
                problem,
            });
        }
        Ok(request)
    }

    fn add_name(&mut self, name: Word, after_options: bool) -> Result<(), Flaw> {
        // Most likely a list whose comma is missing.
        if after_options && !self.names.is_empty() {
            let problem = Diagnostic::error(format!("`{}` is not an option", name.text));
            return Err(name.flaw(problem.help(
                "names go first, options are `key=value`, and a list is separated by commas",
            )));
        }
        self.names.push(name);
        Ok(())
    }

    fn set(&mut self, key: &str, written: &Word, values: Vec<Word>) -> Result<(), Flaw> {
        let single = || match &values[..] {
            [_, second, ..] => {
                Err(second.flaw(Diagnostic::error(format!("`{key}` takes one value"))))
            }
            _ => Ok(values[0].clone()),
        };
        let choose = |choices: &[&str]| {
            let value = single()?;
            let unknown = || {
                Diagnostic::error(format!("`{key}` cannot be `{}`", value.text))
                    .suggest(&value.text, choices.iter().copied())
            };
            choices
                .iter()
                .position(|choice| choice.eq_ignore_ascii_case(&value.text))
                .ok_or_else(|| value.flaw(unknown()))
        };
        let flag = || choose(&["false", "true"]).map(|index| index == 1);
        match key {
            "view" => self.view = Some((VIEWS[choose(&VIEWS.map(|(name, _)| name))?].1, single()?)),
            "framework" => self.framework = Some(single()?),
            "version" => self.version = Some(single()?),
            "from" => self.from = Some(single()?),
            "opset" => {
                let value = single()?;
                let opset = value
                    .text
                    .parse()
                    .map_err(|_| value.flaw(Diagnostic::error("`opset` takes a whole number")))?;
                self.opset = Some((opset, value));
            }
            "internal" => self.internal = flag()?,
            "history" => self.without_history = !flag()?,
            "example" => self.example = flag()?,
            "devices" => self.devices = Some(values),
            "dtypes" => self.dtypes = Some(values),
            "builds" => self.builds = Some(values),
            _ => {
                return Err(written.flaw(
                    Diagnostic::error(format!("unknown option `{}`", written.text))
                        .suggest(key, OPTIONS),
                ));
            }
        }
        Ok(())
    }
}

struct Reader<'a> {
    rest: &'a str,
    /// The offset at which `rest` ends.
    end: usize,
}

impl Reader<'_> {
    fn position(&self) -> usize {
        self.end - self.rest.len()
    }

    fn take(&mut self, punctuation: char) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(punctuation)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn word(&mut self) -> Result<Option<Word>, Flaw> {
        self.rest = self.rest.trim_start();
        let start = self.position();
        let flaw = |end: usize, message: String| Flaw {
            span: start..end,
            problem: Diagnostic::error(message),
        };
        let Some(first) = self.rest.chars().next() else {
            return Ok(None);
        };
        let text;
        if let Some(quoted) = self.rest.strip_prefix(QUOTES) {
            let closes = |c: char| {
                QUOTES.contains(&c)
                    && matches!(c, '"' | '“' | '”') == matches!(first, '"' | '“' | '”')
            };
            (text, self.rest) = quoted
                .split_once(closes)
                .ok_or_else(|| flaw(self.end, "this quote is never closed".into()))?;
        } else {
            // A comma belongs to the word in a glob's `{a,b}` and in a dtype such as `map(int64,string)`.
            let mut depth = 0;
            let length = self.rest.find(|c: char| {
                depth += i32::from(matches!(c, '{' | '(')) - i32::from(matches!(c, '}' | ')'));
                c.is_whitespace() || c == '=' || (c == ',' && depth <= 0)
            });
            (text, self.rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
            if text.is_empty() {
                return Err(flaw(
                    start + 1,
                    format!("a name or value is missing before this `{first}`"),
                ));
            }
        }
        // Markdown formatters escape these two.
        let text = if text.contains('\\') {
            text.replace("\\*", "*").replace("\\_", "_")
        } else {
            text.to_owned()
        };
        Ok(Some(Word {
            text,
            span: start..self.position(),
        }))
    }

    /// The values after `key=`. Never empty.
    fn values(&mut self, key: &Word) -> Result<Vec<Word>, Flaw> {
        let mut values = Vec::new();
        loop {
            let before = self.rest;
            match self.word()? {
                // This is the next option's key.
                Some(_) if self.take('=') => self.rest = before,
                Some(value) if !value.text.contains('(') && value.text.contains(',') => {
                    values.extend(value.text.split(',').map(|part| Word {
                        text: part.trim().to_owned(),
                        span: value.span.clone(),
                    }));
                }
                value => values.extend(value),
            }
            if !self.take(',') {
                break;
            }
        }
        if values.is_empty() {
            Err(key.flaw(Diagnostic::error(format!("`{}` has no value", key.text))))
        } else {
            Ok(values)
        }
    }
}
