//! Gets a result for each combination out of workers that batch, cut corners, crash and hang.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::experiment::Experiment;
use super::sample_run::SampleRun;
use crate::diagnostic::Result;
use crate::sources::python::Runner;
use crate::sources::worker::Mishap;

/// How many combinations go in one request. A compiler is much quicker with many at once.
pub const BATCH: usize = 32;

/// What the script's `run` says of one combination.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunResult {
    Ran,
    /// The framework accepted it, and the call goes no further.
    Loaded,
    Failed(String),
    /// The kind of the error says that there is no kernel. That needs no comparison.
    Unsupported(String),
    /// The call cannot be made with these dtypes, as when its values do not survive the change.
    Unbuilt(String),
    /// It made several calls. Each that failed is known to run with another dtype or device.
    Sampled(Vec<SampleRun>),
    /// A worker that cuts corners could not make it work. Only a careful one may call that failure.
    Unsure,
    #[serde(skip)]
    Crashed,
}

/// The workers of one thread.
pub struct Crew<'p> {
    pub usual: Runner<'p>,
    /// One that cuts no corner, if the usual one does.
    pub careful: Option<Runner<'p>>,
}

/// The runs of one experiment.
pub struct Attempts<'a, 'p> {
    experiment: &'a Experiment<'a>,
    crew: &'a mut Crew<'p>,
    /// A hang proves nothing, and the next call would cost as much time again.
    pub has_hung: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    First,
    /// For what was unsure or crashed. It has another process: an earlier call may be to blame.
    Second,
}

/// `None` if several combinations fail together, and the script cannot tell which is to blame.
type RunReply = Result<Option<Vec<RunResult>>, Mishap>;

impl<'a, 'p> Attempts<'a, 'p> {
    /// Nothing runs yet.
    pub fn new(experiment: &'a Experiment<'a>, crew: &'a mut Crew<'p>) -> Self {
        Self {
            experiment,
            crew,
            has_hung: false,
        }
    }

    /// A result for each of the combinations with these indices. A crash among them has repeated.
    pub fn run(&mut self, call: &Value, indices: &[usize]) -> Result<Vec<RunResult>> {
        let mut results = self.in_batches(call, indices, BATCH, Round::First)?;
        for (doubtful, size) in [(RunResult::Unsure, BATCH), (RunResult::Crashed, 1)] {
            let places = Vec::from_iter((0..indices.len()).filter(|&at| results[at] == doubtful));
            let again = Vec::from_iter(places.iter().map(|&at| indices[at]));
            let second_results = self.in_batches(call, &again, size, Round::Second)?;
            for (at, result) in places.into_iter().zip(second_results) {
                results[at] = result;
            }
        }
        Ok(results)
    }

    fn in_batches(
        &mut self,
        call: &Value,
        indices: &[usize],
        size: usize,
        round: Round,
    ) -> Result<Vec<RunResult>> {
        let mut results = Vec::with_capacity(indices.len());
        for batch in indices.chunks(size) {
            let is_single = batch.len() == 1;
            results.extend(match self.ask(call, batch, round)? {
                Ok(Some(own)) if own.len() == batch.len() => own,
                Ok(_) if is_single => unbuilt("the script gave no result", batch),
                Err(Mishap::Crashed) if is_single => vec![RunResult::Crashed],
                Err(Mishap::Raised(exception)) if is_single => unbuilt(&exception, batch),
                Ok(_) | Err(Mishap::Raised(_)) if round == Round::First => {
                    self.in_batches(call, batch, batch.len().div_ceil(2), round)?
                }
                // Halving is slower where most will fail, or each failure costs a process.
                Ok(_) | Err(Mishap::Crashed | Mishap::Raised(_)) => {
                    self.in_batches(call, batch, 1, round)?
                }
                Err(Mishap::Hung) => unbuilt("it did not end in time", batch),
            });
        }
        Ok(results)
    }

    fn ask(&mut self, call: &Value, batch: &[usize], round: Round) -> Result<RunReply> {
        if self.has_hung {
            return Ok(Err(Mishap::Hung));
        }
        let types: Vec<_> = batch.iter().map(|&index| self.types(index)).collect();
        let device = self.experiment.device;
        let request = json!({ "call": call, "device": device, "combinations": types });
        let runner = match (round, &mut self.crew.careful) {
            (Round::Second, Some(careful)) => careful,
            _ => &mut self.crew.usual,
        };
        let reply = runner.probe("run", &request)?;
        self.has_hung = matches!(reply, Err(Mishap::Hung));
        Ok(reply)
    }

    /// The dtype of each param in one combination.
    fn types(&self, index: usize) -> Map<String, Value> {
        let params = self.experiment.op.params.iter();
        let pairs = params.zip(&self.experiment.combinations[index]);
        pairs
            .map(|(param, dtype)| (param.name.to_string(), dtype.as_str().into()))
            .collect()
    }
}

fn unbuilt(reason: &str, batch: &[usize]) -> Vec<RunResult> {
    vec![RunResult::Unbuilt(reason.to_owned()); batch.len()]
}

impl RunResult {
    /// Why it did not work, if it did not.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Ran | Self::Loaded => None,
            Self::Failed(reason) | Self::Unsupported(reason) | Self::Unbuilt(reason) => {
                Some(reason)
            }
            Self::Sampled(runs) if runs.iter().any(SampleRun::has_run) => None,
            Self::Sampled(_) => Some("every sample failed"),
            Self::Unsure => Some("no worker could tell"),
            Self::Crashed => Some("it crashed the process"),
        }
    }
}
