//! Finds the source files to scan and every file that they include, and outlines them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::libraries::{HeaderName, is_library_header};
use super::markers::DEFINING_HEADERS;
use super::options::ScanOptions;
use super::outline::{Inclusion, Outline};
use crate::artifact::Name;
use crate::diagnostic::{Diagnostic, Result};

const EXTENSIONS: [&str; 6] = ["cc", "cpp", "cxx", "c++", "cu", "c"];

/// An index into [`SourceTree::files`].
pub type FileId = usize;

/// The files of a scan.
#[derive(Default)]
pub struct SourceTree {
    pub files: Vec<TreeFile>,
    /// The files that a build would compile, in the order of their paths.
    pub sources: Vec<FileId>,
    /// Each file by its real path, and by the others that it was reached through.
    ids: FxHashMap<PathBuf, FileId>,
    /// The folders that recorded paths may start from.
    roots: Vec<PathBuf>,
    /// The folder `tensorflow/` that has TensorFlow's headers.
    tensorflow: Option<PathBuf>,
}

/// A source file or a header.
#[derive(Default)]
pub struct TreeFile {
    pub path: PathBuf,
    pub text: String,
    pub outline: Outline,
    /// For each of the outline's includes, the file that it names, if the search path has it.
    pub targets: Vec<Option<FileId>>,
    /// Whether it belongs to the scanned project, and not to a library.
    pub is_own: bool,
    /// Whether it is in TensorFlow's source tree.
    pub is_tensorflows: bool,
}

impl SourceTree {
    /// Reads the sources under `options.paths`, then their headers, a layer at a time.
    pub fn read(options: &ScanOptions) -> Result<Self> {
        if let Some(missing) = options.include_dirs.iter().find(|dir| !dir.is_dir()) {
            let problem = Diagnostic::io("search", missing, &"it is not a folder");
            return Err(problem.help("check the `-I` flag"));
        }
        let search_path = options.search_path();
        let mut tree = Self {
            roots: roots(options),
            tensorflow: tensorflow_folder(&search_path),
            ..Self::default()
        };
        for path in source_files(&options.paths)? {
            let id = tree.add(path);
            // A file that was named twice has the id that it was given first.
            if id == tree.sources.len() {
                tree.sources.push(id);
            }
        }
        let mut unread = 0..tree.files.len();
        while !unread.is_empty() {
            let found = tree.files[unread.clone()]
                .par_iter_mut()
                .map(|file| file.load(&search_path))
                .collect::<Result<Vec<_>>>()?;
            for (id, paths) in unread.clone().zip(found) {
                let targets = paths.into_iter().map(|path| Some(tree.add(path?)));
                tree.files[id].targets = targets.collect();
            }
            unread = unread.end..tree.files.len();
        }
        tree.mark_own_files();
        Ok(tree)
    }

    /// The file at `path`, if it is one of the tree's.
    pub fn find(&self, path: &Path) -> Option<FileId> {
        self.ids.get(&real_path(path)).copied()
    }

    /// `starts`, and all the files that they include through files which `enter` accepts.
    pub fn reachable(&self, starts: &[FileId], enter: impl Fn(FileId) -> bool) -> BTreeSet<FileId> {
        let mut reached = BTreeSet::new();
        let mut pending = starts.to_vec();
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                let included = self.files[id].targets.iter().flatten();
                pending.extend(included.filter(|&&target| enter(target)));
            }
        }
        reached
    }

    /// The path to record for a file, which holds nothing of the machine that it is on.
    pub fn shown_path(&self, path: &Path) -> Name {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let from_root = self
            .roots
            .iter()
            .find_map(|root| path.strip_prefix(root).ok());
        let shown = from_root
            .or(path.file_name().map(Path::new))
            .unwrap_or(&path);
        shown.to_string_lossy().replace('\\', "/").into()
    }

    /// The id of the file at `path`, which is added, unread, if it is new.
    fn add(&mut self, path: PathBuf) -> FileId {
        if let Some(&id) = self.ids.get(&path) {
            return id;
        }
        let real = real_path(&path);
        let is_tensorflows = self
            .tensorflow
            .iter()
            .any(|folder| real.starts_with(folder));
        let id = *self.ids.entry(real).or_insert(self.files.len());
        self.ids.insert(path.clone(), id);
        if id == self.files.len() {
            self.files.push(TreeFile {
                path,
                is_tensorflows,
                ..TreeFile::default()
            });
        }
        id
    }

    fn mark_own_files(&mut self) {
        let mut pending = self.sources.clone();
        while let Some(id) = pending.pop() {
            let file = &mut self.files[id];
            if std::mem::replace(&mut file.is_own, true) {
                continue;
            }
            for (inclusion, target) in file.includes() {
                let header = inclusion.header.as_ref();
                if header.is_some_and(|header| !is_library_header(&header.name)) {
                    pending.extend(target);
                }
            }
        }
    }
}

impl TreeFile {
    /// Each `#include`, with the file that it names.
    pub fn includes(&self) -> impl Iterator<Item = (&Inclusion, Option<FileId>)> {
        self.outline
            .includes
            .iter()
            .zip(self.targets.iter().copied())
    }

    /// The headers that it names and the search path lacks: the system's, and the missing ones.
    pub fn unfound(&self) -> impl Iterator<Item = &str> {
        let unfound = self.includes().filter(|(_, target)| target.is_none());
        unfound.filter_map(|(inclusion, _)| Some(inclusion.header.as_ref()?.name.as_str()))
    }

    /// Whether a header that it lacks could hold kernels. Those that TensorFlow lacks hold none.
    pub fn may_include_kernels(&self) -> bool {
        self.is_own && !self.is_tensorflows
    }

    /// Reads and outlines the file, and returns the path that each of its includes names.
    fn load(&mut self, search_path: &[PathBuf]) -> Result<Vec<Option<PathBuf>>> {
        let path = &self.path;
        let bytes = std::fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        let text = String::from_utf8_lossy(&bytes);
        self.text = text.trim_start_matches('\u{feff}').to_owned();
        self.outline = Outline::of(&self.text);
        let headers = self
            .outline
            .includes
            .iter()
            .map(|each| each.header.as_ref());
        Ok(headers
            .map(|header| search(header?, path, search_path))
            .collect())
    }
}

/// Looks for a header as a compiler does, but not in the system's folders.
fn search(header: &HeaderName, includer: &Path, search_path: &[PathBuf]) -> Option<PathBuf> {
    let beside = includer.parent().filter(|_| header.quoted);
    let folders = beside
        .into_iter()
        .chain(search_path.iter().map(PathBuf::as_path));
    folders
        .map(|folder| folder.join(&header.name))
        .find(|path| path.is_file())
}

/// `path` from its real folder. A link to a file stays, since its includes start from the link.
fn real_path(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    match (folder, path.file_name()) {
        (Some(folder), Some(name)) => folder.join(name),
        _ => path,
    }
}

/// The files among `paths`, and the source files in the folders among them.
fn source_files(paths: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for path in paths {
        for entry in WalkDir::new(path) {
            let entry = entry.map_err(|error| unreadable(path, &error))?;
            let was_named = entry.depth() == 0;
            if (was_named || is_source(entry.path())) && entry.path().is_file() {
                files.insert(entry.into_path());
            }
        }
    }
    Ok(files)
}

fn unreadable(start: &Path, error: &walkdir::Error) -> Diagnostic {
    let path = error.path().unwrap_or(start);
    match error.io_error() {
        Some(cause) => Diagnostic::io("read", path, cause),
        None => Diagnostic::io("read", path, error),
    }
}

/// Tests register ops of their own, which no build has.
fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let Some((stem, extension)) = name.rsplit_once('.') else {
        return false;
    };
    EXTENSIONS.contains(&extension) && !stem.trim_end_matches(".cu").ends_with("_test")
}

fn tensorflow_folder(search_path: &[PathBuf]) -> Option<PathBuf> {
    let mut folders = search_path.iter();
    let root = folders.find(|folder| folder.join(DEFINING_HEADERS[0]).is_file())?;
    root.join("tensorflow").canonicalize().ok()
}

fn roots(options: &ScanOptions) -> Vec<PathBuf> {
    let mut roots = vec![Path::new(".")];
    roots.extend(options.include_dirs.iter().map(PathBuf::as_path));
    for path in &options.paths {
        roots.extend(if path.is_dir() {
            Some(&**path)
        } else {
            path.parent()
        });
    }
    roots
        .into_iter()
        .filter_map(|root| root.canonicalize().ok())
        .filter(|root| root.parent().is_some())
        .collect()
}
