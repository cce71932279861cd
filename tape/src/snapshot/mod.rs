//! A machine stopped at one moment, and the SNA, Z80 and SZX files that hold one.

use crate::{Cartridge, Machine};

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
}
