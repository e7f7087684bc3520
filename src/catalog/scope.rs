//! What a filter picked: the builds, version, devices, dtypes and opset to look at.

use std::collections::BTreeSet;

use super::dtype_set::DtypeSet;
use super::framework::Framework;
use super::names::find_named;
use super::release::Release;
use crate::artifact::{Device, Function, Name, Op, Opsets};
use crate::diagnostic::{Diagnostic, Result, closest};
use crate::text::{distinct, listed, quoted_list};

/// The part of one framework that a directive, a question or a note is about.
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
        Self::of_builds(
            framework,
            framework.builds.iter().map(Vec::as_slice).collect(),
        )
    }

    /// All of each history's last release.
    pub fn of_builds(framework: &'a Framework, builds: Vec<&'a [Release]>) -> Self {
        Self {
            framework,
            builds,
            devices: None,
            dtypes: None,
            opset: None,
        }
    }

    /// The releases that are shown, one for each build.
    pub fn releases(&self) -> impl Iterator<Item = &'a Release> + Clone + '_ {
        self.builds.iter().filter_map(|history| history.last())
    }

    /// The op's entry in each release that has it.
    pub fn ops(&self, id: &str) -> impl Iterator<Item = &'a Op> + Clone {
        self.releases()
            .filter_map(move |release| release.op(id, self.opset))
    }

    /// The function in each release that has it.
    pub fn functions(&self, id: &str) -> impl Iterator<Item = &'a Function> {
        self.releases()
            .filter_map(move |release| release.function(id))
    }

    /// The other names of an op or function, in any of the releases.
    pub fn aliases(&self, id: &str) -> Vec<&'a Name> {
        let of_ops = self.ops(id).flat_map(|op| &op.aliases);
        distinct(of_ops.chain(self.functions(id).flat_map(|function| &function.aliases)))
    }

    /// The address of the documentation of an op or function.
    pub fn url(&self, id: &str) -> Option<&'a str> {
        let of_ops = self.ops(id).map(|op| &op.url);
        let mut urls = of_ops.chain(self.functions(id).map(|function| &function.url));
        urls.find_map(Option::as_deref)
    }

    /// What an op or function does.
    pub fn description(&self, id: &str) -> Option<&'a str> {
        let of_ops = self.ops(id).map(|op| &op.description);
        let mut all = of_ops.chain(self.functions(id).map(|function| &function.description));
        all.find_map(Option::as_deref)
    }

    /// The group that an op or function is in.
    pub fn category(&self, id: &str) -> Option<&'a Name> {
        let of_ops = self.ops(id).map(|op| &op.category);
        let mut all = of_ops.chain(self.functions(id).map(|function| &function.category));
        all.find_map(Option::as_ref)
    }

    /// The category that a person means by `typed`.
    pub fn category_named(&self, typed: &str) -> Result<&'a Name> {
        let mut known = BTreeSet::new();
        for Release { artifact, .. } in self.releases() {
            known.extend(artifact.ops.iter().flat_map(|op| &op.category));
            known.extend(artifact.functions.iter().flat_map(|each| &each.category));
        }
        let known = Vec::from_iter(known);
        if let Some(found) = find_named(&known, typed, |name| name.as_str())? {
            return Ok(found);
        }
        let framework = &self.framework.name;
        let problem = Diagnostic::error(format!("{framework} has no category `{typed}`"));
        Err(problem.help(match known[..] {
            [] => "its ops have no categories".to_owned(),
            _ => format!("the categories are {}", quoted_list(known, "and")),
        }))
    }

    /// Whether `device` is among those asked for, or else among those shown by default.
    pub fn shows(&self, device: &Device) -> bool {
        match &self.devices {
            Some(ids) => ids.contains(&device.id.as_str()),
            None => !device.hidden,
        }
    }

    /// A column for each device, in each build that has it.
    pub fn columns(&self) -> Vec<Column<'a>> {
        let shown = self.all_devices().filter(|device| self.shows(device));
        let ids = match &self.devices {
            Some(ids) => ids.clone(),
            None => distinct(shown.map(|device| device.id.as_str())),
        };
        ids.into_iter().flat_map(|id| self.columns_of(id)).collect()
    }

    /// The columns of the device with exactly this id.
    pub fn columns_of(&self, id: &str) -> impl Iterator<Item = Column<'a>> {
        self.builds.iter().filter_map(move |history| {
            let (release, earlier) = history.split_last()?;
            let device = release.device(id)?;
            Some(Column {
                device,
                release,
                earlier,
            })
        })
    }

    fn all_devices(&self) -> impl Iterator<Item = &'a Device> + '_ {
        self.releases()
            .flat_map(|release| &release.artifact.devices)
    }

    /// The device that a person means by `typed`: its id, or else its label.
    pub fn device(&self, typed: &str) -> Result<&'a Device> {
        if let Some(exact) = self.all_devices().find(|device| device.id == typed) {
            return Ok(exact);
        }
        let devices: Vec<&Device> = self.all_devices().collect();
        // The label `XLA CPU` goes before the id `XLA_CPU`, which is only spelt much like it.
        let mut nearest = devices.clone();
        nearest.retain(|device| {
            device.id.eq_ignore_ascii_case(typed) || device.label().eq_ignore_ascii_case(typed)
        });
        let candidates = if nearest.is_empty() {
            &devices
        } else {
            &nearest
        };
        if let Some(device) = find_named(candidates, typed, |device| &device.id)? {
            return Ok(device);
        }
        let Some(found) = find_named(candidates, typed, |device| device.label())? else {
            let ids = distinct(devices.iter().map(|device| device.id.as_str()));
            let help = format!("the devices are `{}`", ids.join("`, `"));
            return Err(Diagnostic::error(format!("unknown device `{typed}`")).help(help));
        };
        let namesakes = devices
            .iter()
            .filter(|device| device.label() == found.label());
        let ids = distinct(namesakes.map(|device| &device.id));
        if ids.len() > 1 {
            let problem = Diagnostic::error(format!("several devices have the label `{typed}`"));
            return Err(problem.help(format!("write {}", quoted_list(ids, "or"))));
        }
        Ok(found)
    }

    /// Where `history` stood at this scope's version, if its last release came after that. A build
    /// that skipped the version stood at its one before, or else began later.
    pub fn start_of(&self, history: &'a [Release]) -> Result<Option<&'a Release>> {
        let mut starts = self.releases();
        let own = starts
            .clone()
            .find(|start| history.iter().any(|release| std::ptr::eq(release, *start)));
        let Some(start) = own.or(starts.next()) else {
            return Ok(None);
        };
        let mut stood_at = 0;
        for (index, release) in history.iter().enumerate() {
            if self
                .framework
                .timeline
                .compare(&release.parsed_version, &start.parsed_version)?
                .is_le()
            {
                stood_at = index;
            }
        }
        Ok(history[..history.len() - 1].get(stood_at))
    }

    /// The rising ranges of opsets in which no build's entry of the op changes. Empty for an op
    /// without opsets, and only the scope's own opset if it has one.
    pub fn stretches(&self, id: &str) -> Vec<Opsets> {
        let entries = self.releases().flat_map(|release| release.entries(id));
        let bounds: Vec<Opsets> = entries.filter_map(|op| op.opsets).collect();
        match self.opset {
            Some(opset) if !bounds.is_empty() => vec![Opsets::only(opset)],
            _ => Opsets::stretches(&bounds),
        }
    }

    /// The same scope at the newest of these opsets.
    pub fn at(&self, opsets: Opsets) -> Self {
        Self {
            opset: Some(opsets.to),
            ..self.clone()
        }
    }

    /// Keeps only the releases that are shown, so that no cell says "since".
    pub fn forget_history(&mut self) {
        for history in &mut self.builds {
            *history = &history[history.len() - 1..];
        }
    }

    /// The id of the op or function that `typed` can only mean.
    pub fn find(&self, typed: &str) -> Option<&'a Name> {
        if let Some(exact) = self.releases().find_map(|release| release.id(typed)) {
            return Some(exact);
        }
        let mut ids = self
            .releases()
            .flat_map(|release| release.ids_also_written(typed));
        let first = ids.next()?;
        ids.all(|other| other == first).then_some(first)
    }

    /// Like [`Self::find`], with advice if there is no such op or function.
    pub fn resolve(&self, typed: &str) -> Result<&'a Name> {
        self.find(typed).ok_or_else(|| self.unknown_name(typed))
    }

    fn unknown_name(&self, typed: &str) -> Diagnostic {
        let ids = self
            .releases()
            .flat_map(|release| release.ids_also_written(typed));
        let ids: BTreeSet<&Name> = ids.collect();
        if ids.len() > 1 {
            let problem = Diagnostic::error(format!("`{typed}` stands for several ops"));
            return problem.help(format!("did you mean {}?", quoted_list(ids, "or")));
        }
        let name = &self.framework.name;
        let versions = distinct(self.releases().map(Release::version));
        let versions = listed(versions, "or");
        let problem = Diagnostic::error(format!("{name} {versions} has no op named `{typed}`"));
        if let Some(other) = self.other_release_with(typed) {
            let source = other.source();
            return problem.help(format!("{source} has it: ask for that version or build"));
        }
        let meant = self.names_like(typed);
        if meant.is_empty() {
            problem.help("`mdbook-kernel-support show '*'` lists the ops")
        } else {
            problem.help(format!("did you mean {}?", quoted_list(meant, "or")))
        }
    }

    /// The newest release that has the name, of one of the scope's builds if possible.
    fn other_release_with(&self, typed: &str) -> Option<&'a Release> {
        let own_history = self.builds.iter().copied().flatten();
        let releases = self.framework.releases().chain(own_history);
        releases
            .filter(|release| release.id(typed).is_some())
            .last()
    }

    /// The names that are `typed` with a namespace or an overload, or else the one most like it.
    fn names_like(&self, typed: &str) -> BTreeSet<&'a str> {
        let mut names = Vec::new();
        for release in self.releases() {
            names.extend(
                release
                    .op_ids()
                    .chain(release.function_names())
                    .chain(release.all_aliases())
                    .map(Name::as_str),
            );
        }
        let mut meant = BTreeSet::new();
        for &name in &names {
            let namespace = name.strip_suffix(typed);
            let overload = name.strip_prefix(typed).filter(|_| typed.contains("::"));
            if namespace.is_some_and(|start| start.ends_with([':', '.']))
                || overload.is_some_and(|end| end.starts_with('.'))
            {
                meant.insert(name);
            }
        }
        if meant.is_empty() {
            meant.extend(closest(typed, names));
        }
        meant
    }

    /// Fails if `id` is an op that does not exist at the scope's opset.
    pub fn require_opset(&self, id: &str) -> Result<()> {
        let Some(opset) = self.opset.filter(|_| self.ops(id).next().is_none()) else {
            return Ok(());
        };
        let entries = self.releases().flat_map(|release| release.entries(id));
        let Some(whole) = entries.filter_map(|op| op.opsets).reduce(Opsets::span) else {
            return Ok(());
        };
        let problem = Diagnostic::error(format!("`{id}` does not exist at opset {opset}"));
        Err(problem.help(format!("it exists in {whole}")))
    }
}
