//! Writes the files that a scan keeps in its scratch folder.

use std::fs;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::sources::cleanup::uninterrupted;

/// Writes a file, and the folders that lead to it.
pub fn create(path: &Path, text: &str) -> Result<()> {
    let written = uninterrupted(|| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, text)
    });
    written.map_err(|error| Diagnostic::io("write", path, &error))
}
