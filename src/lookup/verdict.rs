//! The artifact's one rule: the first kernel that matches decides.

use crate::artifact::{Kernel, Map, Name, Scalar, Status};

/// Keeps the search for a hidden condition from growing with the square of their number.
const MAX_CASES_COMPARED: usize = 16;

/// Values for attributes that are not types.
pub type Attrs = [(Name, Name)];

/// What one release says about one combination of dtypes on one device.
#[derive(Debug, Clone)]
pub struct Verdict<'a> {
    /// The kernels that come first but match only for some values of other attributes.
    pub cases: Vec<&'a Kernel>,
    /// The kernel that decides otherwise.
    pub kernel: Option<&'a Kernel>,
    pub otherwise: Status,
    /// Whether `otherwise` was seen by running.
    pub probed: bool,
}

impl<'a> Verdict<'a> {
    pub fn plain(status: Status) -> Self {
        Self {
            cases: Vec::new(),
            kernel: None,
            otherwise: status,
            probed: false,
        }
    }

    /// Decides among the kernels whose dtypes match, in their order.
    pub fn decide(
        kernels: impl IntoIterator<Item = &'a Kernel>,
        attrs: &Attrs,
        unmatched: Status,
    ) -> Self {
        let mut verdict = Self::plain(unmatched);
        for kernel in kernels {
            match holds(&kernel.when, attrs) {
                Some(true) => {
                    verdict = Self {
                        kernel: Some(kernel),
                        otherwise: kernel.status,
                        probed: kernel.probed,
                        ..verdict
                    };
                    break;
                }
                Some(false) => {}
                None if verdict
                    .cases
                    .iter()
                    .take(MAX_CASES_COMPARED)
                    .any(|earlier| covers(&earlier.when, &kernel.when)) => {}
                None => verdict.cases.push(kernel),
            }
        }
        while verdict
            .cases
            .last()
            .is_some_and(|case| case.status == verdict.otherwise)
        {
            verdict.cases.pop();
        }
        verdict
    }

    pub fn status(&self) -> Status {
        let best = self
            .cases
            .iter()
            .map(|case| case.status)
            .fold(self.otherwise, Status::min);
        if self.cases.is_empty() {
            self.otherwise
        } else if best.is_usable() {
            Status::Conditional
        } else {
            best
        }
    }

    /// The verdict once the other attributes are known.
    pub fn given(&self, attrs: &Attrs) -> Self {
        let decided = Self::decide(
            self.cases.iter().copied().chain(self.kernel),
            attrs,
            self.otherwise,
        );
        Self {
            probed: decided.kernel.map_or(self.probed, |kernel| kernel.probed),
            ..decided
        }
    }
}

/// Whether `outer` holds wherever `inner` does.
fn covers(outer: &Map<Vec<Scalar>>, inner: &Map<Vec<Scalar>>) -> bool {
    outer.iter().all(|(name, values)| {
        inner
            .get(name)
            .is_some_and(|own| own.iter().all(|value| values.contains(value)))
    })
}

/// Whether a condition holds, or `None` if that depends on an attribute that is not given.
pub fn holds(when: &Map<Vec<Scalar>>, attrs: &Attrs) -> Option<bool> {
    let mut answer = Some(true);
    for (name, values) in when.iter() {
        match attrs.iter().find(|(given, _)| given == name) {
            Some((_, given)) if values.iter().all(|value| value.text() != *given) => {
                return Some(false);
            }
            Some(_) => {}
            None => answer = None,
        }
    }
    answer
}
