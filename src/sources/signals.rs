//! Unix's signals and process groups.

#[cfg(not(unix))]
pub use elsewhere::*;
#[cfg(unix)]
pub use unix::*;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::thread;
    use std::time::{Duration, Instant};

    use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, waitpid};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    /// How long children get to end by themselves, so that a wrapper script can tidy up.
    const GRACE: Duration = Duration::from_millis(500);

    /// From now on, a signal that asks this process to end runs `clean_up` before it does so.
    pub fn before_dying(clean_up: fn()) {
        let mut caught = vec![SIGINT, SIGQUIT, SIGTERM];
        if !hangups_are_ignored() {
            caught.push(SIGHUP);
        }
        // Without the handlers all else still works, and a signal ends the process at once.
        let Ok(mut signals) = Signals::new(caught) else {
            return;
        };
        thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                clean_up();
                // Unlike an exit code, this tells a shell to stop its own loop or script too.
                let _ = emulate_default_handler(signal);
            }
        });
    }

    /// True under `nohup`. Only unsafe code can ask the system, but a child inherits the answer.
    fn hangups_are_ignored() -> bool {
        let child = Command::new("/bin/sh")
            .args(["-c", "kill -HUP $$"])
            .output();
        child.is_ok_and(|child| child.status.success())
    }

    /// Starts a child whose id is also that of a group, which all that it starts will join.
    pub fn spawn_in_new_group(command: &mut Command) -> io::Result<Child> {
        command.process_group(0).spawn()
    }

    /// Asks the groups to end, and kills what is left of them soon after.
    pub fn end_groups(ids: &[u32]) {
        for &id in ids {
            send(Signal::TERM, id);
        }
        let deadline = Instant::now() + GRACE;
        for &id in ids {
            while is_running(id) && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(5));
            }
            kill_group(id);
        }
    }

    /// Kills every process in a group.
    pub fn kill_group(id: u32) {
        send(Signal::KILL, id);
    }

    fn send(signal: Signal, group: u32) {
        // This fails only if the whole group has ended already.
        let _ = kill_process_group(pid(group), signal);
    }

    fn is_running(child: u32) -> bool {
        matches!(waitpid(Some(pid(child)), WaitOptions::NOHANG), Ok(None))
    }

    fn pid(child: u32) -> Pid {
        Pid::from_raw(child as i32).expect("a child's id is positive")
    }
}

/// Windows has neither. Its Ctrl-C reaches every process of the console by itself.
#[cfg(not(unix))]
mod elsewhere {
    use std::io;
    use std::process::{Child, Command};

    /// Does nothing.
    pub fn before_dying(_clean_up: fn()) {}

    /// Starts a child like any other.
    pub fn spawn_in_new_group(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    /// Does nothing.
    pub fn end_groups(_ids: &[u32]) {}

    /// Does nothing.
    pub fn kill_group(_id: u32) {}
}
