//! Puts into words which samples fail, and why.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::artifact::{Name, dtype};
use crate::sources::probe::SampleRun;
use crate::text::listed;

/// With more settings than this, it is more likely chance that they tell the samples apart.
const MAX_SETTINGS: usize = 3;

static NOT_IMPLEMENTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^"(.+)" not implemented for '\w+'$"#).expect("it is valid"));
static NO_KERNEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:Could not run|The operator) '(\w+::[\w.]+)'").expect("it is valid")
});
/// Such as `Half` or `torch.int8`.
static DTYPE_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(torch\.|c10::|\b[A-Z])\w+").expect("it is valid"));

/// An argument and its value, as written.
type Setting = (Name, Name);

/// "The samples with mode='bicubic' fail: “upsample” is not implemented for the dtype."
pub fn explain(ran: &[&SampleRun], failed: &[&SampleRun], dtype: &str) -> String {
    let which = match (telling_settings(failed, ran), telling_settings(ran, failed)) {
        (Some(failing), Some(running)) if running.len() < failing.len() => only_with(&running),
        (Some(failing), _) => format!("The samples with {} fail", written(&failing)),
        (None, Some(running)) => only_with(&running),
        (None, None) if ran.len() < failed.len() => "Most samples fail".to_owned(),
        (None, None) => "Some samples fail".to_owned(),
    };
    let mut errors = failed.iter().map(|run| &run.failed);
    let how = if errors.all(|error| *error == failed[0].failed) {
        ":"
    } else {
        ", for example with:"
    };
    format!("{which}{how} {}", reason(failed, dtype))
}

/// Why most of them fail, as a sentence: "aten::sin.out has no kernel."
pub fn reason(failed: &[&SampleRun], dtype: &str) -> String {
    let error = commonest_error(failed);
    match NO_KERNEL.captures(error) {
        Some(found) => format!("{} has no kernel.", &found[1]),
        None => format!(
            "{}.",
            without_dtype(error, dtype).trim_end_matches(['.', ':'])
        ),
    }
}

/// The sentence on the backward pass of samples that ran, if any fails.
pub fn backward(ran: &[&SampleRun]) -> Option<String> {
    let with_backward = ran.iter().filter(|run| run.backward_fails.is_some());
    let (failing, working): (Vec<&SampleRun>, Vec<&SampleRun>) =
        with_backward.partition(|run| run.backward_fails == Some(true));
    if failing.is_empty() {
        return None;
    }
    let which = match telling_settings(&failing, &working) {
        _ if working.is_empty() => String::new(),
        Some(settings) => format!(" for the samples with {}", written(&settings)),
        None => " for some samples".to_owned(),
    };
    Some(format!("The backward pass fails{which}."))
}

fn only_with(running: &[&Setting]) -> String {
    format!(
        "Only the samples with {} run. Others fail",
        written(running)
    )
}

fn written(settings: &[&Setting]) -> String {
    let each = settings
        .iter()
        .map(|(name, value)| match value.strip_prefix("a ") {
            Some(_) => format!("{value} as {name}"),
            None => format!("{name}={value}"),
        });
    listed(each, "or")
}

/// A few settings of which each of `these` samples has one, and none of `those` has any.
fn telling_settings<'a>(these: &[&'a SampleRun], those: &[&SampleRun]) -> Option<Vec<&'a Setting>> {
    let mut uncovered = these.to_vec();
    let mut chosen = Vec::new();
    while !uncovered.is_empty() {
        let mut counts: BTreeMap<&Setting, usize> = BTreeMap::new();
        for setting in uncovered.iter().flat_map(|run| run.settings.iter()) {
            *counts.entry(setting).or_default() += 1;
        }
        counts.retain(|setting, &mut count| {
            (count > 1 || is_option(setting)) && !those.iter().any(|run| has(run, setting))
        });
        let ranked = counts.into_iter().rev();
        let (best, _) = ranked.max_by_key(|&(setting, count)| (count, is_option(setting)))?;
        uncovered.retain(|run| !has(run, best));
        chosen.push(best);
    }
    chosen.sort();
    (chosen.len() <= MAX_SETTINGS).then_some(chosen)
}

fn has(run: &SampleRun, (name, value): &Setting) -> bool {
    run.settings.get(name) == Some(value)
}

/// A mode or a flag is likelier to pick the kernel than a number or a shape is.
fn is_option((_, value): &Setting) -> bool {
    value.starts_with('\'') || matches!(value.as_str(), "True" | "False")
}

fn commonest_error<'a>(failed: &[&'a SampleRun]) -> &'a str {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for error in failed.iter().filter_map(|run| run.failed.as_deref()) {
        *counts.entry(error).or_default() += 1;
    }
    let commonest = counts.into_iter().max_by_key(|&(_, count)| count);
    commonest.map_or("", |(error, _)| error)
}

/// Dtypes that fail for one reason get one footnote, and so can share a row.
fn without_dtype(error: &str, own: &str) -> String {
    if let Some(found) = NOT_IMPLEMENTED.captures(error) {
        return format!("“{}” is not implemented for the dtype", &found[1]);
    }
    let replace = |word: &Captures| match dtype::meaning_of_typed(&word[0]) {
        meaning if meaning == own => "‹dtype›".to_owned(),
        _ => word[0].to_owned(),
    };
    DTYPE_WORD.replace_all(error, replace).into_owned()
}
