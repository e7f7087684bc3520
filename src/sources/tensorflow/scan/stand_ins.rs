//! Empty files in place of missing headers, so that the preprocessor goes on past them.

use std::path::{Component, Path, PathBuf};

use super::scratch::create;

/// Several, because one folder cannot hold both `<memory>` and `memory/pool.h`.
/// Deep, so that `../` in a header's name stays inside the scratch folder.
const FOLDERS: [&str; 3] = ["a/_/_/_/_", "b/_/_/_/_", "c/_/_/_/_"];
const DEPTH: usize = 4;

/// The stand-ins of one source file. No other may see them, or its `__has_include` would too.
pub struct StandIns {
    root: PathBuf,
    names: Vec<String>,
}

impl StandIns {
    /// None yet. They will go under `root`.
    pub fn new(root: PathBuf) -> Self {
        let names = Vec::new();
        Self { root, names }
    }

    /// The folders for the compiler to search.
    pub fn folders(&self) -> [PathBuf; 3] {
        FOLDERS.map(|folder| self.root.join(folder))
    }

    /// Whether the header `name` has a stand-in.
    pub fn has(&self, name: &str) -> bool {
        // Compilers drop a leading `./` when they list a header.
        let name = name.trim_start_matches("./");
        self.names
            .iter()
            .any(|own| own.trim_start_matches("./") == name)
    }

    /// Makes a stand-in, unless there is one or its name leads out of the folder.
    pub fn add(&mut self, name: String) -> bool {
        let path = Path::new(&name);
        let steps_up = path
            .components()
            .filter(|part| *part == Component::ParentDir);
        let is_relative = !path.has_root() && !name.contains(':');
        if !is_relative || steps_up.count() > DEPTH || self.has(&name) {
            return false;
        }
        let mut folders = self.folders().into_iter();
        let is_made = folders.any(|folder| create(&folder.join(path), "").is_ok());
        self.names.push(name);
        is_made
    }
}
