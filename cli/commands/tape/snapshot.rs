//! The snapshot that starts a build.

use tsdev_live::{Firmware, Session, Taken};
use tsdev_project::Build;

use crate::rom_store;

/// It is made on the built-in firmware if that can run it, so that everyone gets the same file.
pub fn opening_of(build: &Build) -> Result<Taken, String> {
    let firmware = match build.analyses().iter().find_map(|it| it.needs_128_basic()) {
        None => Firmware::Builtin,
        Some(statement) => {
            let available = rom_store::available();
            let (rom, _) = rom_store::assemble(build.model, &available).map_err(|missing| {
                format!(
                    "{} needs the {}, which `tsdev rom add` installs",
                    statement.name(),
                    missing.title
                )
            })?;
            Firmware::Original(rom.into())
        }
    };
    Session::boot(build.model, &firmware).map_err(|error| error.to_string())?.opening_of(build)
}
