//! A ZIP archive that holds one tape, perhaps among instructions and pictures.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::damage::refuse;
use crate::{Format, Refusal, recognise};

/// For all members together: a 45-minute recording in CD quality fits.
const LARGEST_CONTENT: u64 = 512 << 20;
const MOST_MEMBERS: usize = 4096;
const NAMES_SHOWN: usize = 5;
/// For one tape in several formats: those that keep the most and are surest come first.
const PREFERENCE: [Format; 6] =
    [Format::Tzx, Format::Tap, Format::P81, Format::P, Format::Dck, Format::Wav];

pub struct Member {
    pub name: String,
    pub format: Format,
    pub bytes: Vec<u8>,
}

impl Member {
    fn is_named_as_tape(&self) -> bool {
        self.name.rsplit_once('.').and_then(|(_, extension)| Format::named(extension)).is_some()
    }

    fn stem(&self) -> String {
        let name = self.name.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
    }
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub fn only_tape(bytes: &[u8]) -> Result<Member, Refusal> {
    let (mut tapes, others) = unpack(bytes)?;
    if tapes.iter().any(Member::is_named_as_tape) {
        tapes.retain(Member::is_named_as_tape);
    }
    tapes.sort_by_key(|tape| PREFERENCE.iter().position(|format| *format == tape.format));
    let are_twins =
        |pair: &[Member]| pair[0].format != pair[1].format && pair[0].stem() == pair[1].stem();
    if !tapes.windows(2).all(are_twins) {
        let names: Vec<String> = tapes.into_iter().map(|tape| tape.name).collect();
        let (count, names) = (names.len(), shorten(&names, ", "));
        return refuse(format!(
            "the archive holds {count} tapes ({names}); unpack the one you want"
        ));
    }
    match tapes.into_iter().next() {
        Some(tape) => Ok(tape),
        None if others.is_empty() => refuse("the archive is empty"),
        None => refuse(format!("the archive holds no tape ({})", shorten(&others, "; "))),
    }
}

/// The tapes, and what each other member is.
fn unpack(bytes: &[u8]) -> Result<(Vec<Member>, Vec<String>), Refusal> {
    let unreadable =
        |error: &dyn std::error::Error| Refusal(format!("the archive cannot be unpacked: {error}"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(&error))?;
    if archive.len() > MOST_MEMBERS {
        return refuse(format!(
            "the archive holds over {MOST_MEMBERS} files; unpack the one you want"
        ));
    }
    let (mut tapes, mut others, mut room) = (Vec::new(), Vec::new(), LARGEST_CONTENT);
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(|error| unreadable(&error))?;
        let (name, size) = (String::from_utf8_lossy(file.name_raw()).into_owned(), file.size());
        if file.is_dir() || name.starts_with("__MACOSX/") {
            continue;
        }
        room = room.checked_sub(size).ok_or_else(|| {
            Refusal(format!("the archive unpacks to over {} MiB", LARGEST_CONTENT >> 20))
        })?;
        // One byte more reaches the end, where the CRC is checked, and shows up a false size.
        let mut bytes = Vec::new();
        file.take(size + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
        if bytes.len() as u64 != size {
            return refuse(format!("the archive gives the wrong size for {name}"));
        }
        match recognise::format(&bytes) {
            Ok(format) => tapes.push(Member { name, format, bytes }),
            Err(reason) => others.push(format!("{name}: {reason}")),
        }
    }
    Ok((tapes, others))
}

fn shorten(items: &[String], separator: &str) -> String {
    let shown = items[..items.len().min(NAMES_SHOWN)].join(separator);
    if items.len() > NAMES_SHOWN { format!("{shown}{separator}…") } else { shown }
}
