//! What a directive or a query looks at: which builds, version, devices, dtypes and opset.

use std::collections::BTreeSet;

use super::dtypes::DtypeSet;
use super::framework::{Framework, Release, find_device};
use crate::artifact::{Device, Name, Op};
use crate::diagnostic::{Diagnostic, Result, closest};
use crate::text::{distinct, find_typed, listed};

#[derive(Debug, Clone)]
pub struct Scope<'a> {
    pub framework: &'a Framework,
    /// For each build, its releases up to the one that is shown.
    pub builds: Vec<&'a [Release]>,
    /// The ids of the devices, in order, if not the artifacts' own.
    pub devices: Option<Vec<&'a str>>,
    pub dtypes: Option<DtypeSet>,
    pub opset: Option<u32>,
}

/// One device of one build.
#[derive(Debug, Clone, Copy)]
pub struct Column<'a> {
    pub device: &'a Device,
    pub release: &'a Release,
    /// The build's earlier releases, oldest first.
    pub earlier: &'a [Release],
}

impl<'a> Scope<'a> {
    /// Every build at its newest version.
    pub fn new(framework: &'a Framework) -> Self {
        Self {
            framework,
            builds: framework.builds.iter().map(Vec::as_slice).collect(),
            devices: None,
            dtypes: None,
            opset: None,
        }
    }

    /// The releases that are shown, one for each build.
    pub fn releases(&self) -> impl Iterator<Item = &'a Release> + Clone + '_ {
        self.builds.iter().filter_map(|history| history.last())
    }

    /// The definitions of an op in the releases that have it.
    pub fn definitions(&self, id: &str) -> impl Iterator<Item = (&'a Release, &'a Op)> + Clone {
        self.releases()
            .filter_map(move |release| Some((release, release.op(id, self.opset)?)))
    }

    pub fn columns(&self) -> Vec<Column<'a>> {
        let shown = || {
            self.releases()
                .flat_map(|release| &release.artifact.devices)
                .filter(|device| !device.hidden)
        };
        let ids = self
            .devices
            .clone()
            .unwrap_or_else(|| distinct(shown().map(|device| device.id.as_str())));
        let column = |id: &str, history: &'a [Release]| {
            let (release, earlier) = history.split_last()?;
            Some(Column {
                device: release.artifact.device(id)?,
                release,
                earlier,
            })
        };
        ids.iter()
            .flat_map(|id| self.builds.iter().filter_map(|history| column(id, history)))
            .collect()
    }

    pub fn device(&self, typed: &str) -> Result<&'a Device> {
        find_device(
            &self
                .releases()
                .flat_map(|release| &release.artifact.devices)
                .collect::<Vec<_>>(),
            typed,
        )
    }

    /// The releases of the build that a person named.
    pub fn build(&self, typed: &str) -> Result<&'a [Release]> {
        find_typed(&self.builds, typed, |history| history[0].build())
            .copied()
            .ok_or_else(|| {
                let known = self.builds.iter().map(|history| history[0].build());
                Diagnostic::error(format!(
                    "{} has no build named `{typed}`",
                    self.framework.name
                ))
                .suggest(typed, known)
            })
    }

    /// Goes back to a version, and drops the builds that lack it. `2.18` means the newest 2.18.x.
    pub fn rewind(&mut self, typed: &str) -> Result<()> {
        let rewound = |history: &&'a [Release]| {
            let exact = history
                .iter()
                .position(|release| release.version() == typed);
            let in_series = |release: &Release| {
                release
                    .version()
                    .strip_prefix(typed)
                    .is_some_and(|rest| rest.starts_with('.'))
            };
            Some(&history[..=exact.or_else(|| history.iter().rposition(in_series))?])
        };
        let builds: Vec<_> = self.builds.iter().filter_map(rewound).collect();
        if builds.is_empty() {
            let known = distinct(self.builds.iter().copied().flatten().map(Release::version));
            let problem = Diagnostic::error(format!(
                "no artifact describes {} {typed}",
                self.framework.name
            ));
            return Err(problem.help(format!("the versions here are {}", listed(known, "and"))));
        }
        self.builds = builds;
        Ok(())
    }

    pub fn forget_history(&mut self) {
        self.builds
            .iter_mut()
            .for_each(|history| *history = &history[history.len() - 1..]);
    }

    /// The id of the op or function that a person means by `typed`.
    pub fn resolve(&self, typed: &str) -> Result<&'a Name> {
        self.releases()
            .find_map(|release| release.resolve(typed))
            .ok_or_else(|| self.unknown_name(typed))
    }

    fn unknown_name(&self, typed: &str) -> Diagnostic {
        let versions = listed(distinct(self.releases().map(Release::version)), "or");
        let problem = Diagnostic::error(format!(
            "{} {versions} has no op named `{typed}`",
            self.framework.name
        ));
        let own_history = self.builds.iter().copied().flatten();
        if let Some(other) = self
            .framework
            .releases()
            .chain(own_history)
            .filter(|release| release.resolve(typed).is_some())
            .last()
        {
            return problem.help(format!(
                "{} has it: ask for that version or build",
                other.source()
            ));
        }
        let functions = self
            .releases()
            .flat_map(|release| &release.artifact.functions)
            .map(|function| &function.name);
        let names: Vec<&str> = self
            .releases()
            .flat_map(Release::op_ids)
            .chain(functions)
            .map(Name::as_str)
            .collect();
        let qualified = |name: &&str| {
            name.strip_suffix(typed)
                .is_some_and(|prefix| prefix.ends_with([':', '.']))
        };
        let mut meant: BTreeSet<&str> = names.iter().copied().filter(qualified).collect();
        if meant.is_empty() {
            meant.extend(closest(typed, names));
        }
        if meant.is_empty() {
            problem.help("`mdbook-kernel-support show '*'` lists the ops")
        } else {
            problem.help(format!(
                "did you mean {}?",
                listed(meant.iter().map(|name| format!("`{name}`")), "or")
            ))
        }
    }

    /// Fails unless `id` is a function, or an op at the scope's opset.
    pub fn require_opset(&self, id: &str) -> Result<()> {
        let ranges = self
            .releases()
            .flat_map(|release| release.entries(id))
            .filter_map(|op| op.opsets);
        let whole = ranges.reduce(|a, b| crate::artifact::Opsets {
            from: a.from.min(b.from),
            to: a.to.max(b.to),
        });
        match (self.opset, whole) {
            (Some(opset), Some(whole)) if self.definitions(id).next().is_none() => Err(
                Diagnostic::error(format!("`{id}` does not exist at opset {opset}"))
                    .help(format!("it exists in {whole}")),
            ),
            _ => Ok(()),
        }
    }
}
