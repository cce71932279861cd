//! Z80: version 1 is a header and a 48K's RAM. Versions 2 and 3 have 0 for its PC, then a second
//! header and numbered pages. Version 3 is written.

mod packing;
mod read;
mod write;

pub use read::{has_second_header, is_certain, is_likely, read};
pub use write::write;

use super::fields::Layout;
use crate::Machine;

/// A comes before F.
const PAIRS: Layout = [0, 2, 13, 4, 21, 15, 17, 19, 25, 23, 8];
const OLD_PC: usize = 6;
const I: usize = 10;
const R: usize = 11;
/// Bit 7 of R, then the border, and in version 1 [`PACKED`].
const FLAGS: usize = 12;
const IFF1: usize = 27;
const IFF2: usize = 28;
const MODE: usize = 29;
const HEADER_SIZE: usize = 30;
const PACKED: u8 = 0x20;

// The second header, whose length comes first.
const PC: usize = 32;
const COMPUTER: usize = 34;
/// Port 7FFD, or a Timex's F4.
const PAGING: usize = 35;
/// Whether Interface 1 is paged in, or a Timex's port FF.
const CONTROL: usize = 36;
const OPTIONS: usize = 37;
const AY: usize = 38;
const VERSION_2_END: usize = 55;
/// Counts down through each quarter of a frame.
const COUNTDOWN: usize = 55;
/// Counts up, and is 3 in the first quarter.
const QUARTER: usize = 57;
const MGT_PAGED: usize = 59;
const MULTIFACE_PAGED: usize = 60;
/// A byte for each 8K below 16384.
const IS_ROM: usize = 61;
const VERSION_3_END: usize = 86;
const PLUS3_PAGING: usize = 86;

const YES: u8 = 0xFF;
/// In place of a page's length.
const NOT_PACKED: u16 = 0xFFFF;

// Version 3's numbers.
const SPECTRUM_48K: u8 = 0;
const SPECTRUM_128K: u8 = 4;
const TS2068: u8 = 128;

/// The number that the file gives to the page that a 128K calls `page`.
fn block_number(machine: Machine, page: usize) -> u8 {
    match (machine, page) {
        (Machine::Spectrum128, _) | (_, 5) => page as u8 + 3,
        (_, 2) => 4,
        _ => 5,
    }
}
