//! Telling the editor of errors and warnings, and of their going.

use std::collections::BTreeMap;
use std::path::PathBuf;

use lsp_server::{Message, Notification};
use lsp_types::{
    Code, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location,
    PublishDiagnosticsParams, Range,
};
use tsdev_editor::{Snapshot, Workspace};
use tsdev_model::{Diagnostic, Severity, Span, Warning};

use super::convert::Positions;
use super::documents::OpenDocuments;

/// What the editor has last been told of each file.
#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, PublishDiagnosticsParams>);

impl Published {
    /// A notification for each file that has other diagnostics now, or a new version.
    pub fn update(&mut self, workspace: &Workspace, documents: &OpenDocuments) -> Vec<Message> {
        let blank = |path: &std::path::Path, version| PublishDiagnosticsParams {
            uri: documents.uri_of(path),
            version,
            diagnostics: Vec::new(),
        };
        let open = documents.versions().map(|(path, it)| (path.to_owned(), blank(path, Some(it))));
        let mut now: BTreeMap<_, _> = open.collect();
        for snapshot in workspace.snapshots() {
            for diagnostic in &snapshot.diagnostics {
                let (path, _) = place(snapshot, diagnostic.span);
                let file = now.entry(path).or_insert_with_key(|path| blank(path, None));
                // Two projects may share a file.
                let found = translate(diagnostic, snapshot, documents);
                if !file.diagnostics.contains(&found) {
                    file.diagnostics.push(found);
                }
            }
        }
        let gone = self.0.iter().filter(|(path, _)| !now.contains_key(*path));
        let cleared = gone.map(|(path, old)| PublishDiagnosticsParams {
            uri: old.uri.clone(),
            ..blank(path, None)
        });
        let changed = now.iter().filter(|(path, file)| self.0.get(*path) != Some(file));
        let news = cleared.chain(changed.map(|(_, file)| file.clone()));
        let notify = |file| Notification::new("textDocument/publishDiagnostics".to_owned(), file);
        let messages = news.map(|file| notify(file).into()).collect();
        self.0 = now;
        messages
    }
}

/// What has no place in any file is shown at the start of the manifest, or of the lone source.
fn place(snapshot: &Snapshot, span: Option<Span>) -> (PathBuf, Range) {
    match span.and_then(|span| Some((snapshot.document_of(span)?, span))) {
        Some((document, span)) => {
            (document.path(), Positions::new(document.source()).range(span.range()))
        }
        None => (snapshot.subject.path.clone(), Range::default()),
    }
}

pub fn translate(
    diagnostic: &Diagnostic,
    snapshot: &Snapshot,
    documents: &OpenDocuments,
) -> lsp_types::Diagnostic {
    let (severity, warning) = match diagnostic.severity {
        Severity::Error => (DiagnosticSeverity::Error, None),
        Severity::Warning(warning) => (DiagnosticSeverity::Warning, Some(warning)),
    };
    let hints = diagnostic.hints.iter().map(|hint| format!("\nhelp: {hint}"));
    let related = diagnostic.related.iter().map(|(span, message)| {
        let (path, range) = place(snapshot, Some(*span));
        let location = Location { uri: documents.uri_of(&path), range };
        DiagnosticRelatedInformation { location, message: message.clone() }
    });
    lsp_types::Diagnostic {
        range: place(snapshot, diagnostic.span).1,
        severity: Some(severity),
        code: warning.map(|warning| Code::String(warning.name().to_owned())),
        code_description: None,
        source: Some("tsdev".to_owned()),
        message: [diagnostic.message.clone()].into_iter().chain(hints).collect::<String>().into(),
        tags: (warning == Some(Warning::UnreachableLine)).then(|| vec![DiagnosticTag::Unnecessary]),
        related_information: (!diagnostic.related.is_empty()).then(|| related.collect()),
        data: None,
    }
}
