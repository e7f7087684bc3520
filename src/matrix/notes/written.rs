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
    pub text: Option<Spanned<String>>,
    pub description: Option<Spanned<String>>,
    pub url: Option<Spanned<String>>,
    pub category: Option<Spanned<String>>,
    pub aliases: Option<Spanned<Strings>>,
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
    /// Whether it says something of its op as a whole.
    pub fn has_details(&self) -> bool {
        let texts = [&self.description, &self.url, &self.category];
        self.aliases.is_some() || texts.iter().any(|text| text.is_some())
    }

    /// Whether it has a key that only a footnote needs.
    pub fn picks_cells(&self) -> bool {
        let has_status = self.status.is_some() || self.expect.is_some();
        has_status || self.device.is_some() || self.types.is_some() || self.opsets.is_some()
    }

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
