//! What PyTorch's declarations mean for a device that is not run, and where they cannot be trusted.

use super::devices::TorchDevice;
use super::opinfo::{self, PublicFunction, TESTED_DTYPES, TestedForm};
use super::probe::{SeenCell, SeenFunction};
use crate::artifact::{Declared, Kernel, Name, Status};
use crate::sources::probe::SampleRun;
use crate::text::listed;

/// One function on one of the devices for which PyTorch declares dtypes.
pub struct DeclaredDtypes<'a> {
    device: &'a TorchDevice,
    /// Those that are about the dtype of the inputs.
    forms: Vec<&'a TestedForm>,
    seen: &'a SeenFunction,
    /// An op that the function needs on the CPU, and that has no kernel on this device.
    missing_op: Option<&'a Name>,
    whose: Declared,
}

/// What one form's lists say of one dtype.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Listed,
    /// Listed, but the tests that would show it are skipped or expected to fail.
    Doubted,
    /// Left out, and a test makes sure that it fails.
    Excluded,
    /// Left out, and nothing makes sure.
    Untested,
    /// Left out for the CPU too, where it runs.
    Disproved,
}

impl<'a> DeclaredDtypes<'a> {
    /// `None` for a device of which PyTorch declares nothing.
    pub fn new(
        function: &'a PublicFunction,
        device: &'a TorchDevice,
        seen: &'a SeenFunction,
        missing_op: Option<&'a Name>,
    ) -> Option<Self> {
        function.forms[0].devices.get(&device.name)?;
        let mut forms: Vec<&TestedForm> = function.forms.iter().collect();
        // A form whose samples all convert to another dtype was not run.
        if forms.iter().any(|form| was_run(form, seen)) {
            forms.retain(|form| was_run(form, seen));
        }
        let is_own = device.name == "cpu" || forms.iter().any(|form| has_own_list(form, device));
        let whose = if is_own {
            Declared::Own
        } else {
            Declared::Inherited
        };
        Some(Self {
            device,
            forms,
            seen,
            missing_op,
            whose,
        })
    }

    /// The kernel for one dtype, without a device or types.
    pub fn kernel(&self, dtype: &str) -> Kernel {
        let (status, note) = self.verdict(dtype);
        Kernel {
            status,
            note: note.map(Name::from),
            declared: Some(self.whose),
            ..Kernel::default()
        }
    }

    fn verdict(&self, dtype: &str) -> (Status, Option<String>) {
        if self.device.lacks(dtype) {
            return (Status::No, None);
        }
        if self.whose == Declared::Inherited && !self.device.is_held_to_inherited_dtypes() {
            return (Status::Unknown, None);
        }
        let claims: Vec<Claim> = self.forms.iter().map(|it| self.claim(it, dtype)).collect();
        let is_listed = claims.contains(&Claim::Listed);
        // Either sign alone misleads: the CPU may take a path of its own, and a test may fail only
        // by its precision.
        match self.missing_op {
            Some(op) if is_listed => {
                let note = format!(
                    "It is declared, but on the CPU it needs {op}, which has no kernel here."
                );
                return (Status::Unknown, Some(note));
            }
            Some(op) if !self.vouches_for_any_dtype() => {
                return (Status::No, Some(format!("{op} has no kernel.")));
            }
            _ => {}
        }
        if is_listed {
            return self.listed_verdict(&claims, dtype);
        }
        let unknown = |note: &str| (Status::Unknown, Some(note.to_owned()));
        if claims.contains(&Claim::Doubted) {
            unknown("It is declared, but PyTorch’s tests skip it here, or expect it to fail.")
        } else if claims.contains(&Claim::Disproved) {
            unknown("It is not declared, but neither is it for the CPU, where calls of it run.")
        } else if claims.contains(&Claim::Untested) {
            (Status::Unknown, None)
        } else {
            (Status::No, None)
        }
    }

    fn vouches_for_any_dtype(&self) -> bool {
        let mut lists = self
            .forms
            .iter()
            .map(|form| &form.devices[&self.device.name]);
        lists.any(|lists| !lists.forward.is_subset(&lists.doubted))
    }

    /// For a dtype that at least one form lists.
    fn listed_verdict(&self, claims: &[Claim], dtype: &str) -> (Status, Option<String>) {
        let mut lacking = Vec::new();
        let mut lacks_backward = false;
        for (form, claim) in self.forms.iter().zip(claims) {
            match claim {
                Claim::Listed => lacks_backward |= self.lacks_backward(form, dtype),
                // Such a form is a test's set-up, which needs only some dtypes.
                Claim::Disproved if runs_on_cpu(form, self.seen, dtype).all(SampleRun::has_run) => {
                }
                _ if form.name.is_empty() => lacking.push("the usual one".to_owned()),
                _ => lacking.push(format!("“{}”", form.name)),
            }
        }
        if !lacking.is_empty() {
            let forms = listed(lacking, "or");
            let note = format!("PyTorch’s tests vouch for some forms of it, but not for {forms}.");
            return (Status::Conditional, Some(note));
        }
        let mut notes = Vec::new();
        if self
            .forms
            .iter()
            .any(|form| self.fails_though_listed_on_cpu(form, dtype))
        {
            notes.push("It is declared for the CPU too, where some calls fail, as they may here.");
        }
        if lacks_backward {
            notes.push("The backward pass is not declared.");
        }
        (Status::Yes, (!notes.is_empty()).then(|| notes.join(" ")))
    }

    /// PyTorch's tests accept a declaration if any one sample runs.
    fn fails_though_listed_on_cpu(&self, form: &TestedForm, dtype: &str) -> bool {
        form.devices["cpu"].forward.contains(dtype)
            && runs_on_cpu(form, self.seen, dtype).any(SampleRun::has_run)
            && !runs_on_cpu(form, self.seen, dtype).all(SampleRun::has_run)
    }

    fn lacks_backward(&self, form: &TestedForm, dtype: &str) -> bool {
        let is_differentiable = dtype.contains("float") || dtype.starts_with("complex");
        let declared = &form.devices[&self.device.name].backward;
        let is_tested = TESTED_DTYPES.contains(&dtype);
        form.has_backward && is_differentiable && is_tested && !declared.contains(dtype)
    }

    fn claim(&self, form: &TestedForm, dtype: &str) -> Claim {
        let lists = &form.devices[&self.device.name];
        let is_tested = TESTED_DTYPES.contains(&dtype);
        if lists.doubted.contains(dtype) {
            Claim::Doubted
        } else if lists.forward.contains(dtype) {
            Claim::Listed
        } else if !is_tested {
            Claim::Untested
        } else if !form.devices["cpu"].forward.contains(dtype)
            && runs_on_cpu(form, self.seen, dtype).any(SampleRun::has_run)
        {
            Claim::Disproved
        } else if lists.is_tested {
            Claim::Excluded
        } else {
            Claim::Untested
        }
    }
}

/// Once OpInfo has loaded, only a difference shows that a list was written for the device.
fn has_own_list(form: &TestedForm, device: &TorchDevice) -> bool {
    let own = &form.devices[&device.name].forward;
    let inherited = &form.devices[device.parent()].forward;
    own.symmetric_difference(inherited)
        .any(|dtype| !device.lacks(dtype))
}

fn was_run(form: &TestedForm, seen: &SeenFunction) -> bool {
    opinfo::dtypes().any(|dtype| runs_on_cpu(form, seen, &dtype).next().is_some())
}

fn runs_on_cpu<'a>(
    form: &'a TestedForm,
    seen: &'a SeenFunction,
    dtype: &str,
) -> impl Iterator<Item = &'a SampleRun> + use<'a> {
    let runs = match seen.cells.get("CPU").and_then(|cells| cells.get(dtype)) {
        Some(SeenCell::Runs(runs)) => runs.as_slice(),
        _ => &[],
    };
    runs.iter().filter(|run| run.form == form.name)
}
