//! Real files. Reading never waits or takes without limit, and writing never leaves half a file.

mod draft;
mod folder;
mod input;
mod ledger;
mod output;
mod writer;

use std::io;
use std::path::Path;

use tsdev_model::Diagnostic;

pub use folder::EmptyFolder;
pub use input::{
    Disk, SIZE_LIMIT, Version, WatchedDisk, modified, open_tape, read, read_start, version,
};
pub use output::{is_same_file, is_standard_output, is_stream, report_oversized_files};
pub use writer::{Writer, write_new};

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
