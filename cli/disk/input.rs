//! Reading files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tsdev_model::Files;

/// Far above any real source or picture.
const SIZE_LIMIT: u64 = 32 << 20;
/// Three times a whole cassette as a TZX direct recording.
const TAPE_SIZE_LIMIT: u64 = 64 << 20;
/// An hour of sound, in stereo at 96,000 samples a second.
const RECORDING_SIZE_LIMIT: u64 = 2 << 30;
/// How a WAV file starts, or a ZIP that may hold one.
const RECORDING_SIGNATURES: [&[u8]; 3] = [b"RIFF", b"RF64", b"PK\x03\x04"];

/// The file system.
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read(path)
    }
}

/// What a file was like when it was read; none if it could not be.
pub type Version = Option<(Option<SystemTime>, Vec<u8>)>;

/// The file system, remembering what it handed out.
#[derive(Default)]
pub struct WatchedDisk {
    pub seen: RefCell<BTreeMap<PathBuf, Version>>,
}

impl Files for WatchedDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (modified, outcome) = (modified(path), read(path));
        let version = || outcome.as_ref().ok().map(|bytes| (modified, bytes.clone()));
        self.seen.borrow_mut().entry(path.to_owned()).or_insert_with(version);
        outcome
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

pub fn version(path: &Path) -> Version {
    Some((modified(path), read(path).ok()?))
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_up_to(path, SIZE_LIMIT)
}

pub fn read_tape(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    open(path)?.0.take(4).read_to_end(&mut start)?;
    let is_recording = RECORDING_SIGNATURES.contains(&&start[..]);
    read_up_to(path, if is_recording { RECORDING_SIZE_LIMIT } else { TAPE_SIZE_LIMIT })
}

/// Opens an ordinary file, and gives its size. A device or a pipe could make us wait for ever.
fn open(path: &Path) -> io::Result<(File, u64)> {
    match fs::metadata(path)? {
        metadata if metadata.is_file() => Ok((File::open(path)?, metadata.len())),
        metadata if metadata.is_dir() => Err(io::Error::other("it is a folder")),
        _ => Err(io::Error::other("it is not an ordinary file")),
    }
}

fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, size) = open(path)?;
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.try_reserve_exact(size as usize)?;
        // The file may be growing.
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("it is over {} MB", limit >> 20)));
    }
    Ok(bytes)
}
