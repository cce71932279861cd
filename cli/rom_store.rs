//! Where original ROMs are kept and found.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use tsdev_live::{Firmware, KNOWN_ROMS, KnownRom};
use tsdev_model::{Diagnostic, Model};
use walkdir::WalkDir;

use crate::arguments::{FirmwareChoice, FirmwareOptions};
use crate::console::Outcome;
use crate::disk;

/// The largest file that is taken for a ROM image.
const IMAGE_LIMIT: u64 = 0x20000;
const FOLDER_DEPTH: usize = 4;

pub struct Found {
    pub rom: &'static KnownRom,
    pub bytes: Vec<u8>,
    pub path: PathBuf,
}

pub fn installed_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.data_dir().join("tsdev").join("roms"))
}

/// The known ROMs in a file, a ZIP archive or a folder of those.
pub fn search(path: &Path) -> Vec<Found> {
    let entries = WalkDir::new(path).max_depth(FOLDER_DEPTH).follow_links(true).sort_by_file_name();
    let mut found = Vec::new();
    for entry in entries.into_iter().filter_map(Result::ok) {
        let (path, size) = (entry.path(), entry.metadata().map_or(0, |metadata| metadata.len()));
        let may_hold_roms =
            (size % 0x2000 == 0 && size <= IMAGE_LIMIT) || disk::has_extension(path, &["zip"]);
        let Some(bytes) =
            (may_hold_roms || entry.depth() == 0).then(|| disk::read(path).ok()).flatten()
        else {
            continue;
        };
        for image in unzip(&bytes).unwrap_or_else(|| vec![bytes]) {
            found.extend(KnownRom::find_in(&image).map(|(rom, bytes)| Found {
                rom,
                bytes: bytes.to_vec(),
                path: path.to_owned(),
            }));
        }
    }
    found
}

/// The members that are small enough to be ROMs, if `bytes` is an archive.
fn unzip(bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let count = archive.len();
    let member = |index: usize| {
        let (member, mut image) = (archive.by_index(index).ok()?, Vec::new());
        (member.size() <= IMAGE_LIMIT && member.size() % 0x2000 == 0).then_some(())?;
        member.take(IMAGE_LIMIT).read_to_end(&mut image).ok().map(|_| image)
    };
    Some((0..count).filter_map(member).collect())
}

/// The ROMs that runs use: those in `$TSDEV_ROM_DIR`, then those installed.
pub fn available() -> Vec<Found> {
    let named =
        std::env::var_os("TSDEV_ROM_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    named.into_iter().chain(installed_folder()).flat_map(|folder| search(&folder)).collect()
}

/// The ROMs of Fuse, ZEsarUX and MAME, with each one's name.
pub fn of_other_emulators() -> Vec<(&'static str, Found)> {
    const FOLDERS: [(&str, &[&str]); 2] = [
        (
            "Fuse",
            &[
                "/usr/share/spectrum-roms",
                "/usr/share/fuse",
                "/usr/local/share/fuse",
                "~/.fuse/roms",
                "~/.local/share/fuse",
                "/Applications/Fuse.app/Contents/Resources",
                "C:/Program Files (x86)/Fuse/roms",
            ],
        ),
        (
            "ZEsarUX",
            &[
                "/usr/share/zesarux",
                "/usr/local/share/zesarux",
                "~/.local/share/zesarux",
                "/Applications/zesarux.app/Contents/Resources",
            ],
        ),
    ];
    const MAME_FOLDERS: [&str; 5] = [
        "~/.mame/roms",
        "~/mame/roms",
        "/usr/share/games/mame/roms",
        "/usr/local/share/games/mame/roms",
        "C:/mame/roms",
    ];
    // A MAME collection can be huge, so only these sets are opened.
    const MAME_SETS: [&str; 4] = ["ts2068", "spectrum", "zx81", "ts1500"];
    let home = etcetera::home_dir().unwrap_or_default();
    let expand = |folder: &str| {
        folder.strip_prefix("~/").map_or_else(|| PathBuf::from(folder), |rest| home.join(rest))
    };
    let plain = FOLDERS
        .iter()
        .flat_map(|(name, folders)| folders.iter().map(|folder| (*name, expand(folder))));
    let mame = MAME_FOLDERS
        .iter()
        .flat_map(|folder| MAME_SETS.map(|set| expand(folder).join(set)))
        .flat_map(|set| [("MAME", set.with_extension("zip")), ("MAME", set)]);
    plain
        .chain(mame)
        .flat_map(|(name, path)| search(&path).into_iter().map(move |found| (name, found)))
        .collect()
}

/// The model's whole image from `found`, and the file of its first chip; or a chip that is missing.
pub fn assemble<'a>(
    model: &Model,
    found: &'a [Found],
) -> Result<(Vec<u8>, &'a Path), &'static KnownRom> {
    let wanted = KNOWN_ROMS.iter().filter(|rom| rom.fits(model));
    let chips: Vec<&Found> = wanted
        .map(|rom| found.iter().find(|found| found.rom == rom).ok_or(rom))
        .collect::<Result<_, _>>()?;
    Ok((chips.iter().flat_map(|chip| &chip.bytes).copied().collect(), &chips[0].path))
}

/// The firmware for a run, and how to describe it.
pub fn choose(model: &Model, options: &FirmwareOptions) -> Outcome<(Firmware, String)> {
    let builtin = (Firmware::Builtin, "the built-in firmware".to_owned());
    let mut found = match (options.firmware, &options.rom) {
        (Some(FirmwareChoice::Builtin), Some(_)) => {
            return Err(Diagnostic::error("`--rom` cannot go with `--firmware builtin`").into());
        }
        (Some(FirmwareChoice::Builtin), None) => return Ok(builtin),
        (_, Some(path)) => {
            let bytes = disk::read(path).map_err(|error| disk::cannot("read", path, &error))?;
            let found = search(path);
            let is_exact = assemble(model, &found).is_ok();
            if let Some(other) =
                found.first().filter(|_| found.iter().all(|found| !found.rom.fits(model)))
            {
                let error = Diagnostic::error(format!(
                    "{} is the {}, but the model is the {}",
                    path.display(),
                    other.rom.title,
                    model.title
                ));
                return Err(error.hint(format!("add `--model {}`", other.rom.model.name)).into());
            } else if bytes.len() == model.rom_size && !is_exact {
                return Ok((
                    Firmware::Original(bytes.into()),
                    format!("an unrecognised ROM ({})", path.display()),
                ));
            } else if found.is_empty() {
                let message = format!(
                    "{} has {} bytes, and a {} ROM has {}",
                    path.display(),
                    bytes.len(),
                    model.title,
                    model.rom_size
                );
                return Err(Diagnostic::error(message).into());
            }
            found
        }
        (_, None) => Vec::new(),
    };
    found.extend(available());
    match assemble(model, &found) {
        Ok((image, path)) => {
            Ok((Firmware::Original(image.into()), format!("the original ROM ({})", path.display())))
        }
        Err(_) if options.firmware.is_none() && options.rom.is_none() => Ok(builtin),
        Err(missing) => Err(Diagnostic::error(format!("the {} is not installed", missing.title))
            .hint("add it with `tsdev rom add FILE`, or use `--firmware builtin`")
            .into()),
    }
}
