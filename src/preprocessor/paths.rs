//! Paths as text. Nothing here looks at the disk.

use std::path::{Component, Path, PathBuf};

/// A relative path with forward slashes and no `./`.
pub fn slashed(path: &Path) -> String {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let parts: Vec<_> = parts
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    parts.join("/")
}

/// `path` without any `./` or `folder/../`.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            other => tidy.push(other),
        }
    }
    tidy
}

/// `path` for a message: from the current folder, if it is within that.
pub fn shown(path: &Path) -> String {
    let path = tidy(path);
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(here).unwrap_or(&path);
    relative.display().to_string()
}

/// `../` for each folder in `path`.
pub fn to_root(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}
