//! Which nodes a registration matches, by the rules of `KernelAttrsMatch` in TensorFlow's source.

use smol_str::format_smolstr;

use super::registry::{OpDef, Registration};
use crate::artifact::{Kernel, Name, Op, Scalar, Status};
use crate::sources::constraints::Constraints;
use crate::text::distinct;

/// Reads the constraints of one op's registrations.
pub struct ConstraintReader<'a> {
    pub op: &'a Op,
    /// `None` if the op's definition did not come from TensorFlow.
    pub def: Option<&'a OpDef>,
    pub dtypes: &'a [Name],
}

/// The nodes that a registration concerns.
pub enum Reach {
    /// It matches these.
    Serves(Kernel),
    /// It makes the whole lookup fail for these. The kernel's note says why.
    BreaksLookup(Kernel),
}

impl ConstraintReader<'_> {
    /// Applies the constraints in order: a flawed one harms only the nodes that get to it.
    pub fn reach(&self, device: &Name, registration: &Registration) -> Reach {
        let mut kernel = Kernel {
            device: device.clone(),
            constants: registration.constants.clone(),
            locations: registration.location.iter().cloned().collect(),
            ..Kernel::default()
        };
        for (name, values) in &registration.constraints {
            if self.op_lacks(name, values) {
                let flaw = format!("constrains {name}, which the op does not have");
                return breaks_lookup(kernel, &flaw);
            }
            match self.intersection(&kernel, &self.constrained_to(name, values)) {
                Some(narrower) if !values.is_empty() => kernel = narrower,
                _ => return breaks_lookup(kernel, &format!("allows no value for {name}")),
            }
        }
        let conditions = &mut kernel.when.0;
        conditions.retain(|(name, values)| !self.covers_all_values(name, values));
        Reach::Serves(kernel)
    }

    fn op_lacks(&self, name: &Name, values: &[Scalar]) -> bool {
        if let Some(def) = self.def {
            return def.attr(name).is_none();
        }
        // Without the definition, only the type params are known for sure.
        let names_dtypes = values
            .iter()
            .any(|value| self.dtypes.contains(&value.text()));
        names_dtypes && self.op.param(name).is_none()
    }

    /// A kernel with just this constraint.
    fn constrained_to(&self, name: &Name, values: &[Scalar]) -> Kernel {
        let mut kernel = Kernel::default();
        if self.op.param(name).is_some() {
            let dtypes = values.iter().map(Scalar::text).collect();
            kernel.types.0.push((name.clone(), dtypes));
        } else {
            kernel.when.0.push((name.clone(), values.to_vec()));
        }
        kernel
    }

    /// Whether a condition names every value that the definition allows, and so is none.
    fn covers_all_values(&self, name: &Name, values: &[Scalar]) -> bool {
        let Some(attr) = self.def.and_then(|def| def.attr(name)) else {
            return false;
        };
        !attr.allowed.is_empty() && attr.allowed.iter().all(|value| values.contains(value))
    }

    /// The nodes that both kernels match, if there are any.
    pub fn intersection(&self, a: &Kernel, b: &Kernel) -> Option<Kernel> {
        let Constraints { types, when } = Constraints::of(a).and(b, &self.op.params)?;
        Some(Kernel {
            device: a.device.clone(),
            types,
            when,
            constants: a.constants.clone(),
            locations: distinct(a.locations.iter().chain(&b.locations).cloned()),
            ..Kernel::default()
        })
    }

    /// Whether the op's definition allows any node that the kernel matches.
    pub fn is_allowed(&self, kernel: &Kernel) -> bool {
        let mut scalar_params = self.op.params.iter().filter(|param| !param.list);
        scalar_params.all(
            |param| match (&param.types, kernel.types.get(&param.name)) {
                (Some(allowed), Some(own)) => own.iter().any(|dtype| allowed.contains(dtype)),
                _ => true,
            },
        )
    }
}

fn breaks_lookup(kernel: Kernel, flaw: &str) -> Reach {
    let note = format_smolstr!("A kernel {flaw}, so TensorFlow's lookup fails.");
    Reach::BreaksLookup(Kernel {
        status: Status::No,
        note: Some(note),
        ..kernel
    })
}
