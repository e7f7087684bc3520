//! One Python process, which answers requests as `worker.py` says and may crash or hang.

use std::fmt::Display;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::cleanup::{ProcessGroup, uninterrupted};
use crate::diagnostic::{Diagnostic, Result};

/// How many lines of a crashed worker's output are shown.
const LAST_LINES: usize = 5;

/// How often a worker that has not replied is checked for being alive.
const POLL: Duration = Duration::from_millis(50);

/// A script that asks one framework.
pub struct Script {
    pub framework: &'static str,
    pub source: &'static str,
    /// The file name and the source of each module that it imports.
    pub modules: &'static [(&'static str, &'static str)],
    /// What to `pip install`.
    pub packages: &'static str,
    /// What to try if the framework crashes.
    pub crash_help: &'static str,
}

/// How long an answer may take before the worker counts as hung.
#[derive(Clone, Copy)]
pub struct Patience {
    /// For loading a framework, listing its registry or tracing functions.
    pub call: Duration,
    /// For one batch of attempts at a kernel.
    pub probe: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            call: Duration::from_secs(15 * 60),
            probe: Duration::from_secs(60),
        }
    }
}

/// A running script. It ends when dropped, and so does whatever it started.
pub struct Worker {
    script: &'static Script,
    program: PathBuf,
    patience: Patience,
    child: Child,
    _group: ProcessGroup,
    requests: ChildStdin,
    replies: Receiver<Vec<u8>>,
    /// All else that the process prints.
    log: NamedTempFile,
}

/// Why a call that runs kernels gave no answer.
pub enum Mishap {
    Crashed,
    Hung,
    /// The script itself raised this exception.
    Raised(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WorkerReply<T> {
    Ok(T),
    /// The call raised this exception.
    Error(String),
    /// The script cannot start, because this module is not installed.
    MissingModule(String),
    /// The process ended in this way, and a fresh one waits for `start`.
    Ended(String),
}

/// Why no reply came.
enum Silence {
    Ended(ExitStatus),
    Hung,
}

impl Worker {
    /// Runs `program` on the script, which has been unpacked to `file`. The log is kept beside it.
    pub fn spawn(
        script: &'static Script,
        program: &Path,
        file: &Path,
        variables: &[(&str, &str)],
        patience: Patience,
    ) -> Result<Self> {
        let folder = file.parent().unwrap_or(file);
        let (stderr, log) = uninterrupted(|| NamedTempFile::new_in(folder))
            .and_then(|log| Ok((log.reopen()?, log)))
            .map_err(|error| Diagnostic::io("write to", folder, &error))?;

        let mut command = Command::new(program);
        command
            .arg(file)
            .envs(variables.iter().copied())
            .stderr(stderr);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut child, group) = ProcessGroup::spawn(&mut command).map_err(|error| {
            let packages = script.packages;
            Diagnostic::io("run", program, &error).help(format!(
                "pass `--python PATH`, a Python in which `pip install {packages}` has been run"
            ))
        })?;
        Ok(Self {
            script,
            program: program.to_owned(),
            patience,
            requests: child.stdin.take().expect("it is piped"),
            replies: read_replies(child.stdout.take().expect("it is piped")),
            child,
            _group: group,
            log,
        })
    }

    /// Calls one of the script's functions. Any failure ends the export.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: &impl Serialize,
    ) -> Result<T> {
        let line = match self.exchange(name, arguments, self.patience.call) {
            Ok(line) => line,
            Err(Silence::Ended(status)) => return Err(self.crash_error(status)),
            Err(Silence::Hung) => return Err(self.hang_error()),
        };
        match serde_json::from_slice(&line) {
            Ok(WorkerReply::Ok(value)) => Ok(value),
            Ok(WorkerReply::Error(exception)) => Err(self.exception_error(&exception)),
            Ok(WorkerReply::Ended(how)) => Err(self.crash_error(how)),
            Ok(WorkerReply::MissingModule(module)) => Err(self.missing_module_error(&module)),
            Err(error) => Err(Diagnostic::error(format!(
                "{} gave an answer of an unknown form: {error}",
                self.script.framework
            ))),
        }
    }

    /// Like [`Self::call`], for a call that runs kernels and so may crash or hang.
    pub fn probe<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: &impl Serialize,
    ) -> Result<T, Mishap> {
        let line = match self.exchange(name, arguments, self.patience.probe) {
            Ok(line) => line,
            Err(Silence::Ended(_)) => return Err(Mishap::Crashed),
            Err(Silence::Hung) => return Err(Mishap::Hung),
        };
        match serde_json::from_slice(&line) {
            Ok(WorkerReply::Ok(value)) => Ok(value),
            Ok(WorkerReply::Ended(_)) => Err(Mishap::Crashed),
            Ok(WorkerReply::Error(text) | WorkerReply::MissingModule(text)) => {
                Err(Mishap::Raised(text))
            }
            Err(error) => Err(Mishap::Raised(error.to_string())),
        }
    }

    /// Whether the process that was spawned still runs. On Linux it outlives a crash.
    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn exchange(
        &mut self,
        name: &str,
        arguments: &impl Serialize,
        limit: Duration,
    ) -> Result<Vec<u8>, Silence> {
        let request = serde_json::to_string(&(name, arguments)).expect("its keys are strings");
        // This fails only if the worker has ended, which waiting for the reply finds out.
        let _ = self.requests.write_all((request + "\n").as_bytes());
        self.receive(limit)
    }

    /// The pipe does not show a worker's end: its children may hold it open, or it may close early.
    fn receive(&mut self, limit: Duration) -> Result<Vec<u8>, Silence> {
        let deadline = Instant::now() + limit;
        while Instant::now() < deadline {
            match self.replies.recv_timeout(POLL) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Ok(Some(status)) = self.child.try_wait() {
                // Its last reply may still be on the way.
                return self
                    .replies
                    .recv_timeout(POLL)
                    .or(Err(Silence::Ended(status)));
            }
        }
        Err(Silence::Hung)
    }

    /// The exception's last line is the message, and any before it are help.
    fn exception_error(&self, exception: &str) -> Diagnostic {
        let mut lines = exception.lines();
        let last = lines.next_back().unwrap_or_default();
        let mut problem = Diagnostic::error(format!("{} failed: {last}", self.script.framework));
        for line in lines {
            problem = problem.help(line.trim_end());
        }
        problem
    }

    fn missing_module_error(&self, module: &str) -> Diagnostic {
        let program = self.program.display();
        let packages = self.script.packages;
        Diagnostic::error(format!("`{program}` cannot import `{module}`")).help(format!(
            "run `{program} -m pip install {packages}`, or pass another `--python PATH`"
        ))
    }

    fn hang_error(&self) -> Diagnostic {
        let framework = self.script.framework;
        let minutes = self.patience.call.as_secs() / 60;
        let message = format!("{framework} did not answer within {minutes} minutes");
        self.with_last_output(Diagnostic::error(message).help(self.script.crash_help))
    }

    fn crash_error(&self, status: impl Display) -> Diagnostic {
        let program = self.program.display();
        let framework = self.script.framework;
        let message = format!("`{program}` crashed while asking {framework} ({status})");
        self.with_last_output(Diagnostic::error(message).help(self.script.crash_help))
    }

    fn with_last_output(&self, problem: Diagnostic) -> Diagnostic {
        let log = fs::read(self.log.path()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        if lines.is_empty() {
            return problem;
        }
        let last = &lines[lines.len().saturating_sub(LAST_LINES)..];
        problem.help(format!("its last output was:\n{}", last.join("\n")))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if it has ended already. After a signal it gets time to end by itself.
        let _ = uninterrupted(|| self.child.kill());
        let _ = self.child.wait();
    }
}

/// Reads on a thread of its own, since a pipe has no time limit.
fn read_replies(stdout: ChildStdout) -> Receiver<Vec<u8>> {
    let (sender, replies) = mpsc::channel();
    thread::spawn(move || {
        for line in BufReader::new(stdout).split(b'\n').map_while(Result::ok) {
            // Start-up hooks may print before the script takes the stream over.
            if line.starts_with(b"{\"") && sender.send(line).is_err() {
                break;
            }
        }
    });
    replies
}
