//! The kinds of file, and ways of handing files to a build.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use tsdev_model::Files;
use tsdev_project::{MANIFEST_NAME, Root};

/// How far under a project's `tests` folder its tests are looked for, and in how many folders.
const TEST_DEPTH: usize = 8;
const TEST_FOLDER_LIMIT: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Basic,
    Assembler,
    Sheet,
    Test,
    Manifest,
}

impl Language {
    /// Going by the file's name. A `.txt` may be BASIC or a sheet, so it has none.
    pub fn of(path: &Path) -> Option<Language> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        match (&*extension, Root::of_file(path)) {
            ("udg", _) => Some(Language::Sheet),
            ("test", _) => Some(Language::Test),
            ("txt", _) | (_, None) => None,
            (_, Some(Root::Basic(_))) => Some(Language::Basic),
            (_, Some(Root::Assembler(_))) => Some(Language::Assembler),
            (_, Some(Root::Manifest(_))) => {
                path.ends_with(MANIFEST_NAME).then_some(Language::Manifest)
            }
        }
    }
}

/// `path` with each `..` taken out that can be, which is how an editor would name the file.
pub fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// Keeps what it hands out, so that a build can be made again with some of it changed.
pub(crate) struct Recorder<'a> {
    pub files: &'a dyn Files,
    pub contents: RefCell<BTreeMap<PathBuf, Vec<u8>>>,
}

impl Files for Recorder<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(bytes) = self.contents.borrow().get(path) {
            return Ok(bytes.clone());
        }
        let bytes = self.files.read(path)?;
        self.contents.borrow_mut().insert(path.to_owned(), bytes.clone());
        Ok(bytes)
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        self.files.names_in(folder)
    }
}

/// The test files in and under `folder`.
pub(crate) fn tests_in(files: &dyn Files, folder: PathBuf) -> Vec<PathBuf> {
    let mut tests = Vec::new();
    let mut folders = vec![(folder, 1)];
    for _ in 0..TEST_FOLDER_LIMIT {
        let Some((folder, depth)) = folders.pop() else { break };
        for name in files.names_in(&folder) {
            let path = folder.join(&name);
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            } else if Language::of(&path) == Some(Language::Test) {
                tests.push(path);
            } else if depth < TEST_DEPTH {
                folders.push((path, depth + 1));
            }
        }
    }
    tests.sort();
    tests
}
