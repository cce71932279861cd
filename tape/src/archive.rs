//! A ZIP archive that holds one tape or snapshot, perhaps among instructions and pictures.

use std::fmt::Display;
use std::io::{self, Read};

use zip::ZipArchive;

use crate::damage::refuse;
use crate::stream::{Stream, read_at};
use crate::{Format, Refusal, recognise, tap};

/// For the archive, and for all its members together: a 45-minute recording in CD quality fits.
const LARGEST: u64 = 512 << 20;
const MOST_MEMBERS: usize = 4096;
/// Starts each entry of the directory, and so each of an archive that is stored within.
const ENTRY_MARK: [u8; 4] = *b"PK\x01\x02";
const NAMES_SHOWN: usize = 5;
/// Bytes that are searched at a time.
const PIECE: u64 = 1 << 20;

pub struct Member {
    pub name: String,
    pub format: Format,
    pub bytes: Vec<u8>,
}

fn named(name: &str) -> Option<Format> {
    let format = name.rsplit_once('.').and_then(|(_, extension)| Format::named(extension));
    format.filter(|format| Format::READ.contains(format))
}

fn is_named_as_tape(name: &str) -> bool {
    named(name).is_some_and(|format| !format.is_snapshot())
}

impl Member {
    /// Only the members of the lowest rank are considered. A tape is preferred to a snapshot,
    /// unless it may be some other file that merely starts as a tape does.
    fn rank(&self) -> u8 {
        let is_named = named(&self.name).is_some();
        let is_sure = self.format.has_timing() || tap::is_flawless(&self.bytes);
        match (self.format.is_snapshot(), is_named) {
            (false, true) => 0,
            (false, false) if is_sure => 1,
            (true, true) => 2,
            (false, false) => 3,
            (true, false) => 4,
        }
    }

    fn stem(&self) -> String {
        let name = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
    }
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

fn check_size(size: u64) -> Result<(), Refusal> {
    if size <= LARGEST {
        return Ok(());
    }
    refuse(format!("the archive holds over {} MiB; unpack the tape that you want", LARGEST >> 20))
}

pub fn only_tape(file: &mut dyn Stream, size: u64) -> Result<Member, Refusal> {
    let (mut tapes, others) = unpack(open(file, size)?)?;
    let best = tapes.iter().map(Member::rank).min();
    tapes.retain(|tape| Some(tape.rank()) == best);
    tapes.sort_by_key(|tape| Format::READ.iter().position(|format| *format == tape.format));
    let are_twins =
        |pair: &[Member]| pair[0].format != pair[1].format && pair[0].stem() == pair[1].stem();
    if !tapes.windows(2).all(are_twins) {
        let kind = if tapes[0].format.is_snapshot() { "snapshots" } else { "tapes" };
        let names: Vec<String> = tapes.into_iter().map(|tape| tape.name).collect();
        let count = names.len();
        let names = shorten(&names, ", ");
        return refuse(format!(
            "the archive holds {count} {kind} ({names}); unpack the one you want"
        ));
    }
    match tapes.into_iter().next() {
        Some(tape) => Ok(tape),
        None if others.is_empty() => refuse("the archive is empty"),
        None => refuse(format!("the archive holds no tape ({})", shorten(&others, "; "))),
    }
}

type Archive<'a> = ZipArchive<&'a mut dyn Stream>;

fn unreadable(cause: impl Display) -> Refusal {
    Refusal(format!("the archive cannot be unpacked: {}", inert(&cause.to_string())))
}

/// Checks every limit before anything is unpacked.
fn open(file: &mut dyn Stream, size: u64) -> Result<Archive<'_>, Refusal> {
    check_size(size)?;
    let crowded =
        || refuse(format!("the archive holds over {MOST_MEMBERS} files; unpack the one you want"));
    // Opening it reads the whole directory, into many times its size.
    let mut marks = 0;
    for start in (0..size).step_by(PIECE as usize) {
        let piece = read_at(file, start..size.min(start + PIECE + ENTRY_MARK.len() as u64 - 1))?;
        marks += piece.array_windows().filter(|mark| **mark == ENTRY_MARK).count();
    }
    if marks > 16 * MOST_MEMBERS {
        return crowded();
    }
    let mut archive = ZipArchive::new(file).map_err(unreadable)?;
    if archive.len() > MOST_MEMBERS {
        return crowded();
    }
    let mut total = 0_u64;
    for index in 0..archive.len() {
        let size = archive.by_index_raw(index).map_err(unreadable)?.size();
        total = total.saturating_add(size);
    }
    check_size(total).map(|()| archive)
}

/// The tapes, and what each other member is.
fn unpack(mut archive: Archive) -> Result<(Vec<Member>, Vec<String>), Refusal> {
    let mut tapes = Vec::new();
    let mut others = Vec::new();
    for index in 0..archive.len() {
        let name = archive.by_index_raw(index).map(|file| file.name_raw().to_vec());
        let name = inert(&String::from_utf8_lossy(&name.map_err(unreadable)?));
        if name.ends_with(['/', '\\']) || name.starts_with("__MACOSX/") {
            continue;
        }
        let bytes = match contents(&mut archive, index) {
            Err(cause) if is_named_as_tape(&name) => {
                return Err(unreadable(format!("{name}: {cause}")));
            }
            // Instructions that are damaged, or packed in some old way, must not stop the tape being read.
            bytes => bytes.map_err(|cause| Refusal(inert(&cause.to_string()))),
        };
        match bytes.and_then(|bytes| Ok((recognise::format(&bytes, named(&name))?, bytes))) {
            Ok((format, bytes)) => tapes.push(Member { name, format, bytes }),
            Err(reason) => others.push(format!("{name}: {reason}")),
        }
    }
    Ok((tapes, others))
}

fn contents(archive: &mut Archive, index: usize) -> io::Result<Vec<u8>> {
    let file = archive.by_index(index)?;
    let size = file.size();
    let mut bytes = Vec::new();
    // One byte more reaches the end, where the CRC is checked, and shows up a false size.
    file.take(size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == size { Ok(bytes) } else { Err(io::Error::other("its size is wrong")) }
}

/// `text` without the codes that drive a terminal or turn its lines round.
fn inert(text: &str) -> String {
    let is_active = |it: char| {
        it.is_control() || matches!(it, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_active, "\u{FFFD}")
}

fn shorten(items: &[String], separator: &str) -> String {
    let shown = items[..items.len().min(NAMES_SHOWN)].join(separator);
    if items.len() > NAMES_SHOWN { format!("{shown}{separator}…") } else { shown }
}
