//! The snapshot that a project starts from.

use tsdev_model::{Diagnostic, Loader};
use tsdev_tape::{Format, Machine, Snapshot};

use crate::manifest::{Manifest, NamedFile};

pub fn read(
    file: &NamedFile,
    manifest: &Manifest,
    loader: &mut Loader,
) -> Result<Snapshot, Diagnostic> {
    let Some(format) = Format::of_path(&file.path).filter(|format| format.is_snapshot()) else {
        return Err(file.cannot_use("its name does not end in .sna, .z80 or .szx"));
    };
    let bytes = loader.bytes(&file.path, file.span)?;
    let snapshot = Snapshot::read(&bytes, format).map_err(|refusal| file.cannot_use(&refusal.0))?;
    let has_tape = manifest.tape.has_contents() || manifest.tape.cartridge.is_some();
    if snapshot.machine() != Machine::of(manifest.model()) {
        Err(file.cannot_use(&format!("it is of a {}", snapshot.machine().model().title)))
    } else if manifest.main.is_some()
        || !manifest.parts.is_empty()
        || manifest.graphics.screen.is_some()
        || has_tape
    {
        let error = file.cannot_use(
            "a snapshot is not loaded, so it takes no BASIC, screen, tape or cartridge",
        );
        Err(error.hint("keep only code, sprites and packed files, or remove `snapshot`"))
    } else {
        Ok(snapshot)
    }
}
