//! Noticing saves.
//!
//! Folders are watched, not files, because most editors save by renaming a new file over the old.
//! An event only prompts a look at the files that the last build read, so swap files, backups and
//! our own output never cause a build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::disk::{self, Version};

/// A save is taken to be over after this long without events.
const SETTLING_TIME: Duration = Duration::from_millis(12);
/// Some editors take a file away, or empty it, before they write it.
const GRACE_FOR_A_GAP: Duration = Duration::from_millis(250);
/// A folder that is never quiet must not hold a save back for ever.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub struct Watcher {
    notifier: RecommendedWatcher,
    events: Receiver<Instant>,
    folders: BTreeSet<PathBuf>,
    files: BTreeMap<PathBuf, Version>,
    /// The first and the last event that have not been looked into.
    stirred: Option<(Instant, Instant)>,
}

/// The folders in which a change to `file` would show, even if it or its folder does not exist yet.
fn folders_of(file: &Path) -> impl Iterator<Item = PathBuf> {
    let spellings = std::path::absolute(file).into_iter().chain(file.canonicalize());
    spellings.filter_map(|path| {
        path.ancestors().skip(1).find(|folder| folder.is_dir())?.canonicalize().ok()
    })
}

impl Watcher {
    pub fn new() -> notify::Result<Watcher> {
        let (sender, events) = channel();
        let notifier = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Our own reading makes access events. An error may mean that events were lost.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = sender.send(Instant::now());
            }
        })?;
        Ok(Watcher {
            notifier,
            events,
            folders: BTreeSet::new(),
            files: BTreeMap::new(),
            stirred: None,
        })
    }

    /// Watches `files` from now on, each against the version that was read.
    pub fn follow(&mut self, files: BTreeMap<PathBuf, Version>) -> notify::Result<()> {
        self.files = files;
        // A save may have come between the reading and the watching.
        self.stirred = Some((Instant::now(), Instant::now()));
        self.watch_folders()
    }

    /// Names the files in `files` that differ from when they were last followed.
    pub fn changed_among(&self, files: &BTreeMap<PathBuf, Version>) -> String {
        let changed = files.iter().filter(|(path, version)| self.files.get(*path) != Some(version));
        match &changed.map(|(path, _)| path.display().to_string()).collect::<Vec<_>>()[..] {
            [] => "the project".to_owned(),
            [first, _, _, _, ..] => format!("{first} and others"),
            few => few.join(", "),
        }
    }

    /// Always watches afresh, since a folder that was replaced has lost its watch.
    fn watch_folders(&mut self) -> notify::Result<()> {
        let wanted: BTreeSet<PathBuf> =
            self.files.keys().flat_map(|file| folders_of(file)).collect();
        for folder in self.folders.difference(&wanted) {
            let _ = self.notifier.unwatch(folder);
        }
        self.folders = wanted;
        self.folders
            .iter()
            .try_for_each(|folder| self.notifier.watch(folder, RecursiveMode::NonRecursive))
    }

    /// Whether a save has finished since the last [`Watcher::follow`].
    pub fn has_change(&mut self) -> bool {
        for time in self.events.try_iter() {
            self.stirred = Some((self.stirred.map_or(time, |(first, _)| first), time));
        }
        let Some((first, last)) = self.stirred else { return false };
        if last.elapsed() < SETTLING_TIME && first.elapsed() < LONGEST_WAIT {
            return false;
        }
        // A folder may have appeared. If watching it fails, the next build says so.
        let _ = self.watch_folders();
        let now = self.files.iter().map(|(path, old)| (disk::version(path), old));
        let changed: Vec<Version> =
            now.filter(|(new, old)| new != *old).map(|(new, _)| new).collect();
        let has_gap =
            changed.iter().any(|new| new.as_ref().is_none_or(|(_, bytes)| bytes.is_empty()));
        if has_gap && last.elapsed() < GRACE_FOR_A_GAP && first.elapsed() < LONGEST_WAIT * 2 {
            return false;
        }
        self.stirred = None;
        !changed.is_empty()
    }
}
