//! Files that hold the place of data that is still to come.
//!
//! `mdbook serve --watcher native` stops at a listed path that does not exist, and no watcher
//! sees a file beside `book.toml` unless it is listed. So `install` has to put something there.

use std::path::Path;

use crate::files;

/// The notes file that the manual tells authors to make.
pub const USUAL_NOTES: &str = "notes.toml";

/// A notes file with no notes.
pub const NOTES: &str = "\
# Notes for the tables of mdbook-kernel-support. They are used once `notes` in book.toml names this
# file. If you delete it, take it out of `extra-watch-dirs` there too.
#
# [[note]]
# op = \"Add\"
# device = \"GPU\"
# text = \"Needs a recent driver.\"
";

/// To a book, a file with this text is no file at all.
pub const ARTIFACT: &str = "\
{\"placeholder\": \"Replace this file with `mdbook-kernel-support export` or `install --sample`.\"}
";

/// Whether the file at `path` only holds an artifact's place.
pub fn is_for_artifact(path: &Path) -> bool {
    let is_small = path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.len() < 2 * ARTIFACT.len() as u64);
    // Git may have changed its line end.
    is_small && files::read(path).is_ok_and(|text| text.trim_end() == ARTIFACT.trim_end())
}
