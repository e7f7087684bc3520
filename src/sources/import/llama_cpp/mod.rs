//! llama.cpp: the CSVs that `test-backend-ops support --output csv` prints.

mod results;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::results::{FileResults, TestGroup};
use super::ledger::Ledger;
use super::statement::Statement;
use crate::artifact::dtype::UNSTATED;
use crate::artifact::{Map, Name, Source, Status};
use crate::diagnostic::{Diagnostic, Result};
use crate::sources::exported::Exported;
use crate::sources::progress::step;
use crate::text::{counted, distinct};

/// Over twenty times the results of all their backends.
const MAX_BYTES: u64 = 1 << 30;

/// Reads CSV files, and those in folders.
pub fn import(paths: &[PathBuf], source: Source) -> Result<Exported> {
    let files = files(paths)?;
    let read: Vec<Result<FileResults>> = files.par_iter().map(|it| results::read(it)).collect();
    let mut groups = Vec::new();
    let mut remarks = Vec::new();
    let mut cases = 0;
    for file in read {
        let file = file?;
        groups.extend(file.groups);
        remarks.extend(file.remarks);
        cases += file.cases;
    }
    if groups.is_empty() {
        let problem = Diagnostic::error("no row has `support` as its `test_mode`");
        return Err(problem.help(results::HOW_TO_MAKE));
    }
    let (cases, files) = (counted(cases, "test case"), counted(files.len(), "file"));
    step("Read", &format!("{cases} in {files}"));
    groups.sort_by_cached_key(|group| (group.backend != "CPU", group.backend.to_lowercase()));
    let artifact = ledger(&groups)?.into_artifact(source)?;
    Ok(Exported { artifact, remarks })
}

/// The files, sorted and each once. Fails if together they are over the limit.
fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(csv_files_in(path)?);
        } else {
            files.push(path.clone());
        }
    }
    files.sort();
    files.dedup();
    let mut bytes = 0;
    for file in &files {
        let metadata = fs::metadata(file).map_err(|error| Diagnostic::io("read", file, &error))?;
        bytes += metadata.len();
        if bytes > MAX_BYTES {
            let reason = "with it, the files are larger than the limit of 1 GiB";
            return Err(Diagnostic::io("read", file, &reason)
                .help("import some backends at a time, and `merge` the artifacts"));
        }
    }
    Ok(files)
}

fn csv_files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder);
    let paths = entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = paths.map_err(|error| Diagnostic::io("read", folder, &error))?;
    files.retain(|path| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("csv"))
    });
    if files.is_empty() {
        let problem = Diagnostic::error(format!("`{}` has no CSV file", folder.display()));
        return Err(problem.help("llama.cpp keeps them in `docs/ops`"));
    }
    Ok(files)
}

fn ledger(groups: &[TestGroup]) -> Result<Ledger> {
    let params = params_by_op(groups);
    let mut ledger = Ledger::default();
    for group in groups {
        // The files date from several commits, between which an op's test may gain a param.
        let mut types = Map::default();
        for &param in &params[&group.op] {
            let written = group.types.get(param).map_or(UNSTATED, Name::as_str);
            types.set(param.clone(), vec![ledger.dtype(written)?]);
        }
        let statement = Statement {
            types,
            status: if group.is_supported {
                Status::Yes
            } else {
                Status::No
            },
            ..Statement::default()
        };
        let device = ledger.device(&group.backend)?;
        ledger.listing(None, &group.op).add(device, statement);
    }
    Ok(ledger)
}

fn params_by_op(groups: &[TestGroup]) -> BTreeMap<&Name, Vec<&Name>> {
    let mut params: BTreeMap<&Name, Vec<&Name>> = BTreeMap::new();
    for group in groups {
        let known = params.entry(&group.op).or_default();
        *known = distinct(known.drain(..).chain(group.types.keys()));
    }
    params
}
