//! Runs an embedded script in the user's Python, on as many workers as it takes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use indicatif::ProgressBar;

use super::cleanup::{ScratchFolder, uninterrupted};
use super::worker::{Crashed, Patience, Script, Worker};
use crate::diagnostic::{Diagnostic, Result};

/// Each worker holds a whole framework in memory.
const MAX_WORKERS: usize = 4;

/// A script, ready to be run by one interpreter.
pub struct Python {
    script: &'static Script,
    program: PathBuf,
    /// The arguments of the script's `start` call, which each worker gets first.
    start: serde_json::Value,
    patience: Patience,
    folder: ScratchFolder,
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
            patience: Patience::default(),
            folder,
        })
    }

    /// A new worker that has loaded the framework.
    pub fn start(&self) -> Result<Worker> {
        let mut worker = self.spawn()?;
        worker.call::<()>("start", &self.start)?;
        Ok(worker)
    }

    fn spawn(&self) -> Result<Worker> {
        let file = self.folder.path().join("ask.py");
        Worker::spawn(self.script, &self.program, &file, self.patience)
    }

    /// Runs `job` on each item, on several workers. A crash costs that item's result and no other.
    pub fn probe_each<I: Sync, T: Send>(
        &self,
        first: Worker,
        items: &[I],
        bar: &ProgressBar,
        job: impl Fn(&mut Worker, &I) -> Result<T, Crashed> + Sync,
    ) -> Result<Vec<Option<T>>> {
        let queue = ProbeQueue {
            python: self,
            items,
            next: AtomicUsize::new(0),
            job,
            bar,
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let shares = thread::scope(|scope| {
            let mut threads = vec![scope.spawn(|| queue.work(Some(first)))];
            for _ in 1..cores.min(MAX_WORKERS) {
                threads.push(scope.spawn(|| queue.work(None)));
            }
            threads
                .into_iter()
                .map(|thread| thread.join().expect("jobs do not panic"))
                .collect::<Result<Vec<_>>>()
        })?;

        let mut results: Vec<Option<T>> = items.iter().map(|_| None).collect();
        for (index, result) in shares.into_iter().flatten() {
            results[index] = Some(result);
        }
        Ok(results)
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

/// Items that several threads take one at a time.
struct ProbeQueue<'a, I, Job> {
    python: &'a Python,
    items: &'a [I],
    next: AtomicUsize,
    job: Job,
    bar: &'a ProgressBar,
}

impl<I, T, Job: Fn(&mut Worker, &I) -> Result<T, Crashed>> ProbeQueue<'_, I, Job> {
    /// Takes items until none is left, with a new worker after each crash. Results come by index.
    fn work(&self, mut idle: Option<Worker>) -> Result<Vec<(usize, T)>> {
        let mut results = Vec::new();
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = self.items.get(index) else {
                return Ok(results);
            };
            let mut worker = match idle.take() {
                Some(worker) => worker,
                None => self.python.start()?,
            };
            if let Ok(result) = (self.job)(&mut worker, item) {
                results.push((index, result));
                idle = Some(worker);
            }
            self.bar.inc(1);
        }
    }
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
        let calls = ["run", "hang", "run", "crash", "raise", "run"];
        let first = python.start().unwrap();
        let results = python.probe_each(first, &calls, &ProgressBar::hidden(), |worker, name| {
            worker.probe::<()>(name, &json!({})).map(|()| *name)
        });
        let ran = Some("run");
        assert_eq!(results.unwrap(), [ran, None, ran, None, None, ran]);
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
