//! What the files must agree on, because no one artifact could say what both do.

use std::collections::{BTreeMap, BTreeSet};

use crate::artifact::{Function, Name, Op, Param};
use crate::catalog::{ArtifactFile, NameKey};
use crate::diagnostic::{Diagnostic, Result, Severity};

/// Checks the framework, version and default namespace, before any name is unified.
pub fn check_headers(files: &[ArtifactFile]) -> Result<()> {
    for [first, second] in pairs(files) {
        let (one, other) = (&first.artifact.source, &second.artifact.source);
        let is_same_framework = NameKey::new(&one.framework) == NameKey::new(&other.framework);
        if !is_same_framework || one.version.trim() != other.version.trim() {
            let message = format!(
                "`{}` describes {} {}, but `{}` describes {} {}",
                first.path, one.framework, one.version, second.path, other.framework, other.version
            );
            return Err(Diagnostic::error(message)
                .help("`merge` joins artifacts of one framework and version")
                .help("to show several versions, list their files in `book.toml`"));
        }
        let [one, other] = [first, second].map(|file| file.artifact.default_namespace.as_ref());
        if conflict(one, other) {
            return Err(mismatch("`default_namespace`", first, second));
        }
    }
    Ok(())
}

/// Checks the devices and functions of files whose names have been unified.
pub fn check_contents(files: &[ArtifactFile]) -> Result<()> {
    for [first, second] in pairs(files) {
        if let Some(what) = device_conflict(first, second).or(function_conflict(first, second)) {
            return Err(mismatch(&what, first, second));
        }
    }
    Ok(())
}

/// What keeps a call from meaning the same to two entries of an op, if anything does.
pub fn op_conflict(one: &Op, other: &Op) -> Option<String> {
    let op = &one.name;
    // A partial op's defaults are not known.
    let is_alike = |own: &Param, twin: &Param| {
        own.list == twin.list && (own.default == twin.default || one.partial || other.partial)
    };
    for Param { name, .. } in one.params.iter().chain(&other.params) {
        match (one.param(name), other.param(name)) {
            (Some(own), Some(twin)) if is_alike(own, twin) => {}
            _ => return Some(format!("the param `{name}` of `{op}`")),
        }
    }
    let mut attrs = one.attrs.iter();
    let (name, _) = attrs.find(|(name, default)| conflict(Some(default), other.attrs.get(name)))?;
    Some(format!("the default for `{name}` of `{op}`"))
}

/// The error for two files that differ in `what`.
pub fn mismatch(what: &str, first: &ArtifactFile, second: &ArtifactFile) -> Diagnostic {
    let (first, second) = (&first.path, &second.path);
    Diagnostic::error(format!("`{first}` and `{second}` differ in {what}"))
        .help("make both in the same way, or list them in `book.toml` as separate builds")
}

fn device_conflict(first: &ArtifactFile, second: &ArtifactFile) -> Option<String> {
    for device in &first.artifact.devices {
        if let Some(twin) = second.artifact.device(&device.id)
            && conflict(device.fallback.as_ref(), twin.fallback.as_ref())
        {
            return Some(format!("the `fallback` of {}", device.id));
        }
    }
    None
}

fn function_conflict(first: &ArtifactFile, second: &ArtifactFile) -> Option<String> {
    let other = &second.artifact;
    let op_ids: BTreeSet<Name> = other.ops.iter().map(|op| other.id_of(op)).collect();
    for function in &first.artifact.functions {
        let name = &function.name;
        if op_ids.contains(name) {
            return Some(format!("whether `{name}` is a function or an op"));
        }
        let twin = other.functions.iter().find(|twin| twin.name == *name);
        if twin.is_some_and(|twin| !is_traced_alike(function, twin)) {
            return Some(format!("the trace of the function `{name}`"));
        }
    }
    None
}

fn is_traced_alike(one: &Function, other: &Function) -> bool {
    have_same_items(&one.dtypes, &other.dtypes)
        && have_same_items(&one.untraced, &other.untraced)
        && have_same_items(&one.uses, &other.uses)
}

fn have_same_items<T: PartialEq>(one: &[T], other: &[T]) -> bool {
    one.iter().all(|item| other.contains(item)) && other.iter().all(|item| one.contains(item))
}

/// Whether both say something, and not the same.
fn conflict<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.is_some() && other.is_some() && one != other
}

/// Each file with each other one, both ways round.
fn pairs(files: &[ArtifactFile]) -> Vec<[&ArtifactFile; 2]> {
    let mut pairs = Vec::new();
    for (index, first) in files.iter().enumerate() {
        for second in &files[index + 1..] {
            pairs.extend([[first, second], [second, first]]);
        }
    }
    pairs
}

/// A warning, if the files describe an op in different words and so only one of them is kept.
pub fn differing_details(files: &[ArtifactFile]) -> Option<Diagnostic> {
    let mut first_said = BTreeMap::new();
    let mut differing = BTreeSet::new();
    for ArtifactFile { artifact, .. } in files {
        for op in &artifact.ops {
            let details = [
                ("description", op.description.as_deref()),
                ("url", op.url.as_deref()),
                ("category", op.category.as_deref()),
            ];
            for (key, value) in details.into_iter().filter(|(_, value)| value.is_some()) {
                let id = artifact.id_of(op);
                if *first_said
                    .entry((id.clone(), op.opsets, key))
                    .or_insert(value)
                    != value
                {
                    differing.insert(format!("the {key} of {id}"));
                }
            }
        }
    }
    let message = "the files differ in these details, of which one file's are kept";
    let warning = Diagnostic::new(Severity::Warning, message);
    (!differing.is_empty()).then(|| warning.listing(Vec::from_iter(differing)))
}
