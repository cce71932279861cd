//! Small projects, written as one text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tsdev_editor::{Document, Edit, Language, Snapshot, Subject};
use tsdev_model::{MemoryFiles, Span};
use tsdev_project::Overrides;

const CURSOR: char = '‸';

/// A manifest for `main.bas`, `code.asm` and `art.udg`.
pub const MANIFEST: &str = "--- tsdev.toml\n[project]\n[basic]\nmain = \"main.bas\"\n\
    [[code]]\nsource = \"code.asm\"\n[[udg]]\nsheet = \"art.udg\"\n";
pub const SHIP: &str = "--- art.udg\nship:\n########\n#......#\n#......#\n#......#\n#......#\n#......#\n#......#\n........\n";

pub struct Fixture {
    pub snapshot: Snapshot,
    pub files: BTreeMap<PathBuf, String>,
    cursor: Option<(PathBuf, usize)>,
}

impl Fixture {
    /// Each file follows a line `--- NAME`, and `‸` marks the cursor. The first is built.
    pub fn new(text: &str) -> Fixture {
        Fixture::with(text, Overrides::default())
    }

    pub fn with(text: &str, overrides: Overrides) -> Fixture {
        let mut files = BTreeMap::new();
        let mut cursor = None;
        let mut first = None;
        for file in text.split("--- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap();
            cursor = cursor.or(text.find(CURSOR).map(|offset| (PathBuf::from(name), offset)));
            first.get_or_insert(PathBuf::from(name));
            files.insert(PathBuf::from(name), text.replace(CURSOR, ""));
        }
        let path = first.unwrap();
        let subject = Subject { language: Language::of(&path).unwrap(), path, overrides };
        let memory =
            files.iter().fold(MemoryFiles::default(), |all, (path, text)| all.with(path, text));
        Fixture { snapshot: Snapshot::new(&memory, subject), files, cursor }
    }

    pub fn document(&self, name: &str) -> Document<'_> {
        self.snapshot.document(Path::new(name)).unwrap()
    }

    pub fn cursor(&self) -> (Document<'_>, usize) {
        let (path, offset) = self.cursor.as_ref().unwrap();
        (self.snapshot.document(path).unwrap(), *offset)
    }

    /// As `main.bas:2 text`.
    pub fn show(&self, span: Span) -> String {
        let file = self.snapshot.sources.file(span.file);
        format!(
            "{}:{} {}",
            file.path.display(),
            file.position(span.start).0,
            &file.text[span.range()]
        )
    }

    /// The lines that `edits` change or add, as they then are.
    pub fn changed_lines(&self, edits: &[Edit]) -> Vec<String> {
        let mut lines = Vec::new();
        for (path, bytes) in self.snapshot.saved_with(edits).unwrap() {
            let is_new = |line: &&str| !self.files[&path].lines().any(|old| old == *line);
            lines.extend(str::from_utf8(&bytes).unwrap().lines().filter(is_new).map(str::to_owned));
        }
        lines
    }
}

pub fn on(model: &str) -> Overrides {
    Overrides { model: tsdev_model::Model::named(model), ..Overrides::default() }
}

/// The folder of each template and example that is a whole project.
pub fn real_projects() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders =
        ["examples", "templates"].into_iter().flat_map(|it| root.join(it).read_dir().unwrap());
    let mut folders: Vec<PathBuf> = folders.map(|entry| entry.unwrap().path()).collect();
    folders.retain(|folder| folder.join("tsdev.toml").exists());
    folders.sort();
    assert!(folders.len() >= 9);
    folders
}

/// Every file under a folder, by its path from there.
pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    let entries =
        entries.filter_entry(|entry| !["build", ".git"].iter().any(|it| entry.file_name() == *it));
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files
        .map(|it| {
            (it.path().strip_prefix(folder).unwrap().into(), std::fs::read(it.path()).unwrap())
        })
        .collect()
}
