//! PyTorch: an op for each public function, and an internal one for each op of the dispatcher.

mod declared;
mod devices;
mod failures;
mod functions;
mod names;
mod opinfo;
mod overloads;
mod probe;
mod runs;
mod users;

use std::collections::BTreeMap;

use serde_json::json;

use self::devices::{TorchBuild, TorchDevice};
use self::opinfo::PublicFunction;
use self::overloads::{Dispatcher, Overload};
use super::exported::Exported;
use super::options::Options;
use super::probe::mark_probed;
use super::progress::step;
use super::python::Python;
use super::subset::Subset;
use super::worker::{Script, Worker};
use crate::artifact::{Artifact, Name};
use crate::diagnostic::{Diagnostic, Result};
use crate::text::{counted, quoted_list};

const SCRIPT: Script = Script {
    framework: "PyTorch",
    source: include_str!("ask_pytorch.py"),
    modules: &[
        ("pt_devices.py", include_str!("pt_devices.py")),
        ("pt_dispatcher.py", include_str!("pt_dispatcher.py")),
        ("pt_opinfo.py", include_str!("pt_opinfo.py")),
        ("pt_run.py", include_str!("pt_run.py")),
        ("pt_samples.py", include_str!("pt_samples.py")),
        ("pt_trace.py", include_str!("pt_trace.py")),
    ],
    packages: "torch numpy expecttest pyyaml",
    crash_help: "check that `import torch` works there, \
                 and that any `--import` module was built for this PyTorch",
};

const VARIABLES: [(&str, &str); 3] = [
    // The table is about what runs without it.
    ("PYTORCH_ENABLE_MPS_FALLBACK", "0"),
    // Only `--import` adds a back end, so that it is known what the import brought.
    ("TORCH_DEVICE_BACKEND_AUTOLOAD", "0"),
    // Some samples come out of sets.
    ("PYTHONHASHSEED", "0"),
];

/// What a vendor or a library adds to the installed PyTorch.
pub struct Extensions<'a> {
    /// The modules to import first.
    pub imports: &'a [String],
    /// The devices that must be present.
    pub devices: &'a [String],
    /// Whether to keep only the ops that the modules define or add a kernel to.
    pub only_loaded: bool,
}

/// Asks the installed PyTorch.
pub fn export(options: &Options, extensions: &Extensions) -> Result<Exported> {
    let python = Python::new(&SCRIPT, &options.python, json!({}))?
        .variant(json!({ "imports": extensions.imports }), &VARIABLES);
    let program = options.python.display();
    step("Loading", &format!("PyTorch in {program}"));
    let mut worker = python.start()?;
    let build = TorchBuild::read(&mut worker, extensions.devices)?;
    let devices = build.devices();
    let dispatcher = read_dispatcher(&mut worker, &python, &build, extensions)?;
    let mut public = Vec::new();
    if !extensions.only_loaded {
        public = opinfo::read(&mut worker)?;
    }

    let mut artifact = empty_artifact(&build, &devices, options);
    artifact.ops = dispatcher.ops(&devices, extensions.only_loaded);
    announce(&public, &artifact, &build);
    let names = public.iter().map(|function| function.name.clone());
    let ids = artifact.ops.iter().map(|op| artifact.id_of(op));
    let subset = Subset::choose(names.chain(ids).collect(), &options.only)?;
    subset.drop_others(&mut artifact);
    let mut ops = names::named_ops(&public, build.release());
    ops.retain(|op| subset.has(&op.name));
    public.retain(|function| subset.has(&function.name));
    if !ops.is_empty() {
        artifact.dtypes = opinfo::dtypes().collect();
    }
    for untested in ops.extract_if(.., |op| op.internal) {
        artifact
            .ops
            .push(functions::without_tests(untested, &devices));
    }

    let mut seen = probe::Seen::nothing(ops.len());
    if options.probe && !ops.is_empty() {
        let prober = probe::TorchProber {
            python: &python,
            artifact: &artifact,
            devices: &devices,
            is_verbose: options.verbose,
        };
        seen = prober.probe(worker, &ops)?;
    }
    users::link(&mut artifact, &dispatcher, &ops, &seen.functions);
    for ((op, function), seen) in ops.iter_mut().zip(&public).zip(&seen.functions) {
        functions::fill_in(op, function, seen, &devices, &dispatcher);
    }
    artifact.ops.extend(ops);
    mark_probed(&mut artifact);
    Ok(Exported {
        artifact,
        remarks: seen.remarks,
    })
}

fn read_dispatcher(
    worker: &mut Worker,
    python: &Python,
    build: &TorchBuild,
    extensions: &Extensions,
) -> Result<Dispatcher> {
    let all: BTreeMap<Name, Overload> = worker.call("overloads", &json!({}))?;
    if extensions.imports.is_empty() {
        return Ok(Dispatcher::new(all, None));
    }
    // A library imports parts of PyTorch that define ops too, and those are not the library's.
    let without = python.variant(json!({ "imports": [] }), &VARIABLES);
    let mut bare = without.start()?;
    bare.call::<()>("import_quietly", &json!({ "modules": build.drawn_in }))?;
    let dispatcher = Dispatcher::new(all, Some(bare.call("overloads", &json!({}))?));
    if extensions.only_loaded && !dispatcher.has_loaded_ops() {
        let modules = quoted_list(extensions.imports, "and");
        let message = format!("importing {modules} defines no op and adds no kernel");
        return Err(Diagnostic::error(message).help("import the module that registers the ops"));
    }
    Ok(dispatcher)
}

fn empty_artifact(build: &TorchBuild, devices: &[TorchDevice], options: &Options) -> Artifact {
    let source = options.source(SCRIPT.framework, build.release(), build.label());
    Artifact::new(source, devices.iter().map(TorchDevice::column).collect())
}

fn announce(public: &[PublicFunction], artifact: &Artifact, build: &TorchBuild) {
    let functions = counted(public.len(), "function");
    let ops = counted(artifact.ops.len(), "dispatcher op");
    let version = build.release();
    step(
        "Read",
        &format!("{functions} and {ops} of PyTorch {version}"),
    );
}
