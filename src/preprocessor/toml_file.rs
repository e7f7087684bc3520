//! Adds to the lists in a TOML file, and leaves all else in it as the author wrote it.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use crate::diagnostic::{Diagnostic, Result};
use crate::files;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A TOML file that is being edited.
pub struct TomlFile {
    path: PathBuf,
    original: String,
    document: DocumentMut,
    is_changed: bool,
}

impl TomlFile {
    /// Reads the file at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        let original = files::read_verbatim(path)?;
        let document = original.trim_start_matches(BYTE_ORDER_MARK).parse();
        Ok(Self {
            path: path.to_owned(),
            document: document.map_err(|error| Diagnostic::io("parse", path, &error))?,
            original,
            is_changed: false,
        })
    }

    /// Appends `item` to the list `key` in the table that `tables` lead to. Makes what is missing.
    pub fn push(&mut self, tables: &[&str], key: &str, item: &str) -> Result<()> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for name in tables {
            if !table.contains_key(name) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(name, Item::Table(new));
            }
            let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
            table = inner.ok_or_else(|| wrong_type(&self.path, name, "a table"))?;
        }
        let list = table.entry(key).or_insert(toml_edit::value(Array::new()));
        let list = list.as_array_mut();
        let list = list.ok_or_else(|| wrong_type(&self.path, key, "a list"))?;
        list.push(item);
        self.is_changed = true;
        Ok(())
    }

    /// Writes it back, with its own line ends and byte order mark. False if there was no need.
    pub fn save(self) -> Result<bool> {
        if !self.is_changed {
            return Ok(false);
        }
        let mut text = self.document.to_string();
        if self.original.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if self.original.starts_with(BYTE_ORDER_MARK) {
            text.insert(0, BYTE_ORDER_MARK);
        }
        files::replace(&self.path, &text)?;
        Ok(true)
    }
}

fn wrong_type(path: &Path, key: &str, kind: &str) -> Diagnostic {
    Diagnostic::error(format!("`{key}` in `{}` must be {kind}", path.display()))
}
