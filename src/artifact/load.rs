//! Loading an artifact, by the rules for its format's version.

use std::path::Path;

use semver::Version;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::format::{Artifact, SCHEMA_VERSION};
use super::json_error::{bad_content, bad_syntax, check_syntax};
use super::name::Name;
use super::path::JsonPath;
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::files;
use crate::parse::read_explained;

const HOW_TO_MAKE: &str = "`mdbook-kernel-support export` writes an artifact, \
    and `mdbook-kernel-support schema` describes one";

/// The keys that tell whether a file is meant as an artifact, and in which format.
#[derive(Deserialize)]
struct Envelope {
    schema_version: Option<Name>,
    ops: Option<IgnoredAny>,
}

impl Artifact {
    /// Reads and validates the file at `path`, which messages call `shown`.
    pub fn load(path: &Path, shown: &str) -> Result<Self> {
        Self::parse(SourceFile {
            path: shown,
            text: &files::read(path)?,
        })
    }

    /// Parses and validates an artifact. An error points into the file.
    pub fn parse(file: SourceFile) -> Result<Self> {
        let mut artifact = deserialize(file)?;
        artifact.unify_dtypes();
        match artifact.validate() {
            Ok(()) => Ok(artifact),
            Err(violation) => Err(violation.located(file)),
        }
    }
}

fn deserialize(file: SourceFile) -> Result<Artifact> {
    match serde_json::from_str::<Artifact>(file.text) {
        Ok(artifact) => {
            supported_version(file, &artifact.schema_version)?;
            Ok(artifact)
        }
        Err(_) => deserialize_by_version(file),
    }
}

/// The slow path, for a file that is not plainly of the current format.
fn deserialize_by_version(file: SourceFile) -> Result<Artifact> {
    if file.text.trim().is_empty() {
        return Err(Diagnostic::error(format!("`{}` is empty", file.path)).help(HOW_TO_MAKE));
    }
    check_syntax(file)?;
    if let Ok(envelope) = serde_json::from_str::<Envelope>(file.text) {
        if let Some(version) = &envelope.schema_version {
            if supported_version(file, version)?.minor > SCHEMA_VERSION.minor {
                return deserialize_newer_minor(file);
            }
        } else if envelope.ops.is_none() {
            let path = file.path;
            let message = format!("`{path}` is not an artifact: it has no `schema_version`");
            return Err(Diagnostic::error(message).help(HOW_TO_MAKE));
        }
    }
    let mut parser = serde_json::Deserializer::from_str(file.text);
    read_explained(&mut parser).map_err(|misfit| bad_content(file, *misfit))
}

/// The format version that `text` names, if this release can read that format.
fn supported_version(file: SourceFile, text: &str) -> Result<Version> {
    let problem = match Version::parse(text) {
        Ok(version) if version.major == SCHEMA_VERSION.major => return Ok(version),
        Ok(version) => other_major(&version),
        Err(_) => {
            let message = format!("`schema_version` must be a semver version, not `{text}`");
            Diagnostic::error(message).help(format!("the current format is \"{SCHEMA_VERSION}\""))
        }
    };
    let span = JsonPath::root("schema_version").span_in(file.text);
    Err(problem.at(file.locate(span)))
}

fn other_major(version: &Version) -> Diagnostic {
    let ours = SCHEMA_VERSION.major;
    let message =
        format!("the artifact has format {version}, and this release reads format {ours}.x");
    let help = if version.major > ours {
        "upgrade mdbook-kernel-support"
    } else {
        "export the artifact again"
    };
    Diagnostic::error(message).help(help)
}

/// A newer minor version may add keys, and promises that the rest means the same without them.
fn deserialize_newer_minor(file: SourceFile) -> Result<Artifact> {
    let mut value = serde_json::from_str(file.text).map_err(|error| bad_syntax(file, &error))?;
    let schema = Artifact::schema();
    drop_unknown_keys(&mut value, &schema, &schema);
    read_explained(value).map_err(|misfit| bad_content(file, *misfit))
}

/// Removes from `value` the keys that `schema`, a part of `whole_schema`, does not name.
fn drop_unknown_keys(value: &mut Value, schema: &Value, whole_schema: &Value) {
    let schema = resolve_schema(schema, whole_schema);
    match value {
        Value::Object(object) => {
            let Some(known) = schema["properties"].as_object() else {
                return;
            };
            object.retain(|key, _| known.contains_key(key));
            for (key, child) in object {
                drop_unknown_keys(child, &known[key], whole_schema);
            }
        }
        Value::Array(items) => {
            for item in items {
                drop_unknown_keys(item, &schema["items"], whole_schema);
            }
        }
        _ => {}
    }
}

/// The schema of the struct that `schema` refers to, or else `schema` itself.
fn resolve_schema<'s>(schema: &'s Value, whole_schema: &'s Value) -> &'s Value {
    // An optional struct's schema is "any of that struct and null".
    let schema = schema.pointer("/anyOf/0").unwrap_or(schema);
    let reference = schema["$ref"].as_str();
    let target = reference.and_then(|target| whole_schema.pointer(target.strip_prefix('#')?));
    target.unwrap_or(schema)
}
