//! Source files, and places in them.
//!
//! A build is handed its [`Files`] and reads through a [`Loader`], which remembers every path it
//! was asked for. That list is what `tsdev watch` watches.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        Span { file, start: range.start, end: range.end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// A text file, decoded, with every line ending in `\n`.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: Arc<str>,
    line_starts: Vec<usize>,
}

impl SourceFile {
    /// The line, from 0, that holds the byte at `offset`.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) - 1
    }

    /// The bytes of a line, with its ending.
    pub fn line_range(&self, index: usize) -> Range<usize> {
        let start = |index: usize| self.line_starts.get(index).copied().unwrap_or(self.text.len());
        start(index)..start(index + 1)
    }

    pub fn line(&self, index: usize) -> &str {
        self.text[self.line_range(index)].trim_end_matches('\n')
    }

    /// Line and column, both from 1, the column in characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_index(offset);
        let before = self.line_starts[line]..self.text.floor_char_boundary(offset);
        (line + 1, self.text[before].chars().count() + 1)
    }
}

/// The text files of one build.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<SourceFile>);

impl Sources {
    pub fn add(&mut self, path: impl Into<PathBuf>, text: &str) -> FileId {
        let ends = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(ends).collect();
        self.0.push(SourceFile { path: path.into(), text: text.into(), line_starts });
        FileId(self.0.len() - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.0[id.0]
    }

    /// `file:line:column`.
    pub fn place(&self, span: Span) -> String {
        let file = self.file(span.file);
        let (line, column) = file.position(span.start);
        format!("{}:{line}:{column}", file.path.display())
    }
}

/// Where a build gets its files.
pub trait Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    pub fn with(mut self, path: impl Into<PathBuf>, contents: impl AsRef<[u8]>) -> MemoryFiles {
        self.0.insert(path.into(), contents.as_ref().to_vec());
        self
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// Reads the files of one build.
pub struct Loader<'a> {
    files: &'a dyn Files,
    loaded: BTreeMap<PathBuf, FileId>,
    pub sources: Sources,
    /// Every path asked for, including those that were missing.
    pub requested: BTreeSet<PathBuf>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files) -> Loader<'a> {
        let (loaded, requested) = (BTreeMap::new(), BTreeSet::new());
        Loader { files, loaded, sources: Sources::default(), requested }
    }

    /// Reads a binary file. An error points at `named_at`.
    pub fn bytes(&mut self, path: &Path, named_at: Option<Span>) -> Result<Vec<u8>, Diagnostic> {
        self.requested.insert(path.to_owned());
        self.files.read(path).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::NotFound => "there is no such file".to_owned(),
                _ => error.to_string(),
            };
            Diagnostic::error(format!("cannot read {}: {cause}", path.display())).at(named_at)
        })
    }

    /// Reads a text file, once however often it is asked for.
    pub fn text(&mut self, path: &Path, named_at: Option<Span>) -> Result<FileId, Diagnostic> {
        if let Some(id) = self.loaded.get(path) {
            return Ok(*id);
        }
        let bytes = self.bytes(path, named_at)?;
        let id = self.sources.add(path, &decode(&bytes));
        self.loaded.insert(path.to_owned(), id);
        Ok(id)
    }

    /// The path that `name` means when it is written in `file`.
    pub fn beside(&self, file: FileId, name: &str) -> PathBuf {
        let folder = self.sources.file(file).path.parent().unwrap_or(Path::new(""));
        folder.join(name.replace('\\', "/")).components().collect()
    }
}

/// Decodes text as editors save it: UTF-8, UTF-16 or Latin-1, with any line endings.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // Most files need nothing done, and copying a long one takes as long as assembling it.
    let is_plain = bytes.iter().fold(true, |is_plain, byte| {
        is_plain & byte.is_ascii() & !matches!(byte, 0 | b'\r' | b'\x1A')
    });
    if is_plain {
        return str::from_utf8(bytes).expect("ASCII is UTF-8").into();
    }
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=127, 0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => bytes.iter().copied().map(char::from).collect(),
        },
    };
    // Old DOS editors end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\x1A');
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{A0}', " ").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "10 PRINT \"£\"\n20 STOP\n";
        let utf16: Vec<u16> = format!("\u{FEFF}{clean}").encode_utf16().collect();
        for saved in [
            format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            clean.replace(' ', "\u{A0}").into_bytes(),
            clean.chars().map(|character| character as u8).collect(),
            utf16.iter().flat_map(|unit| unit.to_le_bytes()).collect(),
            utf16[1..].iter().flat_map(|unit| unit.to_be_bytes()).collect(),
        ] {
            assert_eq!(decode(&saved), clean);
        }
    }

    #[test]
    fn columns_count_characters() {
        let mut sources = Sources::default();
        let file = sources.add("a.bas", "x\n££y");
        assert_eq!(sources.place(Span::new(file, 6..7)), "a.bas:2:3");
    }
}
