//! SZX, or zx-state: a header, then chunks that each have a name and a length. Version 1.4 is
//! written.

mod read;
mod write;

pub use read::read;
pub use write::write;

use super::fields::Layout;

pub const SIGNATURE: &[u8] = b"ZXST";
const VERSION: usize = 4;
const COMPUTER: usize = 6;
const HEADER_SIZE: usize = 8;

const SPECTRUM_48K: u8 = 1;
const SPECTRUM_128K: u8 = 2;
const TS2068: u8 = 12;

const REGISTERS: &[u8] = b"Z80R";
const SPECTRUM_PORTS: &[u8] = b"SPCR";
const TIMEX_PORTS: &[u8] = b"SCLD";
const SOUND: &[u8] = b"AY\0\0";
const RAM_PAGE: &[u8] = b"RAMP";
const CARTRIDGE_CHUNK: &[u8] = b"DOCK";

// In the registers' chunk.
const PAIRS: Layout = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20];
const PC: usize = 22;
const I: usize = 24;
const R: usize = 25;
const IFF1: usize = 26;
const IFF2: usize = 27;
const MODE: usize = 28;
const T_STATES: usize = 29;
/// How much longer the frame's interrupt lasts.
const INTERRUPT_LEFT: usize = 33;
const STATE: usize = 34;
const MEMPTR: usize = 35;
const REGISTERS_SIZE: usize = 37;
const AFTER_EI: u8 = 1;
const HALTED: u8 = 2;

// The flags of a chunk of memory.
const PACKED: u8 = 1;
const IS_RAM: u8 = 2;
const IN_DOCK: u8 = 4;
