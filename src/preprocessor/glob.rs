//! Finds the files that a path or a glob names. It lists only the folders that a wildcard is in.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::wildcard::{self, NamePattern};
use crate::diagnostic::{Diagnostic, Result};

/// What a glob has between two slashes.
enum GlobPart {
    /// A plain name, `..` or the root.
    Fixed(PathBuf),
    Wild(NamePattern),
    /// `**`.
    AnyFolders,
}

/// The files that `glob` names, from `root` and in alphabetical order.
pub fn files(root: &Path, glob: &str) -> Result<BTreeSet<PathBuf>> {
    if root.join(glob).is_file() {
        return Ok(BTreeSet::from([glob.into()]));
    }
    let mut search = Search {
        root,
        found: BTreeSet::new(),
        entered: Vec::new(),
    };
    // Braces and commas that are in a name on the disk mean just that name.
    search.run(glob)?;
    if search.found.is_empty() {
        for alternative in wildcard::alternatives(glob)? {
            if alternative != glob {
                search.run(&alternative)?;
            }
        }
    }
    Ok(search.found)
}

/// The start of `glob` that is a plain path. All that it can name is within that.
pub fn fixed_start(root: &Path, glob: &str) -> PathBuf {
    let mut start = PathBuf::new();
    for name in Path::new(glob) {
        let text = name.to_string_lossy();
        let looks_wild = wildcard::has_wildcard(&text) || text.contains('{');
        if looks_wild && !root.join(&start).join(name).exists() {
            break;
        }
        start.push(name);
    }
    start
}

fn parse(glob: &str) -> Result<Vec<GlobPart>, globset::Error> {
    let mut parts = Vec::new();
    for component in Path::new(glob).components() {
        let name = component.as_os_str().to_string_lossy();
        let is_name = matches!(component, Component::Normal(_));
        if name == "**" {
            parts.push(GlobPart::AnyFolders);
        } else if is_name && wildcard::has_wildcard(&name) {
            parts.push(GlobPart::Wild(NamePattern::new(&name)?));
        } else if name != "." {
            parts.push(GlobPart::Fixed(component.as_os_str().into()));
        }
    }
    if matches!(parts.last(), Some(GlobPart::AnyFolders)) {
        parts.push(GlobPart::Wild(NamePattern::new("*")?));
    }
    Ok(parts)
}

struct Search<'r> {
    root: &'r Path,
    found: BTreeSet<PathBuf>,
    /// The real paths of the folders that `**` is inside, so that a link cannot lead it in circles.
    entered: Vec<PathBuf>,
}

impl Search<'_> {
    /// Adds the files of a glob whose braces are only text.
    fn run(&mut self, glob: &str) -> Result<()> {
        let parts = parse(glob).map_err(|error| {
            Diagnostic::error(format!("`{glob}` is not a valid glob: {}", error.kind()))
        })?;
        self.follow(Path::new(""), &parts)
    }

    /// Adds the files that `parts` lead to from `path`.
    fn follow(&mut self, path: &Path, parts: &[GlobPart]) -> Result<()> {
        let on_disk = self.root.join(path);
        match parts {
            // A broken link counts, so that it is reported and not passed over.
            [] if on_disk.symlink_metadata().is_ok() && !on_disk.is_dir() => {
                self.found.insert(path.to_owned());
            }
            [GlobPart::Fixed(name), rest @ ..] => self.follow(&path.join(name), rest)?,
            [GlobPart::Wild(pattern), rest @ ..] if on_disk.is_dir() => {
                for name in names_in(&on_disk)? {
                    if pattern.matches(&name.to_string_lossy()) {
                        self.follow(&path.join(name), rest)?;
                    }
                }
            }
            [GlobPart::AnyFolders, ..] if on_disk.is_dir() => self.descend(path, parts)?,
            _ => {}
        }
        Ok(())
    }

    /// Follows `parts`, which start with `**`, from the folder at `path` and from each below it.
    fn descend(&mut self, path: &Path, parts: &[GlobPart]) -> Result<()> {
        let folder = self.root.join(path);
        let real = fs::canonicalize(&folder).map_err(|error| unreadable(&folder, &error))?;
        if self.entered.contains(&real) {
            return Ok(());
        }
        // A later `**` starts afresh, and may start from this very folder.
        let entered = std::mem::take(&mut self.entered);
        self.follow(path, &parts[1..])?;
        self.entered = entered;

        self.entered.push(real);
        for name in names_in(&folder)? {
            if !name.to_string_lossy().starts_with('.') {
                self.follow(&path.join(name), parts)?;
            }
        }
        self.entered.pop();
        Ok(())
    }
}

fn names_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let names = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name().into())).collect());
    names.map_err(|error| unreadable(folder, &error))
}

fn unreadable(folder: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::io("read", folder, error)
}
