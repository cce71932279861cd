//! Diagnostics and places as JSON.

use serde_json::{Value, json};
use tsdev_model::{Diagnostic, Severity, Sources, Span};

pub fn to_json(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let (severity, name) = match diagnostic.severity {
        Severity::Error => ("error", None),
        Severity::Warning(warning) => ("warning", Some(warning.name())),
    };
    let mut object = place_json(diagnostic.span, sources);
    object["severity"] = severity.into();
    object["name"] = name.into();
    object["message"] = diagnostic.message.as_str().into();
    object["hints"] = diagnostic.hints.clone().into();
    object
}

/// An object with `file`, `line` and `column`, which are null where there is no place.
pub fn place_json(span: Option<Span>, sources: &Sources) -> Value {
    let file = span.map(|span| sources.file(span.file));
    let (line, column) = span.zip(file).map(|(span, file)| file.position(span.start)).unzip();
    json!({"file": file.map(|file| file.path.to_string_lossy()), "line": line, "column": column})
}
