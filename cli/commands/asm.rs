//! `tsdev asm`.

use serde_json::json;
use tsdev_assembler::{Options, assemble};
use tsdev_model::Loader;

use crate::arguments::AsmOptions;
use crate::console::{Console, Failure, Outcome};
use crate::disk::{self, Disk};

pub fn run(options: &AsmOptions, console: Console) -> Outcome {
    let files = Disk::default();
    let mut loader = Loader::new(&files);
    let file = loader.text(&options.file, None)?;
    let external =
        options.model.symbols().map(|(name, address)| (name.to_owned(), address.into())).collect();
    let mut assembly = assemble(&mut loader, file, &Options { origin: 0, external });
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
