//! The notes file, as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::artifact::Status;
use crate::catalog::Filter;
use crate::word::Word;

/// The whole file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NotesFile {
    #[serde(default)]
    pub note: Vec<WrittenNote>,
}

/// One `[[note]]`. The manual describes its keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a note, under a `[[note]]` line")]
pub struct WrittenNote {
    pub op: Spanned<String>,
    framework: Option<Spanned<String>>,
    device: Option<Spanned<String>>,
    pub types: Option<Spanned<WrittenTypes>>,
    builds: Option<Spanned<Strings>>,
    pub versions: Option<Spanned<String>>,
    pub opsets: Option<Spanned<String>>,
    pub status: Option<Spanned<Status>>,
    pub expect: Option<Spanned<Status>>,
    pub text: Spanned<String>,
}

/// A note's `types`.
#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected dtypes for each param, as in `{ T = [\"float32\"] }`"
)]
pub enum WrittenTypes {
    ByParam(BTreeMap<String, Strings>),
    OfOnlyParam(Strings),
}

/// A value that may be one string or a list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Strings {
    One(String),
    Many(Vec<String>),
}

impl WrittenNote {
    /// The releases and the device that the note names.
    pub fn filter(&self) -> Filter {
        let mut builds = Vec::new();
        if let Some(written) = &self.builds {
            let names = written.get_ref().items().iter();
            builds.extend(names.map(|name| word(&Spanned::new(written.span(), name.clone()))));
        }
        Filter {
            framework: self.framework.as_ref().map(word),
            builds,
            requirement: self.versions.as_ref().map(word),
            devices: self.device.iter().map(word).collect(),
            ..Filter::default()
        }
    }
}

impl Strings {
    /// The strings, however they were written.
    pub fn items(&self) -> &[String] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

/// A string of the file, with its place.
pub fn word(written: &Spanned<String>) -> Word {
    Word {
        text: written.get_ref().trim().to_owned(),
        span: written.span(),
    }
}
