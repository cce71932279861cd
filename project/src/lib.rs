//! A project: its manifest, and the build that links BASIC, machine code and sprites into memory
//! and onto a tape. A build is a function of the files it is handed.

mod art;
mod build;
pub mod cassette;
mod code;
pub mod import;
mod layout;
mod link;
mod loader;
mod manifest;
mod memory;
mod zx81;

use std::collections::BTreeSet;
use std::path::PathBuf;

use tsdev_basic::Notation;
use tsdev_model::{Diagnostics, Files, Loader, Model, Sources};

pub use art::Preview;
pub use build::{Block, Build, LoadingScreen, Part, Region};
pub use loader::Autostart;
use manifest::Manifest;
pub use manifest::with_ram;

pub const MANIFEST_NAME: &str = "tsdev.toml";

/// What to build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    Manifest(PathBuf),
    Basic(PathBuf),
    Assembler(PathBuf),
}

/// Choices on the command line, which win over the manifest's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub model: Option<&'static Model>,
    pub notation: Option<Notation>,
    /// In kilobytes.
    pub ram: Option<u16>,
    /// Makes the BASIC smaller without changing what it does.
    pub shrink: bool,
    /// Stores the lines that the editor would refuse, with a warning.
    pub unchecked: bool,
}

pub struct Outcome {
    /// Present unless there are errors.
    pub build: Option<Build>,
    pub diagnostics: Diagnostics,
    pub sources: Sources,
    /// Every file that was read or looked for. Only a change to one of these can change the outcome.
    pub inputs: BTreeSet<PathBuf>,
}

pub fn build(files: &dyn Files, root: &Root, overrides: Overrides) -> Outcome {
    let (mut loader, mut diagnostics) = (Loader::new(files), Diagnostics::default());
    let manifest = Manifest::of(root, overrides, &mut loader, &mut diagnostics);
    let build =
        manifest.as_ref().map(|manifest| link::link(manifest, &mut loader, &mut diagnostics));
    diagnostics
        .finish(manifest.as_ref().map_or(&[], |manifest| &manifest.allowed), &loader.sources);
    let build = build.filter(|_| !diagnostics.has_errors());
    Outcome { build, diagnostics, sources: loader.sources, inputs: loader.requested }
}
