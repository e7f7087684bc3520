//! Reads registrations from C++ sources, for builds that cannot be imported.
//!
//! 1. [`tree`] finds the files, and [`survey`] picks by their text those that may register.
//! 2. [`reader`] has the [`compiler`] preprocess each, mostly from a quick [`digest`].
//! 3. [`haul`] reads the registrations and op definitions in the output.
//! 4. [`assemble`] makes the artifact, with `unknown` for what is [`unresolved`].

mod assemble;
mod builder;
mod compiler;
mod declarations;
mod digest;
mod dtypes;
mod expansion;
mod finder;
mod haul;
mod libraries;
mod lines;
mod macros;
mod markers;
mod names;
mod nesting;
mod op_def;
mod options;
mod outline;
mod printout;
mod reader;
mod removal;
mod scratch;
mod specs;
mod stand_ins;
mod survey;
mod system;
mod tokens;
mod tree;
mod unresolved;
mod usage;

use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

use self::haul::Haul;
pub use self::options::ScanOptions;
use self::outline::Outline;
use self::reader::UnitReader;
use self::survey::Survey;
use self::tree::SourceTree;
use super::lower::unreachable_remark;
use crate::artifact::Artifact;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::sources::cleanup::ScratchFolder;
use crate::sources::exported::Exported;
use crate::sources::{kernels, progress};
use crate::text::counted;

/// Scans the sources that `options` names.
pub fn scan(options: &ScanOptions) -> Result<Exported> {
    let mut haul = read_sources(options)?;
    assemble::choose_definitions(&mut haul);
    removal::settle(&mut haul, options);
    let registrations = counted(haul.registrations.len(), "registration");
    let definitions = counted(haul.definitions.len(), "op definition");
    progress::step("Found", &format!("{registrations} and {definitions}"));

    let artifact = assemble::artifact(&haul, options);
    let mut remarks = unresolved::warnings(&haul.unresolved);
    remarks.extend(undefined_remark(&artifact));
    remarks.extend(unreachable_remark(&artifact));
    Ok(Exported {
        artifact: kernels::prune(artifact)?,
        remarks,
    })
}

/// All that the sources register and define. Fails if that is no kernel at all.
fn read_sources(options: &ScanOptions) -> Result<Haul> {
    let tree = SourceTree::read(options)?;
    let flags = Outline::of(&options.defines_as_header());
    let survey = Survey::of(&tree, &flags.macros);
    let mut sources = tree.sources.clone();
    sources.retain(|&source| survey.registers(source));

    let scratch = ScratchFolder::new()
        .map_err(|error| Diagnostic::io("write to", &std::env::temp_dir(), &error))?;
    let reader = UnitReader::new(&survey, &sources, options, scratch.path())?;
    let bar = progress::bar("Scanning", &counted(sources.len(), "file"), sources.len());
    let hauls = sources
        .par_iter()
        .with_max_len(1)
        .progress_with(bar)
        .map(|&source| reader.read(source))
        .collect::<Result<Vec<Haul>>>()?;

    let haul = Haul::join(hauls);
    if haul.registrations.is_empty() {
        return Err(found_nothing(&tree, &haul));
    }
    Ok(haul)
}

fn found_nothing(tree: &SourceTree, haul: &Haul) -> Diagnostic {
    let files = counted(tree.sources.len(), "C++ file");
    let problem = Diagnostic::error(format!("no kernel registration was found in {files}"));
    if let Some(first) = haul.unresolved.first() {
        let problem = problem.at(first.location());
        return problem
            .help(first.obstacle.message())
            .help(first.obstacle.help());
    }
    let mut texts = tree.sources.iter().map(|&source| &tree.files[source].text);
    if texts.any(|text| text.contains("REGISTER")) {
        problem.help(
            "an `#if` may need a `-D` flag, \
             or a file saved without its line breaks may be one long comment",
        )
    } else {
        problem.help("pass the files or folders that use `REGISTER_KERNEL_BUILDER`")
    }
}

fn undefined_remark(artifact: &Artifact) -> Option<Diagnostic> {
    let undefined = artifact.ops.iter().filter(|op| op.partial).count();
    let message = format!("no definition was found for {}", counted(undefined, "op"));
    let remark = Diagnostic::new(Severity::Note, message)
        .help("scan the files with their `REGISTER_OP` too, or pass `--ops-from ARTIFACT`");
    (undefined > 0).then_some(remark)
}

/// Puts `text` through every parser here, as a source file and as what the compiler prints.
#[cfg(any(test, fuzzing))]
pub fn read_text(text: &str) {
    let mut file = tree::TreeFile {
        text: text.to_owned(),
        outline: Outline::of(text),
        is_own: true,
        ..Default::default()
    };
    file.targets = vec![None; file.outline.includes.len()];
    let copy = digest::whole(&file, &system::SystemHeaders::default());
    assert_eq!(copy.matches('\n').count(), text.matches('\n').count());
    let mut tree = SourceTree::default();
    tree.files.push(file);
    Survey::of(&tree, &[]).outside_words(0);

    printout::dependencies(text);
    let expansion = expansion::Expansion::read(text);
    let mut files = finder::FileFinder::new(&tree);
    let mut haul = Haul::read(&expansion, declarations::Headers::Whole, &mut files);
    assemble::choose_definitions(&mut haul);
    assemble::artifact(&haul, &ScanOptions::default());
}
