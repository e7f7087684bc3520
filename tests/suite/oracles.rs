//! Exports from real frameworks, and the scripts in `tests/oracles` that they are held against.

use std::fmt::Debug;

use serde_json::Value;
use snapbox::cmd::Command;

use crate::harness::*;

pub fn python(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}"))
}

/// Runs a script in `tests/oracles`, which prints JSON lines.
pub fn oracle(python: &str, script: &str, arguments: &[&str], input: &str) -> Output {
    let script = repository().join("tests/oracles").join(script);
    let command = Command::new(python).arg(script).args(arguments);
    // With fresh memory dirtied, a kernel that reads past its tensor does not run by luck.
    let command = command.env("MALLOC_PERTURB_", "165");
    let output = finish(command.stdin(input.to_owned()));
    assert_eq!(output.code, 0, "{}", output.stderr);
    output
}

/// Exports to `a.json` in `folder`.
pub fn export_in(folder: &Folder, framework: &str, python: &str, flags: &[&str]) -> Output {
    let command = folder.command(&["export", framework, "--python", python, "-o", "a.json"]);
    finish(command.args(flags))
}

/// A new folder with the export in `a.json`.
pub fn export(framework: &str, python: &str, flags: &[&str]) -> Folder {
    let folder = Folder::empty();
    export_in(&folder, framework, python, flags).ok();
    folder
}

/// One of an oracle's lines, and our status for it.
#[derive(Debug)]
pub struct Answered {
    pub truth: Value,
    pub status: String,
    pub notes: String,
}

pub fn answered(folder: &Folder, questions: &Output) -> Vec<Answered> {
    let answers = folder.batch("a.json", &questions.stdout);
    assert_eq!(answers.len(), questions.stdout.lines().count());
    let mut all = Vec::new();
    for (truth, answer) in questions.json().into_iter().zip(answers) {
        let Some(status) = answer["status"].as_str() else {
            panic!("{answer}");
        };
        let status = status.to_owned();
        let notes = answer["notes"].to_string();
        all.push(Answered {
            truth,
            status,
            notes,
        });
    }
    all
}

#[track_caller]
pub fn assert_all<T: Debug>(items: &[T], is_right: impl Fn(&T) -> bool) {
    let wrong: Vec<&T> = items.iter().filter(|item| !is_right(item)).collect();
    let count = wrong.len();
    let examples = &wrong[..count.min(8)];
    assert!(wrong.is_empty(), "{count} are wrong, such as {examples:?}");
}

pub fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}
