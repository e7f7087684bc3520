//! Whether a deprecated op has been removed, which depends on the build's GraphDef version.

use super::haul::Haul;
use super::options::ScanOptions;
use super::unresolved::{Obstacle, Owner, Unresolved};

const VERSION_HEADER: &str = "tensorflow/core/public/version.h";
const VERSION_MACRO: &str = "TF_GRAPH_DEF_VERSION";

/// The version rises by one a day. Every TensorFlow 2 is past the first of these, and none will
/// reach the second for decades.
const SURELY_REACHED: u32 = 100;
const SURELY_AHEAD: u32 = 9_000;

/// Clears `removed_in` where that version has not been reached, and reports where nobody knows.
pub fn settle(haul: &mut Haul, options: &ScanOptions) {
    let current = graph_def_version(options);
    for located in &mut haul.definitions {
        let Some(version) = located.def.removed_in else {
            continue;
        };
        let is_reached = is_reached(version, current);
        if is_reached != Some(true) {
            located.def.removed_in = None;
        }
        if is_reached.is_none() {
            haul.unresolved.insert(Unresolved {
                at: located.at.clone(),
                obstacle: Obstacle::Removal(version),
                owner: Owner {
                    op: Some(located.def.name.clone()),
                    device: None,
                },
            });
        }
    }
}

fn is_reached(version: u32, current: Option<u32>) -> Option<bool> {
    match current {
        Some(current) => Some(version <= current),
        None if version <= SURELY_REACHED => Some(true),
        None if version >= SURELY_AHEAD => Some(false),
        None => None,
    }
}

/// The version that TensorFlow's header defines, or else a `-D` flag.
fn graph_def_version(options: &ScanOptions) -> Option<u32> {
    for folder in options.search_path() {
        if let Ok(header) = std::fs::read_to_string(folder.join(VERSION_HEADER)) {
            return header.lines().find_map(defined_version);
        }
    }
    let mut flags = options
        .defines
        .iter()
        .filter_map(|flag| flag.split_once('='));
    let (_, value) = flags.rfind(|(name, _)| *name == VERSION_MACRO)?;
    value.parse().ok()
}

fn defined_version(line: &str) -> Option<u32> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["#define", VERSION_MACRO, value, ..] => value.parse().ok(),
        _ => None,
    }
}
