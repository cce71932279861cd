//! Reading files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tsdev_model::{Files, MemoryFiles};

/// Far above any real source or picture.
pub const SIZE_LIMIT: u64 = 32 << 20;
/// An hour of sound, in stereo at 96,000 samples a second.
const RECORDING_SIZE_LIMIT: u64 = 2 << 30;

/// The file system.
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read(path)
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten();
        entries.flatten().map(|entry| entry.file_name()).collect()
    }
}

/// What a file was like when it was read; none if it could not be.
pub type Version = Option<(Option<SystemTime>, Vec<u8>)>;

/// The file system, remembering what it handed out.
#[derive(Default)]
pub struct WatchedDisk {
    pub seen: RefCell<BTreeMap<PathBuf, Version>>,
}

impl WatchedDisk {
    /// What it could read.
    pub fn files(&self) -> MemoryFiles {
        let seen = self.seen.borrow();
        let read = seen.iter().filter_map(|(path, version)| Some((path, &version.as_ref()?.1)));
        read.fold(MemoryFiles::default(), |files, (path, bytes)| files.with(path, bytes))
    }
}

impl Files for WatchedDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let modified = modified(path);
        let outcome = read(path);
        let version = || outcome.as_ref().ok().map(|bytes| (modified, bytes.clone()));
        self.seen.borrow_mut().entry(path.to_owned()).or_insert_with(version);
        outcome
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        Disk.names_in(folder)
    }
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

pub fn version(path: &Path) -> Version {
    Some((modified(path), read(path).ok()?))
}

/// Opens a tape, which may be a recording, and gives its size.
pub fn open_tape(path: &Path) -> io::Result<(File, u64)> {
    open(path, RECORDING_SIZE_LIMIT)
}

/// Up to `count` bytes from the start of a file that may be a tape.
pub fn read_start(path: &Path, count: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    open_tape(path)?.0.take(count).read_to_end(&mut start)?;
    Ok(start)
}

/// Opens an ordinary file, and gives its size. A device or a pipe could make us wait for ever.
fn open(path: &Path, limit: u64) -> io::Result<(File, u64)> {
    match fs::metadata(path)? {
        metadata if metadata.is_dir() => Err(io::Error::other("it is a folder")),
        metadata if !metadata.is_file() => Err(io::Error::other("it is not an ordinary file")),
        metadata if metadata.len() > limit => Err(too_large(limit)),
        metadata => Ok((File::open(path)?, metadata.len())),
    }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is over {} MB", limit >> 20))
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (file, size) = open(path, SIZE_LIMIT)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    // The file may be growing.
    file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > SIZE_LIMIT { Err(too_large(SIZE_LIMIT)) } else { Ok(bytes) }
}
