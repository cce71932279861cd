//! Finding what a command is to build, and building it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tsdev_model::{Diagnostic, Files, Model, Sources};
use tsdev_project::{Build, BuildReport, MANIFEST_NAME, Overrides, Root};

use crate::arguments::SourceOptions;
use crate::console::{CommandResult, Console, Failure};
use crate::disk::{self, Disk};

pub struct Project {
    pub root: Root,
    pub overrides: Overrides,
    /// Where its outputs go.
    pub build_folder: PathBuf,
}

/// A build that had no errors.
#[derive(Clone)]
pub struct Built {
    pub build: Build,
    pub sources: Sources,
    pub inputs: BTreeSet<PathBuf>,
}

impl Built {
    /// Prints the diagnostics, and fails if any is an error.
    pub fn from_report(report: BuildReport, console: Console) -> CommandResult<Built> {
        let BuildReport { build, diagnostics, sources, inputs, .. } = report;
        console.diagnostics(&diagnostics, &sources);
        Ok(Built { build: build.ok_or(Failure::Reported)?, sources, inputs })
    }

    /// Prints what the sources asked to have shown.
    pub fn print_notes(&self, console: Console) {
        for note in &self.build.notes {
            console.note(note.short(&self.sources));
        }
    }
}

/// The `build` folder beside a file.
pub fn build_folder(file: &Path) -> PathBuf {
    file.with_file_name("build")
}

/// What `path` is the root of, going by its name.
pub fn root_of(path: &Path) -> Option<Root> {
    match path {
        _ if path.is_dir() => Some(Root::Manifest(path.join(MANIFEST_NAME))),
        _ if disk::has_extension(path, &["z80"]) && is_snapshot(path) => None,
        _ => Root::of_file(path),
    }
}

/// A .z80 file is a source or a snapshot.
fn is_snapshot(path: &Path) -> bool {
    const LARGEST: u64 = 1 << 18;
    disk::read_start(path, LARGEST).is_ok_and(|start| tsdev_tape::is_z80_snapshot(&start))
}

/// The file that `options` names, unless that is a project or a source.
pub fn tape_path(options: &SourceOptions) -> Option<&Path> {
    options.path.as_deref().filter(|path| path.exists() && root_of(path).is_none())
}

/// The manifest in the current folder or the nearest above it, by a relative path.
fn nearest_manifest() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let levels = here.ancestors().position(|folder| folder.join(MANIFEST_NAME).is_file())?;
    Some(std::iter::repeat_n("..", levels).chain([MANIFEST_NAME]).collect())
}

/// The model of the project whose folder holds `file`, however deep.
pub fn model_around(file: &Path) -> Option<&'static Model> {
    let folder = std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?;
    let manifest = folder.ancestors().map(|it| it.join(MANIFEST_NAME)).find(|it| it.is_file())?;
    tsdev_project::model_of(&Disk, &Root::Manifest(manifest))
}

impl Project {
    pub fn find(options: &SourceOptions) -> CommandResult<Project> {
        let advice =
            "give a project folder or a .bas or .asm file, or make a project with `tsdev new NAME`";
        let refuse = |message: String| Diagnostic::error(message).hint(advice);
        let root = match &options.path {
            None => Root::Manifest(nearest_manifest().ok_or_else(|| {
                refuse(format!("there is no {MANIFEST_NAME} here or in any folder above"))
            })?),
            Some(path) if let Err(error) = path.try_exists() => {
                return Err(disk::cannot("read", path, &error).into());
            }
            Some(path) if !path.exists() => {
                return Err(refuse(format!("there is no file or folder {}", path.display())).into());
            }
            Some(path) => root_of(path).ok_or_else(|| {
                refuse(format!("{} is not a project or a source file", path.display()))
            })?,
        };
        let file = root.path();
        if !file.try_exists().map_err(|error| disk::cannot("read", file, &error))? {
            return Err(refuse(format!("there is no {}", file.display())).into());
        }
        Ok(Project { build_folder: build_folder(file), root, overrides: options.overrides() })
    }

    /// Asks for the BASIC to be made smaller.
    pub fn shrinking(mut self, shrink: bool) -> Project {
        self.overrides.shrink = shrink;
        self
    }

    /// What to call it before it has been built.
    pub fn title(&self) -> String {
        let path = match &self.root {
            Root::Manifest(file) => {
                file.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()))
            }
            Root::Basic(file) | Root::Assembler(file) => Some(file.clone()),
        };
        path.unwrap_or_default().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The folder that its paths start from.
    pub fn folder(&self) -> &Path {
        self.root.path().parent().unwrap_or(Path::new(""))
    }

    pub fn build_from(&self, files: &dyn Files) -> BuildReport {
        tsdev_project::build(files, &self.root, self.overrides.clone())
    }

    /// Builds, and prints the diagnostics.
    pub fn build(&self, console: Console) -> CommandResult<Built> {
        Built::from_report(self.build_from(&Disk), console)
    }

    /// `build/NAME.extension`, whatever the project's name holds.
    pub fn output(&self, build: &Build, extension: &str) -> PathBuf {
        self.output_named(&build.name, extension)
    }

    pub fn output_named(&self, name: &str, extension: &str) -> PathBuf {
        let is_safe = |character: char| character.is_alphanumeric() || "-_ .+".contains(character);
        let name = name.replace(|character| !is_safe(character), "_");
        let name = Some(name.trim_matches(['.', ' ']))
            .filter(|name| !name.is_empty())
            .unwrap_or("program");
        let prefix = if cfg!(windows) && is_device_name(name) { "_" } else { "" };
        self.build_folder.join(format!("{prefix}{name}.{extension}"))
    }
}

/// Windows keeps these for its devices, whatever extension follows.
fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    matches!(&*stem, "con" | "prn" | "aux" | "nul")
        || matches!(stem.strip_suffix(char::is_numeric), Some("com" | "lpt"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_names_of_windows_devices_are_known() {
        assert!(
            ["CON", "nul.game", "aux .1", "Com1", "lpt9"].into_iter().all(super::is_device_name)
        );
        assert!(!["conway", "com", "com10", "my.con"].into_iter().any(super::is_device_name));
    }
}
