//! The one way to pick among releases. Directives, `show`, `query` and notes all fill in a filter.

use super::framework::{Catalog, Framework};
use super::names::find_named;
use super::release::Release;
use super::requirement::Requirement;
use super::scope::Scope;
use super::version::Version;
use crate::diagnostic::{Diagnostic, Result};
use crate::text::{distinct, listed};
use crate::word::{Flaw, Word};

/// What a person asked for, as typed. What is left empty restricts nothing.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Without it, the book's first framework.
    pub framework: Option<Word>,
    pub builds: Vec<Word>,
    /// One version, or a series.
    pub version: Option<Word>,
    /// A requirement on versions.
    pub requirement: Option<Word>,
    pub devices: Vec<Word>,
    pub dtypes: Vec<Word>,
    pub opset: Option<Word>,
}

impl Filter {
    /// All that the filter picks. Fails at its first problem.
    pub fn scope<'a>(&self, catalog: &'a Catalog) -> Result<Scope<'a>, Flaw> {
        let mut scope = self.pick_releases(catalog)?;
        match self.narrow(&mut scope).into_iter().next() {
            Some(flaw) => Err(flaw),
            None => Ok(scope),
        }
    }

    /// Each build that passes, with its history up to the newest version that passes.
    pub fn pick_releases<'a>(&self, catalog: &'a Catalog) -> Result<Scope<'a>, Flaw> {
        let framework = self.pick_framework(catalog)?;
        let histories = self.pick_builds(framework)?;
        let mut builds = Vec::new();
        for &history in &histories {
            if let Some(&newest) = self.pick_versions(framework, history)?.last() {
                builds.push(&history[..=newest]);
            }
        }
        if !builds.is_empty() {
            return Ok(Scope::of_builds(framework, builds));
        }
        let word = self.version.as_ref().or(self.requirement.as_ref());
        let word = word.expect("only a version can leave no build");
        let mut problem = no_such_version(framework, &histories, &word.text);
        if self.requirement.is_some() && word.text.starts_with(|c: char| c.is_ascii_digit()) {
            problem = problem.help(format!("write `>={}` for that and later ones", word.text));
        }
        Err(word.flaw(problem))
    }

    /// Every release that passes, the older ones too.
    pub fn all_releases<'a>(&self, catalog: &'a Catalog) -> Result<Vec<&'a Release>, Flaw> {
        let framework = self.pick_framework(catalog)?;
        let mut releases = Vec::new();
        for history in self.pick_builds(framework)? {
            let picked = self.pick_versions(framework, history)?;
            releases.extend(picked.into_iter().map(|index| &history[index]));
        }
        Ok(releases)
    }

    /// Narrows `scope` to the devices, dtypes and opset. Returns every problem with them.
    pub fn narrow(&self, scope: &mut Scope) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        let devices = Word::resolve_all(&self.devices, &mut flaws, |typed| scope.device(typed));
        if !devices.is_empty() {
            scope.devices = Some(distinct(devices.iter().map(|device| device.id.as_str())));
        }
        let known = &scope.framework.dtypes;
        let dtypes = Word::resolve_all(&self.dtypes, &mut flaws, |typed| known.resolve(typed));
        if !dtypes.is_empty() {
            scope.dtypes = Some(known.set(dtypes));
        }
        let opset = Word::resolve_all(self.opset.as_slice(), &mut flaws, |typed| {
            opset(scope, typed)
        });
        scope.opset = opset.first().copied();
        flaws
    }

    fn pick_framework<'a>(&self, catalog: &'a Catalog) -> Result<&'a Framework, Flaw> {
        match &self.framework {
            Some(word) => word.resolve(|typed| catalog.framework(typed)),
            None => Ok(&catalog.frameworks[0]),
        }
    }

    fn pick_builds<'a>(&self, framework: &'a Framework) -> Result<Vec<&'a [Release]>, Flaw> {
        if self.builds.is_empty() {
            return Ok(framework.builds.iter().map(Vec::as_slice).collect());
        }
        let mut picked: Vec<&[Release]> = Vec::new();
        for word in &self.builds {
            let history = word.resolve(|typed| find_build(framework, typed))?;
            if !picked.iter().any(|earlier| std::ptr::eq(*earlier, history)) {
                picked.push(history);
            }
        }
        Ok(picked)
    }

    /// The places in `history` of the versions that pass.
    fn pick_versions(
        &self,
        framework: &Framework,
        history: &[Release],
    ) -> Result<Vec<usize>, Flaw> {
        let timeline = &framework.timeline;
        let mut picked: Vec<usize> = (0..history.len()).collect();
        if let Some(word) = &self.version {
            let typed = Version::new(&word.text);
            // Otherwise nothing could name `2.18` itself, once there is a `2.18.1`.
            match history
                .iter()
                .position(|release| release.parsed_version.is_written_as(&typed))
            {
                Some(exact) => picked = vec![exact],
                None => picked
                    .retain(|&index| timeline.is_named(&history[index].parsed_version, &typed)),
            }
        }
        if let Some(word) = &self.requirement {
            let requirement = word.resolve(Requirement::parse)?;
            for index in std::mem::take(&mut picked) {
                let is_met = requirement.is_met_by(&history[index].parsed_version, timeline);
                if is_met.map_err(|problem| word.flaw(problem))? {
                    picked.push(index);
                }
            }
        }
        Ok(picked)
    }
}

fn find_build<'a>(framework: &'a Framework, typed: &str) -> Result<&'a [Release]> {
    match find_named(&framework.builds, typed, |history| history[0].build())? {
        Some(history) => Ok(history),
        None => {
            let message = format!("{} has no build named `{typed}`", framework.name);
            Err(Diagnostic::error(message).suggest(typed, framework.newest().map(Release::build)))
        }
    }
}

fn no_such_version(framework: &Framework, histories: &[&[Release]], typed: &str) -> Diagnostic {
    let releases = histories.iter().copied().flatten();
    let known = distinct(releases.map(Release::version));
    let message = format!("no artifact describes {} {typed}", framework.name);
    let help = format!("the versions here are {}", listed(known, "and"));
    Diagnostic::error(message).help(help)
}

fn opset(scope: &Scope, typed: &str) -> Result<u32> {
    let Ok(opset) = typed.parse() else {
        return Err(Diagnostic::error("`opset` takes a whole number"));
    };
    let mut ops = scope.releases().flat_map(|release| &release.artifact.ops);
    if ops.all(|op| op.opsets.is_none()) {
        return Err(Diagnostic::error(format!(
            "{} has no opsets",
            scope.framework.name
        )));
    }
    Ok(opset)
}
