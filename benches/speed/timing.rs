//! Wall time and peak memory.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// Set in the small process that starts and measures a command. A child's peak memory starts at its
/// parent's, so the benchmark, which is large, cannot be that parent.
const MEASURE: &str = "KERNEL_SUPPORT_MEASURE";

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub megabytes: f64,
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.seconds < 1.0 {
            write!(f, "{:.0} ms", self.seconds * 1000.0)?
        } else {
            write!(f, "{:.2} s", self.seconds)?
        }
        if self.megabytes > 0.0 {
            write!(f, ", {:.0} MB", self.megabytes)
        } else {
            Ok(())
        }
    }
}

/// Runs a process to its end, reading all of its output as a real caller would.
pub fn run(command: Command, input: Option<PathBuf>) -> Sample {
    let mut measurer = Command::new(std::env::current_exe().unwrap());
    measurer
        .env(MEASURE, "")
        .arg(command.get_program())
        .args(command.get_args());
    measurer.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    let output = measurer
        .stdin(input.map_or_else(Stdio::null, |path| File::open(path).unwrap().into()))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let (seconds, megabytes) = serde_json::from_slice(&output.stdout).unwrap();
    Sample { seconds, megabytes }
}

/// Does the measuring and exits, if that is what this process was started for.
pub fn measure_if_asked() {
    if std::env::var_os(MEASURE).is_none() {
        return;
    }
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let start = Instant::now();
    let mut child = Command::new(&arguments[0])
        .args(&arguments[1..])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let printed = std::io::copy(child.stdout.as_mut().unwrap(), &mut std::io::sink()).unwrap();
    let ended = child.wait4().unwrap();
    println!(
        "[{}, {}]",
        start.elapsed().as_secs_f64(),
        ended.rusage.maxrss as f64 / 1e6
    );
    // `diff` exits with 1 when it finds a loss.
    let worked = ended.status.success() || (ended.status.code() == Some(1) && printed > 0);
    std::process::exit(i32::from(!worked));
}

pub fn once(work: impl FnOnce()) -> Sample {
    let start = Instant::now();
    work();
    Sample {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: 0.0,
    }
}

/// The median of each job. They take turns, so that a busy moment hits them alike.
pub fn in_turn<const N: usize, Job: Fn() -> Sample>(runs: usize, jobs: [Job; N]) -> [Sample; N] {
    let mut rounds: Vec<[Sample; N]> = (0..runs)
        .map(|_| std::array::from_fn(|index| jobs[index]()))
        .collect();
    std::array::from_fn(|index| {
        rounds.sort_by(|a, b| a[index].seconds.total_cmp(&b[index].seconds));
        rounds[runs / 2][index]
    })
}
