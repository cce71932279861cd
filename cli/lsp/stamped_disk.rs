//! Noticing that a file which is not open has changed, whether or not the editor says so.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tsdev_model::Files;

use crate::disk::Disk;

/// How many more paths may be asked for than the builds needed when they were last all made.
const SLACK: usize = 200;

/// A file's time and size, if it is there.
type Stamp = Option<(Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.modified().ok(), metadata.len()))
}

/// The file system, remembering how each path was when it was first asked for.
#[derive(Default)]
pub struct StampedDisk {
    stamps: RefCell<BTreeMap<PathBuf, Stamp>>,
    needed: Option<usize>,
}

impl StampedDisk {
    fn note(&self, path: &Path) {
        self.stamps.borrow_mut().entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    /// Says if everything must be read again, and if so forgets it all. Each letter that is typed
    /// into a file's name asks for another path, so that is also done now and then to drop those.
    pub fn take_change(&mut self) -> bool {
        let stamps = self.stamps.get_mut();
        let is_cluttered = stamps.len() > *self.needed.get_or_insert(stamps.len()) + SLACK;
        let has_changed = is_cluttered || stamps.iter().any(|(path, old)| stamp(path) != *old);
        if has_changed {
            *self = StampedDisk::default();
        }
        has_changed
    }
}

impl Files for StampedDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(path);
        Disk.read(path)
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        self.note(folder);
        Disk.names_in(folder)
    }
}
