//! Which page is each op's own, and the paths of the pages that are generated for the rest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::to_root;
use crate::artifact::Name;

/// File names that mdBook or Windows reserve, in lower case.
const RESERVED: [&str; 8] = ["index", "print", "toc", "404", "con", "prn", "aux", "nul"];
const MAX_STEM: usize = 100;

/// A framework's name and an op's id.
pub type OpKey<'a> = (&'a str, &'a str);

/// The place that holds an op's table.
pub struct Home {
    /// From the book's source folder, with forward slashes.
    pub path: String,
    /// The table's id, and which directive of which chapter it is. A generated page needs none.
    pub anchor: Option<(String, (usize, usize))>,
}

#[derive(Default)]
pub struct Homes<'a> {
    pub by_op: FxHashMap<OpKey<'a>, Home>,
    /// Paths less their extension, and ids, in lower case so that they differ on any disk.
    taken: FxHashSet<String>,
}

impl<'a> Homes<'a> {
    pub fn reserve(&mut self, path: &str) {
        self.taken.insert(
            path.rsplit_once('.')
                .map_or(path, |(stem, _)| stem)
                .to_lowercase(),
        );
    }

    /// Makes a table on an author's page the op's own, unless it has one.
    pub fn claim(&mut self, op: OpKey<'a>, path: &str, place: (usize, usize)) {
        if !self.by_op.contains_key(&op) {
            let id = self.unused("#ks-", op.1);
            self.by_op.insert(
                op,
                Home {
                    path: path.to_owned(),
                    anchor: Some((id[1..].to_owned(), place)),
                },
            );
        }
    }

    /// The path of a new page below the chapter at `parent`, unless the op has a page.
    pub fn generate(&mut self, framework: &'a str, id: &'a Name, parent: &str) -> Option<String> {
        if self.by_op.contains_key(&(framework, id)) {
            return None;
        }
        let stem = parent.rsplit_once('.').map_or(parent, |(stem, _)| stem);
        let folder = stem
            .strip_suffix("index")
            .filter(|folder| folder.is_empty() || folder.ends_with('/'))
            .map_or_else(|| format!("{stem}/"), str::to_owned);
        let path = self.unused(&folder, id) + ".md";
        self.by_op.insert(
            (framework, id),
            Home {
                path: path.clone(),
                anchor: None,
            },
        );
        Some(path)
    }

    /// `prefix` and a form of `name` that is safe in a path or a URL, and new.
    fn unused(&mut self, prefix: &str, name: &str) -> String {
        let words = name
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("-");
        stem.truncate(MAX_STEM);
        let lower = stem.to_lowercase();
        let is_port = matches!(lower.as_bytes(), [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] if digit.is_ascii_digit());
        if stem.is_empty() || is_port || RESERVED.contains(&lower.as_str()) {
            stem.insert_str(0, "op-");
        }
        // A suffix made from the name, not a count, keeps a page's address when other ops come and go.
        let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        let suffixed =
            (0..).map(|attempt| format!("{prefix}{stem}-{:08x}", hash.wrapping_add(attempt)));
        let mut candidates = [format!("{prefix}{stem}")].into_iter().chain(suffixed);
        candidates
            .find(|candidate| self.taken.insert(candidate.to_lowercase()))
            .expect("the candidates never end")
    }

    /// The link to an op's table from the page at `from`.
    pub fn href(&self, op: OpKey, from: &str) -> Option<String> {
        let home = self.by_op.get(&op)?;
        let shared = from
            .split_inclusive('/')
            .zip(home.path.split_inclusive('/'))
            .take_while(|(a, b)| a == b && a.ends_with('/'));
        let shared: usize = shared.map(|(folder, _)| folder.len()).sum();
        let mut href = to_root(&from[shared..]);
        href.extend(percent_encoding::utf8_percent_encode(
            &home.path[shared..],
            UNSAFE_IN_PATH,
        ));
        href.extend(home.anchor.iter().flat_map(|(id, _)| ["#", id]));
        Some(href)
    }
}

const UNSAFE_IN_PATH: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
    .add(b' ')
    .add(b'#')
    .add(b'?')
    .add(b'%')
    .add(b':');
