//! WAV files: a square wave out, and real recordings in.
//!
//! `riff` gets samples from the file. `edges` finds pulses in them, in which `blocks` finds what a
//! Spectrum or TS2068 saved. `programs` finds what a ZX81 saved. `listen` tries these with several
//! filters, and keeps the best reading of each stretch.

mod blocks;
mod edges;
mod filter;
mod finding;
mod listen;
mod programs;
mod riff;
mod write;

pub use listen::listen;
pub use riff::is_wav;
pub use write::WavOptions;

use crate::{Media, Refusal};

/// More than a side of a C120 cassette.
pub const MOST_MINUTES: usize = 65;

pub fn read(bytes: &[u8], media: &mut Media) -> Result<(), Refusal> {
    let recording = riff::Recording::parse(bytes)?;
    listen(recording.tracks(), recording.track_rate(), media);
    Ok(())
}
