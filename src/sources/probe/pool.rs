//! Shares experiments among workers.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::thread;

use indicatif::ProgressBar;

use super::attempt::Crew;
use super::conduct::conduct;
use super::experiment::Experiment;
use super::findings::{Findings, doubt_unproven_variations};
use crate::diagnostic::Result;
use crate::sources::python::{Python, Runner};
use crate::sources::worker::Worker;

/// Each worker holds a whole framework in memory.
const MAX_WORKERS: usize = 4;
/// Another worker has to load the framework, which is worth it for so many combinations.
const COMBINATIONS_PER_WORKER: usize = 2500;

/// Where the workers come from.
pub struct Workforce<'p> {
    pub python: &'p Python,
    /// One of its workers, if that is running already.
    pub running: Option<Worker>,
    /// The same framework with its defaults, if `python` trades some of them for speed.
    pub careful: Option<&'p Python>,
}

/// The findings of each experiment, in order.
pub fn run_all<'e>(
    mut workforce: Workforce,
    experiments: impl IntoIterator<Item = &'e Experiment<'e>>,
    bar: &ProgressBar,
) -> Result<Vec<Findings<'e>>> {
    let experiments = &Vec::from_iter(experiments);
    let mut all: Vec<Findings> = experiments.iter().map(|_| Findings::blank(0)).collect();
    let mut jobs: Vec<_> = experiments.iter().zip(&mut all).collect();
    // With the longest first, the workers end together.
    jobs.sort_by_key(|(experiment, _)| Reverse(experiment.combinations.len()));
    let queue = Mutex::new(jobs.into_iter());
    let next_job = || queue.lock().expect("no worker panics").next();

    thread::scope(|scope| {
        let mut threads = Vec::new();
        for _ in 0..worker_count(experiments) {
            let mut crew = Crew {
                usual: Runner::new(workforce.python, workforce.running.take()),
                careful: workforce.careful.map(|python| Runner::new(python, None)),
            };
            threads.push(scope.spawn(move || {
                while let Some((experiment, findings)) = next_job() {
                    *findings = conduct(experiment, &mut crew)?;
                    bar.inc(experiment.combinations.len() as u64);
                }
                Ok(())
            }));
        }
        let mut ends = threads.into_iter();
        ends.try_for_each(|thread| thread.join().expect("no worker panics"))
    })?;
    doubt_unproven_variations(experiments, &mut all);
    Ok(all)
}

fn worker_count(experiments: &[&Experiment]) -> usize {
    let combinations: usize = experiments.iter().map(|each| each.combinations.len()).sum();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    (1 + combinations / COMBINATIONS_PER_WORKER).min(cores.min(MAX_WORKERS))
}
