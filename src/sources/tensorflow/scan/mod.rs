//! Reads registrations from C++ sources, for builds that cannot be imported where the docs are made.

mod builder;
mod digest;
mod names;
mod op_def;
mod preprocess;
mod sources;
mod tokens;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

use self::preprocess::{Headers, Preprocessor};
use self::sources::Sources;
use self::unit::Unit;
use super::devices::{PLUMBING, devices};
use super::lower::{self, Defined, unreachable_remark};
use super::registry::{OpDef, Registration};
use crate::artifact::{Artifact, Device, Kernel, Name, Op, Source, SourceLine, Status, dtype};
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::sources::exported::Exported;
use crate::sources::{kernels, progress};
use crate::text::{counted, distinct};

pub struct ScanOptions {
    pub paths: Vec<PathBuf>,
    pub compiler: PathBuf,
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    /// Where to find the definitions of ops that the sources do not define.
    pub ops_from: Option<Artifact>,
    pub source: Source,
    /// Whether the user vouches that the sources hold every kernel.
    pub complete: bool,
}

/// Something that may register a kernel or define an op, and that the scan could not read.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unresolved {
    at: SourceLine,
    reason: String,
    help: &'static str,
    /// The op whose kernels are therefore incomplete, if that much is known.
    op: Option<Name>,
}

pub fn scan(options: &ScanOptions) -> Result<Exported> {
    let sources = Sources::find(&options.paths, &options.include_dirs)?;
    let preprocessor = Preprocessor::new(options, &sources)?;
    let roots = roots(options);
    let bar = progress::bar(
        "Scanning",
        &counted(sources.files.len(), "file"),
        sources.files.len(),
    );
    let units = sources
        .files
        .par_iter()
        .with_max_len(1)
        .progress_with(bar)
        .map(|path| {
            let read = |headers| {
                let (text, errors) = preprocessor.run(path, headers)?;
                Ok(Unit::read(
                    &text,
                    &errors,
                    &preprocess::as_argument(path).to_string_lossy(),
                    &|file| shown_path(Path::new(file), &roots),
                ))
            };
            read(Headers::Digested).and_then(|quick| {
                if quick.lacks_names() {
                    read(Headers::Whole)
                } else {
                    Ok(quick)
                }
            })
        });
    let (mut registrations, mut defs, mut unresolved) = (Vec::new(), Vec::new(), BTreeSet::new());
    // A file that several others include is read several times, and counts once.
    let mut seen = BTreeSet::new();
    for unit in units.collect::<Result<Vec<Unit>>>()? {
        let first = registrations.len();
        registrations.extend(
            unit.registrations
                .into_iter()
                .filter(|registration| !seen.contains(registration)),
        );
        seen.extend(registrations[first..].iter().cloned());
        defs.extend(unit.defs);
        unresolved.extend(unit.unresolved);
    }
    if registrations.is_empty() {
        return Err(found_nothing(&sources, &unresolved));
    }
    let defs = choose_definitions(defs, &registrations, &mut unresolved);
    progress::step(
        "Found",
        &format!(
            "{} and {}",
            counted(registrations.len(), "registration"),
            counted(defs.len(), "op definition")
        ),
    );

    let mut artifact = lower_scan(options, &registrations, &defs);
    mark_gaps(&mut artifact, &unresolved);
    let mut remarks = warnings(&unresolved);
    let undefined = artifact.ops.iter().filter(|op| op.partial).count();
    if undefined > 0 {
        let remark = Diagnostic::new(
            Severity::Note,
            format!("no definition was found for {}", counted(undefined, "op")),
        );
        remarks
            .push(remark.help(
                "scan the files with their `REGISTER_OP` too, or pass `--ops-from ARTIFACT`",
            ));
    }
    remarks.extend(unreachable_remark(&artifact));
    Ok(Exported {
        artifact: kernels::prune(artifact)?,
        remarks,
    })
}

/// Puts `text` through every parser here, as a header and as the preprocessor's output.
#[cfg(any(test, fuzzing))]
pub fn read_text(text: &str) {
    digest::directives(text);
    let unit = Unit::read(
        &format!("# 1 \"main.cc\"\n{text}"),
        text,
        "main.cc",
        &|file| file.into(),
    );
    let defs = choose_definitions(unit.defs, &unit.registrations, &mut BTreeSet::new());
    let mut artifact = Artifact::new(
        Source::default(),
        devices(unit.registrations.iter().map(|each| &each.device)),
    );
    artifact.dtypes = names::DTYPES.map(Name::from).into();
    let definitions = defs.values().map(|def| Defined {
        op: super::definition::from_def(def),
        def: Some(def),
    });
    lower::lower(&mut artifact, definitions.collect(), &unit.registrations);
}

/// A tree may define an op again, in an example. The definition is the one that the kernels fit, if just one does.
fn choose_definitions(
    defs: Vec<(SourceLine, OpDef)>,
    registrations: &[Registration],
    unresolved: &mut BTreeSet<Unresolved>,
) -> BTreeMap<Name, OpDef> {
    let mut by_name: BTreeMap<Name, Vec<(SourceLine, OpDef)>> = BTreeMap::new();
    for (at, def) in defs {
        let known = by_name.entry(def.name.clone()).or_default();
        if known.iter().all(|(_, other)| *other != def) {
            known.push((at, def));
        }
    }
    let chosen = by_name.into_iter().filter_map(|(name, mut candidates)| {
        let last = candidates.last()?.0.clone();
        if candidates.len() > 1 {
            let constrained = || {
                registrations
                    .iter()
                    .filter(|each| each.op == name)
                    .flat_map(|each| &each.constraints)
            };
            candidates.retain(|(_, def)| constrained().all(|(attr, _)| def.attr(attr).is_some()));
        }
        if candidates.len() != 1 {
            let reason = format!("`{name}` has several definitions");
            unresolved.insert(Unresolved {
                at: last,
                reason,
                help: "scan only the folders that go into one build",
                op: None,
            });
            return None;
        }
        Some((name, candidates.pop()?.1))
    });
    chosen.collect()
}

fn lower_scan(
    options: &ScanOptions,
    registrations: &[Registration],
    defs: &BTreeMap<Name, OpDef>,
) -> Artifact {
    let devices = devices(
        registrations
            .iter()
            .map(|registration| &registration.device),
    );
    let devices = devices
        .into_iter()
        .map(|device| Device {
            complete: options.complete,
            hidden: PLUMBING.contains(&device.id.as_str()),
            ..device
        })
        .collect();
    let registered: BTreeSet<&Name> = registrations
        .iter()
        .map(|registration| &registration.op)
        .collect();
    let borrowed = options
        .ops_from
        .iter()
        .flat_map(|artifact| &artifact.ops)
        .filter(|op| !op.partial && registered.contains(&op.name) && !defs.contains_key(&op.name));
    let borrowed = borrowed.map(|op| Defined {
        op: Op {
            kernels: Vec::new(),
            ..op.clone()
        },
        def: None,
    });
    let definitions = defs
        .values()
        .map(|def| Defined {
            op: super::definition::from_def(def),
            def: Some(def),
        })
        .chain(borrowed);

    let mut dtypes = distinct(
        names::DTYPES.iter().map(|&name| Name::from(name)).chain(
            options
                .ops_from
                .iter()
                .flat_map(Artifact::all_dtypes)
                .cloned(),
        ),
    );
    dtype::sort(&mut dtypes);
    let mut artifact = Artifact {
        dtypes,
        ..Artifact::new(options.source.clone(), devices)
    };
    lower::lower(&mut artifact, definitions.collect(), registrations);
    artifact
}

/// An op that an unread registration may belong to is incomplete, whatever the user vouched for.
fn mark_gaps(artifact: &mut Artifact, unresolved: &BTreeSet<Unresolved>) {
    let hidden_in: BTreeSet<&Name> = unresolved
        .iter()
        .filter(|gap| gap.op.is_none() && gap.help != unit::AT_RUN_TIME)
        .map(|gap| &gap.at.file)
        .collect();
    let is_incomplete = |op: &Op| {
        unresolved
            .iter()
            .any(|gap| gap.op.as_ref() == Some(&op.name))
            || (op.kernels.is_empty() && !unresolved.is_empty())
            || op
                .kernels
                .iter()
                .flat_map(|kernel| &kernel.locations)
                .any(|at| hidden_in.contains(&at.file))
    };
    for op in artifact.ops.iter_mut().filter(|op| is_incomplete(op)) {
        let complete = artifact.devices.iter().filter(|device| device.complete);
        op.kernels.extend(complete.map(|device| Kernel {
            device: device.id.clone(),
            status: Status::Unknown,
            ..Kernel::default()
        }));
    }
}

/// One warning for each reason, with every line that has it.
fn warnings(unresolved: &BTreeSet<Unresolved>) -> Vec<Diagnostic> {
    let mut by_reason: BTreeMap<&str, Vec<&Unresolved>> = BTreeMap::new();
    unresolved
        .iter()
        .for_each(|each| by_reason.entry(&each.reason).or_default().push(each));
    let warning = |all: Vec<&Unresolved>| {
        let mut others: Vec<String> = all
            .iter()
            .filter(|each| each.at != all[0].at)
            .map(|each| format!("also at {}:{}", each.at.file, each.at.line))
            .collect();
        others.dedup();
        Diagnostic::new(Severity::Warning, &all[0].reason)
            .at(all[0].location())
            .listing(others)
            .help(all[0].help)
    };
    by_reason.into_values().map(warning).collect()
}

fn found_nothing(sources: &Sources, unresolved: &BTreeSet<Unresolved>) -> Diagnostic {
    let problem = Diagnostic::error(format!(
        "no kernel registration was found in {}",
        counted(sources.searched, "C++ file")
    ));
    match unresolved.first() {
        Some(first) => problem.at(first.location()).help(&first.reason).help(first.help),
        None if sources.files.is_empty() => {
            problem.help("pass the files or folders that use `REGISTER_KERNEL_BUILDER`")
        }
        None => problem
            .help("an `#if` may need a `-D` flag, or a file saved without its line breaks may be one long comment"),
    }
}

impl Unresolved {
    fn location(&self) -> Location {
        Location::line_of(&self.at.file, self.at.line as usize)
    }
}

/// The folders that recorded paths may start from, so that no artifact holds a path of the machine that made it.
fn roots(options: &ScanOptions) -> Vec<PathBuf> {
    let scanned = options.paths.iter().filter_map(|path| {
        if path.is_dir() {
            Some(path.as_path())
        } else {
            path.parent()
        }
    });
    let candidates = [Path::new(".")]
        .into_iter()
        .chain(options.include_dirs.iter().map(PathBuf::as_path))
        .chain(scanned);
    candidates
        .filter_map(|root| root.canonicalize().ok())
        .filter(|root| root.parent().is_some())
        .collect()
}

fn shown_path(path: &Path, roots: &[PathBuf]) -> Name {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let relative = roots
        .iter()
        .find_map(|root| path.strip_prefix(root).ok())
        .or(path.file_name().map(Path::new))
        .unwrap_or(&path);
    relative.to_string_lossy().replace('\\', "/").into()
}
