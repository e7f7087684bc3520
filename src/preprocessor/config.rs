//! Our keys in `[preprocessor.kernel-support]`. To add one, add a field to [`Config`].

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_aux::serde_introspection::serde_introspect;

use super::book_toml::PreprocessorTable;
use super::findings::Finding;
use crate::diagnostic::Diagnostic;

/// A book's settings. Paths start from the folder of `book.toml`.
#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Config {
    /// Paths or globs; at least one.
    #[serde(deserialize_with = "strings")]
    pub artifacts: Vec<String>,
    #[serde(deserialize_with = "string")]
    pub notes: Option<String>,
    /// The columns, where a directive names none.
    #[serde(deserialize_with = "strings")]
    pub devices: Vec<String>,
    /// The order of versions, oldest first.
    #[serde(deserialize_with = "strings")]
    pub versions: Vec<String>,
    /// A template for links to registrations.
    #[serde(deserialize_with = "string")]
    pub source_url: Option<String>,
    /// The findings that `check` leaves out.
    #[serde(deserialize_with = "findings")]
    pub allow: Vec<Finding>,
    /// The findings that `check` fails on.
    #[serde(deserialize_with = "findings")]
    pub deny: Vec<Finding>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            artifacts: vec!["kernel-support.json".into()],
            notes: None,
            devices: Vec::new(),
            versions: Vec::new(),
            source_url: None,
            allow: Vec::new(),
            deny: Vec::new(),
        }
    }
}

impl Config {
    /// What is wrong with one key of `[preprocessor.{table}]`. Serde alone stops at the first.
    pub fn problem_with(table: &str, key: &str, value: &toml::Value) -> Option<Diagnostic> {
        let known = [serde_introspect::<Self>(), &PreprocessorTable::MDBOOK_KEYS].concat();
        if !known.contains(&key) {
            let message = format!("unknown key `{key}` in `[preprocessor.{table}]`");
            return Some(Diagnostic::error(message).suggest(key, known));
        }
        let alone = toml::Table::from_iter([(key.to_owned(), value.clone())]);
        match alone.try_into::<Self>() {
            Ok(config) => config.problem(),
            Err(error) => Some(Diagnostic::error(format!("`{key}` {}", error.message()))),
        }
    }

    /// A value that has the right type and still makes no sense.
    fn problem(&self) -> Option<Diagnostic> {
        if self.artifacts.is_empty() {
            return Some(Diagnostic::error("`artifacts` is empty"));
        }
        if let Some(template) = &self.source_url
            && !template.contains("{path}")
        {
            let help = "write it like \"https://example.org/blob/v{version}/{path}#L{line}\"";
            return Some(Diagnostic::error("`source-url` has no `{path}`").help(help));
        }
        None
    }
}

fn string<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match trimmed(&toml::Value::deserialize(deserializer)?) {
        Some(text) => Ok(Some(text)),
        None => Err(D::Error::custom("must be a string")),
    }
}

/// One string stands for a list of one.
fn strings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let items = match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(items) => items,
        one => vec![one],
    };
    let texts: Option<Vec<String>> = items.iter().map(trimmed).collect();
    texts.ok_or_else(|| D::Error::custom("must be a string or a list of strings"))
}

fn findings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Finding>, D::Error> {
    let names = strings(deserializer)?;
    let findings: Result<_, Diagnostic> = names.iter().map(|name| Finding::named(name)).collect();
    findings.map_err(|problem| D::Error::custom(format!("has an {}", problem.one_line())))
}

/// The text of a string that is not blank.
fn trimmed(value: &toml::Value) -> Option<String> {
    let text = value.as_str()?.trim();
    (!text.is_empty()).then(|| text.to_owned())
}
