//! Reading users' files and replacing them safely.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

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
    read_within_limit(path).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => {
            Diagnostic::io("read", path, &"it is not UTF-8 text").help("save it as UTF-8")
        }
        ErrorKind::FileTooLarge => {
            Diagnostic::io("read", path, &"it is larger than the limit of 64 MiB")
        }
        _ => Diagnostic::io("read", path, &error),
    })
}

fn read_within_limit(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let mut text = String::with_capacity(size as usize + 1);
    // A pipe reports no size.
    file.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(text)
}

/// Writes a file, and the folders above it. A write that fails leaves the old file whole.
///
/// An existing file keeps its mode, owner, group and links. A read-only one is refused.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let written = match fs::metadata(path) {
        // `/dev/stdout` and its kind must be written to, never renamed over.
        Ok(old) if !old.is_file() => fs::write(path, text),
        Ok(old) if is_read_only(&old) => {
            let problem = Diagnostic::io("write", path, &"it is read-only");
            return Err(problem.help("make it writable, and run this again"));
        }
        Ok(old) => update(path, &old, text),
        // A link to a file that is not there yet.
        Err(_) if path.is_symlink() => fs::write(path, text),
        Err(_) => create(path, text),
    };
    written.map_err(|error| Diagnostic::io("write", path, &error))
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    let target = std::path::absolute(path)?;
    fs::create_dir_all(target.parent().unwrap_or(&target))?;
    let mut draft = draft_beside(&target)?;
    fill(draft.as_file_mut(), text.as_bytes())?;
    draft.persist(&target)?;
    Ok(())
}

/// Renames a new file over the old one, which even a crash cannot leave half done.
/// Where a new file cannot be all that the old one was, the old one is overwritten instead.
fn update(path: &Path, old: &Metadata, text: &str) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    // A rename asks only the folder's permission. This asks the file's.
    let mut file = File::options().write(true).open(&target)?;
    let mut draft = match draft_beside(&target) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            return overwrite(&mut file, &target, text);
        }
        draft => draft?,
    };
    let can_stand_in = take_identity(draft.as_file(), old);
    draft.as_file().set_permissions(old.permissions())?;
    // Even a draft that will not be used shows that the text fits, before the old file is touched.
    fill(draft.as_file_mut(), text.as_bytes())?;
    if !can_stand_in {
        drop(draft);
        return overwrite(&mut file, &target, text);
    }
    // Windows cannot rename over a file that is open.
    drop(file);
    draft.persist(&target)?;
    Ok(())
}

/// An empty file, made like any other: a temporary file's own mode would hide it from other users.
fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// Writes into the file itself, and puts the old text back if that fails.
fn overwrite(file: &mut File, path: &Path, text: &str) -> io::Result<()> {
    let old = fs::read(path)?;
    let written = fill(file, text.as_bytes());
    if written.is_err() {
        fill(file, &old)?;
    }
    written
}

/// Makes `bytes` the whole of a file, on the disk.
fn fill(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// Goes by the owner's permission, since the system lets root write anything.
#[cfg(unix)]
fn is_read_only(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    const OWNER_MAY_WRITE: u32 = 0o200;
    file.mode() & OWNER_MAY_WRITE == 0
}

#[cfg(not(unix))]
fn is_read_only(file: &Metadata) -> bool {
    file.permissions().readonly()
}

/// Gives `draft` the old file's owner and group. False if it cannot, or if that has hard links.
#[cfg(unix)]
fn take_identity(draft: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(draft, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn take_identity(_draft: &File, _old: &Metadata) -> bool {
    true
}
