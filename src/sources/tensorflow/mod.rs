//! TensorFlow: from an installed wheel, or from C++ sources.

mod call;
mod call_values;
mod definition;
mod devices;
mod functions;
mod guess;
mod host_memory;
mod lower;
mod matching;
mod onednn;
mod plan;
mod probe;
mod pythons;
mod registry;
pub mod scan;
mod wheel;
mod written;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use self::call::CallBook;
use self::lower::unreachable_remark;
use self::probe::Prober;
use self::pythons::Pythons;
use self::wheel::Wheel;
use self::written::WrittenCalls;
use super::exported::Exported;
use super::kernels;
use super::options::Options;
use super::progress::step;
use super::subset::Subset;
use super::worker::Script;
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::files;

const SCRIPT: Script = Script {
    framework: "TensorFlow",
    source: include_str!("ask_tensorflow.py"),
    modules: &[
        ("tf_call.py", include_str!("tf_call.py")),
        ("tf_function.py", include_str!("tf_function.py")),
        ("tf_names.py", include_str!("tf_names.py")),
        ("tf_run.py", include_str!("tf_run.py")),
        ("tf_tensors.py", include_str!("tf_tensors.py")),
        ("tf_trace.py", include_str!("tf_trace.py")),
        ("tf_values.py", include_str!("tf_values.py")),
    ],
    packages: "tensorflow",
    crash_help: "check that `import tensorflow` works there, \
                 and that any `--load` library was built for this TensorFlow",
};

/// What an author adds to the installed TensorFlow.
pub struct Additions<'a> {
    /// Custom-op libraries.
    pub libraries: &'a [PathBuf],
    /// Whether to keep only the ops that the libraries define or add a kernel to.
    pub only_loaded: bool,
    /// A Python file of example calls.
    pub examples: Option<&'a Path>,
    /// A TOML file of calls for the probes.
    pub calls: Option<&'a Path>,
}

/// Asks the installed TensorFlow.
pub fn export(options: &Options, additions: &Additions) -> Result<Exported> {
    // A mistyped path should not wait for TensorFlow to load.
    let libraries: Vec<String> = additions
        .libraries
        .iter()
        .map(|path| find(path))
        .collect::<Result<_>>()?;
    if let Some(path) = additions.examples {
        find(path)?;
    }

    let calls_path = additions.calls.map(|path| path.display().to_string());
    let calls_file = SourceFile {
        path: calls_path.as_deref().unwrap_or_default(),
        text: &additions.calls.map_or(Ok(String::new()), files::read)?,
    };
    let authors = WrittenCalls::parse(calls_file)?;

    let pythons = Pythons::new(&SCRIPT, &options.python, &libraries)?;
    let program = options.python.display();
    step("Loading", &format!("TensorFlow in {program}"));
    let mut worker = pythons.quick.start()?;
    let wheel = Wheel::read(&mut worker)?;
    authors.check(calls_file, &wheel.ops, &wheel.dtypes)?;
    let book = CallBook {
        wheel: &wheel,
        authors: &authors,
        built_in: LazyLock::new(WrittenCalls::built_in),
    };

    let built_for = wheel.accelerator().unwrap_or("CPU");
    let mut artifact = wheel.artifact(options.source(SCRIPT.framework, &wheel.version, built_for));
    let candidates = if additions.only_loaded {
        wheel.loaded_ops()?
    } else {
        artifact.ops.iter().map(|op| op.name.clone()).collect()
    };
    let subset = Subset::choose(candidates, &options.only)?;
    if let Some(path) = additions.examples {
        artifact.functions = functions::trace(&mut worker, path, &artifact, &book)?;
    }
    subset.drop_others(&mut artifact);
    let mut remarks = Vec::from_iter(unreachable_remark(&artifact));
    if options.probe {
        let prober = Prober {
            pythons: &pythons,
            book: &book,
            is_verbose: options.verbose,
        };
        // The author's examples may have changed its settings.
        let worker = additions.examples.is_none().then_some(worker);
        remarks.extend(prober.probe(worker, &mut artifact)?);
    }
    subset.hide_others(&mut artifact);
    Ok(Exported {
        artifact: kernels::prune(artifact)?,
        remarks,
    })
}

/// The absolute path of a file that must exist.
fn find(path: &Path) -> Result<String> {
    match path.canonicalize() {
        Ok(absolute) => Ok(absolute.display().to_string()),
        Err(error) => Err(Diagnostic::io("read", path, &error)),
    }
}
