//! The fields that all three formats have, each at its own offsets.

use std::fmt::Display;

use super::Registers;
use crate::Refusal;
use crate::damage::refuse;

/// The offsets of AF, BC, DE, HL, their alternates, IX, IY and SP.
pub type Layout = [usize; 11];

pub fn fault<T>(offset: usize, cause: impl Display) -> Result<T, Refusal> {
    refuse(format!("at byte {offset}: {cause}"))
}

/// The `size` bytes at `offset` in `file`, which are `what`.
pub fn part(file: &[u8], offset: usize, size: usize, what: impl Display) -> Result<&[u8], Refusal> {
    let rest = file.get(offset..).unwrap_or_default();
    match rest.get(..size) {
        Some(part) => Ok(part),
        None => {
            let end = file.len();
            fault(offset, format!("{what} needs {size} bytes, but the file ends at byte {end}"))
        }
    }
}

pub fn word(bytes: &[u8], offset: usize) -> u16 {
    u16::from_le_bytes([bytes[offset], bytes[offset + 1]])
}

pub fn set_word(bytes: &mut [u8], offset: usize, value: u16) {
    bytes[offset..offset + 2].copy_from_slice(&value.to_le_bytes());
}

/// From the low bits of `byte`, which is at `offset` in the file.
pub fn interrupt_mode(byte: u8, offset: usize) -> Result<u8, Refusal> {
    match byte & 3 {
        3 => fault(offset, "the interrupt mode is 3, and a Z80 has only 0, 1 and 2"),
        mode => Ok(mode),
    }
}

impl Registers {
    fn pairs(&mut self) -> [&mut u16; 11] {
        let Registers { af, bc, de, hl, af_alt, bc_alt, de_alt, hl_alt, ix, iy, sp, .. } = self;
        [af, bc, de, hl, af_alt, bc_alt, de_alt, hl_alt, ix, iy, sp]
    }

    pub(super) fn from_pairs(bytes: &[u8], layout: Layout) -> Registers {
        let mut registers = Registers::default();
        for (pair, offset) in registers.pairs().into_iter().zip(layout) {
            *pair = word(bytes, offset);
        }
        registers
    }

    pub(super) fn write_pairs(mut self, bytes: &mut [u8], layout: Layout) {
        for (pair, offset) in self.pairs().into_iter().zip(layout) {
            set_word(bytes, offset, *pair);
        }
    }

    /// For files that put A before F.
    pub(super) fn with_af_swapped(self) -> Registers {
        Registers { af: self.af.swap_bytes(), af_alt: self.af_alt.swap_bytes(), ..self }
    }
}
