//! The blocks that make no sound.

use super::{ARCHIVE_INFO, HARDWARE};
use crate::reader::Reader;
use crate::{Damage, Hint, Machine, Media};

const GROUP_START: u8 = 0x21;
const GROUP_END: u8 = 0x22;
const SELECT: u8 = 0x28;
const DESCRIPTION: u8 = 0x30;
const MESSAGE: u8 = 0x31;
const EMULATOR_INFO: u8 = 0x34;
const CUSTOM: u8 = 0x35;
const SNAPSHOT: u8 = 0x40;
const GLUE: u8 = 0x5A;

const FIELDS: [&str; 9] =
    ["Title", "Publisher", "Author", "Year", "Language", "Type", "Price", "Loader", "Origin"];
const COMMENT_FIELD: u8 = 0xFF;

pub const COMPUTER: u8 = 0;
pub const SPECTRUM_48K: u8 = 1;
pub const SPECTRUM_128K: u8 = 3;
pub const TS2068: u8 = 7;
pub const RUNS: u8 = 0;
const USES_ITS_HARDWARE: u8 = 1;
const DOES_NOT_RUN: u8 = 3;

pub fn read(id: u8, reader: &mut Reader, media: &mut Media) -> Result<(), Damage> {
    let mut note = |label, text: &[u8]| media.note(label, &latin_1(text));
    match id {
        GROUP_START => note("Group", reader.counted(1)?),
        GROUP_END => {}
        DESCRIPTION => note("Description", reader.counted(1)?),
        MESSAGE => note("Message", reader.byte().and_then(|_seconds| reader.counted(1))?),
        // Nobody is there to choose, so the tape plays on, through every choice in turn.
        SELECT => {
            let mut body = reader.body(2)?;
            for _ in 0..body.byte()? {
                note("Choice", body.word().and_then(|_distance| body.counted(1))?);
            }
        }
        // A wrong length in a field here must not make the tape unreadable.
        ARCHIVE_INFO => {
            let mut body = reader.body(2)?;
            for _ in 0..body.byte().unwrap_or(0) {
                let (Ok(field), Ok(text)) = (body.byte(), body.counted(1)) else { break };
                note(FIELDS.get(usize::from(field)).unwrap_or(&"Comment"), text);
            }
        }
        HARDWARE => {
            let count = usize::from(reader.byte()?);
            media.hint = media.hint.take().or(hint(reader.take(3 * count)?));
        }
        EMULATOR_INFO => _ = reader.take(8)?,
        CUSTOM => _ = (reader.take(16)?, reader.counted(4)?),
        SNAPSHOT => _ = (reader.byte()?, reader.counted(3)?),
        GLUE => _ = reader.take(9)?,
        // Every later kind of block is to start with its length.
        _ => {
            let unknown = format!("its type, ${id:02X}, is unknown");
            reader
                .counted(4)
                .map_err(|short| reader.damage(format!("{unknown}, and {}", short.cause)))?;
            media.oddities.push(reader.damage(format!("{unknown}, so it is passed over")));
        }
    }
    Ok(())
}

/// The field of archive information for a note with `label`.
pub fn field(label: &str) -> u8 {
    FIELDS.iter().position(|field| *field == label).map_or(COMMENT_FIELD, |at| at as u8)
}

fn latin_1(text: &[u8]) -> String {
    text.iter().copied().map(char::from).collect()
}

/// The first machine whose hardware the tape uses, or else the first that it runs on. Of the 48K
/// and the 128K, it is the 128K only if the tape uses that one's hardware or cannot run on the other.
fn hint(entries: &[u8]) -> Option<Hint> {
    let machines =
        entries.chunks_exact(3).filter(|entry| entry[0] == COMPUTER && entry[2] != DOES_NOT_RUN);
    let known = machines.filter_map(|entry| {
        let machine = match entry[1] {
            // The 16K and the 48K's issues.
            0..=2 => Machine::Spectrum,
            // From the 128K to the +3.
            3..=5 | 0x0E => Machine::Spectrum128,
            // The TC2048 has the Spectrum's ROM.
            6 => Machine::Spectrum,
            TS2068 => Machine::Ts2068,
            // Before version 1.20, the first was the 1K ZX81.
            0x0C | 0x0D => Machine::Zx81,
            0x2A => Machine::Ts1500,
            _ => return None,
        };
        Some((entry[2] != USES_ITS_HARDWARE, machine))
    });
    let known: Vec<(bool, Machine)> = known.collect();
    let uses_128k = known.contains(&(false, Machine::Spectrum128));
    let runs_on_48k = known.iter().any(|(_, machine)| *machine == Machine::Spectrum);
    let machine = match known.iter().min_by_key(|(is_indifferent, _)| *is_indifferent)?.1 {
        Machine::Spectrum | Machine::Spectrum128 if uses_128k => Machine::Spectrum128,
        Machine::Spectrum128 if runs_on_48k => Machine::Spectrum,
        machine => machine,
    };
    Some(Hint { machine, reason: "its hardware block says so", is_stated: true })
}
