//! sjasmplus's picture of a Spectrum: four slots of 16K, each of which can hold any page.

use tsdev_model::{Location, Page};

pub const SLOT_SIZE: usize = 0x4000;
pub const SLOT_COUNT: usize = 4;

/// A machine that `device` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Spectrum48,
    Spectrum128,
}

impl Device {
    /// The one that is most like `model`.
    pub fn of(model: &tsdev_model::Model) -> Device {
        if model.board.has_paged_ram() { Device::Spectrum128 } else { Device::Spectrum48 }
    }

    /// The 48K's are the quarters of its memory.
    pub(crate) fn page_count(self) -> u8 {
        match self {
            Device::Spectrum48 => 4,
            Device::Spectrum128 => 8,
        }
    }

    /// sjasmplus has no ROM, and puts page 7 in its place on the 128K.
    fn first_pages(self) -> [u8; SLOT_COUNT] {
        match self {
            Device::Spectrum48 => [0, 1, 2, 3],
            Device::Spectrum128 => [7, 5, 2, 0],
        }
    }

    /// The number of the page that `location` is in, while only the window has been changed.
    pub(crate) fn number_of(self, location: Location) -> u8 {
        let number = location.page.ram_number().filter(|_| location.page != Page::HOME);
        number.unwrap_or(self.first_pages()[usize::from(location.address) / SLOT_SIZE])
    }

    /// Where the page with this number is loaded.
    pub(crate) fn start_of(self, number: u8) -> Location {
        match self {
            Device::Spectrum48 => Location::home(u16::from(number) * SLOT_SIZE as u16),
            Device::Spectrum128 => Page::ram(number).at(Page::WINDOW.start as u16).canonical(),
        }
    }
}

/// What `mmu` asks for when bytes run past the end of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    Error,
    Warning,
    /// They go on at the start of the slot, in the next page.
    NextPage,
}

#[derive(Clone, Copy)]
pub struct Slots {
    pub device: Device,
    pub pages: [u8; SLOT_COUNT],
    pub guards: [Option<Guard>; SLOT_COUNT],
    /// The one that `page` changes.
    pub current: usize,
    /// Whether the first slot still stands for the ROM's own addresses.
    pub has_rom: bool,
    pub ramtop: Option<u16>,
}

/// The end of memory counts as the last slot's.
pub fn slot_of(address: usize) -> usize {
    (address / SLOT_SIZE).min(SLOT_COUNT - 1)
}

impl Slots {
    pub fn new(device: Device) -> Slots {
        Slots {
            device,
            pages: device.first_pages(),
            guards: [None; SLOT_COUNT],
            current: SLOT_COUNT - 1,
            has_rom: true,
            ramtop: None,
        }
    }

    pub fn map(&mut self, slot: usize, number: u8) {
        self.pages[slot] = number;
        self.has_rom &= slot != 0;
    }

    /// Where a byte that is assembled at `address` is loaded.
    pub fn location(&self, address: u16) -> Location {
        match slot_of(address.into()) {
            0 if self.has_rom => Location::home(address),
            slot => self.device.start_of(self.pages[slot]) + address % SLOT_SIZE as u16,
        }
    }

    /// Whether every address is loaded where it is assembled, with nothing to check.
    pub fn is_flat(&self) -> bool {
        self.has_rom && self.pages == self.device.first_pages() && self.guards == [None; SLOT_COUNT]
    }
}
