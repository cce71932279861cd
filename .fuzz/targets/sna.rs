//! SNA snapshots.
#![no_main]

use libfuzzer_sys::fuzz_target;
use tsdev_fuzz::snapshots::round_trip;
use tsdev_tape::Format;

fuzz_target!(|input: &[u8]| {
    round_trip(input, Format::Sna);
    // Only three sizes can be read, so the input is also spread over one of those: it gives the
    // header, a 128K's second header, and what the first two pages start with.
    let Some((&[choice], input)) = input.split_first_chunk() else { return };
    let mut file = vec![0; [49_179, 131_103, 147_487][usize::from(choice) % 3]];
    let offsets = (0..27).chain(49_179..49_183).chain((27..2000).flat_map(|it| [it, it + 16_384]));
    for (offset, byte) in offsets.zip(input) {
        if let Some(place) = file.get_mut(offset) {
            *place = *byte;
        }
    }
    round_trip(&file, Format::Sna);
});
