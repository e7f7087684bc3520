//! The rules on the architecture page.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::harness::repository;

/// Each stage may use those before it.
const STAGES: [&str; 9] = [
    "artifact",
    "catalog",
    "lookup",
    "compare",
    "matrix",
    "render",
    "directive",
    "preprocessor",
    "cli",
];
const HELPERS: [&str; 5] = ["diagnostic", "files", "parse", "text", "word"];

/// The Rust files at or below a path in `src`, less their tests.
fn sources(module: &str) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(repository().join("src")) {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(repository().join("src")).unwrap();
        let is_test = path.ends_with("properties.rs") || path.ends_with("arbitrary.rs");
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        if is_rust && !is_test && relative.with_extension("").starts_with(module) {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            files.insert(relative.to_owned(), code.to_owned());
        }
    }
    assert!(!files.is_empty(), "no {module}");
    files
}

#[track_caller]
fn assert_uses_only(module: &str, allowed: &[&str]) {
    let import = Regex::new(r"crate::(\w+)").unwrap();
    for (path, text) in sources(module) {
        for (_, [used]) in import.captures_iter(&text).map(|found| found.extract()) {
            let is_allowed = used == module || allowed.contains(&used) || HELPERS.contains(&used);
            assert!(is_allowed, "{} uses {used}", path.display());
        }
    }
}

#[test]
fn each_stage_uses_only_those_before_it() {
    for (index, stage) in STAGES[..8].iter().enumerate() {
        assert_uses_only(stage, &STAGES[..index]);
    }
    assert_uses_only("directive", &["catalog"]);
    assert_uses_only("sources", &STAGES[..3]);
    HELPERS
        .iter()
        .for_each(|helper| assert_uses_only(helper, &[]));
}

#[test]
fn only_the_sources_can_run_a_program() {
    for (path, text) in STAGES[..8].iter().flat_map(|stage| sources(stage)) {
        assert!(
            !text.contains("std::process") && !text.contains("std::net"),
            "{path:?}"
        );
    }
}

#[test]
fn no_two_types_share_a_name() {
    let definition =
        Regex::new(r"(?m)^\s*(?:pub\S* )?(?:struct|enum|trait) (\w+)|^(?:pub\S* )?type (\w+)")
            .unwrap();
    let mut places: BTreeMap<String, BTreeSet<PathBuf>> = BTreeMap::new();
    for (path, text) in sources("") {
        for (_, [name]) in definition.captures_iter(&text).map(|found| found.extract()) {
            places
                .entry(name.to_owned())
                .or_default()
                .insert(path.clone());
        }
    }
    places.retain(|_, paths| paths.len() > 1);
    assert_eq!(places, BTreeMap::new());
}

/// The file that a path such as `super::a::B` leads to, as written in `from`.
fn file_of(written: &str, from: &Path, files: &BTreeMap<PathBuf, String>) -> Option<PathBuf> {
    let mut module = from.with_extension("");
    if from.ends_with("mod.rs") {
        module.pop();
    }
    let mut parts = written.split("::").peekable();
    let is_anchored = matches!(parts.peek(), Some(&("crate" | "super" | "self")));
    let mut found = None;
    for part in parts {
        match part {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            name => module.push(name),
        }
        let candidates = [module.with_extension("rs"), module.join("mod.rs")];
        match candidates.into_iter().find(|file| files.contains_key(file)) {
            Some(file) => found = Some(file),
            None if is_anchored && module.as_os_str().is_empty() => {}
            None => break,
        }
    }
    found
}

/// The files that `from` names in its paths.
fn imports(from: &Path, files: &BTreeMap<PathBuf, String>) -> BTreeSet<PathBuf> {
    let path = Regex::new(r"\b((?:[a-z_]+::)+)(\{[^}]*\}|\w+)").unwrap();
    let mut imported = BTreeSet::new();
    for (_, [start, ends]) in path
        .captures_iter(&files[from])
        .map(|found| found.extract())
    {
        for end in ends.trim_matches(['{', '}']).split(',').map(str::trim) {
            imported
                .extend(file_of(&format!("{start}{end}"), from, files).filter(|_| !end.is_empty()));
        }
    }
    imported.remove(from);
    imported
}

#[test]
fn no_files_import_each_other_even_through_others() {
    let files = sources("");
    let mut remaining: BTreeMap<&PathBuf, BTreeSet<PathBuf>> = files
        .keys()
        .map(|path| (path, imports(path, &files)))
        .collect();
    assert!(remaining[&PathBuf::from("lookup/op.rs")].contains(Path::new("lookup/verdict.rs")));
    // A file that imports none of the remaining ones is in no circle.
    while let Some(&free) = remaining.keys().find(|path| {
        remaining[**path]
            .iter()
            .all(|used| !remaining.contains_key(used))
    }) {
        remaining.remove(free);
    }
    // Nor is one that none of them imports.
    while let Some(&free) = remaining
        .keys()
        .find(|path| remaining.values().all(|used| !used.contains(**path)))
    {
        remaining.remove(free);
    }
    assert_eq!(
        remaining.keys().collect::<Vec<_>>(),
        Vec::<&&PathBuf>::new()
    );
}
