//! Z80 snapshots.
#![no_main]

use libfuzzer_sys::fuzz_target;
use tsdev_tape::Format;

fuzz_target!(|input: &[u8]| tsdev_fuzz::snapshots::round_trip(input, Format::Z80));
