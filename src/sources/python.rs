//! Runs an embedded script in the user's Python, and starts it again after a crash.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cleanup::{ScratchFolder, uninterrupted};
use super::worker::{Mishap, Patience, Script, Worker};
use crate::diagnostic::{Diagnostic, Result};

/// A script, ready to be run by one interpreter.
#[derive(Clone)]
pub struct Python {
    script: &'static Script,
    program: PathBuf,
    /// The arguments of the script's `start` call, which each worker gets first.
    start: serde_json::Value,
    variables: Vec<(&'static str, &'static str)>,
    patience: Patience,
    folder: Arc<ScratchFolder>,
}

impl Python {
    /// Unpacks the script. Nothing runs yet.
    pub fn new(script: &'static Script, program: &Path, start: serde_json::Value) -> Result<Self> {
        let folder = unpack(script)
            .map_err(|error| Diagnostic::io("write to", &std::env::temp_dir(), &error))?;
        Ok(Self {
            script,
            program: program.to_owned(),
            start,
            variables: Vec::new(),
            patience: Patience::default(),
            folder: Arc::new(folder),
        })
    }

    /// The same script, with other arguments for `start` and these environment variables.
    pub fn variant(
        &self,
        start: serde_json::Value,
        variables: &[(&'static str, &'static str)],
    ) -> Self {
        Self {
            start,
            variables: variables.to_vec(),
            ..self.clone()
        }
    }

    /// A new worker that has loaded the framework.
    pub fn start(&self) -> Result<Worker> {
        let mut worker = self.spawn()?;
        worker.call::<()>("start", &self.start)?;
        Ok(worker)
    }

    fn spawn(&self) -> Result<Worker> {
        let file = self.folder.path().join("ask.py");
        Worker::spawn(
            self.script,
            &self.program,
            &file,
            &self.variables,
            self.patience,
        )
    }
}

/// Runs probes on one worker at a time, in a fresh process after each crash or hang.
pub struct Runner<'p> {
    python: &'p Python,
    worker: Option<Worker>,
}

impl<'p> Runner<'p> {
    /// Without a `worker`, it starts one when it first needs it.
    pub fn new(python: &'p Python, worker: Option<Worker>) -> Self {
        Self { python, worker }
    }

    /// Makes a call that runs kernels. It is an error only if no worker can be started.
    pub fn probe<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: &impl Serialize,
    ) -> Result<Result<T, Mishap>> {
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => self.python.start()?,
        };
        let reply = worker.probe(name, arguments);
        let is_usable = match reply {
            Err(Mishap::Hung) => false,
            Err(Mishap::Crashed) => {
                worker.is_alive() && worker.call::<()>("start", &self.python.start).is_ok()
            }
            _ => true,
        };
        self.worker = is_usable.then_some(worker);
        Ok(reply)
    }
}

/// A file, unlike `-c`, keeps the working directory off the import path.
/// That directory may be the framework's source tree.
fn unpack(script: &Script) -> io::Result<ScratchFolder> {
    let folder = ScratchFolder::new()?;
    uninterrupted(|| {
        fs::write(folder.path().join("worker.py"), include_str!("worker.py"))?;
        for (name, source) in script.modules {
            fs::write(folder.path().join(name), source)?;
        }
        fs::write(folder.path().join("ask.py"), script.source)
    })?;
    Ok(folder)
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::*;

    /// With `sh` as the interpreter, a call's name says how the worker takes it.
    const SCRIPT: Script = Script {
        framework: "Acme",
        source: r#"
            while read -r request; do
                case $request in
                    '["hang"'*) sleep 600;;
                    '["hang with no output"'*) exec >&-; sleep 600;;
                    '["crash"'*) kill -KILL $$;;
                    '["raise"'*) echo '{"error": "ValueError"}';;
                    *) echo '{"ok": null}';;
                esac
            done"#,
        modules: &[],
        packages: "acme",
        crash_help: "reinstall it",
    };

    fn python() -> Python {
        Python::new(&SCRIPT, Path::new("sh"), json!({})).unwrap()
    }

    #[test]
    fn a_probe_that_hangs_or_crashes_costs_only_its_own_result() {
        let mut python = python();
        python.patience.probe = Duration::from_secs(1);
        let mut runner = Runner::new(&python, None);
        let calls = ["run", "hang", "run", "crash", "raise", "run"];
        let results = calls.map(|name| match runner.probe::<()>(name, &json!({})).unwrap() {
            Ok(()) => "run",
            Err(Mishap::Hung) => "hang",
            Err(Mishap::Crashed) => "crash",
            Err(Mishap::Raised(_)) => "raise",
        });
        assert_eq!(results, calls);
    }

    #[test]
    fn a_hang_outside_a_probe_is_an_error() {
        let mut python = python();
        python.patience.call = Duration::from_millis(200);
        for name in ["hang", "hang with no output"] {
            let mut worker = python.spawn().unwrap();
            let problem = worker.call::<()>(name, &json!({})).unwrap_err();
            assert!(problem.message.starts_with("Acme did not answer within"));
        }
    }
}
