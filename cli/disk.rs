//! Reading and writing real files.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tsdev_model::{Diagnostic, Files};

use crate::console::Outcome;

/// Far above any real source or picture.
const SIZE_LIMIT: u64 = 32 << 20;
/// An hour of sound, in stereo at 96,000 samples a second.
const RECORDING_SIZE_LIMIT: u64 = 2 << 30;
const SOURCE_EXTENSIONS: [&str; 5] = ["bas", "asm", "z80", "udg", "toml"];

/// What a file was like when it was read; none if it could not be.
pub type Version = Option<(Option<SystemTime>, Vec<u8>)>;

/// The file system, remembering what it handed out.
#[derive(Default)]
pub struct Disk {
    pub seen: RefCell<BTreeMap<PathBuf, Version>>,
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (modified, outcome) = (modified(path), read(path));
        let version = outcome.as_ref().ok().map(|bytes| (modified, bytes.clone()));
        self.seen.borrow_mut().entry(path.to_owned()).or_insert(version);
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

/// Reads a tape, which may be a recording.
pub fn read_recording(path: &Path) -> io::Result<Vec<u8>> {
    read_up_to(path, RECORDING_SIZE_LIMIT)
}

/// Reads an ordinary file. A device or a pipe could make it wait for ever.
fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() {
            "it is a folder"
        } else {
            "it is not an ordinary file"
        }));
    } else if metadata.len() > limit {
        return Err(io::Error::other(format!("it is over {} MB", limit >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// An error about a file, such as "cannot read a.tap: there is no such file".
pub fn cannot(action: &str, path: &Path, error: &io::Error) -> Diagnostic {
    let cause = if error.kind() == io::ErrorKind::NotFound {
        "there is no such file".to_owned()
    } else {
        error.to_string()
    };
    Diagnostic::error(format!("cannot {action} {}: {cause}", path.display()))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

/// Refuses an output that is one of `inputs`, or looks like someone's source.
pub fn protect_sources(output: &Path, inputs: &BTreeSet<PathBuf>) -> Outcome {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real));
    if is_input || has_extension(&real, &SOURCE_EXTENSIONS) {
        let error = Diagnostic::error(format!(
            "{} is a source file, so it will not be overwritten",
            output.display()
        ));
        return Err(error.hint("choose another name for the output").into());
    }
    Ok(())
}

/// Writes an output, unless that would lose a source.
pub fn write(path: &Path, bytes: &[u8], inputs: &BTreeSet<PathBuf>) -> Outcome {
    protect_sources(path, inputs)?;
    replace(path, bytes).map_err(|error| cannot("write", path, &error).into())
}

/// Writes beside the file and renames, so that it is always whole: the old one or the new.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
