//! Reading users' files and replacing them safely.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};

/// Over sixty times TensorFlow's artifact.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Reads a UTF-8 file, less its byte order mark.
pub fn read(path: &Path) -> Result<String> {
    let mut text = read_verbatim(path)?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// Reads a UTF-8 file of at most 64 MiB.
pub fn read_verbatim(path: &Path) -> Result<String> {
    let failed = |error: std::io::Error| match error.kind() {
        ErrorKind::InvalidData => {
            Diagnostic::io("read", path, &"it is not UTF-8 text").help("save it as UTF-8")
        }
        _ => Diagnostic::io("read", path, &error),
    };
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    let mut text = String::new();
    if size <= MAX_FILE_BYTES {
        text.reserve(size as usize + 1);
        // A pipe reports no size.
        file.take(MAX_FILE_BYTES + 1)
            .read_to_string(&mut text)
            .map_err(failed)?;
    }
    if size.max(text.len() as u64) > MAX_FILE_BYTES {
        return Err(Diagnostic::io(
            "read",
            path,
            &"it is larger than the limit of 64 MiB",
        ));
    }
    Ok(text)
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|old| !old.is_file()) {
            // `/dev/stdout` and its kind must be written to, never renamed over.
            return fs::write(path, text);
        }
        let target = if existing.is_some() {
            fs::canonicalize(path)?
        } else {
            std::path::absolute(path)?
        };
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        // Made like any new file: a temporary file's default mode would hide it from other users.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = existing {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| Diagnostic::io("write", path, &error))
}
