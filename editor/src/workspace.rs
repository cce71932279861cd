//! The files that are open in an editor, and the projects that they belong to.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use tsdev_model::Files;
use tsdev_project::{MANIFEST_NAME, Overrides};

use crate::files::{Language, normalised};
use crate::snapshot::{Document, Snapshot, Subject};

/// Of an open file. It is the same as for one on disk.
pub const TEXT_LIMIT: usize = 32 << 20;

#[derive(Default)]
pub struct Workspace {
    /// For files that are in no project.
    lone: Overrides,
    open: BTreeMap<PathBuf, OpenFile>,
    /// By the paths of their subjects.
    projects: BTreeMap<PathBuf, Project>,
    is_stale: bool,
}

struct OpenFile {
    text: String,
    /// What the editor takes it for.
    language: Option<Language>,
}

struct Project {
    snapshot: Snapshot,
    /// A manifest is not TOML for much of the time that it is being typed. The rest of the project
    /// goes on with the last text that was.
    sound_manifest: Option<Vec<u8>>,
    stand_in: Option<Snapshot>,
    /// It is a file in the folder of a project that is lost, so its errors mean little.
    is_quiet: bool,
    is_stale: bool,
}

impl Project {
    fn document(&self, path: &Path) -> Option<Document<'_>> {
        self.snapshot.document(path).or_else(|| self.stand_in.as_ref()?.document(path))
    }
}

/// The disk, with unsaved text in front of it.
#[derive(Clone, Copy)]
struct Overlay<'a> {
    disk: &'a dyn Files,
    open: &'a BTreeMap<PathBuf, OpenFile>,
    replaced: Option<(&'a Path, &'a [u8])>,
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match (self.replaced, self.open.get(&normalised(path))) {
            (Some((replaced, bytes)), _) if replaced == path => Ok(bytes.to_vec()),
            (_, Some(file)) if file.text.len() > TEXT_LIMIT => {
                Err(io::Error::other(format!("it is over {} MB", TEXT_LIMIT >> 20)))
            }
            (_, Some(file)) => Ok(file.text.clone().into_bytes()),
            (_, None) => self.disk.read(path),
        }
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let unsaved = self.open.keys().filter_map(|it| it.strip_prefix(folder).ok()?.iter().next());
        let mut names = self.disk.names_in(folder);
        names.extend(unsaved.map(OsString::from));
        names.sort();
        names.dedup();
        names
    }
}

impl Workspace {
    pub fn new(lone: Overrides) -> Workspace {
        Workspace { lone, ..Workspace::default() }
    }

    /// `language` counts only where neither the file's project nor its name tells.
    pub fn open(&mut self, path: &Path, text: String, language: Option<Language>) {
        self.open.insert(normalised(path), OpenFile { text, language });
        self.note_change(path);
    }

    /// The text of an open file, to be changed.
    pub fn text_mut(&mut self, path: &Path) -> Option<&mut String> {
        self.note_change(path);
        self.open.get_mut(&normalised(path)).map(|file| &mut file.text)
    }

    pub fn close(&mut self, path: &Path) {
        self.open.remove(&normalised(path));
        self.note_change(path);
    }

    /// Something on the disk is not as it was.
    pub fn note_disk_change(&mut self) {
        self.is_stale = true;
        for project in self.projects.values_mut() {
            project.is_stale = true;
        }
    }

    fn note_change(&mut self, path: &Path) {
        let path = normalised(path);
        self.is_stale = true;
        for project in self.projects.values_mut() {
            let mut snapshots = project.stand_in.iter().chain([&project.snapshot]);
            project.is_stale |= snapshots.any(|snapshot| snapshot.depends_on(&path));
        }
    }

    /// Builds whatever the changes so far could have altered, and says if there were any. Only the
    /// projects of open files are kept.
    pub fn refresh(&mut self, disk: &dyn Files) -> bool {
        if !std::mem::take(&mut self.is_stale) {
            return false;
        }
        let files = Overlay { disk, open: &self.open, replaced: None };
        let mut old = std::mem::take(&mut self.projects);
        let mut manifests = BTreeMap::new();
        for path in self.open.keys() {
            let Some(subject) = Subject::around(path, &files, Overrides::default()) else {
                continue;
            };
            let manifest = subject.path.clone();
            if !self.projects.contains_key(&manifest) {
                self.projects
                    .insert(manifest.clone(), renew(old.remove(&manifest), subject, files));
            }
            manifests.insert(path, manifest);
        }

        // Those that were built alone before come first, since the rest are likely to be in them.
        let mut others: Vec<(&PathBuf, &OpenFile)> = self.open.iter().collect();
        others.sort_by_key(|(path, _)| !old.contains_key(*path));
        for (path, file) in others {
            let is_known = self.projects.values().any(|it| it.document(path).is_some());
            let language = Language::of(path).or(file.language);
            let Some(language) =
                language.filter(|_| !is_known && !self.projects.contains_key(path))
            else {
                continue;
            };
            let around = manifests.get(path).map(|manifest| &self.projects[manifest].snapshot);
            let overrides = around.map_or(self.lone.clone(), Snapshot::overrides_for_stray);
            let is_quiet = around.is_some_and(|around| around.is_lost);
            let subject = Subject { path: path.clone(), language, overrides };
            let project = Project { is_quiet, ..renew(old.remove(path), subject, files) };
            // A file that another includes is a part of that one.
            self.projects.retain(|other, _| project.document(other).is_none());
            self.projects.insert(path.clone(), project);
        }
        true
    }

    /// The file as it was at the last [refresh](Workspace::refresh). Its own project comes first.
    pub fn document(&self, path: &Path) -> Option<Document<'_>> {
        let around = path.ancestors().find_map(|it| self.projects.get(&it.join(MANIFEST_NAME)));
        around.into_iter().chain(self.projects.values()).find_map(|project| project.document(path))
    }

    /// Those whose diagnostics are to be shown.
    pub fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.projects.values().filter(|project| !project.is_quiet).map(|project| &project.snapshot)
    }
}

fn renew(old: Option<Project>, subject: Subject, files: Overlay) -> Project {
    let choices = |subject: &Subject| {
        let Overrides { model, notation, .. } = subject.overrides;
        (subject.language, model.map(|model| (model.id, model.ram_size)), notation)
    };
    let mut sound_manifest = match old {
        Some(old) if !old.is_stale && choices(&old.snapshot.subject) == choices(&subject) => {
            return old;
        }
        Some(old) => old.sound_manifest,
        None => None,
    };
    let snapshot = Snapshot::new(&files, subject);
    let subject = &snapshot.subject;
    let mut stand_in = None;
    if snapshot.is_lost {
        // If it was opened like this, the saved text may do.
        sound_manifest = sound_manifest.or_else(|| files.disk.read(&subject.path).ok());
        if let Some(text) = &sound_manifest {
            let files = Overlay { replaced: Some((&subject.path, text)), ..files };
            stand_in.insert(Snapshot::new(&files, subject.clone())).is_stand_in = true;
        }
    } else if subject.language == Language::Manifest {
        sound_manifest = snapshot.contents.get(&subject.path).cloned();
    }
    Project { snapshot, sound_manifest, stand_in, is_quiet: false, is_stale: false }
}
