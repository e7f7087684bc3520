//! A book's artifacts, sorted into frameworks, builds and versions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::dtypes::{DtypeSet, Dtypes};
use super::version::VersionKey;
use crate::artifact::{Artifact, Device, Function, Name, Op, Param, Source};
use crate::diagnostic::{Diagnostic, Result};
use crate::matrix::notes::Note;
use crate::text::{find_typed, same_loosely};

/// All the frameworks of a book. The first is the default.
#[derive(Debug)]
pub struct Catalog {
    pub frameworks: Vec<Framework>,
}

#[derive(Debug)]
pub struct Framework {
    pub name: Name,
    pub dtypes: Dtypes,
    /// Each build's releases, oldest first. Never empty.
    pub builds: Vec<Vec<Release>>,
    /// The notes on each op or function.
    pub notes: FxHashMap<Name, Vec<Note>>,
}

/// One artifact, indexed.
#[derive(Debug)]
pub struct Release {
    pub artifact: Artifact,
    /// The file, as messages name it.
    pub path: String,
    /// Each op's entries in `artifact.ops`, by rising opset.
    entries: FxHashMap<Name, SmallVec<[usize; 2]>>,
    functions: FxHashMap<Name, usize>,
    /// The newest opset of each namespace.
    newest_opsets: FxHashMap<Option<Name>, u32>,
    dtypes: DtypeSet,
}

impl Catalog {
    pub fn new(releases: Vec<Release>) -> Result<Self> {
        let frameworks = grouped(releases, |a, b| {
            same_loosely(&a.source().framework, &b.source().framework)
        });
        Ok(Self {
            frameworks: frameworks
                .into_iter()
                .map(Framework::new)
                .collect::<Result<_>>()?,
        })
    }

    /// The framework that a person named, or else the default one.
    pub fn framework(&self, typed: Option<&str>) -> Result<&Framework> {
        let Some(typed) = typed else {
            return Ok(&self.frameworks[0]);
        };
        find_typed(&self.frameworks, typed, |framework| &framework.name).ok_or_else(|| {
            let known = self
                .frameworks
                .iter()
                .map(|framework| framework.name.as_str());
            Diagnostic::error(format!("no artifact is of the framework `{typed}`"))
                .suggest(typed, known)
        })
    }
}

fn grouped(
    releases: Vec<Release>,
    together: impl Fn(&Release, &Release) -> bool,
) -> Vec<Vec<Release>> {
    let mut groups: Vec<Vec<Release>> = Vec::new();
    for release in releases {
        match groups
            .iter_mut()
            .find(|group| together(&group[0], &release))
        {
            Some(group) => group.push(release),
            None => groups.push(vec![release]),
        }
    }
    groups
}

impl Framework {
    fn new(releases: Vec<Release>) -> Result<Self> {
        let mut builds = grouped(releases, |a, b| a.is_build(b.build()));
        for history in &mut builds {
            history.sort_by_cached_key(|release| VersionKey::new(release.version()));
            if let Some(pair) = history.windows(2).find(|pair| {
                VersionKey::new(pair[0].version()) == VersionKey::new(pair[1].version())
            }) {
                let message = format!(
                    "`{}` and `{}` both describe {}",
                    pair[0].path,
                    pair[1].path,
                    pair[0].source()
                );
                return Err(Diagnostic::error(message).help(
                    "remove one, or tell them apart by `source.build` (`export --build LABEL`)",
                ));
            }
        }
        let dtypes = Release::share_dtypes(
            builds
                .iter_mut()
                .flat_map(|history| history.iter_mut().rev())
                .collect(),
        )?;
        Ok(Self {
            name: builds[0][0].source().framework.clone(),
            dtypes,
            builds,
            notes: FxHashMap::default(),
        })
    }

    pub fn releases(&self) -> impl Iterator<Item = &Release> {
        self.builds.iter().flatten()
    }

    /// The newest release of each build.
    pub fn newest(&self) -> impl Iterator<Item = &Release> {
        self.builds.iter().filter_map(|history| history.last())
    }

    pub fn notes_on(&self, name: &str) -> &[Note] {
        self.notes.get(name).map_or(&[], Vec::as_slice)
    }
}

impl Release {
    pub fn new(artifact: Artifact, path: impl Into<String>) -> Self {
        let mut entries: FxHashMap<Name, SmallVec<[usize; 2]>> =
            FxHashMap::with_capacity_and_hasher(artifact.ops.len(), rustc_hash::FxBuildHasher);
        for (index, op) in artifact.ops.iter().enumerate() {
            entries.entry(artifact.id_of(op)).or_default().push(index);
        }
        entries
            .values_mut()
            .for_each(|indices| indices.sort_by_key(|&index| artifact.ops[index].opsets));
        let functions = artifact
            .functions
            .iter()
            .enumerate()
            .map(|(index, function)| (function.name.clone(), index))
            .collect();
        let mut newest_opsets = FxHashMap::default();
        for (op, opsets) in artifact.ops.iter().filter_map(|op| Some((op, op.opsets?))) {
            let newest = newest_opsets
                .entry(op.namespace.clone())
                .or_insert(opsets.to);
            *newest = opsets.to.max(*newest);
        }
        Self {
            artifact,
            path: path.into(),
            entries,
            functions,
            newest_opsets,
            dtypes: DtypeSet::default(),
        }
    }

    /// Numbers the dtypes of releases that will be compared with each other.
    pub fn share_dtypes(releases: Vec<&mut Self>) -> Result<Dtypes> {
        let dtypes = Dtypes::new(
            releases
                .iter()
                .flat_map(|release| release.artifact.all_dtypes()),
        )?;
        for release in releases {
            release.dtypes = dtypes.set(&release.artifact.dtypes);
        }
        Ok(dtypes)
    }

    pub fn source(&self) -> &Source {
        &self.artifact.source
    }

    pub fn version(&self) -> &str {
        &self.artifact.source.version
    }

    pub fn build(&self) -> &str {
        self.source().build.as_deref().unwrap_or("default")
    }

    pub fn is_build(&self, label: &str) -> bool {
        self.build().eq_ignore_ascii_case(label)
    }

    /// The op's entries, by rising opset.
    pub fn entries(&self, id: &str) -> impl DoubleEndedIterator<Item = &Op> + use<'_> {
        self.entries
            .get(id)
            .into_iter()
            .flatten()
            .map(|&index| &self.artifact.ops[index])
    }

    /// The op as it is at `opset`, or else at its newest.
    pub fn op(&self, id: &str, opset: Option<u32>) -> Option<&Op> {
        self.entries(id).rfind(|op| {
            op.opsets
                .zip(opset)
                .is_none_or(|(range, opset)| range.contains(opset))
        })
    }

    /// The newest opset that this release knows in the namespace of `op`.
    pub fn newest_opset(&self, op: &Op) -> Option<u32> {
        self.newest_opsets.get(&op.namespace).copied()
    }

    pub fn op_ids(&self) -> impl Iterator<Item = &Name> {
        self.entries.keys()
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions
            .get(name)
            .map(|&index| &self.artifact.functions[index])
    }

    pub fn allowed(&self, param: &Param, dtypes: &Dtypes) -> DtypeSet {
        param
            .types
            .as_ref()
            .map_or(self.dtypes, |types| dtypes.set(types))
    }

    /// The id of the op or function that a person means by `typed`: an id, a name with its
    /// namespace, or a bare name that only one namespace has.
    pub fn resolve(&self, typed: &str) -> Option<&Name> {
        if let Some((id, _)) = self.entries.get_key_value(typed) {
            return Some(id);
        }
        self.function(typed)
            .map(|function| &function.name)
            .or_else(|| {
                let means = |op: &&Op| {
                    let namespace = op
                        .namespace
                        .as_ref()
                        .or(self.artifact.default_namespace.as_ref());
                    let prefix = typed.strip_suffix(op.name.as_str());
                    prefix.zip(namespace).is_some_and(|(prefix, namespace)| {
                        prefix.is_empty()
                            || prefix
                                .strip_suffix("::")
                                .or(prefix.strip_suffix(['.', ':']))
                                == Some(namespace)
                    })
                };
                let mut ids = self
                    .artifact
                    .ops
                    .iter()
                    .filter(means)
                    .map(|op| self.artifact.id_of(op));
                let first = ids.next()?;
                ids.all(|other| other == first)
                    .then(|| self.entries.get_key_value(&first))?
                    .map(|(id, _)| id)
            })
    }
}

/// The device that a person means by `typed`: its id or its label, in any letter case.
pub fn find_device<'a>(devices: &[&'a Device], typed: &str) -> Result<&'a Device> {
    let found = find_typed(devices, typed, |device| &device.id)
        .or_else(|| find_typed(devices, typed, |device| device.label()));
    found.copied().ok_or_else(|| {
        let ids = crate::text::distinct(devices.iter().map(|device| device.id.as_str()));
        Diagnostic::error(format!("unknown device `{typed}`"))
            .help(format!("the devices are `{}`", ids.join("`, `")))
    })
}
