//! `tsdev import`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use tsdev_model::{Diagnostic, Model};
use tsdev_project::import::import;
use tsdev_tape::Tape;

use crate::console::{Console, Outcome};
use crate::player::TapeFile;
use crate::{arguments, disk};

#[derive(Args)]
pub struct ImportOptions {
    /// A TAP, TZX, P, P81, DCK or WAV file, or a ZIP that holds one
    pub tape: PathBuf,
    /// The folder to make, which also names the project
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The machine: 2068, 48, 1000, 1500 or zx81 [default: a guess]
    #[arg(long, value_parser = arguments::model)]
    pub model: Option<&'static Model>,
}

pub fn run(ImportOptions { tape, folder, model }: &ImportOptions, console: Console) -> Outcome {
    if folder.exists() && !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        let error = Diagnostic::error(format!(
            "{} already exists, and is not an empty folder",
            folder.display()
        ));
        return Err(error.hint("choose another name; tsdev never overwrites").into());
    }
    let file = TapeFile::read(tape)?;
    let cannot =
        |cause: &str| Diagnostic::error(format!("cannot import {}: {cause}", tape.display()));
    if file.media.cartridge.is_none() && file.media.tape == Tape::default() {
        file.report_faults(console)?;
        let error = cannot("no block of bytes can be made out in it");
        return Err(error
            .hint("with an original ROM, `tsdev run` may still load its sound")
            .into());
    }
    let model = file.model(*model, console)?;
    let whole = std::path::absolute(folder).unwrap_or_default();
    let name = whole.file_name().map_or("program".into(), |name| name.to_string_lossy());
    let files = import(&file.media, model, &name).map_err(|cause| cannot(&cause))?;
    for (name, bytes) in &files {
        let path = folder.join(name);
        create(&path, bytes).map_err(|error| disk::cannot("write", &path, &error))?;
    }

    let names: Vec<&String> = files.keys().collect();
    let listed: String = names.iter().map(|name| format!("\n  {name}")).collect();
    let place = folder.display();
    console.result(
        format!("{place}{listed}\nIt builds the same bytes. Try `tsdev watch {place}`."),
        json!({"folder": folder.to_string_lossy(), "model": model.name, "files": names}),
    );
    if file.media.needs_pulses {
        console.note("a project keeps only the bytes and saves them at the usual speed, which this tape's own loader may not accept");
    }
    file.report_faults(console)
}

/// Fails rather than replace a file that has appeared since the folder was looked at.
fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::create_new(path)?.write_all(bytes)
}
