//! One artifact, indexed by the names in it.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::dtype_set::DtypeSet;
use super::dtypes::Dtypes;
use super::unify::unify;
use super::version::Version;
use crate::artifact::{Artifact, Device, Function, Name, Op, Param, Source, dtype};
use crate::diagnostic::Result;

/// An artifact, and the file that it came from.
#[derive(Debug)]
pub struct ArtifactFile {
    pub artifact: Artifact,
    /// The file, as messages name it.
    pub path: String,
}

/// What an author says of an op or function, in place of what the artifact does.
#[derive(Debug, Default, PartialEq)]
pub struct OpDetails {
    pub description: Option<String>,
    pub url: Option<String>,
    pub category: Option<Name>,
    /// These come on top of the artifact's.
    pub aliases: Vec<Name>,
}

/// One version of one build of a framework.
#[derive(Debug)]
pub struct Release {
    pub artifact: Artifact,
    /// The file, as messages name it.
    pub path: String,
    /// The version, as the timeline orders it.
    pub(super) parsed_version: Version,
    /// The dtypes of all the releases that this one may be compared with.
    pub dtypes: Arc<Dtypes>,
    /// Those of them that this release has.
    pub own_dtypes: DtypeSet,
    /// Each op's entries in `artifact.ops`, by rising opset.
    entries: FxHashMap<Name, SmallVec<[usize; 2]>>,
    functions: FxHashMap<Name, usize>,
    /// The newest opset of each namespace. The default namespace is `None`.
    newest_opsets: FxHashMap<Option<Name>, u32>,
    /// The ids that each other way to write an op's name stands for. Few books need it.
    other_names: OnceLock<FxHashMap<String, Vec<Name>>>,
}

impl Release {
    /// Indexes an artifact whose names have been unified, which gave `dtypes`.
    pub(super) fn new(ArtifactFile { artifact, path }: ArtifactFile, dtypes: Arc<Dtypes>) -> Self {
        let functions = artifact
            .functions
            .iter()
            .map(|function| function.name.clone());
        Self {
            parsed_version: Version::new(&artifact.source.version),
            own_dtypes: dtypes.set(artifact.all_dtypes()),
            entries: index_entries(&artifact),
            functions: functions.zip(0..).collect(),
            newest_opsets: newest_opsets(&artifact),
            other_names: OnceLock::new(),
            artifact,
            path,
            dtypes,
        }
    }

    /// Releases that can be compared with each other, in no order. The first one's spellings win.
    pub fn comparable<const N: usize>(mut files: [ArtifactFile; N]) -> Result<[Self; N]> {
        let dtypes = unify(&mut files.each_mut().map(|file| &mut file.artifact))?;
        Ok(files.map(|file| Self::new(file, dtypes.clone())))
    }

    /// Gives the details to the op or function `id`, if there is one.
    pub fn set_details(&mut self, id: &str, details: &OpDetails) {
        for &index in self.entries.get(id).into_iter().flatten() {
            let op = &mut self.artifact.ops[index];
            op.description = details.description.clone().or(op.description.take());
            op.url = details.url.clone().or(op.url.take());
            op.category = details.category.clone().or(op.category.take());
            op.aliases.extend_from_slice(&details.aliases);
        }
        if let Some(&index) = self.functions.get(id) {
            let own = &mut self.artifact.functions[index];
            own.description = details.description.clone().or(own.description.take());
            own.url = details.url.clone().or(own.url.take());
            own.category = details.category.clone().or(own.category.take());
            own.aliases.extend_from_slice(&details.aliases);
        }
        if !details.aliases.is_empty() {
            self.other_names = OnceLock::new();
        }
    }

    /// The framework, version and build.
    pub fn source(&self) -> &Source {
        &self.artifact.source
    }

    /// The version, as the artifact writes it.
    pub fn version(&self) -> &str {
        &self.source().version
    }

    /// The build's name.
    pub fn build(&self) -> &str {
        self.source().build_name()
    }

    /// The device with exactly this id.
    pub fn device(&self, id: &str) -> Option<&Device> {
        self.artifact.device(id)
    }

    /// The op's entries, by rising opset.
    pub fn entries(&self, id: &str) -> impl DoubleEndedIterator<Item = &Op> + use<'_> {
        let indices = self.entries.get(id).map_or(&[][..], SmallVec::as_slice);
        indices.iter().map(|&index| &self.artifact.ops[index])
    }

    /// The op as it is at `opset`, or else at its newest.
    pub fn op(&self, id: &str, opset: Option<u32>) -> Option<&Op> {
        let mut newest_first = self.entries(id).rev();
        if let Some(opset) = opset {
            return newest_first.find(|op| op.holds_at(opset));
        }
        match newest_first.next()? {
            last if last.only_ends_support() => newest_first.next().or(Some(last)),
            last => Some(last),
        }
    }

    /// The newest opset that this release knows in the namespace of `op`.
    pub fn newest_opset(&self, op: &Op) -> Option<u32> {
        self.newest_opsets
            .get(&self.artifact.prefix_of(op).cloned())
            .copied()
    }

    /// The ids of the ops, in no order.
    pub fn op_ids(&self) -> impl Iterator<Item = &Name> {
        self.entries.keys()
    }

    /// The names of the functions, in no order.
    pub fn function_names(&self) -> impl Iterator<Item = &Name> {
        self.functions.keys()
    }

    /// Every alias of an op or function, with repeats.
    pub fn all_aliases(&self) -> impl Iterator<Item = &Name> {
        let of_ops = self.artifact.ops.iter().flat_map(|op| &op.aliases);
        let functions = self.artifact.functions.iter();
        of_ops.chain(functions.flat_map(|function| &function.aliases))
    }

    /// The function with exactly this name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions
            .get(name)
            .map(|&index| &self.artifact.functions[index])
    }

    /// The dtypes that `param` may take.
    pub fn allowed(&self, param: &Param) -> DtypeSet {
        match &param.types {
            Some(types) => self.dtypes.set(types),
            None => self.own_dtypes,
        }
    }

    /// Whether `name` is a dtype of the artifact, or a familiar one. Any other is likely misspelt.
    pub fn knows_dtype(&self, name: &Name) -> bool {
        self.own_dtypes.overlaps(self.dtypes.set([name])) || dtype::is_familiar(name)
    }

    /// False for data that only says which op runs on which device.
    pub fn names_dtypes(&self) -> bool {
        !self.own_dtypes.is_empty()
    }

    /// The op or function with exactly this id.
    pub fn id(&self, id: &str) -> Option<&Name> {
        match self.entries.get_key_value(id) {
            Some((id, _)) => Some(id),
            None => self.function(id).map(|function| &function.name),
        }
    }

    /// What `typed` could mean: as an alias, or as a name without its namespace or with it.
    pub fn ids_also_written(&self, typed: &str) -> &[Name] {
        let names = self
            .other_names
            .get_or_init(|| index_other_names(&self.artifact));
        // As PyTorch prints an op in a graph.
        let printed = typed.strip_prefix("torch.ops.").unwrap_or(typed);
        let printed = printed.strip_suffix(".default").unwrap_or(printed);
        let ids = names.get(typed).or_else(|| names.get(printed));
        ids.map_or(&[], Vec::as_slice)
    }
}

fn index_entries(artifact: &Artifact) -> FxHashMap<Name, SmallVec<[usize; 2]>> {
    let mut entries: FxHashMap<Name, SmallVec<[usize; 2]>> = FxHashMap::default();
    entries.reserve(artifact.ops.len());
    for (index, op) in artifact.ops.iter().enumerate() {
        entries.entry(artifact.id_of(op)).or_default().push(index);
    }
    for indices in entries.values_mut() {
        indices.sort_by_key(|&index| artifact.ops[index].opsets);
    }
    entries
}

fn newest_opsets(artifact: &Artifact) -> FxHashMap<Option<Name>, u32> {
    let mut by_namespace = FxHashMap::default();
    for op in &artifact.ops {
        if let Some(opsets) = op.opsets {
            let newest = by_namespace
                .entry(artifact.prefix_of(op).cloned())
                .or_default();
            *newest = opsets.to.max(*newest);
        }
    }
    by_namespace
}

fn index_other_names(artifact: &Artifact) -> FxHashMap<String, Vec<Name>> {
    let mut names: FxHashMap<String, Vec<Name>> = FxHashMap::default();
    for function in &artifact.functions {
        for alias in &function.aliases {
            let ids = names.entry(alias.to_string()).or_default();
            ids.push(function.name.clone());
        }
    }
    for op in &artifact.ops {
        for alias in &op.aliases {
            let ids = names.entry(alias.to_string()).or_default();
            ids.push(artifact.id_of(op));
        }
    }
    let aliases: FxHashSet<String> = names.keys().cloned().collect();
    for op in &artifact.ops {
        let Some(namespace) = artifact.namespace_of(op) else {
            continue;
        };
        let qualified = ["::", ":", "."].map(|joint| format!("{namespace}{joint}{}", op.name));
        // Who types `conv2d` means the public function, and not `aten::conv2d`.
        let is_hidden = op.internal && aliases.contains(op.name.as_str());
        let bare = (!is_hidden).then(|| op.name.to_string());
        for name in qualified.into_iter().chain(bare) {
            names.entry(name).or_default().push(artifact.id_of(op));
        }
    }
    names
}
