//! Runs an embedded script in the user's Python, and survives its crashes and hangs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use indicatif::ProgressBar;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

use crate::diagnostic::{Diagnostic, Result};

/// How long a framework may take to load, list its registry or trace functions.
const PATIENCE: Duration = Duration::from_secs(900);
/// How long one attempt at a kernel may take before it counts as a hang.
const PROBE_PATIENCE: Duration = Duration::from_secs(20);
/// Each worker holds a whole framework in memory.
const MAX_WORKERS: usize = 4;

/// A script that asks one framework.
pub struct Script {
    pub framework: &'static str,
    pub source: &'static str,
    /// What to `pip install`.
    pub packages: &'static str,
    /// What to try if the framework crashes.
    pub crash_help: &'static str,
}

/// A script, ready to be run by one interpreter.
pub struct Python {
    script: &'static Script,
    program: PathBuf,
    /// The arguments of the script's `start` call, which each worker gets first.
    start: serde_json::Value,
    folder: TempDir,
}

pub struct Worker<'a> {
    python: &'a Python,
    child: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
    log: NamedTempFile,
}

/// The process died or hung while trying kernels.
pub struct Crashed;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply<T> {
    Ok(T),
    Error(String),
}

impl Python {
    pub fn new(script: &'static Script, program: &Path, start: serde_json::Value) -> Result<Self> {
        // A file, not `-c`, keeps the working directory, which may be a framework's source tree, off the import path.
        let unpack = || {
            let folder = tempfile::tempdir()?;
            fs::write(folder.path().join("worker.py"), include_str!("worker.py"))?;
            fs::write(folder.path().join("ask.py"), script.source).map(|()| folder)
        };
        let folder =
            unpack().map_err(|error| Diagnostic::io("write to", &std::env::temp_dir(), &error))?;
        Ok(Self {
            script,
            program: program.to_owned(),
            start,
            folder,
        })
    }

    pub fn start(&self) -> Result<Worker<'_>> {
        let log = NamedTempFile::new_in(&self.folder).and_then(|log| Ok((log.reopen()?, log)));
        let (stderr, log): (File, _) =
            log.map_err(|error| Diagnostic::io("write to", self.folder.path(), &error))?;
        let mut child = Command::new(&self.program)
            .arg(self.folder.path().join("ask.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr)
            .spawn()
            .map_err(|error| {
                let help = format!(
                    "pass `--python PATH`, a Python in which `pip install {}` has been run",
                    self.script.packages
                );
                Diagnostic::io("run", &self.program, &error).help(help)
            })?;
        let (requests, stdout) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .expect("both are piped");
        let (sender, replies) = mpsc::channel();
        // Start-up hooks may print before the script takes the stream over.
        let lines = BufReader::new(stdout)
            .lines()
            .map_while(std::io::Result::ok);
        std::thread::spawn(move || {
            lines
                .filter(|line| line.starts_with("{\""))
                .try_for_each(|line| sender.send(line))
        });
        let mut worker = Worker {
            python: self,
            child,
            requests,
            replies,
            log,
        };
        worker.call::<()>("start", &self.start)?;
        Ok(worker)
    }

    /// Runs `job` on each item, on several workers. A crash costs that item's result and nothing else.
    pub fn probe_each<'a, I: Sync, T: Send>(
        &'a self,
        first: Worker<'a>,
        items: &[I],
        bar: &ProgressBar,
        job: impl Fn(&mut Worker, &I) -> Result<T, Crashed> + Sync,
    ) -> Result<Vec<Option<T>>> {
        let results = Mutex::new(items.iter().map(|_| None).collect::<Vec<_>>());
        let queue = Mutex::new(items.iter().enumerate());
        let work = |mut idle: Option<Worker<'a>>| -> Result<()> {
            loop {
                let Some((index, item)) = queue.lock().expect("no job holds the lock").next()
                else {
                    return Ok(());
                };
                let mut worker = idle.take().map_or_else(|| self.start(), Ok)?;
                if let Ok(result) = job(&mut worker, item) {
                    results.lock().expect("no job holds the lock")[index] = Some(result);
                    idle = Some(worker);
                }
                bar.inc(1);
            }
        };
        std::thread::scope(|threads| {
            let count = std::thread::available_parallelism()
                .map_or(1, usize::from)
                .min(MAX_WORKERS);
            let others: Vec<_> = (1..count).map(|_| threads.spawn(|| work(None))).collect();
            work(Some(first))?;
            others
                .into_iter()
                .try_for_each(|thread| thread.join().expect("jobs do not panic"))
        })?;
        Ok(results.into_inner().expect("no job holds the lock"))
    }
}

impl Worker<'_> {
    pub fn call<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: &impl Serialize,
    ) -> Result<T> {
        let framework = self.python.script.framework;
        let line = self
            .exchange(name, arguments, PATIENCE)
            .map_err(|silence| self.explain(silence))?;
        match serde_json::from_str(&line) {
            Ok(Reply::Ok(value)) => Ok(value),
            Ok(Reply::Error(error)) => {
                let mut lines = error.lines();
                let problem = Diagnostic::error(format!(
                    "{framework} failed: {}",
                    lines.next_back().unwrap_or_default()
                ));
                Err(lines.fold(problem, |problem, line| problem.help(line.trim_end())))
            }
            Err(error) => Err(Diagnostic::error(format!(
                "{framework} gave an answer of an unknown form: {error}"
            ))),
        }
    }

    /// Like [`Self::call`], for a call that runs kernels and so may crash or hang.
    pub fn probe<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: &impl Serialize,
    ) -> Result<T, Crashed> {
        match self
            .exchange(name, arguments, PROBE_PATIENCE)
            .map(|line| serde_json::from_str(&line))
        {
            Ok(Ok(Reply::Ok(value))) => Ok(value),
            _ => Err(Crashed),
        }
    }

    fn exchange(
        &mut self,
        name: &str,
        arguments: &impl Serialize,
        patience: Duration,
    ) -> Result<String, RecvTimeoutError> {
        let request = serde_json::to_string(&(name, arguments))
            .expect("requests have only string keys")
            + "\n";
        self.requests
            .write_all(request.as_bytes())
            .map_err(|_| RecvTimeoutError::Disconnected)?;
        self.replies.recv_timeout(patience)
    }

    fn explain(&mut self, silence: RecvTimeoutError) -> Diagnostic {
        let Script {
            framework,
            packages,
            crash_help,
            ..
        } = self.python.script;
        let program = self.python.program.display();
        if silence == RecvTimeoutError::Timeout {
            return Diagnostic::error(format!(
                "{framework} did not answer within {} minutes",
                PATIENCE.as_secs() / 60
            ));
        }
        let status = self
            .child
            .wait()
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        let log = fs::read(self.log.path()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let last_words: Vec<&str> = log
            .lines()
            .rev()
            .filter(|line| !line.trim().is_empty())
            .take(5)
            .collect();
        if let Some(module) = last_words
            .first()
            .and_then(|line| line.strip_prefix("ModuleNotFoundError: No module named "))
        {
            return Diagnostic::error(format!("`{program}` cannot import {module}")).help(format!(
                "run `{program} -m pip install {packages}`, or pass another `--python PATH`"
            ));
        }
        let problem = Diagnostic::error(format!(
            "`{program}` crashed while asking {framework} ({status})"
        ))
        .help(*crash_help);
        let last_words: Vec<&str> = last_words.into_iter().rev().collect();
        if last_words.is_empty() {
            problem
        } else {
            problem.help(format!("its last output was:\n{}", last_words.join("\n")))
        }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
