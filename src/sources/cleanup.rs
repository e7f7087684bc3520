//! Temporary folders and child processes that do not outlive the command, even if a signal ends it.
//!
//! Signals are caught only from the first use of this file on, so other commands pay nothing.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tempfile::TempDir;

use super::signals;

/// What a signal must not leave behind.
struct Leftovers {
    folders: Vec<TempDir>,
    /// The ids of the children, each of which leads a process group.
    groups: Vec<u32>,
}

/// Global, as signals are.
static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers {
    folders: Vec::new(),
    groups: Vec::new(),
});

fn leftovers() -> MutexGuard<'static, Leftovers> {
    static CATCH_SIGNALS: Once = Once::new();
    CATCH_SIGNALS.call_once(|| signals::before_dying(clean_up));
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn clean_up() {
    let mut leftovers = leftovers();
    signals::end_groups(&leftovers.groups);
    leftovers.folders.clear();
    // The lock is never released, so no thread starts a new child or reports one's end as a crash.
    std::mem::forget(leftovers);
}

/// Makes a signal wait for `work`, which must be brief and must not use this file itself.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _lock = leftovers();
    work()
}

/// A temporary folder, which is removed when dropped or on a signal.
pub struct ScratchFolder(PathBuf);

impl ScratchFolder {
    /// Makes an empty one.
    pub fn new() -> io::Result<Self> {
        let mut leftovers = leftovers();
        let folder = tempfile::tempdir()?;
        let path = folder.path().to_owned();
        leftovers.folders.push(folder);
        Ok(Self(path))
    }

    /// Write below it only in [`uninterrupted`], or a file may appear while it is being removed.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        leftovers().folders.retain(|folder| folder.path() != self.0);
    }
}

/// A child and whatever it started, such as the real Python behind a wrapper script.
/// They all end when this is dropped or on a signal.
pub struct ProcessGroup(u32);

impl ProcessGroup {
    /// Like [`Command::spawn`].
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut leftovers = leftovers();
        let child = signals::spawn_in_new_group(command)?;
        let id = child.id();
        leftovers.groups.push(id);
        Ok((child, Self(id)))
    }

    /// Like [`Command::output`].
    pub fn output(mut command: Command) -> io::Result<Output> {
        command.stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let (child, _group) = Self::spawn(&mut command)?;
        child.wait_with_output()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let mut leftovers = leftovers();
        signals::kill_group(self.0);
        leftovers.groups.retain(|&id| id != self.0);
    }
}
