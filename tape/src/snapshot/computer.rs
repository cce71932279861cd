//! The computers that Z80 and SZX files name, and when one of ours can stand in for them.

use super::fields::fault;
use super::{Ay, Hardware, PAGE, PAGES_OF_48K, page_numbers};
use crate::{Cartridge, Machine, Note, Refusal};

/// In port 7FFD.
const BASIC_ROM: u8 = 0x10;
/// In port 1FFD.
const SPECIAL_PAGING: u8 = 1;
const UPPER_ROMS: u8 = 4;
/// In port FF: the screen's mode, and the bit that turns interrupts off.
const TIMEX_MODES: u8 = 0x47;
/// A Pentagon pages TR-DOS in when it runs an address with this high byte.
const TR_DOS_ENTRY: u16 = 0x3D;
const PENTAGON_FRAME: u32 = 71_680;
/// What is read where there is no memory.
const NO_MEMORY: u8 = 0xFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Computer {
    Spectrum16,
    Spectrum48,
    Ntsc48,
    Tc2048,
    Spectrum128,
    Plus2,
    Spectrum128e,
    Plus2a,
    Plus3,
    Pentagon,
    Ts2068,
}

/// What a file says was last written to each port, whether or not its computer has that port.
#[derive(Default)]
pub struct Ports {
    /// 7FFD.
    pub paging: u8,
    /// 1FFD, if the file has it.
    pub plus3_paging: Option<u8>,
    /// F4.
    pub chunks: u8,
    /// FF.
    pub control: u8,
    pub ay: Ay,
}

/// RAM by the 128K's page numbers, as far as it has been read.
pub type Pages = [Option<Vec<u8>>; 8];

pub fn unknown<T>(offset: usize, name: &str) -> Result<T, Refusal> {
    fault(offset, format!("it is a snapshot of {name}, which tsdev does not emulate"))
}

pub fn paged_in<T>(offset: usize, device: &str) -> Result<T, Refusal> {
    fault(offset, format!("{device} is paged in, which tsdev does not emulate"))
}

impl Ay {
    /// From the selected register and then all sixteen.
    pub(super) fn from_bytes(bytes: &[u8]) -> Ay {
        Ay { selected: bytes[0] & 15, registers: std::array::from_fn(|index| bytes[1 + index]) }
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        [&[self.selected][..], &self.registers].concat()
    }
}

impl Computer {
    /// The machine that it is read as.
    pub fn machine(self) -> Machine {
        use Computer::*;
        match self {
            Spectrum16 | Spectrum48 | Ntsc48 | Tc2048 => Machine::Spectrum,
            Spectrum128 | Plus2 | Spectrum128e | Plus2a | Plus3 | Pentagon => Machine::Spectrum128,
            Ts2068 => Machine::Ts2068,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Computer::Spectrum16 => "a Spectrum 16K",
            Computer::Spectrum48 => "a Spectrum 48K",
            Computer::Ntsc48 => "an NTSC Spectrum",
            Computer::Tc2048 => "a TC2048",
            Computer::Spectrum128 => "a Spectrum 128K",
            Computer::Plus2 => "a Spectrum +2",
            Computer::Spectrum128e => "a Spectrum 128Ke",
            Computer::Plus2a => "a Spectrum +2A",
            Computer::Plus3 => "a Spectrum +3",
            Computer::Pentagon => "a Pentagon",
            Computer::Ts2068 => "a TS2068",
        }
    }

    fn stand_in(self) -> Computer {
        match self.machine() {
            Machine::Spectrum => Computer::Spectrum48,
            Machine::Spectrum128 => Computer::Spectrum128,
            _ => self,
        }
    }

    pub fn note(self) -> Option<Note> {
        let text = format!("{}, read as {}", self.name(), self.stand_in().name());
        (self != self.stand_in()).then_some(Note { label: "Saved on", text })
    }

    /// The T-states in a frame, by which a Z80 file counts.
    pub fn frame(self) -> u32 {
        match self {
            Computer::Pentagon => PENTAGON_FRAME,
            _ => self.machine().model().timing.frame(),
        }
    }

    /// Refuses a state that our machine cannot be in. The file names the computer at `offset`.
    pub fn check(self, ports: &Ports, pc: u16, offset: usize) -> Result<(), Refusal> {
        let is_plus3 = matches!(self, Computer::Plus2a | Computer::Plus3);
        let is_pentagon = self == Computer::Pentagon;
        let plus3_paging = ports.plus3_paging.filter(|_| is_plus3).unwrap_or(UPPER_ROMS);
        let has_basic = ports.paging & BASIC_ROM != 0 && plus3_paging & UPPER_ROMS != 0;
        let state = if plus3_paging & SPECIAL_PAGING != 0 {
            "with RAM in place of its ROM"
        } else if (is_plus3 || is_pentagon) && !has_basic {
            "with a ROM other than 48 BASIC paged in"
        } else if is_pentagon && pc >> 8 == TR_DOS_ENTRY {
            "that is entering TR-DOS"
        } else if self == Computer::Tc2048 && ports.control & TIMEX_MODES != 0 {
            "in a Timex mode"
        } else {
            return Ok(());
        };
        let [name, ours] = [self, self.stand_in()].map(Computer::name);
        fault(offset, format!("it is a snapshot of {name} {state}, so {ours} cannot run it"))
    }

    pub fn hardware(self, ports: Ports, cartridge: Option<Cartridge>) -> Hardware {
        let Ports { paging, chunks, control, ay, .. } = ports;
        match self.machine() {
            Machine::Spectrum128 => Hardware::Spectrum128 { paging, ay },
            Machine::Ts2068 => Hardware::Ts2068 { chunks, control, ay, cartridge },
            _ => Hardware::Spectrum,
        }
    }

    pub fn missing_page(self, pages: &Pages) -> Option<usize> {
        let needed = match self {
            Computer::Spectrum16 => &PAGES_OF_48K[..1],
            _ => page_numbers(self.machine()),
        };
        needed.iter().copied().find(|number| pages[*number].is_none())
    }

    /// All the RAM, or damage at `end`, where the pages ran out.
    pub fn ram(self, pages: &Pages, end: usize) -> Result<Vec<u8>, Refusal> {
        if let Some(number) = self.missing_page(pages) {
            let page = match PAGES_OF_48K.iter().position(|page| *page == number) {
                Some(index) if self.machine() != Machine::Spectrum128 => {
                    format!("the RAM at {}", (index + 1) * PAGE)
                }
                _ => format!("RAM page {number}"),
            };
            return fault(end, format!("the file ends without {page}"));
        }
        let page = |number: &usize| pages[*number].as_deref().unwrap_or(&[NO_MEMORY; PAGE]);
        Ok(page_numbers(self.machine()).iter().map(page).collect::<Vec<_>>().concat())
    }
}
