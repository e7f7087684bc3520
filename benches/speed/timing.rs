//! Wall time and peak memory.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// Set in the small process that starts and measures a command. A child's peak memory starts at
/// its parent's, so the benchmark, which is large, cannot be that parent.
const MEASURE: &str = "KERNEL_SUPPORT_MEASURE";

/// What one run took.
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

/// A process to time.
#[derive(Clone)]
pub struct Job {
    program: String,
    arguments: Vec<String>,
    folder: PathBuf,
    /// The file in `folder` that it gets on standard input.
    input: Option<&'static str>,
}

impl Job {
    /// `program`, run in `folder` with no input.
    pub fn new<'a>(
        program: impl Into<String>,
        arguments: impl IntoIterator<Item = &'a str>,
        folder: &Path,
    ) -> Self {
        Self {
            program: program.into(),
            arguments: arguments.into_iter().map(str::to_owned).collect(),
            folder: folder.to_owned(),
            input: None,
        }
    }

    /// The same job, with `file` on standard input.
    pub fn reading(&self, file: &'static str) -> Self {
        Self {
            input: Some(file),
            ..self.clone()
        }
    }

    /// The same job for another program.
    pub fn with_program(&self, program: &str) -> Self {
        Self {
            program: program.to_owned(),
            ..self.clone()
        }
    }

    /// Runs it to its end, reading all of its output as a real caller would.
    pub fn run(&self) -> Sample {
        let mut measurer = Command::new(std::env::current_exe().unwrap());
        measurer.env(MEASURE, "").current_dir(&self.folder);
        measurer.arg(&self.program).args(&self.arguments);
        if let Some(file) = self.input {
            measurer.stdin(File::open(self.folder.join(file)).unwrap());
        }
        let output = measurer.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{measurer:?}: {said}");
        let (seconds, megabytes) = serde_json::from_slice(&output.stdout).unwrap();
        Sample { seconds, megabytes }
    }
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

/// Times work in this process, whose memory says nothing.
pub fn once(work: impl FnOnce()) -> Sample {
    let start = Instant::now();
    work();
    Sample {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: 0.0,
    }
}

/// The median of each job. They take turns, so that a busy moment hits them alike.
pub fn in_turn<const N: usize, J: ?Sized>(
    runs: usize,
    jobs: [&J; N],
    run: fn(&J) -> Sample,
) -> [Sample; N] {
    let mut rounds: Vec<[Sample; N]> = (0..runs).map(|_| jobs.map(run)).collect();
    std::array::from_fn(|index| {
        rounds.sort_by(|a, b| a[index].seconds.total_cmp(&b[index].seconds));
        rounds[runs / 2][index]
    })
}

/// Starts a table of ratios.
pub fn print_ratio_header() {
    println!("| Work | | Against | | Ratio |\n|---|---|---|---|---|");
}

/// A row that compares our work with another way to do it.
pub fn print_ratio(work: &str, against: &str, [ours, theirs]: [Sample; 2]) {
    let ratio = ours.seconds / theirs.seconds;
    println!("| {work} | {ours} | {against} | {theirs} | {ratio:.3} |");
}

/// A row for work that has nothing to compare with.
pub fn print_time(work: &str, sample: Sample) {
    println!("| {work} | {sample} | | | |");
}
