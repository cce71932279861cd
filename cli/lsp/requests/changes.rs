//! Requests for edits.

use std::collections::HashMap;

use lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Range,
    RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use tsdev_editor::{Edit, Refusal, Snapshot};

use super::{Context, FileParams};
use crate::lsp::convert::Positions;
use crate::lsp::diagnostics::translate;

pub const RENUMBER: &str = "source.renumber";

fn text_edits(edits: &[Edit], positions: &Positions) -> Vec<TextEdit> {
    let translate = |edit: &Edit| TextEdit {
        range: positions.range(edit.span.range()),
        new_text: edit.text.clone(),
    };
    edits.iter().map(translate).collect()
}

impl Context<'_> {
    fn workspace_edit(self, snapshot: &Snapshot, edits: &[Edit]) -> WorkspaceEdit {
        let mut changes = HashMap::new();
        for own in edits.chunk_by(|one, next| one.span.file == next.span.file) {
            if let Some(document) = snapshot.document_of(own[0].span) {
                let uri = self.documents.uri_of(&document.path());
                changes.insert(uri, text_edits(own, &Positions::new(document.source())));
            }
        }
        WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
    }

    pub(super) fn prepare_rename(
        self,
        place: TextDocumentPositionParams,
    ) -> Option<Result<Range, Refusal>> {
        let (document, positions, offset) = self.at(&place)?;
        Some(document.renameable(offset).map(|span| positions.range(span.range())))
    }

    pub(super) fn rename(self, parameters: RenameParams) -> Option<Result<WorkspaceEdit, Refusal>> {
        let (document, _, offset) = self.at(&parameters.text_document_position_params)?;
        let edits = document.rename(offset, &parameters.new_name);
        Some(edits.map(|edits| self.workspace_edit(document.snapshot, &edits)))
    }

    pub(super) fn format(self, parameters: FileParams) -> Option<Result<Vec<TextEdit>, Refusal>> {
        let (document, positions) = self.document(&parameters.text_document)?;
        let mut formatted = document.snapshot.format([document]);
        Some(match formatted.left_alone.pop() {
            Some((_, refusal)) => Err(refusal),
            None => Ok(text_edits(&formatted.edits, &positions)),
        })
    }

    pub(super) fn actions(self, parameters: CodeActionParams) -> Option<Vec<CodeAction>> {
        let (document, positions) = self.document(&parameters.text_document)?;
        let snapshot = document.snapshot;
        let is_wanted = |kind: &str| {
            let is_under =
                |only: &CodeActionKind| format!("{kind}.").starts_with(&format!("{only}."));
            parameters.context.only.as_ref().is_none_or(|only| only.iter().any(is_under))
        };
        let mut actions = Vec::new();
        if is_wanted("quickfix") {
            actions.extend(document.fixes(positions.offsets(parameters.range)).into_iter().map(
                |fix| CodeAction {
                    title: fix.title,
                    kind: Some(CodeActionKind::QuickFix),
                    diagnostics: Some(vec![translate(fix.diagnostic, snapshot, self.documents)]),
                    is_preferred: Some(fix.is_cure),
                    edit: Some(self.workspace_edit(snapshot, &fix.edits)),
                    ..CodeAction::default()
                },
            ));
        }
        // It takes a build to check, and an editor may ask at every move of the cursor.
        let is_automatic =
            parameters.context.trigger_kind == Some(CodeActionTriggerKind::Automatic);
        let renumbered =
            (is_wanted(RENUMBER) && !is_automatic).then(|| document.renumber()).flatten();
        if let Some(outcome) =
            renumbered.filter(|it| it.is_ok() || self.settings.shows_disabled_actions)
        {
            actions.push(CodeAction {
                title: "Renumber the program".to_owned(),
                kind: Some(CodeActionKind::new(RENUMBER)),
                edit: outcome.as_ref().ok().map(|edits| self.workspace_edit(snapshot, edits)),
                disabled: outcome.err().map(|reason| CodeActionDisabled { reason }),
                ..CodeAction::default()
            });
        }
        Some(actions)
    }
}
