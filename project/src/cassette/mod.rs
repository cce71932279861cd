//! The part of a build that concerns only its tape.

use tsdev_basic::{Names, Program, Surroundings};
use tsdev_model::{Diagnostics, Loader};

use crate::manifest::Manifest;
use crate::{Build, Part};

#[derive(Clone, Debug, Default)]
pub struct Cassette {}

/// Tells the lints what a LOAD could find.
pub(crate) fn announce(_manifest: &Manifest, _surroundings: &mut Surroundings) {}

impl Cassette {
    /// Gives the programs their last form, before memory is laid out.
    pub(crate) fn begin(_: &Manifest, _program: &mut Program, _parts: &mut [Part]) -> Cassette {
        Cassette {}
    }
}

/// Adds what only the tape holds.
pub(crate) fn finish(
    build: Build,
    _manifest: &Manifest,
    _names: &Names,
    _loader: &mut Loader,
    _diagnostics: &mut Diagnostics,
) -> Build {
    build
}
