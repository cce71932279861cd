//! A saved moment as a file: a ZIP archive with the machine, and the sources of the build that it
//! was running. `docs/reload.md` describes the format, which is the user's data.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tsdev_assembler::Syntax;
use tsdev_basic::Notation;
use tsdev_live::Version;
use tsdev_live::saved::{Record, SavedMoment};
use tsdev_model::{MemoryFiles, Model};
use tsdev_project::{Overrides, Root};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::disk::SIZE_LIMIT;
use crate::project::Project;

pub const EXTENSION: &str = "moment";
const FORMAT: u32 = 1;
const INDEX: &str = "moment.json";
const MACHINE: &str = "machine";
/// Twice what a build may read.
const UNPACKED_LIMIT: u64 = 256 << 20;

/// A moment, with the build that it was running.
pub struct StoredMoment {
    pub saved: SavedMoment,
    pub model: &'static Model,
    /// None if its sources no longer build the same bytes.
    pub version: Option<Arc<Version>>,
}

/// All that every format is sure to have.
#[derive(Deserialize)]
struct Heading {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    model: String,
    kilobytes: u16,
    root: StoredPath,
    options: Options,
    /// The first is in `sources/0`.
    sources: Vec<StoredPath>,
    record: Record,
}

/// A project may be moved, or be watched from another folder.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredPath {
    InProject(Vec<String>),
    Elsewhere(PathBuf),
}

/// Those of the command line that a build depends on.
#[derive(Serialize, Deserialize)]
struct Options {
    notation: Option<String>,
    syntax: Option<String>,
    unchecked: bool,
    compile: Option<bool>,
    defines: BTreeMap<String, Option<String>>,
    include_folders: Vec<StoredPath>,
}

impl StoredPath {
    fn of(path: &Path, project: &Project) -> StoredPath {
        match path.strip_prefix(project.folder()).ok().filter(|rest| rest.is_relative()) {
            Some(rest) => {
                StoredPath::InProject(rest.iter().map(|it| it.to_string_lossy().into()).collect())
            }
            None => StoredPath::Elsewhere(path.to_owned()),
        }
    }

    fn path(&self, project: &Project) -> PathBuf {
        match self {
            StoredPath::InProject(parts) => {
                project.folder().join(parts.iter().collect::<PathBuf>())
            }
            StoredPath::Elsewhere(path) => path.clone(),
        }
    }
}

fn source_name(index: usize) -> String {
    format!("sources/{index}")
}

impl StoredMoment {
    pub fn write(&self, project: &Project) -> Result<Vec<u8>, String> {
        let files = self
            .version
            .as_ref()
            .and_then(|it| it.files.as_deref())
            .ok_or("its build is not known")?;
        let (overrides, stored) = (&project.overrides, |path: &Path| StoredPath::of(path, project));
        let index = Index {
            format: FORMAT,
            model: self.model.name.to_owned(),
            kilobytes: self.model.kilobytes(),
            root: stored(project.root.path()),
            options: Options {
                notation: overrides.notation.map(|it| it.name().to_owned()),
                syntax: overrides.syntax.map(|it| it.name().to_owned()),
                unchecked: overrides.unchecked,
                compile: overrides.compile,
                defines: overrides.defines.clone(),
                include_folders: overrides.include_folders.iter().map(|it| stored(it)).collect(),
            },
            sources: files.iter().map(|(path, _)| stored(path)).collect(),
            record: self.saved.record.clone(),
        };
        let index = serde_json::to_vec(&index).map_err(|error| error.to_string())?;
        let sources =
            files.iter().enumerate().map(|(index, (_, bytes))| (source_name(index), bytes));
        let members = [(INDEX.to_owned(), &index[..]), (MACHINE.to_owned(), &self.saved.machine)];
        let bytes = pack(members.into_iter().chain(sources)).map_err(|error| error.to_string())?;
        let fits = bytes.len() as u64 <= SIZE_LIMIT;
        fits.then_some(bytes).ok_or_else(|| format!("it would be over {} MB", SIZE_LIMIT >> 20))
    }

    /// Builds its sources as if they were where `project` is.
    pub fn read(bytes: &[u8], project: &Project) -> Result<StoredMoment, String> {
        let mut archive =
            ZipArchive::new(Cursor::new(bytes)).map_err(|_| "it is not a whole saved moment")?;
        let mut room = UNPACKED_LIMIT;
        let mut member = |name: &str| -> Result<Vec<u8>, String> {
            let mut bytes = Vec::new();
            let file = archive.by_name(name).map_err(|_| format!("it has no {name}"))?;
            file.take(room + 1)
                .read_to_end(&mut bytes)
                .map_err(|it| format!("its {name} is damaged: {it}"))?;
            let left = room.checked_sub(bytes.len() as u64);
            room = left.ok_or_else(|| format!("it unpacks to over {} MB", UNPACKED_LIMIT >> 20))?;
            Ok(bytes)
        };
        let index = member(INDEX)?;
        let damaged = |error: serde_json::Error| format!("its {INDEX} is damaged: {error}");
        let Heading { format } = serde_json::from_slice(&index).map_err(damaged)?;
        if format != FORMAT {
            return Err(format!("it has format {format}, which needs a later tsdev"));
        }
        let Index { model, kilobytes, root, options, sources, record, .. } =
            serde_json::from_slice(&index).map_err(damaged)?;
        let mut files = MemoryFiles::default();
        for (index, path) in sources.iter().enumerate() {
            files = files.with(path.path(project), member(&source_name(index))?);
        }
        let model = Model::named(&model).ok_or_else(|| format!("there is no model {model:?}"))?;
        let ram = Some(kilobytes).filter(|size| *size != model.kilobytes());
        let sized = ram.map_or(Some(model), |size| model.with_ram(size));
        let overrides = Overrides {
            model: Some(model),
            ram,
            notation: options.notation.and_then(|name| Notation::named(&name)),
            syntax: options.syntax.and_then(|name| Syntax::named(&name)),
            unchecked: options.unchecked,
            compile: options.compile,
            defines: options.defines,
            include_folders: options.include_folders.iter().map(|it| it.path(project)).collect(),
            ..Overrides::default()
        };
        let root = Root::of_file(&root.path(project)).ok_or("it names no project")?;
        let report = tsdev_project::build(&files, &root, overrides);
        let saved = SavedMoment { machine: member(MACHINE)?, record };
        let version =
            report.build.map(|build| Version::new(build, report.sources).with_files(files));
        let version = version.filter(|version| saved.is_of(version)).map(Arc::new);
        let model = sized.ok_or_else(|| format!("no {} has {kilobytes}K", model.title))?;
        Ok(StoredMoment { saved, model, version })
    }
}

fn pack<'a>(members: impl Iterator<Item = (String, &'a [u8])>) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
