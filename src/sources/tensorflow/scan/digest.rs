//! Copies a tree into one folder, in a form that is quick to preprocess.
//!
//! Most of a preprocessor's time goes into searching for headers and reading their code. Here
//! each `#include` names its file outright, the system's headers are left out, and a library's
//! header that registers nothing keeps only its directives.

use std::path::Path;

use rayon::prelude::*;

use super::markers::{DEFINING_HEADERS, MISSING_PRAGMA, is_marked};
use super::outline::{DirectiveLine, DirectiveRole};
use super::scratch::create;
use super::survey::Survey;
use super::system::SystemHeaders;
use super::tree::{FileId, TreeFile};
use crate::diagnostic::Result;

/// Stands for an `#include` that only the compiler can follow.
const UNSEEN_PRAGMA: &str = "#pragma kernel_support_unseen";
/// Ends a source file, to show that the preprocessor got that far.
const END_PRAGMA: &str = "#pragma kernel_support_end";

/// Copies `sources`, which are sorted, and all that they include into `folder`.
pub fn write(
    survey: &Survey,
    sources: &[FileId],
    system: &SystemHeaders,
    folder: &Path,
) -> Result<()> {
    let needed = survey.tree.reachable(sources, |_| true);
    needed.into_par_iter().try_for_each(|id| {
        let file = &survey.tree.files[id];
        let mut text = if file.is_own || survey.registers(id) {
            whole(file, system)
        } else {
            directives(file, system)
        };
        if sources.binary_search(&id).is_ok() {
            text += &format!("\n\n{END_PRAGMA}\n");
        }
        create(&folder.join(file_name(id)), &text)
    })
}

/// Whether the preprocessor, which printed `output`, read a digest and its headers to the end.
pub fn was_followed(output: &str) -> bool {
    output.trim_end().ends_with(END_PRAGMA) && !output.contains(UNSEEN_PRAGMA)
}

/// The name of a file's copy.
pub fn file_name(id: FileId) -> String {
    format!("{id}.digest")
}

/// The file that the copy at `path` was made from.
pub fn original(path: &str) -> Option<FileId> {
    let name = Path::new(path).file_name()?.to_str()?;
    name.strip_suffix(".digest")?.parse().ok()
}

/// The directives of `file`, and none of its code.
fn directives(file: &TreeFile, system: &SystemHeaders) -> String {
    let mut copy = String::new();
    for directive in &file.outline.directives {
        match replacement(file, directive, system) {
            Some(replacement) => copy += &replacement,
            None => copy += &file.text[directive.span.clone()],
        }
        copy.push('\n');
    }
    copy
}

/// All of `file`, with each line where it was.
pub fn whole(file: &TreeFile, system: &SystemHeaders) -> String {
    let mut copy = String::new();
    let mut copied = 0;
    for directive in &file.outline.directives {
        if let Some(replacement) = replacement(file, directive, system) {
            let span = directive.span.clone();
            copy += &file.text[copied..span.start];
            copy += &replacement;
            copy.extend(file.text[span.clone()].matches('\n'));
            copied = span.end;
        }
    }
    copy + &file.text[copied..]
}

/// What stands for `directive` in the copy, if not itself.
fn replacement(
    file: &TreeFile,
    directive: &DirectiveLine,
    system: &SystemHeaders,
) -> Option<String> {
    match directive.role {
        DirectiveRole::Include(index) => Some(
            match (file.targets[index], &file.outline.includes[index].header) {
                (Some(target), _) => format!("#include \"{}\"", file_name(target)),
                (None, Some(header)) if system.has(&header.name) => String::new(),
                (None, Some(header)) => format!("{MISSING_PRAGMA} {header}"),
                (None, None) => UNSEEN_PRAGMA.to_owned(),
            },
        ),
        DirectiveRole::Macro(index) => {
            let undoes_marker = is_marked(&file.outline.macros[index].name)
                && DEFINING_HEADERS
                    .iter()
                    .any(|name| file.path.ends_with(name));
            undoes_marker.then(String::new)
        }
        DirectiveRole::Other => None,
    }
}
