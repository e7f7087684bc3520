//! Which page is each op's own, and the paths of the pages that are generated for the rest.

use std::collections::hash_map;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths;
use super::site::SiteMap;

/// File names that mdBook or Windows reserve, in lower case.
const RESERVED: [&str; 9] = [
    "index", "readme", "print", "toc", "404", "con", "prn", "aux", "nul",
];
const MAX_STEM: usize = 100;
const UNSAFE_IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'?').add(b'%').add(b':');

/// A framework's name and an op's id.
pub type OpKey<'a> = (&'a str, &'a str);

/// Which directive of which chapter, counted in the book's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DirectiveId {
    pub page: usize,
    pub directive: usize,
}

/// The place that holds an op's table.
struct Home {
    /// From the book's source folder, with forward slashes.
    path: String,
    /// A generated page needs none.
    anchor: Option<Anchor>,
}

/// The HTML id of a table on an author's page.
struct Anchor {
    id: String,
    owner: DirectiveId,
}

/// The home of each op that has one.
#[derive(Default)]
pub struct Homes<'a> {
    by_op: FxHashMap<OpKey<'a>, Home>,
    /// In lower case. `print.html` holds every page, so they must differ across the book.
    anchor_ids: FxHashSet<String>,
}

impl<'a> Homes<'a> {
    /// Whether the op has a table anywhere in the book.
    pub fn has(&self, framework: &str, id: &str) -> bool {
        self.by_op.contains_key(&(framework, id))
    }

    /// Makes a table on an author's page the op's own, unless it has one.
    pub fn claim(&mut self, op: OpKey<'a>, path: &str, owner: DirectiveId) {
        let hash_map::Entry::Vacant(place) = self.by_op.entry(op) else {
            return;
        };
        let (_, name) = op;
        let stem = free_stem(name, |stem| self.anchor_ids.insert(stem.to_lowercase()));
        let id = format!("ks-{stem}");
        place.insert(Home {
            path: path.to_owned(),
            anchor: Some(Anchor { id, owner }),
        });
    }

    /// The path of a new page below the chapter at `parent`, unless the op has a home.
    pub fn generate(&mut self, op: OpKey<'a>, parent: &str, site: &mut SiteMap) -> Option<String> {
        let hash_map::Entry::Vacant(place) = self.by_op.entry(op) else {
            return None;
        };
        let (_, name) = op;
        let path = new_path(name, parent, site);
        place.insert(Home {
            path: path.clone(),
            anchor: None,
        });
        Some(path)
    }

    /// The HTML id for the table of `op` that `directive` makes, if that is the op's own.
    pub fn anchor(&self, op: OpKey, directive: DirectiveId) -> Option<String> {
        let anchor = self.by_op.get(&op)?.anchor.as_ref()?;
        (anchor.owner == directive).then(|| anchor.id.clone())
    }

    /// The link to an op's table from the page at `from`.
    pub fn href(&self, op: OpKey, from: &str) -> Option<String> {
        let home = self.by_op.get(&op)?;
        let shared = shared_folders(from, &home.path).len();
        let mut href = paths::to_root(&from[shared..]);
        href.extend(utf8_percent_encode(&home.path[shared..], UNSAFE_IN_PATH));
        if let Some(anchor) = &home.anchor {
            href.push('#');
            href.push_str(&anchor.id);
        }
        Some(href)
    }
}

/// A free path for a page called `name` below the chapter at `parent`.
pub fn new_path(name: &str, parent: &str, site: &mut SiteMap) -> String {
    let folder = folder_below(parent, site);
    let stem = free_stem(name, |stem| {
        site.take(Path::new(&format!("{folder}{stem}.html")))
    });
    format!("{folder}{stem}.md")
}

/// `ops/` for both `ops.md` and `ops/index.md`, unless a file has that name.
fn folder_below(chapter: &str, site: &SiteMap) -> String {
    let stem = chapter.rsplit_once('.').map_or(chapter, |(stem, _)| stem);
    if let Some(folder) = stem.strip_suffix("index")
        && (folder.is_empty() || folder.ends_with('/'))
    {
        return folder.to_owned();
    }
    let mut folder = stem.to_owned();
    while site.has_file(Path::new(&folder)) {
        folder.push_str("-pages");
    }
    folder + "/"
}

/// The folders that both paths start with, up to and with the last `/`.
fn shared_folders<'p>(path: &'p str, other: &str) -> &'p str {
    let mut length = 0;
    for (own, theirs) in path.split_inclusive('/').zip(other.split_inclusive('/')) {
        if own != theirs || !own.ends_with('/') {
            break;
        }
        length += own.len();
    }
    &path[..length]
}

/// The first form of `name` that `take` accepts.
fn free_stem(name: &str, mut take: impl FnMut(&str) -> bool) -> String {
    let plain = safe_stem(name);
    if take(&plain) {
        return plain;
    }
    // A suffix made from the name, not a count, keeps the address when other ops come and go.
    let mut suffix = fnv1a(name);
    loop {
        let stem = format!("{plain}-{suffix:08x}");
        if take(&stem) {
            return stem;
        }
        suffix = suffix.wrapping_add(1);
    }
}

/// A form of `name` that is safe in a path or a URL.
fn safe_stem(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let mut stem = words.join("-");
    stem.truncate(MAX_STEM);
    if stem.is_empty() || is_reserved(&stem.to_lowercase()) {
        stem.insert_str(0, "op-");
    }
    stem
}

fn is_reserved(stem: &str) -> bool {
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_windows_port = port.is_some_and(|number| matches!(number.as_bytes(), [b'0'..=b'9']));
    is_windows_port || RESERVED.contains(&stem)
}

/// A hash that is the same in every release and on every machine.
pub fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}
