//! Conducts one experiment, by the one rule for what a failure proves.
//!
//! A failure counts against a dtype only if the same call runs with another. Error texts are never
//! read, and a crash that repeats in a fresh process is a failure like any other.

use super::attempt::{Attempts, BATCH, Crew, RunResult};
use super::experiment::{Experiment, Origin, ProbeCall, Variation};
use super::findings::{Findings, Observation};
use crate::diagnostic::Result;

/// With how many combinations a guess or a further call is tried before it is given up.
const FEW_TRIES: usize = 2;
/// With up to so many combinations, a variation is tried even where there is no sign of a kernel.
const FEW_COMBINATIONS: usize = 32;

/// Tries the experiment's calls on the crew's workers.
pub fn conduct<'e>(experiment: &'e Experiment, crew: &mut Crew) -> Result<Findings<'e>> {
    let mut trial = Trial {
        experiment,
        attempts: Attempts::new(experiment, crew),
        order: experiment.likeliest_first(),
        findings: Findings::blank(experiment.combinations.len()),
    };
    for call in &experiment.calls {
        trial.try_call(call)?;
    }
    Ok(trial.findings)
}

struct Trial<'e, 'r, 'p> {
    experiment: &'e Experiment<'e>,
    attempts: Attempts<'r, 'p>,
    /// The combinations, from the one that is most likely to run.
    order: Vec<usize>,
    findings: Findings<'e>,
}

impl<'e> Trial<'e, '_, '_> {
    fn try_call(&mut self, call: &'e ProbeCall) -> Result<()> {
        let mut open = self.order.clone();
        open.retain(|&index| self.is_open(index, call));
        if open.is_empty() {
            return Ok(());
        }
        let likeliest = self.likeliest(call);
        let first_results = self.attempts.run(&call.arguments, &likeliest)?;
        let is_sound = first_results.iter().any(|result| result.reason().is_none());
        if !is_sound && call.origin != Origin::LastResort {
            let reason = first_results[0].reason().map(str::to_owned);
            self.findings.obstacle = self.findings.obstacle.take().or(reason);
            return Ok(());
        }
        let mut results = Vec::from_iter(likeliest.iter().copied().zip(first_results));
        results.retain(|(index, _)| open.contains(index));
        open.retain(|index| !likeliest.contains(index));
        results.extend(
            open.iter()
                .copied()
                .zip(self.attempts.run(&call.arguments, &open)?),
        );
        self.record(results, is_sound);
        if self.findings.call.is_none() && self.findings.has_run() {
            self.findings.call = Some(call);
            for variation in &call.variations {
                let observations = self.try_variation(call, variation)?;
                self.findings.varied.push(observations);
            }
        }
        Ok(())
    }

    /// The combinations by which to tell whether the call is sound.
    fn likeliest(&self, call: &ProbeCall) -> Vec<usize> {
        let mut likeliest = self.order.clone();
        if self.findings.call.is_some() {
            likeliest.retain(|&index| self.findings.usual[index].has_run());
        }
        let is_first_written = self.findings.call.is_none() && call.origin != Origin::Guessed;
        likeliest.truncate(if is_first_written { BATCH } else { FEW_TRIES });
        likeliest
    }

    /// Keeps what the results of one call show. It is sound if it worked with some dtype.
    fn record(&mut self, results: Vec<(usize, RunResult)>, is_sound: bool) {
        // A call that gets as far as the search for a kernel is not to blame for the lack of one.
        let mut all = results.iter();
        let reaches_search = all.any(|(_, result)| matches!(result, RunResult::Unsupported(_)));
        for (index, result) in results {
            let observation = self.observation(&result);
            let is_proven = is_sound || (reaches_search && !self.experiment.has_kernel(index));
            if observation != Observation::Nothing
                && (is_proven || observation != Observation::Failed)
            {
                self.findings.usual[index] = observation;
            }
        }
    }

    /// Whether `call` may still tell something about a combination.
    fn is_open(&self, index: usize, call: &ProbeCall) -> bool {
        match (self.findings.usual[index], call.origin) {
            (_, Origin::Guessed) => self.findings.call.is_none(),
            (Observation::Nothing, _) => true,
            (Observation::Failed, Origin::Written) => {
                // A variation that ran explains the failure already.
                let mut varied = self.findings.varied.iter();
                self.experiment.registered(index, &call.attrs).is_some()
                    && varied.all(|observations| observations[index] != Observation::Ran)
            }
            _ => false,
        }
    }

    fn try_variation(
        &mut self,
        call: &ProbeCall,
        variation: &Variation,
    ) -> Result<Vec<Observation>> {
        let mut tried = self.order.clone();
        tried.retain(|&index| match self.findings.usual[index] {
            Observation::Nothing => false,
            Observation::Failed if self.order.len() > FEW_COMBINATIONS => {
                let attrs = variation.attrs(call);
                self.experiment.registered(index, &attrs).is_some()
            }
            _ => true,
        });
        let mut observations = vec![Observation::Nothing; self.order.len()];
        for arguments in &variation.candidates {
            let results = self.attempts.run(arguments, &tried)?;
            let was_sound = observations.contains(&Observation::Ran);
            if !was_sound && results.contains(&RunResult::Ran) {
                // The earlier candidates were to blame for their failures.
                observations.fill(Observation::Nothing);
            }
            for (&index, result) in tried.iter().zip(results) {
                if result == RunResult::Ran
                    || (!was_sound && observations[index] == Observation::Nothing)
                {
                    observations[index] = self.observation(&result);
                }
            }
            if observations.contains(&Observation::Ran) {
                // Only a failure of what usually runs needs another chance.
                tried.retain(|&at| {
                    observations[at] == Observation::Failed && self.findings.usual[at].has_run()
                });
            }
        }
        Ok(observations)
    }

    /// What a result means, if the call is sound.
    fn observation(&mut self, result: &RunResult) -> Observation {
        self.findings.crashes += usize::from(matches!(result, RunResult::Crashed));
        match result {
            RunResult::Ran => Observation::Ran,
            RunResult::Loaded => Observation::Loaded,
            RunResult::Unbuilt(_) | RunResult::Unsure => Observation::Nothing,
            RunResult::Failed(_) | RunResult::Unsupported(_) | RunResult::Crashed => {
                Observation::Failed
            }
        }
    }
}
