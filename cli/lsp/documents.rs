//! The files that the editor has open, and the URIs that it knows files by.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Position,
    TextDocumentContentChangeEvent as Change, Uri,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tsdev_editor::{Language, Workspace, normalised};

use super::convert::offset_in_line;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Each one's URI as the editor spells it, and its version.
#[derive(Default)]
pub struct OpenDocuments(BTreeMap<PathBuf, (Uri, i32)>);

/// Text that has never been saved has another scheme, and stands for itself.
pub fn path_of(uri: &Uri) -> PathBuf {
    let text = percent_decode_str(uri.as_ref()).decode_utf8_lossy();
    let Some(path) = text.strip_prefix("file://") else { return normalised(Path::new(&*text)) };
    let path = path.strip_prefix("localhost").filter(|it| it.starts_with('/')).unwrap_or(path);
    normalised(Path::new(match path.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => &path[1..],
        [b'/', ..] => path,
        _ => &text["file:".len()..],
    }))
}

/// What an editor's name for a language suggests, such as `tsdev-basic` or `z80`.
fn language_of(name: &str) -> Option<Language> {
    let marks = [
        ("basic", Language::Basic),
        ("asm", Language::Assembler),
        ("z80", Language::Assembler),
        ("sheet", Language::Sheet),
        ("test", Language::Test),
    ];
    marks.into_iter().find(|(mark, _)| name.contains(mark)).map(|(_, language)| language)
}

/// In text whose lines may end in any way. A position past the end of anything is at that end.
fn offset_of(position: Position, text: &str) -> usize {
    let line_end = |from: usize| {
        let length = text.as_bytes()[from..].iter().position(|byte| matches!(byte, b'\r' | b'\n'));
        length.map_or(text.len(), |length| from + length)
    };
    let mut start = 0;
    for _ in 0..position.line {
        let end = line_end(start);
        if end == text.len() {
            return end;
        }
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    start + offset_in_line(&text[start..line_end(start)], position.character)
}

impl OpenDocuments {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn versions(&self) -> impl Iterator<Item = (&Path, i32)> {
        self.0.iter().map(|(path, (_, version))| (&**path, *version))
    }

    pub fn uri_of(&self, path: &Path) -> Uri {
        if let Some((uri, _)) = self.0.get(path) {
            return uri.clone();
        }
        let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let text = whole.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        // A path on another computer starts with its name, and one on Windows with its drive.
        let start = ["file:///", "file://", "file:"]
            [text.bytes().take(2).take_while(|it| *it == b'/').count()];
        format!("{start}{}", utf8_percent_encode(&text, ESCAPED)).into()
    }

    pub fn open(&mut self, parameters: DidOpenTextDocumentParams, workspace: &mut Workspace) {
        let document = parameters.text_document;
        let path = path_of(&document.uri);
        workspace.open(&path, document.text, language_of(&document.language_id.to_string()));
        self.0.insert(path, (document.uri, document.version));
    }

    pub fn change(&mut self, parameters: DidChangeTextDocumentParams, workspace: &mut Workspace) {
        let path = path_of(&parameters.text_document.text_document_identifier.uri);
        let Some(((_, version), text)) = self.0.get_mut(&path).zip(workspace.text_mut(&path))
        else {
            return;
        };
        *version = parameters.text_document.version;
        for change in parameters.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let start = offset_of(part.range.start, text);
                    let end = offset_of(part.range.end, text).max(start);
                    text.replace_range(start..end, &part.text);
                }
            }
        }
    }

    pub fn close(&mut self, parameters: DidCloseTextDocumentParams, workspace: &mut Workspace) {
        let path = path_of(&parameters.text_document.uri);
        workspace.close(&path);
        self.0.remove(&path);
    }
}
