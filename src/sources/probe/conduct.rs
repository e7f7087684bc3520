//! Conducts one experiment, by the one rule for what a failure proves.
//!
//! A failure counts against a dtype only if the same call runs with another. Error texts are never
//! read, and a crash that repeats in a fresh process is a failure. Of a written call, that needs no
//! comparison.

use serde_json::Value;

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

/// What came of one combination.
struct Sample {
    index: usize,
    result: RunResult,
}

impl<'e> Trial<'e, '_, '_> {
    fn try_call(&mut self, call: &'e ProbeCall) -> Result<()> {
        let mut open = self.order.clone();
        open.retain(|&index| self.is_open(index, call));
        if open.is_empty() || !self.has_attrs_of_first(call) {
            return Ok(());
        }
        let likeliest = self.likeliest(call);
        let mut samples = self.run(&call.arguments, &likeliest)?;
        let is_sound = samples.iter().any(|each| each.result.reason().is_none());
        if !is_sound && self.findings.obstacle.is_none() {
            self.findings.obstacle = samples[0].result.reason().map(str::to_owned);
        }
        samples.retain(|sample| open.contains(&sample.index));
        if is_sound || call.origin == Origin::LastResort {
            open.retain(|index| !likeliest.contains(index));
            samples.extend(self.run(&call.arguments, &open)?);
        }
        self.record(call, &samples, is_sound);

        if self.findings.call.is_none() && self.findings.has_run() {
            self.findings.call = Some(call);
            for variation in &call.variations {
                let observations = self.try_variation(call, variation)?;
                self.findings.varied.push(observations);
            }
        }
        Ok(())
    }

    /// Whether `call` may still tell something about a combination.
    fn is_open(&self, index: usize, call: &ProbeCall) -> bool {
        match (self.findings.usual[index], call.origin) {
            (_, Origin::Guessed) => self.findings.call.is_none(),
            (Observation::Failed, Origin::Written) => {
                // A variation that ran explains the failure already.
                let mut varied = self.findings.varied.iter();
                self.experiment.registered(index, &call.attrs).is_some()
                    && varied.all(|observations| !observations[index].has_run())
            }
            (observation, _) => observation.is_blank(),
        }
    }

    /// What a further call shows is filed under the first, so it must not differ in what is varied.
    fn has_attrs_of_first(&self, call: &ProbeCall) -> bool {
        let Some(first) = self
            .findings
            .call
            .filter(|_| call.origin == Origin::Written)
        else {
            return true;
        };
        let mut names = first.variations.iter().map(|variation| &variation.attr);
        names.all(|name| first.attrs.get(name) == call.attrs.get(name))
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

    /// Keeps what one call showed. It is sound if it worked with some dtype.
    fn record(&mut self, call: &ProbeCall, samples: &[Sample], is_sound: bool) {
        // A call that gets as far as the search for a kernel is not to blame for the lack of one.
        let mut results = samples.iter().map(|sample| &sample.result);
        let reaches_search = call.origin == Origin::LastResort
            && results.any(|result| matches!(result, RunResult::Unsupported(_)));
        for &Sample { index, ref result } in samples {
            if let RunResult::Sampled(runs) = result {
                self.findings.sampled[index].clone_from(runs);
            }
            let is_proven = is_sound
                || matches!(result, RunResult::Sampled(_))
                || (*result == RunResult::Crashed && call.origin == Origin::Written)
                || (reaches_search && !self.experiment.has_kernel(index));
            let earlier = &mut self.findings.usual[index];
            match observe(result) {
                Observation::Nothing => {}
                Observation::Failed if !is_proven && !earlier.is_blank() => {}
                Observation::Failed if !is_proven => *earlier = Observation::Unproven,
                Observation::Failed => *earlier = Observation::Failed,
                success => {
                    *earlier = success;
                    // Their failures were those of a call that does not suit these dtypes.
                    for observations in &mut self.findings.varied {
                        observations[index] = Observation::Nothing;
                    }
                }
            }
        }
    }

    fn try_variation(
        &mut self,
        call: &ProbeCall,
        variation: &Variation,
    ) -> Result<Vec<Observation>> {
        let mut open = self.worth_varying(call, variation);
        let mut seen = vec![Observation::Nothing; self.order.len()];
        for arguments in &variation.candidates {
            let samples = self.run(arguments, &open)?;
            add_candidate(&mut seen, &samples);
            if seen.contains(&Observation::Ran) {
                // Only a failure of what usually runs needs another chance.
                let usual = &self.findings.usual;
                open.retain(|&index| seen[index] == Observation::Failed && usual[index].has_run());
            }
        }
        Ok(seen)
    }

    fn worth_varying(&self, call: &ProbeCall, variation: &Variation) -> Vec<usize> {
        let attrs = variation.attrs(call);
        let mut indices = self.order.clone();
        indices.retain(|&index| match self.findings.usual[index] {
            Observation::Failed if self.order.len() > FEW_COMBINATIONS => {
                self.experiment.registered(index, &attrs).is_some()
            }
            observation => !observation.is_blank(),
        });
        indices
    }

    fn run(&mut self, arguments: &Value, indices: &[usize]) -> Result<Vec<Sample>> {
        let results = self.attempts.run(arguments, indices)?;
        self.findings.has_hung = self.attempts.has_hung;
        self.findings.has_crashed |= results.contains(&RunResult::Crashed);
        let pairs = indices.iter().zip(results);
        Ok(pairs
            .map(|(&index, result)| Sample { index, result })
            .collect())
    }
}

/// Adds what one more candidate for a variation showed. Failures are those of the first that ran.
fn add_candidate(seen: &mut [Observation], samples: &[Sample]) {
    let follows_sound_one = seen.contains(&Observation::Ran);
    if !follows_sound_one && samples.iter().any(|each| each.result == RunResult::Ran) {
        seen.fill(Observation::Nothing);
    }
    for &Sample { index, ref result } in samples {
        if *result == RunResult::Ran || (!follows_sound_one && seen[index].is_blank()) {
            seen[index] = observe(result);
        }
    }
}

/// What a result means, if the call is sound.
fn observe(result: &RunResult) -> Observation {
    match result {
        RunResult::Ran => Observation::Ran,
        RunResult::Loaded => Observation::Loaded,
        RunResult::Unbuilt(_) | RunResult::Unsure => Observation::Nothing,
        RunResult::Sampled(_) if result.reason().is_none() => Observation::Ran,
        RunResult::Sampled(_)
        | RunResult::Failed(_)
        | RunResult::Unsupported(_)
        | RunResult::Crashed => Observation::Failed,
    }
}
