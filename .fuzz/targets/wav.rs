//! WAV recordings. A real one is too long to change at random, so an input that is no WAV is taken
//! for a list of sounds, two bytes each, and recorded as one.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use tsdev_tape::Format;

const RATE: u32 = 22_050;
const MOST_SAMPLES: usize = 60_000;

/// The length of each pulse, in samples.
fn pulses(kind: u8, value: u8) -> Vec<usize> {
    let bits = (0..8).map(|at| value << at & 0x80 != 0);
    match kind % 8 {
        0 => [vec![14; 2 * usize::from(value) + 256], vec![4, 5]].concat(),
        1 | 2 => bits.flat_map(|is_set| [if is_set { 11 } else { 5 }; 2]).collect(),
        // A ZX81's bit is a burst of nine or four cycles.
        3 | 4 => bits
            .flat_map(|is_set| [vec![3; if is_set { 17 } else { 7 }], vec![32]].concat())
            .collect(),
        5 => vec![usize::from(kind / 8) + 1; value.into()],
        6 => vec![value.into()],
        _ => vec![usize::from(value) * 40],
    }
}

fn recording(input: &[u8]) -> Vec<u8> {
    let lengths = input.as_chunks().0.iter().flat_map(|[kind, value]| pulses(*kind, *value));
    let levels = lengths.zip([0x20, 0xE0].into_iter().cycle());
    let samples = levels.flat_map(|(length, level)| std::iter::repeat_n(level, length));
    let samples: Vec<u8> = samples.take(MOST_SAMPLES).collect();
    let size = samples.len() as u32;
    let format = [16, 0x1_0001, RATE, RATE, 0x8_0001].map(u32::to_le_bytes).concat();
    [
        b"RIFF",
        &(36 + size).to_le_bytes()[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &size.to_le_bytes(),
        &samples,
    ]
    .concat()
}

fuzz_target!(|input: &[u8]| -> Corpus {
    let file = if input.starts_with(b"RIFF") { input.to_vec() } else { recording(input) };
    tsdev_fuzz::use_tape(&file, &[Format::Wav])
});
