//! `tsdev asm`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tsdev_assembler::{Options, assemble};
use tsdev_model::{Loader, Model};

use crate::arguments::model;
use crate::console::{Console, Failure, Outcome};
use crate::disk::{self, Disk};

#[derive(Args)]
pub struct AsmOptions {
    /// The source
    pub file: PathBuf,
    /// The binary to write, from the lowest address to the highest
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// The machine whose system variables and ROM routines have names
    #[arg(long, value_parser = model, default_value = "2068")]
    pub model: &'static Model,
}

pub fn run(options: &AsmOptions, console: Console) -> Outcome {
    let files = Disk::default();
    let mut loader = Loader::new(&files);
    let file = loader.text(&options.file, None)?;
    let external =
        options.model.symbols().map(|(name, address)| (name.to_owned(), address.into())).collect();
    let mut assembly = assemble(&mut loader, file, &Options { external, ..Options::default() });
    assembly.diagnostics.finish(&[], &loader.sources);
    console.diagnostics(&assembly.diagnostics, &loader.sources);
    if assembly.diagnostics.has_errors() {
        return Err(Failure::Reported);
    }
    disk::write(&options.output, &assembly.bytes, &loader.requested)?;
    let (path, size, start) =
        (options.output.to_string_lossy(), assembly.bytes.len(), assembly.start);
    console.result(
        format!("{path}: {size} bytes at {start}"),
        json!({"file": path, "size": size, "start": start}),
    );
    Ok(())
}
