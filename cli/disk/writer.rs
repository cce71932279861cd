//! Writing outputs without losing anyone's work.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use tsdev_model::{Diagnostic, text};

use super::output::{self, is_same_file, is_stream};
use super::{cannot, has_extension, ledger, read};
use crate::console::CommandResult;

/// Files with these are what tools make, whatever they hold.
const PRODUCT_EXTENSIONS: &[&str] = &[
    "tap", "tzx", "p", "81", "p81", "wav", "dck", "bin", "rom", "raw", "out", "o", "obj", "com",
    "sna", "szx", "sld", "dump", "lst", "sym", "map", "lcov", "info", "log",
];
/// Files with these are what people make, as is any other text.
const WORK_EXTENSIONS: &[&str] = &[
    "bas", "b81", "b82", "asm", "a80", "s", "inc", "udg", "test", "toml", "png", "scr", "ase",
    "aseprite", "gif", "bmp", "jpg", "jpeg", "webp", "xcf", "psd", "kra",
];

#[derive(Clone, Default)]
pub struct Writer {
    /// Every file that the command has read.
    pub inputs: BTreeSet<PathBuf>,
    pub is_forced: bool,
}

fn could_be_work(path: &Path, contents: &[u8]) -> bool {
    !contents.is_empty()
        && !has_extension(path, PRODUCT_EXTENSIONS)
        && (has_extension(path, WORK_EXTENSIONS) || text::is_text(contents))
}

impl Writer {
    /// Refuses a file that the user has named, if to replace it could lose something.
    pub fn check(&self, path: &Path) -> CommandResult {
        self.check_own(path)?;
        let Some(real) = self.guarded(path) else { return Ok(()) };
        let is_work = !has_extension(&real, PRODUCT_EXTENSIONS)
            && match read(&real) {
                Ok(old) => could_be_work(&real, &old) && !ledger::has(&real, &old),
                Err(_) => true,
            };
        if is_work {
            return Err(refusal(path, "could be a source or artwork, and tsdev did not write it"));
        }
        Ok(())
    }

    /// Writes a file that the user has named.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> CommandResult {
        self.check(path)?;
        replace(path, bytes)?;
        self.note_written(path, bytes);
        Ok(())
    }

    /// Writes a file whose name tsdev has chosen, and which is therefore its own.
    pub fn write_own(&self, path: &Path, bytes: &[u8]) -> CommandResult {
        self.check_own(path)?;
        replace(path, bytes)
    }

    /// Adds to a file that has just been written.
    pub fn append(&self, path: &Path, bytes: &[u8]) -> CommandResult {
        Ok(output::append(path, bytes).map_err(|error| cannot("write", path, &error))?)
    }

    /// Lets a later command replace `path`, for as long as it holds just `bytes`.
    pub fn note_written(&self, path: &Path, bytes: &[u8]) {
        let real = path.canonicalize().ok().filter(|_| !is_stream(path));
        if let Some(real) = real.filter(|real| could_be_work(real, bytes)) {
            ledger::add(&real, bytes);
        }
    }

    fn check_own(&self, path: &Path) -> CommandResult {
        let Some(real) = self.guarded(path) else { return Ok(()) };
        if self.inputs.iter().any(|input| is_same_file(input, &real)) {
            Err(refusal(path, "is a source file"))
        } else if real.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            Err(refusal(path, "is read-only"))
        } else {
            Ok(())
        }
    }

    /// The file that writing to `path` would replace, unless that has been allowed.
    fn guarded(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|_| !self.is_forced && !is_stream(path))
    }
}

/// Writes the first of `paths` that is not there yet, and gives it.
pub fn write_new(mut paths: impl Iterator<Item = PathBuf>, bytes: &[u8]) -> CommandResult<PathBuf> {
    let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    replace(&path, bytes).map(|()| path)
}

fn refusal(path: &Path, cause: &str) -> crate::console::Failure {
    let error =
        Diagnostic::error(format!("{} {cause}, so it will not be overwritten", path.display()));
    error.hint("choose another name for the output, or give `--force`").into()
}

fn replace(path: &Path, bytes: &[u8]) -> CommandResult {
    output::replace(path, bytes).map_err(|error| {
        let refusal = cannot("write", path, &error);
        if !path.is_file() || is_stream(path) {
            refusal.into()
        } else if cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied {
            refusal.hint("close any program that has it open").into()
        } else {
            refusal.hint("the file is as it was").into()
        }
    })
}
