//! Turns findings into kernels.

use indexmap::IndexMap;

use super::experiment::{Experiment, ProbeCall};
use super::findings::{Findings, Observation};
use crate::artifact::{Kernel, Map, Name, Op, Scalar, Status};
use crate::sources::kernels::{exactly, merge};

/// Kernels, by the order in which they must match. Within one layer the order does not matter.
#[derive(Default)]
struct Layers {
    /// Values of an attribute that fail, where the usual ones do not.
    failing_values: Vec<Kernel>,
    /// Values of an attribute that fare otherwise than the usual ones, and do not fail.
    other_values: Vec<Kernel>,
    usual: Vec<Kernel>,
    /// For values of attributes that no run covers.
    untried: Vec<Kernel>,
}

/// The kernels that say what was seen, in order. `dtypes` are all of the framework's.
pub fn probed_kernels(
    experiment: &Experiment,
    findings: &Findings,
    dtypes: &[Name],
) -> Vec<Kernel> {
    let mut layers = Layers::default();
    for index in 0..experiment.combinations.len() {
        let combination = SeenCombination {
            experiment,
            findings,
            index,
        };
        combination.add_to(&mut layers);
    }
    let Layers {
        failing_values,
        other_values,
        usual,
        untried,
    } = layers;
    [failing_values, other_values, usual, untried]
        .into_iter()
        .flat_map(|layer| merge(layer, &experiment.op.params, dtypes))
        .collect()
}

/// Puts `seen` in front of the op's other kernels for that device.
pub fn put_in_front(op: &mut Op, seen: Vec<Kernel>) {
    let Some(Kernel { device, .. }) = seen.first() else {
        return;
    };
    let mut kernels = op.kernels.iter();
    let first = kernels.position(|kernel| kernel.device == *device);
    let first = first.unwrap_or(0);
    op.kernels.splice(first..first, seen);
}

/// One combination of an experiment.
struct SeenCombination<'s> {
    experiment: &'s Experiment<'s>,
    findings: &'s Findings<'s>,
    index: usize,
}

impl SeenCombination<'_> {
    fn add_to(&self, layers: &mut Layers) {
        let call = self.findings.call;
        let attrs = call.map(|call| call.attrs.clone()).unwrap_or_default();
        let Some(usual) = self.kernel(self.findings.usual[self.index], &attrs) else {
            return;
        };
        let Some(call) = call.filter(|call| !call.variations.is_empty()) else {
            return layers.usual.push(usual);
        };
        let alike = self.add_exceptions(call, &usual, layers);
        if !usual.status.is_usable() {
            return layers.usual.push(self.sparing_defaults(usual, &alike));
        }
        // Attributes were varied one at a time, so only those calls were run.
        for (varied, _) in alike.iter() {
            let mut kernel = usual.clone();
            for (name, values) in alike.iter() {
                let run = if name == varied { values } else { &values[..1] };
                kernel.when.set(name.clone(), run.to_vec());
            }
            layers.usual.push(kernel);
        }
        layers.untried.push(Kernel {
            probed: alike.is_empty(),
            ..usual
        });
    }

    /// A failure stands for the values that showed nothing, unless the default is among those.
    fn sparing_defaults(&self, mut failure: Kernel, alike: &Map<Vec<Scalar>>) -> Kernel {
        for (variation, seen) in self.findings.by_variation() {
            let default = self.experiment.op.attrs.get(&variation.attr);
            if default.and_then(Option::as_ref) == Some(&variation.value)
                && seen[self.index].is_blank()
                && let Some(values) = alike.get(&variation.attr)
            {
                failure.when.set(variation.attr.clone(), values.clone());
            }
        }
        failure
    }

    /// Adds a kernel for the values that fare otherwise than `usual`, and returns the other values,
    /// the call's own first.
    fn add_exceptions(
        &self,
        call: &ProbeCall,
        usual: &Kernel,
        layers: &mut Layers,
    ) -> Map<Vec<Scalar>> {
        let mut alike: IndexMap<Name, Vec<Scalar>> = IndexMap::new();
        let mut exceptions: IndexMap<(Name, Kernel), Vec<Scalar>> = IndexMap::new();
        for (variation, observations) in self.findings.by_variation() {
            let attr = variation.attr.clone();
            let own_value = Vec::from_iter(call.attrs.get(&attr).cloned());
            let alike = alike.entry(attr.clone()).or_insert(own_value);
            match self.kernel(observations[self.index], &variation.attrs(call)) {
                Some(kernel) if fare_alike(&kernel, usual) => alike.push(variation.value.clone()),
                // The registry says so already.
                Some(kernel) if kernel.status == Status::No && !usual.when.is_empty() => {}
                Some(kernel) => {
                    let values = exceptions.entry((attr, kernel)).or_default();
                    values.push(variation.value.clone());
                }
                None => {}
            }
        }
        for ((attr, mut kernel), values) in exceptions {
            kernel.when.set(attr, values);
            if kernel.status.is_usable() {
                layers.other_values.push(kernel);
            } else {
                layers.failing_values.push(kernel);
            }
        }
        alike.retain(|_, values| !values.is_empty());
        alike.into_iter().collect()
    }

    /// What an observation of a call with these attributes amounts to.
    fn kernel(&self, observation: Observation, attrs: &Map<Scalar>) -> Option<Kernel> {
        let Experiment { op, device, .. } = self.experiment;
        let registered = self.experiment.registered(self.index, attrs);
        let status = match (observation, registered) {
            (Observation::Nothing | Observation::Unproven, _) => return None,
            (Observation::PerProcessor(..), _) => Status::Conditional,
            (Observation::Failed, Some(_)) => Status::Refused,
            (Observation::Failed, None) => Status::No,
            (Observation::Ran, Some(kernel)) if kernel.status == Status::Generic => Status::Yes,
            (Observation::Ran | Observation::Loaded, Some(kernel)) => kernel.status,
            (Observation::Ran | Observation::Loaded, None) => Status::Indirect,
        };
        let mut kernel = Kernel {
            device: (*device).clone(),
            types: exactly(&op.params, &self.experiment.combinations[self.index]),
            status,
            probed: observation != Observation::Loaded,
            ..registered.cloned().unwrap_or_default()
        };
        if let Observation::PerProcessor(effect, note) = observation {
            kernel.per_processor = Some(effect);
            kernel.note = Some(note.into());
        }
        Some(kernel)
    }
}

fn fare_alike(one: &Kernel, other: &Kernel) -> bool {
    (one.status, &one.note) == (other.status, &other.note)
}
