//! `MDBOOK_*` environment variables, which override `book.toml` as they do in mdBook 0.5.

use crate::diagnostic::{Diagnostic, Result};

/// The top-level tables. mdBook leaves other variables, such as `MDBOOK_VERSION`, to scripts.
const TABLES: [&str; 5] = ["book", "build", "rust", "output", "preprocessor"];

/// One variable, such as `MDBOOK_BUILD__CREATE_MISSING=false`.
pub struct Override {
    pub variable: String,
    /// The way down to what it sets: `build`, then `create-missing`.
    keys: Vec<String>,
    value: String,
}

impl Override {
    /// Those of this process, in the order that they apply.
    pub fn from_environment() -> Vec<Self> {
        std::env::vars_os()
            .filter_map(|(variable, value)| Self::new(variable.to_str()?, value.to_str()?))
            .collect()
    }

    fn new(variable: &str, value: &str) -> Option<Self> {
        let name = variable.strip_prefix("MDBOOK_")?.to_lowercase();
        let dotted = name.replace("__", ".").replace('_', "-");
        let keys: Vec<String> = dotted.split('.').map(str::to_owned).collect();
        TABLES.contains(&keys[0].as_str()).then(|| Self {
            variable: variable.to_owned(),
            keys,
            value: value.to_owned(),
        })
    }

    /// Whether it sets the value at `keys`, a table around that, or something within it.
    pub fn touches(&self, keys: &[&str]) -> bool {
        self.keys.iter().zip(keys).all(|(own, key)| own == key)
    }

    /// Sets its value in the whole of `book.toml`.
    pub fn apply(&self, document: &mut toml::Value) -> Result<()> {
        let mut place = document;
        for key in &self.keys {
            if !place.is_table() {
                *place = toml::Table::new().into();
            }
            let table = place.as_table_mut().expect("it was just made a table");
            place = table.entry(key).or_insert(toml::Table::new().into());
        }
        *place = self.parsed_value()?;
        Ok(())
    }

    /// The value is JSON, or else a string.
    fn parsed_value(&self) -> Result<toml::Value> {
        let Ok(json) = serde_json::from_str::<serde_json::Value>(&self.value) else {
            return Ok(self.value.as_str().into());
        };
        toml::Value::try_from(json).map_err(|_| {
            let variable = &self.variable;
            Diagnostic::error(format!("`{variable}` has a value that TOML cannot hold"))
                .help("leave out any `null`")
        })
    }
}
