//! Finds the files that are worth preprocessing, and the headers that they lack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;

use super::preprocess::MACROS;
use crate::diagnostic::{Diagnostic, Result};

/// The function that registers kernels through TensorFlow's C API.
pub const C_API: &str = "TF_NewKernelBuilder";
const EXTENSIONS: [&str; 5] = ["cc", "cpp", "cxx", "c++", "cu"];

pub struct Sources {
    /// The files that may register a kernel or define an op, sorted.
    pub files: Vec<PathBuf>,
    /// How many were looked at.
    pub searched: usize,
    pub include_dirs: Vec<PathBuf>,
    /// The names in `#include` lines that no folder has.
    pub missing_headers: BTreeSet<String>,
    /// The headers that register nothing themselves, by the names in `#include` lines, cut to their directives.
    pub digests: BTreeMap<String, String>,
}

/// What a file says, with no regard for `#if`.
#[derive(Default)]
struct Outline {
    included: Vec<PathBuf>,
    /// The names of those that were found through the include path.
    searched: Vec<(String, PathBuf)>,
    missing: Vec<String>,
    digest: Option<String>,
    /// Each macro that it defines, and the macros that the definition mentions.
    defines: Vec<(String, Vec<String>)>,
    /// The macros that it mentions elsewhere.
    uses: FxHashSet<String>,
}

impl Sources {
    pub fn find(paths: &[PathBuf], include_dirs: &[PathBuf]) -> Result<Self> {
        if let Some(missing) = include_dirs.iter().find(|dir| !dir.is_dir()) {
            return Err(Diagnostic::io("search", missing, &"it is not a folder")
                .help("check the `-I` flag"));
        }
        let mut files = BTreeSet::new();
        for path in paths {
            for entry in WalkDir::new(path) {
                let entry = entry.map_err(|error| {
                    Diagnostic::io(
                        "read",
                        error.path().unwrap_or(path),
                        error.io_error().map_or(&error, |cause| cause),
                    )
                })?;
                if entry.path().is_file() && (entry.depth() == 0 || is_source(entry.path())) {
                    files.insert(entry.path().to_owned());
                }
            }
        }
        let folders = paths.iter().filter(|path| path.is_dir()).cloned();
        let include_dirs: Vec<PathBuf> = include_dirs
            .iter()
            .cloned()
            .chain(folders)
            .chain([".".into()])
            .collect();

        let mut outlines: FxHashMap<PathBuf, Outline> = FxHashMap::default();
        let mut unread: BTreeSet<PathBuf> = files.clone();
        while !unread.is_empty() {
            let read = unread
                .into_par_iter()
                .map(|path| Ok((Outline::read(&path, &include_dirs)?, path)))
                .collect::<Result<Vec<_>>>()?;
            unread = read
                .iter()
                .flat_map(|(outline, _)| outline.included.iter().cloned())
                .collect();
            outlines.extend(read.into_iter().map(|(outline, path)| (path, outline)));
            unread.retain(|path| !outlines.contains_key(path));
        }

        let may_register = registering_macros(&outlines);
        let registers = |path: &PathBuf| outlines[path].uses.iter().any(|name| may_register(name));
        let searched = files.len();
        let files = files
            .into_iter()
            .filter(|path| {
                registers(path)
                    || outlines[path]
                        .included
                        .iter()
                        .any(|inner| !is_header(inner) && registers(inner))
            })
            .collect();
        let digested = outlines
            .values()
            .flat_map(|outline| &outline.searched)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter(|(_, path)| !registers(path));
        let digests = digested
            .filter_map(|(name, path)| Some((name.clone(), outlines[path].digest.clone()?)))
            .collect();
        Ok(Self {
            files,
            searched,
            include_dirs,
            digests,
            missing_headers: outlines
                .values()
                .flat_map(|outline| outline.missing.iter().cloned())
                .collect(),
        })
    }
}

/// Tests register ops of their own, which no build has.
fn is_source(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        EXTENSIONS.contains(&extension) && !stem.trim_end_matches(".cu").ends_with("_test")
    })
}

fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "h")
}

/// Whether a macro that nothing defines looks as if it registers kernels.
pub fn is_suspect(name: &str) -> bool {
    name.starts_with("REGISTER") || name.starts_with("TF_CALL_") || name == C_API
}

/// A test for the macros that lead to a registration, or might.
fn registering_macros(outlines: &FxHashMap<PathBuf, Outline>) -> impl Fn(&str) -> bool {
    let defines = || outlines.values().flat_map(|outline| &outline.defines);
    let defined: FxHashSet<&str> = defines().map(|(name, _)| name.as_str()).collect();
    let mut registering: FxHashSet<&str> = MACROS.iter().map(|(name, _)| *name).collect();
    loop {
        let leads_there = |name: &String| {
            registering.contains(name.as_str())
                || (is_suspect(name) && !defined.contains(name.as_str()))
        };
        let more: Vec<&str> = defines()
            .filter(|(name, body)| {
                !registering.contains(name.as_str()) && body.iter().any(leads_there)
            })
            .map(|(name, _)| name.as_str())
            .collect();
        if more.is_empty() {
            return move |name: &str| {
                registering.contains(name) || (is_suspect(name) && !defined.contains(name))
            };
        }
        registering.extend(more);
    }
}

impl Outline {
    fn read(path: &Path, include_dirs: &[PathBuf]) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        let text = String::from_utf8_lossy(&bytes);
        let mut outline = Self::default();
        let mut in_define = false;
        for line in text.trim_start_matches('\u{feff}').lines() {
            let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
            let mut macros = line
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .filter(|word| is_macro_name(word))
                .map(str::to_owned);
            if let Some(target) = directive.and_then(|rest| rest.strip_prefix("include")) {
                outline.include(target, path, include_dirs);
            } else if let Some(rest) = directive.and_then(|rest| rest.strip_prefix("define")) {
                let name = rest
                    .trim_start()
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .next()
                    .unwrap_or_default();
                outline
                    .defines
                    .push((name.to_owned(), macros.by_ref().collect()));
                in_define = true;
            }
            match outline.defines.last_mut().filter(|_| in_define) {
                Some((_, body)) => body.extend(macros),
                None => outline.uses.extend(macros),
            }
            in_define &= line.trim_end().ends_with('\\');
        }
        // A source file's own macros may have any name, so they count as used.
        if !is_header(path) {
            outline
                .uses
                .extend(outline.defines.iter().map(|(name, _)| name.clone()));
        } else if outline.searched.len() == outline.included.len() {
            // A digest lives elsewhere, where it would not find the files beside the header.
            outline.digest = super::digest::directives(text.trim_start_matches('\u{feff}'));
        }
        Ok(outline)
    }

    fn include(&mut self, target: &str, includer: &Path, include_dirs: &[PathBuf]) {
        let Some(name) = target.split(['"', '<', '>']).nth(1) else {
            return;
        };
        let beside = includer
            .parent()
            .filter(|_| target.trim_start().starts_with('"'));
        let in_dir = |dir: &Path| Some(dir.join(name)).filter(|path| path.is_file());
        let beside = beside.and_then(in_dir);
        match beside
            .clone()
            .or_else(|| include_dirs.iter().find_map(|dir| in_dir(dir)))
        {
            // Without this, `../` could lead round in ever longer paths.
            Some(path) if name.contains("..") => self.included.extend(path.canonicalize()),
            Some(path) => {
                self.searched.extend(
                    (beside.is_none() && Path::new(name).is_relative())
                        .then(|| (name.to_owned(), path.clone())),
                );
                self.included.push(path);
            }
            None => self.missing.push(name.to_owned()),
        }
    }
}

fn is_macro_name(word: &str) -> bool {
    word.len() > 2
        && word.as_bytes()[..3]
            .iter()
            .all(|byte| byte.is_ascii_uppercase() || *byte == b'_')
}
