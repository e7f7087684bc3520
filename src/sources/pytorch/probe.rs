//! Runs PyTorch's own samples on the devices that are present, and traces them on the CPU.

use std::collections::BTreeMap;
use std::thread;

use serde::Deserialize;
use serde_json::json;

use super::devices::TorchDevice;
use crate::artifact::{Artifact, Kernel, Map, Name, Op};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::probe::{self, Experiment, Findings, Observation, Origin, ProbeCall};
use crate::sources::probe::{ReportStyle, SampleRun, Workforce};
use crate::sources::python::{Python, Runner};
use crate::sources::worker::Worker;

/// What the probes of one export work with.
pub struct TorchProber<'a> {
    pub python: &'a Python,
    pub artifact: &'a Artifact,
    pub devices: &'a [TorchDevice],
    pub is_verbose: bool,
}

/// What they showed.
pub struct Seen {
    /// One for each function.
    pub functions: Vec<SeenFunction>,
    pub remarks: Vec<Diagnostic>,
}

/// What they showed of one function.
#[derive(Default)]
pub struct SeenFunction {
    /// By the id of each device that was run, and then by dtype.
    pub cells: BTreeMap<Name, BTreeMap<Name, SeenCell>>,
    pub trace: ReachedOps,
}

/// What came of one dtype on one device.
pub enum SeenCell {
    /// Never empty.
    Runs(Vec<SampleRun>),
    Crashed,
    NotRun,
}

/// The dispatcher's ops that a function reaches on the CPU.
#[derive(Default, Deserialize)]
pub struct ReachedOps {
    /// Within how many other ops each was at the least. The backward pass counts as one.
    pub depths: BTreeMap<Name, usize>,
    /// Those that no traced sample does without.
    pub always: Vec<Name>,
}

impl Seen {
    /// For an export that runs none of so many functions.
    pub fn nothing(count: usize) -> Self {
        Self {
            functions: (0..count).map(|_| SeenFunction::default()).collect(),
            remarks: Vec::new(),
        }
    }
}

impl TorchProber<'_> {
    /// Tries each function with each dtype.
    pub fn probe(&self, worker: Worker, functions: &[Op]) -> Result<Seen> {
        let present: Vec<&TorchDevice> = self.devices.iter().filter(|it| it.is_present).collect();
        let ops: Vec<Op> = functions
            .iter()
            .map(|op| open_to_all(op, &present))
            .collect();
        let mut experiments = Vec::new();
        for op in &ops {
            experiments.extend(present.iter().map(|device| experiment(op, device)));
        }

        let bar = probe::progress_bar(self.artifact, &experiments);
        let workforce = Workforce {
            python: self.python,
            running: None,
            careful: None,
        };
        let (all, traces) = thread::scope(|scope| {
            let tracer = scope.spawn(|| self.trace(worker, functions));
            let all = probe::run_all(workforce, &experiments, &bar);
            (all, tracer.join().expect("it does not panic"))
        });
        drop(bar);
        let (all, traces) = (all?, traces?);
        let style = ReportStyle {
            unrun_reads_as: "unknown",
            is_verbose: self.is_verbose,
        };
        let remarks = probe::report(self.artifact, &experiments, &all, Vec::new(), style);

        let mut results = experiments.iter().zip(all);
        let mut functions = Vec::new();
        for trace in traces {
            let own = results.by_ref().take(present.len());
            let cells = own.map(|(each, findings)| (each.device.clone(), cells(each, findings)));
            let cells = cells.collect();
            functions.push(SeenFunction { cells, trace });
        }
        Ok(Seen { functions, remarks })
    }

    /// A function that cannot be traced goes without links, and its declarations unchecked.
    fn trace(&self, worker: Worker, functions: &[Op]) -> Result<Vec<ReachedOps>> {
        let mut runner = Runner::new(self.python, Some(worker));
        let mut traces = Vec::new();
        for function in functions {
            let reply = runner.probe("trace", &json!({ "function": function.name }))?;
            traces.push(reply.unwrap_or_default());
        }
        Ok(traces)
    }
}

/// PyTorch registers no kernel by dtype, so each dtype is worth a try and may fail.
fn open_to_all(function: &Op, devices: &[&TorchDevice]) -> Op {
    let kernels = devices.iter().map(|device| Kernel {
        device: device.id.clone(),
        ..Kernel::default()
    });
    Op {
        kernels: kernels.collect(),
        ..function.clone()
    }
}

fn experiment<'a>(op: &'a Op, device: &'a TorchDevice) -> Experiment<'a> {
    let dtypes = op.params[0].types.iter().flatten();
    Experiment {
        op,
        device: &device.id,
        combinations: dtypes.map(|dtype| vec![dtype]).collect(),
        calls: vec![ProbeCall {
            arguments: json!({ "function": op.name }),
            origin: Origin::Written,
            attrs: Map::default(),
            variations: Vec::new(),
        }],
    }
}

fn cells(experiment: &Experiment, findings: Findings) -> BTreeMap<Name, SeenCell> {
    let mut cells = BTreeMap::new();
    for (index, runs) in findings.sampled.into_iter().enumerate() {
        let cell = match findings.usual[index] {
            _ if !runs.is_empty() => SeenCell::Runs(runs),
            Observation::Failed => SeenCell::Crashed,
            _ => SeenCell::NotRun,
        };
        cells.insert(experiment.combinations[index][0].clone(), cell);
    }
    cells
}
