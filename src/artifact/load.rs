//! Loading: the version rules, and errors that point into the file.

use std::path::Path;

use semver::Version;
use serde::Deserialize;
use serde_json::Value;
use serde_json::error::Category;

use super::format::{Artifact, SCHEMA_VERSION};
use super::name::Name;
use super::path::JsonPath;
use crate::diagnostic::{Diagnostic, Result, SourceFile, pasted_character_help};
use crate::files;

impl Artifact {
    /// Reads and validates the file at `path`, which messages call `shown`.
    pub fn load(path: &Path, shown: &str) -> Result<Self> {
        Self::parse(SourceFile {
            path: shown,
            text: &files::read(path)?,
        })
    }

    pub fn parse(file: SourceFile) -> Result<Self> {
        let mut artifact = match serde_json::from_str::<Self>(file.text) {
            Ok(artifact) => format_version(file, &artifact.schema_version).map(|_| artifact)?,
            Err(_) => parse_by_version(file)?,
        };
        artifact.unify_dtypes();
        match artifact.validate() {
            Ok(()) => Ok(artifact),
            Err(violation) => Err(violation.located(file)),
        }
    }
}

/// The slow path, for a file that is not plainly of the current format.
fn parse_by_version(file: SourceFile) -> Result<Artifact> {
    #[derive(Deserialize)]
    struct Envelope {
        schema_version: Option<Name>,
    }

    if file.text.trim().is_empty() {
        return Err(Diagnostic::error(format!("`{}` is empty", file.path)).help(HOW_TO_MAKE));
    }
    match serde_json::from_str::<Envelope>(file.text).map(|envelope| envelope.schema_version) {
        Ok(Some(version)) if format_version(file, &version)?.minor > SCHEMA_VERSION.minor => {
            parse_newer_minor(file)
        }
        Ok(None) if !file.text.contains("\"ops\"") => Err(Diagnostic::error(format!(
            "`{}` is not an artifact: it has no `schema_version`",
            file.path
        ))
        .help(HOW_TO_MAKE)),
        _ => {
            let mut json = serde_json::Deserializer::from_str(file.text);
            let artifact = serde_path_to_error::deserialize(&mut json)
                .map_err(|error| explain(file, error.inner(), &error.path().to_string()))?;
            json.end()
                .map(|()| artifact)
                .map_err(|error| explain(file, &error, "."))
        }
    }
}

const HOW_TO_MAKE: &str = "`mdbook-kernel-support export` writes an artifact, and `mdbook-kernel-support schema` describes one";

fn format_version(file: SourceFile, text: &str) -> Result<Version> {
    let at = || file.locate(JsonPath::root("schema_version").span_in(file.text));
    match Version::parse(text) {
        Ok(version) if version.major == SCHEMA_VERSION.major => Ok(version),
        Ok(version) => {
            let help = if version > SCHEMA_VERSION {
                "upgrade mdbook-kernel-support"
            } else {
                "export the artifact again"
            };
            let message = format!(
                "the artifact has format {version}, and this release reads format {}.x",
                SCHEMA_VERSION.major
            );
            Err(Diagnostic::error(message).at(at()).help(help))
        }
        Err(_) => Err(Diagnostic::error(format!(
            "`schema_version` must be a semver version, not `{text}`"
        ))
        .at(at())
        .help(format!("the current format is \"{SCHEMA_VERSION}\""))),
    }
}

/// A newer minor version may add keys, and promises that the rest means the same without them.
fn parse_newer_minor(file: SourceFile) -> Result<Artifact> {
    let mut value: Value =
        serde_json::from_str(file.text).map_err(|error| explain(file, &error, "."))?;
    let schema = Artifact::schema();
    drop_unknown_keys(&mut value, &schema, &schema);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error
            .path()
            .iter()
            .fold(JsonPath::default(), |path, step| match step {
                serde_path_to_error::Segment::Seq { index } => path.index(*index),
                key => path.key(&key.to_string()),
            });
        Diagnostic::from_serde(&error.inner().to_string())
            .at(file.locate(path.span_in(file.text)))
            .help(format!("the key is `{path}`"))
    })
}

fn drop_unknown_keys(value: &mut Value, schema: &Value, root: &Value) {
    // An optional struct's schema is "any of that struct and null".
    let schema = schema.pointer("/anyOf/0").unwrap_or(schema);
    let schema = schema["$ref"]
        .as_str()
        .and_then(|target| root.pointer(&target[1..]))
        .unwrap_or(schema);
    match (value, schema["properties"].as_object()) {
        (Value::Object(object), Some(known)) => {
            object.retain(|key, _| known.contains_key(key));
            object
                .iter_mut()
                .for_each(|(key, child)| drop_unknown_keys(child, &known[key], root));
        }
        (Value::Array(items), _) => items
            .iter_mut()
            .for_each(|item| drop_unknown_keys(item, &schema["items"], root)),
        _ => {}
    }
}

fn explain(file: SourceFile, error: &serde_json::Error, key: &str) -> Diagnostic {
    let full = error.to_string();
    let message = full
        .rsplit_once(" at line ")
        .map_or(&*full, |(message, _)| message);
    let line_start: usize = file
        .text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let end = (line_start + error.column()).min(file.text.len());
    let before = &file.text.as_bytes()[..end];
    if error.classify() != Category::Data {
        let at = end.saturating_sub(1);
        let problem = Diagnostic::error(format!("the artifact is not valid JSON: {message}"))
            .at(file.locate(at..end));
        let help = file
            .text
            .get(at..)
            .and_then(|rest| match rest.chars().next()? {
                '\'' => Some("JSON takes double quotes"),
                '/' | '#' => Some("JSON has no comments"),
                other => pasted_character_help(other),
            });
        return help.into_iter().fold(problem, Diagnostic::help);
    }
    // serde_json stops just after the offending token; a string is worth underlining whole.
    let opening = before
        .strip_suffix(b"\"")
        .and_then(|inside| memchr::memrchr(b'"', inside));
    let problem = Diagnostic::from_serde(message)
        .at(file.locate(opening.unwrap_or(end.saturating_sub(1))..end));
    if key == "." {
        problem
    } else {
        problem.help(format!("the key is `{key}`"))
    }
}
