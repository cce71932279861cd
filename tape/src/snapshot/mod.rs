//! A machine stopped at one moment, and the SNA, Z80 and SZX files that hold one.

mod computer;
mod contents;
mod fields;
pub(crate) mod sna;
pub(crate) mod szx;
pub(crate) mod z80;

use crate::damage::refuse;
use crate::{Cartridge, Chunk, Format, Machine, Note, Refusal};

const PAGE: usize = 0x4000;
const RAM_START: usize = 0x4000;
/// The 128K's pages that lie from 16384 up at power-on. Files number a 48K's RAM by them too.
const PAGES_OF_48K: [usize; 3] = [5, 2, 0];
/// In port 7FFD, the page at 49152.
const PAGE_BITS: u8 = 7;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub registers: Registers,
    /// Since the frame's interrupt began.
    pub t_states: u32,
    /// From 0 to 7.
    pub border: u8,
    /// The 48K from 16384 up, or the 128K's eight pages in order.
    pub ram: Vec<u8>,
    pub hardware: Hardware,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    pub af: u16,
    pub bc: u16,
    pub de: u16,
    pub hl: u16,
    pub af_alt: u16,
    pub bc_alt: u16,
    pub de_alt: u16,
    pub hl_alt: u16,
    pub ix: u16,
    pub iy: u16,
    pub sp: u16,
    /// For a CPU that is halted, the HALT itself, as other emulators have it.
    pub pc: u16,
    pub memptr: u16,
    pub i: u8,
    pub r: u8,
    pub iff1: bool,
    pub iff2: bool,
    /// From 0 to 2.
    pub interrupt_mode: u8,
    pub is_halted: bool,
    /// The last instruction was EI, so an interrupt must wait for one more.
    pub is_after_ei: bool,
}

/// The sound chip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ay {
    pub selected: u8,
    pub registers: [u8; 16],
}

/// The machine, with what was last written to its ports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hardware {
    Spectrum,
    Spectrum128 {
        /// Port 7FFD.
        paging: u8,
        ay: Ay,
    },
    Ts2068 {
        /// Port F4.
        chunks: u8,
        /// Port FF.
        control: u8,
        ay: Ay,
        /// Its DOCK and EXROM banks, with their RAM as it is now. None if nothing is plugged in.
        cartridge: Option<Cartridge>,
    },
}

impl Snapshot {
    pub fn machine(&self) -> Machine {
        match self.hardware {
            Hardware::Spectrum => Machine::Spectrum,
            Hardware::Spectrum128 { .. } => Machine::Spectrum128,
            Hardware::Ts2068 { .. } => Machine::Ts2068,
        }
    }

    /// Reads a file that is known to have `format`. [`crate::Media::read`] finds the format out.
    pub fn read(bytes: &[u8], format: Format) -> Result<Snapshot, Refusal> {
        Snapshot::read_with_notes(bytes, format, &mut Vec::new())
    }

    pub(crate) fn read_with_notes(
        bytes: &[u8],
        format: Format,
        notes: &mut Vec<Note>,
    ) -> Result<Snapshot, Refusal> {
        match format {
            Format::Sna => sna::read(bytes),
            Format::Z80 => z80::read(bytes, notes),
            Format::Szx => szx::read(bytes, notes),
            _ => no_snapshot_in(format),
        }
    }

    /// The file, or why `format` cannot hold this machine. Only SZX keeps every field.
    pub fn write(&self, format: Format) -> Result<Vec<u8>, Refusal> {
        let size = self.page_numbers().len() * PAGE;
        if self.ram.len() != size {
            return refuse(format!("the machine has {size} bytes of RAM, not {}", self.ram.len()));
        }
        match format {
            Format::Sna => sna::write(self),
            Format::Z80 => z80::write(self),
            Format::Szx => szx::write(self),
            _ => no_snapshot_in(format),
        }
    }

    /// The byte that the CPU sees at `address`, unless that is in the machine's ROM or a cartridge.
    pub fn peek(&self, address: u16) -> Option<u8> {
        let address = usize::from(address);
        let offset = address.checked_sub(RAM_START)?;
        let index = match self.hardware {
            Hardware::Spectrum128 { paging, .. } => {
                pages_in_view(paging)[offset / PAGE] * PAGE + offset % PAGE
            }
            Hardware::Ts2068 { chunks, .. } if chunks >> (address / Chunk::SIZE) & 1 != 0 => {
                return None;
            }
            Hardware::Spectrum | Hardware::Ts2068 { .. } => offset,
        };
        self.ram.get(index).copied()
    }

    fn page_numbers(&self) -> &'static [usize] {
        page_numbers(self.machine())
    }

    fn pages(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.page_numbers().iter().copied().zip(self.ram.chunks(PAGE))
    }

    fn frame(&self) -> u32 {
        self.machine().model().timing.frame()
    }
}

/// The pages of [`Snapshot::ram`], in its order.
fn page_numbers(machine: Machine) -> &'static [usize] {
    if machine == Machine::Spectrum128 { &[0, 1, 2, 3, 4, 5, 6, 7] } else { &PAGES_OF_48K }
}

/// A 128K's pages from 16384 up.
fn pages_in_view(paging: u8) -> [usize; 3] {
    [5, 2, usize::from(paging & PAGE_BITS)]
}

/// The time for a file that gives none: a 48K's line before its interrupt, as Fuse has it for the
/// 128K too, so that a program runs its first instructions undisturbed.
fn usual_t_states(machine: Machine) -> u32 {
    let last_line = |machine: Machine| {
        let timing = machine.model().timing;
        timing.frame() - timing.line
    };
    last_line(machine).min(last_line(Machine::Spectrum))
}

fn no_snapshot_in<T>(format: Format) -> Result<T, Refusal> {
    let name = format.extension().to_uppercase();
    refuse(format!("a {name} file cannot hold a snapshot; use SZX, Z80 or SNA"))
}
