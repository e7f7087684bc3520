//! What a scan is asked to do.

use std::path::PathBuf;

use crate::artifact::{Artifact, Source};

/// The sources to scan, and the build to see them as.
#[derive(Default)]
pub struct ScanOptions {
    pub paths: Vec<PathBuf>,
    pub compiler: PathBuf,
    /// `NAME` or `NAME=VALUE`, as for `-D`.
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    /// Where to find the definitions of ops that the sources do not define.
    pub ops_from: Option<Artifact>,
    pub source: Source,
    /// Whether the user vouches that the sources hold every kernel.
    pub complete: bool,
}

impl ScanOptions {
    /// Where headers are looked for: the `-I` folders, the scanned ones, then the current one.
    pub fn search_path(&self) -> Vec<PathBuf> {
        let mut folders = self.include_dirs.clone();
        folders.extend(self.paths.iter().filter(|path| path.is_dir()).cloned());
        folders.push(".".into());
        folders
    }

    /// The `-D` flags as `#define` lines.
    pub fn defines_as_header(&self) -> String {
        let mut header = String::new();
        for define in &self.defines {
            header += &format!("#define {}\n", define.replacen('=', " ", 1));
        }
        header
    }
}
