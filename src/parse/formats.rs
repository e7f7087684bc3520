//! A TOML file, and a line of JSON.

use serde::de::DeserializeOwned;

use super::adaptor::read_explained;
use crate::diagnostic::{Diagnostic, Result, SourceFile, pasted_character_help};

/// Reads a TOML file as a `T`. An error points at its place in the file.
pub fn parse_toml<T: DeserializeOwned>(file: SourceFile) -> Result<T> {
    toml::from_str(file.text).or_else(|_| parse_toml_explained(file))
}

/// Reads a line of JSON as a `T`.
pub fn parse_json_line<T: DeserializeOwned>(line: &str) -> Result<T> {
    serde_json::from_str(line).map_err(|error| {
        let mut parser = serde_json::Deserializer::from_str(line);
        let misfit = read_explained::<T, _>(&mut parser).err();
        let problem = misfit.and_then(|misfit| misfit.problem);
        problem.unwrap_or_else(|| Diagnostic::error(error.to_string()))
    })
}

fn parse_toml_explained<T: DeserializeOwned>(file: SourceFile) -> Result<T> {
    let parser =
        toml::Deserializer::parse(file.text).map_err(|error| locate_in_toml(file, &error, None))?;
    read_explained(parser).map_err(|misfit| locate_in_toml(file, &misfit.error, misfit.problem))
}

/// Points `problem`, or else the parser's own message, at the place of `error`.
fn locate_in_toml(
    file: SourceFile,
    error: &toml::de::Error,
    problem: Option<Diagnostic>,
) -> Diagnostic {
    let problem = problem.unwrap_or_else(|| Diagnostic::error(error.message().trim_end()));
    let location = file.locate(error.span().unwrap_or_default());
    match location.line_text().chars().find_map(pasted_character_help) {
        Some(help) => problem.at(location).help(help),
        None => problem.at(location),
    }
}
