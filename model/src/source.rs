//! Source files, and places in them.
//!
//! A build is handed its [`Files`] and reads through a [`Loader`], which remembers every path it
//! was asked for. That list is what `tsdev watch` watches.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::Diagnostic;
use crate::text::{Decoded, decode};

/// All that one build reads, counting a binary file each time.
const READ_LIMIT: usize = 128 << 20;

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
    /// Whether it was saved with one byte for each character.
    pub is_narrow: bool,
    /// The offsets of the spaces that were saved as no-break spaces.
    pub hard_spaces: Vec<usize>,
    /// Found when first wanted, which a build with nothing to report never does.
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let ends = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(ends).collect()
        })
    }

    /// The line, from 0, that holds the byte at `offset`.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|start| *start <= offset) - 1
    }

    /// The bytes of a line, with its ending.
    pub fn line_range(&self, index: usize) -> Range<usize> {
        let start =
            |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        start(index)..start(index + 1)
    }

    pub fn line(&self, index: usize) -> &str {
        self.text[self.line_range(index)].trim_end_matches('\n')
    }

    /// Line and column, both from 1, the column in characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_index(offset);
        let before = self.line_starts()[line]..self.text.floor_char_boundary(offset);
        (line + 1, self.text[before].chars().count() + 1)
    }
}

/// The text files of one build.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<SourceFile>);

impl Sources {
    pub fn add(&mut self, path: impl Into<PathBuf>, text: &str) -> FileId {
        let decoded = Decoded { text: text.into(), is_narrow: false, hard_spaces: Vec::new() };
        self.add_decoded(path.into(), decoded)
    }

    fn add_decoded(&mut self, path: PathBuf, decoded: Decoded) -> FileId {
        let Decoded { text, is_narrow, hard_spaces } = decoded;
        let line_starts = OnceLock::new();
        self.0.push(SourceFile { path, text: text.into(), is_narrow, hard_spaces, line_starts });
        FileId(self.0.len() - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.0)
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

    /// The names in a folder, or none if it cannot be listed. An empty path is the current one.
    fn names_in(&self, folder: &Path) -> Vec<OsString>;
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    pub fn with(mut self, path: impl Into<PathBuf>, contents: impl AsRef<[u8]>) -> MemoryFiles {
        self.0.insert(path.into(), contents.as_ref().to_vec());
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.0.iter().map(|(path, bytes)| (path.as_path(), &bytes[..]))
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let inside = self.0.keys().filter_map(|path| path.strip_prefix(folder).ok()?.iter().next());
        inside.map(OsString::from).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// Reads the files of one build.
pub struct Loader<'a> {
    files: &'a dyn Files,
    loaded: BTreeMap<PathBuf, FileId>,
    /// The names in each folder that has been listed, by their lower case.
    folders: BTreeMap<PathBuf, BTreeMap<String, BTreeSet<OsString>>>,
    read_size: usize,
    /// Bytes of BASIC in all the programs so far, counting a file each time that it is used.
    pub basic_size: usize,
    pub sources: Sources,
    /// Every path asked for, including those that were missing.
    pub requested: BTreeSet<PathBuf>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files) -> Loader<'a> {
        let loaded = BTreeMap::new();
        let requested = BTreeSet::new();
        let folders = BTreeMap::new();
        let sources = Sources::default();
        Loader { files, loaded, folders, read_size: 0, basic_size: 0, sources, requested }
    }

    /// Reads a binary file. An error points at `named_at`.
    pub fn bytes(&mut self, path: &Path, named_at: Option<Span>) -> Result<Vec<u8>, Diagnostic> {
        self.requested.insert(path.to_owned());
        let too_much =
            || io::Error::other(format!("the files come to over {} MB", READ_LIMIT >> 20));
        let read =
            if self.read_size > READ_LIMIT { Err(too_much()) } else { self.files.read(path) };
        self.read_size += read.as_ref().map_or(0, Vec::len);
        let read = if self.read_size > READ_LIMIT { Err(too_much()) } else { read };
        read.map_err(|error| {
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
        let decoded = decode(&bytes);
        if decoded.text.bytes().take(2).any(|byte| byte == 0) {
            let message = format!("cannot read {}: it does not start with text", path.display());
            let hint = "if it is UTF-16, save it with a byte-order mark, or as UTF-8";
            return Err(Diagnostic::error(message).at(named_at).hint(hint));
        }
        let id = self.sources.add_decoded(path.to_owned(), decoded);
        self.loaded.insert(path.to_owned(), id);
        Ok(id)
    }

    /// The file that `path` means where letter case does not count, as on Windows, if that is
    /// spelt otherwise. It is an error if two could be meant.
    pub fn respelled(
        &mut self,
        path: &Path,
        named_at: Span,
    ) -> Result<Option<PathBuf>, Diagnostic> {
        let folded = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
        let mut found = PathBuf::new();
        for part in path {
            let names = self.folders.entry(found.clone()).or_insert_with(|| {
                let mut names = BTreeMap::<_, BTreeSet<_>>::new();
                for name in self.files.names_in(&found) {
                    names.entry(folded(&name)).or_default().insert(name);
                }
                names
            });
            let spellings = names.get(&folded(part)).filter(|names| !names.contains(part));
            let mut spellings = spellings.into_iter().flatten();
            match (spellings.next(), spellings.next()) {
                (Some(one), Some(other)) => {
                    let [one, other] = [one, other].map(|name| found.join(name));
                    let message = format!("this could be {} or {}", one.display(), other.display());
                    let hint = "write the name in the same letter case as the file's";
                    return Err(Diagnostic::error(message).at(named_at).hint(hint));
                }
                (Some(only), None) => found.push(only),
                (None, _) => found.push(part),
            }
        }
        Ok((found != path).then_some(found))
    }

    /// The path that `name` means when it is written in `file`.
    pub fn beside(&self, file: FileId, name: &str) -> PathBuf {
        let folder = self.sources.file(file).path.parent().unwrap_or(Path::new(""));
        folder.join(name.replace('\\', "/")).components().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_the_files_together_have_a_limit() {
        let files = MemoryFiles::default().with("a", vec![0; 1 << 20]);
        let mut loader = Loader::new(&files);
        assert!((0..128).all(|_| loader.bytes("a".as_ref(), None).is_ok()));
        let error = loader.text("a".as_ref(), None).unwrap_err();
        assert_eq!(error.message, "cannot read a: the files come to over 128 MB");
    }

    #[test]
    fn columns_count_characters() {
        let mut sources = Sources::default();
        let file = sources.add("a.bas", "x\n££y");
        assert_eq!(sources.place(Span::new(file, 6..7)), "a.bas:2:3");
    }
}
