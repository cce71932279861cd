//! What is in a snapshot's memory.

use tsdev_model::sysvar::{E_LINE, PROG, RAMTOP, VARS};
use tsdev_model::{Location, Page};

use super::{Hardware, Snapshot};
use crate::cartridge::lines_end;

const PAGE_SIZE: usize = 0x4000;

impl Snapshot {
    /// Where in `ram` a byte is, unless it is the ROM's.
    fn offset(&self, location: Location) -> Option<usize> {
        let (address, number) = (usize::from(location.address), location.page.ram_number()?);
        let is_paged = matches!(self.hardware, Hardware::Spectrum128 { .. });
        let page = *[5, 2, usize::from(number)].get((address / PAGE_SIZE).checked_sub(1)?)?;
        Some(if is_paged { page * PAGE_SIZE + address % PAGE_SIZE } else { address - PAGE_SIZE })
    }

    /// The bytes of RAM from `start` to the top of memory.
    pub fn bytes_from(&self, start: Location) -> Vec<u8> {
        let all = start.range(usize::MAX).map(Location::from_index);
        all.filter_map(|location| self.ram.get(self.offset(location)?).copied()).collect()
    }

    /// Changes its RAM, whatever is paged in.
    pub fn put(&mut self, start: Location, bytes: &[u8]) {
        for (index, byte) in start.range(bytes.len()).zip(bytes) {
            if let Some(place) =
                self.offset(Location::from_index(index)).and_then(|at| self.ram.get_mut(at))
            {
                *place = *byte;
            }
        }
    }

    /// The page that the CPU has at 49152.
    pub fn page_in_window(&self) -> Page {
        match self.hardware {
            Hardware::Spectrum128 { paging, .. } => Page::ram(paging),
            Hardware::Spectrum | Hardware::Ts2068 { .. } => Page::HOME,
        }
    }

    /// A word of HOME's RAM, such as a system variable.
    pub fn word(&self, address: u16) -> u16 {
        let byte = |address: u16| self.offset(address.into()).and_then(|at| self.ram.get(at));
        u16::from_le_bytes(
            [address, address.wrapping_add(1)].map(|it| byte(it).copied().unwrap_or(0)),
        )
    }

    /// Its BASIC program, if it has one that machine code has left whole.
    pub fn basic_lines(&self) -> Option<Vec<u8>> {
        let pointers = [PROG, VARS, E_LINE, RAMTOP].map(|variable| self.word(variable));
        let [start, end, ..] = pointers;
        let is_sound = pointers.is_sorted() && start > self.machine().model().channels;
        let mut lines = is_sound.then(|| self.bytes_from(start.into()))?;
        lines.truncate((end - start).into());
        (!lines.is_empty() && lines_end(&lines) == lines.len()).then_some(lines)
    }
}
