//! Reads lists of dtypes, and tells them from other words.

use std::sync::LazyLock;

use regex::Regex;

use crate::artifact::{Name, dtype};
use crate::diagnostic::{Diagnostic, Result};

/// Such as `int4`, `fp8`, `float8_e4m3fn`, `qint8` and `q4_k`.
static LOOKS_LIKE_DTYPE: LazyLock<Regex> = LazyLock::new(|| {
    let family = "q?u?int|[iusf]|b?float|[bnt]f|(mx|nv)?fp|complex|[it]?q|mxint";
    let pattern = format!(r"^({family})([1-8]|16|32|64|128)(_\w+|e\dm\d\w*)?$|^e\dm\d\w*$");
    Regex::new(&pattern).expect("it is valid")
});
/// The `T:` or `T=` before a param's dtypes.
static PARAM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([^\s:=,()]+)\s*[:=]\s*([^:].*)$").expect("it is valid"));

/// Some dtypes as they are written, and their param if that is named.
pub struct WrittenDtypes<'t> {
    pub param: Option<&'t str>,
    pub dtypes: Vec<&'t str>,
}

/// Whether a word can only be a dtype, or is one of the user's `own`.
pub fn is_dtype(word: &str, own: &[Name]) -> bool {
    let meaning = dtype::meaning_of_typed(word);
    dtype::is_familiar(&meaning)
        || LOOKS_LIKE_DTYPE.is_match(&meaning)
        || own.iter().any(|name| name.eq_ignore_ascii_case(word))
}

/// The dtypes, if `text` has nothing else in it: `f16, f32`, `FP16/FP32` or `int8 only`.
pub fn list<'t>(text: &'t str, own: &[Name]) -> Option<Vec<&'t str>> {
    let mut words = words(text);
    words.retain(|word| !["and", "or", "only"].contains(&word.to_lowercase().as_str()));
    let is_list = !words.is_empty() && words.iter().all(|word| is_dtype(word, own));
    is_list.then_some(words)
}

/// The words of what may be a list.
pub fn words(text: &str) -> Vec<&str> {
    split_outside_brackets(text.trim_matches(['[', ']', '{', '}']), ",;/|+& ")
}

/// What a column of dtypes has in a cell, where any name will do: `f16, f32` or `T: f16; U: i8`.
pub fn in_own_column<'t>(text: &'t str, own: &[Name]) -> Result<Vec<WrittenDtypes<'t>>> {
    if !PARAM.is_match(text) {
        let dtypes = names(text, own)?;
        let param = None;
        return Ok(vec![WrittenDtypes { param, dtypes }]);
    }
    let mut by_param = Vec::new();
    for part in split_outside_brackets(text, ";") {
        let Some((_, [param, dtypes])) = PARAM.captures(part).map(|found| found.extract()) else {
            let problem = Diagnostic::error(format!("`{part}` names no param"));
            return Err(problem.help("write each as in `T: float16, float32; Tidx: int32`"));
        };
        by_param.push(WrittenDtypes {
            param: Some(param),
            dtypes: names(dtypes, own)?,
        });
    }
    Ok(by_param)
}

/// Never empty.
fn names<'t>(text: &'t str, own: &[Name]) -> Result<Vec<&'t str>> {
    let names = list(text, own).unwrap_or_else(|| split_outside_brackets(text, ",;/|"));
    for name in names.iter().filter(|name| !is_dtype(name, own)) {
        let is_sentence = split_outside_brackets(name, " ").len() > 1;
        let is_odd = name.contains(|c: char| !c.is_alphanumeric() && !"_.,():- ".contains(c));
        if is_sentence || is_odd || meant_by(name).is_some() {
            return Err(not_a_dtype(name));
        }
    }
    if names.is_empty() {
        return Err(not_a_dtype(text));
    }
    Ok(names)
}

/// The error for a word among dtypes.
pub fn not_a_dtype(word: &str) -> Diagnostic {
    let mut problem = Diagnostic::error(format!("`{word}` is not a known dtype"));
    if let Some(meant) = meant_by(word) {
        problem = problem.help(format!("did you mean `{meant}`?"));
    }
    problem.help(format!("if it is one, pass `--dtype '{word}'`"))
}

/// The familiar dtype that `word` probably misspells.
pub fn meant_by(word: &str) -> Option<Name> {
    let familiar: Vec<Name> = dtype::familiar_names().map(Name::new_static).collect();
    dtype::misspelt(&word.to_lowercase(), &familiar).map(Name::from)
}

/// `map(int64, float)` is one part.
pub fn split_outside_brackets<'t>(text: &'t str, separators: &str) -> Vec<&'t str> {
    let mut depth = 0_usize;
    let parts = text.split(|c| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && separators.contains(c)
    });
    parts.map(str::trim).filter(|it| !it.is_empty()).collect()
}
