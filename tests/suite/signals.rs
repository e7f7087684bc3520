//! What a signal leaves of an `export` or a `scan` whose child hangs.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::SIGHUP;

use crate::harness::*;

const EXPORT: &str = "export tensorflow -o a.json --python ./hang";
const SCAN: &str = "scan a.cc -o a.json --cc ./hang";

/// A wrapper script, and the program behind it. It says when both are running.
const HANG: &str = "sleep 600 & echo $$ $! > pids.new; mv pids.new pids; wait";

/// A run of the binary that waits for a child which never answers.
struct HungRun {
    folder: Folder,
    process: Child,
}

impl HungRun {
    /// Starts `line` through the shell, after `setup`, with `script` as its child.
    fn start(setup: &str, line: &str, script: &str) -> Self {
        // If the tests run under `nohup`, this keeps the binary from inheriting that.
        signal_hook::flag::register_conditional_default(SIGHUP, Arc::new(AtomicBool::new(true)))
            .unwrap();
        let folder = Folder::empty()
            .file("hang", format!("#!/bin/sh\n{script}\n"))
            .file(
                "a.cc",
                r#"REGISTER_KERNEL_BUILDER(Name("A").Device("CPU"), A);"#,
            )
            .file("a.json", "old");
        fs::set_permissions(folder.path("hang"), PermissionsExt::from_mode(0o755)).unwrap();
        fs::create_dir(folder.path("tmp")).unwrap();
        let process = Command::new("sh")
            .args([
                "-c",
                &format!("{setup}\nexec \"$0\" {line} 2> said"),
                BINARY,
            ])
            .current_dir(folder.root())
            .env("TMPDIR", folder.path("tmp"))
            .stdin(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();
        wait_until("the child runs", || folder.path("pids").exists());
        assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 1);
        Self { folder, process }
    }

    fn pid(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    /// Waits for the end, and checks that nothing is left but the old artifact.
    fn end(&mut self) -> ExitStatus {
        wait_until("it ends", || self.process.try_wait().unwrap().is_some());
        for pid in self.folder.read("pids").split_whitespace() {
            wait_until("its children end", || !is_running(pid));
        }
        assert_eq!(fs::read_dir(self.folder.path("tmp")).unwrap().count(), 0);
        assert_eq!(self.folder.read("a.json"), "old");
        self.process.wait().unwrap()
    }

    #[track_caller]
    fn assert_ends_quietly_by(&mut self, signal: Signal) {
        assert_eq!(self.end().signal(), Some(signal.as_raw()));
        let said = self.folder.read("said");
        assert!(!said.contains("error"), "{said}");
    }
}

/// The limit only turns a hang into a failure.
#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A zombie has ended: in a container, nothing may be there to collect it.
fn is_running(pid: &str) -> bool {
    let listed = Command::new("ps").args(["-o", "stat=", "-p", pid]).output();
    let state = String::from_utf8(listed.unwrap().stdout).unwrap();
    !state.trim().is_empty() && !state.contains('Z')
}

#[test]
fn a_signal_to_the_process_or_its_group_leaves_nothing_behind() {
    for line in [EXPORT, SCAN] {
        for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
            for send in [kill_process, kill_process_group] {
                let mut run = HungRun::start("", line, HANG);
                send(run.pid(), signal).unwrap();
                run.assert_ends_quietly_by(signal);
            }
        }
    }
}

#[test]
fn children_that_ignore_signals_end_too() {
    let mut run = HungRun::start("", EXPORT, &format!("trap '' INT TERM HUP; {HANG}"));
    kill_process(run.pid(), Signal::INT).unwrap();
    run.assert_ends_quietly_by(Signal::INT);
}

#[test]
fn a_hangup_is_still_ignored_under_nohup() {
    let mut run = HungRun::start("trap '' HUP", EXPORT, HANG);
    kill_process(run.pid(), Signal::HUP).unwrap();
    kill_process(run.pid(), Signal::TERM).unwrap();
    run.assert_ends_quietly_by(Signal::TERM);
}
