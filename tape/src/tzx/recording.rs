//! The blocks that hold a recording, which is searched for bytes as a WAV file is.

use std::io::Read;

use flate2::read::ZlibDecoder;

use super::{Block, Room, bit_count};
use crate::reader::Reader;
use crate::signal::{Edge, Part, STANDARD_HZ, Symbol};
use crate::{Damage, Format, Level, Media, wav};

/// An hour of the fastest loaders.
pub const MOST_PULSES: usize = 40_000_000;
pub const MOST_SAMPLES: usize = wav::MOST_MINUTES * 60 * RATE as usize;
const RATE: u32 = 44_100;
/// To the search, a pulse of 20 ms is as good as any longer.
const LONGEST_PULSE: u64 = RATE as u64 / 50;

const RUN_LENGTHS: u8 = 1;
const ZLIB_RUN_LENGTHS: u8 = 2;

pub fn direct(reader: &mut Reader, media: &mut Media, room: &mut Room) -> Result<Block, Damage> {
    let (period, pause, last_bits) = (reader.word()?, reader.word()?, reader.byte()?);
    let data = reader.counted(3)?;
    let alphabet =
        [Level::Low, Level::High].map(|level| Symbol::new(Edge::Force(level), &[period]));
    search(
        Part::coded(alphabet.into(), data, bit_count(data, last_bits)),
        pause,
        reader,
        media,
        room,
    )
}

pub fn csw(body: &mut Reader, media: &mut Media, room: &mut Room) -> Result<Block, Damage> {
    let (pause, rate, compression) = (body.word()?, u64::from(body.number(3)?), body.byte()?);
    let _pulse_count = body.number(4)?;
    if rate == 0 {
        return Err(body.damage("its sample rate is 0"));
    }
    let mut runs = Vec::new();
    match compression {
        RUN_LENGTHS => runs.extend(body.rest()),
        ZLIB_RUN_LENGTHS => {
            let inflated =
                ZlibDecoder::new(body.rest()).take(room.pulses as u64 + 1).read_to_end(&mut runs);
            inflated.map_err(|error| body.damage(format!("it cannot be unpacked: {error}")))?;
        }
        _ => return Err(body.damage(format!("its compression, type {compression}, is unknown"))),
    }
    room.pulses = (room.pulses.checked_sub(runs.len()))
        .ok_or_else(|| body.damage(format!("the recordings have over {MOST_PULSES} pulses")))?;

    let (mut runs, mut pulses, mut remainder) = (Reader::new(&runs), Vec::new(), 0);
    while let Ok(short) = runs.number(1) {
        let samples = if short > 0 { Ok(short) } else { runs.number(4) };
        let samples = samples.map_err(|_| body.damage("it ends inside a pulse's length"))?;
        let scaled = u64::from(samples) * u64::from(STANDARD_HZ) + remainder;
        pulses.push(u32::try_from(scaled / rate).unwrap_or(u32::MAX));
        remainder = scaled % rate;
    }
    search(Part::once(Edge::Turn, &pulses), pause, body, media, room)
}

fn search(
    recording: Part,
    pause: u32,
    reader: &Reader,
    media: &mut Media,
    room: &mut Room,
) -> Result<Block, Damage> {
    // What follows a recording starts at its last level, so the usual edge is undone.
    let hold = (pause == 0).then(|| Part::once(Edge::Turn, &[0]));
    let mut block = Block::playing([recording].into_iter().chain(hold).collect(), pause);
    let mut samples = Vec::new();
    for pulse in block.sound.signal().pulses(RATE) {
        let length = pulse.length.min(LONGEST_PULSE) as usize;
        room.samples = room.samples.checked_sub(length).ok_or_else(|| {
            reader.damage(format!("the recordings last over {} minutes", wav::MOST_MINUTES))
        })?;
        samples.resize(samples.len() + length, if pulse.level == Level::High { 1.0 } else { -1.0 });
    }
    // Nothing is damage here: the pulses are exact, and may be meant for another loader.
    let mut heard = Media::empty(Format::Wav);
    wav::listen([samples].into_iter(), RATE.into(), &mut heard);
    media.needs_pulses |= heard.needs_pulses || !heard.damage.is_empty();
    block.tape = heard.tape;
    Ok(block)
}
